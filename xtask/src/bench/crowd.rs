//! Times many promotions that are due at once on one branch, against pushing their commits singly.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use towpath_testkit::{Image, Registry};

use super::Spread;
use super::contenders::{command, tag, timed};
use super::repository::{FILES, Forge, Repository, dev_folder, git, with_tag};
use crate::tools::stdout;

const STAGES: usize = 200;
const ROUNDS: usize = 7;
const LEAST_SPEEDUP: f64 = 5.0;

const PIPELINE: &str = r#"---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: NAME}
spec:
  subscriptions:
    - image: {repoURL: REGISTRY/app}
  warehouse: {interval: 1h}
  stages:
    - name: dev
      each: {items: [ITEMS]}
      autoPromote: true
      repoURL: REPOSITORY
      branch: main
      patches:
        - files: ["${{ vars.item.folder }}/values.yaml"]
          set:
            image.tag: ${{ imageFrom().Tag }}
"#;

/// Gives the manifest for a name and some items.
type Pipeline<'a> = &'a dyn Fn(&str, &str) -> String;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let (forge, registry) = (Forge::generate(FILES)?, Registry::crane());
    let (theirs, clone) = (forge.copy("singly")?, forge.folder("singly")?);
    git(&clone, &["clone", &theirs.url, "."])?;
    let install = |name, pipelines: fn(Pipeline<'_>) -> String| {
        let (repository, home) = (forge.copy(name)?, forge.folder(name)?);
        let pipeline = |name: &str, items: &str| {
            (PIPELINE.replace("NAME", name).replace("ITEMS", items))
                .replace("REGISTRY", &registry.host())
                .replace("REPOSITORY", &repository.url)
        };
        fs::write(home.join("towpath.yaml"), pipelines(&pipeline))?;
        anyhow::Ok((repository, home))
    };
    let services = install("services", |pipeline| {
        String::from_iter((0..STAGES).map(|it| pipeline(&format!("app{it}"), &item(it))))
    })?;
    let regions = install("regions", |pipeline| {
        pipeline("app", &Vec::from_iter((0..STAGES).map(item)).join(", "))
    })?;

    let mut rounds = Vec::new();
    for round in 0..=ROUNDS {
        registry.push("app", &Image::new(&tag(round)));
        let singly = expect_commits(&theirs, || push_singly(&clone, &tag(round)))?;
        let run = |(repository, home): &(Repository, PathBuf)| {
            stdout(command(towpath, home).arg("refresh"))?;
            let time = expect_commits(repository, || timed(command(towpath, home).arg("run")))?;
            let is_same = repository.tree("main")? == theirs.tree("main")?;
            ensure!(is_same, "the files differ");
            Ok(time)
        };
        rounds.push([singly, run(&services)?, run(&regions)?]);
    }
    let [singly, services, regions] = Spread::of_each(&rounds[1..]);

    println!("\n{STAGES} promotions due at once on one branch, {ROUNDS} rounds\n");
    Spread::print_heading();
    singly.print("ready commits, pushed one by one");
    services.print("towpath run, each of its own Freight");
    regions.print("towpath run, all of one Freight");
    let [services, regions] = [services, regions].map(|it| singly.median / it.median);
    println!("\n{services:.1} and {regions:.1} times as fast");
    ensure!(
        services.min(regions) >= LEAST_SPEEDUP,
        "a crowd must be {LEAST_SPEEDUP} times as fast as single pushes"
    );
    Ok(())
}

fn item(number: usize) -> String {
    format!("{{name: s{number}, folder: {}}}", dev_folder(number))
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
