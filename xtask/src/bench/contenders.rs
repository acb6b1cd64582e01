//! The ways to ship one image tag. Only the shipping is timed, never set-up or checks.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use towpath_testkit::repo::hermetic_git;
use towpath_testkit::tools;

use super::repository::{Forge, Repository, TARGET, git, with_tag};
use crate::tools::stdout;

pub(super) const IMAGE: &str = "registry.example/team-00/service-000";

const STEPS: &str = r#"
- uses: git-clone
  config: {repoURL: URL, checkout: [{branch: main, path: repo}]}
- uses: yaml-update
  config: {path: repo/TARGET, updates: [{key: image.tag, value: "${{ imageFrom().Tag }}"}]}
- {uses: git-commit, config: {path: repo, message: "Release ${{ imageFrom().Tag }}"}}
- {uses: git-push, config: {path: repo}}"#;

/// What follows a script's clone.
const SCRIPT: &str = r#"
yq -i '.image.tag = strenv(TAG)' "$FILE"
git commit --quiet -m "Release $TAG" "$FILE"
git push --quiet origin main
"#;

pub(super) fn tag(round: usize) -> String {
    format!("2.0.{round}")
}

/// A command in the environment that every contender gets.
pub(super) fn command(program: impl AsRef<OsStr>, directory: &Path) -> Command {
    let git = hermetic_git();
    let mut command = Command::new(program);
    command
        .current_dir(directory)
        .env_clear()
        .envs(
            git.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .env("PATH", tools::path_env())
        .env("HOME", directory);
    command
}

pub(super) fn timed(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    stdout(command)?;
    Ok(start.elapsed())
}

/// The largest resident set of the program or any one of its children.
pub(super) fn peak_megabytes(
    program: &Path,
    arguments: &[String],
    directory: &Path,
) -> Result<f64> {
    stdout(under_time(program, directory).args(arguments))?;
    recorded_peak(directory)
}

fn under_time(program: &Path, directory: &Path) -> Command {
    let mut time = command("time", directory);
    time.args(["--format=%M", "--output=peak"]).arg(program);
    time
}

pub(super) fn recorded_peak(directory: &Path) -> Result<f64> {
    let kibibytes: f64 = fs::read_to_string(directory.join("peak"))?.trim().parse()?;
    Ok(kibibytes * 1024.0 / 1e6)
}

pub(super) struct Towpath {
    binary: PathBuf,
    home: PathBuf,
    repository: Repository,
}

impl Towpath {
    pub(super) fn new(binary: &Path, forge: &Forge, name: &str, last_round: usize) -> Result<Self> {
        let (home, repository) = (forge.folder(name)?, forge.copy(name)?);
        let steps = STEPS
            .replace(": URL", &format!(": {}", repository.url))
            .replace("TARGET", TARGET);
        fs::write(home.join("towpath.yaml"), manifests(&steps, last_round))?;
        let binary = binary.to_owned();
        Ok(Self {
            binary,
            home,
            repository,
        })
    }

    pub(super) fn empty_cache(&self) -> Result<()> {
        let cache = self.home.join(".cache");
        fs::create_dir_all(&cache)?;
        Ok(fs::remove_dir_all(cache)?)
    }

    pub(super) fn time(&self, round: usize) -> Result<Duration> {
        self.promote(command(&self.binary, &self.home), round)
    }

    pub(super) fn peak_megabytes(&self, round: usize) -> Result<f64> {
        self.promote(under_time(&self.binary, &self.home), round)?;
        recorded_peak(&self.home)
    }

    fn promote(&self, mut command: Command, round: usize) -> Result<Duration> {
        (self.repository).expect_release(&tag(round), || timed(promote(&mut command, round)))
    }
}

/// Of the Freight that [`manifests`] declare for this round.
pub(super) fn promote(towpath: &mut Command, round: usize) -> &mut Command {
    towpath.args([
        "promote",
        "dev",
        "--yes",
        "--freight",
        &format!("release-{round}"),
    ])
}

/// The Stage `dev` with these steps, and Freight for each round.
pub(super) fn manifests(steps: &str, last_round: usize) -> String {
    let steps = steps.replace('\n', "\n        ");
    let mut text = format!(
        r#"apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {{name: app}}
spec:
  freightCreationPolicy: Manual
  subscriptions:
    - image: {{repoURL: {IMAGE}}}
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata: {{name: dev}}
spec:
  requestedFreight:
    - origin: {{kind: Warehouse, name: app}}
      sources: {{direct: true}}
  promotionTemplate:
    spec:
      steps:{steps}
"#
    );
    for round in 0..=last_round {
        let tag = tag(round);
        text += &format!(
            "---
apiVersion: towpath.dev/v1alpha1
kind: Freight
metadata: {{name: release-{round}}}
alias: release-{round}
origin: {{kind: Warehouse, name: app}}
images:
  - {{repoURL: {IMAGE}, tag: {tag}}}
"
        );
    }
    text
}

/// What a CI job does.
pub(super) struct Script {
    text: String,
    clone: PathBuf,
    repository: Repository,
}

impl Script {
    pub(super) fn new(forge: &Forge, name: &str, cloning: &str) -> Result<Self> {
        Ok(Self {
            text: format!("set -e\n{cloning}{SCRIPT}"),
            clone: forge.folder(name)?,
            repository: forge.copy(name)?,
        })
    }

    pub(super) fn time(&self, round: usize) -> Result<Duration> {
        let tag = tag(round);
        let mut script = command("sh", &self.clone);
        script.args(["-c", &self.text]).envs([
            ("URL", &*self.repository.url),
            ("TAG", &tag),
            ("FILE", TARGET),
        ]);
        let time = self
            .repository
            .expect_release(&tag, || timed(&mut script))?;
        fs::remove_dir_all(&self.clone)?;
        fs::create_dir(&self.clone)?;
        Ok(time)
    }
}

/// The least that anything built on git does: learn the tip, and push.
pub(super) struct Floor {
    clone: PathBuf,
    repository: Repository,
}

impl Floor {
    pub(super) fn new(forge: &Forge) -> Result<Self> {
        let (clone, repository) = (forge.folder("floor")?, forge.copy("floor")?);
        git(&clone, &["clone", &repository.url, "."])?;
        Ok(Self { clone, repository })
    }

    pub(super) fn time(&self, round: usize) -> Result<Duration> {
        let (file, tag) = (self.clone.join(TARGET), tag(round));
        fs::write(&file, with_tag(&fs::read_to_string(&file)?, &tag))?;
        git(
            &self.clone,
            &["commit", "-m", &format!("Release {tag}"), TARGET],
        )?;
        let step = |args: [&str; 3]| timed(command("git", &self.clone).args(args));
        self.repository.expect_release(&tag, || {
            Ok(step(["ls-remote", "origin", "refs/heads/main"])?
                + step(["push", "origin", "main"])?)
        })
    }
}
