//! What the API server has said lately.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// How long a token or a right outlasts its revocation.
const FRESH_FOR: Duration = Duration::from_secs(10);
const MOST: usize = 50_000;

pub(super) struct Answers<Q, A>(Mutex<HashMap<Q, (Instant, A)>>);

impl<Q: Eq + Hash, A: Clone> Answers<Q, A> {
    pub(super) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(super) fn recall(&self, question: &Q) -> Option<A> {
        let all = self.0.lock();
        let (asked, answer) = all.get(question)?;
        (asked.elapsed() < FRESH_FOR).then(|| answer.clone())
    }

    /// A failure is not kept, and no older answer stands in for it.
    pub(super) fn recall_or<E>(
        &self,
        question: Q,
        ask: impl FnOnce() -> Result<A, E>,
    ) -> Result<A, E> {
        if let Some(answer) = self.recall(&question) {
            return Ok(answer);
        }
        let (asked, answer) = (Instant::now(), ask()?);
        let mut all = self.0.lock();
        if all.len() >= MOST {
            all.clear();
        }
        all.insert(question, (asked, answer.clone()));
        Ok(answer)
    }

    pub(super) fn forget_the_stale(&self) {
        self.0
            .lock()
            .retain(|_, (asked, _)| asked.elapsed() < FRESH_FOR);
    }
}
