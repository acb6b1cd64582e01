//! Times many promotions that are due at once on one branch, against pushing their commits singly.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use towpath_testkit::{Image, Registry};

use super::Spread;
use super::contenders::{command, tag, timed};
use super::repository::{FILES, Forge, Repository, dev_folder, git, with_tag};
use crate::tools::stdout;

const STAGES: usize = 200;
const ROUNDS: usize = 5;
const LEAST_SPEEDUP: f64 = 5.0;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let (forge, registry) = (Forge::generate(FILES)?, Registry::crane());
    let (ours, theirs) = (forge.copy("crowd")?, forge.copy("singly")?);
    let (home, clone) = (forge.folder("crowd")?, forge.folder("singly")?);
    fs::write(home.join("towpath.yaml"), pipeline(&ours, &registry))?;
    git(&clone, &["clone", &theirs.url, "."])?;

    let (mut rounds, mut requests) = (Vec::new(), 0);
    for round in 0..=ROUNDS {
        registry.push("app", &Image::new(&tag(round)));
        stdout(command(towpath, &home).arg("refresh"))?;
        let before = forge.server.requests();
        let together = expect_commits(&ours, || timed(command(towpath, &home).arg("run")))?;
        requests = forge.server.requests() - before;
        let singly = expect_commits(&theirs, || push_singly(&clone, &tag(round)))?;
        ensure!(
            ours.tree("main")? == theirs.tree("main")?,
            "the files differ"
        );
        rounds.push([together, singly]);
    }
    let [together, singly] = Spread::of_each(&rounds[1..]);

    println!("\n{STAGES} promotions due at once on one branch, {ROUNDS} rounds\n");
    Spread::print_heading();
    together.print("towpath run");
    singly.print("ready commits, pushed one by one");
    let speedup = singly.median / together.median;
    println!("\n{speedup:.1} times as fast, with {requests} requests to the git server");
    ensure!(
        speedup >= LEAST_SPEEDUP,
        "a crowd must be {LEAST_SPEEDUP} times as fast as single pushes"
    );
    Ok(())
}

fn pipeline(repository: &Repository, registry: &Registry) -> String {
    let item = |number| format!("{{name: s{number}, folder: {}}}", dev_folder(number));
    let items = Vec::from_iter((0..STAGES).map(item)).join(", ");
    format!(
        r#"apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: app}}
spec:
  subscriptions:
    - image: {{repoURL: {}/app}}
  stages:
    - name: dev
      each: {{items: [{items}]}}
      autoPromote: true
      repoURL: {}
      branch: main
      patches:
        - files: ["${{{{ vars.item.folder }}}}/values.yaml"]
          set:
            image.tag: ${{{{ imageFrom().Tag }}}}
"#,
        registry.host(),
        repository.url
    )
}

/// Only the pushes are timed.
fn push_singly(clone: &Path, tag: &str) -> Result<Duration> {
    let mut total = Duration::ZERO;
    for number in 0..STAGES {
        let path = format!("{}/values.yaml", dev_folder(number));
        let file = clone.join(&path);
        fs::write(&file, with_tag(&fs::read_to_string(&file)?, tag))?;
        git(clone, &["add", &path])?;
        let tree = git(clone, &["write-tree"])?;
        let commit = git(clone, &["commit-tree", "-p", "HEAD", "-m", tag, &tree])?;
        git(clone, &["update-ref", "HEAD", &commit])?;
        total += timed(command("git", clone).args(["push", "origin", "main"]))?;
    }
    Ok(total)
}

/// Checks that `work` adds a commit for each Stage, which changes one file that no other does.
fn expect_commits<T>(repository: &Repository, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let range = format!("{}..main", repository.ask(&["rev-parse", "main"])?);
    let result = work()?;
    let log = repository.ask(&["log", "--format=", "--name-only", &range])?;
    let commits = repository.ask(&["rev-list", &range])?.lines().count();
    let (changes, files) = (log.lines().count(), BTreeSet::from_iter(log.lines()).len());
    ensure!(
        [commits, changes, files] == [STAGES; 3],
        "{commits} commits made {changes} changes to {files} files"
    );
    Ok(result)
}
