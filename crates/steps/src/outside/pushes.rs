//! Moves a branch, with the intent on record first.

use towpath_git::{Fate, Mirror, ObjectId, Push, Pushed};
use towpath_model::{PushRecord, PushedFrom, url};

use super::planned::describe;
use super::queueing::Seat;
use super::{PlannedPush, Writer};
use crate::job::{Writes, trailer};
use crate::outcome::{Halt, Replay};
use crate::workspace::Checkout;

const MOST_FILES_RECORDED: usize = 200;

impl Writer<'_> {
    pub(crate) fn push_record(&mut self) -> &mut PushRecord {
        self.reader.record().push.get_or_insert_default()
    }

    pub(crate) fn push(&mut self, checkout: &Checkout, push: &Push) -> Result<Pushed, Halt> {
        // A new branch is compared with the commit that it grows from.
        let before = match self.reader.memory.queueing.has_seat() {
            true => checkout.base,
            false => push.expected.or(checkout.base),
        };
        let from = PushedFrom {
            path: checkout.origin.place.to_string(),
            branch: checkout.branch.clone(),
            base: checkout.base.map(|id| id.to_string()),
        };
        self.send(
            &checkout.mirror,
            checkout.tree_of(before)?,
            Some(from),
            push,
        )
    }

    /// Pushes a commit that the remote has already.
    pub(crate) fn move_branch(&mut self, mirror: &Mirror, push: &Push) -> Result<Pushed, Halt> {
        let before = mirror.commit(push.expected.unwrap_or(push.commit))?.tree;
        self.send(mirror, before, None, push)
    }

    /// `before` is the tree that the commit's is compared with.
    fn send(
        &mut self,
        mirror: &Mirror,
        before: ObjectId,
        from: Option<PushedFrom>,
        push: &Push,
    ) -> Result<Pushed, Halt> {
        let (job, mirror) = (self.reader.job, mirror.with_deadline(self.reader.deadline));
        if job.writes == Writes::Describe {
            let step = self.reader.record().alias.clone();
            self.planned.push(PlannedPush {
                moves_to: from.is_none().then(|| push.commit.to_string()),
                ..describe(step, &mirror, before, push)?
            });
        }
        if let Some(obstacle) = &self.obstacle {
            return Err(Halt::Refused(obstacle.clone()));
        }

        let changes = mirror.diff(before, mirror.commit(push.commit)?.tree)?;
        let earlier = self.reader.record().push.clone();
        let record = self.push_record();
        record.files = changes
            .into_iter()
            .take(MOST_FILES_RECORDED)
            .map(|it| it.path)
            .collect();
        record.pushed_from = from.unwrap_or_default();
        record.repo_url = url::without_userinfo(mirror.url());
        record.branch.clone_from(&push.branch);
        record.base = push.expected.map(|id| id.to_string());
        record.candidates.push(push.commit.to_string());
        record.attempts += 1;
        let pushed = match job.writes {
            Writes::Describe => Ok(Pushed::Landed),
            Writes::Perform => {
                self.push_record().sent_at = Some(job.clock.now());
                // What could not be recorded is not sent.
                (self.save_intent()).inspect_err(|_| self.reader.record().push = earlier)?;
                match self.reader.memory.queueing.take_seat() {
                    Some(seat) => self.send_in_turn(seat, &mirror, push),
                    None => mirror.push(push).map_err(Halt::from),
                }
            }
        };
        let tips = &mut self.reader.memory.tips;
        match pushed {
            Ok(Pushed::Landed) => tips.set(&mirror, &push.branch, Some(push.commit)),
            Ok(Pushed::Lost { tip }) => tips.set(&mirror, &push.branch, tip),
            Err(Halt::Waiting(_) | Halt::Replay(_)) => {}
            // The remote has answered that the branch is where it was.
            Err(_) => self.push_record().candidates.clear(),
        }
        pushed
    }

    fn send_in_turn(&mut self, seat: Seat, mirror: &Mirror, push: &Push) -> Result<Pushed, Halt> {
        let Seat { turn, replay, .. } = seat;
        let is_first = turn.tail() == turn.base();
        match turn.push(push.commit)? {
            Fate::Pushed(Pushed::Lost { tip }) if !is_first => {
                self.reader.memory.tips.set(mirror, &push.branch, tip);
                let tip = tip.unwrap_or(replay.tip);
                Err(Halt::Replay(Replay { tip, ..replay }))
            }
            Fate::Pushed(pushed) => Ok(pushed),
            Fate::TurnedBack => {
                // It may have failed for another's commit.
                self.push_record().attempts -= 1;
                Err(Halt::Replay(replay))
            }
            Fate::Uncertain(message) => Err(Halt::Waiting(message)),
        }
    }

    /// In a push with others, what a promotion has built on is not the tip that the push expected.
    /// A rollback undoes only what lies between that parent and `landed`, and a rebuild starts there.
    pub(crate) fn note_parent(
        &mut self,
        checkout: &Checkout,
        landed: ObjectId,
    ) -> Result<(), Halt> {
        let (name, record) = (&self.reader.job.metadata.name, self.push_record());
        let Some(expected) = (record.base.clone()).filter(|_| checkout.follows(&record.branch))
        else {
            return Ok(());
        };
        let mut parent = landed;
        while parent.to_string() != expected {
            let commit = checkout.mirror.commit(parent)?;
            match commit.parents.first() {
                Some(&next) if commit.trailer(trailer::PROMOTION) == Some(name) => parent = next,
                _ => break,
            }
        }
        if parent != landed {
            let (parent, origin) = (Some(parent.to_string()), &checkout.origin);
            (record.base, record.pushed_from.base) = (parent.clone(), parent.clone());
            let checkouts = &mut self.reader.progress.steps[origin.step].checkouts;
            checkouts
                .entry(origin.place.to_string())
                .or_default()
                .commit = parent;
        }
        Ok(())
    }

    pub(crate) fn record_landing(&mut self, commit: ObjectId) -> Result<(), Halt> {
        let record = self.push_record();
        record.landed = Some(commit.to_string());
        record.candidates.clear();
        self.save()
    }
}
