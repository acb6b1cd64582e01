//! The demo's files: two bare repositories under `remotes/`, a clone of each, and the manifests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::exit::Error;

const MANIFESTS: &str = include_str!("towpath.yaml");

pub(super) struct Scratch {
    root: PathBuf,
}

impl Scratch {
    pub(super) fn create(root: PathBuf) -> Result<Self, Error> {
        if fs::read_dir(&root).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::invalid(format!("{} is not empty", root.display())));
        }
        let scratch = Self { root };
        let remote = |name: &str| {
            scratch
                .root
                .join("remotes")
                .join(format!("{name}.git"))
                .display()
                .to_string()
        };
        let manifests = MANIFESTS
            .replace("APP_URL", &json!(remote("ferry")).to_string())
            .replace("DEPLOY_URL", &json!(remote("deploy")).to_string());
        scratch.write("towpath.yaml", &manifests)?;
        for (clone, name) in [("app", "ferry"), ("deploy", "deploy")] {
            scratch.git(
                ".",
                &["init", "--bare", "--initial-branch=main", &remote(name)],
            )?;
            scratch.git(".", &["init", "--initial-branch=main", clone])?;
            scratch.git(clone, &["remote", "add", "origin", &remote(name)])?;
        }

        scratch.release("v1.0.0")?;
        let revision = scratch.git("app", &["rev-parse", "--short=7", "HEAD"])?;
        for (stage, replicas) in [("dev", 1), ("staging", 2), ("prod", 6)] {
            let values = format!(
                "# Values for {stage}. Comments and layout survive every promotion.\n\
                 replicas: {replicas}\n\
                 image:\n  repository: registry.example/ferry\n  tag: v1.0.0    # set by Towpath\n\n\
                 podAnnotations:\n  example.com/revision: '{revision}'\n"
            );
            scratch.write(&format!("deploy/env/{stage}/values.yaml"), &values)?;
        }
        scratch.commit_and_push("deploy", "Describe three environments")?;
        Ok(scratch)
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn release(&self, version: &str) -> Result<(), Error> {
        self.write("app/VERSION", &format!("{version}\n"))?;
        self.commit_and_push("app", &format!("Release {version}"))?;
        self.git("app", &["tag", version])?;
        self.git("app", &["push", "origin", version]).map(drop)
    }

    pub(super) fn deploy_log(&self) -> Result<String, Error> {
        self.git("deploy", &["pull", "--ff-only"])?;
        self.git("deploy", &["log", "--oneline"])
    }

    fn commit_and_push(&self, clone: &str, message: &str) -> Result<(), Error> {
        self.git(clone, &["add", "--all", "--force"])?;
        self.git(clone, &["commit", "--message", message])?;
        self.git(clone, &["push", "--set-upstream", "origin", "main"])
            .map(drop)
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.root.join(name);
        (fs::create_dir_all(path.parent().unwrap_or(&self.root))
            .and_then(|()| fs::write(&path, text)))
        .map_err(|error| Error::failed(format!("cannot write {}: {error}", path.display())))
    }

    /// Runs git with none of the user's settings, which could ask to sign or run hooks.
    fn git(&self, folder: &str, arguments: &[&str]) -> Result<String, Error> {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.current_dir(self.root.join(folder));
        git.args([
            "-c",
            "user.name=Towpath demo",
            "-c",
            "user.email=demo@towpath.dev",
        ])
        .args(arguments);
        let output = towpath_process::run(&mut git, &[], None).map_err(Error::failed)?;
        if !output.status.success() {
            return Err(Error::failed(format!(
                "`git {}` failed: {}",
                arguments.join(" "),
                String::from_utf8_lossy(&output.stderr)
            )));
        }
        Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned())
    }
}
