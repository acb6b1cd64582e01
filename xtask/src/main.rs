//! Project chores, run as `cargo xtask CHORE`.

#![allow(clippy::print_stderr, clippy::print_stdout)]

mod bench;
mod dist;
mod generate;
#[cfg(test)]
mod layers;
mod release;
mod soak;
mod test;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// Project chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Run all tests, first installing the programs that they need
    Test(test::Arguments),
    /// Only install the programs that the tests need
    Tools,
    /// Rewrite the docs that come from the code
    Generate,
    /// Measure speed, memory and limits, and compare them with their targets
    Bench {
        /// By default, all
        parts: Vec<bench::Part>,
        #[command(flatten)]
        towpath: release::Binary,
    },
    /// Keep a server promoting while its git server and registry fail
    Soak {
        #[command(flatten)]
        arguments: soak::Arguments,
        #[command(flatten)]
        towpath: release::Binary,
    },
    /// Pack the binary, shell completions and man pages, and run the demo from the archive
    Dist(release::Binary),
}

fn main() -> ExitCode {
    let ended = run(Chore::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    ended.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(chore: Chore) -> anyhow::Result<()> {
    match chore {
        Chore::Test(arguments) => test::run(&arguments),
        Chore::Tools => tools::ensure(&tools::names()),
        Chore::Generate => generate::run(),
        Chore::Bench { parts, towpath } => bench::run(&towpath.path()?, &parts),
        Chore::Soak { arguments, towpath } => soak::run(&towpath.path()?, &arguments),
        Chore::Dist(towpath) => dist::run(&towpath.path()?),
    }
}
