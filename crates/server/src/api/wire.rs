//! What the API and its client say to each other, besides the results of the engine.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use towpath_engine::{Address, Fault, Progress, Request, RollbackRequest, RunReport};
use towpath_model::decide::{PlanFingerprint, Wanted};
use towpath_net::mask_url_passwords;

use crate::Role;

/// The body of every error.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// For people.
    pub error: String,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Code {
    /// The request, or the manifests, have to be put right.
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    /// It may succeed later as it is, such as once a gate has opened.
    Waiting,
    /// Plan again.
    StalePlan,
    /// Nothing has been done. Ask again later.
    Busy,
    Internal,
    #[serde(other)]
    Refused,
}

impl From<Fault> for Code {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unknown => Self::NotFound,
            Fault::Invalid => Self::Invalid,
            Fault::Waiting => Self::Waiting,
            Fault::StalePlan => Self::StalePlan,
            Fault::Refused => Self::Refused,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page; null on the last.
    pub next: Option<String>,
}

/// Work that outlasts the request which began it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    pub id: String,
    /// What has happened from `after` on. Only the latest is kept.
    pub progress: Vec<Told>,
    /// The `after` of the next request.
    pub next: usize,
    #[serde(flatten)]
    pub state: OperationState,
}

impl Operation {
    pub(super) fn is_running(&self) -> bool {
        matches!(self.state, OperationState::Running)
    }

    /// Leaves out the progress before the position `after`.
    pub(super) fn since(mut self, after: usize) -> Self {
        let unseen = self.next.saturating_sub(after);
        (self.progress).drain(..self.progress.len().saturating_sub(unseen));
        self
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum OperationState {
    Running,
    /// With what the request would have had as its reply.
    Done {
        result: Value,
    },
    Failed(Failure),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Told {
    /// Which preview or other Stage, where several are promoted side by side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    #[serde(flatten)]
    pub progress: Progress,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectSummary {
    pub name: String,
    /// Yours, in all of it.
    pub role: Role,
    pub has_previews: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Located {
    #[serde(flatten)]
    pub address: Address,
    pub is_preview: bool,
}

/// Which Freight is meant.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Choice {
    /// A name, alias, tag, version or commit prefix.
    pub freight: Option<String>,
    /// Each as `REPOSITORY:TAG` or `REPOSITORY@DIGEST`.
    pub images: Vec<String>,
    pub commits: Vec<String>,
    /// One of the Stage's.
    pub warehouse: Option<String>,
}

impl From<&Request> for Choice {
    fn from(request: &Request) -> Self {
        let Wanted {
            freight,
            images,
            commits,
        } = request.wanted.clone();
        Self {
            freight,
            images,
            commits,
            warehouse: request.warehouse.clone(),
        }
    }
}

/// With no Freight named, the newest available after a refresh.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Promote {
    #[serde(flatten)]
    pub choice: Choice,
    /// Takes an admin.
    pub skip_steps: Vec<String>,
    /// The `fingerprint` of the plan that was shown. Not for planning.
    pub expected_plan: Option<PlanFingerprint>,
}

impl From<&Request> for Promote {
    fn from(request: &Request) -> Self {
        Self {
            choice: request.into(),
            skip_steps: request.skip_steps.clone(),
            expected_plan: request.expected_plan.clone(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adopt {
    #[serde(flatten)]
    pub choice: Choice,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Approve {
    #[serde(flatten)]
    pub choice: Choice,
    /// Takes an admin, as does any approval for a Stage that asks for none.
    pub skip_upstream: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Withdraw {
    #[serde(flatten)]
    pub choice: Choice,
    /// Everyone's approval, and not just yours. Takes an admin.
    pub all: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct RollBack {
    /// Freight that the Stage has run, by any name; by default the one before.
    pub to: Option<String>,
    /// By default, that of the latest promotion.
    pub warehouse: Option<String>,
    /// Restores values even where someone has changed them since. Takes an admin.
    pub force: bool,
    pub reason: String,
    /// Takes an admin.
    pub skip_steps: Vec<String>,
    /// The `fingerprint` of the plan that was shown. Not for planning.
    pub expected_plan: Option<PlanFingerprint>,
}

impl From<&RollbackRequest> for RollBack {
    fn from(request: &RollbackRequest) -> Self {
        let request = request.clone();
        Self {
            to: request.to,
            warehouse: request.warehouse,
            force: request.force,
            reason: request.reason,
            skip_steps: request.skip_steps,
            expected_plan: request.expected_plan,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AutoRollBack {
    /// The `startedAt` of the promotion or verification that has failed.
    #[schemars(with = "String")]
    pub since: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// Narrows the answer to one name, alias, tag, version or commit prefix.
    pub freight: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The full name of the other Stage.
    pub with: String,
    /// Its project; by default the same.
    #[serde(rename = "in")]
    pub project: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Only {
    /// By default, all.
    pub name: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// That of an earlier run, to hear also of what has been done between the two.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ran {
    /// The report has what was done from then on, by this run or by the server itself.
    #[schemars(with = "String")]
    pub since: Timestamp,
    #[serde(flatten)]
    pub report: RunReport,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// As it may be shown: with the passwords in any URL masked.
pub fn masked(data: &impl Serialize) -> serde_json::Result<Value> {
    let mut json = serde_json::to_value(data)?;
    each_string(&mut json, &|text| *text = mask_url_passwords(text));
    Ok(json)
}

pub(super) fn each_string(json: &mut Value, change: &impl Fn(&mut String)) {
    match json {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|it| each_string(it, change)),
        Value::Object(map) => map.values_mut().for_each(|it| each_string(it, change)),
        _ => {}
    }
}
