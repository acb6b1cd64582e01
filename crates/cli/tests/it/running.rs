//! A server or a controller that a test has started.

use std::process::{Child, Command};

/// Dropping it kills it.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    /// Such as `TERM`, `STOP` or `CONT`.
    pub(crate) fn signal(&self, name: &str) {
        let (mut shell, id) = (Command::new("sh"), self.0.id().to_string());
        let sent = shell.args(["-c", "kill -$0 $1", name, &id]).status();
        assert!(sent.unwrap().success());
    }

    /// Waits for its end.
    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
