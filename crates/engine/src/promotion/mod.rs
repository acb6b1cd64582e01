//! Planning, promoting and adopting.

mod abort;
mod draft;
mod lifecycle;
mod name;
mod requested;
mod rollback;
mod running;
mod staleness;
mod state;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::decide::{self, PlanFingerprint, Snapshot, Wanted};
use towpath_model::{
    Freight, Phase, Promotion, PromotionStatus, Rollback, Stage, StepRecord, Trigger,
};
use towpath_steps::PlannedPush;

pub(crate) use draft::draft;
pub(crate) use lifecycle::Claimed;
pub(crate) use name::{began_at, dated};
pub use requested::Order;
pub use rollback::RollbackRequest;

use crate::{Engine, Error, FreightView, Gate, HistoryEntry};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub stage: String,
    pub wanted: Wanted,
    /// Which of a Stage's several Warehouses to take Freight from.
    pub warehouse: Option<String>,
    /// Steps to leave out, by what they use or by alias.
    pub skip_steps: Vec<String>,
    /// A promotion is refused if this plan has gone stale.
    pub expected_plan: Option<PlanFingerprint>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub project: String,
    pub stage: String,
    pub freight: FreightView,
    /// What it would replace.
    pub current_freight: Option<FreightView>,
    pub holds_auto_promotion: bool,
    /// The gates that the promotion would have to wait for.
    pub gates: Vec<Gate>,
    /// An earlier promotion that is under way, or was cut short.
    pub unfinished_promotion: Option<String>,
    pub steps: Vec<StepRecord>,
    pub pushes: Vec<PlannedPush>,
    /// Something amiss in a promotion that would succeed.
    pub warning: Option<String>,
    /// Why the promotion would not succeed. The pushes are then as far as it got.
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<Rollback>,
    pub fingerprint: PlanFingerprint,
}

impl Engine {
    /// Runs the promotion without its outside writes. It records no promotion and takes no claim.
    pub fn plan(&self, request: &Request) -> Result<Plan, Error> {
        let (project, stage) = self.stage(&request.stage)?;
        let freight = self.choose(project, stage, request)?;
        let snapshot = self.snapshot_for(project, [stage])?;
        let gates = match admit(&snapshot, stage, &freight) {
            // Whoever is to approve it needs to see the diff.
            Err(Error::Blocked { blocker, .. }) if blocker.is_wait() => {
                Gate::all(decide::shut_gates(&snapshot, stage, &freight))
            }
            answer => answer.map(|()| Vec::new())?,
        };
        let promotion = draft(
            &snapshot,
            stage,
            &freight,
            Trigger::Manual,
            &request.skip_steps,
            self.runtime.actor(),
        )?;
        let plan = self.describe(&snapshot, stage, &promotion)?;
        Ok(Plan { gates, ..plan })
    }

    fn describe(
        &self,
        snapshot: &Snapshot<'_>,
        stage: &Stage,
        promotion: &Promotion,
    ) -> Result<Plan, Error> {
        let project = snapshot.project;
        let freight = self.freight(project.name(), &promotion.spec.freight)?;
        let report = self.rehearse(project, promotion)?;
        let ended = self.runtime.clock.now();
        let fingerprint = staleness::fingerprint(snapshot, promotion, &report, ended);
        let PromotionStatus {
            phase,
            message,
            steps,
            ..
        } = report.status;
        Ok(Plan {
            project: project.name().to_owned(),
            stage: stage.name().to_owned(),
            freight: FreightView::of(&freight),
            current_freight: snapshot
                .current_freight(stage.name(), freight.warehouse())
                .map(FreightView::of),
            holds_auto_promotion: promotion.spec.holds_auto_promotion,
            gates: Vec::new(),
            unfinished_promotion: (snapshot
                .status(stage.name())
                .and_then(|status| status.current_promotion.as_ref()))
            .map(|current| current.name.clone()),
            steps,
            pushes: report.planned,
            warning: (phase == Phase::Succeeded && !message.is_empty()).then(|| message.clone()),
            error: (phase != Phase::Succeeded).then_some(message),
            rollback: promotion.spec.rollback.clone(),
            fingerprint,
        })
    }

    /// Waits for any other promotion to the Stage. A promotion that ran and failed is no `Err`:
    /// its phase tells.
    pub fn promote(&self, request: &Request) -> Result<HistoryEntry, Error> {
        let (project, stage) = self.stage(&request.stage)?;
        self.prune(project)?;
        let claimed = self.claim(project, stage)?;
        let engine = &claimed.engine;
        let freight = engine.choose(project, stage, request)?;
        admit(&engine.snapshot_for(project, [stage])?, stage, &freight)?;

        let draft_on = |snapshot: &Snapshot<'_>| {
            let (skipped, actor) = (&request.skip_steps, engine.runtime.actor());
            draft(snapshot, stage, &freight, Trigger::Manual, skipped, actor)
        };
        let earlier = match claimed.unfinished()? {
            Some(earlier)
                if earlier.spec.freight == freight.name()
                    && earlier.status.may_have_written()
                    && engine.abort_reason(&earlier)?.is_none() =>
            {
                return engine.history_entry(claimed.resume(earlier)?);
            }
            earlier => earlier,
        };
        if let Some(expected) = &request.expected_plan {
            let snapshot = engine.snapshot_for(project, [stage])?;
            engine.refuse_stale(&snapshot, stage, &draft_on(&snapshot)?, expected)?;
        }
        earlier.map(|it| claimed.make_way(it)).transpose()?;
        let promotion = draft_on(&engine.snapshot_for(project, [stage])?)?;
        engine.history_entry(claimed.start(promotion)?)
    }

    /// Records what the Stage already runs. Upstream Stages are not asked, as this changes nothing
    /// there. It also gives up a promotion that cannot be finished.
    pub fn adopt(&self, request: &Request) -> Result<HistoryEntry, Error> {
        let (project, stage) = self.stage(&request.stage)?;
        self.prune(project)?;
        let claimed = self.claim(project, stage)?;
        let engine = &claimed.engine;
        let freight = engine.choose(project, stage, request)?;
        let snapshot = engine.snapshot_for(project, [stage])?;
        if let Err(
            blocker @ (decide::Blocker::NoSteps
            | decide::Blocker::OfPreview
            | decide::Blocker::NotRequested { .. }),
        ) = decide::admission(&snapshot, stage, &freight)
        {
            return Err(blocked(stage, &freight, blocker));
        }
        if let Some(earlier) = claimed.unfinished()? {
            claimed.abort(earlier, "the Stage was adopted")?;
        }
        let promotion = draft(
            &snapshot,
            stage,
            &freight,
            Trigger::Adopt,
            &[],
            engine.runtime.actor(),
        )?;
        engine.history_entry(claimed.start(promotion)?)
    }
}

fn admit(snapshot: &Snapshot<'_>, stage: &Stage, freight: &Freight) -> Result<(), Error> {
    let freight = snapshot.freight(freight.name()).unwrap_or(freight);
    decide::admission(snapshot, stage, freight).map_err(|blocker| blocked(stage, freight, blocker))
}

pub(crate) fn blocked(stage: &Stage, freight: &Freight, blocker: decide::Blocker) -> Error {
    Error::Blocked {
        stage: stage.name().to_owned(),
        freight: freight.to_string(),
        blocker,
    }
}
