//! The demo's files: bare repositories under `remotes/`, a clone of each, and the manifests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::exit::Error;
use crate::files;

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
        scratch.write_manifests("")?;
        scratch.add_repository("app", "ferry")?;
        scratch.add_repository("deploy", "deploy")?;

        scratch.release("app", "v1.0.0", "Release v1.0.0")?;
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

    /// With `more` documents, they are for a server, which is told to look for releases often.
    pub(super) fn write_manifests(&self, more: &str) -> Result<(), Error> {
        let own = match more {
            "" => MANIFESTS.to_owned(),
            _ => MANIFESTS.replace("\nspec:\n", "\nspec:\n  warehouse: {interval: 5s}\n"),
        };
        let manifests = (own + more)
            .replace("APP_URL", &self.quoted_remote("ferry"))
            .replace("DEPLOY_URL", &self.quoted_remote("deploy"));
        self.write("towpath.yaml", &manifests)
    }

    pub(super) fn add_service(
        &self,
        name: &str,
        version: &str,
        stages: &[&str],
    ) -> Result<(), Error> {
        self.add_repository(name, name)?;
        self.release(name, version, &format!("Release {version}"))?;
        for stage in stages {
            let values = format!(
                "replicas: 2\nimage:\n  repository: registry.example/{name}\n  tag: {version}\n"
            );
            self.write(&format!("deploy/{name}/{stage}.yaml"), &values)?;
        }
        self.commit_and_push("deploy", &format!("Describe {name}"))
    }

    pub(super) fn release(&self, clone: &str, version: &str, message: &str) -> Result<(), Error> {
        self.write(&format!("{clone}/VERSION"), &format!("{version}\n"))?;
        self.commit_and_push(clone, message)?;
        self.git(clone, &["tag", version])?;
        self.git(clone, &["push", "origin", version]).map(drop)
    }

    pub(super) fn quoted_remote(&self, name: &str) -> String {
        json!(self.remote(name)).to_string()
    }

    fn remote(&self, name: &str) -> String {
        let path = self.root.join("remotes").join(format!("{name}.git"));
        path.display().to_string()
    }

    fn add_repository(&self, clone: &str, name: &str) -> Result<(), Error> {
        let remote = &self.remote(name);
        self.git(".", &["init", "--bare", "--initial-branch=main", remote])?;
        self.git(".", &["init", "--initial-branch=main", clone])?;
        self.git(clone, &["remote", "add", "origin", remote])
            .map(drop)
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
        files::write(&self.root.join(name), text)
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
