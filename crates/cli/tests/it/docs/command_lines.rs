use std::collections::BTreeMap;

use super::assert_none;
use super::page::{Page, code_spans};
use crate::support::*;

#[test]
fn every_command_line_parses() {
    let mut commands = BTreeMap::new();
    for page in Page::all() {
        let lines = lines(&page);
        let found = lines.iter().flat_map(|it| arguments(it));
        commands.extend(found.map(|it| (it, page.name.clone())));
    }
    assert!(commands.len() > 100);
    let user = User::new();
    let mut faults = Vec::new();
    for (arguments, page) in commands {
        // What comes before `--help` is parsed, and nothing runs.
        let mut towpath = user.program(BINARY);
        let ran = finish(towpath.args(&arguments).arg("--help").spawn().unwrap());
        let is_parsed = ran.code == Some(0) && ran.stdout.contains("Usage: towpath");
        // Prose may name an option without its value.
        let ends_in_an_option = arguments.last().is_some_and(|it| it.starts_with("--"));
        if !(is_parsed || ends_in_an_option && ran.stderr.contains("a value is required")) {
            faults.push(format!("{page}: {arguments:?}\n{}", ran.stderr));
        }
    }
    assert_none(&faults);
}

#[test]
fn every_command_is_in_the_table() {
    let help = User::new().ok("--help").stdout;
    let listed = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    let names = listed.map_while(|it| it.split_whitespace().next());
    let page = Page::read("docs/reference/commands.md");
    let first_cells = page.prose().filter_map(|row| row.split(" |").next());
    let shown = Vec::from_iter(first_cells.flat_map(code_spans));
    let is_shown = |name: &str| shown.iter().any(|it| it.split(' ').next() == Some(name));
    let missing = names.filter(|name| *name != "help" && !is_shown(name));
    assert_none(&Vec::from_iter(missing.map(String::from)));
}

/// Those that may call `towpath`.
fn lines(page: &Page) -> Vec<String> {
    let spans = page.prose().flat_map(code_spans);
    let mut lines = Vec::from_iter(spans.map(String::from));
    for block in page.blocks() {
        let text = block.text.replace("\\\n", " ");
        let commands = text.lines().filter_map(|line| match block.language {
            "sh" => Some(line),
            "console" => line.strip_prefix("$ "),
            "ini" => line.strip_prefix("ExecStart=/usr/local/bin/"),
            _ => None,
        });
        lines.extend(commands.map(String::from));
    }
    lines.retain(|it| it.contains("towpath "));
    lines
}

/// Of each call in a line, up to a redirection or a `--`.
fn arguments(line: &str) -> Vec<Vec<String>> {
    let line = line.replace("--server URL", "--server https://towpath.example");
    let words = shlex::split(&line).unwrap_or_else(|| panic!("a shell cannot read: {line}"));
    let call = |command: &[String]| -> Option<Vec<String>> {
        let mut words = command.iter().skip_while(|it| it.contains('='));
        (words.next()? == "towpath").then(|| {
            let is_argument = |it: &&String| !["<", ">", "--"].contains(&it.as_str());
            words.take_while(is_argument).cloned().collect()
        })
    };
    let commands = words.split(|it| it == "|" || it == "&&");
    commands.filter_map(call).collect()
}
