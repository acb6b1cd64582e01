//! When a Warehouse is due for discovery, and whether that makes Freight.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use towpath_expr::{Expression, Host, Value};

use super::{Reason, is_commit};
use crate::{
    ARTIFACT_FUNCTIONS, Artifact, Discovered, FreightCreationPolicy, FreightSpec, ImageStrategy,
    Source, Warehouse, WarehouseStatus, call_artifact_function,
};

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "reason")]
pub enum NoFreight {
    #[error("its freightCreationPolicy is Manual")]
    Manual,
    #[error("{subscription} has no eligible version")]
    NoVersion { subscription: String },
    #[error("{version} is {cause}")]
    Waiting { version: String, cause: Reason },
    #[error("its freightCreationCriteria are not met by {versions}")]
    CriteriaNotMet { versions: String },
}

/// The Freight of each subscription's best version. The outer error is a fault in the criteria.
pub fn freight_to_create(
    warehouse: &Warehouse,
    discovered: &[Discovered],
    now: Timestamp,
) -> Result<Result<FreightSpec, NoFreight>, String> {
    if warehouse.spec.freight_creation_policy == FreightCreationPolicy::Manual {
        return Ok(Err(NoFreight::Manual));
    }
    if let Some(empty) = discovered.iter().find(|found| found.versions.is_empty()) {
        return Ok(Err(NoFreight::NoVersion {
            subscription: empty.subscription.clone(),
        }));
    }
    let best = discovered
        .iter()
        .filter_map(|found| found.versions.first().cloned());
    let freight = FreightSpec::new(warehouse.name(), best);
    match &warehouse.spec.freight_creation_criteria.expression {
        Some(criteria)
            if !holds(
                criteria,
                &Criteria {
                    freight: &freight,
                    now,
                },
            )? =>
        {
            Ok(Err(NoFreight::CriteriaNotMet {
                versions: freight.summary(),
            }))
        }
        _ => Ok(Ok(freight)),
    }
}

/// Evaluates a filter, which as in Kargo may answer with `0`, `1` or the text of a boolean.
pub fn holds(filter: &Expression, host: &dyn Host) -> Result<bool, String> {
    let answer = filter.evaluate(host).map_err(|error| error.to_string())?;
    match answer.to_text().to_lowercase().as_str() {
        "true" | "t" | "1" => Ok(true),
        "false" | "f" | "0" => Ok(false),
        _ => Err(format!(
            "the expression must give true or false, but gave {}",
            answer.describe()
        )),
    }
}

struct Criteria<'a> {
    freight: &'a FreightSpec,
    now: Timestamp,
}

impl Host for Criteria<'_> {
    fn variable(&self, _: &str) -> Option<Value> {
        None
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        call_artifact_function(function, args, &[self.freight])
    }

    fn names(&self) -> Vec<String> {
        ARTIFACT_FUNCTIONS.names().map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.now
    }
}

/// Tells whether a Warehouse has been edited. To move it to another shard is no edit.
pub fn discovery_fingerprint(warehouse: &Warehouse) -> String {
    let mut spec = warehouse.spec.clone();
    spec.shard.clear();
    super::fingerprint(&spec)
}

/// None if discovery is due whatever the time: with no interval, after a failure, after a change to
/// the spec, and until a head is its best version.
pub fn next_discovery(
    warehouse: &Warehouse,
    status: &WarehouseStatus,
    default_interval: Option<Duration>,
) -> Option<Timestamp> {
    let interval = (warehouse.spec.interval.as_deref().copied()).or(default_interval)?;
    let lags_behind_head = warehouse.spec.git_subscriptions().any(|(position, git)| {
        let best = (status.discovered.get(position)).and_then(|found| found.versions.first());
        (git.head.as_ref()).is_some_and(|head| !best.is_some_and(|it| is_commit(it, &head.commit)))
    });
    let is_outdated = status.error.is_some()
        || lags_behind_head
        || status.spec_fingerprint != discovery_fingerprint(warehouse);
    let last = status.discovered_at.filter(|_| !is_outdated)?;
    Some(last.checked_add(interval).unwrap_or(Timestamp::MAX))
}

/// Whether the best versions have changed by someone's choice: an edit of the Warehouse, or a
/// branch or mutable tag that was moved. Their Freight is then the newest even if it is not new.
/// A tag that merely goes missing is no reason to move Stages back.
pub fn is_deliberate_change(
    warehouse: &Warehouse,
    last: &WarehouseStatus,
    discovered: &[Discovered],
) -> bool {
    // A preview that comes back may find Freight that it had before.
    let mut git = warehouse.spec.git_subscriptions();
    if last.discovered.is_empty() && git.any(|(_, git)| git.head.is_some()) {
        return true;
    }
    let best = |found: &Discovered| found.versions.first().map(Artifact::identity);
    let is_edited = last.spec_fingerprint != discovery_fingerprint(warehouse);
    let follows_pointer = |source: &Source| match source {
        Source::Git(git) => git.commit_selection_strategy.walks_history(),
        Source::Image(image) => image.image_selection_strategy == ImageStrategy::Digest,
        Source::Chart(_) => false,
    };
    (warehouse
        .spec
        .subscriptions
        .iter()
        .zip(discovered)
        .zip(&last.discovered))
    .any(|((subscription, now), before)| {
        best(now) != best(before) && (is_edited || follows_pointer(&subscription.source))
    })
}
