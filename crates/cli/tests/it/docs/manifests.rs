//! `validate` finds nothing in the YAML blocks. A run alone would let a warning pass.

use super::assert_none;
use super::page::Page;
use crate::support::*;

/// How the blocks start that `validate` has nothing to say on.
const NOT_FOR_VALIDATE: [&str; 15] = [
    "apiVersion: fn.kpt.dev",
    "apiVersion: kpt.dev",
    "apiVersion: rbac",
    "apiVersion: v1\nkind: Pod",
    // Only a cluster takes these two, and they are tried on one.
    "apiVersion: towpath.dev/v1alpha1\nkind: Operation\n",
    "apiVersion: towpath.dev/v1alpha1\nkind: Promotion\n",
    // Excerpts of several resources, or of other programs'.
    "kind:",
    "metadata:",
    "pipeline:",
    // Alternatives for one field.
    "cluster:",
    "  module:",
    // Files that a step edits.
    "image:",
    // The chart's values, Prometheus's config, and a file for `towpath test`.
    "integrations:",
    "scrape_configs:",
    "freight:",
];

/// What a part may leave to the rest of its manifest.
const LOOSE_ENDS: [&str; 5] = [
    "warning these files define no",
    "nothing sets `vars.",
    "no earlier step has the alias",
    "there is no step `changelog`",
    "only `towpath serve` receives webhooks",
];

const DEPLOY: &str = "repoURL: 'https://git.example/acme/deploy.git'";
const PATCHES: &str = "patches: [{files: [values.yaml], set: {tag: v1}}]";
const SUBSCRIPTIONS: &str = "subscriptions: [image: {repoURL: registry.example/acme/ferry}, \
     git: {repoURL: 'https://git.example/acme/ferry.git'}, \
     chart: {repoURL: 'oci://registry.example/charts/ferry'}]";

#[test]
fn whole_manifests_are_valid() {
    let mut pages = Page::all();
    let readme = pages.extract_if(.., |it| it.name == "README.md").collect();
    // The docs' manifests refer to each other, so they make one project.
    for pages in [readme, pages] {
        let blocks = pages.iter().flat_map(yaml).filter(|it| is_whole(it));
        // That has only one ProjectConfig, so those take turns.
        let (mut configs, others): (Vec<_>, Vec<_>) =
            blocks.partition(|it| it.contains("kind: ProjectConfig"));
        assert!(!others.is_empty());
        configs.push(String::new());
        for config in configs {
            User::with(&[&others.join("\n---\n"), &config]).ok("validate --strict");
        }
    }
}

#[test]
fn parts_of_manifests_are_valid_in_their_place() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for page in Page::all() {
        for block in yaml(&page).into_iter().filter(|it| !is_whole(it)) {
            let (part, rest) = block.split_once("\n---\n").unwrap_or((&block, ""));
            let mut found = User::with(&[&completed(part), rest]).findings();
            found.retain(|it| !LOOSE_ENDS.iter().any(|end| it.contains(end)));
            faults.extend(found.iter().map(|it| format!("{}: {it}", page.name)));
            count += 1;
        }
    }
    assert!(count > 30);
    assert_none(&faults);
}

fn yaml(page: &Page) -> Vec<String> {
    let mut blocks = page.blocks();
    blocks.retain(|it| it.language == "yaml");
    blocks.retain(|it| {
        !NOT_FOR_VALIDATE
            .iter()
            .any(|start| it.text.starts_with(start))
    });
    let secret = format!("{{secret: {}}}", "f0".repeat(24));
    let filled = blocks
        .iter()
        .map(|it| it.text.replace("{secret: …}", &secret));
    filled.collect()
}

fn is_whole(block: &str) -> bool {
    block.starts_with("apiVersion")
}

/// A manifest around the part, whose first key tells where it belongs.
fn completed(text: &str) -> String {
    let part = towpath_edit::yaml::read(text).unwrap()[0].to_json();
    let mut lines = text.lines().filter(|it| !it.starts_with('#'));
    let first_key = lines.next().unwrap().split(':').next().unwrap();
    let pipeline = |fields: String| ("Pipeline", format!("{{{SUBSCRIPTIONS}, {fields}}}"));
    let stage = |fields: String| pipeline(format!("stages: [{{name: dev, {fields}}}]"));
    let step =
        |uses: &str, config: String| stage(format!("steps: [{{uses: {uses}, config: {config}}}]"));
    let (kind, spec) = match first_key {
        "- uses" | "- {uses" | "- task" => stage(format!("steps: {part}")),
        "steps" => stage(format!("<<: {part}")),
        "render" => stage(format!("{DEPLOY}, <<: {part}")),
        "argoCDApp" => stage(format!("{DEPLOY}, {PATCHES}, <<: {part}")),
        "- files" => stage(format!("{DEPLOY}, patches: {part}")),
        "verification" => stage(format!("spec: {part}")),
        "source" => step("patch", part.to_string()),
        "sources" => step(
            "argocd-update",
            format!("{{apps: [{{name: a, <<: {part}}}]}}"),
        ),
        "stages" => pipeline(format!("template: {{{DEPLOY}, {PATCHES}}}, <<: {part}")),
        "subscriptions" => ("Warehouse", part.to_string()),
        "requestedFreight" => ("Stage", part.to_string()),
        "metrics" => (
            "AnalysisTemplate",
            format!("{{args: [name: version], <<: {part}}}"),
        ),
        "spec" => ("ProjectConfig", part["spec"].to_string()),
        "- name" => ("ProjectConfig", format!("{{webhookReceivers: {part}}}")),
        _ => panic!("say here where this belongs, or list it as not for `validate`:\n{text}"),
    };
    format!(
        "apiVersion: towpath.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: default}}\nspec: {spec}"
    )
}
