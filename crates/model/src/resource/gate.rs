//! What stands between Freight and a Stage besides its upstream: windows, approvals and pauses.

use std::sync::OnceLock;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Selector, is_default};
use crate::calendar::Schedule;
use crate::data::{FieldPath, Problem};

/// A time during which promotions are allowed, or denied.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PromotionWindow {
    /// For messages.
    pub name: String,
    /// By default all Stages.
    #[serde(skip_serializing_if = "is_default")]
    pub stage_selector: Selector,
    #[serde(skip_serializing_if = "is_default")]
    pub project_selector: Selector,
    pub kind: Option<WindowKind>,
    /// The start of the first occurrence, such as `TZID=Europe/Paris:20300107T090000`.
    #[serde(skip_serializing_if = "is_default")]
    dtstart: String,
    /// Its end; by default in the same zone.
    #[serde(skip_serializing_if = "is_default")]
    dtend: String,
    /// How it repeats, such as `FREQ=WEEKLY;BYDAY=MO,TU,WE,TH`.
    #[serde(skip_serializing_if = "is_default")]
    rrule: String,
    #[serde(skip)]
    schedule: OnceLock<Result<Schedule, Problem>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum WindowKind {
    Allow,
    Deny,
}

impl PartialEq for PromotionWindow {
    /// The schedule follows from the rest.
    fn eq(&self, other: &Self) -> bool {
        let Self {
            name,
            stage_selector,
            project_selector,
            kind,
            dtstart,
            dtend,
            rrule,
            schedule: _,
        } = self;
        (name, kind) == (&other.name, &other.kind)
            && (stage_selector, project_selector)
                == (&other.stage_selector, &other.project_selector)
            && (dtstart, dtend, rrule) == (&other.dtstart, &other.dtend, &other.rrule)
    }
}

impl PromotionWindow {
    /// A faulty window still loads, so that it shuts only the Stages that it selects.
    pub(crate) fn schedule(&self) -> Result<&Schedule, &Problem> {
        let parse = || {
            let fault = |message| Err(Problem::new(&FieldPath::default(), message));
            let is_endless = self.dtstart.is_empty() || self.dtend.is_empty();
            match self.kind {
                None => fault("it needs a `kind`: Allow or Deny"),
                Some(WindowKind::Allow) if is_endless => fault("it needs `dtstart` and `dtend`"),
                Some(_) => Schedule::parse(&self.dtstart, &self.dtend, &self.rrule),
            }
        };
        self.schedule.get_or_init(parse).as_ref()
    }
}

/// One person's consent to one Freight in one Stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub actor: String,
    #[schemars(with = "String")]
    pub approved_at: Timestamp,
    /// Fixed when it is given, so that no later edit of the manifests can widen it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skips_upstream: bool,
}

impl Approval {
    /// People are told apart by the address in `Name <address>`, whatever its letter case.
    pub fn is_by(&self, actor: &str) -> bool {
        let address = |actor: &str| actor.rsplit('<').next().map(str::to_lowercase);
        address(&self.actor) == address(actor)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pause {
    pub actor: String,
    #[schemars(with = "String")]
    pub since: Timestamp,
    /// The reason.
    pub message: String,
}

/// A request that a promotion end, for whoever is running it or next takes it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abort {
    pub promotion: String,
    pub freight: String,
    pub actor: String,
}
