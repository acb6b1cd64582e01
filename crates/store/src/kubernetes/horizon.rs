//! How far into each home's history this process has seen.
//!
//! The API server's cache answers a list cheaply, and waits until it has caught up with any one
//! object's version. It never reaches the version of a list, which may be another kind's.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;
use towpath_cluster::json;

use super::home::Home;

/// Zero where nothing has been seen.
#[derive(Default)]
pub(super) struct Horizon([AtomicU64; Home::ALL.len()]);

impl Horizon {
    /// A version that is no number counts as unseen.
    pub(super) fn note(&self, home: Home, object: &Value) {
        let version = json::version(object).parse().unwrap_or_default();
        self.0[home as usize].fetch_max(version, Ordering::SeqCst);
    }

    pub(super) fn latest(&self, home: Home) -> Option<String> {
        let version = self.0[home as usize].load(Ordering::SeqCst);
        (version > 0).then(|| version.to_string())
    }

    /// For a cluster that has been restored from a backup, and so has gone back in time.
    pub(super) fn forget(&self, home: Home) {
        self.0[home as usize].store(0, Ordering::SeqCst);
    }
}
