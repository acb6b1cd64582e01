//! The pages whose commands need no server of Towpath's, and no cluster of their own.

use towpath_testkit::{Kubernetes, tools};

use super::Reader;
use super::acme::{Acme, DEPLOY};
use crate::functions::kptfile;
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

    let set_v2 = "{mutators: [{image: set-image, configMap: {name: ferry, newTag: v2}}]}";
    for (file, text) in [
        ("values.yaml", "image: {tag: v1}\n"),
        ("k8s/pod.yaml", &pod("registry.example/ferry:v1")),
        ("app.yaml", "revision: r-${GIT_SHA::8}\n"),
        ("package/Kptfile", &kptfile(set_v2)),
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
    let mut reader = Reader::of("docs/reference/ci.md", &user);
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

    let mut reader = Reader::of("docs/reference/tools.md", &user);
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
