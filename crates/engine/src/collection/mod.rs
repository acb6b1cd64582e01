//! Deletes what is old and no longer needed. What has left the manifests is dormant, and stays.
//!
//! Promotions are deleted under their Stage's claim. Freight is read before all that could name it,
//! and deleted only if it is unchanged since; whoever is about to name Freight first marks it. So a
//! promotion or an approval that comes meanwhile either saves its Freight, or fails before it has
//! recorded anything. So outside a claim a glance will do: it only makes a read an earlier one.

mod caches;
mod history;
mod previews;
mod traces;

use std::collections::{BTreeMap, HashSet};

use towpath_model::decide::{self, Retention};
use towpath_model::{
    ActionStatus, CollectedFreight, Freight, FreightStatus, Project, PromotionStatus, STAGE_LABEL,
    Stage, StageStatus,
};

use crate::claims::Held;
use crate::{Engine, Error, stage_labels};

/// How much has been deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Haul {
    pub freight: usize,
    pub promotions: usize,
    pub actions: usize,
    /// Counted by the records that held them.
    pub logs: usize,
    pub previews: usize,
    pub mirrors: usize,
    /// Those that have lost only old history.
    pub trimmed_mirrors: usize,
    pub registry_files: usize,
}

struct Collector<'a> {
    engine: &'a Engine,
    project: &'a Project,
    keep: &'a Retention,
    haul: Haul,
}

impl Engine {
    /// Freight that only the collected promotions named goes the next time, so that whoever has just
    /// listed those still finds it.
    pub fn collect(&self, keep: &Retention) -> Result<Haul, Error> {
        let (mut haul, glancing) = (Haul::default(), self.glancing());
        for project in self.runtime.projects() {
            let mut collector = Collector {
                engine: &glancing,
                project,
                keep,
                haul,
            };
            collector.freight()?;
            (project.stages.values()).try_for_each(|stage| collector.history(stage))?;
            collector.removed_previews()?;
            haul = collector.haul;
        }
        Ok(haul)
    }
}

impl Collector<'_> {
    /// With writes that stop when the claim is lost.
    fn under(
        &mut self,
        held: &Held,
        work: impl FnOnce(&mut Collector<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let engine = &**held;
        let mut fenced = Collector { engine, ..*self };
        work(&mut fenced)?;
        self.haul = fenced.haul;
        Ok(())
    }

    fn freight(&mut self) -> Result<(), Error> {
        let mut spare = self.spare_freight()?;
        if spare.is_empty() {
            return Ok(());
        }
        let named = self.named_freight()?;
        for (warehouse, freight) in &mut spare {
            freight.retain(|it| !named.contains(it.name()));
            if !freight.is_empty() {
                (self.engine.stored::<CollectedFreight>(self.project.name()))
                    .set_status(warehouse, |it| it.add(&*freight))?;
                self.delete_unchanged(freight)?;
            }
        }
        Ok(())
    }

    /// By Warehouse.
    fn spare_freight(&self) -> Result<Vec<(String, Vec<Freight>)>, Error> {
        let (engine, project) = (self.engine, self.project);
        let mut takers = BTreeMap::<&str, Vec<&Stage>>::new();
        for stage in project.stages.values() {
            for request in &stage.spec.requested_freight {
                takers.entry(&request.origin.name).or_default().push(stage);
            }
        }
        let mut spare = Vec::new();
        for warehouse in project.warehouses.keys() {
            let takers = takers.remove(warehouse.as_str()).unwrap_or_default();
            let snapshot = match takers.is_empty() {
                true => engine.warehouse_snapshot(project, warehouse)?,
                false => engine.snapshot_for(project, takers.iter().copied())?,
            };
            let freight = decide::spare_freight(&snapshot, warehouse, &takers, self.keep);
            if !freight.is_empty() {
                spare.push((warehouse.clone(), freight.into_iter().cloned().collect()));
            }
        }
        Ok(spare)
    }

    /// By any Stage, dormant or not. It holds one Stage's history at a time. No glance at that is
    /// older than the list of labels before it.
    fn named_freight(&self) -> Result<HashSet<String>, Error> {
        let (engine, project) = (self.engine, self.project.name());
        let mut named = HashSet::new();
        engine.stored::<StageStatus>(project).scan(|stage| {
            named.extend(decide::freight_named_by_stage(&stage.status).map(str::to_owned));
        })?;
        let promotions = engine.stored::<PromotionStatus>(project);
        for stage in promotions.label_values(STAGE_LABEL)? {
            for promotion in promotions.list(&stage_labels(&stage))? {
                named.extend(decide::freight_named_by_promotion(&promotion).map(str::to_owned));
            }
        }
        let actions = engine.stored::<ActionStatus>(project);
        for stage in actions.label_values(STAGE_LABEL)? {
            let own = actions.list(&stage_labels(&stage))?;
            named.extend(own.into_iter().filter_map(|it| it.spec.freight));
        }
        Ok(named)
    }

    fn delete_unchanged(&mut self, freight: &[Freight]) -> Result<(), Error> {
        let stored = self.engine.stored::<FreightStatus>(self.project.name());
        for freight in freight {
            self.haul.freight += usize::from(stored.delete_unchanged(freight)?);
        }
        Ok(())
    }
}
