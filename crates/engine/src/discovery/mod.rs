//! Asks a Warehouse's repositories what versions there are, and makes Freight of the best.
//!
//! A failed discovery changes nothing but the error in the Warehouse's status.

mod git;
mod registry;

use jiff::Timestamp;
use serde::Serialize;
use towpath_model::decide::{self, NoFreight, PassedOver, Reason};
use towpath_model::{
    Artifact, Discovered, FreightSpec, Project, Source, Subscription, Warehouse, WarehouseStatus,
};
use towpath_net::redact;

pub(crate) use git::commit_by_id;
pub(crate) use registry::image_by_reference;

use crate::{Engine, Error, Event, FreightView};

#[derive(Clone, Debug, Default, Serialize)]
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
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubscriptionReport {
    pub subscription: String,
    /// The best first.
    pub versions: Vec<Artifact>,
    pub passed_over: Vec<PassedOver>,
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
    pub(crate) fn discovered(&self) -> Vec<Discovered> {
        discovered(&self.subscriptions)
    }
}

fn discovered(reports: &[SubscriptionReport]) -> Vec<Discovered> {
    let keep = |found: &SubscriptionReport| Discovered {
        subscription: found.subscription.clone(),
        versions: found.versions.clone(),
    };
    reports.iter().map(keep).collect()
}

/// The Freight of the best versions, or why they make none. The outer error is a failure to tell.
type Verdict = Result<Result<FreightSpec, NoFreight>, String>;

impl Engine {
    /// Refreshes the Warehouses called `name`, or all. One that fails does not stop the others.
    pub fn refresh(&self, name: Option<&str>) -> Result<Vec<Refresh>, Error> {
        let all = || {
            self.runtime
                .projects()
                .flat_map(|project| project.warehouses.values().map(move |w| (project, w)))
        };
        let chosen: Vec<_> = all()
            .filter(|(_, warehouse)| name.is_none_or(|name| name == warehouse.name()))
            .collect();
        if let (Some(name), []) = (name, chosen.as_slice()) {
            return Err(Error::unknown(
                "Warehouse",
                name,
                all().map(|(_, warehouse)| warehouse.name()),
            ));
        }
        chosen
            .into_iter()
            .map(|(project, warehouse)| self.refresh_warehouse(project, warehouse))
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
        let verdict;
        (report.subscriptions, verdict) = self.look(project, warehouse, now);
        match verdict {
            Ok(Ok(spec)) => {
                let last = self
                    .stored::<WarehouseStatus>(project.name())
                    .get(warehouse.name())?
                    .unwrap_or_default();
                let renew =
                    decide::is_deliberate_change(warehouse, &last.status, &report.discovered());
                let (freight, created) = self.store_newest_freight(project, spec, renew)?;
                (report.freight, report.created) = (Some(FreightView::of(&freight)), created);
            }
            Ok(Err(reason)) => report.no_freight = Some(reason.to_string()),
            Err(error) => report.error = Some(error),
        }

        self.stored(project.name()).set_status(
            warehouse.name(),
            |status: &mut WarehouseStatus| {
                status.error.clone_from(&report.error);
                if report.error.is_none() {
                    status.discovered = report.discovered();
                    status.discovered_at = Some(now);
                    status.spec_fingerprint = decide::fingerprint(&warehouse.spec);
                }
            },
        )?;
        Ok(report)
    }

    /// The half of a refresh that stores nothing.
    pub(crate) fn look(
        &self,
        project: &Project,
        warehouse: &Warehouse,
        now: Timestamp,
    ) -> (Vec<SubscriptionReport>, Verdict) {
        let found = (warehouse.spec.subscriptions.iter())
            .map(|subscription| self.discover(project, warehouse, subscription));
        match found.collect::<Result<Vec<_>, _>>() {
            Ok(found) => {
                let verdict = decide::freight_to_create(warehouse, &discovered(&found), now)
                    .map_err(|error| redact(&format!("freightCreationCriteria: {error}")));
                (found, verdict)
            }
            Err(error) => (Vec::new(), Err(redact(&error))),
        }
    }

    fn discover(
        &self,
        project: &Project,
        warehouse: &Warehouse,
        subscription: &Subscription,
    ) -> Result<SubscriptionReport, String> {
        let (label, name) = (subscription.source.to_string(), &subscription.name);
        (self.runtime.observe)(Event::Discovering {
            warehouse: warehouse.name(),
            subscription: &label,
        });
        let access = self.runtime.access(project);
        let found = match &subscription.source {
            Source::Git(git) => git::discover(
                &access,
                git,
                name,
                project,
                warehouse,
                self.runtime.clock.now(),
            ),
            Source::Image(image) => registry::discover_images(&access, image, name),
            Source::Chart(chart) => registry::discover_charts(&access, chart, name),
        };
        Ok(SubscriptionReport {
            subscription: label,
            ..found.map_err(|error| access.naming_secret(error))?
        })
    }
}
