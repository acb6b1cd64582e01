//! Measures a server with many Pipelines at rest, and its project page against one with few.

use std::fs;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use towpath_testkit::client::{self, Method};
use towpath_testkit::{Daemon, eventually_or};

use super::Spread;
use super::contenders::command;
use super::fleet::{Fleet, STAGES};
use super::pipelines::PIPELINE;
use crate::tools::stdout;

const FEW: usize = 10;
pub(super) const MANY: usize = 1000;
const RELOADS: usize = 3;
const ROUNDS: usize = 41;
const MOST_MEGABYTES: f64 = 150.0;
const MOST_PERCENT: f64 = 2.0;
const MOST_SLOWDOWN: f64 = 2.0;
const IDLE_SECONDS: f64 = 0.2;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let fleet = Fleet::new();
    let few = Server::with_history(towpath, FEW, &fleet)?;
    let many = Server::with_history(towpath, MANY, &fleet)?;
    // A server that has been up for a while has reloaded, and must not have kept the memory.
    for edit in 0..RELOADS {
        let pipeline = format!("{PIPELINE}# edit {edit}\n");
        few.reload(&fleet.manifests(&pipeline, FEW))?;
        many.reload(&fleet.manifests(&pipeline, MANY))?;
    }

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([few.time_page()?, many.time_page()?]);
        // Well within the limit on requests.
        thread::sleep(Duration::from_millis(50));
    }
    let [few_page, many_page] = Spread::of_each(&rounds);
    drop(few);

    let (percent, polls) = fleet.rest(MANY, &many.daemon)?;
    let vitals = many.daemon.vitals();
    let (megabytes, peak) = (vitals.resident_megabytes, vitals.peak_megabytes);

    let slowdown = many_page.median / few_page.median;
    println!("\nA server with Pipelines of five stages in one project, {ROUNDS} rounds\n");
    println!("the project's page with {FEW}: {:.1} ms", few_page.median);
    println!(
        "with {MANY}: {:.1} ms, which is {slowdown:.2} times as long",
        many_page.median
    );
    println!(
        "at rest with {MANY}, over {polls} requests for tags: {percent:.2}% of a core, and then {megabytes:.0} MB; {peak:.0} MB at its peak"
    );
    ensure!(
        slowdown <= MOST_SLOWDOWN,
        "the page may take at most {MOST_SLOWDOWN} times as long"
    );
    ensure!(
        percent < MOST_PERCENT,
        "it must rest at under {MOST_PERCENT}% of a core"
    );
    ensure!(
        megabytes < MOST_MEGABYTES,
        "it must rest in under {MOST_MEGABYTES} MB"
    );
    Ok(())
}

fn verified_stages(towpath: &Path, folder: &Path) -> Result<usize> {
    let status = stdout(command(towpath, folder).args(["status", "-o", "json"]))?;
    Ok(status.matches(r#""verified": true"#).count())
}

pub(super) struct Server {
    daemon: Daemon,
    url: String,
    token: String,
    folder: TempDir,
}

impl Server {
    /// Every Stage runs Freight, which a first server has promoted with steps that push nothing.
    pub(super) fn with_history(towpath: &Path, pipelines: usize, fleet: &Fleet) -> Result<Self> {
        eprintln!("promoting in {pipelines} Pipelines");
        let folder = TempDir::with_prefix("towpath-bench-")?;
        let start = |manifests: String| {
            fs::write(folder.path().join("towpath.yaml"), manifests)?;
            let mut daemon =
                Daemon::start(command(towpath, folder.path()).arg("serve"), folder.path());
            let log = || fs::read_to_string(folder.path().join("log")).unwrap_or_default();
            let greeting = daemon.greeting().with_context(log)?;
            anyhow::Ok((daemon, greeting))
        };
        let (first, greeting) = start(fleet.pushless(pipelines))?;
        let token = greeting.token.context("no token")?;
        let deadline = Instant::now() + Duration::from_mins(20);
        while verified_stages(towpath, folder.path())? < pipelines * STAGES.len() {
            ensure!(
                Instant::now() < deadline,
                "the first server has not promoted everything"
            );
            thread::sleep(Duration::from_secs(if pipelines > FEW { 10 } else { 1 }));
        }
        drop(first);
        let (daemon, greeting) = start(fleet.manifests(PIPELINE, pipelines))?;
        daemon.settle(IDLE_SECONDS);
        Ok(Self {
            daemon,
            url: greeting.url,
            token,
            folder,
        })
    }

    /// Returns once it has nothing more to do about them.
    pub(super) fn reload(&self, manifests: &str) -> Result<()> {
        let log = || fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        let reloads = || log().matches("reloaded the manifests").count();
        let before = reloads();
        fs::write(self.folder.path().join("towpath.yaml"), manifests)?;
        eventually_or(log, || (reloads() > before).then_some(()));
        self.daemon.settle(IDLE_SECONDS);
        Ok(())
    }

    pub(super) fn get(&self, path: &str) -> Result<String> {
        let request = client::request(Method::GET, &format!("{}{path}", self.url));
        let reply = request.bearer_auth(&self.token).send()?;
        Ok(reply.error_for_status()?.text()?)
    }

    fn time_page(&self) -> Result<Duration> {
        let start = Instant::now();
        let page = self.get("/projects/default")?;
        let time = start.elapsed();
        ensure!(
            page.contains("service-0-prod") && page.matches("2.1.0").count() >= FEW * 5,
            "the page must show {FEW} Pipelines with their versions"
        );
        Ok(time)
    }
}
