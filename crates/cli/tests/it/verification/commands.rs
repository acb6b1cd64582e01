use std::sync::{Mutex, mpsc};

use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use super::*;

fn answering(bodies: &[&str]) -> StandIn {
    StandIn::sequence(bodies.iter().map(|body| Response::new(200).body(*body)))
}

fn is_true(server: &StandIn) -> String {
    let url = server.url();
    format!("successCondition: result, provider: {{web: {{url: '{url}'}}}}")
}

/// Tells of each request, and answers it only when it is told to.
fn held_server() -> (StandIn, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((tell, asked), (answer, told)) = (mpsc::channel(), mpsc::channel());
    let told = Mutex::new(told);
    let server = StandIn::start(move |_| {
        tell.send(()).ok();
        told.lock().unwrap().recv().ok();
        Response::new(200).body("true")
    });
    (server, asked, answer)
}

#[test]
fn a_failure_is_shown_everywhere_and_verify_runs_it_again() {
    let server = answering(&["false", "true"]);
    let user = checked_by(&metric(&is_true(&server)));
    user.run("verify dev").exits(1).says("it has no Freight");
    user.run("promote dev")
        .exits(1)
        .prints("Promoted")
        .says("in dev failed: up: the result was false");
    user.ok("status")
        .prints("app:v2 (not verified)")
        .prints("The verification in dev failed: up: the result was false");
    user.ok("get stages").prints("Succeeded       Failed");
    user.run("promote prod").exits(1).says("did not pass");
    user.ok("run").prints("No promotion is due");

    user.ok("verify dev")
        .prints("Successful  true")
        .prints("Verified app-v2 (app:v2) in dev");
    user.ok("promote prod");
    user.ok("get verification dev.1").prints("Failed  false");
    let phases = column(&user.json("get verifications"), "phase");
    assert_eq!(phases, ["Successful", "Failed"]);
    let history = items(&user.json("history dev"));
    let actions: Vec<_> = history
        .iter()
        .filter_map(|it| it["action"].as_str())
        .collect();
    assert_eq!(actions, ["Verified", "AskedToVerify", "NotVerified"]);
    user.run("verify prod").exits(1).says("it has no checks");
}

#[test]
fn an_adoption_and_a_rollback_are_verified_too() {
    let server = answering(&["true", "true", "false"]);
    let user = checked_by(&metric(&is_true(&server)));
    user.ok("adopt dev --freight v1").prints("Verified app-v1");
    user.ok("promote dev").prints("Verified app-v2");
    user.run("rollback dev")
        .exits(1)
        .says("the verification of app-v1 (app:v1) in dev failed");
}

#[test]
fn an_unfinished_one_exits_3_and_starts_over_if_its_checks_are_edited() {
    let server = answering(&["true"]);
    let user = checked_by(&metric(&format!(
        "interval: 1h, count: 2, {}",
        is_true(&server)
    )));
    user.run("promote dev")
        .exits(3)
        .says("the next measurement is due");
    user.run("run").exits(3);
    user.run("verify dev").exits(3).prints("Successful  true");
    user.ok("status")
        .prints("(verifying)")
        .prints("is under way");
    assert_eq!(server.take_requests().len(), 1);

    check_with(
        &user,
        &metric(&format!("interval: 1ms, count: 3, {}", is_true(&server))),
    );
    user.ok("run --wait").prints("Verified");
    assert_eq!(server.take_requests().len(), 3);
}

#[test]
fn an_abort_does_not_wait_for_a_measurement_and_drops_it() {
    let (server, asked, answer) = held_server();
    let user = checked_by(&metric(&is_true(&server)));
    let promoting = user.start("promote dev");
    asked.recv().unwrap();
    user.ok("verify dev --abort")
        .prints("Aborted the verification");
    answer.send(()).unwrap();
    finish(promoting).exits(1).says("was aborted");
    user.run("promote prod").exits(1).says("(Aborted)");
    user.run("verify dev --abort")
        .exits(1)
        .says("no verification is under way");
}

#[test]
fn a_task_that_was_killed_goes_on_without_writing_twice() {
    let (server, asked, answer) = held_server();
    let hook = answering(&[""]);
    let steps = format!(
        "{{steps: [{{uses: http, config: {{method: POST, url: '{}'}}}}, {{uses: http, config: {{url: '{}'}}}}]}}",
        hook.url(),
        server.url()
    );
    let user = User::with(&[
        &releases("app", &["v1"]),
        &dev("{analysisTemplates: [{name: smoke, kind: PromotionTask}]}"),
        &resource("PromotionTask", "smoke", &steps),
    ]);
    let mut promoting = user.start("promote dev");
    asked.recv().unwrap();
    promoting.kill().unwrap();
    promoting.wait().unwrap();
    drop(answer);
    user.ok("run").prints("Verified");
    assert_eq!(hook.take_requests().len(), 1);
}

#[test]
fn a_stage_with_no_steps_passes_on_only_what_it_has_verified() {
    let server = answering(&["false", "true"]);
    let user = User::with(&[
        &releases("app", &["v1"]),
        &auto("prod"),
        &(stage("gate", "direct: true", "") + &format!("\n  verification: {HEALTH}")),
        &stage("prod", "stages: [gate]", NO_OP),
        &metric(&is_true(&server)),
    ]);
    user.run("promote prod")
        .exits(1)
        .says("not been verified in gate");
    user.run("run").exits(1).says("in gate failed");
    user.ok("run").prints("No promotion is due");
    user.ok("verify gate");
    user.ok("run").prints("Promoted");
}

#[test]
fn a_failure_is_held_against_the_freight_that_came_and_not_the_one_that_stood_by() {
    let server = answering(&["true", "false"]);
    let requests =
        ["app", "db"].map(|it| format!("{{origin: {{name: {it}}}, sources: {{direct: true}}}}"));
    let user = User::with(&[
        &releases("app", &["v1"]),
        &releases("db", &["v9"]),
        &(stage_requesting("dev", &requests.join(", "), NO_OP)
            + &format!("\n  verification: {HEALTH}")),
        &metric(&is_true(&server)),
    ]);
    let verified = || {
        let slots = items(&user.json("status")[0]["freight"]);
        Vec::from_iter(slots.iter().map(|slot| slot["verified"] == true))
    };
    user.ok("promote dev --warehouse app");
    user.run("promote dev --warehouse db").exits(1);
    assert_eq!(verified(), [true, false]);
    // Nothing has just arrived to take the blame.
    user.run("verify dev").exits(1);
    assert_eq!(verified(), [false, false]);
}

#[test]
fn included_templates_are_measured_once_and_a_dry_run_has_no_say() {
    let (good, bad) = (answering(&["true"]), answering(&["false"]));
    let included = "{templateName: shared, clusterScope: true}";
    let own = template(&format!(
        "{{metrics: [{{name: up, {}}}], templates: [{included}, {included}], dryRun: [metricName: 'new-.*']}}",
        is_true(&good)
    ));
    let shared = format!(
        "{{metrics: [{{name: new-slo, {}}}], templates: [templateName: health]}}",
        is_true(&bad)
    );
    let shared = resource("ClusterAnalysisTemplate", "shared", &shared);
    let user = checked_by(&format!("{own}\n---\n{shared}"));
    user.ok("promote dev")
        .says("the dry run of new-slo: Failed");
    assert_eq!([good, bad].map(|it| it.take_requests().len()), [1, 1]);
    user.ok("get clusteranalysistemplates")
        .prints("shared  new-slo");
}
