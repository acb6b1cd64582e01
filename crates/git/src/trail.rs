//! The commits that have been walked, so that the next walk reads and compares none of them again.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Commit, ObjectId};

/// Roughly. Walks start at the tip, so once it is full it keeps what it has.
const MOST_BYTES: usize = 8 << 20;
const BYTES_FOR_A_COMMIT: usize = 400;
const BYTES_FOR_A_PATH: usize = 32;

#[derive(Default)]
pub(crate) struct Trail(Mutex<Steps>);

#[derive(Default)]
struct Steps {
    commits: HashMap<ObjectId, Arc<Commit>>,
    changes: HashMap<ObjectId, Arc<[String]>>,
    bytes: usize,
}

impl Trail {
    pub(crate) fn commit(&self, id: ObjectId) -> Option<Arc<Commit>> {
        self.0.lock().commits.get(&id).cloned()
    }

    pub(crate) fn keep_commit(&self, commit: &Arc<Commit>) {
        let mut steps = self.0.lock();
        if steps.take_room(BYTES_FOR_A_COMMIT + commit.message.len()) {
            steps.commits.insert(commit.id, Arc::clone(commit));
        }
    }

    pub(crate) fn changes(&self, id: ObjectId) -> Option<Arc<[String]>> {
        self.0.lock().changes.get(&id).cloned()
    }

    pub(crate) fn keep_changes(&self, id: ObjectId, paths: &Arc<[String]>) {
        let mut steps = self.0.lock();
        if !steps.changes.contains_key(&id)
            && steps.take_room(paths.iter().map(|it| BYTES_FOR_A_PATH + it.len()).sum())
        {
            steps.changes.insert(id, Arc::clone(paths));
        }
    }
}

impl Steps {
    fn take_room(&mut self, bytes: usize) -> bool {
        let has_room = self.bytes + bytes <= MOST_BYTES;
        if has_room {
            self.bytes += bytes;
        }
        has_room
    }
}
