//! The real binary against real git, registries and programs.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod commands;
mod controller;
mod credentials;
mod docs;
mod end_to_end;
mod examples;
mod faults;
mod following;
mod functions;
mod gates;
mod git_warehouses;
mod gitops;
mod kubernetes;
mod linting;
mod manifests;
mod naming;
mod notifications;
mod patches;
mod pipelines;
mod plans;
mod plugins;
mod previews;
mod pull_requests;
mod recovery;
mod registry_warehouses;
mod rollback;
mod runner;
mod running;
mod schema;
mod server;
mod stages;
mod steps;
mod stores;
mod substitution;
mod support;
mod tasks;
mod templates;
mod verification;

#[test]
fn every_file_here_is_a_module() {
    fn check(folder: &std::path::Path, root: &str) {
        let modules = std::fs::read_to_string(folder.join(root)).unwrap();
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().display();
            let is_listed = path.ends_with(root) || modules.contains(&format!("mod {name};"));
            assert!(is_listed, "{}", path.display());
            if path.is_dir() {
                check(&path, "mod.rs");
            }
        }
    }
    check(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it").as_ref(),
        "main.rs",
    );
}
