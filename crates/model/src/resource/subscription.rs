//! What a Warehouse watches: git repositories, images and charts.

use std::fmt;

use jiff::Timestamp;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::Expression;
use towpath_version::Range;

use super::{BranchGlob, GitProvider, Parsed, Pattern, TagTemplate, is_default};
use crate::url;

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
    /// Globs, for `NewestFromAnyBranch` and `NewestBranch`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branches: Vec<Parsed<BranchGlob>>,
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
    /// The names of the forge's checks that a commit must have passed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require_checks: Vec<String>,
    /// The kind of forge that has those checks, where that cannot be found out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider: Option<GitProvider>,
    #[serde(default)]
    pub discovery_limit: DiscoveryLimit,
    #[serde(
        default,
        rename = "insecureSkipTLSVerify",
        skip_serializing_if = "is_default"
    )]
    pub insecure: bool,
    /// Set by [`Self::following`], and never in a manifest.
    #[serde(skip)]
    pub head: Option<Head>,
}

/// The tip of a branch or pull request. Its commits are that tip, and those behind it that `base`
/// lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub commit: String,
    /// Only shown: it may be in a fork.
    pub branch: String,
    /// None is the default branch.
    pub base: Option<String>,
}

impl GitSubscription {
    /// The same filters and checks, on the commits of `head`.
    #[must_use]
    pub fn following(&self, head: Head) -> Self {
        // With tags, the filter speaks of tags and `since` has no effect.
        let has_commit_filters = self.commit_selection_strategy.walks_history();
        Self {
            commit_selection_strategy: CommitStrategy::NewestFromBranch,
            branch: None,
            branches: Vec::new(),
            semver_constraint: None,
            strict_semvers: None,
            allow_tags_regexes: Vec::new(),
            ignore_tags_regexes: Vec::new(),
            expression_filter: (self.expression_filter.clone()).filter(|_| has_commit_filters),
            since: self.since.filter(|_| has_commit_filters),
            head: Some(head),
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum CommitStrategy {
    #[default]
    #[serde(alias = "")]
    NewestFromBranch,
    NewestFromAnyBranch,
    NewestBranch,
    NewestTag,
    SemVer,
    Lexical,
}

impl CommitStrategy {
    /// Otherwise it goes by tags.
    pub fn walks_history(self) -> bool {
        self == Self::NewestFromBranch || self.follows_many_branches()
    }

    pub fn follows_many_branches(self) -> bool {
        matches!(self, Self::NewestFromAnyBranch | Self::NewestBranch)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImageSubscription {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    /// The repository that the image is built from, for the web page to link to.
    #[serde(rename = "gitRepoURL", default, skip_serializing_if = "is_default")]
    pub git_repo_url: Option<String>,
    #[serde(default)]
    pub image_selection_strategy: ImageStrategy,
    /// A version range for `SemVer`, and the tag to follow for `Digest`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraint: Option<String>,
    /// For `MatchCommit`: the tag of a commit's image, such as `sha-${GIT_SHA::7}`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag_template: Option<Parsed<TagTemplate>>,
    /// For `MatchCommit`: the `repoURL` of the git subscription, if there are several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit_from: Option<String>,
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
    MatchCommit,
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
