//! Previews: a Stage for each open pull request or matching branch.
//!
//! The manifests give only their pattern. Which exist is in the store, and from both each command
//! makes their Warehouses and Stages anew.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BranchGlob, GitSubscription, Parsed, PipelineStage, Stage, Step, is_default};

/// On a preview's Warehouse, Stage and Freight.
pub const PREVIEW_LABEL: &str = "towpath.dev/preview";

pub fn preview_label() -> (String, String) {
    (PREVIEW_LABEL.to_owned(), "true".to_owned())
}

/// A Pipeline's `previews`. Loading decodes the two halves apart.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PreviewsBlock {
    #[serde(flatten)]
    pub rules: PreviewRules,
    #[serde(flatten)]
    pub stage: PipelineStage,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PreviewRules {
    /// Preview open pull requests.
    pub pull_requests: Option<PullRequestRules>,
    /// Or the branches that match one of these globs.
    pub branches: Vec<Parsed<BranchGlob>>,
    /// The address of the git subscription to follow, if there are several.
    pub commit_from: Option<String>,
    /// The most previews at one time; 10 by default.
    pub max: usize,
    /// How long a preview lasts after the last push, such as `72h`; by default for ever.
    pub ttl: Option<Parsed<Duration>>,
    /// Where a preview can be seen. It may read `vars`.
    pub url: Option<String>,
    /// The steps that remove a preview.
    pub teardown: Option<Vec<Step>>,
}

impl PreviewRules {
    pub(crate) const KEYS: [&str; 7] = [
        "pullRequests",
        "branches",
        "commitFrom",
        "max",
        "ttl",
        "url",
        "teardown",
    ];
}

impl Default for PreviewRules {
    fn default() -> Self {
        Self {
            pull_requests: None,
            branches: Vec::new(),
            commit_from: None,
            max: 10,
            ttl: None,
            url: None,
            teardown: None,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PullRequestRules {
    /// Only those that have all of these labels.
    pub labels: Vec<String>,
    /// Also those from forks, whose code anyone may have written.
    pub forks: bool,
    /// Keep a comment on each with its preview's status; true by default.
    pub comment: Option<bool>,
}

/// What a Pipeline's previews are made from.
#[derive(Clone, Debug)]
pub struct PreviewPattern {
    pub rules: PreviewRules,
    /// The subscription whose branches or pull requests they follow.
    pub git: GitSubscription,
    pub(crate) stage: Stage,
    pub(crate) teardown: Vec<Step>,
}

/// Stored under the name of its Stage and Warehouse.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PreviewStatus {
    pub pipeline: String,
    #[serde(flatten)]
    pub subject: PreviewSubject,
    pub opened_at: Timestamp,
    /// When its commit was first seen.
    pub pushed_at: Timestamp,
    /// Once set, it stays until the teardown has run.
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    /// Its record stays for the sake of its comment, or of the push that ends its expiry.
    #[serde(rename = "removed", skip_serializing_if = "is_default")]
    pub is_removed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub comment: Option<PostedComment>,
}

impl PreviewStatus {
    pub fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// Removed, and not just waiting for a push.
    pub fn is_over(&self) -> bool {
        self.is_removed && self.ending != Some(Ending::Expired)
    }
}

/// A branch or pull request. Whoever can push chooses its texts, so they are never evaluated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PreviewSubject {
    pub branch: String,
    pub commit: String,
    #[serde(skip_serializing_if = "is_default")]
    pub number: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// The branch that a pull request is to be merged into.
    #[serde(skip_serializing_if = "is_default")]
    pub base: Option<String>,
}

impl PreviewSubject {
    /// A DNS label of at most 32 characters.
    ///
    /// That of a branch always ends in a digest, so that a branch called `prod` or `pr-1` cannot
    /// take another's place.
    pub(crate) fn slug(&self) -> String {
        if let Some(number) = self.number {
            return format!("pr-{number}");
        }
        let lower = self.branch.to_ascii_lowercase();
        let words = lower.split(|it: char| !it.is_ascii_alphanumeric());
        let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if !words
            .first()
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
        {
            words.insert(0, "b");
        }
        let start = format!("{:.23}", words.join("-"));
        let digest = crate::decide::fingerprint(&self.branch);
        format!("{}-{digest:.8}", start.trim_end_matches('-'))
    }

    pub(crate) fn could_have_slug(slug: &str) -> bool {
        slug.rsplit_once('-').is_some_and(|(start, end)| {
            (start == "pr" && end.parse::<u64>().is_ok())
                || (end.len() == 8 && end.bytes().all(|it| it.is_ascii_hexdigit()))
        })
    }

    /// Whether both are one pull request or branch, at whichever commits.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.number == other.number && (self.number.is_some() || self.branch == other.branch)
    }

    pub fn name_in(&self, pipeline: &str) -> String {
        format!("{pipeline}-{}", self.slug())
    }
}

impl fmt::Display for PreviewSubject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(f, "#{number}"),
            None => f.write_str(&self.branch),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Closed, merged or deleted, or no longer selected.
    Closed,
    Expired,
    /// `max` has been lowered.
    OverMax,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Closed => "the pull request is closed, or has lost its label",
            Self::Expired => "it expired; a push brings it back",
            Self::OverMax => "there are more previews than allowed",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostedComment {
    pub id: String,
    /// Of its text.
    pub fingerprint: String,
}
