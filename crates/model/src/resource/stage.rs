use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Declared, Object, Origin, Parsed, Phase, Recipe, Step, Var, is_default};
use crate::data::Data;

pub type Stage = Declared<StageSpec>;
/// The stored half of a Stage. It outlives the manifest, so an absent Stage is only dormant.
pub type StageState = Object<(), StageStatus>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StageSpec {
    pub requested_freight: Vec<FreightRequest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub promotion_template: PromotionTemplate,
    /// Not run. While it is set, nothing counts as verified here.
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub verification: Data,
    /// Not supported. While it is set, nothing may enter.
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub targets: Data,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PromotionTemplate {
    pub spec: Recipe,
}

impl StageSpec {
    pub fn steps(&self) -> &[Step] {
        &self.promotion_template.spec.steps
    }

    pub fn request_for(&self, warehouse: &str) -> Option<&FreightRequest> {
        self.requested_freight
            .iter()
            .find(|request| request.origin.name == warehouse)
    }

    pub fn needs_verification(&self) -> bool {
        !self.verification.is_empty()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FreightRequest {
    pub origin: Origin,
    pub sources: Sources,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Sources {
    #[serde(skip_serializing_if = "is_default")]
    pub direct: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub stages: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub availability_strategy: AvailabilityStrategy,
    #[serde(skip_serializing_if = "is_default")]
    pub required_soak_time: Option<Parsed<Duration>>,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_promotion_options: AutoPromotionOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AvailabilityStrategy {
    #[default]
    #[serde(alias = "")]
    OneOf,
    All,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct AutoPromotionOptions {
    pub selection_policy: SelectionPolicy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SelectionPolicy {
    #[default]
    #[serde(alias = "")]
    NewestFreight,
    MatchUpstream,
}

/// Its maps are keyed by Warehouse, since a Stage holds one Freight from each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct StageStatus {
    pub current_freight: BTreeMap<String, CurrentFreight>,
    /// Written before the Promotion is created and cleared after everything else has been
    /// updated, so whoever next holds the claim can finish what a crash left.
    #[serde(skip_serializing_if = "is_default")]
    pub current_promotion: Option<PromotionReference>,
    #[serde(skip_serializing_if = "is_default")]
    pub last_promotion: Option<FinishedPromotion>,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_promotion_holds: BTreeMap<String, PromotionReference>,
    /// Failures that would only repeat, so that auto-promotion does not try them again.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: BTreeMap<String, Failure>,
    /// Promotions by others up to this time are accounted for.
    #[serde(skip_serializing_if = "is_default")]
    pub adopted_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurrentFreight {
    pub name: String,
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromotionReference {
    pub name: String,
    pub freight: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FinishedPromotion {
    pub name: String,
    pub freight: String,
    pub phase: Phase,
    pub finished_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub promotion: String,
    pub freight: String,
    /// Of the steps that failed. Other steps deserve another try.
    pub recipe_fingerprint: String,
}
