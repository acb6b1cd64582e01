//! A throwaway OpenPGP key, and the real `git` checking signatures against it.

use std::process::Command;

use tempfile::TempDir;

use crate::repo::{Repo, hermetic_git};
use crate::tools;

pub struct SigningKey {
    home: TempDir,
    /// In ASCII armour.
    pub private: String,
    pub public: String,
}

impl SigningKey {
    /// `passphrase` may be empty. Needs the programs `gpg` and `gpg-agent`.
    pub fn generate(user: &str, passphrase: &str) -> Self {
        let home = TempDir::with_prefix("gpg").unwrap();
        let gpg = |args: &[&str]| {
            let mut gpg = tools::command("gpg");
            gpg.env("GNUPGHOME", home.path());
            gpg.args([
                "--batch",
                "--pinentry-mode=loopback",
                "--passphrase",
                passphrase,
            ]);
            tools::run(gpg.args(args))
        };
        gpg(&["--quick-generate-key", user, "ed25519", "sign", "never"]);
        let private = gpg(&["--armor", "--export-secret-keys"]);
        let public = gpg(&["--armor", "--export"]);
        Self {
            home,
            private,
            public,
        }
    }

    /// Whether git finds this key's good signature on the remote's `commit` or `tag` of that name.
    pub fn has_signed(&self, repo: &Repo, kind: &str, name: &str) -> bool {
        let mut git = hermetic_git();
        git.env("GNUPGHOME", self.home.path())
            .current_dir(repo.bare_path());
        let output = git.args([&format!("verify-{kind}"), name]).output();
        output.unwrap().status.success()
    }
}

impl Drop for SigningKey {
    fn drop(&mut self) {
        let mut gpgconf = Command::new("gpgconf");
        gpgconf.env("GNUPGHOME", self.home.path());
        gpgconf.args(["--kill", "gpg-agent"]).status().ok();
    }
}
