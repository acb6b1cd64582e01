use towpath_testkit::repo::Repo;
use towpath_testkit::{Image, Registry, tools};

use crate::support::*;

#[test]
fn each_freight_gets_the_answer_that_promote_would_give() {
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &stage("dev", "direct: true", NO_OP),
        &stage("prod", "stages: [dev]", NO_OP),
    ]);
    user.ok("promote dev --freight v1");
    let report = user.json("explain prod");
    let freight = items(&report["requests"][0]["freight"]);
    assert_eq!(freight[0]["blocker"]["stages"][0]["reason"], "NotVerified");
    user.run("promote prod --freight v2")
        .exits(1)
        .says(freight[0]["message"].as_str().unwrap());
    assert_eq!(freight[1]["mayEnter"], true);
    user.ok("explain prod")
        .prints("prod runs nothing from app.")
        .prints("Auto-promotion is off: app-v1 (app:v1) waits for `towpath promote prod`.")
        .prints("makes no Freight, as its freightCreationPolicy is Manual");

    user.ok("promote prod --freight v1");
    user.ok("explain prod")
        .prints("app-v2   app:v2    no: it has not been verified in dev")
        .prints("app-v1   app:v1    yes (runs now)");
    user.ok("explain prod --freight app-v1")
        .prints("app-v1   app:v1")
        .hides("app-v2   app:v2")
        .hides("not found");
    user.run("explain prd").exits(2).says("did you mean `prod`");
}

#[test]
fn it_tells_what_auto_promotion_will_do() {
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &auto("dev"),
        &stage("dev", "direct: true", NO_OP),
        &stage("junction", "stages: [dev]", ""),
    ]);
    user.ok("explain dev")
        .prints("Auto-promotion is on: app-v2 (app:v2) is due for `towpath run`");
    user.ok("run");
    user.ok("explain dev").prints("no other Freight is waiting");
    user.ok("explain junction")
        .prints("It has no steps, and passes app-v2 (app:v2) on.")
        .prints("app:v1    no: it has not been verified in dev");
    user.ok("promote dev --freight v1");
    user.ok("explain dev").prints("on but held");
}

#[test]
fn it_says_why_a_tag_was_passed_over_and_makes_no_freight() {
    let repo = Repo::new();
    repo.commit("start", &[]);
    for tag in "v1.0.0 v1.1.0 v1.2.0 v1.3.0 v1.4 v2.0.0 nightly".split(' ') {
        repo.git(&["tag", tag]);
    }
    repo.git(&["push", "origin", "--tags"]);
    let user = User::with(&[
        &warehouse(&format!(
            "git: {{repoURL: '{}', commitSelectionStrategy: SemVer, semverConstraint: ^1, \
             ignoreTags: [v1.3.0], discoveryLimit: 2}}",
            repo.url()
        )),
        &stage("dev", "direct: true", NO_OP),
    ]);
    for (tag, reason) in [
        ("v1.2.0", "the best version"),
        ("v1.1.0", "eligible"),
        (
            "v1.0.0",
            "outranked: v1.2.0 sorts after it, and discoveryLimit keeps only 2",
        ),
        ("v1.3.0", "filtered: it matches the ignored"),
        ("v1.4", "filtered: strictSemvers wants three parts"),
        ("v2.0.0", "out of range: it is not in `^1`"),
        ("nightly", "filtered: it is not a semantic version"),
    ] {
        let line = format!("  {tag}  {reason}");
        user.ok(&format!("explain dev --tag {tag}")).prints(&line);
        user.ok("explain dev").prints(&line);
    }
    user.ok("explain dev --tag v9.0.0")
        .prints("lists no such tag")
        .prints("The next refresh makes new Freight of remote@v1.2.0.");
    let report = user.json("explain dev --tag v2.0.0");
    assert_eq!(
        report["requests"][0]["discovery"]["subscriptions"][0]["asked"],
        serde_json::json!({"standing": "PassedOver", "reason": "OutOfRange", "range": "^1"})
    );
    assert!(items(&user.json("get freight")).is_empty());

    user.ok("plan dev --freight v1.1.0");
    user.ok("explain dev")
        .prints("remote@v1.1.0  yes, but only by name")
        .hides("next refresh");
}

#[test]
fn it_says_why_a_commit_was_passed_over() {
    let repo = Repo::new();
    let oldest = repo.commit("one", &[("src/a", "1")]);
    repo.commit("two", &[("src/a", "2")]);
    let docs = repo.commit("docs", &[("README", "")]);
    let user = User::with(&[
        &warehouse(&format!(
            "git: {{repoURL: '{}', includePaths: [src], discoveryLimit: 1}}",
            repo.url()
        )),
        &stage("dev", "direct: true", NO_OP),
    ]);
    let reason = format!("  {docs:.7}  filtered: it changes none of the selected paths");
    user.ok("explain dev").prints(&reason);
    user.ok(&format!("explain dev --freight {docs:.7}"))
        .prints(&reason);
    user.ok(&format!("explain dev --freight {oldest}"))
        .prints("as far back as discoveryLimit");
}

#[test]
fn a_subscription_that_follows_one_tag_says_so() {
    if !tools::require(&["crane"]) {
        return;
    }
    let registry = Registry::crane();
    registry.push("app", &Image::new("latest"));
    let user = User::with(&[
        &warehouse(&format!(
            "image: {{repoURL: '{}/app', imageSelectionStrategy: Digest, constraint: latest}}",
            registry.host()
        )),
        &stage("dev", "direct: true", NO_OP),
    ]);
    user.ok("explain dev --tag 1.0.0")
        .prints("only the tag latest is followed");
}

#[test]
fn an_unreachable_repository_leaves_the_rest_of_the_answer() {
    let user = User::with(&[
        &warehouse("git: {repoURL: ./absent.git}"),
        &stage("dev", "direct: true", NO_OP),
    ]);
    user.run("explain dev")
        .exits(1)
        .prints("There is no Freight yet.")
        .says("cannot explain the versions of app");
    assert!(user.json("explain dev --offline")["requests"][0]["discovery"].is_null());
}
