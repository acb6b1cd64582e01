//! The commands in a page's `sh` and `console` blocks, and what those show as their output.

use super::page::{Block, Page};

/// An alias comes from a commit's id, so these stand for any.
const ALIASES: [&str; 2] = ["candid-coot", "steady-tench"];

pub(super) struct Command {
    /// The place of its block among the page's.
    pub(super) block: usize,
    pub(super) text: String,
    /// In a `console` block: its standard output, or else its error.
    pub(super) shown: Option<String>,
}

pub(super) fn commands(page: &Page) -> Vec<Command> {
    let blocks = page.blocks();
    let numbered = blocks.iter().enumerate();
    numbered.flat_map(|(at, it)| commands_in(at, it)).collect()
}

/// The other blocks: manifests, steps, files and what a command prints.
pub(super) fn examples(page: &Page) -> Vec<String> {
    let others = page.blocks().into_iter().filter(|it| !it.has_commands());
    others.map(|it| it.text.to_owned()).collect()
}

fn commands_in(place: usize, block: &Block<'_>) -> Vec<Command> {
    let command = |text: &str, shown: Option<&str>| Command {
        block: place,
        text: text.to_owned(),
        shown: shown.map(String::from),
    };
    let exchange = |text: &str| {
        let (typed, shown) = text.split_once('\n').unwrap_or((text, ""));
        command(typed, Some(shown))
    };
    match block.language {
        "sh" => (statements(block.text).iter().map(|it| command(it, None))).collect(),
        "console" => block.text[2..].split("\n$ ").map(exchange).collect(),
        _ => Vec::new(),
    }
}

/// A line each, with its continuation lines or its here-document.
fn statements(script: &str) -> Vec<String> {
    let (mut all, mut lines) = (Vec::new(), script.lines());
    while let Some(first) = lines.find(|it| !it.is_empty()) {
        let mut text = first.to_owned();
        while text.ends_with('\\') || first.ends_with("<<END") && !text.ends_with("\nEND") {
            text = text + "\n" + lines.next().unwrap();
        }
        all.push(text);
    }
    all
}

/// But for ids, aliases and ages. A line `…` stands for any lines.
pub(super) fn is_as_shown(shown: &str, printed: &str) -> bool {
    let [shown, printed] = [shown, printed].map(|it| Vec::from_iter(it.lines()));
    fits(&shown, &printed)
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], []) => true,
        (["…", rest @ ..], _) => (0..=printed.len()).any(|skip| fits(rest, &printed[skip..])),
        ([line, rest @ ..], [other, others @ ..]) => is_like(line, other) && fits(rest, others),
        _ => false,
    }
}

fn is_like(shown: &str, printed: &str) -> bool {
    let [shown, printed] = [shown, printed].map(|it| Vec::from_iter(it.split_whitespace()));
    let is_digit = |it: char| it.is_ascii_hexdigit();
    let is_id = |word: &str| word.len() == 7 && word.chars().all(is_digit);
    let is_same = |(shown, printed): (&&str, &&str)| match *shown {
        word if word == *printed => true,
        // A slow machine says "6s ago".
        "just" => printed.starts_with(|it: char| it.is_ascii_digit()),
        "now" => *printed == "ago",
        word if ALIASES.contains(&word) => printed.contains('-'),
        word => match word.strip_suffix('…') {
            Some(start) => start.trim_end_matches(is_digit) == printed.trim_end_matches(is_digit),
            None => is_id(word) && is_id(printed),
        },
    };
    shown.len() == printed.len() && shown.iter().zip(&printed).all(is_same)
}
