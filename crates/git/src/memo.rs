//! The small objects that were last read or written. A loose one costs several system calls to read,
//! and a promotion reads the same few trees again and again.

use std::collections::HashMap;
use std::sync::Arc;

use gix_object::Kind;
use parking_lot::Mutex;

use crate::ObjectId;

const LARGEST_OBJECT: usize = 64 << 10;
const MOST_BYTES: usize = 2 << 20;
const BYTES_FOR_AN_ENTRY: usize = 80;

type Object = (Kind, Arc<[u8]>);

/// It forgets everything when it is full.
#[derive(Default)]
pub(crate) struct Memo(Mutex<(HashMap<ObjectId, Object>, usize)>);

impl Memo {
    pub(crate) fn get(&self, id: ObjectId) -> Option<Object> {
        self.0.lock().0.get(&id).cloned()
    }

    /// Only for an object that is on disk.
    pub(crate) fn keep(&self, id: ObjectId, kind: Kind, data: &[u8]) {
        if data.len() > LARGEST_OBJECT {
            return;
        }
        let (objects, bytes) = &mut *self.0.lock();
        if *bytes > MOST_BYTES {
            objects.clear();
            *bytes = 0;
        }
        if objects.insert(id, (kind, data.into())).is_none() {
            *bytes += BYTES_FOR_AN_ENTRY + data.len();
        }
    }
}
