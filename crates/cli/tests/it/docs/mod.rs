//! The examples in the docs. `docs/development.md` says which are run, and which only checked.

mod command_lines;
mod links;
mod manifests;
mod page;
mod sessions;

use serde_json::{Map, Value, json};

use crate::support::*;
use page::Page;

#[test]
fn the_generated_pages_are_current() {
    for (name, command) in [
        ("docs/steps.md", "steps reference"),
        ("docs/functions.md", "steps functions"),
    ] {
        let is_current = User::new().ok(command).stdout == Page::read(name).text;
        assert!(is_current, "{name} is stale; run `cargo xtask generate`");
    }
}

#[test]
fn templates_give_the_results_that_are_shown() {
    let page = Page::read("docs/expressions.md");
    let rows = page.prose().skip_while(|it| !it.starts_with("| template"));
    let (mut templates, mut shown) = (Map::new(), Map::new());
    for row in rows.take_while(|it| it.starts_with('|')).skip(2) {
        let cells = Vec::from_iter(page::code_spans(row));
        templates.insert(row.to_owned(), cells[0].into());
        shown.insert(row.to_owned(), serde_json::from_str(cells[1]).unwrap());
    }
    assert!(shown.len() > 10);
    let commit = json!({"repoURL": "https://git.example/app", "id": "1234567890".repeat(4)});
    let step = json!({"uses": "compose-output", "as": "all", "config": templates});
    let user = User::with(&[
        &format!("{}\ncommits: [{commit}]", releases("app", &["1.2"])),
        &stage("dev", "direct: true", &format!("- {step}")),
    ]);
    let promotion = user.json("promote dev --freight app-1.2");
    assert_eq!(promotion["outputs"]["all"], Value::from(shown));
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
