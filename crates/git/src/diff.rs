//! The files that differ between two trees. Equal subtrees are never read.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::{EntryKind, Error, Mirror, ObjectId};

/// One file, link or submodule; never a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    pub old: Option<(EntryKind, ObjectId)>,
    pub new: Option<(EntryKind, ObjectId)>,
}

type Sides = [Option<(EntryKind, ObjectId)>; 2];

impl Mirror {
    /// In git's order, without looking for renames.
    pub fn diff(&self, old_tree: ObjectId, new_tree: ObjectId) -> Result<Vec<FileChange>, Error> {
        let mut changes = Vec::new();
        let mut pending = vec![(String::new(), [old_tree, new_tree])];
        while let Some((folder, trees)) = pending.pop() {
            for ((name, is_directory), sides) in self.pair_entries(trees)? {
                let [old, new] = sides;
                if old == new {
                    continue;
                }
                let path = format!("{folder}{}", name.display());
                if is_directory {
                    let trees = sides.map(|side| side.map_or(ObjectId::empty_tree(), |(_, id)| id));
                    pending.push((path + "/", trees));
                } else {
                    changes.push(FileChange { path, old, new });
                }
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// A file and a directory of one name are not a pair.
    fn pair_entries(
        &self,
        trees: [ObjectId; 2],
    ) -> Result<BTreeMap<(OsString, bool), Sides>, Error> {
        let mut pairs = BTreeMap::<_, Sides>::new();
        for (side, tree) in trees.into_iter().enumerate() {
            for entry in self.read_tree(tree)? {
                let key = (entry.name, entry.kind == EntryKind::Directory);
                pairs.entry(key).or_default()[side] = Some((entry.kind, entry.id));
            }
        }
        Ok(pairs)
    }
}
