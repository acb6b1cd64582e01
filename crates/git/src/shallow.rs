//! Keeps git's `shallow` file true: it lists exactly the commits with a parent that is not here.
//!
//! Git would also list wherever a fetch's depth ran out, hiding history that the mirror has and
//! fetching it again. And a fetch that is killed can leave commits without their entries, after which
//! git would claim history that it lacks.

use std::collections::{BTreeSet, HashSet};

use crate::directory::{Lock, PACKS, id_lines};
use crate::{Commit, Error, Mirror, ObjectId};

pub(crate) const SHALLOW: &str = "shallow";
/// Holds the ids being fetched, and outlives a fetch that does not finish.
const FETCHING: &str = "towpath-fetching";

impl Mirror {
    /// Takes the mirror's lock, and repairs what its last holder left unfinished.
    pub(crate) fn lock(&self) -> Result<Lock, Error> {
        let lock = self.directory().lock(self.deadline)?;
        let lock = lock.ok_or_else(|| self.timed_out("lock the mirror of"))?;
        self.clear_leftovers(&lock)?;
        let unfinished = self.directory().read_ids(FETCHING)?;
        if !unfinished.is_empty() {
            let mut starts = self.directory().read_ids(SHALLOW)?;
            for id in unfinished {
                starts.extend(self.objects().peel(id)?);
            }
            self.write_boundary(&lock, self.boundary_below(starts)?)?;
        }
        self.end_fetch(&lock)?;
        Ok(lock)
    }

    /// Waits for a fetch in progress, or repairs one that died, so that the file can be trusted.
    pub(crate) fn settle(&self) -> Result<(), Error> {
        if self.directory().path().join(FETCHING).exists() {
            self.lock()?;
        }
        Ok(())
    }

    pub(crate) fn begin_fetch<'a>(
        &self,
        _: &Lock,
        ids: impl IntoIterator<Item = &'a ObjectId>,
    ) -> Result<(), Error> {
        self.directory().write(FETCHING, &id_lines(ids))
    }

    pub(crate) fn end_fetch(&self, lock: &Lock) -> Result<(), Error> {
        let listed = self.directory().read_ids(SHALLOW)?;
        let mut boundary = BTreeSet::new();
        for &id in &listed {
            if let Some(commit) = self.find_commit(id)?
                && self.lacks_a_parent(&commit)?
            {
                boundary.insert(id);
            }
        }
        if boundary.len() != listed.len() {
            self.write_boundary(lock, boundary)?;
        }
        self.directory().remove(FETCHING).map(drop)
    }

    pub(crate) fn is_shallow(&self) -> Result<bool, Error> {
        Ok(!self.directory().read(SHALLOW)?.is_empty())
    }

    fn boundary_below(&self, mut pending: Vec<ObjectId>) -> Result<BTreeSet<ObjectId>, Error> {
        let mut seen = HashSet::new();
        let mut boundary = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Some(commit) = self.find_commit(id)?
            {
                if self.lacks_a_parent(&commit)? {
                    boundary.insert(id);
                }
                pending.extend(commit.parents);
            }
        }
        Ok(boundary)
    }

    fn lacks_a_parent(&self, commit: &Commit) -> Result<bool, Error> {
        Ok(!self.absent(&commit.parents)?.is_empty())
    }

    fn write_boundary(&self, _: &Lock, boundary: BTreeSet<ObjectId>) -> Result<(), Error> {
        if boundary.is_empty() {
            // Even an empty file makes git treat the repository as shallow.
            self.directory().remove(SHALLOW).map(drop)
        } else {
            self.directory().write(SHALLOW, &id_lines(&boundary))
        }
    }

    /// Git's own lock files and partial packs. Only the holder of our lock makes them.
    fn clear_leftovers(&self, _: &Lock) -> Result<(), Error> {
        for folder in [".", PACKS] {
            for name in self.directory().list(folder) {
                let partial = name.starts_with("tmp_") || name.starts_with(".tmp-");
                if partial || name.ends_with(".lock") || name.ends_with(".keep") {
                    self.directory().remove(&format!("{folder}/{name}"))?;
                }
            }
        }
        Ok(())
    }
}
