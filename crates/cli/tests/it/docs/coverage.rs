//! Every example in the docs is run by a [`Reader`](super::Reader), or else is listed here.

use super::assert_none;
use super::page::Page;
use super::script::{commands, examples};
use crate::support::*;

/// The page, how the command or block starts, and why no test can run it.
const NOT_RUN: &[(&str, &str, &str)] = &[
    (
        "docs/concepts.md",
        "registry, git or chart",
        "it is a diagram",
    ),
    ("README.md", "cargo xtask test", "it is what runs this test"),
    (
        "README.md",
        "cargo install",
        "it makes a release build, and installs it",
    ),
    (
        "docs/reference/chart.md",
        "docker build",
        "it needs Docker, and base images from other hosts",
    ),
    (
        "docs/development.md",
        "cargo xtask test",
        "it writes fixtures into the checkout",
    ),
    (
        "docs/operating.md",
        "cargo install",
        "it makes a release build, and installs it",
    ),
    (
        "docs/operating.md",
        "sha256sum",
        "the archive takes a release build",
    ),
    (
        "docs/operating.md",
        "sudo tar",
        "it installs that archive on this machine",
    ),
    (
        "docs/reference/server-on-kubernetes.md",
        "kubectl -n towpath-system port-forward",
        "the cluster has no node, so no pod runs",
    ),
];

/// Those of the blocks that hold no commands.
const OTHER_LANGUAGES: [&str; 7] = ["hcl", "ini", "json", "promql", "python", "text", "yaml"];

pub(super) fn is_listed(page: &str, command: &str) -> bool {
    (NOT_RUN.iter()).any(|(name, start, _)| *name == page && command.starts_with(start))
}

fn texts(page: &Page) -> Vec<String> {
    let commands = commands(page).into_iter().map(|it| it.text);
    commands.chain(examples(page)).collect()
}

/// The Reader then sees to it that none of the page's examples is left out.
#[test]
fn every_page_with_examples_has_a_reader() {
    let sources = tree(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it").as_ref());
    let sources = String::from_utf8(sources.into_values().flatten().collect()).unwrap();
    let mut pages = Page::all();
    pages.retain(|page| texts(page).iter().any(|it| !is_listed(&page.name, it)));
    assert!(pages.len() > 20);
    pages.retain(|page| !sources.contains(&format!("Reader::of({:?}", page.name)));
    let complaint = |page: &Page| format!("no test runs the examples of {}", page.name);
    assert_none(&Vec::from_iter(pages.iter().map(complaint)));
}

#[test]
fn no_block_hides_its_commands() {
    for page in Page::all() {
        let is_nested = |line: &str| line.trim_start_matches([' ', '>']).starts_with("```");
        assert!(
            !page.prose().any(is_nested),
            "{} indents a block",
            page.name
        );
        for block in page.blocks() {
            let language = block.language;
            let is_known = block.has_commands() || OTHER_LANGUAGES.contains(&language);
            assert!(is_known, "{} has a block of {language:?}", page.name);
        }
    }
}

#[test]
fn what_is_not_run_is_still_there_and_parses() {
    let user = User::new();
    for (page, start, _) in NOT_RUN {
        let page = Page::read(page);
        let found = texts(&page).into_iter().filter(|it| it.starts_with(start));
        assert_eq!(found.count(), 1, "{}: {start}", page.name);
        for command in commands(&page)
            .iter()
            .filter(|it| it.text.starts_with(start))
        {
            let mut bash = user.program("bash");
            finish(bash.args(["-n", "-c", &command.text]).spawn().unwrap()).exits(0);
        }
    }
}

#[test]
#[should_panic(expected = "neither run nor listed:\ntowpath resume prod")]
fn a_command_that_is_left_out_fails_the_test() {
    let (page, user) = ("docs/reference/gates.md", dev_with(NO_OP));
    let mut reader = super::Reader::of(page, &user);
    reader.replace("prod", "dev");
    reader.replace("1.4.2", "v1");
    reader.run("towpath approve");
    reader.run("towpath pause");
}
