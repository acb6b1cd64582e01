use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

use crate::recovery::lose_push;
use crate::support::*;

const VERSIONS: [&str; 3] = ["v1", "1.10", "v3"];

/// The Stages dev and staging, which share one file, with dev at each of `promoted` in turn.
fn after_promoting(repo: &Repo, steps: &str, promoted: &[&str]) -> User {
    let steps = clone(&repo.url()) + steps;
    let user = User::with(&[
        &releases("app", &VERSIONS),
        &stage("dev", "direct: true", &steps),
        &stage("staging", "direct: true", &steps),
    ]);
    for version in promoted {
        user.ok(&format!("promote dev --freight {version}"));
    }
    user
}

fn usual() -> String {
    UPDATE.to_owned() + COMMIT + PUSH
}

fn tree_of(repo: &Repo, branch: &str) -> String {
    repo.git(&["fetch", "--force", "origin"]);
    repo.git(&["rev-parse", &format!("origin/{branch}^{{tree}}")])
}

#[test]
fn a_value_gets_its_bytes_back_and_the_neighbours_keep_theirs() {
    let repo = deploy_repo();
    let user = after_promoting(&repo, &usual(), &["v1", "1.10"]);
    user.ok("promote staging --freight v3");
    repo.commit(
        "by hand",
        &[(
            "values.yaml",
            "# top\ndev: \"1.10\" # why\nstaging: v3\nprod: v9\n",
        )],
    );

    let tip = repo.tip("main");
    user.ok("rollback dev --plan")
        .prints("-dev: \"1.10\" # why\n+dev: v1 # why");
    assert_eq!(repo.tip("main"), tip);
    user.ok("rollback dev --reason broken")
        .prints("Rolled back to app-v1");
    assert_eq!(
        repo.read("main", "values.yaml"),
        "# top\ndev: v1 # why\nstaging: v3\nprod: v9\n"
    );
    assert_eq!(
        log(&repo, "main")[..2],
        ["Roll dev back to app:v1", "by hand"]
    );
    assert_eq!(user.running(), ["app:v1", "app:v3"]);
    user.ok("history dev")
        .prints("Rolled back")
        .prints("broken");
    let history = user.json("history dev");
    assert_eq!(
        history[0]["rollback"]["promotions"],
        json!([history[1]["name"]])
    );
    assert_eq!(history[1]["pushes"][0]["files"], json!(["values.yaml"]));
    assert!(
        user.json("get freight app-1.10")["status"]["verifiedIn"]
            .get("dev")
            .is_none()
    );
}

#[test]
fn created_keys_and_files_go_and_deleted_ones_return() {
    let repo = deploy_repo();
    repo.commit(
        "more",
        &[
            ("old/run.sh", "#!/bin/sh\n"),
            ("app.json", "{\n  \"legacy\": 1.50,\n  \"n\": 1\n}\n"),
        ],
    );
    repo.git(&["update-index", "--chmod=+x", "old/run.sh"]);
    repo.git(&["commit", "-m", "executable"]);
    repo.git(&["reset", "--hard"]);
    repo.git(&["push", "origin", "main"]);
    let edits = "\
- {uses: patch, config: {path: src, patches: [{files: [app.json], create: true, set: {added: 1}, delete: [legacy]}]}}
- {uses: delete, config: {path: src/old}}
- {uses: file-write, config: {path: src/old, contents: now a file}}
- {uses: file-write, config: {path: src/new/file, contents: new}}
";
    let user = after_promoting(&repo, &(edits.to_owned() + COMMIT + PUSH), &[]);
    user.ok("adopt dev --freight v1");
    let start = tree_of(&repo, "main");
    user.ok("promote dev --freight v3");
    repo.commit("neighbour", &[("new/theirs", "theirs")]);
    user.ok("rollback dev");
    repo.git(&["fetch", "origin"]);
    assert_eq!(
        repo.git(&["diff", "--name-status", &start, "origin/main"]),
        "A\tnew/theirs"
    );
}

#[test]
fn a_commit_that_is_nowhere_to_be_had_leaves_promoting_the_earlier_freight() {
    let repo = deploy_repo();
    let mut user = after_promoting(&repo, &usual(), &["v1", "v3"]);
    let squashed = repo.git(&["commit-tree", "-m", "squashed", &tree_of(&repo, "main")]);
    repo.git(&["push", "--force", "origin", &format!("{squashed}:main")]);
    let bare = repo.bare_path();
    repo.git(&["-C", bare.to_str().unwrap(), "gc", "--prune=now"]);
    user.set_env("XDG_CACHE_HOME", user.path("another-cache"));

    user.run("rollback dev")
        .exits(1)
        .says("no longer has commit")
        .says("promote the earlier Freight instead");
    assert_eq!(repo.tip("main"), squashed);
    user.ok("promote dev --freight v1");
    assert!(repo.read("main", "values.yaml").starts_with("dev: v1\n"));
}

#[test]
fn a_value_that_someone_changed_since_is_refused_by_name_unless_forced() {
    let repo = deploy_repo();
    let user = after_promoting(&repo, &usual(), &["v1", "v3"]);
    repo.commit(
        "unrelated",
        &[("values.yaml", "dev: v3\nstaging: a\nprod: v0\n")],
    );
    let hotfix = repo.commit(
        "hotfix",
        &[("values.yaml", "dev: v3-fix\nstaging: a\nprod: v0\n")],
    );
    let tip = repo.commit(
        "later",
        &[("values.yaml", "dev: v3-fix\nstaging: b\nprod: v0\n")],
    );
    for command in ["rollback dev --plan", "rollback dev"] {
        user.run(command)
            .exits(1)
            .says(&format!(
                "dev in values.yaml, changed in commit {hotfix:.7}"
            ))
            .says("--force");
    }
    assert_eq!((repo.tip("main"), user.phases("dev").len()), (tip, 2));

    user.ok("rollback dev --force")
        .says("overruled dev in values.yaml");
    assert_eq!(
        repo.read("main", "values.yaml"),
        "dev: v1\nstaging: b\nprod: v0\n"
    );
}

#[test]
fn rolling_back_again_goes_further_back_and_to_names_the_place() {
    let repo = deploy_repo();
    let user = after_promoting(&repo, &usual(), &[]);
    user.run("rollback dev").exits(1).says("no earlier Freight");
    let promote_all = || VERSIONS.map(|it| user.ok(&format!("promote dev --freight {it}")));
    let dev = || {
        repo.read("main", "values.yaml")
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    promote_all();
    user.ok("rollback dev");
    assert_eq!(dev(), "dev: \"1.10\"");
    user.run("rollback dev --to v3")
        .exits(1)
        .says("`towpath promote` goes forward");
    user.ok("rollback dev");
    assert_eq!(dev(), "dev: v1");
    user.run("rollback dev").exits(1).says("no earlier Freight");
    user.run("rollback dev --to v1")
        .exits(1)
        .says("nothing has changed since");
    user.run("rollback dev --to v7")
        .exits(1)
        .says("no Freight that matches `v7`");

    promote_all();
    let commits = log(&repo, "main").len();
    user.ok("rollback dev --to v1");
    assert_eq!(
        (dev(), log(&repo, "main").len()),
        ("dev: v1".to_owned(), commits + 1)
    );
    user.ok("adopt dev --freight v3");
    user.run("rollback dev")
        .exits(1)
        .says("it was adopted since");
}

#[test]
fn a_promotion_that_failed_after_its_push_is_what_gets_undone() {
    let repo = deploy_repo();
    let fails = "- {uses: fail, if: '${{ imageFrom().Tag == \"v3\" }}'}\n";
    let user = after_promoting(&repo, &(usual() + fails), &["1.10", "v1"]);
    let before = tree_of(&repo, "main");
    user.run("promote dev --freight v3").exits(1);
    user.ok("rollback dev").prints("Rolled back to app-v1");
    assert_eq!(tree_of(&repo, "main"), before);
}

#[test]
fn a_rendered_branch_gets_its_tree_back_without_rendering() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let repo = Repo::new();
    let base = |name: &str| {
        let pod = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\n");
        repo.commit(
            name,
            &[
                ("overlays/dev/kustomization.yaml", "resources: [pod.yaml]\n"),
                ("overlays/dev/pod.yaml", &pod),
            ],
        );
    };
    let spec = format!(
        "{{requestedFreight: [{{origin: {{name: app}}, sources: {{direct: true}}}}],
  promotionTemplateRef: rendered-kustomize, vars: [{{name: repoURL, value: '{}'}}]}}",
        repo.url()
    );
    let user = User::with(&[
        &releases("app", &VERSIONS),
        &resource("Stage", "dev", &spec),
    ]);
    base("first");
    user.ok("promote dev --freight v1");
    let rendered = tree_of(&repo, "stage/dev");
    base("second");
    user.ok("promote dev --freight v3");
    assert_ne!(tree_of(&repo, "stage/dev"), rendered);

    user.install("kustomize", "exit 1");
    std::fs::remove_dir_all(user.path(".cache")).unwrap();
    user.ok("rollback dev");
    assert_eq!(tree_of(&repo, "stage/dev"), rendered);
    assert_eq!(log(&repo, "stage/dev").len(), 3);
}

#[test]
fn a_branch_that_is_pushed_to_from_another_gets_a_new_commit_on_its_own_tip() {
    for steps in [
        UPDATE.to_owned()
            + COMMIT
            + "- {uses: git-push, config: {path: src, targetBranch: live, force: true}}",
        "- {uses: git-push, config: {path: src, targetBranch: live}}".to_owned(),
    ] {
        let repo = deploy_repo();
        let user = after_promoting(&repo, &steps, &["v1"]);
        let before = tree_of(&repo, "live");
        repo.commit("feature", &[("feature", "")]);
        user.ok("promote dev --freight v3");
        let (main, live) = (
            repo.commit("untested", &[("untested", "")]),
            repo.tip("live"),
        );
        user.ok("rollback dev");
        assert_eq!(tree_of(&repo, "live"), before);
        assert_eq!(
            (repo.git(&["rev-parse", "origin/live~"]), repo.tip("main")),
            (live, main)
        );
    }
}

#[test]
fn later_steps_see_the_old_freight_and_what_cannot_be_undone_is_listed() {
    let repo = deploy_repo();
    let steps = "\
- {uses: yaml-update, as: update, config: {path: src/values.yaml, updates: [{key: dev, value: '${{ imageFrom().Tag }}'}]}}
- {uses: git-commit, as: commit, if: '${{ status(\"update\") == \"Succeeded\" }}', config: {path: src, message: '${{ outputs.update.commitMessage }}'}}
- {uses: git-tag, config: {path: src, tag: 'release-${{ imageFrom().Tag }}', message: release}}
- {uses: git-push, config: {path: src}}
- {uses: git-push, config: {path: src, tag: 'release-${{ imageFrom().Tag }}'}}
- {uses: compose-output, as: sync, config: {to: '${{ [outputs.commit.commit, imageFrom().Tag, ctx.meta.promotion.rollback] }}'}}";
    let user = after_promoting(&repo, steps, &["v1", "v3"]);
    let ran = user.ok("rollback dev -o json");
    assert_eq!(
        ran.json()["outputs"]["sync"]["to"],
        json!([repo.tip("main"), "v1", true])
    );
    assert_eq!(
        ran.json()["rollback"]["lastingEffects"],
        json!([format!("push the tag release-v3 to {}", repo.url())])
    );
}

#[test]
fn what_no_step_can_undo_now_is_refused() {
    let repo = deploy_repo();
    let user = after_promoting(&repo, &usual(), &["v1", "v3"]);
    user.declare(&[
        &releases("app", &VERSIONS),
        &stage("dev", "direct: true", NO_OP),
    ]);
    user.run("rollback dev")
        .exits(1)
        .says("no step of the Stage commits there now");
    user.ok("rollback dev --force").says("stays");
}

#[test]
fn a_rollback_survives_a_lost_race_and_then_holds_auto_promotion() {
    let repo = deploy_repo();
    let dev = stage("dev", "direct: true", &set_tag(&repo.url()));
    let user = User::with(&[&releases("app", &VERSIONS), &dev, &auto("dev")]);
    user.ok("promote dev --freight v1");
    user.ok("promote dev --freight v3");
    lose_push(
        &repo,
        1,
        "values.yaml",
        "dev: v3\\nstaging: rival\\nprod: v0\\n",
    );
    user.ok("rollback dev")
        .says("main has moved")
        .says("towpath resume dev");
    assert_eq!(
        repo.read("main", "values.yaml"),
        "dev: v1\nstaging: rival\nprod: v0\n"
    );

    user.ok("run");
    assert_eq!(user.running(), ["app:v1"]);
    user.ok("promote dev");
    user.declare(&[
        &releases("app", &["v1", "1.10", "v3", "v4"]),
        &dev,
        &auto("dev"),
    ]);
    user.ok("run");
    assert_eq!(user.running(), ["app:v3"]);
}

#[test]
fn a_secret_that_a_promotion_wrote_is_masked_in_the_plan() {
    let repo = deploy_repo();
    let steps = set_tag(&repo.url()).replacen(
        "${{ imageFrom().Tag }}",
        "${{ secret(\"keys\")[imageFrom().Tag] }}",
        1,
    );
    let keys = secret(
        "keys",
        "generic",
        &json!({"v1": "planted-one", "v3": "planted-three"}),
    );
    let user = User::with(&[
        &releases("app", &VERSIONS),
        &stage("dev", "direct: true", &steps),
        &keys,
    ]);
    user.ok("promote dev --freight v1");
    user.ok("promote dev --freight v3");
    user.ok("rollback dev --plan")
        .prints("+dev: ***")
        .hides("planted");
}

#[test]
fn a_rollback_goes_through_a_pause_and_resume_lifts_both() {
    let repo = deploy_repo();
    let dev = stage("dev", "direct: true", &set_tag(&repo.url()));
    let user = User::with(&[&releases("app", &VERSIONS), &dev, &auto("dev")]);
    user.ok("promote dev --freight v1");
    user.ok("promote dev --freight v3");
    user.ok("pause dev --reason incident");
    user.ok("rollback dev")
        .says("although the Stage was paused");
    assert_eq!(user.running(), ["app:v1"]);
    let freeze = user.json("history dev")[0]["rollback"]["duringFreeze"].to_string();
    assert!(freeze.contains("incident"), "{freeze}");
    user.ok("resume dev");
    user.ok("run");
    assert_eq!(user.running(), ["app:v3"]);
}

#[test]
fn it_warns_where_someone_else_had_made_the_change() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    user.ok("promote dev --freight v1");
    repo.commit("by hand", &[("values.yaml", "dev: v2\n")]);
    user.ok("promote dev --freight v2");
    let advice = "promote dev --freight app-v1";
    user.ok("rollback dev")
        .says("no file has changed")
        .says(advice);
    user.ok(advice);
    assert_eq!(repo.read("main", "values.yaml"), "dev: v1\n");
}
