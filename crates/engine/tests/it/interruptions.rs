//! The store has no transactions, so a run must survive losing it after any number of writes.

use std::sync::Mutex;

use towpath_engine::Engine;
use towpath_model::Phase;
use towpath_store::{Claim, Error, SqliteStore, Store};

use crate::meddling::{Meddled, Meddler, full_after};
use crate::support::{World, request};

/// Not idempotent, so a promotion that ran twice would show.
pub(crate) const COUNT_UP: &str = "
    {uses: git-clone, config: {repoURL: 'URL', checkout: [path: a]}},
    {uses: yaml-parse, as: read, config: {path: a/values.yaml, outputs: [{name: n, fromExpression: n}]}},
    {uses: yaml-update, config: {path: a/values.yaml, updates: [{key: n, value: '${{ outputs.read.n + 1 }}'}]}},
    {uses: git-commit, config: {path: a, message: count}},
    {uses: git-push, config: {path: a}}";

#[test]
fn after_any_prefix_of_its_writes_the_next_run_lands_the_promotion_once() {
    for writes in 0.. {
        let world = World::new(&[("auto", "direct: true", COUNT_UP)]);
        world.engine().adopt(&request("auto", "v1.0.0")).unwrap();
        world.wait_minutes(1);
        let store = full_after(writes, &world);
        let was_cut_short = world.engine_with(store, |_| {}).run(&[]).is_err();
        world.wait_minutes(1);

        let mut engine = world.engine();
        engine.run(&[]).unwrap();
        assert_eq!(
            world.repo.read("main", "values.yaml"),
            "n: 1\n",
            "after {writes} writes"
        );
        let history = engine.history("auto").unwrap();
        assert_eq!(
            history.iter().map(|entry| entry.phase).collect::<Vec<_>>(),
            [Phase::Succeeded; 2]
        );
        assert_eq!(history[0].pushes[0].landed, Some(world.repo.tip("main")));
        let status = engine.status().unwrap().remove(0);
        assert_eq!(
            (status.current_promotion, status.freight[0].verified),
            (None, true)
        );
        assert_eq!(
            status.freight[0].current.as_ref(),
            Some(&history[0].freight)
        );
        let old = engine
            .get(
                towpath_engine::Kind::Freight,
                Some(&history[1].freight.name),
            )
            .unwrap();
        assert_eq!(old[0]["status"]["currentlyIn"], serde_json::json!({}));
        if !was_cut_short {
            return assert!(writes >= 8);
        }
    }
}

/// Before the first claim is given, this other engine runs, and fails.
struct Overtaken(Mutex<Option<Engine>>);

impl Meddler for Overtaken {
    fn try_claim(
        &self,
        store: &SqliteStore,
        project: &str,
        stage: &str,
    ) -> Result<Option<Box<dyn Claim>>, Error> {
        if let Some(mut other) = self.0.lock().unwrap().take() {
            assert!(other.run(&[]).is_err());
            assert_eq!(other.history("auto").unwrap()[0].phase, Phase::Running);
        }
        store.try_claim(project, stage)
    }
}

#[test]
fn a_run_finishes_what_another_began_after_it_had_looked() {
    let world = World::new(&[("auto", "direct: true", COUNT_UP)]);
    world.engine().refresh(None).unwrap();
    let other = world.engine_with(full_after(4, &world), |_| {});
    let store = Meddled::by(Overtaken(Mutex::new(Some(other))), &world);

    let report = world.engine_with(store, |_| {}).run(&[]).unwrap();
    let phases = Vec::from_iter(report.promotions.iter().map(|it| it.phase));
    assert_eq!(phases, [Phase::Succeeded]);
    assert_eq!(world.repo.read("main", "values.yaml"), "n: 1\n");
}
