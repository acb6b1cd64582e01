//! A server that promotes steadily while its git server and its registry keep failing.

mod books;
mod weather;
mod world;

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::{Daemon, Vitals, eventually};
use weather::Weather;
use world::World;

const TICK: Duration = Duration::from_millis(20);
/// Twice the longest pause before a failed promotion is tried again.
const PATIENCE: Duration = Duration::from_mins(10);

pub struct Soak {
    pub towpath: PathBuf,
    /// Chooses the faults, their lengths, and which Pipeline gets each release.
    pub seed: u64,
    /// It goes on longer until each server has had each fault.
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
    /// Of those faults.
    pub restarts: usize,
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

impl Soak {
    pub const PROGRAMS: [&str; 2] = ["gitea", "docker-registry"];

    /// Panics if anything has been lost or doubled.
    pub fn run(&self) -> Report {
        let mut world = World::new(&self.towpath, self.pipelines);
        let mut rng = Rng::with_seed(self.seed);
        let mut weather = [world.gitea.host(), world.registry.host()]
            .map(|host| Weather::over(&host, rng.fork(), self.longest_fault));
        world.declare(weather.each_ref().map(|it| it.proxy.host()));
        let serve =
            &mut world.command("serve --keep-days 0 --keep-cache-days 0 --keep-rollbacks 5");
        let mut server = Daemon::start(serve, world.home.path());
        assert!(server.greeting().is_some(), "{}", world.log());

        let (began, mut report) = (Instant::now(), Report::default());
        while began.elapsed() < self.duration || !weather.iter().all(Weather::has_had_every_fault) {
            let now = began.elapsed();
            for (weather, server) in weather.iter_mut().zip(world.servers()) {
                weather.advance(server, now);
            }
            // Releases that fall due while the registry is down are pushed once it is back.
            let [_, registry] = &weather;
            if registry.is_up() && now >= self.release_every * report.releases as u32 {
                world.release(rng.usize(..self.pipelines));
                report.releases += 1;
            }
            if now >= self.sample_every * report.samples.len() as u32 {
                report.samples.push(world.sample(&server));
            }
            thread::sleep(TICK);
        }
        for (weather, server) in weather.iter_mut().zip(world.servers()) {
            eventually(|| {
                weather.recover(server, self.duration);
                weather.is_up().then_some(())
            });
            report.faults += weather.faults;
            report.restarts += weather.restarts;
        }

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
