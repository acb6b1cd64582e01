//! Whether what a promotion asked a cluster to run is running well.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClusterChoice, is_default};

/// A Stage's, as it was last assessed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    pub status: HealthState,
    /// Why it is not Healthy.
    #[serde(skip_serializing_if = "is_default")]
    pub issues: Vec<String>,
    /// None until the checks have been made.
    #[schemars(with = "Option<String>")]
    pub checked_at: Option<Timestamp>,
    /// When it last stopped being Unhealthy.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub unhealthy_until: Option<Timestamp>,
    /// The promotion that it is the health of, and when that ended.
    pub promotion: String,
    #[schemars(with = "String")]
    pub promoted_at: Timestamp,
    /// None after a promotion that failed halfway, since nothing says what should run then.
    pub checks: Vec<HealthCheck>,
}

impl Health {
    /// The last moment up to `now` at which the Stage may have been Unhealthy.
    pub(crate) fn last_unhealthy(&self, now: Timestamp) -> Option<Timestamp> {
        match self.status {
            HealthState::Unhealthy => Some(now),
            _ => self.unhealthy_until,
        }
    }
}

/// Ordered from the best to the worst.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum HealthState {
    Healthy,
    Progressing,
    #[default]
    Unknown,
    Unhealthy,
}

impl fmt::Display for HealthState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// An object that a step has updated, and what it should be running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheck {
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster: ClusterChoice,
    /// Where `cluster` led then. Another server may well have an object of the same name.
    pub server: String,
    pub kind: GitOpsKind,
    pub namespace: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revisions: Vec<DesiredRevision>,
}

impl HealthCheck {
    pub fn is_of_same_object(&self, other: &Self) -> bool {
        (&self.server, self.kind, &self.namespace, &self.name)
            == (&other.server, other.kind, &other.namespace, &other.name)
    }
}

/// Such as `Application argocd/web`.
impl fmt::Display for HealthCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

/// Argo CD's one, and Flux's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum GitOpsKind {
    Application,
    Bucket,
    GitRepository,
    HelmChart,
    HelmRelease,
    HelmRepository,
    Kustomization,
    OCIRepository,
}

impl GitOpsKind {
    pub fn group(self) -> &'static str {
        match self {
            Self::Application => "argoproj.io",
            Self::HelmRelease => "helm.toolkit.fluxcd.io",
            Self::Kustomization => "kustomize.toolkit.fluxcd.io",
            Self::Bucket
            | Self::GitRepository
            | Self::HelmChart
            | Self::HelmRepository
            | Self::OCIRepository => "source.toolkit.fluxcd.io",
        }
    }
}

impl fmt::Display for GitOpsKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DesiredRevision {
    /// A commit, tag, digest or chart version.
    pub revision: String,
    /// The commit of a git tag, if that has had to be looked up.
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// Which of an Application's sources is meant, from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub source: usize,
    /// The repository in which a descendant of the commit does as well. None if only it will do.
    #[serde(skip_serializing_if = "is_default")]
    pub or_later_in: Option<GitRemote>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitRemote {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(rename = "insecureSkipTLSVerify", skip_serializing_if = "is_default")]
    pub insecure: bool,
}
