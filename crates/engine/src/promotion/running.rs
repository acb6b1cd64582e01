//! One run of a promotion's steps, for real or as a plan, and the status that it comes to.

use towpath_model::{Phase, Project, Promotion, PromotionStatus, Trigger};
use towpath_steps::{Report, Workspace, Writes};

use super::state::{PromotionState, Refusal, Right};
use crate::runtime::Assignment;
use crate::{Engine, Error, Event};

pub(super) const REPLACED: &str = "a later promotion replaced it";

impl Engine {
    /// Runs a draft with its outside writes only described.
    pub(super) fn rehearse(&self, project: &Project, draft: &Promotion) -> Result<Report, Error> {
        self.run_promotion(project, draft, Right::None)
    }

    pub(super) fn run_promotion(
        &self,
        project: &Project,
        promotion: &Promotion,
        right: Right,
    ) -> Result<Report, Error> {
        let Promotion {
            metadata,
            spec,
            status,
        } = promotion;
        let names = [&spec.freight].into_iter().chain(&spec.other_freight);
        let freight = names
            .map(|name| self.freight(project.name(), name))
            .collect::<Result<Vec<_>, _>>()?;
        let writes = if matches!(right, Right::None) {
            Writes::Describe
        } else {
            Writes::Perform
        };
        if spec.trigger != Trigger::Adopt {
            (self.runtime.observe)(Event::Running {
                stage: &spec.stage,
                freight: &freight[0],
                writes,
                is_rollback: spec.rollback.is_some(),
                is_teardown: spec.trigger == Trigger::Teardown,
            });
        }
        let state = PromotionState {
            engine: self,
            project,
            promotion,
            right,
            refusal: Default::default(),
            is_admitted: Default::default(),
        };
        let assignment = Assignment {
            metadata,
            spec,
            freight: &freight,
            writes,
            state: &state,
        };
        let mut report =
            self.runtime
                .execute(project, &assignment, &Workspace::default(), status.clone());
        if report.status.phase == Phase::Running {
            report.status = self.stopped(promotion, report.status, state.refusal.into_inner())?;
        }
        Ok(report)
    }

    /// What becomes of a promotion whose run has stopped short of its end.
    fn stopped(
        &self,
        promotion: &Promotion,
        status: PromotionStatus,
        refusal: Option<Refusal>,
    ) -> Result<PromotionStatus, Error> {
        Ok(match (refusal, self.abort_reason(promotion)?) {
            (Some(Refusal::Replaced), reason) => {
                self.aborted(status, reason.as_deref().unwrap_or(REPLACED))
            }
            (refusal, Some(reason)) => self.cut_short(status, &reason, refusal.is_some()),
            (Some(Refusal::Gate(gate)), None) if gate.is_wait() || status.may_have_written() => {
                let message = gate.to_string();
                PromotionStatus { message, ..status }
            }
            (Some(Refusal::Gate(gate)), None) => self.aborted(status, &gate.to_string()),
            (_, None) => status,
        })
    }

    pub(super) fn aborted(&self, status: PromotionStatus, reason: &str) -> PromotionStatus {
        let finished_at = Some(self.runtime.clock.now());
        PromotionStatus {
            phase: Phase::Aborted,
            message: reason.to_owned(),
            finished_at,
            ..status
        }
    }
}
