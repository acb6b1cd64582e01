//! Files and folders that are read only when needed, and copied only when changed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use towpath_git::{EntryKind, Mirror, ObjectId};

use super::Error;

pub(super) const PLAIN_MODE: u32 = 0o644;

pub(crate) type Entries = BTreeMap<OsString, Node>;

#[derive(Clone)]
pub(crate) enum Node {
    File {
        content: Content,
        /// Permission bits. Git keeps only whether the owner may execute.
        mode: u32,
    },
    /// Its content is its target.
    Link(Content),
    Submodule(ObjectId),
    Dir(Dir),
}

#[derive(Clone)]
pub(crate) enum Content {
    Bytes(Arc<[u8]>),
    Blob(Mirror, ObjectId),
    Disk(PathBuf),
}

#[derive(Clone)]
pub(crate) enum Dir {
    Open(Arc<Entries>),
    Tree(Mirror, ObjectId),
    Disk(PathBuf),
}

impl Default for Dir {
    fn default() -> Self {
        Self::Open(Arc::default())
    }
}

impl Node {
    pub(crate) fn file(bytes: impl Into<Vec<u8>>, mode: u32) -> Self {
        Self::File {
            content: Content::Bytes(bytes.into().into()),
            mode,
        }
    }

    pub(crate) fn of_git(mirror: &Mirror, kind: EntryKind, id: ObjectId) -> Self {
        let content = Content::Blob(mirror.clone(), id);
        match kind {
            EntryKind::File => Self::File {
                content,
                mode: PLAIN_MODE,
            },
            EntryKind::Executable => Self::File {
                content,
                mode: 0o755,
            },
            EntryKind::Link => Self::Link(content),
            EntryKind::Submodule => Self::Submodule(id),
            EntryKind::Directory => Self::Dir(Dir::Tree(mirror.clone(), id)),
        }
    }

    pub(crate) fn link(target: &[u8]) -> Self {
        Self::Link(Content::Bytes(target.into()))
    }

    pub(crate) fn is_dir(&self) -> bool {
        matches!(self, Self::Dir(_))
    }

    /// Whether git would see no difference. Folders are never the same.
    pub(crate) fn is_same(&self, other: &Self) -> Result<bool, Error> {
        let (ours, theirs) = match (self, other) {
            (
                Self::File {
                    content: ours,
                    mode,
                },
                Self::File {
                    content: theirs,
                    mode: other,
                },
            ) if (mode ^ other) & 0o100 == 0 => (ours, theirs),
            (Self::Link(ours), Self::Link(theirs)) => (ours, theirs),
            (Self::Submodule(ours), Self::Submodule(theirs)) => return Ok(ours == theirs),
            _ => return Ok(false),
        };
        Ok(match (ours, theirs) {
            (Content::Blob(_, ours), Content::Blob(_, theirs)) => ours == theirs,
            _ => ours.read()? == theirs.read()?,
        })
    }
}

impl Content {
    pub(crate) fn read(&self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.to_vec()),
            Self::Blob(mirror, id) => Ok(mirror.read_blob(*id)?),
            Self::Disk(path) => fs::read(path).map_err(Error::io(path)),
        }
    }

    /// None if there are more than `limit` bytes.
    pub(super) fn read_up_to(&self, limit: usize) -> Result<Option<Vec<u8>>, Error> {
        if let Self::Disk(path) = self
            && path.metadata().is_ok_and(|file| file.len() > limit as u64)
        {
            return Ok(None);
        }
        Ok(Some(self.read()?).filter(|bytes| bytes.len() <= limit))
    }

    pub(crate) fn read_as_path(&self) -> Result<PathBuf, Error> {
        Ok(OsString::from_vec(self.read()?).into())
    }
}

impl Dir {
    /// Never includes `.git`.
    pub(crate) fn entries(&self) -> Result<Arc<Entries>, Error> {
        let mut entries = match self {
            Self::Open(entries) => return Ok(Arc::clone(entries)),
            Self::Tree(mirror, id) => {
                let entries = mirror.read_tree(*id)?.into_iter();
                entries
                    .map(|entry| {
                        (
                            entry.name.clone(),
                            Node::of_git(mirror, entry.kind, entry.id),
                        )
                    })
                    .collect()
            }
            Self::Disk(path) => from_disk(path).map_err(Error::io(path))?,
        };
        // A crafted tree can hold names that would lead out of the folder it is exported to.
        entries.retain(|name, _| super::place::is_plain_name(name));
        Ok(Arc::new(entries))
    }

    /// The entries, for changing. Snapshots that share them keep the old ones.
    pub(super) fn open(&mut self) -> Result<&mut Entries, Error> {
        match self {
            Self::Open(entries) => Ok(Arc::make_mut(entries)),
            _ => {
                *self = Self::Open(self.entries()?);
                self.open()
            }
        }
    }
}

/// Sockets, pipes and devices are left out.
fn from_disk(folder: &Path) -> std::io::Result<Entries> {
    let mut entries = Entries::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, file) = (entry.path(), entry.metadata()?);
        let node = if file.is_symlink() {
            Node::Link(Content::Bytes(
                fs::read_link(path)?.into_os_string().into_vec().into(),
            ))
        } else if file.is_dir() {
            Node::Dir(Dir::Disk(path))
        } else if file.is_file() {
            Node::File {
                content: Content::Disk(path),
                mode: file.permissions().mode() & 0o7777,
            }
        } else {
            continue;
        };
        entries.insert(entry.file_name(), node);
    }
    Ok(entries)
}
