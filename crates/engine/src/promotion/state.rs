//! The store, as a running promotion sees it.

use std::cell::{Cell, OnceCell};

use jiff::Timestamp;
use towpath_model::{
    Freight, FreightStatus, InventoryPlace, Metadata, MetadataHolder, Project, Promotion,
    PromotionStatus, StageStatus, StateChange, WriteState, decide,
};
use towpath_steps::State;

use super::name;
use crate::access::text;
use crate::{Engine, Error, stage_labels};

pub(super) struct PromotionState<'a> {
    pub(super) engine: &'a Engine,
    pub(super) project: &'a Project,
    pub(super) promotion: &'a Promotion,
    pub(super) right: Right,
    /// Why an outside write that it was about to make has been refused.
    pub(super) refusal: OnceCell<Refusal>,
    /// The gates were open at this run's first outside write, so it is not stopped halfway.
    pub(super) is_admitted: Cell<bool>,
}

pub(super) enum Refusal {
    /// It had only the right to finish.
    Replaced,
    Aborted,
    Gate(decide::Blocker),
}

/// What a run of a promotion may do outside.
#[derive(Clone, Copy)]
pub(super) enum Right {
    None,
    /// Go on only if one of its pushes turns out to have landed.
    Finish,
    Write,
}

impl PromotionState<'_> {
    fn objection(&self, progress: &PromotionStatus) -> Result<Option<Refusal>, Error> {
        if matches!(self.right, Right::Finish)
            && progress.pushes().all(|push| push.landed.is_none())
        {
            return Ok(Some(Refusal::Replaced));
        }
        // The result of a write is recorded whatever has happened since it was begun.
        let is_intent = progress.pushes().any(|push| !push.candidates.is_empty())
            || (progress.writes()).any(|write| write.state == WriteState::Begun);
        if !is_intent {
            return Ok(None);
        }
        if self.engine.abort_reason(self.promotion)?.is_some() {
            return Ok(Some(Refusal::Aborted));
        }
        Ok(self.shut_gate()?.map(Refusal::Gate))
    }

    /// The gates may have shut since the promotion began, which can be days ago. None stops a
    /// rollback.
    fn shut_gate(&self) -> Result<Option<decide::Blocker>, Error> {
        let (engine, spec) = (self.engine, &self.promotion.spec);
        let is_gated = matches!(self.right, Right::Write) && spec.rollback.is_none();
        if !is_gated || self.is_admitted.get() {
            return Ok(None);
        }
        let freight = engine.freight(self.project.name(), &spec.freight)?;
        let stage = self.project.stages.get(&spec.stage);
        let stage = stage.ok_or_else(|| Error::unknown("Stage", &spec.stage, []))?;
        let snapshot = engine.gate_snapshot(self.project, stage)?;
        let first = decide::shut_gates(&snapshot, stage, &freight)
            .into_iter()
            .next();
        self.is_admitted.set(first.is_none());
        Ok(first)
    }
}

impl Engine {
    /// Needs the Stage's claim.
    pub(super) fn store_progress(
        &self,
        promotion: &Promotion,
        progress: &PromotionStatus,
    ) -> Result<Promotion, Error> {
        self.doubt_failure(promotion, progress)?;
        let stored = self.stored::<PromotionStatus>(promotion.project());
        (stored.with_changed_status(promotion.name(), |status| status.clone_from(progress))?)
            .ok_or_else(|| Error::unknown("Promotion", promotion.name(), []))
    }

    /// A step that failed while the store was away may have failed for that very reason, or because
    /// it talks to the same server. That is kept off the record, so the next run tries it again.
    pub(super) fn doubt_failure(
        &self,
        promotion: &Promotion,
        progress: &PromotionStatus,
    ) -> Result<(), Error> {
        let failures = |status: &PromotionStatus| {
            let steps = status.steps.iter();
            steps.filter(|it| it.status.is_failure()).count()
        };
        if failures(progress) == 0 {
            return Ok(());
        }
        // This read may be the first to find the store away.
        let stored = self.stored(promotion.project()).get(promotion.name())?;
        let known = stored.map_or(0, |it: Promotion| failures(&it.status));
        match self.store_was_away() && failures(progress) > known {
            true => Err(Error::Doubted(promotion.name().to_owned())),
            false => Ok(()),
        }
    }

    /// For steps that keep their progress elsewhere.
    pub(crate) fn state_without_claim<'a>(
        &'a self,
        project: &'a Project,
        promotion: &'a Promotion,
    ) -> impl State {
        PromotionState {
            engine: self,
            project,
            promotion,
            right: Right::None,
            refusal: OnceCell::new(),
            is_admitted: Cell::default(),
        }
    }
}

impl State for PromotionState<'_> {
    fn freight(&self, name: &str) -> Result<Option<Freight>, String> {
        self.engine
            .stored(self.promotion.project())
            .get(name)
            .map_err(text)
    }

    fn replaced_freight(&self) -> Result<Option<Freight>, String> {
        let spec = &self.promotion.spec;
        let stages = self.engine.stored::<StageStatus>(self.promotion.project());
        let stage = stages.get(&spec.stage).map_err(text)?.unwrap_or_default();
        let current = stage.status.current_freight.get(&spec.origin.name);
        current.map_or(Ok(None), |current| self.freight(&current.name))
    }

    fn inventories(&self) -> Result<Vec<InventoryPlace>, String> {
        let labels = stage_labels(&self.promotion.spec.stage);
        let mut history = (self.engine.promotions(self.project, &labels)).map_err(text)?;
        history.retain(|it| it.name() != self.promotion.name());
        Ok(decide::standing_inventories(&history))
    }

    fn freight_called(&self, alias: &str) -> Result<Option<String>, String> {
        let found = (self.engine.freight_called(self.promotion.project(), alias)).map_err(text)?;
        Ok(found.map(|freight| freight.metadata.name))
    }

    fn stage_metadata(&self, name: &str) -> Result<Option<Metadata>, String> {
        let project = self.promotion.project();
        let stored = self.engine.stored::<StageStatus>(project).get(name);
        // A Stage is stored only once something has happened to it.
        let declared = self.engine.runtime.manifests.projects.get(project);
        let is_declared = declared.is_some_and(|project| project.stages.contains_key(name));
        let metadata = stored.map_err(text)?.map(|stage| stage.status.metadata);
        Ok(metadata.or_else(|| is_declared.then(Metadata::new)))
    }

    fn apply(&self, change: &StateChange) -> Result<(), String> {
        let (engine, project) = (self.engine, self.promotion.project());
        match change {
            StateChange::Metadata {
                kind, name, after, ..
            } => match kind {
                MetadataHolder::Stage => engine
                    .stored::<StageStatus>(project)
                    .set_status(name, |status| status.metadata.extend(after.clone())),
                MetadataHolder::Freight => engine
                    .stored::<FreightStatus>(project)
                    .change_status(name, |status| status.metadata.extend(after.clone()))
                    .map(drop),
            }
            .map_err(text),
            StateChange::Alias { freight, after, .. } => {
                engine.rename_freight(project, freight, after).map_err(text)
            }
        }
    }

    fn accounts_for(&self, promotion: &str, committed_at: Timestamp) -> Result<bool, String> {
        let project = self.promotion.project();
        if self
            .engine
            .stored::<PromotionStatus>(project)
            .get(promotion)
            .map_err(text)?
            .is_some()
        {
            return Ok(true);
        }
        let stage = self
            .engine
            .stored::<StageStatus>(project)
            .get(&self.promotion.spec.stage)
            .map_err(text)?;
        let began_at = name::began_at(promotion).unwrap_or(committed_at);
        if Some(began_at) <= stage.and_then(|stage| stage.status.adopted_at) {
            return Ok(true);
        }
        (self.engine)
            .has_collected(self.project, &self.promotion.spec.stage, began_at)
            .map_err(text)
    }

    fn is_called_off(&self) -> bool {
        let reason = || self.engine.unfenced().abort_reason(self.promotion);
        self.engine.has_lost_claim() || matches!(reason(), Ok(Some(_)))
    }

    fn confirm_claim(&self) -> Result<(), String> {
        self.engine.confirm_claim().map_err(text)
    }

    fn record(&self, progress: &PromotionStatus) -> Result<(), String> {
        if let Some(refusal) = self.objection(progress).map_err(text)? {
            self.refusal.set(refusal).ok();
            return Err("it may not write now".to_owned());
        }
        if matches!(self.right, Right::None) {
            let stage = &self.promotion.spec.stage;
            return Err(format!("this run does not hold the Stage {stage}"));
        }
        let stored = self.engine.store_progress(self.promotion, progress);
        stored.map(drop).map_err(text)
    }
}
