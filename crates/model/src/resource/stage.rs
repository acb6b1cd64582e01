use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AutoRollbackSwitch, Declared, Origin, Parsed, PromotionWindow, Recipe, RevisionConfigMap,
    Shared, Step, TemplateReference, Var, VerificationSpec, is_default,
};
use crate::data::Data;

pub type Stage = Declared<StageSpec>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StageSpec {
    /// One entry for each Warehouse whose Freight the Stage runs.
    pub requested_freight: Vec<FreightRequest>,
    /// For the steps, and for the template's parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub promotion_template: InlineTemplate,
    /// A template to use in place of steps of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub promotion_template_ref: Option<TemplateReference>,
    /// How many people must approve each Freight before it may enter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub approvals: usize,
    /// Promotion windows, besides those of the project and the cluster.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<PromotionWindow>,
    /// What Freight must pass here before it goes downstream.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verification: VerificationSpec,
    /// Go back to the last verified Freight when verification fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auto_rollback: Option<AutoRollbackSwitch>,
    /// A ConfigMap to keep filled with the revision variables of the Freight that it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision_config_map: Option<RevisionConfigMap>,
    /// The shard whose controllers see to it; by default that of its label `towpath.dev/shard`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shard: String,
    /// Not supported. While it is set, nothing may enter.
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub targets: Data,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InlineTemplate {
    pub spec: Shared<Recipe>,
}

impl StageSpec {
    /// Those written in the Stage itself.
    pub fn steps(&self) -> &[Step] {
        &self.promotion_template.spec.steps
    }

    /// It has nothing to run, so Freight only flows through it.
    pub fn passes_through(&self) -> bool {
        self.steps().is_empty()
            && self.promotion_template_ref.is_none()
            && self.revision_config_map.is_none()
    }

    pub fn request_for(&self, warehouse: &str) -> Option<&FreightRequest> {
        self.requested_freight
            .iter()
            .find(|request| request.origin.name == warehouse)
    }

    pub fn needs_verification(&self) -> bool {
        !self.verification.analysis_templates.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FreightRequest {
    pub origin: Origin,
    pub sources: Sources,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Sources {
    /// Take Freight straight from the Warehouse.
    #[serde(skip_serializing_if = "is_default")]
    pub direct: bool,
    /// Take Freight that has passed these Stages.
    #[serde(skip_serializing_if = "is_default")]
    pub stages: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub availability_strategy: AvailabilityStrategy,
    /// How long Freight must have run upstream, such as `1h`.
    #[serde(skip_serializing_if = "is_default")]
    pub required_soak_time: Option<Parsed<Duration>>,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_promotion_options: AutoPromotionOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum AvailabilityStrategy {
    #[default]
    #[serde(alias = "")]
    OneOf,
    All,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AutoPromotionOptions {
    pub selection_policy: SelectionPolicy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum SelectionPolicy {
    #[default]
    #[serde(alias = "")]
    NewestFreight,
    MatchUpstream,
}
