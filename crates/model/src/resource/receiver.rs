//! Webhook receivers: who may tell a server that something has happened.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::{Expression, Template};

use super::{Operator, Parsed, SecretReference, is_default};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenReceiver")]
#[schemars(with = "WrittenReceiver")]
pub struct WebhookReceiver {
    pub name: String,
    #[serde(flatten)]
    pub sender: WebhookSender,
}

impl WebhookReceiver {
    /// In bytes. A receiver's URL is a plain digest of its secret and of names that are no secret.
    pub const SHORTEST_SECRET: usize = 16;
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WebhookSender {
    Artifactory(ArtifactoryReceiver),
    Azure(PlainReceiver),
    Bitbucket(PlainReceiver),
    DockerHub(PlainReceiver),
    Generic(GenericReceiver),
    Gitea(PlainReceiver),
    GitHub(PlainReceiver),
    GitLab(PlainReceiver),
    Harbor(PlainReceiver),
    Quay(PlainReceiver),
}

/// A name, and exactly one sender.
#[derive(Deserialize, JsonSchema)]
struct WrittenReceiver {
    name: String,
    artifactory: Option<ArtifactoryReceiver>,
    azure: Option<PlainReceiver>,
    bitbucket: Option<PlainReceiver>,
    dockerhub: Option<PlainReceiver>,
    generic: Option<GenericReceiver>,
    gitea: Option<PlainReceiver>,
    github: Option<PlainReceiver>,
    gitlab: Option<PlainReceiver>,
    harbor: Option<PlainReceiver>,
    quay: Option<PlainReceiver>,
}

impl TryFrom<WrittenReceiver> for WebhookReceiver {
    type Error = &'static str;

    fn try_from(written: WrittenReceiver) -> Result<Self, Self::Error> {
        let senders = [
            written.artifactory.map(WebhookSender::Artifactory),
            written.azure.map(WebhookSender::Azure),
            written.bitbucket.map(WebhookSender::Bitbucket),
            written.dockerhub.map(WebhookSender::DockerHub),
            written.generic.map(WebhookSender::Generic),
            written.gitea.map(WebhookSender::Gitea),
            written.github.map(WebhookSender::GitHub),
            written.gitlab.map(WebhookSender::GitLab),
            written.harbor.map(WebhookSender::Harbor),
            written.quay.map(WebhookSender::Quay),
        ];
        let mut senders = senders.into_iter().flatten();
        match (written.name, senders.next(), senders.next()) {
            (name, Some(sender), None) => Ok(Self { name, sender }),
            _ => Err(
                "each receiver needs exactly one of artifactory, azure, bitbucket, dockerhub, \
                 generic, gitea, github, gitlab, harbor and quay",
            ),
        }
    }
}

impl WebhookSender {
    /// As manifests and URLs spell it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Artifactory(_) => "artifactory",
            Self::Azure(_) => "azure",
            Self::Bitbucket(_) => "bitbucket",
            Self::DockerHub(_) => "dockerhub",
            Self::Generic(_) => "generic",
            Self::Gitea(_) => "gitea",
            Self::GitHub(_) => "github",
            Self::GitLab(_) => "gitlab",
            Self::Harbor(_) => "harbor",
            Self::Quay(_) => "quay",
        }
    }

    pub(crate) fn secret_name(&self) -> &str {
        match self {
            Self::Artifactory(it) => &it.secret_ref.name,
            Self::Generic(it) => &it.secret_ref.name,
            Self::Azure(it)
            | Self::Bitbucket(it)
            | Self::DockerHub(it)
            | Self::Gitea(it)
            | Self::GitHub(it)
            | Self::GitLab(it)
            | Self::Harbor(it)
            | Self::Quay(it) => &it.secret_ref.name,
        }
    }

    pub(crate) fn secret_key(&self) -> &'static str {
        match self {
            Self::Artifactory(_) | Self::GitLab(_) => "secret-token",
            Self::Harbor(_) => "auth-header",
            _ => "secret",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlainReceiver {
    /// Its key is `secret-token` for GitLab, `auth-header` for Harbor, and otherwise `secret`.
    pub secret_ref: SecretReference,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactoryReceiver {
    /// Its key is `secret-token`.
    pub secret_ref: SecretReference,
    /// The virtual repository that Warehouses subscribe to, in place of the one pushed to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub virtual_repo_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GenericReceiver {
    /// Its key is `secret`.
    pub secret_ref: SecretReference,
    #[serde(default)]
    pub actions: Vec<WebhookAction>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookAction {
    pub action: WebhookVerb,
    /// What a request must satisfy, written without `${{ }}`. By default any does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when_expression: Option<Parsed<Expression>>,
    /// What the action's other expressions read as `params`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Parsed<Template>>,
    /// It acts on all that any of these selects.
    #[serde(default)]
    pub target_selection_criteria: Vec<WebhookTarget>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum WebhookVerb {
    /// A Warehouse looks for new versions, and an unfinished Promotion is taken up.
    Refresh,
}

/// All that it gives must match.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookTarget {
    pub kind: WebhookTargetKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<Parsed<Template>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label_selector: TargetLabels,
    #[serde(default, skip_serializing_if = "is_default")]
    pub index_selector: TargetIndices,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum WebhookTargetKind {
    Warehouse,
    Promotion,
}

/// A label selector whose values may hold expressions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TargetLabels {
    #[serde(skip_serializing_if = "is_default")]
    pub match_labels: BTreeMap<String, Parsed<Template>>,
    #[serde(skip_serializing_if = "is_default")]
    pub match_expressions: Vec<TargetRequirement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TargetRequirement {
    pub key: String,
    pub operator: Operator,
    #[serde(default)]
    pub values: Vec<Parsed<Template>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TargetIndices {
    pub match_indices: Vec<IndexRequirement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IndexRequirement {
    pub key: IndexKey,
    pub operator: IndexOperator,
    pub value: Parsed<Template>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum IndexKey {
    /// The repositories that a Warehouse subscribes to.
    #[serde(rename = "subscribedURLs")]
    SubscribedUrls,
    /// Kargo accepts it, but no Warehouse has any.
    #[serde(rename = "receiverPaths")]
    ReceiverPaths,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum IndexOperator {
    Equals,
    NotEquals,
}
