//! A resource while a function works on it.

use std::fmt::Display;

use towpath_edit::yaml::{self, Place};
use towpath_edit::{Data, Editor, Format, Missing, Node, Path, Value};

use crate::{FieldRef, FileRef, Finding, Resource, ResourceRef, Severity};

pub(super) struct Object {
    file: String,
    editor: Editor,
    /// What the editor holds now.
    root: Node,
}

impl Object {
    pub(super) fn open(resource: &Resource) -> Result<Self, String> {
        let fault = |error: &dyn Display| format!("{}: {error}", resource.path);
        let editor = Editor::new(Format::Yaml, &resource.text).map_err(|error| fault(&error))?;
        if editor.document_count() > 1 {
            return Err(fault(&"a resource must be one document"));
        }
        Ok(Self {
            file: resource.path.clone(),
            root: root_of(&editor),
            editor,
        })
    }

    pub(super) fn into_text(self) -> String {
        self.editor.into_text()
    }

    pub(super) fn file(&self) -> &str {
        &self.file
    }

    pub(super) fn text(&self) -> &str {
        self.editor.text()
    }

    pub(super) fn root(&self) -> &Node {
        &self.root
    }

    fn api_version(&self) -> &str {
        text_at(&self.root, &["apiVersion"]).unwrap_or_default()
    }

    /// Empty for the core group.
    pub(super) fn group(&self) -> &str {
        (self.api_version().split_once('/')).map_or("", |(group, _)| group)
    }

    pub(super) fn version(&self) -> &str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn kind(&self) -> &str {
        text_at(&self.root, &["kind"]).unwrap_or_default()
    }

    pub(super) fn name(&self) -> &str {
        text_at(&self.root, &["metadata", "name"]).unwrap_or_default()
    }

    pub(super) fn namespace(&self) -> Option<&str> {
        text_at(&self.root, &["metadata", "namespace"]).filter(|name| !name.is_empty())
    }

    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        text_at(&self.root, &["metadata", "annotations", key])
    }

    /// Whether it is for tools only, and never reaches a cluster.
    pub(super) fn is_local_config(&self) -> bool {
        let mark = self.annotation("config.kubernetes.io/local-config");
        !matches!(mark, None | Some("" | "false"))
    }

    /// Fails if `path` matches nothing.
    pub(super) fn get(&self, path: &Path) -> Result<Vec<Node>, String> {
        self.editor.get(0, path).map_err(|error| self.fault(error))
    }

    pub(super) fn places(&self, path: &Path) -> Result<Vec<Place>, String> {
        yaml::places(self.text(), path).map_err(|error| self.fault(error))
    }

    /// Sets or creates each value, and returns the paths of those that changed.
    pub(super) fn set_all(&mut self, edits: &[(Path, Value)]) -> Result<Vec<Path>, String> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let changes = self.edit(|editor| {
            editor.set_all(0, edits, Missing::Create).or_else(|_| {
                // A write through an alias is refused, but is not needed if the anchor gets the same.
                let (mut changes, mut refused) = (Vec::new(), Vec::new());
                for (path, value) in edits {
                    match editor.set(0, path, value, Missing::Create) {
                        Ok(made) => changes.extend(made),
                        Err(error) => refused.push((path, value, error)),
                    }
                }
                let unmet =
                    (refused.into_iter()).find(|(path, value, _)| !holds(editor, path, value));
                unmet.map_or(Ok(changes), |(_, _, error)| Err(error))
            })
        })?;
        Ok(changes.into_iter().map(|change| change.path).collect())
    }

    /// Writes the scalar `value` wherever `path` leads to nothing yet, and leaves the rest.
    pub(super) fn fill_gaps(&mut self, path: &Path, value: &Value) -> Result<Vec<Path>, String> {
        let mut trial =
            Editor::new(Format::Yaml, self.text()).map_err(|error| self.fault(error))?;
        (trial.set(0, path, value, Missing::Create)).map_err(|error| self.fault(error))?;
        let mut edits = Vec::new();
        additions(Some(&self.root), &root_of(&trial), Path::root(), &mut edits);
        self.set_all(&edits)
    }

    pub(super) fn set_comments(&mut self, comments: &[(Path, String)]) -> Result<(), String> {
        if comments.is_empty() {
            return Ok(());
        }
        self.edit(|editor| {
            let text = yaml::with_comments(editor.text(), comments)?;
            Editor::from_string(Format::Yaml, text).map(|commented| *editor = commented)
        })
    }

    pub(super) fn edit<T, E: Display>(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> Result<T, E>,
    ) -> Result<T, String> {
        let outcome = edit(&mut self.editor).map_err(|error| self.fault(error))?;
        self.root = root_of(&self.editor);
        Ok(outcome)
    }

    pub(super) fn finding(&self, severity: Severity, path: &Path, message: &str) -> Finding {
        Finding {
            resource_ref: Some(ResourceRef {
                api_version: self.api_version().to_owned(),
                kind: self.kind().to_owned(),
                name: self.name().to_owned(),
                namespace: self.namespace().map(str::to_owned),
            }),
            field: Some(FieldRef {
                path: path.to_string(),
                ..FieldRef::default()
            }),
            file: Some(FileRef {
                path: self.file.clone(),
                index: None,
            }),
            ..Finding::new(severity, message)
        }
    }

    /// They leave out the values, which may be secret.
    pub(super) fn updates(&self, paths: &[Path]) -> Vec<Finding> {
        let update = |path| self.finding(Severity::Info, path, "updated");
        paths.iter().map(update).collect()
    }

    /// A message that says which resource it is about.
    pub(super) fn fault(&self, reason: impl Display) -> String {
        format!("{}: {} {}: {reason}", self.file, self.kind(), self.name())
    }
}

fn root_of(editor: &Editor) -> Node {
    let mut nodes = editor.get(0, &Path::root()).unwrap_or_default();
    nodes.pop().unwrap_or(Node {
        at: 0,
        data: Data::Null,
    })
}

fn holds(editor: &Editor, path: &Path, value: &Value) -> bool {
    let is_it = |node: &Node| match value {
        Value::Computed { text, .. } => scalar_text(node) == Some(text),
        _ => Value::from(node) == *value,
    };
    (editor.get(0, path)).is_ok_and(|nodes| nodes.iter().all(is_it))
}

/// The edits that give `old` the keys and items which only `new` has.
fn additions(old: Option<&Node>, new: &Node, path: Path, edits: &mut Vec<(Path, Value)>) {
    match (old.map(|old| &old.data), &new.data) {
        (Some(Data::Null), Data::Null) => {}
        (None | Some(Data::Null), _) => edits.push((path, new.into())),
        (Some(Data::Map(_)), Data::Map(entries)) => {
            for entry in entries.iter() {
                let before = old.and_then(|old| old.get(&entry.key));
                additions(before, &entry.value, path.clone().key(&entry.key), edits);
            }
        }
        (Some(Data::List(before)), Data::List(items)) => {
            for (index, item) in items.iter().enumerate() {
                additions(before.get(index), item, path.clone().index(index), edits);
            }
        }
        _ => {}
    }
}

pub(super) fn is_collection(node: &Node) -> bool {
    matches!(node.data, Data::List(_) | Data::Map(_))
}

pub(super) fn path_of(keys: &[&str]) -> Path {
    keys.iter().fold(Path::root(), |path, key| path.key(*key))
}

/// `None` for null, a list or a map.
pub(super) fn scalar_text(node: &Node) -> Option<&str> {
    match &node.data {
        Data::String(text) | Data::Number(text) => Some(text),
        Data::Bool(true) => Some("true"),
        Data::Bool(false) => Some("false"),
        _ => None,
    }
}

pub(super) fn text_at<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a str> {
    node.descend(keys).and_then(scalar_text)
}
