//! The examples in the docs. `docs/development.md` says which are run, and which only checked.

mod acme;
mod applying;
mod changing_files;
mod command_lines;
mod coverage;
mod custom_steps;
mod delivering;
mod expressions;
mod krm;
mod links;
mod manifests;
mod on_a_cluster;
mod on_a_laptop;
mod on_a_server;
mod page;
mod pipelines;
mod promoting;
mod reader;
pub(crate) mod replies;
mod resources;
mod script;
mod telling;
mod verifying;

use crate::support::*;
use page::Page;
pub(crate) use reader::Reader;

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
