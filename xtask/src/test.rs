//! `cargo xtask test`: every test, and a last word on any that could not run.

use std::collections::BTreeSet;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::tools;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Passed on to `cargo test`; `-p` narrows the run to a package
    #[arg(last = true)]
    cargo_arguments: Vec<String>,
}

pub(crate) fn run(Arguments { cargo_arguments }: &Arguments) -> Result<()> {
    // Whatever can run without the missing programs is still worth running.
    let not_installed = tools::ensure(&tools::names()).err();
    if let Some(error) = &not_installed {
        eprintln!("warning: {error:#}");
    }

    let skip_log = NamedTempFile::new()?;
    let mut cargo = tools::cargo();
    cargo.args(["test", "--no-fail-fast"]);
    let names_a_package = |it: &String| it.starts_with("-p") || it.starts_with("--package");
    if !cargo_arguments.iter().any(names_a_package) {
        cargo.arg("--workspace");
    }
    cargo.args(cargo_arguments);
    cargo.env("TOWPATH_SKIP_LOG", skip_log.path());
    let status = cargo.status().context("cannot run cargo")?;

    let skipped = fs::read_to_string(&skip_log)?;
    if !skipped.is_empty() {
        eprintln!("\n*** NOT ALL TESTS RAN ***");
        for suite in BTreeSet::from_iter(skipped.lines()) {
            eprintln!("  skipped: {suite}");
        }
        if let Some(error) = not_installed {
            eprintln!("{error:#}");
        }
        eprintln!("docker-registry, gpg, openssl and ssh come from your system's package manager");
        let in_ci = env::var_os("CI").is_some_and(|value| value == "true");
        ensure!(!in_ci, "nothing may be skipped under CI=true");
    }
    ensure!(status.success(), "`cargo test` failed");
    Ok(())
}
