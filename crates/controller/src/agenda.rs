//! What one thread has to see to, in the order in which it fell due.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// It holds each item once, for the earliest time that was asked for.
pub(crate) struct Agenda<T> {
    entries: Mutex<Entries<T>>,
    has_news: Condvar,
}

struct Entries<T> {
    times: BTreeMap<T, Instant>,
    in_order: BTreeSet<(Instant, T)>,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        let entries = Entries {
            times: BTreeMap::new(),
            in_order: BTreeSet::new(),
        };
        Self {
            entries: Mutex::new(entries),
            has_news: Condvar::new(),
        }
    }
}

impl<T: Clone + Ord> Agenda<T> {
    pub(crate) fn add(&self, item: T) {
        self.add_after(Duration::ZERO, item);
    }

    pub(crate) fn add_after(&self, pause: Duration, item: T) {
        let (at, mut entries) = (Instant::now() + pause, self.entries.lock());
        if entries.times.get(&item).is_some_and(|it| *it <= at) {
            return;
        }
        if let Some(later) = entries.times.insert(item.clone(), at) {
            entries.in_order.remove(&(later, item.clone()));
        }
        entries.in_order.insert((at, item));
        self.has_news.notify_one();
    }

    /// None if nothing falls due within `patience`.
    pub(crate) fn take(&self, patience: Duration) -> Option<T> {
        let (deadline, mut entries) = (Instant::now() + patience, self.entries.lock());
        loop {
            let (now, next) = (Instant::now(), entries.in_order.first().map(|it| it.0));
            if next.is_some_and(|it| it <= now) {
                let (_, item) = entries.in_order.pop_first()?;
                entries.times.remove(&item);
                return Some(item);
            }
            let until = next.map_or(deadline, |it| it.min(deadline));
            (self.has_news).wait_for(&mut entries, until.checked_duration_since(now)?);
        }
    }
}
