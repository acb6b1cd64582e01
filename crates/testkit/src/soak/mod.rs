//! A server that promotes steadily while its git server and its registry keep failing.
//!
//! Each promotion counts up a number in its Stage's file, so one that was made twice would show.

mod books;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use serde_json::Value;
use tempfile::TempDir;

use crate::git_http::GitHttp;
use crate::repo::{BARE_NAME, Repo};
use crate::{Daemon, Fault, Flaky, Image, Registry, Vitals, tools};

const STAGES: [&str; 3] = ["dev", "staging", "prod"];
const FAULTS: [Fault; 4] = [
    Fault::Restart,
    Fault::Stall,
    Fault::Status(429),
    Fault::Status(500),
];
const TICK: Duration = Duration::from_millis(20);
/// Twice the longest pause before a failed promotion is tried again.
const PATIENCE: Duration = Duration::from_mins(10);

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

pub struct Soak {
    pub towpath: PathBuf,
    /// Chooses the faults, their lengths, and which Pipeline gets each release.
    pub seed: u64,
    pub duration: Duration,
    pub pipelines: usize,
    pub release_every: Duration,
    pub longest_fault: Duration,
    pub sample_every: Duration,
}

#[derive(Default)]
pub struct Report {
    pub releases: usize,
    pub faults: usize,
    pub commits: usize,
    /// From the end of the last fault until every Stage ran its last release.
    pub catching_up: Duration,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub vitals: Vitals,
    pub state_megabytes: f64,
    pub cache_megabytes: f64,
    /// Of the repository on the server, which can only grow.
    pub remote_megabytes: f64,
}

struct World {
    towpath: PathBuf,
    home: TempDir,
    repo: Repo,
    registry: Registry,
    /// By Pipeline, how many it has had.
    releases: Vec<usize>,
}

impl Soak {
    /// Panics if anything has been lost or doubled. Needs the program `crane`.
    pub fn run(&self) -> Report {
        let mut world = World::new(&self.towpath, self.pipelines);
        let git = GitHttp::serve(world.repo.root());
        let servers = [git.host(), world.registry.host()].map(|host| Flaky::before(&host));
        world.declare(&servers);
        let serve =
            &mut world.command("serve --keep-days 0 --keep-cache-days 0 --keep-rollbacks 5");
        let mut server = Daemon::start(serve, world.home.path());
        assert!(server.greeting().is_some(), "{}", world.log());

        let (mut rng, mut report) = (Rng::with_seed(self.seed), Report::default());
        let mut weather = servers.each_ref().map(|it| Weather::over(it, rng.fork()));
        let began = Instant::now();
        while began.elapsed() < self.duration {
            let now = began.elapsed();
            (weather.iter_mut()).for_each(|it| it.advance(now, self.longest_fault));
            if now >= self.release_every * report.releases as u32 {
                world.release(rng.usize(..self.pipelines));
                report.releases += 1;
            }
            if now >= self.sample_every * report.samples.len() as u32 {
                report.samples.push(world.sample(&server));
            }
            thread::sleep(TICK);
        }
        servers.iter().for_each(|it| it.set(None));
        report.faults = weather.iter().map(|it| it.faults).sum();

        let calm = Instant::now();
        while !world.has_caught_up() {
            assert!(calm.elapsed() < PATIENCE, "it is stuck:\n{}", world.log());
            thread::sleep(Duration::from_millis(500));
        }
        report.catching_up = calm.elapsed();
        drop(server);
        report.commits = world.audit();
        report
    }
}

/// Gives one server each fault in turn, in a shuffled order, with calm spells between.
struct Weather<'a> {
    server: &'a Flaky,
    rng: Rng,
    ahead: Vec<Fault>,
    is_calm: bool,
    until: Duration,
    faults: usize,
}

impl<'a> Weather<'a> {
    fn over(server: &'a Flaky, rng: Rng) -> Self {
        Self {
            server,
            rng,
            ahead: Vec::new(),
            is_calm: false,
            until: Duration::ZERO,
            faults: 0,
        }
    }

    fn advance(&mut self, now: Duration, longest_fault: Duration) {
        if now < self.until {
            return;
        }
        if self.ahead.is_empty() {
            self.ahead = FAULTS.to_vec();
            self.rng.shuffle(&mut self.ahead);
        }
        self.is_calm = !self.is_calm;
        let length = longest_fault.mul_f64(0.2 + 0.8 * self.rng.f64());
        self.until = now + length * if self.is_calm { 3 } else { 1 };
        self.server.set(self.ahead.pop_if(|_| !self.is_calm));
        self.faults += usize::from(!self.is_calm);
    }
}

fn pipeline_name(number: usize) -> String {
    format!("app{number}")
}

fn tag(release: usize) -> String {
    format!("1.0.{release}")
}

impl World {
    fn new(towpath: &Path, pipelines: usize) -> Self {
        let mut world = Self {
            towpath: towpath.to_owned(),
            home: TempDir::with_prefix("towpath-soak-").unwrap(),
            repo: Repo::new(),
            registry: Registry::crane(),
            releases: vec![0; pipelines],
        };
        let paths = Vec::from_iter(world.stages().map(|(_, stage)| format!("{stage}.yaml")));
        let files = paths.iter().map(|it| (&**it, "tag: none\npromotions: 0\n"));
        world.repo.commit("start", &Vec::from_iter(files));
        (0..pipelines).for_each(|number| world.release(number));
        world
    }

    /// Each with its Pipeline's number.
    fn stages(&self) -> impl Iterator<Item = (usize, String)> + use<> {
        let of = |number| STAGES.map(|it| (number, format!("{}-{it}", pipeline_name(number))));
        (0..self.releases.len()).flat_map(of)
    }

    fn declare(&self, [git, registry]: &[Flaky; 2]) {
        let pipeline = (PIPELINE.replace("REGISTRY", &registry.host()))
            .replace("REPOSITORY", &format!("http://{}/{BARE_NAME}", git.host()));
        let all = (0..self.releases.len()).map(|it| pipeline.replace("NAME", &pipeline_name(it)));
        let path = self.home.path().join("towpath.yaml");
        fs::write(path, String::from_iter(all)).unwrap();
    }

    fn release(&mut self, pipeline: usize) {
        self.releases[pipeline] += 1;
        let image = Image::new(&tag(self.releases[pipeline]));
        self.registry.push(&pipeline_name(pipeline), &image);
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.towpath);
        (command.args(arguments.split(' ')).env_clear())
            .current_dir(self.home.path())
            .env("HOME", self.home.path())
            .env("PATH", tools::path_env());
        command
    }

    fn json(&self, arguments: &str) -> Vec<Value> {
        let printed = tools::run(&mut self.command(&format!("{arguments} -o json")));
        serde_json::from_str(&printed).unwrap()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap()
    }

    fn has_caught_up(&self) -> bool {
        let all = self.json("status");
        self.stages().all(|(pipeline, name)| {
            let stage = all.iter().find(|it| it["stage"] == name).unwrap();
            let current = &stage["freight"][0]["current"]["images"][0]["tag"];
            *current == tag(self.releases[pipeline]) && stage["currentPromotion"].is_null()
        })
    }

    fn sample(&self, server: &Daemon) -> Sample {
        let megabytes = |path: &Path| bytes_under(path) as f64 / 1e6;
        Sample {
            vitals: server.vitals(),
            state_megabytes: megabytes(&self.home.path().join(".towpath")),
            cache_megabytes: megabytes(&self.home.path().join(".cache")),
            remote_megabytes: megabytes(&self.repo.bare_path()),
        }
    }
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
