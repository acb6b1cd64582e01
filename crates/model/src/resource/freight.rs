use std::collections::BTreeMap;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::{Approval, Health, Labels, Metadata, Object, VerificationPhase, is_default};
use crate::url;

pub type Freight = Object<FreightSpec, FreightStatus>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FreightSpec {
    #[serde(default)]
    pub alias: String,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commits: Vec<Commit>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<Image>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub charts: Vec<Chart>,
    /// Orders a Warehouse's Freight: the latest is the newest.
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub discovered_at: Option<Timestamp>,
    /// Put together because someone named it, and so not offered straight from the Warehouse:
    /// planning an odd version must not get it promoted.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub assembled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    #[serde(default)]
    pub kind: OriginKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum OriginKind {
    #[default]
    Warehouse,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag: String,
    /// The first line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub author: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub committer: String,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub creator_date: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subscription_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: Labels,
    /// When it was built, by its own account.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub created_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subscription_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    /// Empty in an OCI registry, where the address names the chart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    pub version: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subscription_name: String,
}

/// One version of one thing that a Warehouse watches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Artifact {
    Commit(Commit),
    Image(Image),
    Chart(Chart),
}

impl Artifact {
    pub fn repo_url(&self) -> &str {
        match self {
            Self::Commit(Commit { repo_url, .. })
            | Self::Image(Image { repo_url, .. })
            | Self::Chart(Chart { repo_url, .. }) => repo_url,
        }
    }

    /// What people call this version.
    pub fn version(&self) -> String {
        match self {
            Self::Commit(commit) if commit.tag.is_empty() => commit.id.chars().take(7).collect(),
            Self::Commit(commit) => commit.tag.clone(),
            Self::Image(image) if image.tag.is_empty() => image.digest.chars().take(19).collect(),
            Self::Image(image) => image.tag.clone(),
            Self::Chart(chart) => chart.version.clone(),
        }
    }

    /// Equal for the same version of the same thing. These are the parts that Kargo hashes.
    pub fn identity(&self) -> String {
        let parts = match self {
            Self::Commit(commit) => [
                url::git(&commit.repo_url),
                commit.tag.clone(),
                commit.id.clone(),
                commit.subscription_name.clone(),
            ]
            .to_vec(),
            Self::Image(image) => vec![
                format!("{}:{}@{}", image.repo_url, image.tag, image.digest),
                image.subscription_name.clone(),
            ],
            Self::Chart(chart) => {
                let place = format!("{}/{}", url::chart(&chart.repo_url), chart.name);
                let place = place.trim_end_matches('/').replacen("://", ":/", 1);
                vec![
                    place,
                    chart.version.clone(),
                    chart.subscription_name.clone(),
                ]
            }
        };
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(":")
    }
}

/// The short form, such as `guestbook:1.2.0` or `deploy@4f2a9c1`.
impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, separator) = match self {
            Self::Commit(commit) => (url::git(&commit.repo_url), '@'),
            Self::Image(image) => (url::image(&image.repo_url), ':'),
            Self::Chart(chart) if chart.name.is_empty() => (url::chart(&chart.repo_url), ':'),
            Self::Chart(chart) => (chart.name.clone(), ':'),
        };
        write!(
            f,
            "{}{separator}{}",
            place.rsplit('/').next().unwrap_or(&place),
            self.version()
        )
    }
}

impl FreightSpec {
    pub fn new(warehouse: &str, artifacts: impl IntoIterator<Item = Artifact>) -> Self {
        let origin = Origin {
            kind: OriginKind::Warehouse,
            name: warehouse.to_owned(),
        };
        let mut spec = Self {
            origin,
            ..Self::default()
        };
        for artifact in artifacts {
            match artifact {
                Artifact::Commit(commit) => spec.commits.push(commit),
                Artifact::Image(image) => spec.images.push(image),
                Artifact::Chart(chart) => spec.charts.push(chart),
            }
        }
        spec
    }

    pub fn artifacts(&self) -> impl Iterator<Item = Artifact> {
        (self.images.iter().cloned().map(Artifact::Image))
            .chain(self.charts.iter().cloned().map(Artifact::Chart))
            .chain(self.commits.iter().cloned().map(Artifact::Commit))
    }

    /// The Freight's name: the same wherever and whenever these versions are found.
    pub fn fingerprint(&self) -> String {
        let mut parts: Vec<_> = self
            .artifacts()
            .map(|artifact| artifact.identity())
            .collect();
        parts.sort();
        hex::encode(Sha1::digest(format!(
            "Warehouse/{}:{}",
            self.origin.name,
            parts.join("|")
        )))
    }

    /// The versions in a line, such as `guestbook:1.2.0, deploy@4f2a9c1`.
    pub fn summary(&self) -> String {
        self.artifacts()
            .map(|artifact| artifact.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Freight {
    pub fn warehouse(&self) -> &str {
        &self.spec.origin.name
    }

    /// Sorts older Freight first, and ties the same way every time.
    pub fn recency(&self) -> (Option<Timestamp>, &str) {
        (self.spec.discovered_at, self.name())
    }
}

/// How messages name Freight: `brisk-otter (guestbook:1.2.0)`.
impl fmt::Display for Freight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.spec.alias, self.spec.summary())
    }
}

/// Its maps are keyed by Stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FreightStatus {
    pub currently_in: BTreeMap<String, Stay>,
    pub verified_in: BTreeMap<String, Verified>,
    #[serde(skip_serializing_if = "is_default")]
    pub approvals: BTreeMap<String, Vec<Approval>>,
    /// How a verification ended that it did not pass.
    #[serde(skip_serializing_if = "is_default")]
    pub unverified_in: BTreeMap<String, VerificationPhase>,
    /// By the keys that steps have set.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Metadata,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verified {
    pub verified_at: Timestamp,
    /// The longest stay that has ended.
    #[serde(default, skip_serializing_if = "SignedDuration::is_zero")]
    pub longest_soak: SignedDuration,
}

impl Verified {
    /// Soaking begins when the Freight is both there and verified, and anew after the Stage has
    /// been Unhealthy.
    pub(crate) fn soaking_since(
        &self,
        stay: &Stay,
        health: Option<&Health>,
        now: Timestamp,
    ) -> Timestamp {
        let unhealthy = health.and_then(|it| it.last_unhealthy(now));
        (stay.since.max(self.verified_at)).max(unhealthy.unwrap_or(Timestamp::MIN))
    }
}
