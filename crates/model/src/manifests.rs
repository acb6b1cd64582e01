//! Everything that the manifests declare, by project.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::{
    ClusterConfigSpec, ConfigMap, FreightSpec, Meta, ProjectConfigSpec, PromotionTask, Secret,
    Stage, TaskKind, TaskReference, Warehouse,
};

#[derive(Clone, Debug, Default)]
pub struct Manifests {
    pub projects: BTreeMap<String, Project>,
    pub cluster_config: ClusterConfigSpec,
    pub cluster_tasks: BTreeMap<String, PromotionTask>,
    /// What every project may use.
    pub shared: Resources,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub metadata: Meta,
    pub config: ProjectConfigSpec,
    pub warehouses: IndexMap<String, Warehouse>,
    pub stages: IndexMap<String, Stage>,
    pub tasks: BTreeMap<String, PromotionTask>,
    /// Written by hand, oldest first.
    pub freight: Vec<FreightSpec>,
    pub resources: Resources,
}

#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub secrets: BTreeMap<String, Secret>,
    pub config_maps: BTreeMap<String, ConfigMap>,
}

impl Manifests {
    /// The tasks among which `reference` is looked up.
    pub fn tasks_for<'a>(
        &'a self,
        project: &'a Project,
        reference: &TaskReference,
    ) -> &'a BTreeMap<String, PromotionTask> {
        match reference.kind {
            TaskKind::PromotionTask => &project.tasks,
            TaskKind::ClusterPromotionTask => &self.cluster_tasks,
        }
    }
}

impl Project {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The Stages in the order Freight flows, and otherwise as written. Those in a cycle go last.
    pub fn stages_upstream_first(&self) -> Vec<&Stage> {
        let mut waiting: IndexMap<_, _> = self.stages.iter().collect();
        let mut ordered = Vec::new();
        loop {
            let is_ready = |stage: &&Stage| {
                let requests = stage.spec.requested_freight.iter();
                requests
                    .flat_map(|request| &request.sources.stages)
                    .all(|s| !waiting.contains_key(s))
            };
            let Some(ready) = waiting.values().position(is_ready) else {
                ordered.extend(waiting.into_values());
                return ordered;
            };
            ordered.extend(waiting.shift_remove_index(ready).map(|(_, stage)| stage));
        }
    }
}
