//! One YAML document: what kind it is, and where each of its fields stands.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;

use serde::de::DeserializeOwned;
use towpath_edit::{Data as Read, Node, yaml};

use super::diagnostic::{Diagnostic, Severity, SourceText};
use super::kind::Kind;
use super::place::Place;
use crate::data::{self, Data, FieldPath, Problem};
use crate::{
    API_VERSION, KARGO_API_VERSION, KARGO_ENTERPRISE_API_VERSION, ROLLOUTS_API_VERSION,
    did_you_mean,
};

/// Manifests written for Kargo are forgiven what its API server would drop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Kargo,
    Towpath,
}

pub(super) struct Document<'a> {
    text: &'a SourceText<'a>,
    root: Node,
    dialect: Dialect,
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// Nothing that is wrong with it is reported.
    pub(super) is_silent: bool,
}

pub(super) fn read(text: &SourceText<'_>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Node> {
    let file = text.file;
    yaml::read(&file.text).unwrap_or_else(|error| {
        let looks_ours = [API_VERSION, KARGO_API_VERSION, "/cred-type"]
            .iter()
            .any(|mark| file.text.contains(mark));
        let (severity, message) = if file.discovered && !looks_ours {
            (
                Severity::Warning,
                format!("skipped, as it is not valid YAML: {error}"),
            )
        } else {
            (Severity::Error, error.to_string())
        };
        let mut diagnostic = text.diagnostic(severity, error.offset().unwrap_or(0), message);
        diagnostic.excerpt.take_if(|_| file.text.contains("Secret"));
        diagnostics.push(diagnostic);
        Vec::new()
    })
}

/// The documents of a file that are ours to load, with `List` wrappers taken off.
pub(super) fn resources<'a>(
    text: &'a SourceText<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(Kind, Document<'a>)> {
    let mut found = Vec::new();
    for node in read(text, diagnostics).into_iter().flat_map(unwrap_list) {
        let dialect = match node.string_at("apiVersion") {
            Some(version) if version.starts_with("towpath.dev") => Dialect::Towpath,
            _ => Dialect::Kargo,
        };
        let mut document = Document::new(text, node, dialect);
        match document.kind() {
            Some(kind) => {
                if kind.is_ours_alone() {
                    document.dialect = Dialect::Towpath;
                }
                found.push((kind, document));
            }
            None => diagnostics.extend(document.into_diagnostics()),
        }
    }
    found
}

fn unwrap_list(node: Node) -> Vec<Node> {
    let is_list = node
        .string_at("kind")
        .is_some_and(|kind| kind.ends_with("List"));
    match node.get("items").map(|items| &items.data) {
        Some(Read::List(items)) if is_list => items.to_vec(),
        _ => vec![node],
    }
}

impl<'a> Document<'a> {
    pub(super) fn new(text: &'a SourceText<'a>, root: Node, dialect: Dialect) -> Self {
        Self {
            text,
            root,
            dialect,
            diagnostics: RefCell::default(),
            is_silent: false,
        }
    }

    /// Another document, whose nodes point into the same text.
    pub(super) fn with_root(&self, root: Node) -> Self {
        Self::new(self.text, root, self.dialect)
    }

    /// A copy with nothing reported yet.
    pub(super) fn fresh(&self) -> Self {
        self.with_root(self.root.clone())
    }

    pub(super) fn take_root(&mut self) -> Node {
        let (at, data) = (self.root.at, Read::Null);
        std::mem::replace(&mut self.root, Node { at, data })
    }

    pub(super) fn root(&self) -> &Node {
        &self.root
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        let name = self.root.string_at("kind")?;
        let kind = Kind::ALL.into_iter().find(|kind| kind.to_string() == name);
        let api_version = self.root.string_at("apiVersion");
        let group = api_version.and_then(|version| version.split('/').next());
        match (api_version, group) {
            (Some("v1"), _) => kind.filter(|kind| kind.is_core() && !self.is_helm_template()),
            (Some(ROLLOUTS_API_VERSION), _) => kind.filter(|kind| kind.is_analysis()),
            (Some(KARGO_ENTERPRISE_API_VERSION), _) => kind.filter(|kind| kind.is_for_messages()),
            (Some(API_VERSION | KARGO_API_VERSION), _) => kind.or_else(|| {
                let hint = did_you_mean(name, Kind::ALL.map(|kind| kind.to_string()));
                let message = format!("the kind `{name}` is not supported{hint}");
                self.unknown(&Problem::new(&FieldPath::of("kind"), message));
                None
            }),
            (_, Some(group)) if group.starts_with("towpath") || group == "kargo.akuity.io" => {
                let message = format!("use `{API_VERSION}` or `{KARGO_API_VERSION}`");
                self.error(
                    &FieldPath::of("apiVersion"),
                    format!("unknown version; {message}"),
                );
                None
            }
            (None, _) if kind.is_some() => {
                self.warn(&FieldPath::of("kind"), "skipped, as it has no `apiVersion`");
                None
            }
            _ => None,
        }
    }

    pub(super) fn is_for_rollouts(&self) -> bool {
        self.root.string_at("apiVersion") == Some(ROLLOUTS_API_VERSION)
    }

    /// `name: {{ .Release.Name }}` is valid YAML: a map whose key is a map.
    fn is_helm_template(&self) -> bool {
        fn has_action(node: &Node, text: &str) -> bool {
            match &node.data {
                Read::Map(_)
                    if text
                        .get(node.at..)
                        .is_some_and(|rest| rest.starts_with("{{")) =>
                {
                    true
                }
                Read::Map(entries) => entries.iter().any(|entry| has_action(&entry.value, text)),
                _ => false,
            }
        }
        self.text.file.discovered && has_action(&self.root, &self.text.file.text)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.root.get("metadata")?.string_at("name")
    }

    /// The whole document, reporting duplicate keys.
    pub(super) fn data(&self) -> Data {
        self.report_duplicates(&self.root, &FieldPath::default());
        Data::from(&self.root)
    }

    pub(super) fn part(&self, key: &str) -> Data {
        self.root.get(key).map(Data::from).unwrap_or_default()
    }

    fn report_duplicates(&self, node: &Node, path: &FieldPath) {
        match &node.data {
            Read::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.report_duplicates(item, &path.index(index));
                }
            }
            Read::Map(entries) => {
                let mut seen = HashSet::new();
                for entry in entries.iter() {
                    let path = path.key(&entry.key);
                    if !seen.insert(&entry.key) {
                        let message = format!("the key `{}` is given twice", entry.key);
                        self.unknown(&Problem::new(&path, message));
                    }
                    self.report_duplicates(&entry.value, &path);
                }
            }
            _ => {}
        }
    }

    /// Decodes `data`, which stands at `path`, and reports whatever is wrong with it.
    pub(super) fn decode<T: DeserializeOwned>(&self, data: &Data, path: &FieldPath) -> Option<T> {
        let decoded = data::decode(data, path);
        decoded
            .unknown_keys
            .iter()
            .for_each(|problem| self.unknown(problem));
        decoded
            .value
            .map_err(|problem| self.error(&problem.path, &problem))
            .ok()
    }

    pub(super) fn error(&self, path: impl Place, message: impl fmt::Display) {
        self.push(self.diagnostic(Severity::Error, path, message));
    }

    pub(super) fn warn(&self, path: impl Place, message: impl fmt::Display) {
        self.push(self.diagnostic(Severity::Warning, path, message));
    }

    /// A key or kind that we do not know, or one given twice.
    pub(super) fn unknown(&self, problem: &Problem) {
        // To drop a misspelt list of checks would let Freight pass without them.
        let is_in_checks = (problem.path.0).starts_with(&FieldPath::of("spec.verification").0);
        match self.dialect {
            Dialect::Kargo if !is_in_checks => self.warn(&problem.path, &problem.message),
            _ => self.error(&problem.path, &problem.message),
        }
    }

    pub(super) fn undefined(&self, path: impl Place, message: impl fmt::Display) {
        let warning = self.diagnostic(Severity::Warning, path, message);
        self.push(Diagnostic {
            is_reference: true,
            ..warning
        });
    }

    pub(super) fn needs_server(&self, path: impl Place, message: impl fmt::Display) {
        let warning = self.diagnostic(Severity::Warning, path, message);
        self.push(Diagnostic {
            needs_server: true,
            ..warning
        });
    }

    pub(super) fn needs_controller(&self, path: impl Place, message: impl fmt::Display) {
        let warning = self.diagnostic(Severity::Warning, path, message);
        self.push(Diagnostic {
            needs_controller: true,
            ..warning
        });
    }

    /// It fails `validate` and the run that gets there, but stops no other Stage.
    pub(super) fn unrunnable(&self, path: impl Place, message: impl fmt::Display) {
        let error = self.diagnostic(Severity::Error, path, message);
        self.push(Diagnostic {
            is_reference: true,
            ..error
        });
    }

    /// That of its file.
    pub(super) fn folder(&self) -> std::path::PathBuf {
        let file = self
            .diagnostic(Severity::Error, &FieldPath::default(), "")
            .file;
        std::path::Path::new(&file).with_file_name("")
    }

    /// `file:line:column`.
    pub(super) fn place(&self, path: &FieldPath) -> String {
        let Diagnostic {
            file, line, column, ..
        } = self.diagnostic(Severity::Error, path, "");
        format!("{file}:{line}:{column}")
    }

    pub(super) fn has_errors(&self) -> bool {
        self.diagnostics
            .borrow()
            .iter()
            .any(|found| found.severity == Severity::Error)
    }

    pub(super) fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics.into_inner()
    }

    fn push(&self, diagnostic: Diagnostic) {
        if !self.is_silent {
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    fn diagnostic(
        &self,
        severity: Severity,
        path: impl Place,
        text: impl fmt::Display,
    ) -> Diagnostic {
        let mut diagnostic =
            self.text
                .diagnostic(severity, path.offset(&self.root), text.to_string());
        diagnostic
            .excerpt
            .take_if(|_| self.root.string_at("kind") == Some("Secret"));
        diagnostic
    }
}
