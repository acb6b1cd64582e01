//! Does everything that is due now: discovery, unfinished promotions, and auto-promotion.

use serde::Serialize;
use towpath_model::decide::{self, Next, Snapshot};
use towpath_model::{Phase, Project, Stage, Trigger, Warehouse, WarehouseStatus};

use crate::promotion::draft;
use crate::{Engine, Error, HistoryEntry, Refresh};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunReport {
    pub refreshes: Vec<Refresh>,
    /// Warehouses whose `interval` has not passed.
    pub not_due: Vec<String>,
    pub promotions: Vec<HistoryEntry>,
    /// Stages where a promotion that was due could not start.
    pub errors: Vec<StageError>,
    /// Stages where an earlier failure still keeps auto-promotion from trying again.
    pub stuck: Vec<StageError>,
}

#[derive(Debug, Serialize)]
pub struct StageError {
    pub project: String,
    pub stage: String,
    pub error: String,
}

impl Engine {
    /// Stages are taken upstream first, so one call carries Freight as far as it may go. Trouble
    /// with one Warehouse or Stage does not stop the others.
    pub fn run(&self, skip_steps: &[String]) -> Result<RunReport, Error> {
        let mut report = RunReport::default();
        for project in self.runtime.projects() {
            self.prune(project)?;
            for warehouse in project.warehouses.values() {
                if self.is_due(warehouse)? {
                    report
                        .refreshes
                        .push(self.refresh_warehouse(project, warehouse)?);
                } else {
                    report.not_due.push(warehouse.name().to_owned());
                }
            }
            let mut snapshot = self.snapshot(project)?;
            for stage in project.stages_upstream_first() {
                report.stuck.extend(earlier_failures(&snapshot, stage));
                if !has_work(&snapshot, stage) {
                    continue;
                }
                match self.advance(project, stage, skip_steps, &mut report.promotions) {
                    Ok(()) => {}
                    Err(error @ Error::Store(_)) => return Err(error),
                    Err(error) => report.errors.push(StageError {
                        project: project.name().to_owned(),
                        stage: stage.name().to_owned(),
                        error: error.to_string(),
                    }),
                }
                snapshot = self.snapshot(project)?;
            }
        }
        Ok(report)
    }

    fn is_due(&self, warehouse: &Warehouse) -> Result<bool, Error> {
        let state = self
            .stored::<WarehouseStatus>(warehouse.project())
            .get(warehouse.name())?;
        Ok(decide::is_discovery_due(
            warehouse,
            &state.unwrap_or_default().status,
            self.runtime.clock.now(),
        ))
    }

    /// Decides again under the claim, since another command may have done the work meanwhile.
    fn advance(
        &self,
        project: &Project,
        stage: &Stage,
        skip_steps: &[String],
        done: &mut Vec<HistoryEntry>,
    ) -> Result<(), Error> {
        let claimed = self.claim(project, stage)?;
        if let Some(earlier) = claimed.unfinished()? {
            done.push(self.history_entry(claimed.resume(earlier)?)?);
            if done
                .last()
                .is_some_and(|entry| entry.phase != Phase::Succeeded)
            {
                return Ok(());
            }
        }
        for request in &stage.spec.requested_freight {
            let snapshot = self.snapshot(project)?;
            if let Next::Due(freight) = decide::next(&snapshot, stage, request) {
                let promotion = draft(
                    &snapshot,
                    stage,
                    freight,
                    Trigger::Auto,
                    skip_steps,
                    self.runtime.actor(),
                )?;
                done.push(self.history_entry(claimed.start(promotion)?)?);
                if done
                    .last()
                    .is_some_and(|entry| entry.phase == Phase::Running)
                {
                    break;
                }
            }
        }
        Ok(())
    }
}

fn has_work(snapshot: &Snapshot<'_>, stage: &Stage) -> bool {
    snapshot
        .status(stage.name())
        .is_some_and(|status| status.current_promotion.is_some())
        || (stage.spec.requested_freight.iter())
            .any(|request| matches!(decide::next(snapshot, stage, request), Next::Due(_)))
}

fn earlier_failures(snapshot: &Snapshot<'_>, stage: &Stage) -> Vec<StageError> {
    let failure = |request| match decide::next(snapshot, stage, request) {
        Next::Failed(freight, promotion) => Some(StageError {
            project: stage.project().to_owned(),
            stage: stage.name().to_owned(),
            error: format!("{freight} failed in the promotion {promotion}"),
        }),
        _ => None,
    };
    stage
        .spec
        .requested_freight
        .iter()
        .filter_map(failure)
        .collect()
}
