//! Tries each limit just below and just above, with a cap on the memory that Towpath may take.

mod cases;
mod requests;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use self::cases::{CASES, Case, SLOW_CASE};
use super::contenders::{command, recorded_peak};

const CAP_GIBIBYTES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Below,
    Above,
}

impl Side {
    /// `most` is the most that is allowed.
    fn of(self, most: usize) -> usize {
        most + usize::from(self == Self::Above)
    }
}

pub(super) fn measure(towpath: &Path) -> Result<()> {
    println!("\nLimits, under a cap of {CAP_GIBIBYTES} GiB\n");
    println!("{:<44}{:>24}{:>24}", "", "just below", "just above");
    let mut faults = Vec::new();
    let mut show = |name: &str, outcomes: [Result<String>; 2]| {
        let [below, above] = outcomes.map(|it| {
            it.unwrap_or_else(|error| {
                faults.push(format!("{name}: {error:#}"));
                "wrong".to_owned()
            })
        });
        println!("{name:<44}{below:>24}{above:>24}");
    };
    let sides = [Side::Below, Side::Above];
    thread::scope(|scope| {
        let slow = sides.map(|side| scope.spawn(move || attempt(towpath, &SLOW_CASE, side)));
        for case in &CASES {
            show(case.name, sides.map(|side| attempt(towpath, case, side)));
        }
        for case in &requests::CASES {
            show(
                case.name,
                sides.map(|it| requests::attempt(towpath, case, it)),
            );
        }
        let ended = slow.map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
        show(SLOW_CASE.name, ended);
    });
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// Runs whatever arguments it is given. An allocation past the cap fails, and that ends the program.
fn capped(folder: &Path) -> Command {
    let script = format!("ulimit -d {} && exec \"$@\"", CAP_GIBIBYTES << 20);
    let mut shell = command("sh", folder);
    shell.args(["-c", &script, "sh"]);
    shell
}

/// Tells the time and the memory that it took.
fn attempt(towpath: &Path, case: &Case, side: Side) -> Result<String> {
    let folder = TempDir::with_prefix("towpath-bench-")?;
    let setting = (case.prepare)(folder.path(), side)?;
    for (name, content) in &setting.files {
        fs::write(folder.path().join(name), content)?;
    }
    let began = Instant::now();
    let output = (capped(folder.path()).args(["time", "--quiet", "--format=%M", "--output=peak"]))
        .arg(towpath)
        .args(setting.command.split(' '))
        .output()?;
    let seconds = began.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    let is_right = match side {
        Side::Below => output.status.success(),
        Side::Above => matches!(output.status.code(), Some(1 | 2)) && said.contains(case.refusal),
    };
    ensure!(is_right, "{}: {said:.600}", output.status);
    let megabytes = recorded_peak(folder.path())?;
    Ok(format!("{seconds:.2} s, {megabytes:.0} MB"))
}
