//! The servers, manifests and releases of a soak.
//!
//! Each promotion counts up a number in its Stage's file, so one that was made twice would show.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Sample;
use crate::repo::Repo;
use crate::server::Server;
use crate::{Daemon, Gitea, Image, Registry, Transport, tools};

pub(super) const STAGES: [&str; 3] = ["dev", "staging", "prod"];

const PIPELINE: &str = r#"---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: NAME}
spec:
  subscriptions:
    - image: {repoURL: REGISTRY/NAME, discoveryLimit: 3}
  warehouse: {interval: 1s}
  template:
    autoPromote: true
    vars: {file: "src/${{ ctx.stage }}.yaml"}
    steps:
      - {uses: git-clone, config: {repoURL: "REPOSITORY", checkout: [{branch: main, path: src}]}}
      - uses: yaml-parse
        as: read
        config: {path: "${{ vars.file }}", outputs: [{name: count, fromExpression: promotions}]}
      - uses: yaml-update
        config:
          path: ${{ vars.file }}
          updates:
            - {key: tag, value: "${{ imageFrom().Tag }}"}
            - {key: promotions, value: "${{ outputs.read.count + 1 }}"}
      - {uses: git-commit, config: {path: src, message: "${{ imageFrom().Tag }}"}}
      - {uses: git-push, config: {path: src}}
  stages: [name: dev, name: staging, name: prod]
"#;

pub(super) struct World {
    towpath: PathBuf,
    pub(super) home: TempDir,
    pub(super) repo: Repo,
    pub(super) gitea: Gitea,
    /// It keeps its images on disk, and so through a restart.
    pub(super) registry: Registry,
    /// By Pipeline, how many it has had.
    pub(super) releases: Vec<usize>,
}

pub(super) fn pipeline_name(number: usize) -> String {
    format!("app{number}")
}

pub(super) fn tag(release: usize) -> String {
    format!("1.0.{release}")
}

impl World {
    pub(super) fn new(towpath: &Path, pipelines: usize) -> Self {
        let gitea = Gitea::start();
        let login = format!("//{}:{}@", gitea.user(), gitea.token());
        let url = gitea.create_repo("deploy", true).replace("//", &login);
        let mut world = Self {
            towpath: towpath.to_owned(),
            home: TempDir::with_prefix("towpath-soak-").unwrap(),
            repo: Repo::at(&url),
            gitea,
            registry: Registry::distribution(Transport::Plain),
            releases: vec![0; pipelines],
        };
        let paths = Vec::from_iter(world.stages().map(|(_, stage)| format!("{stage}.yaml")));
        let files = paths.iter().map(|it| (&**it, "tag: none\npromotions: 0\n"));
        world.repo.commit("start", &Vec::from_iter(files));
        (0..pipelines).for_each(|number| world.release(number));
        world
    }

    /// Each with its Pipeline's number.
    pub(super) fn stages(&self) -> impl Iterator<Item = (usize, String)> + use<> {
        let of = |number| STAGES.map(|it| (number, format!("{}-{it}", pipeline_name(number))));
        (0..self.releases.len()).flat_map(of)
    }

    /// The git server and the registry.
    pub(super) fn servers(&mut self) -> [&mut Server; 2] {
        [
            &mut self.gitea.server,
            self.registry.server.as_mut().unwrap(),
        ]
    }

    /// Writes the manifests, which name those two by these hosts.
    pub(super) fn declare(&self, [git, registry]: [String; 2]) {
        let repository = format!("http://{git}/{}/deploy.git", self.gitea.user());
        let pipeline = PIPELINE
            .replace("REGISTRY", &registry)
            .replace("REPOSITORY", &repository);
        let all = (0..self.releases.len()).map(|it| pipeline.replace("NAME", &pipeline_name(it)));
        let logins = [
            login("git", &git, self.gitea.user(), self.gitea.token()),
            login(
                "image",
                &registry,
                self.registry.user(),
                self.registry.password(),
            ),
        ];
        let path = self.home.path().join("towpath.yaml");
        fs::write(path, String::from_iter(all.chain(logins))).unwrap();
    }

    pub(super) fn release(&mut self, pipeline: usize) {
        self.releases[pipeline] += 1;
        let image = Image::new(&tag(self.releases[pipeline]));
        self.registry.push(&pipeline_name(pipeline), &image);
    }

    pub(super) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.towpath);
        (command.args(arguments.split(' ')).env_clear())
            .current_dir(self.home.path())
            .env("HOME", self.home.path())
            .env("PATH", tools::path_env());
        command
    }

    pub(super) fn json(&self, arguments: &str) -> Vec<Value> {
        let printed = tools::run(&mut self.command(&format!("{arguments} -o json")));
        serde_json::from_str(&printed).unwrap()
    }

    pub(super) fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap()
    }

    pub(super) fn has_caught_up(&self) -> bool {
        let all = self.json("status");
        self.stages().all(|(pipeline, name)| {
            let stage = all.iter().find(|it| it["stage"] == name).unwrap();
            let current = &stage["freight"][0]["current"]["images"][0]["tag"];
            *current == tag(self.releases[pipeline]) && stage["currentPromotion"].is_null()
        })
    }

    pub(super) fn sample(&self, server: &Daemon) -> Sample {
        let megabytes = |path: &Path| bytes_under(path) as f64 / 1e6;
        Sample {
            vitals: server.vitals(),
            state_megabytes: megabytes(&self.home.path().join(".towpath")),
            cache_megabytes: megabytes(&self.home.path().join(".cache")),
            remote_megabytes: megabytes(&self.gitea.repositories()),
        }
    }
}

/// A Secret for all of a host's repositories.
fn login(kind: &str, host: &str, username: &str, password: &str) -> String {
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": kind, "labels": {"towpath.dev/cred-type": kind}},
        "stringData": {
            "repoURL": format!("^(http://)?{}/", host.replace('.', r"\.")),
            "repoURLIsRegex": "true",
            "username": username,
            "password": password,
        },
    });
    format!("---\n{secret}\n")
}

/// Files may come and go meanwhile.
fn bytes_under(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(it) if it.is_dir() => bytes_under(&entry.path()),
        found => found.map_or(0, |it| it.len()),
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(size).sum()
}
