//! Shares threads and records among projects, so that none crowds out another.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Record;
use crate::problem::Problem;

/// These hold for each lane.
const RUNNING: usize = 32;
const RUNNING_IN_PROJECT: usize = 8;
const UNFINISHED_IN_PROJECT: usize = 128;
const FINISHED_IN_PROJECT: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Ordinary,
    /// What stops or undoes harm, and must not queue behind what is doing it.
    Rescue,
}

pub(crate) struct Operations {
    threads: [Arc<Semaphore>; 2],
    shares: Mutex<HashMap<(String, Lane), Share>>,
}

/// One project's, of one lane.
struct Share {
    threads: Arc<Semaphore>,
    records: Vec<Arc<Record>>,
}

impl Default for Share {
    fn default() -> Self {
        Self {
            threads: Arc::new(Semaphore::new(RUNNING_IN_PROJECT)),
            records: Vec::new(),
        }
    }
}

impl Operations {
    pub(crate) fn new() -> Self {
        Self {
            threads: [(); 2].map(|()| Arc::new(Semaphore::new(RUNNING))),
            shares: Mutex::default(),
        }
    }

    /// Returns whose leave the operation needs to run, in the order in which to ask.
    pub(super) fn admit(
        &self,
        project: &str,
        lane: Lane,
        record: &Arc<Record>,
    ) -> Result<[Arc<Semaphore>; 2], Problem> {
        let mut shares = self.shares.lock();
        let share = shares.entry((project.to_owned(), lane)).or_default();
        let finished = share.records.iter().filter(|it| it.has_ended()).count();
        if share.records.len() - finished >= UNFINISHED_IN_PROJECT {
            let message = format!("{project} has {UNFINISHED_IN_PROJECT} operations under way");
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        let surplus = finished.saturating_sub(FINISHED_IN_PROJECT);
        let is_spent = |it: &mut Arc<Record>| it.is_collected();
        (share.records.extract_if(.., is_spent).take(surplus)).for_each(drop);
        share.records.push(Arc::clone(record));
        Ok([&share.threads, &self.threads[lane as usize]].map(Arc::clone))
    }

    /// Waits for leave to run work that keeps no record here, as a page's does not.
    pub(crate) async fn turn(
        &self,
        project: &str,
        lane: Lane,
    ) -> Option<[OwnedSemaphorePermit; 2]> {
        let key = (project.to_owned(), lane);
        let in_project = Arc::clone(&self.shares.lock().entry(key).or_default().threads);
        acquire([in_project, Arc::clone(&self.threads[lane as usize])]).await
    }

    pub(super) fn find(&self, project: &str, id: &str) -> Option<Arc<Record>> {
        let shares = self.shares.lock();
        let lanes = [Lane::Ordinary, Lane::Rescue].into_iter();
        let shares = lanes.filter_map(|lane| shares.get(&(project.to_owned(), lane)));
        (shares.flat_map(|it| &it.records).find(|it| it.id == id)).cloned()
    }

    pub(super) fn forget(&self, project: &str, lane: Lane, id: &str) {
        if let Some(share) = self.shares.lock().get_mut(&(project.to_owned(), lane)) {
            share.records.retain(|it| it.id != id);
        }
    }
}

/// The project's first, so that one which waits for its own holds none of the common ones.
pub(super) async fn acquire(
    [in_project, in_all]: [Arc<Semaphore>; 2],
) -> Option<[OwnedSemaphorePermit; 2]> {
    let first = in_project.acquire_owned().await.ok()?;
    Some([first, in_all.acquire_owned().await.ok()?])
}
