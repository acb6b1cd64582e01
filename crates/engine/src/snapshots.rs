//! Reads what decisions are made on: all of a project's state, or just what bears on some Stages.

use std::collections::{BTreeMap, BTreeSet};

use towpath_model::decide::Snapshot;
use towpath_model::{Freight, Labels, Project, Stage, StageStatus, WAREHOUSE_LABEL};

use crate::{Engine, Error};

impl Engine {
    /// Its cost grows with the project.
    pub(crate) fn snapshot<'a>(&'a self, project: &'a Project) -> Result<Snapshot<'a>, Error> {
        // Stages first: Freight that they name is not collected, so it is in the later list.
        let stages = self.stored::<StageStatus>(project.name());
        let stages = (stages.list(&Labels::new())?.into_iter())
            .map(|stage| (stage.metadata.name, stage.status))
            .collect();
        let freight = self.stored(project.name()).list(&Labels::new())?;
        Ok(self.snapshot_with(project, freight, stages))
    }

    /// Enough for any decision about these Stages, and for none about others.
    pub(crate) fn snapshot_for<'a, 's>(
        &'a self,
        project: &'a Project,
        stages: impl IntoIterator<Item = &'s Stage>,
    ) -> Result<Snapshot<'a>, Error> {
        let stages = Vec::from_iter(stages);
        let (statuses, mut warehouses) = (self.statuses_for(project, &stages)?, BTreeSet::new());
        for stage in &stages {
            let requests = stage.spec.requested_freight.iter();
            warehouses.extend(requests.map(|request| &request.origin.name));
            let status = statuses.get(stage.name());
            warehouses.extend(status.iter().flat_map(|it| it.current_freight.keys()));
        }
        let mut freight = Vec::new();
        for warehouse in warehouses {
            freight.extend(self.freight_of(project.name(), warehouse)?);
        }
        Ok(self.snapshot_with(project, freight, statuses))
    }

    /// Enough to tell whether this Freight is due in the Stage, though not whether any is newer. The
    /// Warehouse's other Freight may each name hundreds of Stages.
    pub(crate) fn snapshot_about<'a>(
        &'a self,
        project: &'a Project,
        stage: &Stage,
        freight: &str,
    ) -> Result<Snapshot<'a>, Error> {
        let statuses = self.statuses_for(project, &[stage])?;
        let running = statuses.values().flat_map(|it| it.current_freight.values());
        let mut found = Vec::new();
        for name in BTreeSet::from_iter(running.map(|it| &*it.name).chain([freight])) {
            found.extend(self.stored(project.name()).get(name)?);
        }
        Ok(self.snapshot_with(project, found, statuses))
    }

    /// Holds no Freight: enough to tell which gates are shut to some that is at hand.
    pub(crate) fn gate_snapshot<'a>(
        &'a self,
        project: &'a Project,
        stage: &Stage,
    ) -> Result<Snapshot<'a>, Error> {
        Ok(self.snapshot_with(project, Vec::new(), self.statuses_for(project, &[stage])?))
    }

    /// Whether a glance has this Freight, and that which the Stage runs, as they are now. Whatever else
    /// it has missed could as well have happened just after a decision about them.
    pub(crate) fn is_current(
        &self,
        glance: &Snapshot<'_>,
        stage: &Stage,
        freight: &Freight,
    ) -> Result<bool, Error> {
        let running =
            (glance.status(stage.name()).into_iter()).flat_map(|it| it.current_freight.values());
        let version = |it: &Freight| it.metadata.resource_version.clone();
        for name in running.map(|it| it.name.as_str()).chain([freight.name()]) {
            let stored: Option<Freight> = self.stored(stage.project()).get(name)?;
            if stored.as_ref().map(version) != glance.freight(name).map(version) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Holds one Warehouse's Freight, and no Stages.
    pub(crate) fn warehouse_snapshot<'a>(
        &'a self,
        project: &'a Project,
        warehouse: &str,
    ) -> Result<Snapshot<'a>, Error> {
        let freight = self.freight_of(project.name(), warehouse)?;
        Ok(self.snapshot_with(project, freight, BTreeMap::new()))
    }

    fn statuses_for(
        &self,
        project: &Project,
        stages: &[&Stage],
    ) -> Result<BTreeMap<String, StageStatus>, Error> {
        let (stored, mut statuses) = (self.stored(project.name()), BTreeMap::new());
        for name in with_sources(project, stages) {
            statuses.extend(stored.get(name)?.map(|it| (it.metadata.name, it.status)));
        }
        Ok(statuses)
    }

    fn freight_of(&self, project: &str, warehouse: &str) -> Result<Vec<Freight>, Error> {
        let labels = Labels::from([(WAREHOUSE_LABEL.to_owned(), warehouse.to_owned())]);
        Ok(self.stored(project).list(&labels)?)
    }

    fn snapshot_with<'a>(
        &'a self,
        project: &'a Project,
        freight: Vec<Freight>,
        stages: BTreeMap<String, StageStatus>,
    ) -> Snapshot<'a> {
        let now = self.runtime.clock.now();
        Snapshot::new(&self.runtime.manifests, project, freight, stages, now)
    }
}

/// The Stages, and those that they take Freight from: directly, or through Stages with no steps.
fn with_sources<'a>(project: &'a Project, stages: &[&'a Stage]) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::from_iter(stages.iter().map(|it| it.name()));
    let mut unread = stages.to_vec();
    while let Some(stage) = unread.pop() {
        let requests = stage.spec.requested_freight.iter();
        for name in requests.flat_map(|request| &request.sources.stages) {
            if names.insert(name) {
                let source = project.stages.get(name);
                unread.extend(source.filter(|it| it.spec.passes_through()));
            }
        }
    }
    names
}
