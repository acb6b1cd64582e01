//! Waits for what another process or thread will do.

use std::thread;
use std::time::{Duration, Instant};

/// It only ends a test that has failed.
const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub fn eventually<T>(look: impl FnMut() -> Option<T>) -> T {
    eventually_or(|| "it did not happen".to_owned(), look)
}

#[track_caller]
pub fn eventually_or<T>(
    complaint: impl FnOnce() -> String,
    mut look: impl FnMut() -> Option<T>,
) -> T {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(found) = look() {
            return found;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("{}", complaint());
}
