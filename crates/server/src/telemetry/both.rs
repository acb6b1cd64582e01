//! Lets two listeners hear one reconciler.

use std::sync::Arc;
use std::time::Duration;

use towpath_engine::{Error, Event, Listener, Work};
use towpath_store::Change;

pub(super) struct Both(pub(super) [Arc<dyn Listener>; 2]);

impl Listener for Both {
    fn changed(&self, change: &Change) {
        self.0.iter().for_each(|it| it.changed(change));
    }

    fn renewed(&self) {
        self.0.iter().for_each(|it| it.renewed());
    }

    fn progress(&self, work: &Work, event: Event<'_>) {
        self.0.iter().for_each(|it| it.progress(work, event));
    }

    fn finished(&self, work: &Work, took: Duration, trouble: Option<&str>) {
        (self.0.iter()).for_each(|it| it.finished(work, took, trouble));
    }

    fn lost_store(&self, error: &Error) {
        self.0.iter().for_each(|it| it.lost_store(error));
    }

    fn collected(&self, work: &Work, haul: &towpath_engine::Haul) {
        self.0.iter().for_each(|it| it.collected(work, haul));
    }
}
