//! The ref's history, which is kept short.
//!
//! A cut writes the latest commits again on a new root. Their trees stay, and no two writes have one
//! tree, so a write is known by its tree.

use std::sync::Arc;

use towpath_git::{Commit, Mirror, NewCommit, ObjectId};

use super::fault::Fault;

/// A history of this many commits is cut to half as many.
const LONGEST: usize = 200;

/// `tip` and its first parents, the newest first.
fn line(mirror: &Mirror, tip: Option<ObjectId>) -> Result<Vec<Commit>, Fault> {
    let commits = tip.into_iter().flat_map(|tip| mirror.history(tip));
    let commits = commits.map(|it| it.map(Arc::unwrap_or_clone));
    Ok(commits.take(LONGEST).collect::<Result<_, _>>()?)
}

/// What to build on instead of `tip`, if its history has grown too long.
pub(super) fn cut(mirror: &Mirror, tip: Option<ObjectId>) -> Result<Option<ObjectId>, Fault> {
    let commits = line(mirror, tip)?;
    let mut parent = None;
    if commits.len() == LONGEST {
        for commit in commits.into_iter().take(LONGEST / 2).rev() {
            parent = Some(mirror.write_commit(&NewCommit {
                tree: commit.tree,
                parent,
                author: commit.author,
                committer: commit.committer,
                message: commit.message,
            })?);
        }
    }
    Ok(parent)
}

/// Whether the write that made `after` of `before` is in the history of `tip`.
pub(super) fn has_write(
    mirror: &Mirror,
    tip: Option<ObjectId>,
    [before, after]: [ObjectId; 2],
) -> Result<bool, Fault> {
    let commits = line(mirror, tip)?;
    let has = |tree| commits.iter().any(|it| it.tree == tree);
    let is_uncut = before == ObjectId::empty_tree() && commits.len() < LONGEST / 2;
    match has(after) {
        false if !has(before) && !is_uncut => Err(Fault::Untraceable),
        found => Ok(found),
    }
}
