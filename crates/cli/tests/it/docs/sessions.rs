//! Follows a page as its reader would, in an empty folder.

use super::page::Page;
use crate::support::*;

/// An alias comes from a commit's id, so these stand for any.
const ALIASES: [&str; 2] = ["candid-coot", "steady-tench"];

#[test]
fn the_quick_start_works_as_shown() {
    follow("docs/quick-start.md");
}

#[test]
fn paths_work_as_shown() {
    follow("docs/paths.md");
}

#[test]
fn a_kpt_package_renders_as_shown() {
    follow("docs/from-kpt.md");
}

fn follow(name: &str) {
    let (page, user) = (Page::read(name), User::new());
    user.install("towpath", &format!("exec '{BINARY}' \"$@\""));
    assert!(page.blocks().iter().any(|it| it.language == "console"));
    for block in page.blocks() {
        match (block.language, block.file) {
            ("sh", _) => drop(shell(&user, block.text).exits(0)),
            ("console", _) => (block.text[2..].split("\n$ ")).for_each(|it| replay(&user, it)),
            (_, Some(file)) => user.write(file, format!("{}\n", block.text)),
            (_, None) => panic!("{name} does not say where this goes:\n{}", block.text),
        }
    }
}

fn shell(user: &User, script: &str) -> Ran {
    finish(user.program("sh").args(["-ec", script]).spawn().unwrap())
}

/// A command, and below it either its standard output or its error.
fn replay(user: &User, exchange: &str) {
    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
    let ran = shell(user, command);
    let printed = match shown.starts_with("error: ") {
        true => {
            let stderr = ran.exits(1).stderr;
            stderr[stderr.find("error: ").unwrap()..].to_owned()
        }
        false => ran.exits(0).stdout,
    };
    let [expected, actual] = [shown, &printed].map(|it| Vec::from_iter(it.lines()));
    assert!(fits(&expected, &actual), "$ {exchange}\n\ngave:\n{printed}");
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
    let is_id = |word: &str| word.len() == 7 && word.chars().all(|it| it.is_ascii_hexdigit());
    let is_same = |(shown, printed): (&&str, &&str)| match *shown {
        word if word == *printed => true,
        // A slow machine says "6s ago".
        "just" => printed.starts_with(|it: char| it.is_ascii_digit()),
        "now" => *printed == "ago",
        word if ALIASES.contains(&word) => printed.contains('-'),
        word => is_id(word) && is_id(printed),
    };
    shown.len() == printed.len() && shown.iter().zip(&printed).all(is_same)
}
