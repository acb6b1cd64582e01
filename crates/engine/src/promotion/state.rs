//! The store, as a running promotion sees it.

use jiff::Timestamp;
use towpath_model::{Freight, Promotion, PromotionStatus, StageStatus};
use towpath_steps::State;
use towpath_store::Claim;

use super::name;
use crate::Engine;
use crate::access::text;

pub(super) struct PromotionState<'a> {
    pub(super) engine: &'a Engine,
    pub(super) promotion: &'a Promotion,
    /// A plan has none.
    pub(super) claim: Option<&'a dyn Claim>,
}

impl State for PromotionState<'_> {
    fn freight(&self, name: &str) -> Result<Option<Freight>, String> {
        self.engine
            .stored(self.promotion.project())
            .get(name)
            .map_err(text)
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
        if !self.claim.is_some_and(Claim::is_held) {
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
