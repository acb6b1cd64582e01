//! Updates that failed in a way that leaves open whether they were made.
//!
//! A caller that waits for the server and then repeats one must not be told of a conflict with
//! itself. Only that caller, though: the same change from another thread is a second change.

use std::collections::VecDeque;
use std::thread;

use parking_lot::Mutex;
use serde_json::json;

use super::kept::Part;
use super::names;
use crate::Record;

const CAPACITY: usize = 4096;

/// The fingerprint of each call, with the token of its write.
#[derive(Default)]
pub(super) struct Doubts(Mutex<VecDeque<(String, String)>>);

impl Doubts {
    pub(super) fn add(&self, kind: &str, part: Part, record: &Record, token: String) {
        let call = fingerprint(kind, part, record);
        let mut doubts = self.0.lock();
        doubts.truncate(CAPACITY - 1);
        doubts.push_front((call, token));
    }

    /// The tokens of this thread's earlier attempts at the same update.
    pub(super) fn about(&self, kind: &str, part: Part, record: &Record) -> Vec<String> {
        if self.0.lock().is_empty() {
            return Vec::new();
        }
        let call = fingerprint(kind, part, record);
        let doubts = self.0.lock();
        let same = doubts.iter().filter(|it| it.0 == call);
        same.map(|it| it.1.clone()).collect()
    }
}

fn fingerprint(kind: &str, part: Part, record: &Record) -> String {
    let caller = thread::current().id();
    names::hash(&format!("{caller:?} {kind} {part:?} {}", json!(record)))
}
