//! Asks a Warehouse's repositories what versions there are, and makes Freight of the best.
//!
//! A failed discovery changes nothing but the error in the Warehouse's status.

mod branches;
mod builds;
mod findings;
mod git;
mod pairing;
mod record;
mod registry;
mod tags;

use std::time::Instant;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::decide::{self, NoFreight, PassedOver, Reason};
use towpath_model::{
    Artifact, Commit, CommitStrategy, Discovered, FreightSpec, Project, Source, Subscription,
    Warehouse, WarehouseStatus,
};
use towpath_net::redact;

pub(crate) use git::commit_by_id;
pub(crate) use pairing::pin_builds;
pub(crate) use registry::image_by_reference;

use crate::{Engine, Error, Event, FreightView, RevisionReport};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refresh {
    pub project: String,
    pub warehouse: String,
    pub subscriptions: Vec<SubscriptionReport>,
    /// Of the best versions, whether or not it is new.
    pub freight: Option<FreightView>,
    pub created: bool,
    /// Why the best versions make no Freight.
    pub no_freight: Option<String>,
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision_config_map: Option<RevisionReport>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SubscriptionReport {
    pub subscription: String,
    /// The best first.
    pub versions: Vec<Artifact>,
    pub passed_over: Vec<PassedOver>,
    /// Those of `passed_over` that will be better than the best once CI has finished with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<PassedOver>,
    /// If the best has outlived its branch: when it was last on one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub last_seen: Option<Timestamp>,
    /// The ids of all the commits that rank above the best, but are not eligible.
    #[serde(skip)]
    ahead: Vec<String>,
}

struct Occasion<'a> {
    project: &'a Project,
    warehouse: &'a Warehouse,
    /// None if the Warehouse has been edited since.
    last: Option<&'a WarehouseStatus>,
    now: Timestamp,
    asked_at: Option<Instant>,
}

impl SubscriptionReport {
    fn pass_over(&mut self, version: impl Into<String>, reason: Reason) {
        self.passed_over.push(PassedOver {
            version: version.into(),
            reason,
        });
    }

    /// Passes over `rest`, which rank below all that have been kept.
    fn outrank(&mut self, rest: impl IntoIterator<Item = String>) {
        let by = self
            .versions
            .first()
            .map(Artifact::version)
            .unwrap_or_default();
        let limit = self.versions.len();
        let reason = Reason::Outranked { by, limit };
        rest.into_iter()
            .for_each(|version| self.pass_over(version, reason.clone()));
    }
}

impl Refresh {
    /// Whether `commit`, which someone has named, ranks above the best of its subscription.
    fn is_behind(&self, commit: &Commit, warehouse: &Warehouse) -> bool {
        warehouse.spec.git_subscriptions().any(|(position, git)| {
            let found = &self.subscriptions[position];
            let Some(Artifact::Commit(best)) = found.versions.first() else {
                return false;
            };
            // Its branch may have been deleted since.
            let is_later = git.commit_selection_strategy == CommitStrategy::NewestFromAnyBranch
                && commit.creator_date > best.creator_date;
            (&commit.repo_url, &commit.subscription_name)
                == (&best.repo_url, &best.subscription_name)
                && (is_later || found.ahead.contains(&commit.id))
        })
    }

    pub(crate) fn discovered(&self) -> Vec<Discovered> {
        discovered(&self.subscriptions)
    }
}

fn discovered(reports: &[SubscriptionReport]) -> Vec<Discovered> {
    let keep = |found: &SubscriptionReport| Discovered {
        subscription: found.subscription.clone(),
        versions: found.versions.clone(),
        last_seen: found.last_seen,
    };
    reports.iter().map(keep).collect()
}

/// The Freight of the best versions, or why they make none. The outer error is a failure to tell.
type Verdict = Result<Result<FreightSpec, NoFreight>, String>;

impl Engine {
    /// Refreshes the Warehouses called `name`, or all. One that fails does not stop the others.
    pub fn refresh(&self, name: Option<&str>) -> Result<Vec<Refresh>, Error> {
        let engine = self.as_of(Some(Instant::now()));
        self.warehouses_called(name)?
            .into_iter()
            .map(|(project, warehouse)| {
                let mut report = engine.refresh_warehouse(project, warehouse)?;
                report.revision_config_map = self.keep_warehouse_revision(project, warehouse)?;
                Ok(report)
            })
            .collect()
    }

    pub(crate) fn refresh_warehouse(
        &self,
        project: &Project,
        warehouse: &Warehouse,
    ) -> Result<Refresh, Error> {
        let mut report = Refresh {
            project: project.name().to_owned(),
            warehouse: warehouse.name().to_owned(),
            ..Refresh::default()
        };
        let now = self.runtime.clock.now();
        let last = self.last_discovery(warehouse)?;
        let verdict;
        (report.subscriptions, verdict) = self.look(project, warehouse, &last, now);
        match verdict {
            Ok(Ok(spec)) => {
                let renew = decide::is_deliberate_change(warehouse, &last, &report.discovered());
                let is_ahead = |commit: &Commit| report.is_behind(commit, warehouse);
                let (freight, created) =
                    self.store_newest_freight(project, spec, renew, &is_ahead)?;
                (report.freight, report.created) = (Some(FreightView::of(&freight)), created);
            }
            Ok(Err(reason)) => report.no_freight = Some(reason.to_string()),
            Err(error) => report.error = Some(error),
        }

        self.record_discovery(warehouse, &report, now)?;
        Ok(report)
    }

    /// The half of a refresh that stores nothing.
    pub(crate) fn look(
        &self,
        project: &Project,
        warehouse: &Warehouse,
        last: &WarehouseStatus,
        now: Timestamp,
    ) -> (Vec<SubscriptionReport>, Verdict) {
        let is_unedited = last.spec_fingerprint == decide::discovery_fingerprint(warehouse);
        let occasion = Occasion {
            project,
            warehouse,
            last: is_unedited.then_some(last),
            now,
            asked_at: self.runtime.asked_at,
        };
        let found = match self.discover_all(&occasion) {
            Ok(found) => found,
            Err(error) => return (Vec::new(), Err(redact(&error))),
        };
        let mut verdict = decide::freight_to_create(warehouse, &discovered(&found), now)
            .map_err(|error| redact(&format!("freightCreationCriteria: {error}")));
        let mut empty = found.iter().filter(|it| it.versions.is_empty());
        if let Ok(Err(reason @ NoFreight::NoVersion { .. })) = &mut verdict
            && let Some(first) = empty.find_map(|it| it.waiting.first())
        {
            *reason = NoFreight::Waiting {
                version: first.short().to_owned(),
                cause: first.reason.clone(),
            };
        }
        (found, verdict)
    }

    fn discover_all(&self, occasion: &Occasion<'_>) -> Result<Vec<SubscriptionReport>, String> {
        let subscriptions = &occasion.warehouse.spec.subscriptions;
        let mut found = Vec::new();
        for position in 0..subscriptions.len() {
            found.extend(self.discover(position, occasion)?);
        }
        found.sort_by_key(|(position, _)| *position);
        let labelled = |(position, report): (usize, _)| SubscriptionReport {
            subscription: subscriptions[position].source.to_string(),
            ..report
        };
        Ok(found.into_iter().map(labelled).collect())
    }

    /// Each report comes with its subscription's position. A `MatchCommit` image has none of its
    /// own, as it is discovered with its commits.
    fn discover(
        &self,
        position: usize,
        occasion: &Occasion<'_>,
    ) -> Result<Vec<(usize, SubscriptionReport)>, String> {
        let spec = &occasion.warehouse.spec;
        let Subscription { name, source } = &spec.subscriptions[position];
        (self.runtime.observe)(Event::Discovering {
            warehouse: occasion.warehouse.name(),
            subscription: &source.to_string(),
        });
        let access = self.runtime.access(occasion.project);
        let alone = |report| vec![(position, report)];
        let found = match source {
            Source::Git(git) => git::discover(&access, git, position, occasion),
            Source::Image(image) if spec.built_from(image).is_some() => Ok(Vec::new()),
            Source::Image(image) => registry::discover_images(&access, image, name).map(alone),
            Source::Chart(chart) => registry::discover_charts(&access, chart, name).map(alone),
        };
        found.map_err(|error| access.naming_secret(error))
    }
}
