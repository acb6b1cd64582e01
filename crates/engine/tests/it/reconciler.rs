//! A reconciler's timers, on a clock that only the test moves.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use towpath_engine::{Engine, Error, Event, Listener, Reconciler, Task, Work};
use towpath_model::{Clock, Phase};
use towpath_store::Change;
use towpath_testkit::ClosedPort;

use crate::support::World;

struct Finishes(Sender<Work>);

impl Listener for Finishes {
    fn changed(&self, _: &Change) {}
    fn renewed(&self) {}
    fn progress(&self, _: &Work, _: Event<'_>) {}
    fn lost_store(&self, _: &Error) {}

    fn finished(&self, work: &Work, _: Duration, _: Option<&str>) {
        self.0.send(work.clone()).ok();
    }
}

pub(crate) struct Running<'a> {
    world: &'a World,
    reconciler: Arc<Reconciler>,
    finishes: Receiver<Work>,
}

impl<'a> Running<'a> {
    fn on(world: &'a World) -> Self {
        Self::of(world, world.engine())
    }

    pub(crate) fn of(world: &'a World, engine: Engine) -> Self {
        let (sender, finishes) = mpsc::channel();
        let reconciler = Reconciler::start(engine, 2, Arc::new(Finishes(sender))).unwrap();
        Self {
            world,
            reconciler,
            finishes,
        }
    }

    fn phases(&self, stage: &str) -> Vec<Phase> {
        let history = self.world.engine().history(stage).unwrap();
        history.iter().map(|it| it.phase).collect()
    }

    fn next_finish(&self) -> Work {
        self.finishes.recv_timeout(Duration::from_secs(90)).unwrap()
    }

    pub(crate) fn does(&self, work: &[Work]) {
        self.finishes.try_iter().for_each(drop);
        self.reconciler.hasten(work.to_vec());
        let mut awaited = work.to_vec();
        while !awaited.is_empty() {
            let finished = self.next_finish();
            awaited.retain(|it| *it != finished);
        }
    }

    pub(crate) fn reaches(&self, stage: &str, phases: &[Phase]) {
        while self.phases(stage) != phases {
            self.next_finish();
        }
    }

    /// Twice, since one look may have begun before it was asked for.
    fn stays_at(&self, stage: &str, phases: &[Phase]) {
        let work = Work::new("default", Task::Stage, stage);
        self.finishes.try_iter().for_each(drop);
        for _ in 0..2 {
            self.reconciler.hasten([work.clone()]);
            while self.next_finish() != work {}
        }
        assert_eq!(self.phases(stage), phases);
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.reconciler.stop(Duration::from_secs(90));
        self.reconciler.stop_watching();
    }
}

const NO_OP: &str = "uses: compose-output";

#[test]
fn a_soak_and_an_interval_end_with_no_event() {
    let world = World::new(&[
        ("auto-dev", "direct: true", NO_OP),
        (
            "auto-prod",
            "stages: [auto-dev], requiredSoakTime: 3m",
            NO_OP,
        ),
    ]);
    let running = Running::on(&world);
    running.reaches("auto-dev", &[Phase::Succeeded]);
    world.repo.git(&["push", "origin", "HEAD:refs/tags/v3.0.0"]);
    world.wait_minutes(2);
    running.stays_at("auto-prod", &[]);
    world.wait_minutes(1);
    running.reaches("auto-prod", &[Phase::Succeeded]);
    running.stays_at("auto-dev", &[Phase::Succeeded]);
    world.wait_minutes(7);
    running.reaches("auto-dev", &[Phase::Succeeded; 2]);
}

#[test]
fn a_promotion_that_may_succeed_later_is_tried_ever_more_rarely() {
    let closed = ClosedPort::reserve();
    let clone = format!(
        "{{uses: git-clone, config: {{repoURL: 'http://{}/deploy.git', checkout: [{{branch: main, path: src}}]}}}}",
        closed.host()
    );
    let world = World::new(&[("auto", "direct: true", &clone)]);
    let running = Running::on(&world);
    for (failures, pause) in [(1, 5), (2, 10), (3, 20)] {
        let phases = vec![Phase::Errored; failures];
        running.reaches("auto", &phases);
        world.clock.sleep(Duration::from_secs(pause - 1));
        running.stays_at("auto", &phases);
        world.clock.sleep(Duration::from_secs(1));
    }
}
