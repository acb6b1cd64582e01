//! No notification is lost, and a channel that fails is tried again when it should be.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use towpath_engine::{Event, Fate};
use towpath_model::Labels;
use towpath_store::{Collection, Store};
use towpath_testkit::StandIn;
use towpath_testkit::stand_in::{Request, Response};

use crate::meddling::full_after;
use crate::support::World;

fn routed(hook: &StandIn, types: &str) -> World {
    let head = "{apiVersion: towpath.dev/v1alpha1, metadata: {name: hook}";
    let url = hook.url();
    World::new(&[("auto", "direct: true", "{uses: compose-output}")])
        .and(&format!(
            "{head}, kind: MessageChannel, spec: {{http: {{url: '{url}'}}}}}}"
        ))
        .and(&format!(
            "{head}, kind: EventRouter, spec: {{types: [{types}], channels: [name: hook]}}}}"
        ))
}

fn field(request: &Request, pointer: &str) -> String {
    let body: Value = serde_json::from_slice(&request.body).unwrap();
    body.pointer(pointer).unwrap().as_str().unwrap().to_owned()
}

fn run(world: &World) {
    world.engine().with_courier().run(&[]).unwrap();
}

fn waiting(world: &World) -> usize {
    let deliveries = Collection {
        kind: "Delivery",
        project: "default",
    };
    world
        .store()
        .list(deliveries, &Labels::new())
        .unwrap()
        .len()
}

#[test]
fn after_any_prefix_of_a_runs_writes_each_event_arrives_under_one_id() {
    for writes in 0.. {
        let hook = StandIn::sequence([Response::new(204)]);
        let world = routed(
            &hook,
            "FreightCreated, PromotionCreated, PromotionSucceeded",
        );
        let store = full_after(writes, &world);
        let was_cut_short = world.engine_with(store, |_| {}).run(&[]).is_err();
        world.wait_minutes(11);
        run(&world);

        let id = |it: &Request| {
            (
                field(it, "/type"),
                it.header("webhook-id").unwrap().to_owned(),
            )
        };
        let arrived = BTreeSet::from_iter(hook.take_requests().iter().map(id));
        assert_eq!(
            Vec::from_iter(arrived.into_iter().map(|(kind, _)| kind)),
            ["FreightCreated", "PromotionCreated", "PromotionSucceeded"],
            "after {writes} writes"
        );
        assert_eq!(waiting(&world), 0);
        if !was_cut_short {
            return assert!(writes >= 8);
        }
    }
}

#[test]
fn a_channel_rests_ever_longer_or_as_long_as_it_asks_and_keeps_its_order() {
    let busy = Response::new(429).header("retry-after", "600");
    let [down, up] = [503, 200].map(Response::new);
    let hook = StandIn::sequence([down.clone(), down, busy, up]);
    let world = routed(&hook, "PromotionCreated, PromotionSucceeded");
    let sent_at = |time: &str| {
        world.set_time(&format!("2030-01-01T00:{time}Z"));
        run(&world);
        Vec::from_iter(hook.take_requests().iter().map(|it| field(it, "/type")))
    };
    assert_eq!(sent_at("00:00"), ["PromotionCreated"]);
    assert!(sent_at("00:04").is_empty());
    assert_eq!(sent_at("00:05"), ["PromotionCreated"]);
    assert!(sent_at("00:14").is_empty());
    assert_eq!(sent_at("00:15"), ["PromotionCreated"]);
    assert!(sent_at("10:14").is_empty());
    assert_eq!(sent_at("10:15"), ["PromotionCreated", "PromotionSucceeded"]);
    assert!(sent_at("59:00").is_empty());
}

#[test]
fn a_message_is_given_up_after_a_day_or_at_once_if_it_is_at_fault() {
    let hook = StandIn::sequence([400, 503].map(Response::new));
    let world = routed(&hook, "PromotionCreated, PromotionSucceeded");
    let dropped = Arc::new(Mutex::new(Vec::new()));
    let run = || {
        let dropped = Arc::clone(&dropped);
        let engine = world.engine_with(world.store(), move |event| {
            if let Event::Attempted(attempt) = event
                && let Fate::Dropped { cause } = &attempt.fate
            {
                dropped
                    .lock()
                    .unwrap()
                    .push(format!("{}: {cause}", attempt.event.kind));
            }
        });
        engine.with_courier().run(&[]).unwrap();
    };
    run();
    world.set_time("2030-01-01T23:59:00Z");
    run();
    assert_eq!((waiting(&world), hook.take_requests().len()), (1, 3));
    world.wait_minutes(1);
    run();
    assert_eq!((waiting(&world), hook.take_requests().len()), (0, 0));
    assert_eq!(
        *dropped.lock().unwrap(),
        [
            "PromotionCreated: the answer was 400 Bad Request",
            "PromotionSucceeded: it could not be sent within 24 hours"
        ]
    );
}
