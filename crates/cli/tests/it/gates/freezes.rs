use crate::support::*;

#[test]
fn a_pause_stops_all_promotions_and_says_who_and_why() {
    let repo = deploy_repo();
    let user = User::with(&[
        &releases("app", &["v1"]),
        &auto("dev"),
        &stage("dev", "direct: true", &set_tag(&repo.url())),
    ]);
    user.run("pause dev").exits(2);
    user.run("pause dev --reason=").exits(2).says("blank");
    user.ok("pause dev --reason 1.10");
    user.ok("run");
    user.run("promote dev")
        .exits(3)
        .says("paused by Test <test@example.com>")
        .says("(1.10)");
    user.run("plan dev").exits(3).prints("+dev: v1");
    user.ok("status").prints("waiting: the Stage was paused");
    user.ok("explain dev --offline").prints("Nothing may enter");
    assert_eq!(log(&repo, "main"), ["start"]);

    user.ok("resume dev").prints("lifted the pause");
    user.ok("resume dev").prints("neither paused nor held");
    let history = user.json("history dev");
    assert_eq!(column(&history, "action"), ["Resumed", "Paused"]);
    assert_eq!(history[1]["message"], "1.10");
    user.ok("run");
    user.ok("pause dev --reason again");
    user.ok("status").prints("shut: the Stage was paused");
    assert_eq!(user.running(), ["app:v1"]);
}

#[test]
fn promoting_older_freight_holds_auto_promotion_until_resume() {
    let user = User::with(&[
        &releases("app", &["v1", "v2"]),
        &auto("dev"),
        &stage("dev", "direct: true", NO_OP),
    ]);
    user.ok("promote dev --freight v1").says("towpath resume");
    user.ok("run");
    assert_eq!(user.running(), ["app:v1"]);
    user.ok("resume dev").prints("hold on auto-promotion");
    user.ok("run");
    assert_eq!(user.running(), ["app:v2"]);
}

#[test]
fn a_push_that_a_crash_cut_off_is_not_made_during_a_pause() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    killed_in("pre-receive", &repo, &user, "promote dev");
    user.ok("pause dev --reason outage").says("towpath abort");
    user.run("run").exits(3).says("outage");
    assert_eq!(log(&repo, "main"), ["start"]);
    user.ok("resume dev");
    user.ok("run");
    assert_eq!(log(&repo, "main"), ["dev v2", "start"]);
}

fn pipeline(windows: &str) -> String {
    format!(
        "apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: shop}}
spec:
  template:
    from: app
    steps: [uses: compose-output]
    windows: [{windows}]
  stages:
    - {{name: dev, windows: []}}
    - {{name: prod, approvals: 1}}"
    )
}

#[test]
fn a_pipelines_gates_are_inherited_and_survive_its_expansion() {
    let window = "{name: someday, kind: Allow, dtstart: 29000101, dtend: 29000102}";
    let user = User::with(&[&releases("app", &["v1"]), &pipeline(window)]);
    let expanded = user.ok("expand").stdout;
    for manifests in [pipeline(window), expanded] {
        user.declare(&[&releases("app", &["v1"]), &manifests]);
        user.ok("promote dev");
        user.run("promote prod").exits(1).says("`someday`");
        user.ok("status")
            .prints("no opening in sight; it needs an approval");
    }
}

#[test]
fn a_faulty_window_is_reported_where_it_is_written() {
    let window = "{name: w, kind: Deny, dtstart: 20300101, dtend: 20300102, rrule: FREQ=OFTEN}";
    let user = User::with(&[&pipeline(window), &releases("app", &["v1"])]);
    let findings = user.findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert!(findings[0].starts_with("8:") && findings[0].contains("error"));
    assert!(findings[0].contains("FREQ: `OFTEN` is none of"));
}
