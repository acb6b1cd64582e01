//! Turns manifest files into [`Manifests`], reporting every fault with its place in one pass.
//!
//! Kargo's older spellings are converted here, once; nothing downstream knows of them.

mod applied;
mod checks;
mod config;
mod custom_steps;
mod diagnostic;
mod document;
mod expansion;
mod filing;
mod inert;
mod kind;
mod legacy;
mod legacy_steps;
mod links;
mod lint;
mod loader;
mod messages;
mod migrate;
mod naming;
mod pipeline;
mod place;
mod rollouts;
mod schema_keywords;
mod secrets;
mod steps;
mod subscriptions;
mod test_case;
mod windows;

pub use applied::{Amendment, Applied, Identity, Layered, Layers, Objection, Review, Submission};
pub use diagnostic::{Diagnostic, Severity};
pub use expansion::Generated;
pub(crate) use migrate::migrate_object;
pub use migrate::{Refusal, migrate, without_secrets};
pub use steps::StepCatalog;
pub use test_case::{TestBranch, TestCase, TestChart, test_case};

use crate::data::{Data, FieldPath};
use crate::{Manifests, Step};
use custom_steps::WithCustomSteps;
use diagnostic::SourceText;
use document::{Dialect, Document};
use kind::Kind;
use loader::Loader;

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
    load(files, project, catalog, |_| ()).0
}

/// What the Pipelines in `files` generate.
pub fn expansion(
    files: &[SourceFile],
    project: Option<&str>,
    catalog: &dyn StepCatalog,
) -> Loaded<Vec<Generated>> {
    let (Loaded { diagnostics, .. }, value) = load(files, project, catalog, expansion::generated);
    Loaded { value, diagnostics }
}

/// `inspect` sees the documents before they are dropped.
fn load<T>(
    files: &[SourceFile],
    project: Option<&str>,
    catalog: &dyn StepCatalog,
    inspect: impl FnOnce(&mut Loader<'_>) -> T,
) -> (Loaded<Manifests>, T) {
    let texts: Vec<_> = files.iter().map(SourceText::new).collect();
    let mut diagnostics = Vec::new();
    let mut documents = Vec::new();
    for text in &texts {
        documents.extend(document::resources(text, &mut diagnostics));
    }

    let project = default_project(project, &documents);
    assemble(documents, &project, catalog, diagnostics, inspect)
}

fn default_project(given: Option<&str>, documents: &[(Kind, Document<'_>)]) -> String {
    let projects = Vec::from_iter(documents.iter().filter(|(kind, _)| *kind == Kind::Project));
    let only = match projects[..] {
        [(_, only)] => only.name(),
        _ => None,
    };
    given.or(only).unwrap_or("default").to_owned()
}

fn assemble<T>(
    mut documents: Vec<(Kind, Document<'_>)>,
    default_project: &str,
    catalog: &dyn StepCatalog,
    mut diagnostics: Vec<Diagnostic>,
    inspect: impl FnOnce(&mut Loader<'_>) -> T,
) -> (Loaded<Manifests>, T) {
    rollouts::silence_unused(&mut documents);
    let catalog = WithCustomSteps::among(catalog, &documents);
    let mut loader = Loader::new(&catalog, default_project);
    for (kind, document) in documents {
        loader.add(kind, document);
    }
    let previews = pipeline::expand(&mut loader);
    messages::connect(&mut loader);
    lint::check(&loader);
    pipeline::previews::set_aside(&mut loader, previews);
    let inspected = inspect(&mut loader);

    let (value, found) = loader.finish();
    diagnostics.extend(found);
    diagnostic::tidy(&mut diagnostics);
    (Loaded { value, diagnostics }, inspected)
}

/// Loads a file that holds just a list of steps, which may use the CustomSteps of `manifests`.
pub fn step_list(
    file: &SourceFile,
    catalog: &dyn StepCatalog,
    manifests: &Manifests,
) -> Loaded<Vec<Step>> {
    let custom = manifests
        .custom_steps()
        .map(|it| (&*it.metadata.name, Some(it.spec.clone())));
    let catalog = &WithCustomSteps::new(catalog, custom);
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
