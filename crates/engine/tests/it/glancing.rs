//! A glance may lag behind what others have written, and no promotion is made on such a one.

use towpath_engine::{Engine, Request};
use towpath_model::Labels;
use towpath_store::{Collection, Record, Store};

use crate::meddling::{Meddled, Meddler};
use crate::support::{World, request};

const NO_OP: &str = "uses: compose-output";

/// Its glances at Freight stay as they were when it was made. Where writes are not dear, `run`
/// promotes side by side, and makes sure in another way.
struct Lagging<const IS_DEAR: bool>(Vec<Record>);

impl<const IS_DEAR: bool> Meddler for Lagging<IS_DEAR> {
    const MAKES_WRITES_DEAR: bool = IS_DEAR;

    fn glance(&self, collection: Collection<'_>) -> Option<Vec<Record>> {
        (collection.kind == "Freight").then(|| self.0.clone())
    }
}

fn lagging<const IS_DEAR: bool>(world: &World) -> Engine {
    let (kind, project) = ("Freight", "default");
    let freight = world
        .store()
        .list(Collection { kind, project }, &Labels::new());
    world.engine_with(
        Meddled::by(Lagging::<IS_DEAR>(freight.unwrap()), world),
        |_| {},
    )
}

fn promote(world: &World, request: &Request) {
    world.engine().promote(request).unwrap();
    world.wait_minutes(1);
}

#[test]
fn freight_that_has_been_rolled_back_upstream_does_not_go_on() {
    after_a_rollback_upstream(lagging::<true>);
    after_a_rollback_upstream(lagging::<false>);
}

fn after_a_rollback_upstream(lagging: fn(&World) -> Engine) {
    let world = World::new(&[
        ("dev", "direct: true", NO_OP),
        ("auto-prod", "stages: [dev]", NO_OP),
    ]);
    promote(&world, &request("dev", "v1.0.0"));
    promote(&world, &request("dev", "v2.0.0"));
    let mut engine = lagging(&world);
    let rollback = towpath_engine::RollbackRequest {
        stage: "dev".to_owned(),
        ..Default::default()
    };
    world.engine().rollback(&rollback).unwrap();

    let report = engine.run(&[]).unwrap();
    let promoted = Vec::from_iter(report.promotions.iter().map(|it| &it.freight.summary));
    assert!(
        matches!(promoted[..], [only] if only.contains("v1.0.0")),
        "{promoted:?}"
    );
}

#[test]
fn older_freight_is_not_put_over_some_that_the_glance_lacks() {
    after_a_newer_promotion(lagging::<true>);
    after_a_newer_promotion(lagging::<false>);
}

fn after_a_newer_promotion(lagging: fn(&World) -> Engine) {
    let world = World::new(&[("auto-dev", "direct: true", NO_OP)]);
    world.engine().refresh(None).unwrap();
    let mut engine = lagging(&world);
    world.repo.commit("newer", &[]);
    world.repo.git(&["push", "origin", "HEAD:refs/tags/v3.0.0"]);
    world.wait_minutes(1);
    world.engine().refresh(None).unwrap();
    promote(&world, &request("auto-dev", "v3.0.0"));

    assert!(engine.run(&[]).unwrap().promotions.is_empty());
}
