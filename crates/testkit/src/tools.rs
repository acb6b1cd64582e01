//! Finds the outside programs that tests need: in `.tools/bin` first, then on `PATH`.

use std::env;
use std::ffi::OsString;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Whether all of `programs` are installed. If not, the caller should return without testing.
///
/// # Panics
///
/// Under `CI=true`, where a skipped test would pass for a green one.
#[must_use]
#[track_caller]
pub fn require(programs: &[&str]) -> bool {
    let mut missing = programs.to_vec();
    missing.retain(|program| find(program).is_none());
    if missing.is_empty() {
        return true;
    }
    let suite = Location::caller().file();
    let reason = format!("{suite} needs {}", missing.join(", "));
    assert!(
        env::var_os("CI").is_none_or(|value| value != "true"),
        "{reason}, and nothing may be skipped under CI=true"
    );
    // The test harness captures `eprintln!`, but not this.
    let banner = format!("\n*** SKIPPED: {reason}; see `cargo xtask test` ***\n");
    io::stderr().write_all(banner.as_bytes()).unwrap();
    // `cargo xtask test` repeats this list after the last test.
    if let Some(log) = env::var_os("TOWPATH_SKIP_LOG") {
        let mut log = OpenOptions::new().append(true).open(log).unwrap();
        log.write_all(format!("{reason}\n").as_bytes()).unwrap();
    }
    false
}

/// The `PATH` to give a child process.
pub fn path_env() -> OsString {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let mut path = workspace.unwrap().join(".tools/bin").into_os_string();
    if let Some(inherited) = env::var_os("PATH") {
        path.push(":");
        path.push(inherited);
    }
    path
}

pub fn find(program: &str) -> Option<PathBuf> {
    env::split_paths(&path_env())
        .map(|directory| directory.join(program))
        .find(|path| path.is_file())
}

/// A command for `program`, which has to be installed.
pub fn command(program: &str) -> Command {
    let path = find(program).unwrap_or_else(|| panic!("{program} is not installed"));
    let mut command = Command::new(path);
    command.env("PATH", path_env());
    command
}

/// Runs `command`, which has to succeed, and returns its trimmed standard output.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout.trim().to_owned()
}
