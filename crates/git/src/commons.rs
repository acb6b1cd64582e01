//! What all who use one mirror in this process share, so that many cost little more than one.
//!
//! None of it is needed for a right answer, and it is dropped soon after its last use.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::convoy::Lanes;
use crate::listing::Listings;
use crate::memo::Memo;
use crate::trail::Trail;

const LONGEST_IDLE: Duration = Duration::from_secs(60);
const MOST_IDLE: usize = 4;

#[derive(Default)]
pub(crate) struct Commons {
    pub(crate) listings: Listings,
    pub(crate) memo: Arc<Memo>,
    pub(crate) trail: Trail,
    pub(crate) lanes: Lanes,
}

/// The last to be opened comes first.
#[derive(Default)]
pub(crate) struct Recent(Mutex<Vec<Entry>>);

struct Entry {
    /// Its device and inode: a mirror that has been deleted and made again is another.
    mirror: (u64, u64),
    /// Keeps the inode from being used again.
    _folder: File,
    /// What was heard without checking a certificate is not for those who would have checked.
    is_insecure: bool,
    opened: Instant,
    commons: Arc<Commons>,
}

impl Recent {
    pub(crate) fn of(&self, mirror: &Path, is_insecure: bool) -> io::Result<Arc<Commons>> {
        let _folder = File::open(mirror)?;
        let mirror = _folder.metadata().map(|it| (it.dev(), it.ino()))?;
        let (mut entries, mut idle) = (self.0.lock(), 0);
        entries.retain(|entry| {
            let is_in_use = Arc::strong_count(&entry.commons) > 1;
            idle += usize::from(!is_in_use);
            is_in_use || (idle <= MOST_IDLE && entry.opened.elapsed() < LONGEST_IDLE)
        });
        let is_its = |it: &Entry| it.mirror == mirror && it.is_insecure == is_insecure;
        let known = entries.iter().position(is_its);
        let commons = known.map_or_else(Arc::default, |at| entries.remove(at).commons);
        let entry = Entry {
            mirror,
            _folder,
            is_insecure,
            opened: Instant::now(),
            commons: Arc::clone(&commons),
        };
        entries.insert(0, entry);
        Ok(commons)
    }
}
