//! The store, as a running promotion sees it.

use std::cell::Cell;

use jiff::Timestamp;
use towpath_model::{
    Freight, FreightStatus, Labels, Metadata, MetadataHolder, Promotion, PromotionStatus,
    StageStatus, StateChange,
};
use towpath_steps::State;
use towpath_store::Claim;

use super::lifecycle::REPLACED;
use super::name;
use crate::Engine;
use crate::access::text;

pub(super) struct PromotionState<'a> {
    pub(super) engine: &'a Engine,
    pub(super) promotion: &'a Promotion,
    pub(super) right: Right<'a>,
    /// It was about to make an outside write when it had only the right to finish.
    pub(super) has_given_way: Cell<bool>,
}

/// What a run of a promotion may do outside.
#[derive(Clone, Copy)]
pub(super) enum Right<'a> {
    None,
    /// Go on only if one of its pushes turns out to have landed.
    Finish(&'a dyn Claim),
    Write(&'a dyn Claim),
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

    fn freight_called(&self, alias: &str) -> Result<Option<String>, String> {
        let stored = self
            .engine
            .stored::<FreightStatus>(self.promotion.project());
        let mut all = stored.list(&Labels::new()).map_err(text)?.into_iter();
        let found = all.find(|freight| freight.spec.alias == alias);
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
        Ok(stage
            .and_then(|stage| stage.status.adopted_at)
            .is_some_and(|adopted_at| began_at <= adopted_at))
    }

    fn record(&self, progress: &PromotionStatus) -> Result<(), String> {
        if matches!(self.right, Right::Finish(_))
            && progress.pushes().all(|push| push.landed.is_none())
        {
            self.has_given_way.set(true);
            return Err(REPLACED.to_owned());
        }
        if !matches!(self.right, Right::Finish(claim) | Right::Write(claim) if claim.is_held()) {
            return Err(format!(
                "this run no longer holds the Stage {}",
                self.promotion.spec.stage
            ));
        }
        let stored = self
            .engine
            .stored::<PromotionStatus>(self.promotion.project());
        match stored.change_status(self.promotion.name(), |status| status.clone_from(progress)) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => Err(format!(
                "the promotion {} has been deleted",
                self.promotion.name()
            )),
            Err(error) => Err(error.to_string()),
        }
    }
}
