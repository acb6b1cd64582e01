//! Directories. A tree written here is one that `git fsck` accepts and that is safe to check out.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use gix_object::tree::{self, name_order};
use gix_object::{Kind, TreeRef};
use gix_validate::path::component;

use crate::id::HASH;
use crate::{Error, Mirror, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    File,
    Executable,
    Link,
    Directory,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: OsString,
    pub kind: EntryKind,
    pub id: ObjectId,
}

impl EntryKind {
    pub(crate) fn mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Directory => "40000",
            Self::Submodule => "160000",
        }
    }
}

impl Entry {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        name_order(
            self.name.as_bytes(),
            self.kind == EntryKind::Directory,
            other.name.as_bytes(),
            other.kind == EntryKind::Directory,
        )
    }

    /// Refuses `.git` as any file system would spell it, but not names that only Windows lacks.
    fn has_safe_name(&self) -> bool {
        let options = component::Options {
            protect_windows: false,
            protect_hfs: true,
            protect_ntfs: true,
        };
        let mode = (self.kind == EntryKind::Link).then_some(component::Mode::Symlink);
        let name = self.name.as_bytes();
        !name.contains(&0) && gix_validate::path::component(name.into(), mode, options).is_ok()
    }
}

impl Mirror {
    /// The entries in git's order. Their names are the remote's word, and may be unsafe as paths.
    pub fn read_tree(&self, id: ObjectId) -> Result<Vec<Entry>, Error> {
        if id == ObjectId::empty_tree() {
            return Ok(Vec::new());
        }
        let data = self.objects().read(Kind::Tree, id)?;
        let data = data.ok_or_else(|| self.missing("tree", id))?;
        let tree =
            TreeRef::from_bytes(&data, HASH).map_err(|error| self.objects().damaged(id, error))?;
        let entries = tree.entries.iter().map(|entry| Entry {
            name: OsStr::from_bytes(entry.filename).to_owned(),
            kind: match entry.mode.kind() {
                tree::EntryKind::Blob => EntryKind::File,
                tree::EntryKind::BlobExecutable => EntryKind::Executable,
                tree::EntryKind::Link => EntryKind::Link,
                tree::EntryKind::Tree => EntryKind::Directory,
                tree::EntryKind::Commit => EntryKind::Submodule,
            },
            id: ObjectId(entry.oid.to_owned()),
        });
        Ok(entries.collect())
    }

    /// The entries may come in any order. What they name must be in this mirror.
    pub fn write_tree(&self, mut entries: Vec<Entry>) -> Result<ObjectId, Error> {
        entries.sort_by(Entry::order);
        let mut names = HashSet::new();
        let mut data = Vec::new();
        for entry in &entries {
            if !entry.has_safe_name() {
                return Err(Error::invalid(
                    "file name in a repository",
                    entry.name.to_string_lossy(),
                ));
            }
            if !names.insert(&entry.name) {
                let name = entry.name.to_string_lossy().into_owned();
                return Err(Error::DuplicateEntry { name });
            }
            let (mode, name) = (entry.kind.mode().as_bytes(), entry.name.as_bytes());
            data.extend([mode, b" ", name, b"\0", entry.id.0.as_bytes()].concat());
        }
        self.objects().write(Kind::Tree, &data)
    }
}
