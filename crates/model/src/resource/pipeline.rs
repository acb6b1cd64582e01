//! A Pipeline: a Warehouse and its Stages in one short resource. It is expanded at load.

use std::collections::BTreeSet;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AutoRollbackSwitch, ClusterChoice, Meta, Parsed, PipelineCheck, PreviewPattern, PreviewsBlock,
    PromotionWindow, Retry, Step, TemplateReference, WantsPullRequest, short_or_in_full,
};
use crate::data::{self, Data, FieldPath, Packed, Problem};

/// On a generated Warehouse or Stage: the Pipeline that it comes from.
pub const PIPELINE_LABEL: &str = "towpath.dev/pipeline";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Pipeline {
    pub metadata: Meta,
    /// As written.
    pub spec: Packed,
    pub status: PipelineStatus,
    /// The name of each Stage, by its short name.
    #[serde(skip)]
    pub short_names: IndexMap<String, String>,
    /// Whether it adds to the project's promotion policies.
    #[serde(skip)]
    pub has_policies: bool,
    #[serde(skip)]
    pub previews: Option<PreviewPattern>,
}

/// What it generates. This is stored too, to learn later what has been taken out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineStatus {
    pub warehouse: Option<String>,
    pub stages: BTreeSet<String>,
}

impl Pipeline {
    /// The most Stages that one may generate.
    pub const LIMIT: usize = 2000;
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PipelineSpec {
    /// What to watch. They become a Warehouse with the Pipeline's name.
    #[serde(default)]
    pub subscriptions: Vec<Data>,
    /// Further fields of that Warehouse's `spec`.
    #[serde(default)]
    pub warehouse: IndexMap<String, Data>,
    /// Defaults for every stage.
    #[serde(default)]
    pub template: PipelineStage,
    /// Each overrides the template field by field.
    #[serde(default)]
    pub stages: Vec<PipelineStage>,
    /// A Stage for each open pull request or matching branch. It takes a stage's fields too.
    #[serde(default)]
    pub previews: Option<PreviewsBlock>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PipelineStage {
    /// The short name, which is `vars.stage`. Not for the template.
    pub name: Option<String>,
    /// Upstream stages, all of which Freight must pass, or `warehouse`. By default the entry before.
    pub from: Option<Names>,
    /// Makes one Stage for each item, with `vars.item` set.
    pub each: Option<Each>,
    /// The Stage's name; by default the Pipeline's and the short name.
    pub stage_name: Option<String>,
    /// Variables, merged by name with the template's.
    pub vars: IndexMap<String, Data>,
    /// Whether new Freight is promoted without being asked for.
    pub auto_promote: Option<bool>,
    /// Go back to the last verified Freight when verification fails.
    pub auto_rollback: Option<AutoRollbackSwitch>,
    /// How long Freight must have run upstream, such as `1h`.
    pub soak: Option<Parsed<Duration>>,
    /// How many people must approve each Freight before it may enter.
    pub approvals: Option<usize>,
    /// When promotions are allowed, or denied.
    pub windows: Vec<PromotionWindow>,
    /// The checks that Freight must pass here: analysis templates and tasks.
    pub verify: Vec<PipelineCheck>,
    /// The GitOps repository.
    #[serde(rename = "repoURL")]
    pub repo_url: Option<String>,
    /// Its branch; by default the repository's own.
    pub branch: Option<String>,
    /// The changes to make, as for the `patch` step.
    pub patches: Vec<Data>,
    /// Renders to a branch of its own, instead of committing to `branch`.
    pub render: Option<Render>,
    /// By default the Freight, the Stage and what changed.
    pub commit_message: Option<String>,
    /// Proposes the commit in a pull request, and waits for it to be merged.
    pub pull_request: Option<WantsPullRequest>,
    /// The Argo CD Application to sync to the commit.
    #[serde(rename = "argoCDApp")]
    pub argo_cd_app: Option<ArgoCdApp>,
    /// The Flux Kustomization to reconcile to the commit.
    pub flux_kustomization: Option<FluxKustomization>,
    /// Any other promotion, instead of `patches` and `render`.
    pub steps: Option<Vec<Step>>,
    /// A template, instead of `patches` and `render`. Its parameters come from `vars`.
    pub promotion_template_ref: Option<TemplateReference>,
    /// Fields of the Stage's `spec`, merged last.
    pub spec: IndexMap<String, Data>,
}

impl PipelineStage {
    pub(crate) const SHORT_FORM: [&str; 8] = [
        "repoURL",
        "branch",
        "patches",
        "render",
        "commitMessage",
        "pullRequest",
        "argoCDApp",
        "fluxKustomization",
    ];
    pub(crate) const LONG_FORMS: [&str; 2] = ["steps", "promotionTemplateRef"];
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Render {
    /// The folder with the kustomization.
    pub kustomize: Option<String>,
    /// The config of `helm-template`, with paths in the repository.
    pub helm: Option<IndexMap<String, Data>>,
    /// The branch whose files are all replaced by the result.
    pub to_branch: String,
}

/// Written as its name alone, or in full. Only checked here: the step is given each field as it is
/// written.
macro_rules! named_object {
    ($name:ident, $key:literal, $full:ty) => {
        #[derive(Debug, Deserialize)]
        #[serde(try_from = "Data")]
        pub struct $name;

        short_or_in_full!($name, "string", $full);

        impl TryFrom<Data> for $name {
            type Error = Problem;

            fn try_from(written: Data) -> Result<Self, Problem> {
                if written.text().is_none() {
                    data::decode::<$full>(&written, &FieldPath::of($key)).strictly()?;
                }
                Ok(Self)
            }
        }
    };
}

named_object!(ArgoCdApp, "argoCDApp", ArgoCdAppInFull);
named_object!(
    FluxKustomization,
    "fluxKustomization",
    FluxKustomizationInFull
);

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct ArgoCdAppInFull {
    name: String,
    /// By default `argocd`.
    namespace: Option<String>,
    /// The repository as the Application spells it, if that is not the stage's `repoURL`.
    #[serde(rename = "repoURL")]
    repo_url: Option<String>,
    cluster: Option<ClusterChoice>,
    retry: Option<Retry>,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct FluxKustomizationInFull {
    name: String,
    /// By default `flux-system`.
    namespace: Option<String>,
    cluster: Option<ClusterChoice>,
    retry: Option<Retry>,
}

/// One name, or a list of them.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Data")]
pub struct Names(pub Vec<String>);

short_or_in_full!(Names, "string", Vec<String>);

impl TryFrom<Data> for Names {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        match written.text() {
            Some(name) => Ok(Self(vec![name.to_owned()])),
            None => (data::decode(&written, &FieldPath::of("from")).strictly()).map(Self),
        }
    }
}

/// Written as the list alone, or as `{items, order}`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Data")]
pub struct Each(pub EachInFull);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EachInFull {
    /// A list, or an expression that gives one from `vars`. An item that is a map needs a `name`.
    pub items: Data,
    /// Whether each item's Stage takes Freight from that of the item before.
    #[serde(default)]
    pub order: ItemOrder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemOrder {
    #[default]
    Parallel,
    Sequence,
}

short_or_in_full!(Each, ["array", "string"], EachInFull);

impl TryFrom<Data> for Each {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        Ok(Self(match written {
            Data::Map(_) => data::decode(&written, &FieldPath::of("each")).strictly()?,
            items => EachInFull {
                items,
                order: ItemOrder::Parallel,
            },
        }))
    }
}
