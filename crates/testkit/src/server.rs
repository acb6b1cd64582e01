//! A server process that cannot outlive the tests.
//!
//! Statics are never dropped and an aborted test binary runs no destructors, so the stopping is
//! left to a shell that waits for the end of a pipe which only this process holds open.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

const WATCHDOG: &str = r#"
directory=$1; shift
exec 3<&0
"$@" 3<&- & server=$!
{ read -r _ <&3; kill -KILL "$server"; } & reader=$!
wait "$server"
kill "$reader"
[ -e stopped ] || rm -rf "$directory"
"#;

/// While a file of this name is in a server's directory, the watchdog leaves that there.
const STOPPED: &str = "stopped";

const START_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Server {
    launch: Command,
    watchdog: Child,
    log: File,
    directory: PathBuf,
}

impl Server {
    /// Runs `server` in `directory`, as its owner, and waits until it is `ready`.
    ///
    /// Of the environment, the server sees only what was set on the command.
    pub(crate) fn start(server: &Command, directory: TempDir, ready: impl Fn() -> bool) -> Self {
        let directory = directory.keep();
        let log = tempfile::tempfile().unwrap();
        let mut launch = Command::new("/bin/sh");
        launch
            .args(["-c", WATCHDOG, "watchdog"])
            .arg(&directory)
            .arg(server.get_program())
            .args(server.get_args())
            .env_clear()
            .envs(server.get_envs().filter_map(|(k, v)| Some((k, v?))))
            // Out of reach of Ctrl-C, so that it lives to clean up.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log.try_clone().unwrap());
        let watchdog = run_in(&mut launch, &directory).spawn().unwrap();

        let mut this = Self {
            launch,
            watchdog,
            log,
            directory,
        };
        let deadline = Instant::now() + START_TIMEOUT;
        while !ready() {
            this.assert_running();
            assert!(Instant::now() < deadline, "{}", this.complaint());
            thread::sleep(Duration::from_millis(20));
        }
        this
    }

    /// Kills it without warning. Its files stay.
    pub(crate) fn kill(&mut self) {
        fs::write(self.directory.join(STOPPED), "").unwrap();
        self.watchdog.wait().unwrap();
    }

    /// Starts it after [`Self::kill`], and does not wait until it is ready.
    pub(crate) fn revive(&mut self) {
        fs::remove_file(self.directory.join(STOPPED)).unwrap();
        self.watchdog = self.launch.spawn().unwrap();
    }

    pub(crate) fn assert_running(&mut self) {
        let has_ended = self.watchdog.try_wait().unwrap().is_some();
        assert!(!has_ended, "{}", self.complaint());
    }

    fn complaint(&self) -> String {
        let mut log = &self.log;
        log.rewind().unwrap();
        let command = Vec::from_iter(self.launch.get_args().skip(4));
        format!(
            "{command:?} did not start:\n{}",
            io::read_to_string(log).unwrap()
        )
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        self.watchdog.wait().ok();
        // One that had been killed has no watchdog to do this.
        fs::remove_dir_all(&self.directory).ok();
    }
}

/// Makes `command` run in `directory`, as the user who owns it.
pub(crate) fn run_in<'a>(command: &'a mut Command, directory: &Path) -> &'a mut Command {
    let owner = fs::metadata(directory).unwrap();
    if owner.uid() != rustix::process::geteuid().as_raw() {
        command.uid(owner.uid()).gid(owner.gid());
    }
    command.current_dir(directory)
}

pub(crate) fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Whether a server says anything at all, be it a reply, a complaint or a greeting.
///
/// That it takes a connection proves nothing: a child that another test has just forked may still
/// hold the listener that reserved the port.
pub(crate) fn is_answering(address: SocketAddr) -> bool {
    let ask = || {
        let mut stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(1)))?;
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
        stream.read_exact(&mut [0])
    };
    ask().is_ok()
}

/// A loopback port that refuses connections for as long as this value lives.
pub struct ClosedPort {
    /// The client end of a connection holds a port without listening on it.
    holder: TcpStream,
    _peer: TcpListener,
}

impl ClosedPort {
    pub fn reserve() -> Self {
        let (peer, address) = listen();
        Self {
            holder: TcpStream::connect(address).unwrap(),
            _peer: peer,
        }
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.holder.local_addr().unwrap().to_string()
    }
}

#[cfg(test)]
mod tests {
    use rustix::process::{Pid, test_kill_process};

    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = crate::tools::command("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn closing_the_pipe_ends_the_server_and_removes_its_files() {
        let directory = TempDir::new().unwrap();
        let pid_file = directory.path().join("pid");
        let server = shell("echo $$ > new && mv new pid && exec sleep 600");
        let server = Server::start(&server, directory, || pid_file.exists());
        let pid = fs::read_to_string(&pid_file).unwrap();
        let pid = Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
        assert!(test_kill_process(pid).is_ok());

        drop(server);
        assert!(test_kill_process(pid).is_err());
        assert!(!pid_file.parent().unwrap().exists());
    }

    #[test]
    fn a_killed_server_finds_its_files_again() {
        let directory = TempDir::new().unwrap();
        let starts = directory.path().join("starts");
        let pids = || fs::read_to_string(&starts).unwrap_or_default();
        let server = shell("echo $$ >> starts && exec sleep 600");
        let mut server = Server::start(&server, directory, || pids().ends_with('\n'));
        let first = Pid::from_raw(pids().trim().parse().unwrap()).unwrap();

        server.kill();
        assert!(test_kill_process(first).is_err());
        server.revive();
        crate::eventually(|| (pids().lines().count() == 2).then_some(()));
        server.kill();
        drop(server);
        assert!(!starts.exists());
    }

    #[test]
    #[should_panic(expected = "bad config 42")]
    fn a_server_that_dies_shows_its_log() {
        let server = shell("echo bad config $((6 * 7)) >&2");
        Server::start(&server, TempDir::new().unwrap(), || false);
    }
}
