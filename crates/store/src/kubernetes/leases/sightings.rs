//! Since when other people's Leases have been seen as they are.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use towpath_cluster::json;

use super::Leases;

/// Forgetting is safe: the wait only starts again.
const MEMORY: Duration = Duration::from_hours(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Alive,
    /// It has not been seen to change, and by its own account it expired long ago.
    Suspect,
    Expired,
}

/// By name.
#[derive(Default)]
pub(super) struct Sightings(Mutex<HashMap<String, Sighting>>);

struct Sighting {
    uid: String,
    version: String,
    since: Instant,
    is_suspect: bool,
}

impl Sightings {
    pub(super) fn forget(&self) {
        self.0.lock().clear();
    }

    pub(super) fn judge(&self, lease: &Value) -> Verdict {
        let (name, uid) = (json::name(lease), json::uid(lease));
        let version = json::text(&lease["metadata"]["resourceVersion"]);
        let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
        let duration = seconds.map_or(Leases::DEFAULT_DURATION, Duration::from_secs);

        let mut all = self.0.lock();
        let earlier = all.remove(name).filter(|it| it.uid == uid);
        let is_new = earlier.is_none();
        if is_new {
            all.retain(|_, it| it.since.elapsed() < MEMORY);
        }
        let sighting = (earlier.filter(|it| it.version == version)).unwrap_or_else(|| Sighting {
            uid: uid.to_owned(),
            version: version.to_owned(),
            since: Instant::now(),
            is_suspect: is_new && looks_long_dead(lease, duration),
        });
        let verdict = match sighting.is_suspect {
            _ if sighting.since.elapsed() >= duration => Verdict::Expired,
            true => Verdict::Suspect,
            false => Verdict::Alive,
        };
        all.insert(name.to_owned(), sighting);
        verdict
    }
}

fn looks_long_dead(lease: &Value, duration: Duration) -> bool {
    let renewed = json::text(&lease["spec"]["renewTime"]).parse::<Timestamp>();
    let due = renewed.and_then(|at| at.checked_add(2 * duration));
    !due.is_ok_and(|due| due > Timestamp::now())
}
