use towpath_testkit::repo::{Repo, hermetic_git};
use towpath_testkit::{Image, Registry, tools};

use super::terminal::{answer, terminal};
use crate::support::*;

/// A user whose home is a clone of a repository with these files, in which HOST is the registry.
fn in_clone(host: &str, files: &[(&str, &str)]) -> (User, Repo) {
    let (user, repo) = (User::new(), Repo::new());
    let texts = Vec::from_iter(files.iter().map(|(_, text)| text.replace("HOST", host)));
    let files = files.iter().zip(&texts);
    repo.commit(
        "start",
        &Vec::from_iter(files.map(|((path, _), text)| (*path, text.as_str()))),
    );
    git(&user, &["init", "-b", "main"]);
    git(&user, &["remote", "add", "origin", &repo.url()]);
    git(&user, &["pull", "origin", "main"]);
    (user, repo)
}

fn git(user: &User, arguments: &[&str]) {
    tools::run(hermetic_git().current_dir(user.path("")).args(arguments));
}

/// Has the image `shop` with these tags. Also returns the digest of the last.
fn registry_with(tags: &[&str]) -> Option<(Registry, String)> {
    let registry = tools::require(&["crane"]).then(Registry::crane)?;
    let digests = Vec::from_iter(
        tags.iter()
            .map(|tag| registry.push("shop", &Image::new(tag))),
    );
    Some((registry, digests.last()?.clone()))
}

const CHART: [(&str, &str); 6] = [
    ("chart/Chart.yaml", "apiVersion: v2\nname: shop\n"),
    (
        "chart/values.yaml",
        "image:\n  repository: HOST/shop\n  tag: \"\"\ncache:\n  image: redis:7.2.0\n",
    ),
    (
        "chart/values-prod.yaml",
        "image:\n  tag: 1.0.0  # careful\n",
    ),
    ("chart/values-dev.yaml", "image: {tag: 1.1.0}\n"),
    ("chart/values-staging.yaml", "image:\n  tag: 1.0.0\n"),
    ("chart/values-ha.yaml", "replicas: 3\n"),
];

#[test]
fn helm_values_become_a_pipeline_that_promotes() {
    let Some((registry, _)) = registry_with(&["1.2.0", "2.0.0"]) else {
        return;
    };
    let (user, repo) = in_clone(&registry.host(), &CHART);
    user.ok("init")
        .prints("through dev → staging → prod")
        .prints("towpath adopt shop-dev --freight")
        .prints("towpath plan shop-dev")
        .says("`ha` may not be an environment");
    let expected = "\
# Promotes HOST/shop by committing its new versions to this repository.
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop
spec:
  subscriptions:
    - image:
        repoURL: HOST/shop
        constraint: ^1  # the next major version needs an edit here
  template:  # what a promotion changes, unless its stage says otherwise
    repoURL: REMOTE
    branch: main
    patches:
      - files: [\"chart/values-${{ vars.stage }}.yaml\"]
        set:
          image.tag: ${{ imageFrom().Tag }}
  stages:  # each takes what has been promoted to the one above
    - name: dev
      autoPromote: true  # by `towpath run`; the rest wait for `towpath promote`
    - name: staging
    - name: prod
";
    let expected = expected.replace("HOST", &registry.host());
    assert_eq!(
        user.read("towpath.yaml"),
        expected.replace("REMOTE", &repo.url())
    );

    user.ok("validate --strict");
    user.ok("run");
    assert_eq!(user.running(), ["shop:1.2.0", "-", "-"]);
    user.ok("promote staging");
    user.ok("promote prod");
    assert_eq!(
        repo.read("main", "chart/values-prod.yaml"),
        "image:\n  tag: 1.2.0  # careful\n"
    );
}

#[test]
fn overlays_are_promoted_whether_or_not_they_list_the_image() {
    let Some((registry, digest)) = registry_with(&["v3.1.0"]) else {
        return;
    };
    let workload = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\n\
                    spec: {template: {spec: {containers: [{image: 'HOST/shop:v3.0.0'}, {image: 'envoy:1.0.0'}]}}}\n";
    let base = "resources:\n- ../../base\n";
    let pinned = format!("{base}images:\n- name: HOST/shop\n  digest: sha256:0ld\n");
    let (user, repo) = in_clone(
        &registry.host(),
        &[
            ("base/kustomization.yaml", "resources: [shop.yaml]\n"),
            ("base/shop.yaml", workload),
            ("overlays/qa/kustomization.yaml", base),
            ("overlays/blue/kustomization.yaml", base),
            ("overlays/Prod_EU/kustomization.yaml", &pinned),
        ],
    );
    let report = user.json("init");
    assert_eq!(column(&report["pipelines"], "name"), ["shop"]);
    assert!(!user.read("towpath.yaml").contains("autoPromote"));
    for stage in ["qa", "blue", "prod-eu"] {
        user.ok(&format!("promote {stage}"));
    }
    let overlay = |name| repo.read("main", &format!("overlays/{name}/kustomization.yaml"));
    let entry = format!("{base}images:\n- name: {}/shop\n", registry.host());
    assert_eq!(overlay("qa"), format!("{entry}  newTag: v3.1.0\n"));
    assert_eq!(
        overlay("Prod_EU"),
        format!("{entry}  digest: {digest}\n  newTag: v3.1.0\n")
    );
}

#[test]
fn tfvars_are_promoted_by_build_and_a_bare_tag_needs_its_image_named() {
    let Some((registry, _)) = registry_with(&["sha-abcdef1", "unrelated"]) else {
        return;
    };
    let variables = "region    = \"eu\"\nimage_tag = \"sha-0123abc\" # live\n";
    let files = ["dev", "prod"].map(|name| format!("infra/envs/{name}/terraform.tfvars"));
    let (user, repo) = in_clone("", &[(&files[0], variables), (&files[1], variables)]);
    user.run("init").exits(1).says("does not name its image");
    user.ok(&format!("init --image {}/shop", registry.host()));
    user.ok("run");
    user.ok("promote prod");
    assert_eq!(
        repo.read("main", &files[1]),
        variables.replace("0123abc", "abcdef1")
    );
}

#[test]
fn each_image_gets_a_pipeline_that_suits_its_tags() {
    let Some((registry, digest)) = registry_with(&["latest"]) else {
        return;
    };
    for tag in ["1.10-alpine", "1.11", "1.12-debian"] {
        registry.push("proxy", &Image::new(tag));
    }
    let values = "image: HOST/shop:latest\nsidecars:\n  - name: proxy\n    image: {registry: 'HOST', repository: proxy, tag: 1.9-alpine}\n";
    let (user, repo) = in_clone(&registry.host(), &[("env/dev/values.yaml", values)]);
    assert_eq!(
        column(&user.json("init")["pipelines"], "name"),
        ["shop", "proxy"]
    );
    user.ok("run");
    let expected = (values.replace("HOST", &registry.host()))
        .replace("latest", &format!("latest@{digest}"))
        .replace("1.9-", "1.10-");
    assert_eq!(repo.read("main", "env/dev/values.yaml"), expected);
}

#[test]
fn it_overwrites_only_when_told_and_writes_no_password() {
    let (user, _repo) = in_clone("registry.example", &CHART);
    let remote = "https://bot:hunter2@git.example/deploy.git";
    git(&user, &["remote", "set-head", "origin", "main"]);
    git(&user, &["remote", "set-url", "origin", remote]);
    git(&user, &["checkout", "-b", "add-towpath"]);
    user.write("towpath.yaml", "mine");
    user.run("init --yes").exits(1).says("--force");
    user.run("init --force --stages dev,prd")
        .exits(2)
        .says("did you mean `prod`");
    user.run("init --force --image nginx")
        .exits(1)
        .says("nginx");
    assert_eq!(user.read("towpath.yaml"), "mine");

    user.ok("init --force --stages prod,ha")
        .prints("through prod → ha");
    let written = user.read("towpath.yaml");
    assert!(written.contains("repoURL: https://git.example/deploy.git\n    branch: main\n"));
}

#[test]
fn it_says_what_it_lacks() {
    User::new().run("init").exits(1).says("not a git checkout");
    let (user, _repo) = in_clone("", &[("values-dev.yaml", "a: [\n"), ("README.md", "")]);
    user.run("init")
        .exits(1)
        .says("values-dev.yaml is passed over")
        .says("overlays/dev/kustomization.yaml");
    git(&user, &["remote", "remove", "origin"]);
    user.run("init").exits(1).says("git remote add");
    assert!(!user.path("towpath.yaml").exists());
}

#[test]
fn on_a_terminal_it_asks_before_overwriting_and_for_the_order() {
    if !tools::require(&["script"]) {
        return;
    }
    let (user, _repo) = in_clone("registry.example", &CHART);
    answer(terminal(&user, "init"), "qa\nstaging, prod\n")
        .exits(0)
        .prints("[dev, staging, prod]")
        .prints("there is no environment `qa`")
        .prints("through staging → prod");
    let written = user.read("towpath.yaml");
    answer(terminal(&user, "init"), "\n").exits(1);
    assert_eq!(user.read("towpath.yaml"), written);
    answer(terminal(&user, "init"), "y\n\n")
        .exits(0)
        .prints("through dev → staging → prod");
}
