//! Rewrites the files that come from the code. A test fails while they are stale.

use std::fs;
use std::process::Stdio;

use anyhow::ensure;

use crate::tools;

/// Each file, with the arguments that make `towpath` print it.
const GENERATED: [(&str, [&str; 2]); 3] = [
    ("docs/steps.md", ["steps", "reference"]),
    ("docs/functions.md", ["steps", "functions"]),
    ("charts/towpath/crds/towpath.yaml", ["schema", "--crds"]),
];

pub(crate) fn run() -> anyhow::Result<()> {
    for (file, arguments) in GENERATED {
        let mut cargo = tools::cargo();
        cargo.args(["run", "--quiet", "--package=towpath", "--"]);
        let output = cargo.args(arguments).stderr(Stdio::inherit()).output()?;
        ensure!(
            output.status.success(),
            "`towpath {}` failed",
            arguments.join(" ")
        );
        fs::write(tools::workspace().join(file), output.stdout)?;
    }
    Ok(())
}
