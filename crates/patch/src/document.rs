//! Looking at a document.

use std::collections::HashMap;

use towpath_edit::{Data, Editor, Entry, Node, Path};

use crate::Error;

/// The value at a path that names just one.
pub(crate) fn value_at(editor: &Editor, document: usize, path: &Path) -> Result<Node, Error> {
    Ok(editor.get(document, path)?.pop().unwrap_or(Node {
        at: 0,
        data: Data::Null,
    }))
}

/// The document's value, unless it is an empty one among others.
pub(crate) fn patchable(editor: &Editor, document: usize) -> Result<Option<Node>, Error> {
    let root = value_at(editor, document, &Path::root())?;
    Ok(Some(root).filter(|root| root.data != Data::Null || editor.document_count() == 1))
}

/// Of duplicate keys, the last wins.
pub(crate) fn by_key(entries: &[Entry]) -> HashMap<&str, &Node> {
    entries
        .iter()
        .map(|entry| (entry.key.as_str(), &entry.value))
        .collect()
}
