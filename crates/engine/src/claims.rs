//! Working under a claim, which on some stores can expire, and is dear to take.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use towpath_store::{Claim, Fenced, Store};

use crate::{Engine, Error, Event};

/// The first and the longest pause between two attempts to claim.
const CHEAP_PAUSES: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(50));
const DEAR_PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(4));

/// An engine that writes only while its claim is held, and waits for a store that is away. Dropping
/// it gives the claim up.
pub(crate) struct Held {
    engine: Engine,
    fence: Arc<Fenced>,
}

impl Held {
    pub(crate) fn retire(self) {
        self.fence.release().into_iter().for_each(Claim::retire);
    }
}

impl Deref for Held {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.fence.release();
    }
}

impl Engine {
    /// None while someone else holds it.
    pub(crate) fn try_hold(&self, project: &str, name: &str) -> Result<Option<Held>, Error> {
        let store = self.unfenced().store;
        let held = |claim| {
            let clock = Arc::clone(&self.runtime.clock);
            self.behind(Fenced::new(Arc::clone(&store), Some(claim)).patient(clock))
        };
        Ok(store.try_claim(project, name)?.map(held))
    }

    /// `notice` is given once, if there is a wait.
    pub(crate) fn hold<'a>(
        &self,
        project: &str,
        name: &str,
        notice: impl Into<Option<Event<'a>>>,
    ) -> Result<Held, Error> {
        let mut notice = notice.into();
        let (mut pause, longest) = match self.writes_are_dear() {
            true => DEAR_PAUSES,
            false => CHEAP_PAUSES,
        };
        loop {
            if let Some(held) = self.try_hold(project, name)? {
                return Ok(held);
            }
            notice.take().map(&*self.runtime.observe);
            self.runtime.clock.sleep(pause);
            pause = longest.min(pause * 2);
        }
    }

    /// Where claims are dear, tries `work` with none. None if it needs one: it is stopped at its
    /// first write, or when it [confirms the claim](Self::confirm_claim).
    pub(crate) fn without_claim<T>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if !self.writes_are_dear() {
            return Ok(None);
        }
        match work(&self.behind(Fenced::new(self.unfenced().store, None))) {
            Err(Error::Store(towpath_store::Error::ClaimLost)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Comes between the reads for an outside write and the write. It passes outside any claim.
    pub(crate) fn confirm_claim(&self) -> Result<(), Error> {
        Ok(self.fence.iter().try_for_each(|it| it.confirm())?)
    }

    pub(crate) fn has_lost_claim(&self) -> bool {
        self.fence.as_ref().is_some_and(|it| it.is_lost())
    }

    /// Since the claim was taken.
    pub(crate) fn store_was_away(&self) -> bool {
        self.fence.as_ref().is_some_and(|it| it.was_away())
    }

    pub(crate) fn writes_are_dear(&self) -> bool {
        self.store.writes_are_dear()
    }

    /// For what outlasts the claim, or must not wait for the store.
    pub(crate) fn unfenced(&self) -> Self {
        let mut engine = self.clone();
        if let Some(fence) = engine.fence.take() {
            engine.store = fence.unfenced();
        }
        engine
    }

    fn behind(&self, fence: Fenced) -> Held {
        let fence = Arc::new(fence);
        let engine = Self {
            store: Arc::clone(&fence) as Arc<dyn Store>,
            fence: Some(Arc::clone(&fence)),
            is_glancing: false,
            ..self.clone()
        };
        Held { engine, fence }
    }
}
