//! Does everything that is due now: discovery, health, unfinished promotions, verification and
//! auto-promotion.

mod due;
mod report;
mod together;

use std::time::Instant;

use towpath_model::decide::{self, Next, Snapshot};
use towpath_model::{Phase, Project, Stage, Warehouse};

pub use self::report::{RunReport, StageError, StageHealth};
use self::together::{Companies, only_due};
use crate::side_by_side::side_by_side;
use crate::{Engine, Error, HistoryEntry, Patience};

/// As many as one push takes.
const MOST_AT_ONCE: usize = 100;

impl Engine {
    /// Stages are taken upstream first, so one call carries Freight as far as it may go. Trouble
    /// with one Warehouse or Stage does not stop the others.
    pub fn run(&mut self, skip_steps: &[String]) -> Result<RunReport, Error> {
        let mut report = RunReport::default();
        self.call_courier_for_all();
        self.find_previews(&mut report)?;
        for project in self.runtime.projects() {
            self.prune(project)?;
            let (declared, engine) = (
                project.warehouses.values(),
                self.as_of(Some(Instant::now())),
            );
            for warehouse in declared.filter(|it| !project.previews.contains_key(it.name())) {
                if self.is_due(warehouse)? {
                    report
                        .refreshes
                        .push(engine.refresh_warehouse(project, warehouse)?);
                } else {
                    report.not_due.push(warehouse.name().to_owned());
                }
            }
            (report.revision_config_maps)
                .extend(self.keep_warehouse_revisions(project, skip_steps)?);
            self.assess_all(&self.snapshot(project)?)?;
            self.advance_stages(project, skip_steps, &mut report)?;
        }
        self.advance_previews(skip_steps, &mut report)?;
        for project in self.runtime.projects() {
            (report.revision_config_maps).extend(self.keep_stage_revisions(project, skip_steps)?);
            (report.health).extend(health_of_stages(&self.snapshot(project)?));
        }
        Ok(report)
    }

    fn advance_stages(
        &self,
        project: &Project,
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        let glancing = self.glancing();
        let mut companies = Companies::new(self.manifests(), project);
        for stage in project.stages_upstream_first() {
            if !companies.take(stage) {
                continue;
            }
            let snapshot = glancing.snapshot_for(project, [stage])?;
            let preview = project.previews.get(stage.name());
            if preview.is_none_or(|it| it.is_open()) {
                report.stuck.extend(earlier_failures(&snapshot, stage));
            }
            if preview.is_some() || !has_work(&snapshot, stage) {
                continue;
            }
            // Where writes are dear, a crowd would only wait for the store, and its claims run out.
            let Some(freight) = only_due(&snapshot, stage).filter(|_| !self.writes_are_dear())
            else {
                let outcome = self.advance(project, stage, skip_steps, report);
                report.note(stage, outcome)?;
                continue;
            };
            let others = companies.companions_of(stage);
            let snapshot = glancing.snapshot_for(project, others.iter().copied())?;
            let due = (others.into_iter()).filter_map(|it| Some((it, only_due(&snapshot, it)?)));
            let mut company = vec![(stage, freight)];
            company.extend(due.filter(|(it, _)| companies.take(it)));
            self.promote_together(project, &company, skip_steps, report)?;
        }
        Ok(())
    }

    /// Each Stage comes with the Freight that was seen to be due in it.
    fn promote_together(
        &self,
        project: &Project,
        company: &[(&Stage, String)],
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        let promote = |(stage, freight): &(&Stage, String)| {
            let request = &stage.spec.requested_freight[0];
            self.promote_if_due(project, stage, request, Some(freight), skip_steps)
        };
        let results = side_by_side(company, MOST_AT_ONCE, |(it, _)| it.name(), promote);
        for ((stage, _), result) in company.iter().zip(results) {
            let outcome = result.and_then(|promotion| match promotion {
                Some(promotion) => {
                    report.promotions.push(promotion);
                    self.verify_or_roll_back(project, stage, report)
                }
                // Another command had the claim first, and may have died with it.
                None => self.advance(project, stage, skip_steps, report),
            });
            report.note(stage, outcome)?;
        }
        Ok(())
    }

    pub(crate) fn is_due(&self, warehouse: &Warehouse) -> Result<bool, Error> {
        let next = decide::next_discovery(warehouse, &self.last_discovery(warehouse)?, None);
        Ok(next.is_none_or(|time| time <= self.runtime.clock.now()))
    }

    /// The Stage's claim is held for each promotion, and never while verifying.
    pub(crate) fn advance(
        &self,
        project: &Project,
        stage: &Stage,
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        let resumed = self.resume_unfinished(project, stage)?;
        let start = report.promotions.len();
        report.promotions.extend(resumed);
        self.verify_or_roll_back(project, stage, report)?;
        let may_go_on = report.promotions[start..]
            .iter()
            .all(|it| it.phase == Phase::Succeeded);
        for request in (stage.spec.requested_freight.iter()).filter(|_| may_go_on) {
            if let Some(promotion) =
                self.promote_if_due(project, stage, request, None, skip_steps)?
            {
                report.promotions.push(promotion);
                self.verify_or_roll_back(project, stage, report)?;
            }
        }
        Ok(())
    }

    fn verify_or_roll_back(
        &self,
        project: &Project,
        stage: &Stage,
        report: &mut RunReport,
    ) -> Result<(), Error> {
        let verify = || self.advance_verification(project, stage, Patience::Short);
        report.add_verification(verify()?);
        if let Some(rollback) = self.auto_rollback(project.name(), stage.name())? {
            report.promotions.push(rollback);
            report.add_verification(verify()?);
        }
        Ok(())
    }

    fn resume_unfinished(
        &self,
        project: &Project,
        stage: &Stage,
    ) -> Result<Option<HistoryEntry>, Error> {
        if self.writes_are_dear() && self.stage_status(stage)?.current_promotion.is_none() {
            return Ok(None);
        }
        if let Some(waiting) = self.only_waits(project, stage)? {
            return self.history_entry(waiting).map(Some);
        }
        let claimed = self.claim(project, stage)?;
        let resume = |earlier| self.history_entry(claimed.resume(earlier)?);
        claimed.unfinished()?.map(resume).transpose()
    }
}

pub(crate) fn has_work(snapshot: &Snapshot<'_>, stage: &Stage) -> bool {
    has_loose_ends(snapshot, stage)
        || (stage.spec.requested_freight.iter())
            .any(|request| matches!(decide::next(snapshot, stage, request), Next::Due(_)))
}

/// Whether an earlier promotion still calls for any work.
fn has_loose_ends(snapshot: &Snapshot<'_>, stage: &Stage) -> bool {
    snapshot.status(stage.name()).is_some_and(|status| {
        status.current_promotion.is_some()
            || status.is_verifying()
            || !decide::spent_jobs(stage, status).is_empty()
    }) || decide::may_auto_rollback(snapshot, stage)
        || decide::owed_verification(snapshot, stage).is_some()
}

fn health_of_stages(snapshot: &Snapshot<'_>) -> Vec<StageHealth> {
    let of_stage = |stage: &Stage| {
        Some(StageHealth {
            health: snapshot.status(stage.name())?.health.clone()?,
            project: stage.project().to_owned(),
            stage: stage.name().to_owned(),
        })
    };
    let stages = snapshot.project.stages_upstream_first().into_iter();
    stages.filter_map(of_stage).collect()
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
