use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Abort, Health, HealthState, Metadata, Pause, Phase, Verification, VerificationPhase, is_default,
};

/// The stored half of a Stage. It outlives the manifest, so an absent Stage is only dormant.
///
/// Its maps are keyed by Warehouse, since a Stage holds one Freight from each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct StageStatus {
    pub current_freight: BTreeMap<String, CurrentFreight>,
    /// Written before the Promotion is created and cleared after everything else has been
    /// updated, so whoever next holds the claim can finish what a crash left.
    #[serde(skip_serializing_if = "is_default")]
    pub current_promotion: Option<PromotionReference>,
    /// A digest of that promotion's spec, if it is in an object that a user has made.
    #[serde(skip_serializing_if = "is_default")]
    pub seal: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub last_promotion: Option<FinishedPromotion>,
    /// None unless the steps of the last successful promotion left health checks.
    #[serde(skip_serializing_if = "is_default")]
    pub health: Option<Health>,
    /// The latest. The write that settles a successful promotion also makes it `Pending`, and from
    /// there every command moves it on through `Engine::advance_verification`.
    #[serde(skip_serializing_if = "is_default")]
    pub verification: Option<Verification>,
    /// The few before it, the newest first.
    #[serde(skip_serializing_if = "is_default")]
    pub verification_history: Vec<Verification>,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_promotion_holds: BTreeMap<String, Hold>,
    /// Failures that would only repeat, so that auto-promotion does not try them again.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: BTreeMap<String, Failure>,
    /// Each is kept until the next promotion, so that auto-promotion does not start it over.
    #[serde(skip_serializing_if = "is_default")]
    pub aborts: BTreeMap<String, Abort>,
    #[serde(skip_serializing_if = "is_default")]
    pub pause: Option<Pause>,
    /// Promotions by others up to this time are accounted for.
    #[serde(skip_serializing_if = "is_default")]
    pub adopted_at: Option<Timestamp>,
    /// By the keys that steps have set.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Metadata,
}

/// The promotion that holds auto-promotion, and its Freight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub name: String,
    pub freight: String,
    /// After a rollback, promoting the newest Freight does not lift it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until_resumed: bool,
}

impl StageStatus {
    /// The newest first.
    pub fn verifications(&self) -> impl DoubleEndedIterator<Item = &Verification> {
        self.verification.iter().chain(&self.verification_history)
    }

    pub fn verification_numbered(&self, number: u32) -> Option<&Verification> {
        self.verifications().find(|it| it.number == number)
    }

    /// Whether a verification has yet to end, or to have its outcome written to the Freight.
    pub fn is_verifying(&self) -> bool {
        self.verification.as_ref().is_some_and(|it| !it.settled)
    }

    /// The health that keeps a verification from beginning. One that has begun runs to its end.
    pub fn health_awaited(&self) -> Option<&Health> {
        let is_pending = self.verification.as_ref()?.phase == VerificationPhase::Pending;
        (self.health.as_ref()).filter(|it| is_pending && it.status != HealthState::Healthy)
    }

    /// The unfinished verification, unless what it would measure may be changing.
    pub fn measurable(&self) -> Option<&Verification> {
        let is_steady = self.current_promotion.is_none() && self.health_awaited().is_none();
        (self.verification.as_ref()).filter(|it| !it.phase.is_finished() && is_steady)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurrentFreight {
    pub name: String,
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PromotionReference {
    pub name: String,
    pub freight: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FinishedPromotion {
    pub name: String,
    pub freight: String,
    pub phase: Phase,
    #[schemars(with = "String")]
    pub finished_at: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_rollback: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub promotion: String,
    pub freight: String,
    /// Of the steps that failed. Other steps deserve another try. Empty if Kargo ran them: then
    /// none get one unasked.
    pub recipe_fingerprint: String,
}
