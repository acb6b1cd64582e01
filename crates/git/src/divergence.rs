//! The commits that each of two histories has and the other lacks, as `git log A...B` lists them.
//!
//! Like git, the walk trusts dates to tell when it has gone far enough, so it is for showing to
//! people. [`Mirror::is_ancestor`] is for deciding.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use jiff::Timestamp;

use crate::fetch::Depth;
use crate::{Commit, Error, Mirror, ObjectId};

const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const BOTH: u8 = LEFT | RIGHT;

/// Each side has its newest commit first.
#[derive(Debug)]
pub struct Divergence {
    pub left: Vec<Commit>,
    pub right: Vec<Commit>,
    /// False if the walk stopped at its limit.
    pub is_complete: bool,
}

struct Walk<'a> {
    mirror: &'a Mirror,
    depth: Depth,
    /// In the order met, each with the sides that lead to it.
    met: Vec<(Commit, u8)>,
    places: HashMap<ObjectId, usize>,
    /// Places in `met` whose sides have yet to be handed down, the newest first.
    queue: BinaryHeap<(Timestamp, Reverse<usize>)>,
}

impl Mirror {
    /// Looks at no more than `limit` commits, fetching as it goes.
    pub fn divergence(
        &self,
        left: ObjectId,
        right: ObjectId,
        limit: usize,
    ) -> Result<Divergence, Error> {
        self.obtain(&[left, right], Depth::FIRST)?;
        let mut walk = Walk {
            mirror: self,
            depth: Depth::FIRST,
            met: Vec::new(),
            places: HashMap::new(),
            queue: BinaryHeap::new(),
        };
        walk.reach(left, LEFT)?;
        walk.reach(right, RIGHT)?;
        while !walk.is_settled() && walk.met.len() < limit {
            walk.step()?;
        }
        let is_complete = walk.is_settled();
        let mut met = walk.met;
        met.sort_by_key(|(commit, _)| Reverse(commit.committer.time));
        let mut only = |side| {
            let commits = met.extract_if(.., |(_, sides)| *sides == side);
            commits.map(|(commit, _)| commit).collect()
        };
        Ok(Divergence {
            left: only(LEFT),
            right: only(RIGHT),
            is_complete,
        })
    }
}

impl Walk<'_> {
    fn reach(&mut self, id: ObjectId, sides: u8) -> Result<(), Error> {
        let place = *self.places.entry(id).or_insert(self.met.len());
        if place == self.met.len() {
            if !self.mirror.objects().has(id)? {
                self.depth = self.depth.deeper();
            }
            self.met
                .push((self.mirror.fetch_commit(id, self.depth)?, 0));
        }
        let (commit, known) = &mut self.met[place];
        if *known | sides != *known {
            *known |= sides;
            self.queue.push((commit.committer.time, Reverse(place)));
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), Error> {
        let Some((_, Reverse(place))) = self.queue.pop() else {
            return Ok(());
        };
        let (commit, sides) = &self.met[place];
        let (parents, sides) = (commit.parents.clone(), *sides);
        parents.into_iter().try_for_each(|id| self.reach(id, sides))
    }

    /// All that is left is shared, and too old to lead to a commit that still seems one-sided.
    fn is_settled(&self) -> bool {
        let Some((newest, _)) = self.queue.peek() else {
            return true;
        };
        (self.queue.iter()).all(|(_, Reverse(place))| self.met[*place].1 == BOTH)
            && (self.met.iter())
                .all(|(commit, sides)| *sides == BOTH || commit.committer.time > *newest)
    }
}
