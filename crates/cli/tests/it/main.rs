//! The real binary against real git, registries and programs.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod archives;
mod commands;
mod credentials;
mod end_to_end;
mod examples;
mod file_steps;
mod git_steps;
mod git_warehouses;
mod manifests;
mod naming;
mod patches;
mod plans;
mod recovery;
mod registry_warehouses;
mod render_steps;
mod runner;
mod stages;
mod substitution;
mod support;
mod tools;

#[test]
fn every_file_here_is_a_module() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it")).unwrap() {
        let name = entry
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .display()
            .to_string();
        assert!(
            name == "main" || include_str!("main.rs").contains(&format!("mod {name};")),
            "{name}"
        );
    }
}
