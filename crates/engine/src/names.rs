//! Full names for the short ones that people type. A server needs them first, since what someone
//! may do is granted by full name.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::{FreightStatus, PIPELINE_LABEL, Project, Stage, Warehouse};

use crate::{Engine, Error};

/// A Stage, in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    pub project: String,
    pub stage: String,
}

impl Address {
    pub fn new(project: &str, stage: &str) -> Self {
        Self {
            project: project.to_owned(),
            stage: stage.to_owned(),
        }
    }
}

impl Engine {
    /// Limits every operation to the visible projects, or to the `chosen` one of them. No error
    /// then tells the others from those that do not exist.
    pub fn among(
        mut self,
        is_visible: impl Fn(&str) -> bool + Send + Sync + 'static,
        chosen: Option<&str>,
    ) -> Result<Self, Error> {
        self.runtime.is_visible = Arc::new(is_visible);
        match chosen {
            None => Ok(self),
            Some(name) if self.projects().any(|it| it.name() == name) => self.within(name),
            Some(name) => {
                let visible = self.projects().map(Project::name);
                Err(Error::unknown("project", name, visible))
            }
        }
    }

    /// Those that it acts on.
    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.runtime.projects()
    }

    /// Of the Stage that operations take `stage` to mean.
    pub fn full_name_of(&self, stage: &str) -> Result<String, Error> {
        Ok(self.stage(stage)?.1.name().to_owned())
    }

    pub fn locate(&self, stage: &str) -> Result<Address, Error> {
        let (project, stage) = self.stage(stage)?;
        Ok(Address::new(project.name(), stage.name()))
    }

    /// Whether the Stage's project has Freight of this very name.
    pub fn has_freight(&self, stage: &str, name: &str) -> Result<bool, Error> {
        let stored = self.stored::<FreightStatus>(self.stage(stage)?.0.name());
        Ok(stored.get(name)?.is_some())
    }

    /// Whose history goes by this name. They may have left the manifests.
    pub fn locate_history(&self, stage: &str) -> Result<Vec<Address>, Error> {
        let promotions = self.promotions_called(stage)?;
        let addresses = (promotions.iter()).map(|it| Address::new(it.project(), &it.spec.stage));
        let mut found = Vec::from_iter(addresses);
        found.dedup();
        match found.is_empty() {
            true => Ok(vec![self.locate(stage)?]),
            false => Ok(found),
        }
    }

    /// Takes no short name.
    pub fn stage_at(&self, address: &Address) -> Result<(&Project, &Stage), Error> {
        let project = self.manifests().projects.get(&address.project);
        (project.and_then(|it| Some((it, it.stages.get(&address.stage)?))))
            .ok_or_else(|| Error::unknown("Stage with the full name", &address.stage, []))
    }

    /// With no name, all.
    pub fn warehouses_called(
        &self,
        name: Option<&str>,
    ) -> Result<Vec<(&Project, &Warehouse)>, Error> {
        let all = || (self.projects()).flat_map(|it| it.warehouses.values().map(move |w| (it, w)));
        let Some(name) = name else {
            return Ok(all().collect());
        };
        let called = (self.projects()).filter_map(|it| Some((it, it.warehouses.get(name)?)));
        match Vec::from_iter(called) {
            none if none.is_empty() => {
                let known = all().map(|(_, warehouse)| warehouse.name());
                Err(Error::unknown("Warehouse", name, known))
            }
            called => Ok(called),
        }
    }

    /// A Stage goes by its name or, where that is unambiguous, by its name in its Pipeline, or
    /// else by what follows a `-` in it.
    pub(crate) fn stage(&self, name: &str) -> Result<(&Project, &Stage), Error> {
        let exact = (self.runtime.projects()).filter_map(|it| Some((it, it.stages.get(name)?)));
        if let [only] = Vec::from_iter(exact)[..] {
            return Ok(only);
        }
        let all: Vec<_> = (self.runtime.projects())
            .flat_map(|project| project.stages.values().map(move |stage| (project, stage)))
            .collect();
        let has_suffix = |stage: &Stage| stage.name().ends_with(&format!("-{name}"));
        let mut found: Vec<_> = all
            .iter()
            .filter(|(_, stage)| stage.name() == name)
            .collect();
        if found.is_empty() {
            let has_short_name = |(project, stage): &&(&Project, &Stage)| {
                let pipeline = stage.metadata.labels.get(PIPELINE_LABEL);
                let pipeline = pipeline.and_then(|name| project.pipelines.get(name));
                pipeline.and_then(|it| it.short_names.get(name)) == Some(&stage.metadata.name)
            };
            found.extend(all.iter().filter(has_short_name));
            // A plain Stage that ends in the name has as good a claim to it.
            let is_plain = |stage: &Stage| !stage.metadata.labels.contains_key(PIPELINE_LABEL);
            found.extend(all.iter().filter(|(_, it)| is_plain(it) && has_suffix(it)));
        }
        if found.is_empty() {
            found.extend(all.iter().filter(|(_, stage)| has_suffix(stage)));
        }
        match found.as_slice() {
            [only] => Ok(**only),
            [] => Err(Error::unknown(
                "Stage",
                name,
                all.iter().map(|(_, stage)| stage.name()),
            )),
            several => Err(Error::AmbiguousStage {
                name: name.to_owned(),
                choices: several
                    .iter()
                    .map(|(project, stage)| format!("{} in {}", stage.name(), project.name()))
                    .collect(),
            }),
        }
    }
}
