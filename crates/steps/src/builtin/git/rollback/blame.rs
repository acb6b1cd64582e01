//! Finds the commit that stands in a rollback's way.

use towpath_git::{Commit, FileChange, Mirror, ObjectId};

use super::files::{self, File};
use crate::job::trailer;
use crate::outcome::Halt;

const MOST_COMMITS: usize = 1000;

pub(super) struct Conflict {
    pub(super) change: FileChange,
    /// In the file; empty for all of it.
    pub(super) place: String,
    /// The commit that made `change`.
    pub(super) since: ObjectId,
}

impl Conflict {
    /// `undone` are the promotions whose commits are not to blame.
    pub(super) fn describe(
        &self,
        mirror: &Mirror,
        tip: ObjectId,
        undone: &[String],
    ) -> Result<String, Halt> {
        let what = match self.place.as_str() {
            "" => self.change.path.clone(),
            place => format!("{place} in {}", self.change.path),
        };
        Ok(match self.culprit(mirror, tip, undone)? {
            Some(commit) => format!(
                "{what}, changed in commit {:.7} by {} ({})",
                commit.id,
                commit.author.name,
                commit.subject()
            ),
            None => format!("{what}, changed after commit {:.7}", self.since),
        })
    }

    /// The commit with which the conflict first shows, or else the last to touch the file.
    fn culprit(
        &self,
        mirror: &Mirror,
        tip: ObjectId,
        undone: &[String],
    ) -> Result<Option<Commit>, Halt> {
        let conflicts_with = |file: File| {
            let reverted = files::revert(mirror, &self.change, file);
            reverted.is_ok_and(|(_, places)| places.contains(&self.place))
        };
        let is_undone = |commit: &Commit| {
            (commit.trailer(trailer::PROMOTION))
                .is_some_and(|name| undone.iter().any(|it| it == name))
        };
        let (mut child, mut last) = (None::<(Commit, File)>, None);
        for commit in mirror.history(tip).take(MOST_COMMITS) {
            let commit = commit?;
            let file = files::file_at(mirror, commit.tree, &self.change.path)?;
            if let Some((child, later)) =
                child.filter(|(it, later)| *later != file && !is_undone(it))
            {
                if conflicts_with(later) && !conflicts_with(file) {
                    return Ok(Some(child));
                }
                last.get_or_insert(child);
            }
            if commit.id == self.since {
                break;
            }
            child = Some((Commit::clone(&commit), file));
        }
        Ok(last)
    }
}
