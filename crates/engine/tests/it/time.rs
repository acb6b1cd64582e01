use towpath_engine::{Event, HistoryEntry};
use towpath_model::Phase;
use towpath_steps::Event as StepEvent;

use crate::support::{World, request};

const NO_OP: &str = "uses: compose-output";

fn seconds_taken(promotion: &HistoryEntry) -> i64 {
    promotion
        .finished_at
        .unwrap()
        .duration_since(promotion.started_at.unwrap())
        .as_secs()
}

fn clone_with(retry: &str) -> World {
    let step = format!(
        "{{uses: git-clone, retry: {{{retry}}}, config: {{repoURL: 'URL', checkout: [{{branch: late, path: a}}]}}}}"
    );
    World::new(&[("dev", "direct: true", &step)])
}

#[test]
fn freight_must_soak_in_one_stretch_even_through_a_junction() {
    let world = World::new(&[
        ("dev", "direct: true", NO_OP),
        ("junction", "stages: [dev]", ""),
        ("prod", "stages: [junction], requiredSoakTime: 1h", NO_OP),
    ]);
    let engine = world.engine();
    let refusal = |version| {
        let plan = engine.plan(&request("prod", version)).unwrap();
        plan.gates.first().map(|gate| gate.message.clone())
    };
    engine.promote(&request("dev", "v1.0.0")).unwrap();
    world.wait_minutes(59);
    assert!(
        refusal("v1.0.0")
            .unwrap()
            .ends_with("until 2030-01-01T01:00:00Z")
    );

    engine.promote(&request("dev", "v2.0.0")).unwrap();
    world.wait_minutes(60);
    assert_eq!(refusal("v2.0.0"), None);
    engine.promote(&request("dev", "v1.0.0")).unwrap();
    world.wait_minutes(1);
    assert!(refusal("v1.0.0").is_some());
    assert_eq!(refusal("v2.0.0"), None);
}

#[test]
fn run_trusts_a_discovery_for_its_interval_and_promotes_once_the_soak_is_over() {
    let world = World::new(&[
        ("auto-dev", "direct: true", NO_OP),
        (
            "auto-prod",
            "stages: [auto-dev], requiredSoakTime: 5m",
            NO_OP,
        ),
    ]);
    let run_after = |minutes| {
        world.wait_minutes(minutes);
        let report = world.engine().run(&[]).unwrap();
        (report.refreshes.len(), report.promotions.len())
    };
    assert_eq!(
        [run_after(0), run_after(4), run_after(1), run_after(5)],
        [(1, 1), (0, 0), (0, 1), (1, 0)]
    );
}

#[test]
fn a_step_is_tried_up_to_its_threshold_with_growing_pauses() {
    let promotion = clone_with("errorThreshold: 4")
        .engine()
        .promote(&request("dev", "v2.0.0"))
        .unwrap();
    assert_eq!(
        (
            promotion.phase,
            promotion.steps[0].error_count,
            seconds_taken(&promotion)
        ),
        (Phase::Errored, 4, 1 + 2 + 4)
    );
    assert!(promotion.message.contains("gave up after 4 attempts"));
}

#[test]
fn a_retry_can_succeed() {
    let world = clone_with("errorThreshold: 2");
    let remote = world.repo.bare_path();
    let engine = world.engine_with(world.store(), move |event| {
        if let Event::Step(StepEvent::Retrying(_)) = event {
            towpath_testkit::tools::run(
                towpath_testkit::repo::hermetic_git()
                    .current_dir(&remote)
                    .args(["branch", "late", "main"]),
            );
        }
    });
    assert_eq!(
        engine.promote(&request("dev", "v2.0.0")).unwrap().phase,
        Phase::Succeeded
    );
}

#[test]
fn a_timeout_ends_the_retries() {
    let promotion = clone_with("errorThreshold: 1000, timeout: 2m")
        .engine()
        .promote(&request("dev", "v2.0.0"))
        .unwrap();
    assert_eq!(
        (promotion.phase, seconds_taken(&promotion)),
        (Phase::Errored, 120)
    );
    assert!(promotion.message.contains("timed out after 2m"));
}

#[test]
fn a_timeout_ends_a_program_that_hangs() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let step = format!(
        "{{uses: git-clone, retry: {{timeout: 100ms}}, config: {{repoURL: 'http://{}/a', checkout: [path: a]}}}}",
        silent.local_addr().unwrap()
    );
    let promotion = World::new(&[("dev", "direct: true", &step)])
        .engine()
        .promote(&request("dev", "v2.0.0"))
        .unwrap();
    assert!(
        promotion.message.contains("timed out"),
        "{}",
        promotion.message
    );
}

#[test]
fn a_failure_is_never_retried() {
    let world = World::new(&[(
        "dev",
        "direct: true",
        "{uses: fail, retry: {errorThreshold: 5}}",
    )]);
    let promotion = world.engine().promote(&request("dev", "v2.0.0")).unwrap();
    assert_eq!(
        (promotion.phase, seconds_taken(&promotion)),
        (Phase::Failed, 0)
    );
}
