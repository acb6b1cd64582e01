//! The page on Pipelines. Each example gets a company of its own.

use serde_json::json;
use towpath_testkit::{Kubernetes, tools};

use super::Reader;
use super::acme::Acme;
use crate::gitops::{Place, Underway};
use crate::support::*;

#[test]
fn every_example_promotes() {
    let others = ["crane", "flux", "helm", "kustomize"];
    if !tools::require(&[&Kubernetes::PROGRAMS[..], &others].concat()) {
        return;
    }
    let user = User::new();
    let mut reader = Reader::of("docs/pipelines.md", &user);
    let acme = Acme::with("guestbook", &["2.0.0", "2.1.0", "3.0.0"]).unwrap();
    acme.stand_in(&mut reader);
    user.declare(&[&reader.block("apiVersion")]);
    user.ok("run");
    let tags = ["dev", "staging", "prod"].map(|it| acme.runs(it));
    assert_eq!(tags, ["2.1.0", "2.1.0", "2.0.0"]);
    user.run("promote guestbook-prod").exits(3).says("soak");

    kustomize_renders(&reader.block("render: {kustomize"));
    helm_renders(&reader.block("render:\n  helm"));
    items_keep_their_order(&reader.block("stages:"));
    both_controllers_are_awaited(&mut reader);
}

/// Promotes to a prod that has `render`, and gives all the text on its branch.
fn rendered(acme: &Acme, render: &str, files: &[(&str, &str)]) -> String {
    let source = acme.deploy.commit("sources", files);
    let fields = render.replace('\n', "\n    ");
    User::with(&[&acme.pipeline(&fields, "[name: prod]")]).ok("promote prod");
    assert_eq!(acme.deploy.tip("main"), source);
    acme.deploy.git(&["fetch", "origin"]);
    acme.deploy.git(&["grep", "-h", "", "origin/stage/prod"])
}

fn kustomize_renders(render: &str) {
    let acme = Acme::with("ferry", &["1.9.0", "1.10.0"]).unwrap();
    let image = format!("{}/acme/ferry", acme.registry.host());
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: ferry}}\n\
         spec: {{containers: [{{name: app, image: '{image}:1.9.0'}}]}}\n"
    );
    let overlay = "namePrefix: prod-\nresources: [pod.yaml]\n";
    let files = [
        ("overlays/prod/kustomization.yaml", overlay),
        ("overlays/prod/pod.yaml", &pod),
    ];
    let text = rendered(&acme, render, &files);
    assert!(text.contains("name: prod-ferry"), "{text}");
    assert!(text.contains(&format!("{image}:1.10.0")), "{text}");
}

fn helm_renders(render: &str) {
    let acme = Acme::with("ferry", &["1.9.0", "1.10.0"]).unwrap();
    let chart = "{apiVersion: v2, name: ferry, version: 1.0.0}\n";
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ferry}\n\
                    data: {runs: '{{ .Values.image.tag }} in {{ .Values.zone }}'}\n";
    let files = [
        ("charts/ferry/Chart.yaml", chart),
        ("charts/ferry/templates/settings.yaml", template),
        ("env/prod.yaml", "zone: eu\n"),
    ];
    let text = rendered(&acme, render, &files);
    assert!(text.contains("1.10.0 in eu"), "{text}");
}

fn items_keep_their_order(stages: &str) {
    let acme = Acme::with("ferry", &["1.0.0"]).unwrap();
    let subscription = format!("image: {{repoURL: {}/acme/ferry}}", acme.registry.host());
    let step = "{uses: compose-output, as: it, config: {item: '${{ vars.item }}'}}";
    let spec =
        format!("\nsubscriptions: [{subscription}]\ntemplate: {{steps: [{step}]}}\n{stages}");
    let pipeline = resource("Pipeline", "ferry", &spec.replace('\n', "\n  "));
    let user = User::with(&[&pipeline.replace("kargo.akuity.io", "towpath.dev")]);
    assert_eq!(items(&user.json("status")).len(), 2 + 2 + 10);
    let promote = |stage: &str| user.json(&format!("promote {stage}"))["outputs"]["it"].clone();
    let waits = |stage: &str, upstream: &str| {
        (user.run(&format!("promote {stage}")).exits(1)).says(&format!("ferry-{upstream}"))
    };

    assert_eq!(promote("staging-eu")["item"], "eu");
    promote("prod-eu");
    waits("prod-us", "staging-us");
    waits("bucket-1", "prod-us");
    promote("staging-us");
    promote("prod-us");
    waits("bucket-2", "bucket-1");
    promote("bucket-1");
    assert_eq!(promote("bucket-2")["item"], 2);
}

fn both_controllers_are_awaited(reader: &mut Reader<'_>) {
    let acme = Acme::with("ferry", &["1.0.0"]).unwrap();
    let values = [("env/canary/values.yaml", "image:\n  tag: old\n")];
    acme.deploy.commit("canary", &values);
    let app = (Place::usual("argocd").unwrap()).app_following("ferry-canary", &acme.url());
    let apps = Place::new().unwrap();
    let source = json!({"url": acme.url(), "ref": {"branch": "main"}});
    let source = apps.flux("GitRepository", "deploy", source);
    let spec = json!({"prune": true, "sourceRef": {"kind": "GitRepository", "name": "deploy"}});
    let kustomization = apps.flux("Kustomization", "ferry", spec);
    reader.replace("namespace: apps", "namespace: NS");
    let fields = reader.block("argoCDApp").replace('\n', "\n    ");
    // The Application authorizes the Stage `dev`.
    let user = apps.user(&[&acme.pipeline(&fields, "[{name: canary, stageName: dev}]")]);
    user.run("promote dev").exits(1).says("context `prod`");

    let context = "config set-context prod --cluster=test --user=admin";
    tools::run(user.program("kubectl").args(context.split(' ')));
    let promoting = Underway::start(&user, "promote dev");
    app.asked();
    let pushed = acme.deploy.tip("main");
    app.delivers("Healthy", &[&pushed]);
    for object in [source, kustomization] {
        object.delivers(&format!("main@sha1:{pushed}"));
    }
    promoting.exits(0);
    assert_eq!(acme.runs("canary"), "1.0.0");
    let health = &user.json("get stage dev")["status"]["health"];
    assert_eq!(health["status"], "Healthy");
    let checks = items(&health["checks"]);
    let revisions = checks.iter().map(|it| &it["revisions"][0]["revision"]);
    assert_eq!(Vec::from_iter(revisions), [&*pushed; 2]);
}
