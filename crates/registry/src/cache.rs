//! Manifests and configs on disk, for one repository as one credential sees it.
//!
//! The cache only saves requests: an entry that cannot be read or is damaged is a miss, and one
//! that cannot be written is dropped. Entries appear whole, so processes share it without locks.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::digest::Digest;
use crate::name::Name;

pub(crate) struct Cache {
    directory: PathBuf,
}

impl Cache {
    pub(crate) fn new(root: &Path, identity: &str, name: &Name) -> Self {
        let key = Digest::of(format!("{identity}\0{name}").as_bytes());
        Self {
            directory: root.join(key.file_name()),
        }
    }

    pub(crate) fn content(&self, digest: &Digest) -> Option<Vec<u8>> {
        let content = fs::read(self.directory.join(digest.file_name())).ok()?;
        digest.matches(&content).then_some(content)
    }

    pub(crate) fn put_content(&self, digest: &Digest, content: &[u8]) {
        self.write(&digest.file_name(), content).ok();
    }

    /// What `reference` named when it was last looked up.
    pub(crate) fn target(&self, reference: &str) -> Option<Digest> {
        Digest::parse(&fs::read_to_string(self.directory.join(target_file(reference))).ok()?)
    }

    pub(crate) fn put_target(&self, reference: &str, digest: &Digest) {
        if self.target(reference).as_ref() != Some(digest) {
            let file = target_file(reference);
            self.write(&file, digest.to_string().as_bytes()).ok();
        }
    }

    pub(crate) fn remove_target(&self, reference: &str) {
        fs::remove_file(self.directory.join(target_file(reference))).ok();
    }

    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.directory)?;
        // Readable by its owner alone.
        let mut file = NamedTempFile::new_in(&self.directory)?;
        file.write_all(content)?;
        file.persist(self.directory.join(name))?;
        Ok(())
    }
}

/// Hashed, since tags differ by case and some file systems do not.
fn target_file(reference: &str) -> String {
    format!("tag-{}", Digest::of(reference.as_bytes()).file_name())
}
