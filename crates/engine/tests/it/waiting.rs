//! Waiting for a pull request, between runs and within one.

use std::sync::{Arc, Mutex};

use serde_json::json;
use towpath_engine::HistoryEntry;
use towpath_model::{Clock, Phase};
use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use crate::support::*;

/// A Stage that has begun to wait for a pull request, of which GitLab says `state`.
struct Waiting {
    world: World,
    server: StandIn,
    state: Arc<Mutex<&'static str>>,
    first: HistoryEntry,
}

impl Waiting {
    fn with(uses: &str, config: &str) -> Self {
        let state = Arc::new(Mutex::new("opened"));
        let served = Arc::clone(&state);
        let server = StandIn::start(move |_| {
            match *served.lock().unwrap() {
            "unauthorized" => Response::new(401),
            state => Response::new(200).json(&json!({
                "iid": 7, "web_url": "https://gitlab.example/7", "state": state, "sha": "abc",
                "source_branch": "next", "target_branch": "main",
                "detailed_merge_status": if state == "opened" { "not_approved" } else { "mergeable" },
            })),
        }
        });
        let step = format!(
            "{{uses: {uses}, retry: {{timeout: 1h}}, config: {{repoURL: '{}/acme/deploy', \
             provider: gitlab, prNumber: 7, pollInterval: 25m, {config}}}}}",
            server.url()
        );
        let world = World::new(&[("dev", "direct: true", &step)]);
        let first = world.engine().promote(&request("dev", "v2.0.0")).unwrap();
        assert_eq!(first.phase, Phase::Running, "{}", first.message);
        Self {
            world,
            server,
            state,
            first,
        }
    }

    fn new() -> Self {
        Self::with("git-wait-for-pr", "")
    }

    fn run_after(&self, minutes: u64, state: &'static str) -> HistoryEntry {
        self.world.wait_minutes(minutes);
        *self.state.lock().unwrap() = state;
        self.world.engine().run(&[]).unwrap().promotions.remove(0)
    }

    fn minutes_passed(&self) -> i64 {
        let started = self.first.steps[0].started_at.unwrap();
        self.world.clock.now().duration_since(started).as_mins()
    }
}

#[test]
fn each_run_asks_once_and_the_timeout_counts_from_the_first() {
    let waiting = Waiting::new();
    assert_eq!(waiting.run_after(30, "opened").phase, Phase::Running);
    assert_eq!(waiting.run_after(29, "opened").phase, Phase::Running);
    assert_eq!(waiting.server.take_requests().len(), 3);
    assert_eq!(waiting.minutes_passed(), 59);

    let ended = waiting.run_after(1, "opened");
    assert_eq!(ended.phase, Phase::Errored);
    assert!(ended.message.contains("timed out after 1h: waiting for"));
}

#[test]
fn a_merge_that_is_seen_after_the_timeout_has_still_landed() {
    assert_eq!(
        Waiting::new().run_after(600, "merged").phase,
        Phase::Succeeded
    );
}

#[test]
fn a_forge_that_cannot_be_asked_does_not_end_the_wait() {
    let waiting = Waiting::new();
    let refused = waiting.run_after(1, "unauthorized");
    assert_eq!(refused.phase, Phase::Running);
    assert!(refused.message.contains("401"), "{}", refused.message);
    assert_eq!(
        waiting.run_after(1, "opened").message,
        waiting.first.message
    );
}

#[test]
fn nothing_is_merged_once_the_time_is_up() {
    let waiting = Waiting::with("git-merge-pr", "wait: true");
    let ended = waiting.run_after(61, "locked");
    assert!(ended.message.contains("timed out"), "{}", ended.message);
    assert!(
        waiting
            .server
            .take_requests()
            .iter()
            .all(|it| it.method == "GET")
    );
}

#[test]
fn waiting_in_one_process_looks_at_each_interval_and_at_the_timeout() {
    let waiting = Waiting::new();
    let mut promotions = [waiting.first.clone()];
    waiting
        .world
        .engine()
        .wait_for_any(&mut promotions)
        .unwrap();
    assert_eq!(promotions[0].phase, Phase::Errored);
    assert_eq!(waiting.minutes_passed(), 60);
    assert_eq!(waiting.server.take_requests().len(), 4);
}
