//! Rewrites Kargo's manifests as Towpath's, changing only the bytes that have to change.
//!
//! What an older spelling becomes is decided by `legacy`, as at every load. The result is then
//! loaded too, and counts only if it means what the original did.

mod meaning;
mod project;
mod rewrite;

use towpath_edit::{Node, yaml};

use super::diagnostic::{Severity, SourceText};
use super::document::{Dialect, Document};
use super::kind::Kind;
use super::legacy::{self, Map, each};
use super::{Diagnostic, Loaded, SourceFile, StepCatalog, manifests};
use crate::API_VERSION;
use crate::data::Data;
use rewrite::{Comments, Fault, rewrite};

const KARGO_PREFIX: &str = "kargo.akuity.io/";
const PREFIX: &str = "towpath.dev/";

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the manifests are not valid")]
    Invalid(Vec<Diagnostic>),
    #[error("a Towpath manifest is not forgiven what Kargo would drop; correct these first")]
    Forgiven(Vec<Diagnostic>),
    #[error("this cannot be rewritten in place; change it by hand")]
    Unwritable(Vec<Diagnostic>),
    #[error("{0} would not mean the same")]
    Differs(String),
}

impl Refusal {
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Invalid(found) | Self::Forgiven(found) | Self::Unwritable(found) => found,
            Self::Differs(_) => &[],
        }
    }
}

/// The new text of each file, in order, and warnings about what stays as it is.
pub fn migrate(
    files: &[SourceFile],
    project: Option<&str>,
    catalog: &dyn StepCatalog,
) -> Result<Loaded<Vec<String>>, Refusal> {
    let load = |files: &[SourceFile], refusal: fn(Vec<Diagnostic>) -> Refusal| {
        let mut loaded = manifests(files, project, catalog);
        if !loaded.has_errors() {
            return Ok(loaded);
        }
        (loaded.diagnostics).retain(|found| found.severity == Severity::Error);
        Err(refusal(loaded.diagnostics))
    };
    let before = load(files, Refusal::Invalid)?;

    // The group alone moves no line, so what it turns into errors is reported where it stands.
    let regrouped = each_file(files, |file| {
        rewrite_resources(file, Comments::Restore, regroup)
    })?;
    load(&regrouped, Refusal::Forgiven)?;

    let (mut diagnostics, configured) = (before.diagnostics, project::configured(files));
    diagnostics.retain(|found| !found.is_reference);
    let respelled = each_file(&regrouped, |file| {
        rewrite_resources(file, Comments::Restore, respell)
    })?;
    let migrated = each_file(&respelled, |file| {
        project::move_policies(file, &configured, &mut diagnostics)
    })?;

    let after = load(&migrated, Refusal::Unwritable)?;
    match meaning::first_difference(&before.value, &after.value) {
        Some(what) => Err(Refusal::Differs(what)),
        None => Ok(Loaded {
            value: migrated.into_iter().map(|file| file.text).collect(),
            diagnostics,
        }),
    }
}

/// Makes the same changes to one resource that has no text. None if there is no such kind.
pub(crate) fn migrate_object(kind: &str, data: &mut Data) -> Option<()> {
    let kind = Kind::ALL.into_iter().find(|it| it.to_string() == kind)?;
    if !kind.is_analysis() {
        regroup(kind, data);
        respell(kind, data);
    }
    Some(())
}

/// The file with every value in its Secrets hidden, for showing a diff of it.
pub fn without_secrets(file: &SourceFile) -> Option<String> {
    let hide = |kind, data: &mut Data| {
        for part in ["data", "stringData", "metadata.annotations"] {
            each(data, part, &mut |map, _| {
                // kubectl keeps a copy of the whole Secret in an annotation.
                let is_secret =
                    |key: &str| part != "metadata.annotations" || key.contains("applied");
                (map.iter_mut())
                    .filter(|(key, _)| kind == Kind::Secret && is_secret(key))
                    .for_each(|(_, value)| *value = Data::String("***".to_owned()));
            });
        }
    };
    rewrite_resources(file, Comments::Drop, hide).ok()
}

fn each_file(
    files: &[SourceFile],
    mut change: impl FnMut(&SourceFile) -> Result<String, Fault>,
) -> Result<Vec<SourceFile>, Refusal> {
    let changed = |file: &SourceFile| match change(file) {
        Ok(text) => Ok(with_text(file, text)),
        Err(Fault { offset, message }) => {
            let mut found = SourceText::new(file).diagnostic(Severity::Error, offset, message);
            found.excerpt.take_if(|_| file.text.contains("Secret"));
            Err(Refusal::Unwritable(vec![found]))
        }
    };
    files.iter().map(changed).collect()
}

fn with_text(file: &SourceFile, text: String) -> SourceFile {
    SourceFile {
        name: file.name.clone(),
        text,
        discovered: file.discovered,
    }
}

/// Has `change` say what each resource that the loader would take should hold instead.
fn rewrite_resources(
    file: &SourceFile,
    comments: Comments,
    change: impl Fn(Kind, &mut Data),
) -> Result<String, Fault> {
    let source = SourceText::new(file);
    let resource = |node: &Node| {
        let mut data = Data::from(node);
        if let Some(kind) = kind_of(&source, node) {
            change(kind, &mut data);
        }
        data
    };
    let documents = documents(file);
    let wanted = documents.iter().map(|node| match list_items(node) {
        None => resource(node),
        Some(items) => {
            let mut list = Data::from(node);
            if let Some(slot) = list.get_mut("items") {
                *slot = Data::List(items.iter().map(resource).collect());
            }
            list
        }
    });
    rewrite(
        &file.text,
        &documents,
        &wanted.collect::<Vec<_>>(),
        comments,
    )
}

/// None for a file that is not YAML, which the loader has skipped.
fn documents(file: &SourceFile) -> Vec<Node> {
    yaml::read(&file.text).unwrap_or_default()
}

/// None for an analysis template, which Argo Rollouts may still need as it is.
fn kind_of(source: &SourceText<'_>, node: &Node) -> Option<Kind> {
    let kind = Document::new(source, node.clone(), Dialect::Kargo).kind();
    kind.filter(|kind| !kind.is_analysis())
}

fn list_items(node: &Node) -> Option<&[Node]> {
    match &node.get("items")?.data {
        towpath_edit::Data::List(items) if node.get("kind")?.as_str()?.ends_with("List") => {
            Some(items)
        }
        _ => None,
    }
}

fn regroup(kind: Kind, data: &mut Data) {
    if let Some(version) = data.get_mut("apiVersion").filter(|_| !kind.is_core()) {
        *version = Data::String(API_VERSION.to_owned());
    }
}

fn respell(kind: Kind, data: &mut Data) {
    legacy::convert(kind, data);
    each(data, "metadata.labels", &mut |map, _| rename_keys(map));
    each(data, "metadata.annotations", &mut |map, _| rename_keys(map));
    // Selectors follow the labels that they select by.
    for selector in [
        "spec.promotionPolicies.*.stageSelector",
        "spec.promotionWindows.*.stageSelector",
        "spec.promotionWindows.*.projectSelector",
    ] {
        each(data, &format!("{selector}.matchLabels"), &mut |map, _| {
            rename_keys(map)
        });
        let rules = format!("{selector}.matchExpressions.*");
        each(data, &rules, &mut |rule, _| {
            if let Some(Data::String(key)) = rule.get_mut("key")
                && let Some(ours) = own_key(key)
            {
                *key = ours;
            }
        });
    }
}

/// A key that is there in both spellings stays so: ours already outranks it.
fn rename_keys(map: &mut Map) {
    let renamed = map.iter().map(|(key, value)| {
        let ours = own_key(key).filter(|ours| !map.contains_key(ours));
        (ours.unwrap_or_else(|| key.clone()), value.clone())
    });
    *map = renamed.collect();
}

/// Our spelling of one of Kargo's labels or annotations.
fn own_key(key: &str) -> Option<String> {
    Some(format!("{PREFIX}{}", key.strip_prefix(KARGO_PREFIX)?))
}
