//! Turns manifest files into [`Manifests`], reporting every fault with its place in one pass.
//!
//! Kargo's older spellings are converted here, once; nothing downstream knows of them.

mod checks;
mod diagnostic;
mod document;
mod inert;
mod kinds;
mod legacy;
mod legacy_steps;
mod migrate;
mod references;
mod steps;
mod test_case;

use std::collections::HashMap;

pub use diagnostic::{Diagnostic, Severity};
pub use migrate::{Refusal, migrate, without_secrets};
pub use steps::StepCatalog;
pub use test_case::{TestBranch, TestCase, TestChart, test_case};

use crate::data::{Data, FieldPath};
use crate::{Manifests, Step};
use diagnostic::SourceText;
use document::{Dialect, Document, Kind};

pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// Found in a folder rather than named, so it may well be something else.
    pub discovered: bool,
}

#[derive(Debug)]
pub struct Loaded<T> {
    /// Incomplete if any diagnostic is an error.
    pub value: T,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Loaded<T> {
    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|found| found.severity == Severity::Error)
    }
}

/// Resources with no namespace go to `project`, else to the only Project, else to `default`.
pub fn manifests(
    files: &[SourceFile],
    project: Option<&str>,
    catalog: &dyn StepCatalog,
) -> Loaded<Manifests> {
    let texts: Vec<_> = files.iter().map(SourceText::new).collect();
    let mut diagnostics = Vec::new();
    let mut documents = Vec::new();
    for text in &texts {
        documents.extend(document::resources(text, &mut diagnostics));
    }

    let projects: Vec<_> = documents
        .iter()
        .filter(|(kind, _)| *kind == Kind::Project)
        .collect();
    let default_project = match (project, projects.as_slice()) {
        (Some(project), _) => project,
        (None, [(_, only)]) => only.name().unwrap_or("default"),
        (None, _) => "default",
    };

    let mut manifests = Manifests::default();
    let mut defined = HashMap::new();
    let mut accepted = Vec::new();
    for (kind, document) in &documents {
        let Some(metadata) = kinds::metadata(*kind, document, default_project) else {
            continue;
        };
        let key = kinds::identity(*kind, &metadata, document);
        if let Some(first) = defined.get(&key) {
            let message = format!(
                "{kind} `{}` is defined twice; the first is at {first}",
                key.2
            );
            document.error(&FieldPath::of("metadata.name"), message);
            continue;
        }
        defined.insert(key, document.place(&FieldPath::of("metadata.name")));
        kinds::add(*kind, metadata.clone(), document, catalog, &mut manifests);
        accepted.push((*kind, metadata, document));
    }
    // A resource that failed to load would be reported again by everything that names it.
    if !documents.iter().any(|(_, document)| document.has_errors()) {
        for (kind, metadata, document) in accepted {
            references::check(kind, &metadata, document, &manifests);
        }
    }

    diagnostics.extend(
        documents
            .into_iter()
            .flat_map(|(_, document)| document.into_diagnostics()),
    );
    diagnostics.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
    Loaded {
        value: manifests,
        diagnostics,
    }
}

/// Loads a file that holds just a list of steps.
pub fn step_list(file: &SourceFile, catalog: &dyn StepCatalog) -> Loaded<Vec<Step>> {
    let text = SourceText::new(file);
    let mut diagnostics = Vec::new();
    let mut all = Vec::new();
    for node in document::read(&text, &mut diagnostics) {
        let document = Document::new(&text, node, Dialect::Towpath);
        let (mut data, root) = (document.data(), FieldPath::default());
        if data != Data::Null {
            legacy_steps::convert(&mut data, false);
            let mut list: Vec<Step> = document.decode(&data, &root).unwrap_or_default();
            steps::check(&mut list, &root, &document, catalog);
            all.extend(list);
        }
        diagnostics.extend(document.into_diagnostics());
    }
    Loaded {
        value: all,
        diagnostics,
    }
}
