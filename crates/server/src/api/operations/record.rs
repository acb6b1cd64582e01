//! What one operation has told so far, and how it ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;
use towpath_engine::Progress;

use crate::api::wire::{Operation, OperationState, Told};
use crate::problem::Problem;

const PROGRESS_KEPT: usize = 1000;

pub(in crate::api) struct Record {
    pub(super) id: String,
    /// Whoever began it, with the name of their token. A plan shows more than a viewer may see.
    pub(in crate::api) owner: [String; 2],
    pub(super) journal: watch::Sender<Journal>,
}

#[derive(Default)]
pub(super) struct Journal {
    progress: VecDeque<Told>,
    /// Of all progress, kept or not.
    count: usize,
    pub(super) outcome: Option<Result<Value, Problem>>,
    pub(super) is_collected: bool,
}

impl Record {
    pub(super) fn has_ended(&self) -> bool {
        self.journal.borrow().outcome.is_some()
    }

    pub(super) fn is_collected(&self) -> bool {
        self.journal.borrow().is_collected
    }

    /// To be made on the thread that runs the operation.
    pub(super) fn scribe(self: Arc<Self>) -> impl Fn(Progress) + Send + Sync {
        let own = thread::current().id();
        move |progress| {
            let current = thread::current();
            let preview = current.name().filter(|_| current.id() != own);
            let told = Told {
                preview: preview.map(str::to_owned),
                progress,
            };
            self.journal.send_modify(|journal| {
                if journal.progress.len() == PROGRESS_KEPT {
                    journal.progress.pop_front();
                }
                journal.progress.push_back(told);
                journal.count += 1;
            });
        }
    }

    pub(super) async fn wait_until(
        &self,
        patience: Duration,
        is_enough: impl Fn(&Journal) -> bool,
    ) {
        let mut journal = self.journal.subscribe();
        let waiting = journal.wait_for(|it| it.outcome.is_some() || is_enough(it));
        drop(timeout(patience, waiting).await);
    }

    pub(in crate::api) async fn wait_for_news(&self, patience: Duration, after: usize) {
        self.wait_until(patience, |it| it.count > after).await;
    }

    pub(in crate::api) fn report(&self, after: usize) -> Operation {
        let journal = self.journal.borrow();
        let unseen = journal.count.saturating_sub(after);
        let first = journal.progress.len().saturating_sub(unseen);
        Operation {
            id: self.id.clone(),
            progress: journal.progress.range(first..).cloned().collect(),
            next: journal.count,
            state: match journal.outcome.clone() {
                None => OperationState::Running,
                Some(Ok(result)) => OperationState::Done { result },
                Some(Err(problem)) => OperationState::Failed(problem.failure()),
            },
        }
    }

    /// Its outcome has been sent, so it may make room for others.
    pub(in crate::api) fn mark_collected(&self) {
        self.journal.send_modify(|it| it.is_collected = true);
    }
}
