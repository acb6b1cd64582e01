use towpath_testkit::repo::Repo;
use towpath_testkit::{Image, Registry, tools};

use super::pipeline;
use crate::support::*;

#[test]
fn twenty_lines_take_an_image_to_production() {
    if !tools::require(&["crane"]) {
        return;
    }
    let (registry, repo) = (Registry::crane(), Repo::new());
    let values = "image:\n  tag: 1.0.0   # set by Towpath\n";
    let files = ["dev", "staging", "prod"].map(|env| format!("env/{env}/values.yaml"));
    repo.commit(
        "start",
        &files.each_ref().map(|file| (file.as_str(), values)),
    );
    let guestbook = |soak: &str| {
        let spec = "
  subscriptions:
    - image: {repoURL: REGISTRY/acme/guestbook, constraint: ^2}
  template:
    repoURL: DEPLOY
    patches:
      - files: [\"env/${{ vars.stage }}/values.yaml\"]
        set:
          image.tag: ${{ imageFrom().Tag }}
  stages:
    - {name: dev, autoPromote: true}
    - {name: staging, autoPromote: true}
    - {name: prod, soak: SOAK}";
        let spec = spec
            .replace("REGISTRY", &registry.host())
            .replace("SOAK", soak);
        pipeline("guestbook", &spec.replace("DEPLOY", &repo.url()))
    };
    let user = User::with(&[&guestbook("1h")]);
    user.ok("validate --strict");
    for tag in ["2.1.0", "3.0.0"] {
        registry.push("acme/guestbook", &Image::new(tag));
    }
    user.ok("run");
    assert_eq!(user.running(), ["guestbook:2.1.0", "guestbook:2.1.0", "-"]);
    user.run("promote prod").says("soak");
    assert_eq!(repo.read("main", &files[2]), values);

    user.declare(&[&guestbook("1ms")]);
    user.ok("plan prod")
        .prints("+  tag: 2.1.0   # set by Towpath");
    user.ok("promote prod");
    for file in &files {
        assert_eq!(repo.read("main", file), values.replace("1.0.0", "2.1.0"));
    }
    assert_eq!(
        log(&repo, "main")[0],
        "Promote guestbook:2.1.0 to guestbook-prod"
    );
    assert!(
        repo.git(&["log", "-1", "origin/main"])
            .contains("image.tag: 1.0.0 -> 2.1.0")
    );
}

/// The Pipeline `web`, fed by the Warehouse `app`, whose stages do nothing.
fn idle(stages: &str) -> String {
    pipeline(
        "web",
        &format!("{{template: {{from: app, steps: [uses: compose-output]}}, stages: [{stages}]}}"),
    )
}

#[test]
fn a_stage_that_leaves_its_pipeline_is_pruned_and_its_history_stays() {
    let freight = releases("app", &["v1", "v2"]);
    let both = idle("{name: dev}, {name: qa, autoPromote: true}");
    let user = User::with(&[&freight, &both]);
    user.ok("promote qa --freight v1");
    let runs_in_qa = || {
        user.json("get freight app-v1")["status"]["currentlyIn"]
            .get("web-qa")
            .is_some()
    };

    // With the whole Pipeline absent it is only dormant, and its hold stays.
    user.declare(&[&freight]);
    user.ok("run").hides("Pruned");
    user.declare(&[&freight, &both]);
    user.ok("run");
    assert_eq!(user.running(), ["-", "app:v1"]);

    user.declare(&[&freight, &idle("name: dev")]);
    user.ok("plan dev");
    assert!(runs_in_qa());
    user.ok("run").says("Pruned web-qa");
    user.ok("run").hides("Pruned");
    assert!(!runs_in_qa());
    assert_eq!(user.phases("web-qa"), ["Succeeded"]);
    assert_eq!(user.phases("qa"), ["Succeeded"]);

    user.declare(&[&freight, &both]);
    assert_eq!(user.running(), ["-", "-"]);
    user.ok("run");
    assert_eq!(user.phases("qa").len(), 2);
}

#[test]
fn a_stage_that_moves_out_of_its_pipeline_keeps_its_state() {
    let freight = releases("app", &["v1"]);
    let user = User::with(&[&freight, &idle("{name: dev}, {name: qa}")]);
    user.ok("promote qa");
    user.declare(&[
        &freight,
        &idle("name: dev"),
        &stage("web-qa", "direct: true", NO_OP),
    ]);
    user.ok("run").hides("Pruned");
    assert_eq!(user.running(), ["app:v1", "-"]);
}

#[test]
fn a_stage_with_an_unfinished_promotion_is_not_pruned() {
    let (repo, freight) = (deploy_repo(), releases("app", &["v1"]));
    let dev = format!(
        "{{name: dev, steps: null, repoURL: '{}', patches: [{{files: [values.yaml], set: {{dev: x}}}}]}}",
        repo.url()
    );
    let user = User::with(&[&freight, &idle(&dev)]);
    killed_in("post-receive", &repo, &user, "promote dev");
    user.declare(&[&freight, &idle("name: other")]);
    user.ok("run")
        .says("web-dev has left its Pipeline with the promotion");
    user.declare(&[&freight, &idle(&dev)]);
    user.ok("run");
    assert_eq!(user.phases("dev"), ["Succeeded"]);
    assert_eq!(log(&repo, "main").len(), 2);
}

#[test]
fn a_short_name_is_not_taken_for_the_end_of_another() {
    let user = User::with(&[
        &releases("app", &["v1"]),
        &idle("{name: pre-prod}, {name: prod}"),
    ]);
    assert_eq!(user.json("plan prod")["stage"], "web-prod");
}

#[test]
fn patches_copy_from_the_commit_that_they_name_or_from_the_repository_itself() {
    let (one, two, deploy) = (Repo::new(), Repo::new(), deploy_repo());
    one.commit("one", &[("file", "one")]);
    two.commit("two", &[("file", "two")]);
    let copy = |from: &Repo, file: &str, to: &str| {
        format!(
            "{{source: '{}', sourceFiles: [{file}], destinationFiles: [{to}]}}",
            from.url()
        )
    };
    let patches = [
        copy(&one, "file", "a"),
        copy(&two, "file", "b"),
        copy(&deploy, "a", "c"),
        copy(&one, "file", "d"),
    ];
    let user = User::with(&[&pipeline(
        "app",
        &format!(
            "{{subscriptions: [git: {{repoURL: '{}'}}, git: {{repoURL: '{}'}}], stages: [{{name: dev, repoURL: '{}', patches: [{}]}}]}}",
            one.url(),
            two.url(),
            deploy.url(),
            patches.join(", ")
        ),
    )]);
    user.ok("validate --strict");
    let freight = user.json("plan dev")["freight"]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    one.commit("later", &[("file", "later")]);
    user.ok(&format!("promote dev --freight {freight}"));
    assert_eq!(
        ["a", "b", "c", "d"].map(|file| deploy.read("main", file)),
        ["one", "two", "one", "one"]
    );
}

#[test]
fn render_builds_the_freights_commit_and_pushes_only_its_own_branch() {
    if !tools::require(&["kustomize", "helm", "crane"]) {
        return;
    }
    let (repo, registry) = (Repo::new(), Registry::crane());
    registry.push("app", &Image::new("1.10.0"));
    let image = format!("{}/app", registry.host());
    let pod = |name: &str, tag: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec: {{containers: [{{name: a, image: '{image}{tag}'}}]}}\n"
        )
    };
    repo.commit(
        "start",
        &[
            ("base/kustomization.yaml", "resources: [pod.yaml]\n"),
            ("base/pod.yaml", &pod("first", "")),
            (
                "chart/Chart.yaml",
                "apiVersion: v2\nname: app\nversion: 1.0.0\n",
            ),
            (
                "chart/templates/pod.yaml",
                &pod("first", ":{{ .Values.tag }}"),
            ),
            ("prod.yaml", "tag: none\n"),
        ],
    );
    let spec = "
  subscriptions: [git: {repoURL: REPO}, image: {repoURL: IMAGE}]
  template: {repoURL: REPO}
  stages:
    - {name: dev, render: {kustomize: base, toBranch: stage/dev}}
    - name: prod
      patches: [{files: [prod.yaml], set: {tag: '${{ imageFrom().Tag }}'}}]
      render: {helm: {path: chart, valuesFiles: [prod.yaml], outPath: all.yaml}, toBranch: 'stage/${{ vars.stage }}'}";
    let user = User::with(&[&pipeline(
        "app",
        &spec.replace("REPO", &repo.url()).replace("IMAGE", &image),
    )]);
    user.ok("validate --strict");
    user.ok("promote dev");
    assert!(
        repo.read("stage/dev", "pod-first.yaml")
            .contains("app:1.10.0")
    );

    repo.commit(
        "untested",
        &[("chart/templates/pod.yaml", &pod("second", ""))],
    );
    user.ok("promote prod");
    assert!(
        repo.read("stage/prod", "all.yaml")
            .contains(&pod("first", ":1.10.0"))
    );
    assert_eq!(log(&repo, "main"), ["untested", "start"]);
}
