//! The binary that a chore measures or packs.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::tools;

#[derive(clap::Args)]
pub(crate) struct Binary {
    /// Use this `towpath` instead of a release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Binary {
    pub(crate) fn path(&self) -> Result<PathBuf> {
        if let Some(given) = &self.binary {
            return Ok(path::absolute(given)?);
        }
        let arguments = ["build", "--release", "--locked", "--package", "towpath"];
        let status = tools::cargo().args(arguments).status()?;
        ensure!(status.success(), "the release build failed");
        Ok(target_folder()?.join("release/towpath"))
    }
}

pub(crate) fn target_folder() -> Result<PathBuf> {
    // This program is in the `debug` folder of whichever one is in use.
    let this = env::current_exe()?;
    Ok((this.ancestors().nth(2).context("no target directory")?).to_owned())
}
