//! The pages on KRM functions.

use std::fs;

use serde_json::Value;
use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

use super::Reader;
use crate::functions::modules::module;
use crate::functions::{APP, kptfile};
use crate::support::*;

const SCALE: &str = r#"sed -E 's/(replicas"?: ?)1/\13/'"#;

fn app(tag: &str, replicas: u8) -> String {
    (APP.replace("v0", tag)).replace("replicas: 1", &format!("replicas: {replicas}"))
}

#[test]
fn running_functions() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let user = User::new();
    let mut reader = Reader::of("docs/reference/krm.md", &user);
    let package = |pipeline: &str| {
        user.write("shop/Kptfile", kptfile(pipeline));
        user.write("shop/app.yaml", APP);
    };
    package("{mutators: [{image: set-image, configMap: {name: ferry, newTag: v2}}]}");
    reader
        .run("towpath fn render shop --diff")
        .prints("ferry:v2");

    package("{mutators: [image: registry.example/scale], validators: [image: kubeval]}");
    user.install("scale", SCALE);
    reader.run_from("towpath fn render shop --map");
    assert_eq!(user.read("shop/app.yaml"), app("1.10", 3));

    let pipeline = reader.block("pipeline:");
    for command in ["IMAGE_TAG=v2", "towpath fn render shop --kptfile"] {
        package(pipeline.strip_prefix("pipeline:").unwrap());
        reader.run(command);
        assert_eq!(user.read("shop/app.yaml"), app("v2", 1));
    }

    package("{mutators: [exec: policy]}");
    let result = "{message: one replica, severity: warning, file: {path: app.yaml}}";
    user.install(
        "policy",
        &format!("sed s/:v0/:v1/; echo 'results: [{result}]'"),
    );
    let shown: Value = serde_json::from_str(&reader.block("{")).unwrap();
    assert_eq!(user.json("fn render shop"), shown);

    user.write(
        "overlay/set-image.yaml",
        reader.block("apiVersion: fn.kpt.dev"),
    );
    user.write(
        "overlay/app.yaml",
        APP.replace("ferry:", "registry.example/ferry:"),
    );
    user.write(
        "overlay/kustomization.yaml",
        "resources: [app.yaml]\ntransformers: [set-image.yaml]\n",
    );
    (reader.prepare("kustomize build --enable-alpha-plugins --enable-exec overlay"))
        .prints("image: registry.example/ferry:v2");

    a_step_maps_each_image(&reader.block("- uses: kpt-render"));
}

fn a_step_maps_each_image(step: &str) {
    let repo = Repo::new();
    let mutators = "[image: registry.example/scale, image: registry.example/policy]";
    let kptfile = kptfile(&format!(
        "{{mutators: {mutators}, validators: [image: kubeval]}}"
    ));
    fs::create_dir(repo.work_path().join("tools")).unwrap();
    fs::write(repo.work_path().join("tools/policy.wasm"), module("")).unwrap();
    repo.commit(
        "start",
        &[("shop/Kptfile", &kptfile), ("shop/app.yaml", APP)],
    );
    let user = dev_with(&(clone(&repo.url()) + step + COMMIT + PUSH));
    user.install("scale", &format!(r#"test "$1" = --strict && {SCALE}"#));
    user.ok("promote dev");
    assert_eq!(repo.read("main", "shop/app.yaml"), app("v5", 3));
}

/// What a native function with this config makes of a file.
#[track_caller]
fn evaluated(function: &str, config: &str, resources: &str) -> String {
    let user = with_files(&[("all.yaml", resources)]);
    user.write("config.yaml", config);
    user.ok(&format!(
        "fn eval work --image {function} --fn-config config.yaml"
    ));
    user.read("work/all.yaml")
}

#[test]
fn native_functions() {
    let user = User::new();
    let reader = Reader::of("docs/reference/krm-functions.md", &user);
    let config = |kind| reader.block(&format!("apiVersion: fn.kpt.dev/v1alpha1\nkind: {kind}"));
    let fleet = |metadata: &str, spec: &str| {
        format!(
            "apiVersion: acme.example/v1\nkind: Fleet\nmetadata: {{name: all{metadata}}}\n{spec}"
        )
    };

    let images = |image: &str| {
        let spec = format!(
            "spec:\n  boats: [image: '{image}']\n  \
             barges: [{{name: north, image: '{image}'}}, {{name: south, image: 'ferry:v0'}}]\n"
        );
        fleet("", &spec) + "---\n" + &APP.replace("ferry:v0", image)
    };
    assert_eq!(
        evaluated("set-image", &config("SetImage"), &images("ferry:v0")),
        images("registry.example/ferry:1.10")
    );

    let workloads = |tag: &str| {
        let named = APP.replace("'ferry'", "app");
        let documents = [
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: release}\ndata: {tag: v2}\n"
                .to_owned(),
            named.replace("v0", tag),
            named.replace("name: ferry", "name: legacy"),
            (named.replace("name: ferry", "name: worker")).replace("tier: web", "tier: batch"),
        ];
        documents.join("---\n")
    };
    assert_eq!(
        evaluated(
            "apply-replacements",
            &config("ApplyReplacements"),
            &workloads("v0")
        ),
        workloads("v2")
    );

    let shown = reader.block("image: ferry:v2");
    let before = [("v2", "v1"), ("3", "1"), ("quay", "pier")];
    let before = (before.iter()).fold(shown.clone(), |text, (new, old)| text.replace(new, old));
    let setters =
        "apiVersion: v1\nkind: ConfigMap\ndata: {tag: v2, crew: 3, stops: \"[quay, lock]\"}\n";
    assert_eq!(
        evaluated("apply-setters", setters, &fleet("", &before)),
        fleet("", &shown)
    );

    let labels = r#", labels: {app: ferry, version: "1.10"}"#;
    let boats = |labels: &str| {
        fleet(
            labels,
            &format!("spec: {{boats: [{{name: day{labels}}}]}}\n"),
        )
    };
    assert_eq!(
        evaluated("set-labels", &config("SetLabels"), &boats("")),
        boats(labels)
    );
}
