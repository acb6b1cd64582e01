//! Reads the command line. Clap copies the global options into every command, which would take a
//! tenth of a small edit's time, so it is first shown only the command that is named.

use std::env;
use std::ffi::OsString;

use clap::{Args, FromArgMatches, Parser, Subcommand};

use super::{Cli, Command, Global};

impl Cli {
    /// Help and errors always come from the whole definition.
    pub(crate) fn read() -> Self {
        let words = Vec::from_iter(env::args_os());
        Self::by_named_command(&words).unwrap_or_else(|| Self::parse_from(words))
    }

    fn by_named_command(words: &[OsString]) -> Option<Self> {
        let root = || clap::Command::new("towpath");
        let all = Command::augment_subcommands(root());
        let named = all.find_subcommand(words.get(1)?)?.clone();
        let narrow = Global::augment_args(root()).subcommand(named);
        Self::from_arg_matches_mut(&mut narrow.try_get_matches_from(words).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::args::{EditCommand, Format};

    fn narrowly(line: &str) -> Option<Cli> {
        Cli::by_named_command(&Vec::from_iter(line.split(' ').map(OsString::from)))
    }

    #[test]
    fn a_named_command_keeps_the_global_options() {
        let cli = narrowly("towpath edit get a.yaml b -o json").unwrap();
        assert!(matches!(
            cli.command,
            Command::Edit(EditCommand::Get { .. })
        ));
        assert!(matches!(cli.global.output, Format::Json));
    }

    #[test]
    fn all_else_is_left_to_the_whole_definition() {
        for line in ["", " -o json status", " edit --help", " edit get", " stats"] {
            assert!(narrowly(&format!("towpath{line}")).is_none(), "{line}");
        }
    }
}
