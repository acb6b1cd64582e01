use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::Expression;
use towpath_version::Range;

use super::{Artifact, Declared, Object, Parsed, Pattern, is_default};
use crate::url;

pub type Warehouse = Declared<WarehouseSpec>;
/// The stored half of a Warehouse.
pub type WarehouseState = Object<(), WarehouseStatus>;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WarehouseSpec {
    pub subscriptions: Vec<Subscription>,
    /// How long `run` trusts a discovery.
    #[serde(default, skip_serializing_if = "is_default")]
    pub interval: Option<Parsed<Duration>>,
    #[serde(default)]
    pub freight_creation_policy: FreightCreationPolicy,
    #[serde(default, skip_serializing_if = "is_default")]
    pub freight_creation_criteria: FreightCreationCriteria,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum FreightCreationPolicy {
    #[default]
    #[serde(alias = "")]
    Automatic,
    Manual,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FreightCreationCriteria {
    pub expression: Option<Parsed<Expression>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenSubscription")]
#[schemars(with = "WrittenSubscription")]
pub struct Subscription {
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Git(Box<GitSubscription>),
    Image(ImageSubscription),
    Chart(ChartSubscription),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct WrittenSubscription {
    name: String,
    git: Option<Box<GitSubscription>>,
    image: Option<ImageSubscription>,
    chart: Option<ChartSubscription>,
}

impl TryFrom<WrittenSubscription> for Subscription {
    type Error = &'static str;

    fn try_from(written: WrittenSubscription) -> Result<Self, Self::Error> {
        let source = match (written.git, written.image, written.chart) {
            (Some(git), None, None) => Source::Git(git),
            (None, Some(image), None) => Source::Image(image),
            (None, None, Some(chart)) => Source::Chart(chart),
            _ => return Err("each subscription needs exactly one of `git`, `image` and `chart`"),
        };
        Ok(Self {
            name: written.name,
            source,
        })
    }
}

impl Source {
    /// Equal for two subscriptions to one thing, however they spell it.
    pub fn identity(&self) -> String {
        match self {
            Self::Git(git) => format!("git {}", url::git(&git.repo_url)),
            Self::Image(image) => format!("image {}", url::image(&image.repo_url)),
            Self::Chart(chart) => format!("chart {} {:?}", url::chart(&chart.repo_url), chart.name),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git(git) => write!(f, "git {}", url::without_userinfo(&git.repo_url)),
            Self::Image(image) => write!(f, "image {}", image.repo_url),
            Self::Chart(chart) => {
                write!(f, "chart {}", url::without_userinfo(&chart.repo_url))?;
                chart.name.iter().try_for_each(|name| write!(f, " {name}"))
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GitSubscription {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(default)]
    pub commit_selection_strategy: CommitStrategy,
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub semver_constraint: Option<Parsed<Range>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict_semvers: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_tags_regexes: Vec<Parsed<Regex>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_tags_regexes: Vec<Parsed<Regex>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expression_filter: Option<Parsed<Expression>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub include_paths: Vec<Parsed<Pattern>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude_paths: Vec<Parsed<Pattern>>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    #[serde(default)]
    pub discovery_limit: DiscoveryLimit,
    #[serde(
        default,
        rename = "insecureSkipTLSVerify",
        skip_serializing_if = "is_default"
    )]
    pub insecure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum CommitStrategy {
    #[default]
    #[serde(alias = "")]
    NewestFromBranch,
    NewestTag,
    SemVer,
    Lexical,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImageSubscription {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(default)]
    pub image_selection_strategy: ImageStrategy,
    /// A version range for `SemVer`, and the tag to follow for `Digest`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraint: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict_semvers: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_tags_regexes: Vec<Parsed<Regex>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_tags_regexes: Vec<Parsed<Regex>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub platform: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache_by_tag: bool,
    #[serde(default)]
    pub discovery_limit: DiscoveryLimit,
    #[serde(
        default,
        rename = "insecureSkipTLSVerify",
        skip_serializing_if = "is_default"
    )]
    pub insecure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ImageStrategy {
    #[default]
    #[serde(alias = "")]
    SemVer,
    Lexical,
    NewestBuild,
    Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChartSubscription {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub semver_constraint: Option<Parsed<Range>>,
    #[serde(default)]
    pub discovery_limit: DiscoveryLimit,
    #[serde(
        default,
        rename = "insecureSkipTLSVerify",
        skip_serializing_if = "is_default"
    )]
    pub insecure: bool,
}

/// How many versions a discovery keeps. Zero, as in Kargo, means the default.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DiscoveryLimit(usize);

impl DiscoveryLimit {
    pub fn get(self) -> usize {
        if self.0 == 0 {
            Self::default().0
        } else {
            self.0
        }
    }
}

impl Default for DiscoveryLimit {
    fn default() -> Self {
        Self(20)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WarehouseStatus {
    /// From the last discovery that succeeded, one entry for each subscription.
    pub discovered: Vec<Discovered>,
    pub discovered_at: Option<Timestamp>,
    /// Of the spec that discovery ran with. A changed spec is due at once.
    pub spec_fingerprint: String,
    /// Why the last discovery failed, if it did.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discovered {
    pub subscription: String,
    /// The best first.
    pub versions: Vec<Artifact>,
}
