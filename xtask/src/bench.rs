//! Measures Towpath against the tools that it replaces, against git's floor, and against itself.
//!
//! The contenders take turns within one run, so that they meet the same machine, and only their
//! ratios are judged. Each has its own copy of the repository, and every result is checked.

mod branches;
mod contenders;
mod controller;
mod crowd;
mod edits;
mod fleet;
mod limits;
mod pipelines;
mod promotion;
mod rendering;
mod repository;
mod server;
mod tags;
mod warehouses;
mod webhook;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::tools::{self, stdout};

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Part {
    Promotion,
    Crowd,
    Rendering,
    Edits,
    Pipelines,
    Tags,
    Branches,
    Warehouses,
    Limits,
    Webhook,
    Server,
    Controller,
}

pub(crate) fn run(towpath: &Path, parts: &[Part]) -> Result<()> {
    if let Err(error) = tools::ensure(&tools::names()) {
        eprintln!("warning: {error:#}");
    }
    let time = stdout(Command::new("time").arg("--version"));
    ensure!(
        time.is_ok_and(|it| it.contains("GNU")),
        "the benchmark needs GNU time on PATH"
    );
    println!("{}", machine()?);
    let parts = match parts {
        [] => Part::value_variants(),
        parts => parts,
    };
    let measure = |part: &Part| match part {
        Part::Promotion => promotion::measure(towpath),
        Part::Crowd => crowd::measure(towpath),
        Part::Rendering => rendering::measure(towpath),
        Part::Edits => edits::measure(towpath),
        Part::Pipelines => pipelines::measure(towpath),
        Part::Tags => tags::measure(towpath),
        Part::Branches => branches::measure(towpath),
        Part::Warehouses => warehouses::measure(towpath),
        Part::Limits => limits::measure(towpath),
        Part::Webhook => webhook::measure(towpath),
        Part::Server => server::measure(towpath),
        Part::Controller => controller::measure(towpath),
    };
    // A missed target in one must not hide the others' figures.
    let misses = parts.iter().filter_map(|part| measure(part).err());
    let misses = Vec::from_iter(misses.map(|error| format!("{error:#}")));
    ensure!(misses.is_empty(), "{}", misses.join("\n"));
    Ok(())
}

/// In milliseconds.
struct Spread {
    median: f64,
    least: f64,
    percentile_99: f64,
    most: f64,
}

impl Spread {
    fn of(times: impl Iterator<Item = Duration>) -> Self {
        let mut times: Vec<_> = times.map(|time| time.as_secs_f64() * 1000.0).collect();
        times.sort_by(f64::total_cmp);
        Self {
            median: times[times.len() / 2],
            least: times[0],
            percentile_99: times[(times.len() * 99).div_ceil(100) - 1],
            most: times[times.len() - 1],
        }
    }

    /// One for each contender.
    fn of_each<const N: usize>(rounds: &[[Duration; N]]) -> [Self; N] {
        std::array::from_fn(|at| Self::of(rounds.iter().map(|round| round[at])))
    }

    fn print_heading() {
        println!(
            "{:<48}{:>8}{:>8}{:>8}",
            "milliseconds", "median", "least", "most"
        );
    }

    fn print(&self, name: &str) {
        let Self {
            median,
            least,
            most,
            ..
        } = self;
        println!("{name:<48}{median:>8.1}{least:>8.1}{most:>8.1}");
    }
}

fn machine() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    Ok(format!(
        "{}, {} cores, {}, {}",
        model.map_or(env::consts::ARCH, |(_, model)| model),
        thread::available_parallelism()?,
        env::consts::OS,
        stdout(Command::new("git").arg("version"))?,
    ))
}
