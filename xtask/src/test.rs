//! `cargo xtask test`: every test, and a last word on any that failed or could not run.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;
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
    let mut cargo = (cargo.stdout(Stdio::piped()).spawn()).context("cannot run cargo")?;
    let output = cargo.stdout.take().context("cargo has no output")?;
    let failures = relay(BufReader::new(output), io::stdout())?;
    let status = cargo.wait()?;
    if !failures.is_empty() {
        // The suites that follow a failure push its report out of the end of a log.
        eprint!("\n*** WHAT FAILED ***\n{failures}");
    }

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

/// Passes the test harness's output on, and returns its reports of failures.
fn relay(output: impl BufRead, mut shown: impl Write) -> io::Result<String> {
    let (mut failures, mut is_report) = (String::new(), false);
    for line in output.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
        shown.write_all(line.as_bytes())?;
        is_report = (is_report || line == "failures:\n") && !line.starts_with("test result:");
        if is_report {
            failures += &line;
        }
    }
    Ok(failures)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_output_is_passed_on_and_only_the_failures_are_kept() {
        let report = "failures:\n\n---- b stdout ----\nno luck\n\nfailures:\n    b\n\n";
        let output = format!(
            "test a ... ok\ntest b ... FAILED\n\n{report}test result: FAILED.\n\
             test c ... ok\n\ntest result: ok.\n"
        );
        let mut shown = Vec::new();
        assert_eq!(relay(output.as_bytes(), &mut shown).unwrap(), report);
        assert_eq!(shown, output.as_bytes());
    }
}
