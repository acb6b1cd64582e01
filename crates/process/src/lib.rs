//! Runs outside programs to completion or to a deadline.
//!
//! Every child is reaped before [`run`] returns, whatever the outcome.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Instant;
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process_group};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the program `{program}` is not on PATH")]
    Missing { program: String },
    #[error("`{program}` timed out")]
    TimedOut { program: String },
    #[error("cannot run `{program}`: {source}")]
    Io { program: String, source: io::Error },
}

/// Feeds `input` to `command` and collects what it prints. A non-zero exit is not an error here.
///
/// With a deadline the child gets a process group of its own, so that its helpers end with it.
/// Without one it stays in ours, where Ctrl-C and terminal prompts reach it.
pub fn run(
    command: &mut Command,
    input: &[u8],
    deadline: Option<Instant>,
) -> Result<Output, Error> {
    let program = command.get_program().to_string_lossy().into_owned();
    if deadline.is_some() {
        command.process_group(0);
    }
    let stdin = if input.is_empty() {
        Stdio::null()
    } else {
        Stdio::piped()
    };
    command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) if error.kind() == io::ErrorKind::NotFound && find(&program).is_none() => {
            return Err(Error::Missing { program });
        }
        Err(source) => return Err(Error::Io { program, source }),
    };

    let group = Pid::from_child(&child);
    let (finished, on_finish) = mpsc::channel::<()>();
    thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // A child that stops reading reports its own failure.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        let watchdog = deadline.map(|deadline| {
            scope.spawn(move || {
                let left = deadline.saturating_duration_since(Instant::now());
                on_finish.recv_timeout(left) == Err(mpsc::RecvTimeoutError::Timeout)
                    && kill_process_group(group, Signal::KILL).is_ok()
            })
        });
        let output = child.wait_with_output();
        drop(finished);
        if watchdog.is_some_and(|watchdog| watchdog.join().unwrap_or(false)) {
            return Err(Error::TimedOut { program });
        }
        output.map_err(|source| Error::Io { program, source })
    })
}

/// Where `program` is on `PATH`.
pub fn find(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|directory| directory.join(program.as_ref()))
        .find(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn input_larger_than_a_pipe_comes_back_whole() {
        let input = vec![b'x'; 1 << 20];
        assert_eq!(
            run(&mut Command::new("cat"), &input, None).unwrap().stdout,
            input
        );
    }

    #[test]
    fn a_deadline_ends_grandchildren_too() {
        // The background `sleep` holds the pipes, so `run` returns only once it is gone.
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 600 & sleep 600"]);
        let deadline = Instant::now() + Duration::from_millis(50);
        assert!(matches!(
            run(&mut command, &[], Some(deadline)),
            Err(Error::TimedOut { .. })
        ));
    }

    #[test]
    fn a_missing_program_is_named() {
        let error = run(&mut Command::new("no-such-program"), &[], None).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the program `no-such-program` is not on PATH"
        );
    }
}
