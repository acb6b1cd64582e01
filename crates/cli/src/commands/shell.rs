//! What a shell and `man` need to know of the command line.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Ended;
use crate::args::Cli;
use crate::exit::{Error, Exit};
use crate::ui::Ui;

pub(super) fn completions(ui: &Ui, shell: Shell) -> Ended {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "towpath", &mut script);
    ui.print_raw(&String::from_utf8_lossy(&script));
    Ok(Exit::Done)
}

pub(super) fn man_pages(folder: &Path) -> Ended {
    let command = Cli::command().disable_help_subcommand(true);
    let written =
        fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.map_err(|it| Error::failed(format!("cannot write to {}: {it}", folder.display())))?;
    Ok(Exit::Done)
}
