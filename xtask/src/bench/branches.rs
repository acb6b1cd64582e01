//! Counts what a refresh asks of a git server with many branches, and times it against git's floor.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use towpath_testkit::repo::hermetic_git;

use super::Spread;
use super::contenders::{command, timed};
use super::repository::{FILES, Forge, Repository, git};
use crate::tools::stdout;

const BRANCHES: usize = 2_000;
const ROUNDS: usize = 7;

const WAREHOUSE: &str = "\
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: app}
spec:
  subscriptions:
    - git: {repoURL: 'ADDRESS', commitSelectionStrategy: NewestFromAnyBranch}
";

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let forge = Forge::generate(FILES)?;
    let (root, server) = (&forge.folder("home")?, &forge.server);
    let Repository { url, path: origin } = forge.copy("app")?;
    add_commits(&origin, 1..BRANCHES)?;
    git(&origin, &["gc"])?;
    let branches = git(&origin, &["branch"])?.lines().count();
    ensure!(branches == BRANCHES, "generated {branches} branches");
    fs::write(
        root.join("towpath.yaml"),
        WAREHOUSE.replace("ADDRESS", &url),
    )?;

    // How long it took, and how many requests it made.
    let refresh = |outcome: &str, branch: usize| {
        let commit = git(&origin, &["rev-parse", &format!("topic/{branch}")])?;
        let (before, start) = (server.requests(), Instant::now());
        let printed = stdout(command(towpath, root).arg("refresh"))?;
        let cost = (start.elapsed(), server.requests() - before);
        ensure!(
            printed.contains(outcome) && printed.contains(&format!("@{commit:.7})")),
            "refresh must say `{outcome}` of {commit:.7}, but said:\n{printed}"
        );
        Ok(cost)
    };
    let (cold, _) = refresh("new Freight", BRANCHES - 1)?;
    let (mut idle, mut pushed, mut floor) = (Vec::new(), Vec::new(), Vec::new());
    for branch in BRANCHES..BRANCHES + ROUNDS {
        idle.push(refresh("nothing new", branch - 1)?);
        floor.push(timed(hermetic_git().args(["ls-remote", &url]))?);
        add_commits(&origin, branch..branch + 1)?;
        pushed.push(refresh("new Freight", branch)?);
    }

    println!("\n{BRANCHES} branches, git http-backend on loopback, {ROUNDS} rounds\n");
    Spread::print_heading();
    let [idle, pushed] =
        [("nothing new", idle), ("one new branch", pushed)].map(|(name, costs)| {
            Spread::of(costs.iter().map(|cost| cost.0)).print(&format!("towpath refresh, {name}"));
            costs.iter().map(|cost| cost.1).max().unwrap_or_default()
        });
    Spread::of(floor.into_iter()).print("git ls-remote");
    println!("\nHTTP requests: {idle} with nothing new, {pushed} with one new branch");
    println!(
        "the first refresh, with no mirror, took {} ms",
        cold.as_millis()
    );
    ensure!(idle == 1, "finding nothing new must take one round trip");
    Ok(())
}

/// Starts a branch from `main` for each number, with one commit that is newer than all before it.
fn add_commits(origin: &Path, numbers: Range<usize>) -> Result<()> {
    let stream = origin.with_file_name("branches.fast-import");
    let mut out = BufWriter::new(File::create(&stream)?);
    for number in numbers {
        let time = 1_710_000_000 + number * 60;
        writeln!(
            out,
            "commit refs/heads/topic/{number}\ncommitter CI <ci@example.com> {time} +0000\n\
             data <<END\nTopic {number}\nEND\nfrom refs/heads/main^0\n\
             M 100644 inline topic.txt\ndata <<END\n{number}\nEND"
        )?;
    }
    out.flush()?;
    let mut import = hermetic_git();
    import.current_dir(origin).arg("fast-import");
    stdout(import.stdin(File::open(stream)?)).map(drop)
}
