//! Where in a file a diagnostic points.

use towpath_edit::{Data as Read, Node};

use crate::data::{FieldPath, Segment};

/// A field's path, or a byte offset in the file.
pub(super) trait Place {
    fn offset(self, root: &Node) -> usize;
}

impl Place for usize {
    fn offset(self, _: &Node) -> usize {
        self
    }
}

impl Place for &FieldPath {
    /// Where the field's key stands or, if it was never written, the nearest one around it.
    fn offset(self, root: &Node) -> usize {
        let (mut node, mut offset) = (root, root.at);
        for segment in &self.0 {
            let next = match (segment, &node.data) {
                (Segment::Index(index), Read::List(items)) => {
                    items.get(*index).map(|item| (item, item.at))
                }
                (Segment::Key(key), Read::Map(entries)) => (entries.iter())
                    .rfind(|entry| entry.key == *key)
                    .map(|entry| (&entry.value, entry.key_at)),
                _ => None,
            };
            let Some(next) = next else { break };
            (node, offset) = next;
        }
        offset
    }
}
