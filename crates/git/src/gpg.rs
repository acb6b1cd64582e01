//! OpenPGP signatures, made by the real `gpg`.
//!
//! The key goes in through standard input, to a keyring that lasts for one signature. The user's
//! own keyring and agent play no part.

use std::env;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;
use towpath_net::Secret;

use crate::Error;
use crate::program::said;

/// A detached signature of `payload` in ASCII armour, with a final newline.
pub(crate) fn sign(
    key: &Secret,
    payload: &str,
    deadline: Option<Instant>,
) -> Result<String, Error> {
    let keyring = Keyring::new(deadline)?;
    let unreadable = "it is not an OpenPGP private key in ASCII armour";
    keyring.gpg(&["--import"], key.expose(), unreadable)?;
    let unusable = "it must be a private key that can sign, has not expired and has no passphrase";
    keyring.gpg(&["--armor", "--detach-sign"], payload, unusable)
}

struct Keyring {
    home: TempDir,
    deadline: Option<Instant>,
}

impl Keyring {
    fn new(deadline: Option<Instant>) -> Result<Self, Error> {
        // The name is short because the path of the agent's socket is limited to about 100 bytes.
        let home = tempfile::Builder::new()
            .prefix("gpg")
            .permissions(Permissions::from_mode(0o700))
            .tempdir();
        let home = home.map_err(Error::io(&env::temp_dir()))?;
        Ok(Self { home, deadline })
    }

    fn gpg(&self, args: &[&str], input: &str, advice: &'static str) -> Result<String, Error> {
        let mut gpg = self.command("gpg");
        gpg.args(["--batch", "--quiet", "--no-tty", "--pinentry-mode=error"])
            .args(args);
        let output = towpath_process::run(&mut gpg, input.as_bytes(), self.deadline)?;
        if !output.status.success() {
            let said = said(&output);
            return Err(Error::Signing { advice, said });
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("GNUPGHOME", self.home.path())
            .env("LC_ALL", "C");
        command
    }
}

impl Drop for Keyring {
    /// The agent that gpg started would go on holding the key.
    fn drop(&mut self) {
        for args in [&["--kill", "gpg-agent"][..], &["--remove-socketdir"]] {
            towpath_process::run(self.command("gpgconf").args(args), &[], None).ok();
        }
    }
}
