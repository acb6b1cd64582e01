use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{Freight, Manifests, Project, StageStatus};

/// One project's manifests and state, at one moment.
pub struct Snapshot<'a> {
    pub manifests: &'a Manifests,
    pub project: &'a Project,
    pub now: Timestamp,
    /// The newest first.
    freight: Vec<Freight>,
    stages: BTreeMap<String, StageStatus>,
}

impl<'a> Snapshot<'a> {
    pub fn new(
        manifests: &'a Manifests,
        project: &'a Project,
        mut freight: Vec<Freight>,
        stages: BTreeMap<String, StageStatus>,
        now: Timestamp,
    ) -> Self {
        freight.sort_by(|a, b| b.recency().cmp(&a.recency()));
        Self {
            manifests,
            project,
            now,
            freight,
            stages,
        }
    }

    /// The newest first.
    pub fn all_freight(&self) -> &[Freight] {
        &self.freight
    }

    /// The newest first.
    pub fn freight_from<'s>(&'s self, warehouse: &str) -> impl Iterator<Item = &'s Freight> {
        self.freight
            .iter()
            .filter(move |freight| freight.warehouse() == warehouse)
    }

    pub fn freight(&self, name: &str) -> Option<&Freight> {
        self.freight.iter().find(|freight| freight.name() == name)
    }

    /// None if nothing has happened to the Stage yet.
    pub fn status(&self, stage: &str) -> Option<&StageStatus> {
        self.stages.get(stage)
    }

    pub fn current_freight(&self, stage: &str, warehouse: &str) -> Option<&Freight> {
        self.freight(&self.status(stage)?.current_freight.get(warehouse)?.name)
    }
}
