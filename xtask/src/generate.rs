//! Rewrites the docs that come from the code. A test fails while they are stale.

use std::fs;
use std::process::Stdio;

use anyhow::ensure;

use crate::tools;

pub(crate) fn run() -> anyhow::Result<()> {
    let mut cargo = tools::cargo();
    cargo.args([
        "run",
        "--quiet",
        "--package=towpath",
        "--",
        "steps",
        "reference",
    ]);
    let output = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`towpath steps reference` failed");
    Ok(fs::write(
        tools::workspace().join("docs/steps.md"),
        output.stdout,
    )?)
}
