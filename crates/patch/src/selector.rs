//! Picks documents by what they say of themselves.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use towpath_edit::{Data, Editor, Node, Path};

use crate::Error;
use crate::document::value_at;
use crate::error::Cause;

/// Every field that is given must match, and match the whole value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selector {
    pub api_version: Option<String>,
    pub kind: Option<String>,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub labels: BTreeMap<String, String>,
}

impl Selector {
    /// The indexes of the documents that match, in order. Holds one document parsed at a time.
    pub fn documents(&self, editor: &Editor) -> Result<Vec<usize>, Error> {
        let all = 0..editor.document_count();
        if *self == Self::default() {
            return Ok(all.collect());
        }
        let mut selected = Vec::new();
        let fields = [&self.api_version, &self.kind, &self.name, &self.namespace];
        let wanted: Vec<_> = fields
            .into_iter()
            .flatten()
            .chain(self.labels.values())
            .collect();
        for document in
            all.filter(|document| wanted.iter().all(|value| editor.may_hold(*document, value)))
        {
            if self.matches(&value_at(editor, document, &Path::root())?) {
                selected.push(document);
            }
        }
        Ok(selected)
    }

    fn matches(&self, root: &Node) -> bool {
        let holds = |keys: &[&str], wanted: &str| match root.descend(keys).map(|node| &node.data) {
            Some(Data::String(text) | Data::Number(text)) => text == wanted,
            Some(Data::Bool(value)) => value.to_string() == wanted,
            _ => false,
        };
        let allows = |keys: &[&str], wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| holds(keys, wanted))
        };
        allows(&["apiVersion"], &self.api_version)
            && allows(&["kind"], &self.kind)
            && allows(&["metadata", "name"], &self.name)
            && allows(&["metadata", "namespace"], &self.namespace)
            && (self.labels.iter()).all(|(key, value)| holds(&["metadata", "labels", key], value))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = [
            ("apiVersion", &self.api_version),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ];
        let fields = fields
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)));
        let labels = (self.labels.iter()).map(|(key, value)| format!("labels.{key}={value}"));
        out.write_str(&fields.chain(labels).collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Selector {
    type Err = Error;

    /// Reads `kind=Deployment,name=web,labels.tier=front`. An empty text is refused, so that an
    /// unset shell variable does not select everything.
    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |reason: String| Cause::invalid("selector", text, reason);
        let mut selector = Self::default();
        for condition in text.split(',') {
            let (key, value) = condition
                .split_once('=')
                .ok_or_else(|| invalid("expected KEY=VALUE, such as `kind=Deployment`".into()))?;
            let (key, value) = (key.trim(), value.trim().to_owned());
            let label = key.strip_prefix("labels.").filter(|key| !key.is_empty());
            let earlier = match (key, label) {
                (_, Some(label)) => selector.labels.insert(label.to_owned(), value),
                ("apiVersion", _) => selector.api_version.replace(value),
                ("kind", _) => selector.kind.replace(value),
                ("name", _) => selector.name.replace(value),
                ("namespace", _) => selector.namespace.replace(value),
                _ => {
                    return Err(invalid(format!(
                        "`{key}` is none of apiVersion, kind, name, namespace and labels.KEY"
                    )));
                }
            };
            if earlier.is_some() {
                return Err(invalid(format!("`{key}` is given twice")));
            }
        }
        Ok(selector)
    }
}
