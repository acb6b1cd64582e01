//! The state and the time that a trial sees.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use towpath_model::{Clock, Freight, Metadata, Project, PromotionStatus, StateChange};
use towpath_steps::State;

const NOT_IN_A_PLAN: &str = "a plan changes no state";

/// A project to which nothing has happened, but that has the test's Freight.
pub(super) struct NoHistory<'a> {
    pub(super) project: &'a Project,
    pub(super) freight: &'a [Freight],
}

impl State for NoHistory<'_> {
    fn freight(&self, name: &str) -> Result<Option<Freight>, String> {
        Ok(self.freight.iter().find(|it| it.name() == name).cloned())
    }

    fn freight_called(&self, alias: &str) -> Result<Option<String>, String> {
        let found = self.freight.iter().find(|it| it.spec.alias == alias);
        Ok(found.map(|freight| freight.name().to_owned()))
    }

    fn stage_metadata(&self, name: &str) -> Result<Option<Metadata>, String> {
        Ok(self.project.stages.contains_key(name).then(Metadata::new))
    }

    fn apply(&self, _: &StateChange) -> Result<(), String> {
        Err(NOT_IN_A_PLAN.to_owned())
    }

    fn accounts_for(&self, _: &str, _: Timestamp) -> Result<bool, String> {
        Ok(true)
    }

    fn record(&self, _: &PromotionStatus) -> Result<(), String> {
        Err(NOT_IN_A_PLAN.to_owned())
    }
}

/// Moves only when it is slept on, so retries take no time and timeouts still come.
pub(super) struct SimulatedClock(Mutex<Timestamp>);

impl SimulatedClock {
    pub(super) fn at(now: Timestamp) -> Self {
        Self(Mutex::new(now))
    }
}

impl Clock for SimulatedClock {
    fn now(&self) -> Timestamp {
        *self.0.lock()
    }

    fn sleep(&self, duration: Duration) {
        let mut now = self.0.lock();
        *now = now.checked_add(duration).unwrap_or(Timestamp::MAX);
    }
}
