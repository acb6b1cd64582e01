use towpath_engine::{Engine, Event, Outlook, Patience};
use towpath_model::VerificationPhase::{self, *};
use towpath_model::{Clock, Verification};
use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use crate::meddling::full_after;
use crate::support::{World, request};

const NO_OP: &str = "uses: compose-output";

/// `dev` and a `prod` behind it, where `dev` has one metric with these `fields`. Each letter of
/// `replies` is a measurement that is good, bad, unclear or an error; the last repeats.
fn measured(dev: &str, fields: &str, replies: &str) -> (World, StandIn) {
    let server = StandIn::sequence(replies.chars().map(|reply| match reply {
        'e' => Response::new(503),
        reply => Response::new(200).body(reply.to_string()),
    }));
    let template = format!(
        "---\n{{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {{name: health}}, \
         spec: {{metrics: [{{name: up, successCondition: 'result == \"g\"', \
         failureCondition: 'result == \"b\"', provider: {{web: {{url: '{}'}}}}, {fields}}}]}}}}\n",
        server.url()
    );
    let behind = format!("stages: [{dev}], requiredSoakTime: 1h");
    let world = World::new(&[(dev, "direct: true", NO_OP), ("prod", &behind, NO_OP)]);
    (world.verifying(dev, "name: health", &template), server)
}

fn promote(engine: &Engine, stage: &str, version: &str, patience: Patience) -> Verification {
    let promotion = engine.promote(&request(stage, version)).unwrap();
    let verified = engine.then_verify(promotion, patience).unwrap();
    verified.verification.unwrap().verification
}

fn run(engine: &mut Engine) -> Vec<VerificationPhase> {
    let reports = engine.run(&[]).unwrap().verifications;
    reports.iter().map(|it| it.verification.phase).collect()
}

fn refusal(engine: &Engine, version: &str) -> String {
    match engine.plan(&request("prod", version)) {
        Ok(plan) => plan.gates.into_iter().map(|gate| gate.message).collect(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn limits_decide_the_outcome_and_when_it_comes() {
    let (five, streak) = ("interval: 5m, count: 5", "consecutiveSuccessLimit: 2");
    let unlimited = format!("interval: 5m, failureLimit: -1, {streak}");
    for (fields, replies, phase, seconds) in [
        ("", "g", Successful, 0),
        ("", "b", Failed, 0),
        ("", "u", Inconclusive, 0),
        ("initialDelay: 1h", "g", Successful, 3600),
        (five, "ggggg", Successful, 1200),
        (five, "ggb", Failed, 600),
        (
            &format!("{five}, failureLimit: 1"),
            "gbggg",
            Successful,
            1200,
        ),
        (&format!("{five}, failureLimit: 1"), "gbgb", Failed, 900),
        (
            &format!("{five}, inconclusiveLimit: 1"),
            "ugu",
            Inconclusive,
            600,
        ),
        // An error is tried again sooner, and is not one of the `count`.
        ("interval: 5m, count: 2", "eegeeeeg", Successful, 360),
        ("", "eeeee", Error, 40),
        ("consecutiveErrorLimit: 0", "e", Error, 0),
        (&unlimited, "bbgbgg", Successful, 1500),
        (&unlimited, "gegg", Successful, 610),
        (&format!("{unlimited}, count: 3"), "gbg", Failed, 600),
        (
            &format!("{five}, failureLimit: 2, {streak}"),
            "gbgbg",
            Inconclusive,
            1200,
        ),
    ] {
        let (world, server) = measured("dev", fields, replies);
        let ended = promote(&world.engine(), "dev", "v1.0.0", Patience::Unlimited);
        let taken = ended.finished_at.unwrap().duration_since(ended.started_at);
        assert_eq!(
            (ended.phase, taken.as_secs(), server.take_requests().len()),
            (phase, seconds, replies.len()),
            "{fields} with {replies}"
        );
    }
}

#[test]
fn a_long_interval_is_left_to_later_runs_and_soaking_begins_after_it() {
    let (world, server) = measured("dev", "interval: 10m, count: 2", "g");
    let began = world.clock.now();
    let first = promote(&world.engine(), "dev", "v1.0.0", Patience::Short);
    assert_eq!((first.phase, world.clock.now()), (Running, began));
    assert!(refusal(&world.engine(), "v1.0.0").ends_with("is being verified in dev"));

    world.wait_minutes(5);
    assert_eq!(run(&mut world.engine()), [Running]);
    assert_eq!(server.take_requests().len(), 1);
    world.wait_minutes(25);
    assert_eq!(run(&mut world.engine()), [Successful]);
    assert!(refusal(&world.engine(), "v1.0.0").ends_with("until 2030-01-01T01:30:00Z"));
    assert_eq!(run(&mut world.engine()), []);
}

#[test]
fn short_intervals_are_waited_through_for_a_few_minutes_and_the_latest_are_kept() {
    let (world, _server) = measured("dev", "interval: 20s, count: 20", "g");
    let mut engine = world.engine();
    let first = promote(&engine, "dev", "v1.0.0", Patience::Short);
    let result = &first.metric_results[0];
    assert_eq!(
        (first.phase, result.successful, result.measurements.len()),
        (Running, 16, 10)
    );
    assert_eq!(run(&mut engine), [Successful]);
}

#[test]
fn freight_that_fails_a_second_verification_stops_being_available() {
    let (world, _server) = measured("dev", "", "gbg");
    let engine = world.engine();
    let again = || engine.verify("dev", Patience::Short).unwrap().verification;
    let first = promote(&engine, "dev", "v1.0.0", Patience::Short);
    world.wait_minutes(60);
    assert_eq!(refusal(&engine, "v1.0.0"), "");

    let second = again();
    assert_eq!((second.phase, second.promotion), (Failed, first.promotion));
    assert!(refusal(&engine, "v1.0.0").ends_with("did not pass verification in dev (Failed)"));
    assert_eq!(run(&mut world.engine()), []);

    assert_eq!(again().phase, Successful);
    assert!(refusal(&engine, "v1.0.0").ends_with("until 2030-01-01T02:00:00Z"));
}

#[test]
fn a_queued_automatic_promotion_waits_for_the_verification_before_it() {
    let (world, _server) = measured("auto", "initialDelay: 10m", "bg");
    let mut engine = world.engine();
    engine.adopt(&request("auto", "v1.0.0")).unwrap();
    assert!(engine.run(&[]).unwrap().promotions.is_empty());
    let next = engine.status().unwrap().remove(0).freight.remove(0).next;
    assert!(matches!(next.unwrap().outlook, Outlook::Queued));

    world.wait_minutes(10);
    assert_eq!(run(&mut engine), [Failed, Running]);
    world.wait_minutes(10);
    assert_eq!(run(&mut engine), [Successful]);
    assert!(refusal(&engine, "v2.0.0").contains("must soak"));
}

#[test]
fn a_promotion_by_hand_does_not_wait_and_the_freight_it_replaces_never_passes() {
    let (world, _server) = measured("dev", "interval: 10m, count: 2", "g");
    let engine = world.engine();
    promote(&engine, "dev", "v1.0.0", Patience::Short);
    let second = promote(&engine, "dev", "v2.0.0", Patience::Unlimited);
    assert_eq!((second.number, second.phase), (2, Successful));
    assert!(refusal(&engine, "v1.0.0").ends_with("has not been verified in dev"));
}

#[test]
fn an_abort_ends_the_wait_of_another_process() {
    let (world, server) = measured("dev", "interval: 1h, count: 2", "g");
    let other = world.engine();
    let mut engine = world.engine_with(world.store(), move |event| {
        if matches!(event, Event::AwaitingMeasurement { .. }) {
            other.abort_verification("dev").unwrap();
        }
    });
    let ended = promote(&engine, "dev", "v1.0.0", Patience::Unlimited);
    assert_eq!((ended.phase, server.take_requests().len()), (Aborted, 1));
    assert!(world.clock.now().duration_since(ended.started_at).as_secs() < 5);
    assert!(refusal(&engine, "v1.0.0").ends_with("(Aborted)"));
    assert_eq!(run(&mut engine), []);
}

#[test]
fn after_any_prefix_of_its_writes_the_next_run_reaches_the_same_outcome() {
    for (reply, phase, lack) in [("g", Successful, "must soak"), ("b", Failed, "(Failed)")] {
        for writes in 0.. {
            let (world, _server) = measured("dev", "interval: 1s, count: 2", reply);
            world.engine().adopt(&request("dev", "v1.0.0")).unwrap();
            let store = full_after(writes, &world);
            let was_cut_short = world.engine_with(store, |_| {}).run(&[]).is_err();

            let mut engine = world.engine();
            run(&mut engine);
            let ended = engine.status().unwrap().remove(0).verification.unwrap();
            assert_eq!((ended.number, ended.phase), (1, phase), "after {writes}");
            assert!(refusal(&engine, "v1.0.0").contains(lack), "after {writes}");
            if !was_cut_short {
                assert!(writes >= 6);
                break;
            }
        }
    }
}
