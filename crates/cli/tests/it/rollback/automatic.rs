use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Gitea, Prometheus, StandIn, tools};

use crate::end_to_end::gitea_repo;
use crate::support::*;

#[test]
fn a_release_that_prometheus_fails_is_rolled_back_by_pull_request_around_a_neighbour() {
    if !tools::require(&["gitea", "prometheus"]) {
        return;
    }
    let app = StandIn::start(|_| {
        Response::new(200)
            .header("content-type", "text/plain; version=0.0.4")
            .body("errors{tag=\"v1\"} 0.01\nerrors{tag=\"v2\"} 0.4\n")
    });
    let (prometheus, gitea, name) = (
        Prometheus::scraping(&app.host()),
        Gitea::shared(),
        "auto-rollback",
    );
    let (repo, url) = gitea_repo(name);
    let check = resource(
        "AnalysisTemplate",
        "errors",
        &format!(
            "
  args: [name: tag]
  metrics:
    - name: errors
      successCondition: result[0] < 0.05
      provider: {{prometheus: {{address: '{}', query: 'errors{{tag=\"{{{{args.tag}}}}\"}}'}}}}",
            prometheus.url()
        ),
    );
    let pipeline = resource("Pipeline", "shop", &"
  stages:
    - name: dev
      from: app
      repoURL: DEPLOY
      patches: [{files: [values.yaml], create: true, set: {dev: '${{ imageFrom().Tag }}', 'added-by-${{ imageFrom().Tag }}': 1}}]
      pullRequest: true
      autoPromote: true
      verify: [{name: errors, args: {tag: '${{ imageFrom().Tag }}'}}]
      autoRollback: true".replace("DEPLOY", &url));
    let login = secret(
        "git",
        "git",
        &json!({"repoURL": url, "password": gitea.token()}),
    );
    let user = User::new();
    let release = |tags| {
        user.declare(&[
            &login,
            &check.replace("kargo.akuity.io", "argoproj.io"),
            &pipeline,
            &releases("app", tags),
        ])
    };

    release(&["v1"]);
    user.run("run").exits(3);
    gitea.merge_pull(name, 1, "merge");
    user.ok("run").prints("Verified");
    let good = repo.read("main", "values.yaml");

    release(&["v1", "v2"]);
    user.run("run").exits(3);
    gitea.merge_pull(name, 2, "squash");
    let neighbour = |text: &str| text.replace("staging: v0", "staging: v7");
    repo.commit(
        "neighbour",
        &[("values.yaml", &neighbour(&repo.read("main", "values.yaml")))],
    );
    user.run("run")
        .exits(1)
        .says("the verification of app-v2")
        .says("/pulls/3");
    assert_eq!(
        gitea
            .pulls(name)
            .iter()
            .filter(|it| it["title"] == "Roll shop-dev back to app:v1")
            .count(),
        1
    );
    gitea.merge_pull(name, 3, "rebase");
    user.ok("run")
        .prints("Rolled back to app-v1")
        .prints("Verified");
    assert_eq!(repo.read("main", "values.yaml"), neighbour(&good));

    user.ok("run").prints("No promotion is due");
    user.ok("history dev")
        .prints("auto-rollback")
        .prints("The verification failed");
    assert_eq!(
        (user.running(), gitea.pulls(name).len()),
        (vec!["app:v1".to_owned()], 3)
    );
}

/// A `dev` at v1, whose check is a task that fails for these tags, with this `autoRollback` policy.
fn guarded(repo: &Repo, policy: &str, more_steps: &str) -> (User, impl Fn(&User, &str)) {
    let dev = stage("dev", "direct: true", &(set_tag(&repo.url()) + more_steps))
        + "\n  verification: {analysisTemplates: [{name: check, kind: PromotionTask}]}";
    let config = format!(
        "{{promotionPolicies: [{{stageSelector: {{name: dev}}, autoRollback: {policy}}}]}}"
    );
    let config = resource("ProjectConfig", "default", &config);
    let failing = move |user: &User, tags: &str| {
        let steps = format!(
            "{{steps: [{{uses: fail, if: \"${{{{ imageFrom().Tag in split('{tags}', ' ') }}}}\"}}]}}"
        );
        let check = resource("PromotionTask", "check", &steps);
        user.declare(&[&releases("app", &["v1", "v2", "v3"]), &dev, &config, &check]);
    };
    let user = User::new();
    failing(&user, "");
    user.ok("promote dev --freight v1");
    (user, failing)
}

fn rollbacks(user: &User) -> Vec<String> {
    let history = items(&user.json("history dev")).into_iter();
    column(
        &history.filter(|it| it["rollback"].is_object()).collect(),
        "phase",
    )
}

#[test]
fn a_rollback_whose_own_verification_fails_starts_no_other() {
    let repo = deploy_repo();
    let (user, failing) = guarded(&repo, "{}", "");
    user.ok("promote dev --freight v2");
    failing(&user, "v2 v3");
    let result = user.run("promote dev --freight v3 -o json").exits(1).json();
    assert_eq!(result["autoRollback"]["freight"]["alias"], "app-v2");
    assert_eq!(result["autoRollback"]["verification"]["phase"], "Failed");
    user.run("run");
    assert_eq!(
        (user.running(), rollbacks(&user)),
        (vec!["app:v2".to_owned()], vec!["Succeeded".to_owned()])
    );
}

#[test]
fn one_that_meets_a_conflict_is_not_tried_again() {
    let repo = deploy_repo();
    let (user, failing) = guarded(&repo, "true", "");
    user.ok("promote dev --freight v2");
    let tip = repo.commit("hotfix", &[("values.yaml", "dev: fixed\n")]);
    failing(&user, "v2");
    user.run("verify dev")
        .exits(1)
        .says("cannot roll dev back")
        .says("hotfix");
    user.ok("status").prints("the rollback failed");
    user.run("run");
    assert_eq!(
        (repo.tip("main"), rollbacks(&user)),
        (tip, vec!["Failed".to_owned()])
    );
}

#[test]
fn a_failed_promotion_is_rolled_back_only_where_the_policy_lists_that() {
    let fails = "- {uses: fail, if: '${{ imageFrom().Tag == \"v2\" }}'}";
    for (policy, expected) in [
        ("{onPromotion: [Failed]}", "dev: v1"),
        ("true", "dev: v2"),
        ("false", "dev: v2"),
    ] {
        let repo = deploy_repo();
        guarded(&repo, policy, fails)
            .0
            .run("promote dev --freight v2")
            .exits(1);
        assert!(
            repo.read("main", "values.yaml").starts_with(expected),
            "{policy}"
        );
    }
}
