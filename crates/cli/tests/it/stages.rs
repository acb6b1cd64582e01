use crate::support::*;

fn request(warehouse: &str) -> String {
    format!("{{origin: {{name: {warehouse}}}, sources: {{direct: true}}}}")
}

#[test]
fn freight_fans_out_and_in_through_a_stage_with_no_steps() {
    let user = User::with(&[
        &releases("app", &["v1"]),
        &stage("prod", "stages: [junction]", NO_OP),
        &stage(
            "junction",
            "stages: [eu, us], availabilityStrategy: All",
            "",
        ),
        &stage("either", "stages: [eu, us]", NO_OP),
        &stage("eu", "direct: true", NO_OP),
        &stage("us", "direct: true", NO_OP),
    ]);
    user.run("promote either")
        .exits(1)
        .says("not been verified in eu, and has not been verified in us (one of them is enough)");
    user.ok("promote eu");
    user.ok("promote either");
    user.run("promote prod")
        .exits(1)
        .says("has not been verified in junction");
    user.ok("status")
        .prints("blocked: it has not been verified in us");
    user.ok("promote us");
    user.run("promote junction").exits(1).says("has no steps");
    user.ok("promote prod");
    assert_eq!(
        column(&user.json("status"), "stage"),
        ["eu", "us", "junction", "prod", "either"]
    );
}

#[test]
fn one_run_carries_freight_as_far_as_the_first_matching_policy_allows() {
    let policies = "{promotionPolicies: [
        {stageSelector: {name: test-manual}},
        {stageSelector: {name: 'glob:test-*'}, autoPromotionEnabled: true},
        {stageSelector: {matchLabels: {tier: web}, matchExpressions: [{key: frozen, operator: DoesNotExist}]}, autoPromotionEnabled: true}]}";
    let labelled = |name: &str, labels: &str| {
        stage(name, "stages: [test-a]", NO_OP).replace(
            &format!("name: {name}}}"),
            &format!("name: {name}, labels: {{{labels}}}}}"),
        )
    };
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &resource("ProjectConfig", "default", policies),
        &labelled("web", "tier: web"),
        &labelled("frozen", "tier: web, frozen: 'yes'"),
        &stage("test-a", "direct: true", NO_OP),
        &stage("test-manual", "direct: true", NO_OP),
    ]);
    assert_eq!(
        column(&user.json("run")["promotions"], "stage"),
        ["test-a", "web"]
    );
    assert_eq!(user.running(), ["app:v2", "app:v2", "-", "-"]);
    assert_eq!(user.json("history manual"), serde_json::json!([]));
}

#[test]
fn a_stage_holds_one_freight_from_each_warehouse() {
    let steps = "- {uses: compose-output, as: it, config: {tags: '${{ [imageFrom(\"registry.example/app\")?.Tag, imageFrom(warehouse(\"db\"))?.Tag] }}'}}";
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &releases("db", &["v1", "v9"]),
        &releases("other", &["v5"]),
        &stage_requesting("dev", &[request("app"), request("db")].join(", "), steps),
    ]);
    user.run("promote dev --freight v1")
        .exits(1)
        .says("ambiguous")
        .says("app-v1")
        .says("db-v1");
    user.run("promote dev --freight other-v5")
        .exits(1)
        .says("requests no Freight from the Warehouse other");
    let tags = |arguments: &str| {
        user.json(&format!("promote dev {arguments}"))["outputs"]["it"]["tags"].to_string()
    };
    assert_eq!(tags("--freight v1 --warehouse app"), r#"["v1",null]"#);
    assert_eq!(tags("--warehouse db"), r#"["v1","v9"]"#);
    assert_eq!(tags(""), r#"["v2","v9"]"#);
    assert_eq!(user.running(), ["app:v2", "db:v9"]);
}

#[test]
fn promoting_older_freight_holds_auto_promotion_until_the_newest_is_promoted() {
    let declare = |user: &User, tags| {
        user.declare(&[
            &releases("app", tags),
            &auto("dev"),
            &stage("dev", "direct: true", NO_OP),
        ])
    };
    let user = User::new();
    declare(&user, &["v1", "v2"]);
    user.ok("run");
    user.ok("promote dev --freight v1")
        .says("Auto-promotion is held");
    declare(&user, &["v1", "v2", "v3"]);
    user.ok("run").prints("No promotion is due");
    user.ok("status").prints("app:v3 held");

    user.ok("promote dev");
    declare(&user, &["v1", "v2", "v3", "v4"]);
    user.ok("run");
    assert_eq!(user.running(), ["app:v4"]);
}

#[test]
fn promoting_the_current_freight_again_runs_the_steps_again() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    user.ok("promote dev");
    repo.commit("drift", &[("values.yaml", "dev: by-hand\n")]);
    user.ok("promote dev");
    assert_eq!(log(&repo, "main"), ["dev v2", "drift", "dev v2", "start"]);
}

#[test]
fn match_upstream_follows_a_stage_backwards_and_newest_freight_does_not() {
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &auto("regex:follower|newest"),
        &stage("dev", "direct: true", NO_OP),
        &stage(
            "follower",
            "stages: [dev], autoPromotionOptions: {selectionPolicy: MatchUpstream}",
            NO_OP,
        ),
        &stage("newest", "stages: [dev]", NO_OP),
    ]);
    ["promote dev", "run", "promote dev --freight v1", "run"]
        .iter()
        .for_each(|command| drop(user.ok(command)));
    assert_eq!(user.running(), ["app:v1", "app:v1", "app:v2"]);
}

#[test]
fn a_failure_that_would_repeat_waits_for_changed_steps() {
    let repo = deploy_repo();
    let declare = |user: &User, steps: &str| {
        user.declare(&[
            &releases("app", &["v1"]),
            &auto("dev"),
            &stage("dev", "direct: true", steps),
        ])
    };
    let user = User::new();
    declare(
        &user,
        &set_tag(&repo.url()).replace("key: '${{ ctx.stage }}'", "key: dve"),
    );
    user.run("run")
        .exits(1)
        .says("towpath.yaml:")
        .says("src/values.yaml:1:1")
        .says("no key `dve`")
        .says("`dev`");
    user.ok("run").says("dev is stuck");
    user.ok("status")
        .prints("app:v1 failed; see `towpath history dev`");
    assert_eq!((user.phases("dev").len(), log(&repo, "main").len()), (1, 1));

    declare(&user, &set_tag(&repo.url()));
    user.ok("run");
    assert_eq!(user.running(), ["app:v1"]);
}

#[test]
fn gates_that_cannot_be_evaluated_stay_shut() {
    let windows = "{promotionWindows: [{name: nights, kind: Deny, rrule: FREQ=DAILY, stageSelector: {name: windowed}}]}";
    let user = User::with(&[
        &releases("app", &["v1"]),
        &resource("ProjectConfig", "default", windows),
        &(stage("dev", "direct: true", NO_OP)
            + "\n  verification: {analysisTemplates: [name: smoke]}"),
        &stage("prod", "stages: [dev]", NO_OP),
        &stage("windowed", "direct: true", NO_OP),
    ]);
    user.run("promote dev")
        .exits(1)
        .says("these files define no AnalysisTemplate `smoke`");
    user.ok("status").prints("app:v1 (not verified)");
    user.run("promote prod")
        .exits(1)
        .says("did not pass verification in dev (Error)");
    user.run("promote windowed")
        .exits(1)
        .says("the promotion window `nights`");
}

#[test]
fn adopting_runs_no_steps_asks_no_upstream_and_never_moves_a_stage_back() {
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &auto("staging"),
        &stage("dev", "direct: true", NO_OP),
        &stage("staging", "stages: [dev]", "- uses: fail"),
        &stage("prod", "stages: [staging]", NO_OP),
    ]);
    user.run("adopt staging").exits(2);
    user.ok("adopt staging --freight v2");
    ["promote dev --freight v1", "run", "promote prod"]
        .iter()
        .for_each(|command| drop(user.ok(command)));
    assert_eq!(user.running(), ["app:v1", "app:v2", "app:v2"]);
    assert_eq!(column(&user.json("history staging"), "trigger"), ["Adopt"]);
}

#[test]
fn a_stage_that_leaves_the_manifests_is_dormant() {
    let user = dev_with(NO_OP);
    user.ok("promote dev");
    let manifests = user.read("towpath.yaml");
    user.declare(&[&releases("app", &[])]);
    user.ok("run");
    user.run("promote dev")
        .exits(2)
        .says("there is no Stage `dev`");
    assert_eq!(user.phases("dev"), ["Succeeded"]);
    user.write("towpath.yaml", manifests);
    assert_eq!(user.running(), ["app:v2"]);
}
