//! `migrate --from-cluster`.

mod into_cluster;
mod into_files;
pub(crate) mod kargo;

use serde_json::Value;

use self::kargo::{Kargo, STAGES};
use crate::support::*;

/// The objects of the remarks on `topic`, without their project.
fn remarked(report: &Value, topic: &str) -> Vec<String> {
    let without_project = |object: &str| {
        let (kind, name) = object.split_once(' ').unwrap();
        format!("{kind} {}", name.rsplit('/').next().unwrap())
    };
    let remarks = items(&report["remarks"]).into_iter();
    (remarks.filter(|it| it["topic"] == topic))
        .map(|it| without_project(it["object"].as_str().unwrap()))
        .collect()
}

/// What `status` shows of one Stage's one Warehouse.
fn slot(status: &Value, stage: &str) -> Value {
    let mut stages = items(status).into_iter();
    stages.find(|it| it["stage"] == stage).unwrap()["freight"][0].clone()
}

#[track_caller]
fn assert_runs_what_kargo_did(status: &Value, kargo: &Kargo) {
    for (stage, version) in STAGES {
        let current = &slot(status, stage)["current"];
        assert_eq!(current["name"], kargo.name_of(version), "{stage}");
        assert_eq!(current["alias"], format!("wonky-{version}"), "{stage}");
    }
}

/// The Stage's line in the repository.
fn deployed(kargo: &Kargo, stage: &str) -> String {
    let values = kargo.deploy.read("main", "values.yaml");
    let mut lines = values.lines().filter_map(|it| it.split_once(": "));
    lines.find(|it| it.0 == stage).unwrap().1.to_owned()
}
