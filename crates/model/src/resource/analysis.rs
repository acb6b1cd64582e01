//! What a Stage checks, with the field names of Kargo and Argo Rollouts.

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::Expression;

use super::provider::{Provider, Providers};
use super::{Declared, Parsed, is_default, short_or_in_full};
use crate::data::{self, Data, FieldPath, Problem};

pub const ROLLOUTS_API_VERSION: &str = "argoproj.io/v1alpha1";

/// Its [`AnalysisSpec`] is decoded only when a Stage asks for it, since one that is there for Argo
/// Rollouts may hold anything.
pub type AnalysisTemplate = Declared<Data>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct VerificationSpec {
    /// The checks, all of which must pass.
    pub analysis_templates: Vec<CheckReference>,
    /// For each check that declares them. A value may hold `${{ }}` expressions.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<GivenArgument>,
}

impl VerificationSpec {
    /// All of them, each with the place of its value in a Stage.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (FieldPath, &GivenArgument)> {
        let path = FieldPath::of("spec.verification");
        let list = path.key("analysisTemplates");
        let own = (self.analysis_templates.iter().enumerate())
            .map(move |(index, reference)| (list.index(index), &reference.args));
        own.chain([(path, &self.args)]).flat_map(|(owner, args)| {
            let placed = move |(index, it)| (owner.key("args").index(index).key("value"), it);
            args.iter().enumerate().map(placed)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckReference {
    pub name: String,
    #[serde(default)]
    pub kind: CheckKind,
    /// For this check alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<GivenArgument>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum CheckKind {
    #[default]
    #[serde(alias = "")]
    AnalysisTemplate,
    ClusterAnalysisTemplate,
    PromotionTask,
    ClusterPromotionTask,
}

impl fmt::Display for CheckKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GivenArgument {
    pub name: String,
    pub value: Data,
}

/// An entry of a Pipeline's `verify`: a name, or `{name, args}`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Data")]
pub struct PipelineCheck(pub PipelineCheckInFull);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PipelineCheckInFull {
    /// Of an AnalysisTemplate or a PromotionTask, the project's or the cluster's.
    pub name: String,
    /// Needed only where several kinds have that name.
    pub kind: Option<CheckKind>,
    /// A template's arguments, or a task's variables.
    #[serde(default)]
    pub args: IndexMap<String, Data>,
}

short_or_in_full!(PipelineCheck, "string", PipelineCheckInFull);

impl TryFrom<Data> for PipelineCheck {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        let in_full = match written {
            Data::Map(_) => written,
            name => Data::Map(IndexMap::from([("name".to_owned(), name)])),
        };
        (data::decode(&in_full, &FieldPath::of("verify")).strictly()).map(Self)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AnalysisSpec {
    // Each is decoded once its arguments are in, as even a count may be one.
    #[schemars(with = "Vec<Metric>")]
    pub metrics: Vec<Data>,
    /// What the metrics read as `{{args.NAME}}`.
    pub args: Vec<Argument>,
    /// Metrics that are measured, but have no say in the outcome.
    pub dry_run: Vec<DryRun>,
    pub measurement_retention: Vec<Retention>,
    /// Other templates, whose metrics are added.
    pub templates: Vec<IncludedTemplate>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    pub name: String,
    /// The default.
    #[serde(default)]
    pub value: Data,
    pub value_from: Option<ValueFrom>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ValueFrom {
    /// In the Stage's project.
    pub secret_key_ref: SecretKey,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SecretKey {
    pub name: String,
    pub key: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DryRun {
    /// A regular expression.
    pub metric_name: Parsed<Regex>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Retention {
    /// A regular expression.
    pub metric_name: Parsed<Regex>,
    /// How many measurements to keep; 10 by default.
    pub limit: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IncludedTemplate {
    pub template_name: String,
    #[serde(default)]
    pub cluster_scope: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metric {
    pub name: String,
    /// Between measurements. Without it there is one.
    pub interval: Option<Parsed<Duration>>,
    /// Before the first measurement.
    pub initial_delay: Option<Parsed<Duration>>,
    /// How many measurements to take. Errors do not count.
    #[schemars(extend("type" = ["integer", "string"]))]
    pub count: Option<u32>,
    /// An expression of `result`.
    pub success_condition: Option<Parsed<Expression>>,
    /// An expression of `result`.
    pub failure_condition: Option<Parsed<Expression>>,
    /// Failures to put up with: none by default, and any number with -1.
    #[schemars(extend("type" = ["integer", "string"]))]
    pub failure_limit: Option<i32>,
    /// Inconclusive measurements to put up with; none by default.
    #[schemars(extend("type" = ["integer", "string"]))]
    pub inconclusive_limit: Option<u32>,
    /// Errors in a row to put up with; 4 by default.
    #[schemars(extend("type" = ["integer", "string"]))]
    pub consecutive_error_limit: Option<u32>,
    /// Successes in a row that pass the metric.
    #[schemars(extend("type" = ["integer", "string"]))]
    pub consecutive_success_limit: Option<u32>,
    #[schemars(with = "Providers")]
    pub provider: Provider,
}
