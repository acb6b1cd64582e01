//! Whether one commit comes before another.
//!
//! The answer decides whether an interrupted push landed, so it rests on the graph alone: dates
//! can lie. "No" is said only when every path down from the descendant has reached a root or a
//! commit below the ancestor. History that cannot be fetched is an error, never a "no".

use std::collections::{HashSet, VecDeque};

use crate::fetch::Depth;
use crate::{Error, Mirror, ObjectId};

enum Search {
    Settled(bool),
    /// The commits at which each walk ran out of history.
    Blocked {
        above: Vec<ObjectId>,
        below: Vec<ObjectId>,
    },
}

/// A breadth-first walk through the commits that are present.
struct Walk {
    queue: VecDeque<ObjectId>,
    seen: HashSet<ObjectId>,
    absent: Vec<ObjectId>,
}

impl Walk {
    fn new(start: ObjectId) -> Self {
        Self {
            queue: VecDeque::from([start]),
            seen: HashSet::from([start]),
            absent: Vec::new(),
        }
    }

    fn visit(&mut self, mirror: &Mirror, id: ObjectId) -> Result<(), Error> {
        match mirror.find_commit(id)? {
            Some(commit) => {
                let parents = commit.parents.into_iter();
                self.queue
                    .extend(parents.filter(|parent| self.seen.insert(*parent)));
            }
            None => self.absent.push(id),
        }
        Ok(())
    }

    fn advance(&mut self, mirror: &Mirror, steps: usize) -> Result<(), Error> {
        for _ in 0..steps {
            let Some(id) = self.queue.pop_front() else {
                break;
            };
            self.visit(mirror, id)?;
        }
        Ok(())
    }
}

impl Mirror {
    /// A commit is its own ancestor. An `ancestor` that exists nowhere is nobody's.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool, Error> {
        let mut depth = Depth::FIRST;
        self.fetch_commit(descendant, depth)?;
        let mut can_fetch_below = true;
        let mut tried = Vec::new();
        loop {
            let (above, below) = match self.search(ancestor, descendant)? {
                Search::Settled(answer) => return Ok(answer),
                Search::Blocked { above, below } => (above, below),
            };
            if let Some(&lost) = above.first().filter(|_| above == tried) {
                return Err(self.missing("commit", lost));
            }
            depth = depth.deeper();
            // History below the ancestor only shortens the walk, and the remote may not have it.
            can_fetch_below =
                can_fetch_below && self.try_fetch(&[&above[..], &below].concat(), depth)?;
            self.obtain(&above, depth)?;
            tried = above;
        }
    }

    fn search(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<Search, Error> {
        let (mut above, mut below) = (Walk::new(descendant), Walk::new(ancestor));
        while !above.seen.contains(&ancestor) {
            // Twice the pace, to overtake a path that went around the ancestor.
            below.advance(self, 2)?;
            match above.queue.pop_front() {
                Some(id) if below.seen.contains(&id) => {}
                Some(id) => above.visit(self, id)?,
                None => {
                    if !above.absent.is_empty() {
                        below.advance(self, usize::MAX)?;
                        above.absent.retain(|id| !below.seen.contains(id));
                    }
                    return Ok(match above.absent.is_empty() {
                        true => Search::Settled(false),
                        false => Search::Blocked {
                            above: above.absent,
                            below: below.absent,
                        },
                    });
                }
            }
        }
        Ok(Search::Settled(true))
    }
}
