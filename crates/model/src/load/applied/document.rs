//! One document as a server keeps it: what it is called, and its text in one spelling.

use std::collections::HashMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_edit::{Data as Read, Entry as Field, Node};

use super::texts_of;
use crate::data::{self, FieldPath};
use crate::load::diagnostic::{SourceText, tidy};
use crate::load::document::{self, Document};
use crate::load::kind::Kind;
use crate::load::naming::{self, SHARED_NAMESPACES};
use crate::load::{Diagnostic, Loaded, SourceFile, checks, default_project};
use crate::{CustomStepSpec, ModuleSource, SYSTEM_NAMESPACES, decide};

/// A request to a server holds no more, but aliases could multiply that.
const LARGEST_SUBMISSION: usize = 16 << 20;
const STORED: &str = "the applied ";

#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Identity {
    pub kind: String,
    /// Empty for a cluster-wide kind.
    pub project: String,
    pub name: String,
}

impl Identity {
    /// As the loader would know the `kind` called `name` in `project`. The kind may be in any letter
    /// case, and plural.
    pub fn of(kind: &str, project: &str, name: &str) -> Result<Self, String> {
        let spellings = [kind, kind.strip_suffix(['s', 'S']).unwrap_or(kind)];
        let is_meant =
            |known: &Kind| (spellings.iter()).any(|it| it.eq_ignore_ascii_case(&known.to_string()));
        let kind = Kind::ALL.into_iter().find(is_meant).ok_or_else(|| {
            let known = Kind::ALL.map(|it| it.to_string()).join(", ");
            format!("`{kind}` is no kind of manifest; choose from {known}")
        })?;
        let project = naming::namespace(kind, name, project);
        Ok(Self {
            name: naming::sole_name(kind, project).unwrap_or(name).to_owned(),
            project: project.to_owned(),
            kind: kind.to_string(),
        })
    }

    pub fn of_project(name: &str) -> Self {
        Self {
            kind: Kind::Project.to_string(),
            project: name.to_owned(),
            name: name.to_owned(),
        }
    }

    /// Whether it serves every project, or the server itself.
    pub fn is_common(&self) -> bool {
        let mut namespaces = SHARED_NAMESPACES.iter().chain(&SYSTEM_NAMESPACES);
        self.project.is_empty() || namespaces.any(|it| *it == self.project)
    }

    pub fn is_project(&self) -> bool {
        self.kind == Kind::Project.to_string()
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            kind,
            project,
            name,
        } = self;
        match project.is_empty() || self.is_project() {
            true => write!(f, "{kind} {name}"),
            false => write!(f, "{kind} {project}/{name}"),
        }
    }
}

pub struct Applied {
    pub identity: Identity,
    pub(super) file: SourceFile,
}

impl Applied {
    pub fn new(identity: Identity, text: String) -> Self {
        let file = SourceFile {
            name: format!("{STORED}{identity}"),
            text,
            discovered: false,
        };
        Self { identity, file }
    }

    /// The same for documents that differ only in layout, comments and anchors.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// Whether it points into a stored text, whose lines mean nothing to anyone.
    pub fn is_subject_of(diagnostic: &Diagnostic) -> bool {
        diagnostic.file.starts_with(STORED)
    }
}

/// Files that someone hands to a server.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub files: &'a [SourceFile],
    /// That of resources with no namespace; else the only Project here, else `default`.
    pub project: Option<&'a str>,
}

impl Submission<'_> {
    /// Reports only what shows without the rest of the manifests.
    pub fn documents(&self) -> Loaded<Vec<Applied>> {
        let (texts, mut diagnostics) = (texts_of(self.files), Vec::new());
        let (mut value, mut places, mut room) = (Vec::new(), HashMap::new(), LARGEST_SUBMISSION);
        let path = FieldPath::of("metadata.name");
        for entry in entries(&texts, self.project, &mut diagnostics) {
            let (identity, document) = (&entry.identity, entry.document.fresh());
            if let Some(first) = places.insert(identity.clone(), document.place(&path)) {
                let message = format!("{identity} is defined twice; the first is at {first}");
                document.error(&path, message);
            }
            check(&entry, &document);
            let text = spelled(document.root());
            if text.len() > room {
                let limit = LARGEST_SUBMISSION >> 20;
                let message = format!("with aliases expanded, these documents exceed {limit} MiB");
                document.error(&path, message);
                diagnostics.extend(document.into_diagnostics());
                break;
            }
            room -= text.len();
            diagnostics.extend(document.into_diagnostics());
            value.push(Applied::new(entry.identity, text));
        }
        tidy(&mut diagnostics);
        Loaded { value, diagnostics }
    }
}

pub(super) struct Entry<'a> {
    pub(super) identity: Identity,
    kind: Kind,
    document: Document<'a>,
}

impl<'a> Entry<'a> {
    pub(super) fn placed(&self) -> (Kind, Document<'a>) {
        (self.kind, self.document.fresh())
    }
}

/// `diagnostics` gets what is wrong with the documents that are left out.
pub(super) fn entries<'a>(
    texts: &'a [SourceText<'a>],
    project: Option<&str>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Entry<'a>> {
    let mut documents = Vec::new();
    for text in texts {
        documents.extend(document::resources(text, diagnostics));
    }
    let (project, mut entries) = (default_project(project, &documents), Vec::new());
    for (kind, document) in documents {
        let Some(metadata) = naming::metadata(kind, &document, &project) else {
            diagnostics.extend(document.into_diagnostics());
            continue;
        };
        let (_, project, mut name) = naming::identity(kind, &metadata, &document);
        // Freight with no alias is known by its place, which storing does not keep.
        if kind == Kind::Freight && name == document.place(&FieldPath::default()) {
            name = match metadata.name.is_empty() {
                true => decide::fingerprint(&spelled(document.root())),
                false => metadata.name,
            };
        }
        let identity = Identity {
            kind: kind.to_string(),
            project,
            name,
        };
        entries.push(Entry {
            identity,
            kind,
            document,
        });
    }
    entries
}

/// What a file may hold, and an applied document may not.
fn check(Entry { identity, kind, .. }: &Entry<'_>, document: &Document<'_>) {
    for (key, name) in [("name", &identity.name), ("namespace", &identity.project)] {
        if let Some(fault) = checks::name_fault(key, name).filter(|_| kind.is_core()) {
            document.error(&FieldPath::of("metadata").key(key), fault);
        }
    }
    if *kind == Kind::CustomStep
        && let Ok(CustomStepSpec {
            command, module, ..
        }) = data::decode(&document.part("spec"), &FieldPath::default()).value
        && (command.iter().any(|it| it.starts_with("./"))
            || module.is_some_and(|it| matches!(*it, ModuleSource::File(_))))
    {
        let message = "an applied CustomStep has no files beside it; name an `oci://` module, or a \
                       program on the server's PATH";
        document.error(&FieldPath::of("spec"), message);
    }
}

/// In YAML's flow style, which unlike JSON keeps `0x1F` and `1.10` as they were written.
fn spelled(root: &Node) -> String {
    fn quote(text: &str, to: &mut String) {
        to.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => to.extend(['\\', character]),
                ' '..='~' => to.push(character),
                other => to.push_str(&format!("\\U{:08x}", u32::from(other))),
            }
        }
        to.push('"');
    }
    fn write(node: &Node, to: &mut String) {
        match &node.data {
            Read::Null => to.push_str("null"),
            Read::Bool(value) => to.push_str(&value.to_string()),
            Read::Number(text) => to.push_str(text),
            Read::String(text) => quote(text, to),
            Read::List(items) => {
                to.push('[');
                for item in items.iter() {
                    write(item, to);
                    to.push(',');
                }
                to.push(']');
            }
            Read::Map(fields) => {
                to.push('{');
                for Field { key, value, .. } in fields.iter() {
                    // A key without the `?` may be only so long.
                    to.push_str("? ");
                    quote(key, to);
                    to.push_str(": ");
                    write(value, to);
                    to.push(',');
                }
                to.push('}');
            }
        }
    }
    let mut text = String::new();
    write(root, &mut text);
    text
}

#[cfg(test)]
mod tests {
    use towpath_edit::yaml;

    use super::*;
    use crate::data::Data;

    #[test]
    fn a_stored_text_means_what_was_applied() {
        let written = format!(
            r#"
numbers: [1.10, 0x1F, 0o7, -0, .inf, 1e3, 007, !!float 1]
strings: ["1.10", 'true', "~", "", "a\"b\\c", "\e\0\x7f\N\L\uFEFF é 🚢", !!str 5]
others: [~, true, {{}}, [], [[{{a: }}]]]
base: &base {{x: 1}}
merged: {{<<: *base, "<<": plain}}
? {}
: long
block: |
  two
  lines
"#,
            "k".repeat(2000)
        );
        let original = yaml::read(&written).unwrap().remove(0);
        let stored = yaml::read(&spelled(&original)).unwrap().remove(0);
        assert_eq!(Data::from(&stored), Data::from(&original));
    }
}
