//! Kargo's way to ask for a look now: an annotation with a new value, answered in the status.

use serde_json::{Value, json};
use towpath_cluster::json::{self, annotation};
use towpath_cluster::{Cluster, Error};
use towpath_engine::{Engine, Reconciler, Task, Work};
use towpath_model::crds::HANDLED_REFRESH as ANSWER;

use crate::manifests::Key;
use crate::manifests::source::{PIPELINE, STAGE, WAREHOUSE};

pub(crate) const ANNOTATIONS: [&str; 2] = ["towpath.dev/refresh", "kargo.akuity.io/refresh"];

/// What the status has yet to say. A change to either annotation changes it.
pub(crate) fn unanswered(kind: &str, object: &Value) -> Option<String> {
    let mut tokens = Vec::from(ANNOTATIONS.map(|key| annotation(object, key)));
    tokens.retain(|it| !it.is_empty() && !tasks(kind).is_empty());
    Some(tokens.join(" ")).filter(|it| !it.is_empty() && object["status"][ANSWER] != **it)
}

pub(crate) fn answer(cluster: &Cluster, reconciler: &Reconciler, key: &Key) -> Result<(), Error> {
    if !is_own(&reconciler.engine(), key) {
        return Ok(());
    }
    let target = key.target(cluster)?;
    let Some(object) = cluster.get(&target)? else {
        return Ok(());
    };
    let Some(token) = unanswered(key.kind, &object) else {
        return Ok(());
    };
    let work = (tasks(key.kind).iter()).map(|task| Work::new(&key.home, *task, &key.name));
    reconciler.hasten(work);
    let patch = json!({"metadata": {"uid": json::uid(&object)}, "status": {ANSWER: token}});
    cluster.merge_status(&target, &patch).map(drop)
}

/// What has not been loaded is the default shard's.
fn is_own(engine: &Engine, key: &Key) -> bool {
    let project = engine.manifests().projects.get(&key.home);
    engine.sees_to(project.and_then(|it| match key.kind {
        STAGE => it.stages.get(&key.name)?.shard(),
        _ => it.warehouses.get(&key.name)?.shard(),
    }))
}

fn tasks(kind: &str) -> &'static [Task] {
    match kind {
        // A Pipeline's Warehouse has its name.
        WAREHOUSE | PIPELINE => &[Task::Refresh],
        STAGE => &[Task::Stage, Task::Resume, Task::Assess],
        _ => &[],
    }
}
