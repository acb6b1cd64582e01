//! Notices another installation that promotes to the same Stage.

use towpath_git::{Mirror, ObjectId};

use super::Writer;
use crate::job::{Job, trailer};
use crate::outcome::Halt;
use crate::workspace::Workspace;

/// How far back its promotion is looked for. A first fetch brings this many.
const RECENT_COMMITS: usize = 40;

impl Writer<'_> {
    /// Refuses if the Stage's latest promotion in the history of `tip` is not accounted for.
    pub(crate) fn check_sole_installation(
        &self,
        mirror: &Mirror,
        tip: ObjectId,
    ) -> Result<(), Halt> {
        let Job {
            metadata,
            spec,
            state,
            ..
        } = self.reader.job;
        for commit in mirror
            .with_deadline(self.reader.deadline)
            .history(tip)
            .take(RECENT_COMMITS)
        {
            let commit = commit?;
            let is_this_stage = commit.trailer(trailer::STAGE) == Some(&spec.stage)
                && commit
                    .trailer(trailer::PROJECT)
                    .is_none_or(|project| project == metadata.namespace);
            let Some(promotion) = commit.trailer(trailer::PROMOTION).filter(|_| is_this_stage)
            else {
                continue;
            };
            if promotion == metadata.name
                || state
                    .accounts_for(promotion, commit.committer.time)
                    .map_err(Halt::outside)?
            {
                return Ok(());
            }
            return Err(Halt::Refused(format!(
                "commit {:.7} in {} is a promotion to {stage} that this state does not know \
                 ({promotion}), so another installation may be at work; use the same --state as \
                 that one, or take over with `towpath adopt {stage} --freight VERSION`",
                commit.id,
                mirror.url(),
                stage = spec.stage,
            )));
        }
        Ok(())
    }

    /// [`Self::check_sole_installation`] for all that is checked out.
    pub(crate) fn check_checkouts(&self, workspace: &Workspace) -> Result<(), Halt> {
        for checkout in workspace.checkouts() {
            if let Some(base) = checkout.base {
                self.check_sole_installation(&checkout.mirror, base)?;
            }
        }
        Ok(())
    }
}
