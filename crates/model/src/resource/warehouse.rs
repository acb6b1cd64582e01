use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::Expression;

use super::{
    Artifact, Declared, GitSubscription, ImageStrategy, ImageSubscription, Parsed,
    RevisionConfigMap, Source, Subscription, is_default,
};
use crate::url;

pub type Warehouse = Declared<WarehouseSpec>;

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
    /// A ConfigMap to keep filled with the revision variables of its newest Freight.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision_config_map: Option<RevisionConfigMap>,
    /// The shard whose controllers see to it; by default that of its label `towpath.dev/shard`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shard: String,
}

impl WarehouseSpec {
    /// The git subscriptions, each with its position.
    pub fn git_subscriptions(&self) -> impl Iterator<Item = (usize, &GitSubscription)> {
        (self.subscriptions.iter().enumerate()).filter_map(|(position, it)| match &it.source {
            Source::Git(git) => Some((position, &**git)),
            _ => None,
        })
    }

    /// The git subscription whose commits a `MatchCommit` image is built from.
    pub fn built_from(&self, image: &ImageSubscription) -> Option<(usize, &GitSubscription)> {
        if image.image_selection_strategy != ImageStrategy::MatchCommit {
            return None;
        }
        let wanted = image.commit_from.as_deref().map(url::git);
        let mut fitting = self.git_subscriptions().filter(|(_, git)| {
            (wanted.as_ref()).is_none_or(|wanted| *wanted == url::git(&git.repo_url))
        });
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// The images that are built from the git subscription at `position`, each with its own.
    pub fn images_of(&self, position: usize) -> impl Iterator<Item = (usize, &ImageSubscription)> {
        (self.subscriptions.iter().enumerate()).filter_map(move |(own, it)| match &it.source {
            Source::Image(image) if self.built_from(image)?.0 == position => Some((own, image)),
            _ => None,
        })
    }

    /// The positions of the subscriptions whose versions go together: `position`, then its images.
    pub fn group(&self, position: usize) -> Vec<usize> {
        let images = self.images_of(position).map(|(own, _)| own);
        [position].into_iter().chain(images).collect()
    }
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
#[serde(rename_all = "camelCase")]
pub struct Discovered {
    pub subscription: String,
    /// The best first. Those of a `MatchCommit` image are in step with their commits.
    pub versions: Vec<Artifact>,
    /// If the best has outlived its branch: when it was last on one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_seen: Option<Timestamp>,
}
