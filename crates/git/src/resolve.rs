//! Turns branches, tags and ids into commits that are in the mirror.

use gix_hash::Prefix;

use crate::fetch::Depth;
use crate::listing::{Listing, Scope, branch_ref, tag_ref};
use crate::{Error, Mirror, ObjectId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Revision {
    DefaultBranch,
    Branch(String),
    Tag(String),
    /// A full id, or at least its first four digits.
    Commit(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub commit: ObjectId,
    /// The branch that was asked for, or the name of the default one.
    pub branch: Option<String>,
}

impl Mirror {
    /// One answer for each revision, in order: `None` for one that does not exist.
    ///
    /// All names are asked of the remote at once. A commit that is present needs no network.
    pub fn resolve(&self, revisions: &[Revision]) -> Result<Vec<Option<Resolved>>, Error> {
        let listing = match scope(revisions)? {
            None => Default::default(),
            Some(scope) => self.list_and_fetch(scope, Depth::FIRST, |listing| {
                revisions
                    .iter()
                    .filter_map(|revision| target(listing, revision))
                    .collect()
            })?,
        };
        let resolve = |revision: &Revision| {
            let commit = match (revision, target(&listing, revision)) {
                (Revision::Commit(digits), _) => self.commit_by_digits(digits)?,
                (_, Some(id)) => self.objects().peel(id)?,
                (_, None) => None,
            };
            let Some(commit) = commit else {
                return Ok(None);
            };
            self.pin(commit)?;
            let branch = match revision {
                Revision::DefaultBranch => listing.default_branch.clone(),
                Revision::Branch(name) => Some(name.clone()),
                Revision::Tag(_) | Revision::Commit(_) => None,
            };
            Ok(Some(Resolved { commit, branch }))
        };
        revisions.iter().map(resolve).collect()
    }

    fn commit_by_digits(&self, digits: &str) -> Result<Option<ObjectId>, Error> {
        if let Ok(id) = digits.parse() {
            self.obtain(&[id], Depth::FIRST)?;
            return self.objects().peel(id);
        }
        let prefix = prefix(digits)?;
        let found = || Ok(!self.objects().commits_with(prefix)?.is_empty());
        if !found()? {
            self.search_remote(Depth::FIRST, found)?;
        }
        match self.objects().commits_with(prefix)?[..] {
            [] => Ok(None),
            [commit] => Ok(Some(commit)),
            _ => Err(Error::Ambiguous {
                prefix: digits.to_owned(),
            }),
        }
    }
}

/// Validates `revisions`, and tells what must be listed to resolve them.
fn scope(revisions: &[Revision]) -> Result<Option<Scope>, Error> {
    let mut scope = None;
    for revision in revisions {
        let needed = match revision {
            Revision::DefaultBranch => Scope::Everything,
            Revision::Branch(name) => branch_ref(name).map(|_| Scope::Branches)?,
            Revision::Tag(name) => tag_ref(name).map(|_| Scope::Tags)?,
            Revision::Commit(digits) => {
                prefix(digits)?;
                continue;
            }
        };
        scope = Some(match (scope.unwrap_or(needed), needed) {
            (so_far, _) if so_far == needed => needed,
            (Scope::Everything, _) | (_, Scope::Everything) => Scope::Everything,
            _ => Scope::BranchesAndTags,
        });
    }
    Ok(scope)
}

fn target(listing: &Listing, revision: &Revision) -> Option<ObjectId> {
    match revision {
        Revision::DefaultBranch => listing.head,
        Revision::Branch(name) => listing.branches.get(name).copied(),
        Revision::Tag(name) => listing.tags.get(name).copied(),
        Revision::Commit(_) => None,
    }
}

fn prefix(digits: &str) -> Result<Prefix, Error> {
    Prefix::from_hex(digits)
        .map_err(|_| Error::invalid("commit id (4 to 40 hexadecimal digits)", digits))
}
