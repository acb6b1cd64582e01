//! The pages on what steps do to a cluster with no Argo CD or Flux between.

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, tools};

use super::Reader;
use super::script::is_as_shown;
use crate::gitops::Place;
use crate::kubernetes::{Tenant, config_map};
use crate::support::*;

/// With no replicas it is ready, though no pod can run.
const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 0
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: shop, image: registry.example/acme/shop}]}";

#[test]
fn kubernetes() {
    let place = tools::require(&["kustomize"]).then(Place::with_flux);
    let Some(place) = place.flatten() else { return };
    let user = place.user(&[]);
    let mut reader = Reader::of("docs/reference/kubernetes.md", &user);
    apply_and_plan(&mut reader, &user, &format!("{}-shop", place.namespace));
    flux_reads_the_revision(&mut reader, &place);
}

fn apply_and_plan(reader: &mut Reader<'_>, user: &User, namespace: &str) {
    let (repo, cluster) = (Repo::new(), Kubernetes::shared());
    reader.replace("https://git.example/acme/shop.git", &repo.url());
    reader.replace("https://cluster.example:6443", cluster.url());
    reader.replace("namespace: shop", &format!("namespace: {namespace}"));
    reader.replace(" shop/", &format!(" {namespace}/"));
    let release = |tag: &str, more: &str| {
        let all = [DEPLOYMENT, &config_map("web", &format!("tag: {tag}")), more].join("\n---\n");
        let files = [
            ("deploy/all.yaml", &*all),
            ("deploy/kustomization.yaml", "resources: [all.yaml]"),
        ];
        let freight = json!({
            "apiVersion": "towpath.dev/v1alpha1", "kind": "Freight", "alias": tag, "origin": {"name": "app"},
            "commits": [{"repoURL": repo.url(), "id": repo.commit(tag, &files)}],
            "images": [{"repoURL": "registry.example/acme/shop", "tag": "1.0.0"}],
        });
        freight.to_string()
    };
    let steps = reader.block("steps:");
    user.declare(&[
        &releases("app", &[]),
        &release("v1", &config_map("old", "")),
        &release("v2", ""),
        &stage(
            "dev",
            "direct: true",
            steps.strip_prefix("steps:\n").unwrap(),
        ),
    ]);

    user.ok("promote dev --freight v1");
    let path = format!("/apis/apps/v1/namespaces/{namespace}/deployments/shop");
    let pod = &cluster.get(&path).unwrap()["spec"]["template"]["spec"];
    assert_eq!(
        pod["containers"][0]["image"],
        "registry.example/acme/shop:1.0.0"
    );
    let plan = user.ok("plan dev --freight v2").stdout;
    let shown = format!("…\n{}…", reader.block("It would:"));
    assert!(is_as_shown(&shown, &plan), "{plan}");
}

/// Flux's command line fills in variables and values as its controllers do.
fn flux_reads_the_revision(reader: &mut Reader<'_>, place: &Place) {
    reader.replace("flux-system", &place.namespace);
    let parts = towpath_edit::yaml::read(&reader.block("kind: Stage")).unwrap();
    let specs = parts.iter().map(|it| it.to_json()["spec"].take());
    let [own, mut kustomization, mut release] = Vec::from_iter(specs).try_into().unwrap();
    let dev = stage("dev", "direct: true", " []");
    let user = place.user(&[&format!("{dev}\n  <<: {own}")]);
    user.ok("promote dev --freight v2");

    let source = json!({"kind": "GitRepository", "name": "deploy"});
    (kustomization["prune"], kustomization["sourceRef"]) = (json!(true), source.clone());
    release["chart"] = json!({"spec": {"chart": "shop", "sourceRef": source}});
    place.flux("Kustomization", "shop", kustomization);
    place.flux("HelmRelease", "shop", release);
    let flux = |arguments: &str| {
        let mut flux = user.program("flux");
        flux.args(arguments.split(' '));
        flux.args(["--timeout", "5m", "--namespace", &place.namespace]);
        finish(flux.spawn().unwrap()).exits(0)
    };
    user.write("shop/web.yaml", config_map("web", "tag: '${IMAGE_TAG}'"));
    flux("build kustomization shop --path shop").prints("tag: v2");
    flux("debug helmrelease shop --show-values").prints("image:\n  tag: v2");
}

#[test]
fn clusters() {
    let Some([one, other]) = Tenant::new().zip(Tenant::new()).map(<[_; 2]>::from) else {
        return;
    };
    let user = &one.user;
    let reader = Reader::of("docs/reference/clusters.md", user);
    // Each context has a namespace of its own, and none is the current one.
    let mut own: Value = serde_json::from_str(&user.read("kubeconfig")).unwrap();
    own["contexts"][0]["name"] = json!("dev");
    own.as_object_mut().unwrap().remove("current-context");
    user.write("kubeconfig", own.to_string());
    let kubeconfig = json!({"kubeconfig": other.user.read("kubeconfig")});

    let choices = reader.block("cluster:");
    let [by_context, by_secret] = Vec::from_iter(choices.lines()).try_into().unwrap();
    let stage = |name: &str, cluster: &str| {
        let contents = config_map(name, "");
        format!(
            "
    - name: {name}
      from: app
      steps:
        - {{uses: file-write, config: {{path: all.yaml, contents: '{contents}'}}}}
        - uses: kubernetes-apply
          config:
            path: all.yaml
            {cluster}"
        )
    };
    let spec = format!(
        "\n  stages:{}{}",
        stage("dev", by_context),
        stage("prod", by_secret)
    );
    user.declare(&[
        &releases("app", &["v1"]),
        &resource("Pipeline", "shop", &spec).replace("kargo.akuity.io", "towpath.dev"),
        &secret("prod-cluster", "generic", &kubeconfig),
    ]);
    user.ok("promote dev");
    user.ok("promote prod");
    assert_eq!(one.config_maps(), ["dev", "towpath.default.shop-dev"]);
    assert_eq!(other.config_maps(), ["prod", "towpath.default.shop-prod"]);
}
