//! Takes part in a push with other promotions to the same branch.
//!
//! The steps run again on the commit of the one ahead, which has not landed. Until this one's own
//! commit has, nothing else may come of that pass: if it goes any other way than to its push, the
//! steps run once more on what the remote has, and the promotion pushes by itself.

use std::time::Instant;

use towpath_git::{ObjectId, Turn};

use super::Writer;
use crate::job::Writes;
use crate::outcome::{Halt, Replay};
use crate::workspace::{Checkout, Place};

pub(crate) struct Queueing {
    /// All that this run has seen of a remote is later.
    began: Instant,
    seat: Option<Seat>,
    stays_out: bool,
}

pub(super) struct Seat {
    pub(super) turn: Turn,
    /// The position of the step that pushes.
    step: usize,
    /// Onto what the remote has.
    pub(super) replay: Replay,
}

impl Default for Queueing {
    fn default() -> Self {
        Self {
            began: Instant::now(),
            seat: None,
            stays_out: false,
        }
    }
}

impl Queueing {
    /// The commit that this checkout is to start from, if not the recorded one.
    pub(crate) fn start_of(&self, place: &Place) -> Option<ObjectId> {
        let seat = self.seat.as_ref()?;
        (seat.replay.checkout.place == *place).then(|| seat.turn.tail())
    }

    /// Whether the step is run again only to build on the others, which is no news to anyone.
    pub(crate) fn is_repeating(&self, position: usize) -> bool {
        (self.seat.iter()).any(|it| position < it.step && it.turn.tail() != it.turn.base())
    }

    /// Gives up the turn, if there is one. A pass that has built on others' commits must end.
    pub(crate) fn leave(&mut self) -> Option<Replay> {
        let Seat { turn, replay, .. } = self.seat.take()?;
        self.stays_out = turn.tail() != turn.base();
        self.stays_out.then_some(replay)
    }

    pub(crate) fn leave_before(&mut self, position: usize, may_write: bool) -> Option<Replay> {
        let push = self.seat.as_ref()?.step;
        let has_strayed = position > push || (position < push && may_write);
        has_strayed.then(|| self.leave())?
    }

    /// For a checkout that has added nothing to the others' commits.
    pub(crate) fn leave_if_on(&mut self, head: ObjectId) -> Option<Replay> {
        (self.seat.as_ref()?.turn.tail() == head).then(|| self.leave())?
    }

    pub(super) fn has_seat(&self) -> bool {
        self.seat.is_some()
    }

    pub(super) fn take_seat(&mut self) -> Option<Seat> {
        self.seat.take()
    }
}

impl Writer<'_> {
    /// Whether the checkout's next [push](Self::push) goes with those of others. `tip` is where
    /// this run has seen the branch.
    pub(crate) fn queue(
        &mut self,
        checkout: &Checkout,
        branch: &str,
        tip: Option<ObjectId>,
    ) -> Result<bool, Halt> {
        let (reader, mirror) = (&mut self.reader, &checkout.mirror);
        let queueing = &mut reader.memory.queueing;
        if let Some(Seat { turn, replay, .. }) = &queueing.seat {
            if replay.branch == branch && checkout.base == Some(turn.tail()) {
                return Ok(true);
            }
            return queueing.leave().map(Halt::Replay).map_or(Ok(false), Err);
        }
        let (earlier, own) = reader.progress.steps.split_at(reader.step);
        let may_queue = !queueing.stays_out
            && reader.job.writes == Writes::Perform
            && !reader.job.metadata.name.is_empty()
            && checkout.follows(branch)
            && !earlier.iter().any(|step| step.may_have_written());
        let Some(tip) = tip.filter(|_| may_queue) else {
            return Ok(false);
        };
        let Some(turn) = mirror.take_turn(branch, tip, queueing.began) else {
            queueing.stays_out = true;
            return Ok(false);
        };
        let (base, tail) = (turn.base(), turn.tail());
        // Only a later tip can tell what has come of a push that was not heard of again.
        if own[0].may_have_pushed() && !mirror.is_ancestor(tip, base)? {
            return Ok(false);
        }
        let replay = Replay {
            checkout: checkout.origin.clone(),
            branch: branch.to_owned(),
            tip: base,
        };
        queueing.seat = Some(Seat {
            turn,
            step: reader.step,
            replay: replay.clone(),
        });
        reader.memory.tips.set(mirror, branch, Some(base));
        match checkout.base == Some(tail) && base == tip {
            true => Ok(true),
            false => Err(Halt::Replay(replay)),
        }
    }
}
