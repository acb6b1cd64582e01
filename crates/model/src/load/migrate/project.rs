//! Moves the policies that early Projects carried into a ProjectConfig.

use towpath_edit::{Data as Read, Missing, Node, Path, yaml};

use super::rewrite::Fault;
use super::{documents, kind_of, list_items};
use crate::API_VERSION;
use crate::data::Data;
use crate::load::diagnostic::{Severity, SourceText};
use crate::load::kind::Kind;
use crate::load::{Diagnostic, SourceFile};

/// The namespace of each ProjectConfig. One that gives none could be any project's.
pub(super) fn configured(files: &[SourceFile]) -> Vec<Option<String>> {
    let mut found = Vec::new();
    for file in files {
        let source = SourceText::new(file);
        for document in documents(file) {
            let resources = list_items(&document).unwrap_or(std::slice::from_ref(&document));
            let configs = (resources.iter())
                .filter(|node| kind_of(&source, node) == Some(Kind::ProjectConfig));
            found.extend(configs.map(|node| metadata(node, "namespace")));
        }
    }
    found
}

/// Starts a new document just above the Project's `spec`, so that no line of it moves.
pub(super) fn move_policies(
    file: &SourceFile,
    configured: &[Option<String>],
    warnings: &mut Vec<Diagnostic>,
) -> Result<String, Fault> {
    let (source, mut text) = (SourceText::new(file), file.text.clone());
    for node in documents(file).iter().rev() {
        let spec = node.get("spec").map(Data::from).unwrap_or_default();
        if spec.is_empty() || kind_of(&source, node) != Some(Kind::Project) {
            continue;
        }
        let name = metadata(node, "name").unwrap_or_default();
        let has_config =
            (configured.iter()).any(|project| project.as_ref().is_none_or(|p| *p == name));
        match last_line_start(node, "spec", &file.text).filter(|_| !has_config) {
            Some(at) => {
                let head = head(&name).map_err(|error| Fault {
                    offset: at,
                    message: error.to_string(),
                })?;
                let is_crlf = text[..at].ends_with("\r\n");
                text.insert_str(at, &head.replace('\n', if is_crlf { "\r\n" } else { "\n" }));
            }
            None => warnings.push(source.diagnostic(
                Severity::Warning,
                node.at,
                format!(
                    "the `spec` of the Project {name} still works, but belongs in its ProjectConfig"
                ),
            )),
        }
    }
    Ok(text)
}

fn metadata(node: &Node, key: &str) -> Option<String> {
    let value = Data::from(node.get("metadata")?.get(key)?);
    value.text().map(str::to_owned)
}

/// Where `key` stands, if it is the last of `node` and starts a line.
fn last_line_start(node: &Node, key: &str, text: &str) -> Option<usize> {
    let Read::Map(entries) = &node.data else {
        return None;
    };
    let at = entries.last().filter(|entry| entry.key == key)?.key_at;
    text.get(..at)?.ends_with('\n').then_some(at)
}

fn head(project: &str) -> Result<String, towpath_edit::Error> {
    let start = format!("---\napiVersion: {API_VERSION}\nkind: ProjectConfig\n");
    let mut editor = yaml::Editor::from_string(start)?;
    for key in ["name", "namespace"] {
        let path = Path::root().key("metadata").key(key);
        editor.set(0, &path, &project.into(), Missing::Create)?;
    }
    Ok(editor.into_text())
}
