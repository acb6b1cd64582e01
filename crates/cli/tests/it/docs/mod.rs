//! The examples in the docs. `docs/development.md` says which are run, and which only checked.

mod command_lines;
mod expressions;
mod links;
mod manifests;
mod page;
mod sessions;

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

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
