use crate::support::*;

fn as_person(user: &User, name: &str, email: &str) {
    let identity = format!("[user]\nname = {name}\nemail = {email}\n");
    user.write(".gitconfig", identity);
}

fn with_prod(fields: &str, steps: &str) -> User {
    User::with(&[
        &releases("app", &["v1", "v2"]),
        &releases("other", &["v9"]),
        &auto("prod"),
        &stage("dev", "direct: true", NO_OP),
        &format!("{}\n  {fields}", stage("prod", "stages: [dev]", steps)),
    ])
}

#[test]
fn approval_skips_upstream_stages_but_never_the_request_for_a_warehouse() {
    let user = with_prod("", NO_OP);
    user.run("approve prod").exits(2);
    user.run("approve prod --freight other-v9")
        .exits(1)
        .says("requests no Freight from the Warehouse other");
    user.ok("approve prod --freight v1")
        .prints("It skips upstream Stages")
        .prints("It may enter now");
    user.ok("explain prod --offline")
        .prints("yes: approved to skip upstream Stages by Test");
    user.run("promote prod --freight v2").exits(1);
    user.ok("run");
    assert_eq!(user.running(), ["-", "app:v1"]);

    user.ok("approve prod --freight v2");
    let moved = user.read("towpath.yaml").replace(
        "name: app}, sources: {stages",
        "name: other}, sources: {stages",
    );
    user.write("towpath.yaml", moved);
    user.run("promote prod --freight app-v2")
        .exits(1)
        .says("requests no Freight from the Warehouse app");
}

#[test]
fn approvals_need_distinct_people_and_are_bound_to_one_freight() {
    let repo = deploy_repo();
    let user = with_prod("approvals: 2", &set_tag(&repo.url()));
    user.ok("promote dev --freight v1");
    user.ok("status")
        .prints("app:v1 waiting: it needs the approval of 2 people");
    user.run("plan prod")
        .exits(3)
        .prints("+prod: v1")
        .says("needs the approval of 2 people");

    user.ok("approve prod --freight v1");
    as_person(&user, "Same Person", "TEST@example.com");
    user.ok("approve prod --freight v1");
    as_person(&user, "Bo", "bo@example.com");
    user.ok("approve prod --freight v2");
    user.run("promote prod")
        .exits(3)
        .says("has that of Test <test@example.com>");
    user.ok("run");
    assert_eq!(user.running(), ["app:v1", "-"]);

    user.ok("approve prod --freight v1");
    user.ok("promote dev --freight v2");
    user.ok("run");
    assert_eq!(user.running(), ["app:v2", "app:v1"]);
    user.run("promote prod").exits(3).says("has that of Bo");
}

#[test]
fn meeting_the_count_skips_upstream_only_if_as_many_people_said_so() {
    let user = with_prod("approvals: 2", NO_OP);
    user.ok("approve prod --freight v2");
    as_person(&user, "Bo", "bo@example.com");
    user.ok("approve prod --freight v2 --skip-upstream")
        .prints("has 1 of the 2 approvals");
    user.run("promote prod")
        .exits(1)
        .says("has not been verified in dev");
    user.run("plan prod").exits(1);
    as_person(&user, "Test", "test@example.com");
    user.ok("approve prod --freight v2 --skip-upstream");
    user.ok("promote prod");
    assert_eq!(user.running(), ["-", "app:v2"]);
}

#[test]
fn taking_the_gate_away_does_not_widen_an_approval() {
    let user = with_prod("approvals: 1", NO_OP);
    user.ok("approve prod --freight v2");
    let ungated = user.read("towpath.yaml").replace("approvals: 1", "");
    user.write("towpath.yaml", ungated);
    user.run("promote prod").exits(1).says("not been verified");
}

#[test]
fn approvals_can_be_withdrawn_and_history_tells_who_did_what() {
    let user = with_prod("approvals: 1", NO_OP);
    user.ok("promote dev");
    user.ok("approve prod --freight v2");
    user.ok("approve prod --freight v2 --withdraw");
    user.run("promote prod").exits(3).says("needs an approval");
    user.ok("approve prod --freight v2");
    user.ok("promote prod");
    as_person(&user, "Bo", "bo@example.com");
    user.run("approve prod --freight v2 --withdraw")
        .exits(1)
        .says("no approval for prod from Bo");
    user.ok("approve prod --freight v2 --withdraw-all");
    user.run("promote prod").exits(3);

    let history = user.json("history prod");
    let told = |entry: &serde_json::Value| {
        let what = entry.get("action").unwrap_or(&entry["phase"]);
        format!("{} {what} {:.3}", entry["kind"], entry["actor"].to_string()).replace('"', "")
    };
    assert_eq!(
        items(&history).iter().map(told).collect::<Vec<_>>(),
        [
            "Action Withdrew Bo",
            "Promotion Succeeded Te",
            "Action Approved Te",
            "Action Withdrew Te",
            "Action Approved Te",
        ]
    );
    user.ok("history prod")
        .prints("Withdrew approval")
        .prints("given by Test <test@example.com>");
}

#[test]
fn someone_without_an_identity_cannot_be_counted() {
    let user = with_prod("approvals: 1", NO_OP);
    user.write(".gitconfig", "");
    user.run("approve prod --freight v2")
        .exits(1)
        .says("user.email");
}
