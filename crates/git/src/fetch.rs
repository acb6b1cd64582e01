//! Brings objects into a mirror.
//!
//! Every fetch holds the mirror's lock, asks by id, is bounded in depth and lands as one pack. So an
//! object that is present is complete, and presence is the only test that anything needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::directory::{Directory, Lock, id_lines};
use crate::listing::{Listing, Scope};
use crate::program::Git;
use crate::{Error, Mirror, ObjectId};

/// Holds the greatest depth that has been fetched, which a trimmed mirror would only fetch again.
pub(crate) const DEEPEST: &str = "towpath-deepest";

/// How many commits deep to fetch.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Depth(u32);

impl Depth {
    /// Fifty commits, and the parent that tells what the last of them changed.
    pub(crate) const FIRST: Self = Self(51);
    /// Enough to tell what a commit changed.
    pub(crate) const WITH_PARENTS: Self = Self(2);
    /// Git's own value for "no limit".
    const ALL: Self = Self(0x7fff_ffff);

    pub(crate) fn deeper(self) -> Self {
        match self.0 {
            depth @ ..10_000 => Self(depth * 4),
            _ => Self::ALL,
        }
    }

    pub(crate) fn commits(self) -> u32 {
        self.0
    }

    pub(crate) fn deepest_in(mirror: &Directory) -> Result<Self, Error> {
        Ok(mirror.read(DEEPEST)?.parse().map_or(Self::FIRST, Self))
    }
}

impl Mirror {
    /// Lists the remote and fetches what `pick` chooses from the listing that is returned.
    pub(crate) fn list_and_fetch(
        &self,
        scope: Scope,
        depth: Depth,
        pick: impl Fn(&Listing) -> Vec<ObjectId>,
    ) -> Result<Arc<Listing>, Error> {
        self.with_listing(scope, pick, |ids| self.fetch_missing(ids, depth))
    }

    /// A name can move between listing and fetching, and a server may then refuse its old id.
    fn with_listing(
        &self,
        scope: Scope,
        pick: impl Fn(&Listing) -> Vec<ObjectId>,
        fetch: impl Fn(&[ObjectId]) -> Result<(), Error>,
    ) -> Result<Arc<Listing>, Error> {
        let mut listing = self.list(scope)?;
        let mut retries = 5;
        loop {
            let wanted = pick(&listing);
            match fetch(&wanted) {
                Ok(()) => return Ok(listing),
                Err(error @ Error::Remote { .. }) if retries > 0 => {
                    retries -= 1;
                    listing = self.as_of(None).list(scope)?;
                    if pick(&listing) == wanted {
                        return Err(error);
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Gets those of `ids` that the remote has, even from a server that refuses to be asked by id.
    pub(crate) fn obtain(&self, ids: &[ObjectId], depth: Depth) -> Result<(), Error> {
        if self.try_fetch(ids, depth)? {
            return Ok(());
        }
        self.search_remote(depth, || Ok(self.absent(ids)?.is_empty()))
    }

    /// Returns whether the server obliged.
    pub(crate) fn try_fetch(&self, ids: &[ObjectId], depth: Depth) -> Result<bool, Error> {
        match self.fetch_missing(ids, depth) {
            Ok(()) => Ok(true),
            Err(Error::Remote { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Fetches ever more of every branch and tag, until `found` or until there is no more.
    pub(crate) fn search_remote(
        &self,
        mut depth: Depth,
        found: impl Fn() -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let tips = |listing: &Listing| {
            listing
                .branches
                .values()
                .chain(listing.tags.values())
                .copied()
                .collect()
        };
        loop {
            self.with_listing(Scope::BranchesAndTags, tips, |ids| {
                let lock = self.lock()?;
                self.fetch(&lock, ids, depth)
            })?;
            self.settle()?;
            if found()? || depth == Depth::ALL || !self.is_shallow()? {
                return Ok(());
            }
            depth = depth.deeper();
        }
    }

    fn fetch_missing(&self, ids: &[ObjectId], depth: Depth) -> Result<(), Error> {
        if self.absent(ids)?.is_empty() {
            return Ok(());
        }
        let lock = self.lock()?;
        // Whoever held the lock may have fetched the same.
        self.fetch(&lock, &self.absent(ids)?, depth)
    }

    pub(crate) fn absent(&self, ids: &[ObjectId]) -> Result<Vec<ObjectId>, Error> {
        let mut absent = Vec::new();
        for &id in ids {
            if !self.objects().has(id)? {
                absent.push(id);
            }
        }
        Ok(absent)
    }

    /// What it fetches lands as one pack.
    pub(crate) fn fetch_command(&self) -> Git {
        let mut git = self.git();
        git.config("fetch.unpackLimit", "1")
            .config("transfer.unpackLimit", "1")
            .args(&["fetch", "--quiet", "--no-tags", "--no-prune"])
            .args(&["--no-auto-gc", "--no-write-commit-graph"])
            .args(&["--no-recurse-submodules"]);
        git
    }

    fn fetch(&self, lock: &Lock, ids: &[ObjectId], depth: Depth) -> Result<(), Error> {
        if ids.is_empty() {
            return Ok(());
        }
        let ids = BTreeSet::from_iter(ids);
        let mut git = self.fetch_command();
        git.args(&["--no-write-fetch-head"])
            .args(&[&format!("--depth={}", depth.0), "--stdin", "--", self.url()])
            .input(id_lines(ids.iter().copied()));

        self.begin_fetch(lock, ids.iter().copied())?;
        self.ask("fetch from", &mut git)?;
        self.end_fetch(lock)?;
        if depth > Depth::FIRST && depth >= Depth::deepest_in(self.directory())? {
            self.directory().write(DEEPEST, &depth.0.to_string())?;
        }
        for &id in ids {
            if !self.objects().has(id)? {
                return Err(self.missing("object", id));
            }
            self.pin(id)?;
        }
        self.tidy(lock);
        Ok(())
    }
}
