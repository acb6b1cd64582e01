//! `cargo xtask soak`: the long form, which also checks that nothing keeps growing.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use towpath_testkit::soak::{Sample, Soak};

/// The last third's median and peak, each against that of the third before it.
const MOST_GROWTH: f64 = 1.25;

type Gauge = (&'static str, fn(&Sample) -> f64);

const LEVELLING: [Gauge; 5] = [
    ("memory, MB", |it| it.vitals.resident_megabytes),
    ("threads", |it| it.vitals.threads as f64),
    ("file descriptors", |it| it.vitals.descriptors as f64),
    ("state, MB", |it| it.state_megabytes),
    ("cache, MB", |it| it.cache_megabytes),
];

/// Not Towpath's, and shown only for comparison.
const REMOTE: Gauge = ("the repository itself, MB", |it| it.remote_megabytes);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, default_value = "30", value_parser = clap::value_parser!(u64).range(1..10_000))]
    minutes: u64,
    /// Chooses the faults and the releases
    #[arg(long, default_value = "1")]
    seed: u64,
}

pub(crate) fn run(towpath: &Path, arguments: &Arguments) -> Result<()> {
    crate::tools::ensure(&["gitea"])?;
    let soak = Soak {
        towpath: towpath.to_owned(),
        seed: arguments.seed,
        duration: Duration::from_mins(arguments.minutes),
        pipelines: 10,
        release_every: Duration::from_secs(2),
        longest_fault: Duration::from_secs(10),
        sample_every: Duration::from_secs(1),
    };
    let report = soak.run();
    println!(
        "{} releases and {} faults, {} of them restarts, gave {} commits, with none lost or doubled",
        report.releases, report.faults, report.restarts, report.commits
    );
    let seconds = report.catching_up.as_secs();
    println!("every Stage ran its last release {seconds} s after the last fault\n");
    println!(
        "{:<28}{:>16}{:>16}{:>16}",
        "median (peak), by thirds", 1, 2, 3
    );
    let show = |(name, read): Gauge| {
        let [first, second, last] = [0, 1, 2].map(|third| {
            let all = report
                .samples
                .chunks(report.samples.len().div_ceil(3))
                .nth(third);
            let mut values = Vec::from_iter(all.into_iter().flatten().map(read));
            values.sort_by(f64::total_cmp);
            [values[values.len() / 2], values[values.len() - 1]]
        });
        let cells = [first, second, last].map(|[median, peak]| format!("{median:.1} ({peak:.1})"));
        println!("{name:<28}{:>16}{:>16}{:>16}", cells[0], cells[1], cells[2]);
        let rose = |at: usize| last[at] > second[at] * MOST_GROWTH;
        (rose(0) || rose(1)).then_some(name)
    };
    let rising = Vec::from_iter(LEVELLING.into_iter().filter_map(show));
    show(REMOTE);
    ensure!(rising.is_empty(), "these must level off: {rising:?}");
    Ok(())
}
