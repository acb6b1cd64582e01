//! Reads the command line, around two habits of clap's global options.

use std::env;
use std::ffi::OsString;
use std::iter::successors;

use clap::{ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Subcommand};

use super::{Cli, Command, Global};

impl Cli {
    pub(crate) fn read() -> Self {
        Self::of(&Vec::from_iter(env::args_os())).unwrap_or_else(|error| error.exit())
    }

    fn of(words: &[OsString]) -> Result<Self, clap::Error> {
        let mut found = matches(words)?;
        if let Some(joined) = with_lists_joined(words, &found) {
            found = matches(&joined)?;
        }
        Self::from_arg_matches_mut(&mut found)
    }
}

/// Help and errors always come from the whole definition.
fn matches(words: &[OsString]) -> Result<ArgMatches, clap::Error> {
    by_named_command(words).map_or_else(|| Cli::command().try_get_matches_from(words), Ok)
}

/// Clap copies the global options into every command that it knows, which would take a tenth of a
/// small edit's time.
fn by_named_command(words: &[OsString]) -> Option<ArgMatches> {
    let all = Command::augment_subcommands(clap::Command::new("towpath"));
    let named = all.find_subcommand(words.get(1)?)?.clone();
    let narrow = globals_alone().subcommand(named);
    narrow.try_get_matches_from(words).ok()
}

/// Clap lets a `-f` after the command replace those before it, so they are said again there. None
/// if no repeatable option comes before.
fn with_lists_joined(words: &[OsString], found: &ArgMatches) -> Option<Vec<OsString>> {
    let (mut command_at, mut earlier) = (0, Vec::new());
    for _ in successors(found.subcommand(), |(_, inner)| inner.subcommand()) {
        if !words
            .get(command_at + 1)?
            .as_encoded_bytes()
            .starts_with(b"-")
        {
            command_at += 1;
            continue;
        }
        let mut level = globals_alone().allow_external_subcommands(true);
        let given = level.try_get_matches_from_mut(&words[command_at..]).ok()?;
        for option in level.get_arguments() {
            if let (ArgAction::Append, Some(long)) = (option.get_action(), option.get_long()) {
                let flag = OsString::from(format!("--{long}="));
                let values = given
                    .get_raw(option.get_id().as_str())
                    .into_iter()
                    .flatten();
                earlier.extend(values.map(|value| OsString::from_iter([&*flag, value])));
            }
        }
        let following = given.subcommand()?.1.get_raw("").map_or(0, |it| it.len());
        command_at = words.len() - following - 1;
    }
    let (head, tail) = words.split_at(command_at + 1);
    (!earlier.is_empty()).then(|| [head, &earlier, tail].concat())
}

fn globals_alone() -> clap::Command {
    Global::augment_args(clap::Command::new("towpath"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        let all = ["towpath"].into_iter().chain(line.split_whitespace());
        all.map(OsString::from).collect()
    }

    #[test]
    fn only_a_sound_line_that_starts_with_its_command_is_read_narrowly() {
        assert!(by_named_command(&words("edit get a.yaml b -o json")).is_some());
        for line in ["", "-o json status", "edit --help", "edit get", "stats"] {
            assert!(by_named_command(&words(line)).is_none(), "{line}");
        }
    }

    #[test]
    fn a_repeatable_option_keeps_all_its_values_in_order() {
        for (line, files) in [
            ("run -f a -f b", "a b"),
            ("-f a -f b run", "a b"),
            ("-f a run -f b", "a b"),
            ("-fa --project run --filename=-b run -f c", "a -b c"),
            ("-f run run -f run", "run run"),
            ("-f a steps -f b run -f c -- -file", "a b c"),
            ("steps -f a run file -f b", "a b"),
            ("-o json run -f a", "a"),
        ] {
            let found = Cli::of(&words(line)).unwrap().global.files;
            let found = Vec::from_iter(found.iter().filter_map(|it| it.to_str()));
            assert_eq!(found.join(" "), files, "{line}");
        }
        let cli = Cli::of(&words("--allow-command a run --allow-command b")).unwrap();
        assert_eq!(cli.global.allowed_commands, ["a", "b"]);
    }

    #[test]
    fn of_any_other_the_one_after_the_command_counts() {
        let cli = Cli::of(&words("-f a --project one run --project two")).unwrap();
        assert_eq!(cli.global.project.as_deref(), Some("two"));
    }
}
