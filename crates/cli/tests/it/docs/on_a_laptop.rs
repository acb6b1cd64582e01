//! The pages whose commands need no server of Towpath's, and no cluster of their own.

use serde_json::Value;
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, tools};

use super::Reader;
use super::acme::{Acme, DEPLOY};
use super::page::Page;
use crate::support::*;

#[test]
fn the_quick_start() {
    Reader::of("docs/quick-start.md", &User::new()).follow();
}

#[test]
fn paths() {
    Reader::of("docs/paths.md", &User::new()).follow();
}

#[test]
fn coming_from_kpt() {
    Reader::of("docs/from-kpt.md", &User::new()).follow();
}

fn pod(image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: ferry}}\nspec:\n  containers:\n    - {{name: app, image: '{image}'}}\n"
    )
}

fn kptfile(pipeline: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: shop}}\n{pipeline}\n")
}

const SET_V2: &str =
    "pipeline: {mutators: [{image: set-image, configMap: {name: ferry, newTag: v2}}]}";

#[test]
fn the_readme() {
    let Some(acme) = Acme::with("ferry", &["2.0.0", "2.1.0"]) else {
        return;
    };
    let user = User::new();
    let mut reader = Reader::of("README.md", &user);
    reader.replace("cargo run --", "towpath");
    reader
        .run("cargo run -- demo")
        .prints("Promote ferry v1.1.0 to prod");
    let demo = reader.serve("cargo run -- demo --serve", "");
    demo.run("status").exits(0).prints("timetable-staging");
    drop(demo);

    reader.replace(DEPLOY, &acme.url());
    reader.replace(
        "registry.example/acme",
        &format!("{}/acme", acme.registry.host()),
    );
    user.write("towpath.yaml", reader.block("apiVersion"));
    for command in ["doctor", "adopt", "run", "explain"] {
        reader.run(&format!("towpath {command}"));
    }
    reader.run("towpath plan").prints("+  tag: 2.1.0");
    assert_eq!([acme.runs("dev"), acme.runs("staging")], ["2.1.0", "2.0.0"]);
    reader.run("towpath promote");
    assert_eq!(acme.runs("staging"), "2.1.0");
    reader.run("towpath rollback");
    assert_eq!(acme.runs("staging"), "2.0.0");

    for (file, text) in [
        ("values.yaml", "image: {tag: v1}\n"),
        ("k8s/pod.yaml", &pod("registry.example/ferry:v1")),
        ("app.yaml", "revision: r-${GIT_SHA::8}\n"),
        ("package/Kptfile", &kptfile(SET_V2)),
        ("package/pod.yaml", &pod("ferry:v1")),
    ] {
        user.write(&format!("checkout/{file}"), text);
    }
    let commit = "cd checkout; git init -q; git add .; git commit -qm start; git rev-parse HEAD";
    let id = reader.prepare(commit).stdout;
    (reader.run_from("towpath edit set"))
        .prints("+image: {tag: \"1.10\"}")
        .prints(&format!("revision: r-{id:.8}\n"));
    assert_eq!(
        user.read("checkout/k8s/pod.yaml"),
        pod("registry.example/ferry:v2")
    );
    assert_eq!(user.read("checkout/package/pod.yaml"), pod("ferry:v2"));
}

#[test]
fn running_in_ci() {
    let Some(acme) = Acme::with("ferry", &["2.0.0", "2.1.0"]) else {
        return;
    };
    let stages = "[{name: dev, autoPromote: true}, {name: prod}]";
    let user = User::with(&[&acme.pipeline("stageName: ${{ vars.stage }}", stages)]);
    let mut reader = Reader::of("docs/ci.md", &user);
    reader.replace(DEPLOY, &acme.url());
    reader.run_from("export TOWPATH_STATE");
    assert_eq!([acme.runs("dev"), acme.runs("prod")], ["2.1.0"; 2]);
    assert!(!user.path(".towpath").exists());

    reader.prepare(&format!("git clone {} deploy; cd deploy", acme.url()));
    reader.run("git fetch");
    reader.run("git log").prints("prod");
    assert!(reader.run("git show").json().is_object());
}

#[test]
fn gates() {
    let Some(acme) = Acme::with("ferry", &["1.4.1", "1.4.2"]) else {
        return;
    };
    let user = User::with(&[&acme.pipeline("", "[name: dev, name: prod]")]);
    let mut reader = Reader::of("docs/gates.md", &user);
    let promote = || user.run("promote prod --freight 1.4.2");
    promote().exits(1);
    reader.run("towpath approve");
    reader.run("towpath pause");
    promote().exits(3).says("database migration");
    reader.run("towpath resume");
    promote().exits(0);
}

#[test]
fn rollback() {
    let tags = ["1.4.1", "1.4.2", "1.5.0", "1.6.0"];
    let Some(acme) = Acme::with("ferry", &tags) else {
        return;
    };
    let user = User::with(&[&acme.pipeline("", "[{name: prod, autoPromote: true}]")]);
    for tag in &tags[1..] {
        user.ok(&format!("promote prod --freight {tag}"));
    }
    let mut reader = Reader::of("docs/rollback.md", &user);
    reader
        .run("towpath rollback prod --plan")
        .prints("+  tag: 1.5.0");
    reader.run("towpath rollback prod --reason");
    assert_eq!(acme.runs("prod"), "1.5.0");
    reader.run("towpath rollback prod --to");
    acme.release("1.6.1");
    user.ok("run");
    assert_eq!(acme.runs("prod"), "1.4.2");
    reader.run("towpath resume");
    user.ok("run");
    assert_eq!(acme.runs("prod"), "1.6.1");
}

#[test]
fn warehouses() {
    let Some(acme) = Acme::with("ferry", &["old"]) else {
        return;
    };
    let source = Repo::new();
    let id = source.commit("a change", &[]);
    let tag = format!("sha-{id:.7}");
    let subscriptions = format!(
        "git: {{repoURL: '{}', commitSelectionStrategy: NewestFromAnyBranch}}, \
         image: {{imageSelectionStrategy: MatchCommit, tagTemplate: 'sha-${{GIT_SHA::7}}', ",
        source.url()
    );
    let user = User::with(&[&acme
        .pipeline("", "[name: dev]")
        .replace("image: {", &subscriptions)]);
    let mut reader = Reader::of("docs/warehouses.md", &user);
    reader.replace("ghcr.io", &acme.registry.host());
    reader.prepare(&format!("export SHA={id} DIGEST={}", acme.release(&tag)));
    reader.run("towpath promote");
    assert_eq!(acme.runs("dev"), tag);
}

#[test]
fn testing_a_pipeline() {
    let pipeline = Page::read("README.md").block("apiVersion");
    let user = User::with(&[&pipeline.replace("ferry", "guestbook")]);
    for stage in ["dev", "staging", "prod"] {
        user.write(
            &format!("towpath-tests/deploy/env/{stage}/values.yaml"),
            "image:\n  tag: 2.0.0\n",
        );
    }
    let mut reader = Reader::of("docs/testing.md", &user);
    user.write("towpath-tests/release.yaml", reader.block("freight:"));
    reader.run_from("towpath test --update");
    let diff = user.read("towpath-tests/diffs/release/guestbook-dev.diff");
    assert!(diff.contains("+  tag: 2.1.0"), "{diff}");
    assert_eq!(user.read("junit.xml").matches("<testcase ").count(), 3);
}

#[test]
fn krm_functions() {
    let user = User::new();
    let mut reader = Reader::of("docs/krm.md", &user);
    user.write("shop/Kptfile", kptfile(SET_V2));
    let app = |tag: &str, replicas: u8| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: ferry}}\nspec:\n  replicas: {replicas}\n  \
             template: {{spec: {{containers: [{{name: app, image: 'ferry:{tag}'}}]}}}}\n"
        )
    };
    user.write("shop/app.yaml", app("v1", 1));
    reader
        .run("towpath fn render shop --diff")
        .prints("ferry:v2");

    let others =
        "pipeline: {mutators: [image: registry.example/scale], validators: [image: kubeval]}";
    user.write("shop/Kptfile", kptfile(others));
    user.install("scale", r#"sed -E 's/(replicas"?: ?)1/\13/'"#);
    reader.run_from("towpath fn render shop --map");
    assert_eq!(user.read("shop/app.yaml"), app("1.10", 3));

    user.write("shop/Kptfile", kptfile(&reader.block("pipeline:")));
    for command in ["IMAGE_TAG=v2", "towpath fn render shop --kptfile"] {
        user.write("shop/app.yaml", app("v1", 1));
        reader.run(command);
        assert_eq!(user.read("shop/app.yaml"), app("v2", 1));
    }
}

#[test]
fn editing_tools() {
    if !tools::require(&[&Kubernetes::PROGRAMS[..], &["kustomize"]].concat()) {
        return;
    }
    let (cluster, user) = (Kubernetes::shared(), User::new());
    let namespace = cluster.namespace();
    user.write(".kube/config", cluster.kubeconfig(Kubernetes::ADMIN));
    let workloads = |web: u8| {
        let workload = |name, count| {
            format!("kind: Deployment\nmetadata: {{name: {name}}}\nspec: {{replicas: {count}}}\n")
        };
        workload("worker", 1) + "---\n" + &workload("web", web)
    };
    let module = |version| format!("module \"network\" {{\n  version = \"{version}\"\n}}\n");
    let edits = [
        ("main.tf", module("1.1.0"), module("1.2.0")),
        ("all.yaml", workloads(1), workloads(3)),
        (
            "app.toml",
            "[boat]\nlegacy = true\nseats = 4\n".into(),
            "[boat]\nseats = 4\n".into(),
        ),
        (
            "k8s/pod.yaml",
            pod("registry.example/ferry:v1"),
            pod("mirror.example/ferry:v2"),
        ),
    ];
    edits
        .iter()
        .for_each(|(file, old, _)| user.write(file, old));
    user.write("values.yaml", "image: {tag: v1.9}\n");
    user.write(
        "kustomization.yaml",
        format!("namespace: {namespace}\nresources: [settings.yaml]\n"),
    );
    let settings =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {zone: '${ZONE}'}}";
    user.write("settings.yaml", settings);

    let mut reader = Reader::of("docs/tools.md", &user);
    reader.prepare("export ZONE=eu");
    assert_eq!(reader.run("towpath edit get").stdout, "v1.9\n");
    reader.run_from("towpath edit set");
    edits
        .iter()
        .for_each(|(file, _, new)| assert_eq!(&user.read(file), new));
    let applied = cluster.get(&format!(
        "/api/v1/namespaces/{namespace}/configmaps/settings"
    ));
    assert_eq!(applied.unwrap()["data"]["zone"], "eu");
}

#[test]
fn completion_in_editors() {
    let user = dev_with(NO_OP);
    Reader::of("docs/manifests.md", &user).run_from("towpath schema");
    let manifests = user.read("towpath.yaml");
    let schema = manifests
        .lines()
        .next()
        .unwrap()
        .split_once("$schema=")
        .unwrap()
        .1;
    let schema: Value = serde_json::from_str(&user.read(schema)).unwrap();
    assert!(schema["$schema"].is_string());
    user.ok("validate");
}

#[test]
fn completions_and_man_pages() {
    let user = User::new();
    let mut reader = Reader::of("docs/operating.md", &user);
    reader.run_from("mkdir");
    let load = ". ~/.local/share/bash-completion/completions/towpath; complete -p towpath";
    reader.prepare(load).prints("-F _towpath");
    assert!(
        user.read(".local/share/man/man1/towpath-promote.1")
            .contains(".TH")
    );
}
