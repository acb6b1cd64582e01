//! History along first parents, fetched as it is walked.

use std::sync::Arc;

use crate::fetch::Depth;
use crate::{Commit, Error, Mirror, ObjectId};

impl Mirror {
    /// `tip` and its first parents, down to the root. Ends after an error.
    pub fn history(
        &self,
        tip: ObjectId,
    ) -> impl Iterator<Item = Result<Arc<Commit>, Error>> + use<> {
        let mirror = self.clone();
        let mut next = Some(tip);
        let mut depth = Depth::FIRST;
        std::iter::from_fn(move || {
            let commit = mirror.step(next.take()?, &mut depth);
            next = commit
                .as_ref()
                .ok()
                .and_then(|commit| commit.parents.first().copied());
            Some(commit)
        })
    }

    /// Fetches one commit ahead. Otherwise a caller that asks what each commit changed would meet
    /// the boundary before the walk does, and the fetches would never grow.
    fn step(&self, id: ObjectId, depth: &mut Depth) -> Result<Arc<Commit>, Error> {
        let trail = &self.commons().trail;
        if let Some(commit) = trail.commit(id) {
            return Ok(commit);
        }
        let commit = Arc::new(self.fetch_commit(id, *depth)?);
        if let Some(&parent) = commit.parents.first()
            && !self.objects().has(parent)?
        {
            *depth = depth.deeper();
            // A failure shows when the parent is asked for, if it ever is.
            self.obtain(&[parent], *depth).ok();
        }
        trail.keep_commit(&commit);
        Ok(commit)
    }

    /// The files that differ from the first parent. A renamed file appears under both names.
    pub fn changed_paths(&self, commit: &Commit) -> Result<Arc<[String]>, Error> {
        let trail = &self.commons().trail;
        if let Some(paths) = trail.changes(commit.id) {
            return Ok(paths);
        }
        let before = match commit.parents.first() {
            Some(&parent) => self.fetch_commit(parent, Depth::FIRST)?.tree,
            None => ObjectId::empty_tree(),
        };
        let changes = self.diff(before, commit.tree)?;
        let paths = changes.into_iter().map(|change| change.path).collect();
        trail.keep_changes(commit.id, &paths);
        Ok(paths)
    }

    pub(crate) fn fetch_commit(&self, id: ObjectId, depth: Depth) -> Result<Commit, Error> {
        self.obtain(&[id], depth)?;
        self.commit(id)
    }
}
