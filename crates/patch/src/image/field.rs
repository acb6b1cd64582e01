//! Further places to look for an image.

use std::fmt;

use towpath_edit::{Data, Editor, Node, Path};

use super::places::Resource;
use crate::Error;
use crate::error::Cause;

/// A path to images, in every kind of resource or only in some.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImageField {
    text: String,
    route: Route,
    group: Option<String>,
    version: Option<String>,
    kind: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Route {
    /// From the top of the document.
    Path(Path),
    /// From the top of each resource, through every list on the way.
    Keys(Vec<String>),
}

impl ImageField {
    /// Reads a path such as `spec.boats.[name=ferry].image`, or kpt's `spec/boats[]/image`. The
    /// first separator tells which it is.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let bare = text.replace("\\/", "").replace("[]", "");
        let first = bare.chars().find(|c| "/.[\\\"'".contains(*c));
        let route = match first {
            Some('/') => Route::Keys(slashed_keys(text)?),
            _ => Route::Path(Path::parse(text)?),
        };
        Ok(Self {
            text: text.to_owned(),
            route,
            group: None,
            version: None,
            kind: None,
        })
    }

    /// Narrows the field to some resources. A part that is `None` or empty matches any.
    #[must_use]
    pub fn for_kind(
        self,
        group: Option<String>,
        version: Option<String>,
        kind: Option<String>,
    ) -> Self {
        let given = |part: Option<String>| part.filter(|part| !part.is_empty());
        Self {
            group: given(group),
            version: given(version),
            kind: given(kind),
            ..self
        }
    }

    /// Where the strings that this field names lie. The first resource is the document itself.
    pub(super) fn offsets(
        &self,
        editor: &Editor,
        document: usize,
        resources: &[Resource<'_>],
    ) -> Result<Vec<usize>, Error> {
        let mut offsets = Vec::new();
        match (&self.route, resources.first()) {
            (Route::Keys(keys), _) => {
                for resource in resources.iter().filter(|resource| self.covers(resource)) {
                    follow(resource.node, keys, &mut offsets);
                }
            }
            (Route::Path(path), Some(root)) if self.covers(root) && may_match(path, root.node) => {
                match editor.get(document, path) {
                    Ok(nodes) => {
                        let strings = nodes.iter().filter(|node| node.as_str().is_some());
                        offsets.extend(strings.map(|node| node.at));
                    }
                    Err(error) if error.is_missing() => {}
                    Err(error) => return Err(error.into()),
                }
            }
            _ => {}
        }
        Ok(offsets)
    }

    fn covers(&self, resource: &Resource<'_>) -> bool {
        let allows = |wanted: &Option<String>, part| wanted.as_ref().is_none_or(|it| it == part);
        allows(&self.group, resource.group)
            && allows(&self.version, resource.version)
            && allows(&self.kind, resource.kind)
    }
}

impl fmt::Display for ImageField {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn slashed_keys(text: &str) -> Result<Vec<String>, Error> {
    let mut keys: Vec<String> = Vec::new();
    for part in text.strip_prefix('/').unwrap_or(text).split('/') {
        let key = part.strip_suffix("[]").unwrap_or(part);
        if key.is_empty() || key.contains(['[', ']', '*']) {
            let reason = "between slashes there must be a key, alone or with `[]`; \
                for selectors and wildcards, separate the parts with dots";
            return Err(Cause::invalid("image path", text, reason));
        }
        match keys.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.extend(["/", key]);
            }
            None => keys.push(key.to_owned()),
        }
    }
    Ok(keys)
}

fn follow(node: &Node, keys: &[String], offsets: &mut Vec<usize>) {
    match (&node.data, keys.split_first()) {
        (Data::List(items), _) => items.iter().for_each(|item| follow(item, keys, offsets)),
        (Data::String(_), None) => offsets.push(node.at),
        (_, Some((key, rest))) => {
            if let Some(child) = node.get(key) {
                follow(child, rest, offsets);
            }
        }
        _ => {}
    }
}

/// Whether the plain keys that `path` starts with exist. The editor explains each miss, with its
/// line in the whole file, which is too slow for every document of a bundle.
fn may_match(path: &Path, root: &Node) -> bool {
    let text = path.to_string();
    let start = text.split('[').next().unwrap_or_default().split('.');
    let keys = start.take_while(|key| key.starts_with(char::is_alphabetic));
    root.descend(&keys.collect::<Vec<_>>()).is_some()
}
