//! Removes the mirrors that nobody has opened for long.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::address::Address;
use crate::directory::Directory;
use crate::mirror::{folders_in, readable_name};

/// A mirror that was unused when it was listed.
pub struct Unused {
    path: PathBuf,
    since: SystemTime,
}

impl Unused {
    /// Those in `cache_dir` that were last opened before `since`.
    pub fn list(cache_dir: &std::path::Path, since: SystemTime) -> Vec<Self> {
        folders_in(cache_dir)
            .filter(|path| Directory::is_unused(path, since))
            .map(|path| Self { path, since })
            .collect()
    }

    /// Takes out of `all` what could be a mirror of any of `urls`, with whichever credential.
    pub fn spare(all: &mut Vec<Self>, urls: &HashSet<String>) {
        let addresses = urls.iter().filter_map(|it| Address::parse(it).ok());
        let names = HashSet::<String>::from_iter(addresses.map(|it| readable_name(&it.0.key)));
        all.retain(|it| {
            let folder = it.path.file_name().unwrap_or_default().to_string_lossy();
            !names.contains(folder.split('-').next().unwrap_or_default())
        });
    }

    /// False if it is in use after all, or cannot be removed.
    pub fn remove(self) -> bool {
        Directory::remove_unless_used(&self.path, self.since).unwrap_or(false)
    }
}
