//! Sends the commits that wait for one branch in one push.
//!
//! Those who have something to push take turns. Each builds on the one before, though that has not
//! landed, and boards. The convoy leaves once nobody else is waiting, so a lone push is not held up.
//! It is one compare-and-swap, and so lands whole or not at all.
//!
//! This only saves pushes. Whoever does not take part races with the convoys as any outsider does.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, Mirror, ObjectId, Push, Pushed};

const MOST_MEMBERS: usize = 100;
/// After this, no further turn is given before the convoy has left.
const LONGEST_BOARDING: Duration = Duration::from_secs(1);
/// For one turn or one push. Then the others go on without it.
const PATIENCE: Duration = Duration::from_secs(30);
const REMEMBERED_MOVES: usize = 64;

/// By branch.
#[derive(Default)]
pub(crate) struct Lanes(Mutex<HashMap<String, Arc<Lane>>>);

#[derive(Default)]
struct Lane {
    state: Mutex<State>,
    /// For those who wait for a turn, one at a time.
    is_open: Condvar,
    /// For those who have boarded.
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    boarding: Option<Convoy>,
    waiting: usize,
    is_turn_taken: bool,
    is_pushing: bool,
    last_progress: Option<Instant>,
    /// The oldest first.
    moves: VecDeque<Move>,
    /// After a convoy has failed, so many go singly: each then hears the server's own answer.
    singles: usize,
    /// It seems to have failed for an outage, which the next landing shows to be over.
    was_outage: bool,
}

struct Convoy {
    base: ObjectId,
    tail: ObjectId,
    members: usize,
    began: Instant,
    fate: Arc<OnceLock<Fate>>,
}

struct Move {
    from: ObjectId,
    to: ObjectId,
    at: Instant,
}

/// What has come of a commit that was to go with others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Fate {
    Pushed(Pushed),
    /// The branch has not moved. It is worth building on its tip again.
    TurnedBack,
    /// As [`Error::Uncertain`].
    Uncertain(String),
}

/// The sole right to add to a branch's next push. Dropping it passes it on.
pub struct Turn {
    mirror: Mirror,
    branch: String,
    lane: Arc<Lane>,
    base: ObjectId,
    tail: ObjectId,
}

impl Mirror {
    /// `tip` is where the branch was seen, at some time after `since`. None if the others are stuck.
    pub fn take_turn(&self, branch: &str, tip: ObjectId, since: Instant) -> Option<Turn> {
        let lane = self.commons().lanes.of(branch);
        let (asked, mut state) = (Instant::now(), lane.state.lock());
        state.waiting += 1;
        while !state.is_open() {
            let limit = state.last_progress.map_or(asked, |it| it.max(asked)) + PATIENCE;
            if Instant::now() >= limit {
                break;
            }
            lane.is_open.wait_until(&mut state, limit);
        }
        state.waiting -= 1;
        if !state.is_open() {
            lane.has_news.notify_all();
            return None;
        }
        state.is_turn_taken = true;
        state.last_progress = Some(Instant::now());
        let (base, tail) = match &state.boarding {
            Some(convoy) => (convoy.base, convoy.tail),
            None => {
                let latest = state.latest(tip, since);
                (latest, latest)
            }
        };
        drop(state);
        Some(Turn {
            mirror: self.with_deadline(None),
            branch: branch.to_owned(),
            lane,
            base,
            tail,
        })
    }
}

impl Lanes {
    fn of(&self, branch: &str) -> Arc<Lane> {
        let mut lanes = self.0.lock();
        let is_recent = |it: &Lane| {
            let last = it.state.lock().last_progress;
            last.is_some_and(|at| at.elapsed() < PATIENCE)
        };
        if !lanes.contains_key(branch) {
            lanes.retain(|_, it| Arc::strong_count(it) > 1 || is_recent(it));
        }
        Arc::clone(lanes.entry(branch.to_owned()).or_default())
    }
}

impl Turn {
    /// Where the push expects the branch.
    pub fn base(&self) -> ObjectId {
        self.base
    }

    /// What to build on. Unless it is the base, it may never land.
    pub fn tail(&self) -> ObjectId {
        self.tail
    }

    /// `commit` descends from the tail. Only one that has gone alone can get an error.
    pub fn push(self, commit: ObjectId) -> Result<Fate, Error> {
        let Some(fate) = self.board(commit) else {
            return Ok(Fate::TurnedBack);
        };
        let (mirror, branch) = (self.mirror.clone(), self.branch.clone());
        let lane = Arc::clone(&self.lane);
        drop(self);
        let mut state = lane.state.lock();
        loop {
            if let Some(fate) = fate.get() {
                return Ok(fate.clone());
            }
            let may_leave = state.may_leave();
            let is_ready = |it: &mut Convoy| may_leave && Arc::ptr_eq(&it.fate, &fate);
            if let Some(convoy) = state.boarding.take_if(is_ready) {
                return lane.send(state, convoy, &mirror, branch);
            }
            lane.has_news.wait_for(&mut state, LONGEST_BOARDING);
        }
    }

    /// None if the convoy has tired of waiting.
    fn board(&self, commit: ObjectId) -> Option<Arc<OnceLock<Fate>>> {
        let mut state = self.lane.state.lock();
        if state.boarding.is_none() && self.tail != self.base {
            return None;
        }
        let convoy = state.boarding.get_or_insert_with(|| Convoy {
            base: self.base,
            tail: commit,
            members: 0,
            began: Instant::now(),
            fate: Arc::default(),
        });
        (convoy.tail, convoy.members) = (commit, convoy.members + 1);
        Some(Arc::clone(&convoy.fate))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.lane.state.lock();
        state.is_turn_taken = false;
        self.lane.move_on(&mut state);
    }
}

impl Lane {
    fn send(
        &self,
        mut state: MutexGuard<'_, State>,
        convoy: Convoy,
        mirror: &Mirror,
        branch: String,
    ) -> Result<Fate, Error> {
        state.is_pushing = true;
        state.last_progress = Some(Instant::now());
        state.singles = state.singles.saturating_sub(1);
        drop(state);
        let _journey = Journey(self, &convoy);
        let pushed = mirror.push(&Push {
            commit: convoy.tail,
            branch,
            expected: Some(convoy.base),
        });
        let mut state = self.state.lock();
        let fate = match pushed {
            Ok(pushed) => {
                state.note(&convoy, pushed);
                Fate::Pushed(pushed)
            }
            Err(error) if convoy.members == 1 => return Err(error),
            Err(error @ Error::Uncertain { .. }) => Fate::Uncertain(error.to_string()),
            Err(error) => {
                (state.singles, state.was_outage) = (convoy.members, error.is_transient());
                Fate::TurnedBack
            }
        };
        Ok(convoy.fate.get_or_init(|| fate).clone())
    }

    /// Wakes whoever can act next.
    fn move_on(&self, state: &mut State) {
        state.last_progress = Some(Instant::now());
        if state.may_leave() {
            self.has_news.notify_one();
        } else {
            self.is_open.notify_one();
        }
    }
}

/// Frees the lane and the members however the push ends, even in a panic.
struct Journey<'a>(&'a Lane, &'a Convoy);

impl Drop for Journey<'_> {
    fn drop(&mut self) {
        let Self(lane, convoy) = self;
        let mut state = lane.state.lock();
        let unheard = || Fate::Uncertain("the push that it was in has broken off".to_owned());
        convoy.fate.get_or_init(unheard);
        state.is_pushing = false;
        lane.has_news.notify_all();
        lane.move_on(&mut state);
    }
}

impl State {
    fn is_open(&self) -> bool {
        !self.is_turn_taken && !self.is_pushing && !self.is_complete()
    }

    fn is_complete(&self) -> bool {
        self.boarding.as_ref().is_some_and(|it| {
            self.singles > 0 || it.members >= MOST_MEMBERS || it.began.elapsed() > LONGEST_BOARDING
        })
    }

    fn may_leave(&self) -> bool {
        let is_ready = match self.is_turn_taken {
            true => self.last_progress.is_some_and(|at| at.elapsed() > PATIENCE),
            false => self.waiting == 0 || self.is_complete(),
        };
        self.boarding.is_some() && is_ready
    }

    fn note(&mut self, convoy: &Convoy, pushed: Pushed) {
        let to = match pushed {
            Pushed::Landed => Some(convoy.tail),
            Pushed::Lost { tip } => tip,
        };
        if self.was_outage {
            self.singles = 0;
        }
        if self.moves.len() == REMEMBERED_MOVES {
            self.moves.pop_front();
        }
        let (from, at) = (convoy.base, Instant::now());
        self.moves.extend(to.map(|to| Move { from, to, at }));
    }

    /// Earlier moves do not count, as someone may have put the branch back since.
    fn latest(&self, tip: ObjectId, since: Instant) -> ObjectId {
        let moves = self.moves.iter().filter(|it| it.at > since);
        moves.fold(tip, |tip, it| if it.from == tip { it.to } else { tip })
    }
}
