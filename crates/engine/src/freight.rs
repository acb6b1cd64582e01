//! Stores Freight. Its name is its content's, so storing it twice is harmless.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::decide;
use towpath_model::{
    ALIAS_LABEL, Commit, Discovered, Freight, FreightSpec, FreightStatus, Labels, Meta, Project,
};

use crate::{Engine, Error, Occurrence};

/// On Freight that a step has renamed: its alias before. A manifest that still gives that one is
/// older news than the step.
const FIRST_ALIAS: &str = "towpath.dev/first-alias";

/// Freight as reports show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FreightView {
    pub name: String,
    /// The versions in a line.
    pub summary: String,
    #[serde(flatten)]
    pub spec: FreightSpec,
}

impl FreightView {
    pub(crate) fn of(freight: &Freight) -> Self {
        Self {
            name: freight.name().to_owned(),
            summary: freight.spec.summary(),
            spec: freight.spec.clone(),
        }
    }
}

impl std::fmt::Display for FreightView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.spec.alias, self.summary)
    }
}

impl Engine {
    pub(crate) fn freight(&self, project: &str, name: &str) -> Result<Freight, Error> {
        self.stored(project)
            .get(name)?
            .ok_or_else(|| Error::unknown("Freight", name, []))
    }

    /// Stores what a discovery found best, and tells whether that is news. With `renew`, Freight
    /// that exists becomes the newest again. It stays behind named commits that are ahead of it.
    pub(crate) fn store_newest_freight(
        &self,
        project: &Project,
        spec: FreightSpec,
        renew: bool,
        is_ahead: &dyn Fn(&Commit) -> bool,
    ) -> Result<(Freight, bool), Error> {
        let stored = self.stored::<FreightStatus>(project.name());
        let time = || {
            let snapshot = self.warehouse_snapshot(project, &spec.origin.name)?;
            let existing = snapshot.freight_from(&spec.origin.name);
            Ok::<_, Error>(Some(decide::place_discovered(
                existing,
                is_ahead,
                snapshot.now,
            )))
        };
        match stored.get(&spec.fingerprint())? {
            None => {
                // What was collected is no more news than it would be had it been kept.
                let trace = self.freight_trace(project, &spec)?;
                let old = trace.filter(|it| !renew && !it.assembled).map(|it| it.at);
                let time = old.map_or_else(time, |at| Ok(Some(at)))?;
                Ok((
                    self.create_freight(project, spec.clone(), time)?,
                    old.is_none(),
                ))
            }
            Some(mut freight) if renew || freight.spec.assembled => {
                // If someone named it before discovery got to it, it is ordinary from now on.
                freight.spec = FreightSpec {
                    alias: freight.spec.alias,
                    discovered_at: time()?,
                    ..spec.clone()
                };
                match stored.update_spec(&freight) {
                    Err(towpath_store::Error::Conflict { .. }) => {
                        self.store_newest_freight(project, spec, renew, is_ahead)
                    }
                    updated => Ok((updated?, true)),
                }
            }
            Some(freight) => Ok((freight, false)),
        }
    }

    pub(crate) fn store_assembled_freight(
        &self,
        project: &Project,
        spec: FreightSpec,
        discovered: &[Discovered],
    ) -> Result<Freight, Error> {
        let snapshot = self.warehouse_snapshot(project, &spec.origin.name)?;
        let time = decide::place_in_time(
            &spec,
            snapshot.freight_from(&spec.origin.name),
            discovered,
            snapshot.now,
        );
        let trace = self.freight_trace(project, &spec)?;
        let assembled = trace.is_none_or(|it| it.assembled);
        let time = trace.map_or(time, |it| it.at);
        self.create_freight(project, FreightSpec { assembled, ..spec }, Some(time))
    }

    pub(crate) fn store_declared_freight(&self, project: &Project) -> Result<(), Error> {
        (project.freight.iter()).try_for_each(|spec| self.declare_freight(project.name(), spec))
    }

    /// Stores Freight that someone has written by hand.
    pub fn declare_freight(&self, project: &str, spec: &FreightSpec) -> Result<(), Error> {
        let unknown = || Error::unknown("project", project, []);
        let project = self.manifests().projects.get(project).ok_or_else(unknown)?;
        let stored = self.stored::<FreightStatus>(project.name());
        match stored.get(&spec.fingerprint())? {
            None => {
                let old = self.freight_trace(project, spec)?.map(|it| it.at);
                self.create_freight(project, spec.clone(), spec.discovered_at.or(old))?;
            }
            Some(mut freight) if is_new_alias(&spec.alias, &freight) => {
                freight.metadata.annotations.remove(FIRST_ALIAS);
                freight.spec.alias.clone_from(&spec.alias);
                stored.update_spec(&freight)?;
            }
            Some(_) => {}
        }
        Ok(())
    }

    pub(crate) fn freight_called(
        &self,
        project: &str,
        alias: &str,
    ) -> Result<Option<Freight>, Error> {
        let labels = Labels::from([(ALIAS_LABEL.to_owned(), alias.to_owned())]);
        Ok(self.stored(project).list(&labels)?.into_iter().next())
    }

    pub(crate) fn rename_freight(
        &self,
        project: &str,
        name: &str,
        alias: &str,
    ) -> Result<(), Error> {
        loop {
            let mut freight = self.freight(project, name)?;
            let before = std::mem::replace(&mut freight.spec.alias, alias.to_owned());
            let annotations = &mut freight.metadata.annotations;
            annotations.entry(FIRST_ALIAS.to_owned()).or_insert(before);
            match self.stored::<FreightStatus>(project).update_spec(&freight) {
                Err(towpath_store::Error::Conflict { .. }) => {}
                updated => return Ok(updated.map(drop)?),
            }
        }
    }

    /// With no `time`, it becomes its Warehouse's newest.
    fn create_freight(
        &self,
        project: &Project,
        mut spec: FreightSpec,
        time: Option<Timestamp>,
    ) -> Result<Freight, Error> {
        let stored = self.stored::<FreightStatus>(project.name());
        let name = spec.fingerprint();
        if spec.alias.is_empty() {
            for alias in decide::freight_aliases(&name) {
                if self
                    .glancing()
                    .freight_called(project.name(), &alias)?
                    .is_none()
                {
                    spec.alias = alias;
                    break;
                }
            }
        }
        spec.discovered_at =
            Some(time.map_or_else(|| self.latest_time(project, &spec.origin.name), Ok)?);
        let is_of_preview = project.previews.contains_key(&spec.origin.name);
        let metadata = Meta {
            labels: Labels::from_iter(is_of_preview.then(towpath_model::preview_label)),
            creation_timestamp: Some(self.runtime.clock.now()),
            ..Meta::new(project.name(), &name)
        };
        let freight = Freight {
            metadata,
            spec,
            ..Freight::default()
        };
        self.announce(project, &freight, || {
            Ok(Some(Occurrence::of_new_freight(project, &freight)))
        })?;
        Ok(stored.ensure(freight.metadata, freight.spec)?)
    }

    fn latest_time(&self, project: &Project, warehouse: &str) -> Result<Timestamp, Error> {
        let snapshot = self.warehouse_snapshot(project, warehouse)?;
        let times = snapshot
            .freight_from(warehouse)
            .filter_map(|freight| freight.spec.discovered_at);
        Ok(decide::after_all(times, snapshot.now))
    }
}

fn is_new_alias(declared: &str, stored: &Freight) -> bool {
    let first = stored.metadata.annotations.get(FIRST_ALIAS);
    !declared.is_empty() && first.unwrap_or(&stored.spec.alias) != declared
}
