//! Those in this process who race for one object take turns, from the first race that is lost. All at
//! once, a hundred of them would need thousands of attempts.
//!
//! It only saves work: each write is still a compare-and-swap.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

/// Whoever has the turn may be waiting for a store that is away.
const PATIENCE: Duration = Duration::from_secs(1);

static QUEUES: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];

type Turn = MutexGuard<'static, ()>;

/// None if the turn has not come soon enough.
pub(crate) fn join(name: &str) -> Option<Turn> {
    queue_for(name).try_lock_for(PATIENCE)
}

/// An attempt beside those who queue would be lost, or make one of theirs so.
pub(crate) fn join_if_busy(name: &str) -> Option<Turn> {
    queue_for(name).is_locked().then(|| join(name))?
}

fn queue_for(name: &str) -> &'static Mutex<()> {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(name);
    &QUEUES[hash as usize % QUEUES.len()]
}
