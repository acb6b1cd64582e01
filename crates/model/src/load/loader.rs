//! Takes in documents one by one, and keeps each beside what came of it.

use std::collections::HashMap;

use towpath_edit::Node;

use super::document::Document;
use super::kind::Kind;
use super::{Diagnostic, StepCatalog, filing, naming};
use crate::data::FieldPath;
use crate::{Manifests, Meta};

pub(super) struct Source<'a> {
    pub(super) kind: Kind,
    /// Of one that is generated, only the name and the namespace.
    pub(super) metadata: Meta,
    pub(super) document: Document<'a>,
    /// False if a fault kept it out of the manifests.
    pub(super) is_loaded: bool,
    /// The position among the sources of the Pipeline that generated it.
    pub(super) pipeline: Option<usize>,
}

pub(super) struct Loader<'a> {
    pub(super) catalog: &'a dyn StepCatalog,
    pub(super) manifests: Manifests,
    pub(super) sources: Vec<Source<'a>>,
    default_project: String,
    /// Positions in `sources`, by kind, project and name.
    defined: HashMap<(Kind, String, String), usize>,
    /// Of documents that are not among the sources.
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(catalog: &'a dyn StepCatalog, default_project: &str) -> Self {
        Self {
            catalog,
            manifests: Manifests::default(),
            sources: Vec::new(),
            default_project: default_project.to_owned(),
            defined: HashMap::new(),
            diagnostics: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, kind: Kind, document: Document<'a>) {
        self.add_source(kind, document, None);
    }

    /// Returns whether it was loaded.
    pub(super) fn add_generated(&mut self, kind: Kind, root: Node, pipeline: usize) -> bool {
        let document = self.sources[pipeline].document.with_root(root);
        self.add_source(kind, document, Some(pipeline))
    }

    /// Tables that grow by doubling would leave as much garbage as they hold.
    pub(super) fn make_room_for_stages(&mut self, project: &str, count: usize) {
        self.sources.reserve(count);
        self.defined.reserve(count);
        if let Some(project) = self.manifests.projects.get_mut(project) {
            project.stages.reserve(count);
        }
    }

    pub(super) fn find(&self, kind: Kind, project: &str, name: &str) -> Option<&Source<'a>> {
        let position = (self.defined).get(&(kind, project.to_owned(), name.to_owned()))?;
        Some(&self.sources[*position])
    }

    pub(super) fn finish(mut self) -> (Manifests, Vec<Diagnostic>) {
        for source in self.sources {
            self.diagnostics.extend(source.document.into_diagnostics());
        }
        (self.manifests, self.diagnostics)
    }

    fn add_source(&mut self, kind: Kind, document: Document<'a>, pipeline: Option<usize>) -> bool {
        let Some(metadata) = self.admit(kind, &document) else {
            self.diagnostics.extend(document.into_diagnostics());
            return false;
        };
        let kept = match pipeline {
            Some(_) => Meta::new(&metadata.namespace, &metadata.name),
            None => metadata.clone(),
        };
        let added = filing::add(kind, metadata, &document, self.catalog, &mut self.manifests);
        self.sources.push(Source {
            kind,
            metadata: kept,
            document,
            is_loaded: added.is_some(),
            pipeline,
        });
        added.is_some()
    }

    /// Reserves its name for the next source, unless the name is faulty or taken.
    fn admit(&mut self, kind: Kind, document: &Document<'_>) -> Option<Meta> {
        let metadata = naming::metadata(kind, document, &self.default_project)?;
        let (key, path) = (
            naming::identity(kind, &metadata, document),
            FieldPath::of("metadata.name"),
        );
        if let Some(first) = self.defined.get(&key) {
            let (name, first) = (key.2, self.sources[*first].document.place(&path));
            let message = format!("{kind} `{name}` is defined twice; the first is at {first}");
            document.error(&path, message);
            return None;
        }
        self.defined.insert(key, self.sources.len());
        Some(metadata)
    }
}
