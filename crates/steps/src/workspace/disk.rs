//! Where the workspace meets the disk: exports for outside programs, and saving to a folder.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::node::Content;
use super::{Dir, Error, Node, Place, Workspace};

/// A temporary folder that holds the chosen parts of a workspace at their own paths.
///
/// No link in it leads out: each is written as the direct way to where it was found to lead.
pub(crate) struct Export<'a> {
    workspace: &'a Workspace,
    folder: TempDir,
    written: HashSet<Place>,
}

impl<'a> Export<'a> {
    pub(crate) fn new(workspace: &'a Workspace) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("towpath-").map_err(Error::io(&std::env::temp_dir()))?;
        let export = Self {
            workspace,
            folder,
            written: HashSet::new(),
        };
        create_folder(&export.path(&Place::default()))?;
        Ok(export)
    }

    pub(crate) fn path(&self, place: &Place) -> PathBuf {
        self.scratch("workspace").join(place.to_path())
    }

    /// A path beside the exported files, for a program's own use.
    pub(crate) fn scratch(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn output_folder(&self) -> Result<PathBuf, Error> {
        let folder = self.scratch("output");
        create_folder(&folder).map(|()| folder)
    }

    /// Takes the temporary folder's name out of a program's message.
    pub(crate) fn relative(&self, message: &str) -> String {
        message.replace(&self.path(&Place::default()).display().to_string(), "")
    }

    /// Adds the file or whole folder that `path` leads to, if anything is there.
    pub(crate) fn add(&mut self, folder: &Place, path: impl AsRef<Path>) -> Result<Place, Error> {
        let place = self.add_way(folder, path)?;
        let mut waiting = vec![place.clone()];
        while let Some(next) = waiting.pop() {
            if self.written.contains(&next) || self.workspace.get(&next)?.is_none() {
                continue;
            }
            for (place, node) in self.workspace.walk(&next)? {
                waiting.extend(self.write(&place, &node)?);
            }
        }
        Ok(place)
    }

    /// Adds only the links that `path` goes through, and tells where it leads.
    pub(crate) fn add_way(
        &mut self,
        folder: &Place,
        path: impl AsRef<Path>,
    ) -> Result<Place, Error> {
        let path = path.as_ref();
        let place = self.workspace.locate_in(folder, path)?;
        for part in path.ancestors() {
            let entry = self.workspace.locate_entry(folder, part)?;
            if let Some(link @ Node::Link(_)) = self.workspace.get(&entry)? {
                self.write(&entry, &link)?;
            }
        }
        Ok(place)
    }

    /// Adds all that can be added. A link that leads outside is left out.
    pub(crate) fn add_everything(&mut self) -> Result<(), Error> {
        for (place, node) in self.workspace.walk(&Place::default())? {
            match self.write(&place, &node) {
                Ok(_) | Err(Error::LinkOutside { .. } | Error::LinkLoop(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Returns where a link leads.
    fn write(&mut self, place: &Place, node: &Node) -> Result<Option<Place>, Error> {
        let target = matches!(node, Node::Link(_))
            .then(|| self.workspace.follow(place))
            .transpose()?;
        if !self.written.insert(place.clone()) {
            return Ok(target);
        }
        let path = self.path(place);
        create_folder(&self.path(&place.parent()))?;
        match (node, &target) {
            (_, Some(target)) => symlink(self.path(target), &path).map_err(Error::io(&path))?,
            (Node::File { content, .. }, _) => {
                fs::write(&path, content.read()?).map_err(Error::io(&path))?
            }
            _ => create_folder(&path)?,
        }
        Ok(target)
    }
}

fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(Error::io(path))
}

enum Change {
    Remove,
    Folder,
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
}

impl Workspace {
    /// Reads every file under `folder`, by its path from there.
    pub(crate) fn read_folder(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
        let mut files = Vec::new();
        for (place, node) in Self::over(folder).walk(&Place::default())? {
            if let Node::File { content, .. } = node {
                files.push((place.to_path(), content.read()?));
            }
        }
        Ok(files)
    }

    /// Makes `folder` match the workspace, touching only what differs. Each file is replaced whole.
    pub fn save_to(&self, folder: &Path) -> Result<(), Error> {
        // Everything is read before anything is written, since a copy's source may be overwritten.
        let mut changes = Vec::new();
        let before = Node::Dir(Dir::Disk(folder.to_owned()));
        compare(
            folder,
            Some(&before),
            &Node::Dir(self.root.clone()),
            &mut changes,
        )?;
        changes
            .into_iter()
            .try_for_each(|(path, change)| apply(&path, change).map_err(Error::io(&path)))
    }
}

fn compare(
    path: &Path,
    before: Option<&Node>,
    after: &Node,
    changes: &mut Vec<(PathBuf, Change)>,
) -> Result<(), Error> {
    let change = match (before, after) {
        (
            _,
            Node::Dir(Dir::Disk(own))
            | Node::File {
                content: Content::Disk(own),
                ..
            },
        ) if own == path => {
            return Ok(());
        }
        (Some(Node::Link(old)), Node::Link(new)) if old.read()? == new.read()? => return Ok(()),
        (Some(Node::Dir(old)), Node::Dir(new)) => {
            let (old, new) = (old.entries()?, new.entries()?);
            let gone = old.keys().filter(|name| !new.contains_key(*name));
            changes.extend(gone.map(|name| (path.join(name), Change::Remove)));
            return new.iter().try_for_each(|(name, node)| {
                compare(&path.join(name), old.get(name), node, changes)
            });
        }
        (_, Node::File { content, mode }) => Change::File {
            bytes: content.read()?,
            mode: *mode,
        },
        (_, Node::Link(target)) => Change::Link(target.read_as_path()?),
        (_, Node::Dir(_) | Node::Submodule(_)) => Change::Folder,
    };
    if before.is_some()
        && !matches!(
            (before, after),
            (Some(Node::File { .. }), Node::File { .. })
        )
    {
        changes.push((path.to_owned(), Change::Remove));
    }
    changes.push((path.to_owned(), change));
    if let Node::Dir(dir) = after {
        dir.entries()?
            .iter()
            .try_for_each(|(name, node)| compare(&path.join(name), None, node, changes))?;
    }
    Ok(())
}

fn apply(path: &Path, change: Change) -> io::Result<()> {
    match change {
        Change::Remove if path.symlink_metadata()?.is_dir() => fs::remove_dir_all(path),
        Change::Remove => fs::remove_file(path),
        Change::Folder => fs::create_dir(path),
        Change::Link(target) => symlink(target, path),
        Change::File { bytes, mode } => replace_file(path, &bytes, mode),
    }
}

/// Writes a file so that a reader, or a crash, finds either the old content or the new.
pub fn replace_file(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        // Only root may give a file away, and only root would otherwise take it from its owner.
        fchown(file.as_file(), Some(old.uid()), Some(old.gid())).ok();
    }
    file.as_file()
        .set_permissions(Permissions::from_mode(mode))?;
    file.persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}
