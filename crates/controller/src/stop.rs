use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// A request to stop, which cannot be taken back. Clones share it.
#[derive(Clone, Default)]
pub struct Stop(Arc<(Mutex<bool>, Condvar)>);

impl Stop {
    pub fn ask(&self) {
        *self.0.0.lock() = true;
        self.0.1.notify_all();
    }

    pub fn is_asked(&self) -> bool {
        *self.0.0.lock()
    }

    /// Sleeps, and tells whether the request has come.
    pub fn comes_within(&self, patience: Duration) -> bool {
        let mut is_asked = self.0.0.lock();
        (self.0.1).wait_while_for(&mut is_asked, |it| !*it, patience);
        *is_asked
    }
}
