//! A scratch remote and a clone of it, driven by the real `git` with no user configuration.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The name of the bare repository in [`Repo::root`].
pub const BARE_NAME: &str = "remote.git";

pub struct Repo {
    root: TempDir,
    url: String,
}

impl Repo {
    /// An empty bare remote whose default branch is `main`.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        git_in(root.path(), &["init", "--bare", "-b", "main", BARE_NAME]);
        let url = root.path().join(BARE_NAME).display().to_string();
        Self::with_clone(root, url)
    }

    /// Works on an existing empty remote. `url` carries any credentials that it needs.
    pub fn at(url: &str) -> Self {
        Self::with_clone(TempDir::new().unwrap(), url.to_owned())
    }

    fn with_clone(root: TempDir, url: String) -> Self {
        git_in(root.path(), &["init", "-b", "main", "work"]);
        let repo = Self { root, url };
        repo.git(&["remote", "add", "origin", &repo.url]);
        repo
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// The folder to give to `GitHttp::serve`, which then has the remote as [`BARE_NAME`].
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn bare_path(&self) -> PathBuf {
        self.root().join(BARE_NAME)
    }

    pub fn work_path(&self) -> PathBuf {
        self.root().join("work")
    }

    /// Commits `files` on top of the remote's `main`, pushes, and returns the commit's id.
    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        self.git(&["fetch", "--prune", "origin"]);
        if !self.git(&["branch", "-r", "-l", "origin/main"]).is_empty() {
            self.git(&["checkout", "-B", "main", "origin/main"]);
        }
        for (path, content) in files {
            let path = self.work_path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--allow-empty", "-m", message]);
        self.git(&["push", "origin", "HEAD:refs/heads/main"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs `git` in the work clone and returns its output without the final newline.
    pub fn git(&self, args: &[&str]) -> String {
        let output = git_in(&self.work_path(), args);
        output.strip_suffix('\n').unwrap_or(&output).to_owned()
    }

    /// The exact content of `path` at a branch, tag or commit, as the remote has it now.
    pub fn read(&self, revision: &str, path: &str) -> String {
        let object = format!("{revision}:{path}");
        let args = ["cat-file", "blob", &object];
        git_in(&self.view_path(), &args)
    }

    /// The commit that the remote has on `branch` now.
    pub fn tip(&self, branch: &str) -> String {
        let name = format!("refs/heads/{branch}");
        let line = self.git(&["ls-remote", "--exit-code", "origin", &name]);
        line.split('\t').next().unwrap().to_owned()
    }

    /// Installs a hook on the bare remote. Without a `#!` line, `script` is run by `sh`.
    pub fn hook(&self, name: &str, script: &str) {
        let hooks = self.bare_path().join("hooks");
        fs::create_dir_all(&hooks).unwrap();
        let shebang = if script.starts_with("#!") {
            ""
        } else {
            "#!/bin/sh\n"
        };
        fs::write(hooks.join(name), format!("{shebang}{script}\n")).unwrap();
        fs::set_permissions(hooks.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A bare repository whose refs are the remote's, by the same names.
    fn view_path(&self) -> PathBuf {
        if self.bare_path().exists() {
            return self.bare_path();
        }
        git_in(self.root(), &["init", "--bare", "view.git"]);
        let view = self.root().join("view.git");
        git_in(&view, &["fetch", "--prune", &self.url, "+refs/*:refs/*"]);
        git_in(&view, &["symbolic-ref", "HEAD", "refs/heads/main"]);
        view
    }
}

/// A `git` command that the user's configuration and environment cannot influence.
pub fn hermetic_git() -> Command {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_AUTHOR_NAME", "Test"),
            ("GIT_AUTHOR_EMAIL", "test@example.com"),
            ("GIT_COMMITTER_NAME", "Test"),
            ("GIT_COMMITTER_EMAIL", "test@example.com"),
        ]);
    command
}

fn git_in(directory: &Path, args: &[&str]) -> String {
    let mut command = hermetic_git();
    let output = command.current_dir(directory).args(args).output().unwrap();
    assert!(
        output.status.success(),
        "git {args:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}
