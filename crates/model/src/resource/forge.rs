//! What manifests say about forges.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::short_or_in_full;
use crate::data::{self, Data, FieldPath, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GitProvider {
    Azure,
    Bitbucket,
    #[serde(alias = "forgejo")]
    Gitea,
    Github,
    Gitlab,
}

/// A Pipeline's `pullRequest`: written as a boolean, or as the settings of one that is wanted.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Data")]
pub struct WantsPullRequest(pub bool);

/// Only checked here. The steps are given each field as it is written.
#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct PullRequestSettings {
    /// The kind of forge, where that cannot be found out.
    provider: Option<GitProvider>,
    /// By default the commit's subject.
    title: Option<String>,
    /// By default the versions, the commits between them and what changed.
    description: Option<String>,
    /// A list of labels to add.
    labels: Option<Data>,
}

short_or_in_full!(WantsPullRequest, "boolean", PullRequestSettings);

impl TryFrom<Data> for WantsPullRequest {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        let path = FieldPath::of("pullRequest");
        match written {
            Data::Bool(is_wanted) => Ok(Self(is_wanted)),
            Data::Map(_) => {
                (data::decode(&written, &path).strictly()).map(|_: PullRequestSettings| Self(true))
            }
            _ => Err(Problem::new(&path, "expected true, false or a map")),
        }
    }
}
