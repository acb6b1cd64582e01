//! A mirror's folder.
//!
//! Files are replaced whole, so readers need no lock. The lock belongs to the operating system,
//! which frees it when its holder dies. Whoever has the mirror open also shares a lock on the folder
//! itself, which keeps it from being removed or replaced.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::{NamedTempFile, TempDir};

use crate::{Error, ObjectId};

pub(crate) const PACKS: &str = "objects/pack";
pub(crate) const PINS: &str = "refs/pins";

const CONFIG: &str = "\
[core]
\trepositoryformatversion = 0
\tbare = true
[gc]
\tauto = 0
[maintenance]
\tauto = false
";

pub(crate) struct Directory {
    path: PathBuf,
    _use: File,
}

/// Proof that nobody else is fetching into the mirror or repacking it.
pub(crate) struct Lock(File);

impl Lock {
    /// `None` when the deadline passes first.
    fn take(file: File, deadline: Option<Instant>) -> io::Result<Option<Self>> {
        let Some(deadline) = deadline else {
            return file.lock().map(|()| Some(Self(file)));
        };
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has just forked shares the file.
        self.0.unlock().ok();
    }
}

impl Directory {
    /// Adds whatever is missing, which also completes a mirror that was half created.
    pub(crate) fn ensure(path: PathBuf) -> Result<Self, Error> {
        let _use = Self::enter(&path).map_err(Error::io(&path))?;
        let directory = Self { path, _use };
        for folder in [PACKS, PINS].map(|name| directory.path.join(name)) {
            let created = DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&folder);
            created.map_err(Error::io(&folder))?;
        }
        for (name, content) in [("config", CONFIG), ("HEAD", "ref: refs/heads/unused\n")] {
            if directory.read(name)? != content {
                directory.write(name, content)?;
            }
        }
        Ok(directory)
    }

    /// The folder's time of change tells when it was last used.
    fn enter(path: &Path) -> io::Result<File> {
        loop {
            DirBuilder::new().recursive(true).mode(0o700).create(path)?;
            let folder = match File::open(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened?,
            };
            // Where a folder cannot be locked, none is ever removed.
            folder.lock_shared().ok();
            folder.set_modified(SystemTime::now()).ok();
            if is_at(&folder, path)? {
                return Ok(folder);
            }
        }
    }

    pub(crate) fn is_unused(path: &Path, since: SystemTime) -> bool {
        (fs::metadata(path).and_then(|it| it.modified())).is_ok_and(|used| used < since)
    }

    /// It is moved aside first, so that nobody finds half of it.
    pub(crate) fn remove_unless_used(path: &Path, since: SystemTime) -> io::Result<bool> {
        let folder = File::open(path)?;
        if folder.try_lock().is_err() {
            return Ok(false);
        }
        let _lock = Lock(folder);
        if !Self::is_unused(path, since) {
            return Ok(false);
        }
        let aside = beside(path)?;
        fs::rename(path, aside.path().join("mirror"))?;
        aside.close().map(|()| true)
    }

    /// Gives `fill` the old mirror and an empty one, and then exchanges the two. False if the old
    /// one was open for all of `patience`.
    pub(crate) fn replace_when_closed(
        path: &Path,
        patience: Duration,
        fill: impl FnOnce(&Self, &Self) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let folder = File::open(path).map_err(Error::io(path))?;
        let _use = folder.try_clone().map_err(Error::io(path))?;
        let deadline = Instant::now() + patience;
        let Some(_lock) = Lock::take(folder, Some(deadline)).map_err(Error::io(path))? else {
            return Ok(false);
        };
        // Another process may have replaced it meanwhile.
        if !is_at(&_use, path).map_err(Error::io(path))? {
            return Ok(false);
        }
        let aside = beside(path).map_err(Error::io(path))?;
        let (path, new) = (path.to_owned(), Self::ensure(aside.path().join("mirror"))?);
        let old = Self { path, _use };
        fill(&old, &new)?;
        let exchanged = renameat_with(CWD, &old.path, CWD, &new.path, RenameFlags::EXCHANGE);
        exchanged.map_err(|error| Error::io(&old.path)(error.into()))?;
        Ok(true)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// `None` when the deadline passes first.
    pub(crate) fn lock(&self, deadline: Option<Instant>) -> Result<Option<Lock>, Error> {
        let path = self.path.join("towpath-lock");
        let file = File::create(&path).map_err(Error::io(&path))?;
        Lock::take(file, deadline).map_err(Error::io(&path))
    }

    /// A missing file reads as empty.
    pub(crate) fn read(&self, name: &str) -> Result<String, Error> {
        let path = self.path.join(name);
        match fs::read(&path) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            Err(source) => Err(Error::Io { path, source }),
        }
    }

    pub(crate) fn read_ids(&self, name: &str) -> Result<Vec<ObjectId>, Error> {
        Ok(self.read(name)?.lines().flat_map(str::parse).collect())
    }

    pub(crate) fn write(&self, name: &str, content: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        let replace = || {
            let mut file = NamedTempFile::new_in(&self.path)?;
            file.write_all(content.as_bytes())?;
            file.persist(&path)?;
            Ok(())
        };
        replace().map_err(Error::io(&path))
    }

    /// Returns whether the file was there.
    pub(crate) fn remove(&self, name: &str) -> Result<bool, Error> {
        let path = self.path.join(name);
        match fs::remove_file(&path) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(source) => Err(Error::Io { path, source }),
        }
    }

    /// The names in `folder`, which need not exist.
    pub(crate) fn list(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten();
        entries
            .flatten()
            .flat_map(|entry| entry.file_name().into_string())
    }
}

fn is_at(folder: &File, path: &Path) -> io::Result<bool> {
    let inode = folder.metadata()?.ino();
    Ok(fs::metadata(path).is_ok_and(|it| it.ino() == inode))
}

/// What a crash leaves under this name is in time taken for an unused mirror too.
fn beside(mirror: &Path) -> io::Result<TempDir> {
    (tempfile::Builder::new().prefix("removed.").suffix(".git"))
        .tempdir_in(mirror.with_file_name(""))
}

/// One id a line, as git's own files have them.
pub(crate) fn id_lines<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    ids.into_iter().map(|id| format!("{id}\n")).collect()
}
