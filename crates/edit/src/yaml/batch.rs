//! Makes many edits to one document with as few parses as will give the result of making them in
//! order.
//!
//! Edits are planned against the same parse and queue up. Only when one looks at something that a
//! queued edit changes is the queue cut in, parsed and verified, and that edit planned again. All
//! of it happens on a copy, so a failure leaves nothing to undo.

use std::collections::HashMap;

use super::deletions::Deletions;
use super::document::Document;
use super::layout::Layout;
use super::parse::each_document;
use super::plan::{Doomed, Plan, Planner};
use super::queue::Queue;
use super::verify::verify;
use crate::change::{apply, offset_before};
use crate::error::Cause;
use crate::resolve::{Purpose, find};
use crate::{Change, Error, Missing, Path, Value};

pub(super) struct Batch<'a> {
    original: &'a Document,
    layout: Layout,
    /// The offset of the document in the file.
    shift: usize,
    edited: Option<Document>,
    changes: Vec<Change>,
    /// A batch either sets or deletes, so one of these two is always empty.
    queue: Queue,
    deletions: Deletions,
}

impl<'a> Batch<'a> {
    pub(super) fn new(original: &'a Document, layout: Layout, shift: usize) -> Self {
        Self {
            original,
            layout,
            shift,
            edited: None,
            changes: Vec::new(),
            queue: Queue::default(),
            deletions: Deletions::default(),
        }
    }

    /// Queues an edit.
    pub(super) fn set(
        &mut self,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Result<(), Error> {
        let plan = match self.plan_set(path, value, missing) {
            Some(Ok(plan)) => plan,
            Some(Err(error)) if self.queue.plan.changes.is_empty() => {
                return Err(self.in_original(error));
            }
            // A queued edit may be what this one depends on, or what would let it succeed.
            _ => return self.flush().and_then(|()| self.set(path, value, missing)),
        };
        self.enqueue(plan);
        Ok(())
    }

    /// Makes one edit by itself. Its own removals can bring a comment or the end of the file up
    /// to a new block scalar, so a second try uses quotes instead.
    pub(super) fn set_now(
        &mut self,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Result<(), Error> {
        let attempt =
            |batch: &mut Self| batch.set(path, value, missing).and_then(|()| batch.flush());
        match attempt(self) {
            Err(error) if error.is_unverified() => {
                self.layout.avoids_block_scalars = true;
                let result = attempt(self);
                self.layout.avoids_block_scalars = false;
                result
            }
            result => result,
        }
    }

    /// Queues a deletion.
    pub(super) fn delete(&mut self, path: &Path, missing: Missing) -> Result<(), Error> {
        let (doomed, changes) = match self.plan_delete(path, missing) {
            Some(Ok(decided)) => decided,
            Some(Err(error)) if self.deletions.doomed.is_empty() => {
                return Err(self.in_original(error));
            }
            _ => return self.flush().and_then(|()| self.delete(path, missing)),
        };
        let document = self.edited.as_ref().unwrap_or(self.original);
        self.deletions
            .push(document, (path.clone(), missing), doomed, changes);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        let sets = std::mem::take(&mut self.queue).plan;
        self.carry_out(sets)?;
        let deletions = std::mem::take(&mut self.deletions);
        match self.carry_out(self.planner().cut_out(deletions.doomed, deletions.changes)) {
            // One at a time, either they succeed or the error names the path at fault.
            Err(error) if error.is_unverified() && deletions.requests.len() > 1 => {
                deletions.requests.iter().try_for_each(|(path, missing)| {
                    self.delete(path, *missing).and_then(|()| self.flush())
                })
            }
            result => result,
        }
    }

    /// Makes the cuts, and parses and verifies the result.
    fn carry_out(&mut self, mut plan: Plan) -> Result<(), Error> {
        let Some(first) = plan.changes.first() else {
            return Ok(());
        };
        let unverified = Cause::Unverified(first.path.clone());
        let unverified = match plan.cuts.first() {
            Some(cut) => self.in_original(unverified.at(cut.range.start)),
            None => unverified.into(),
        };

        let old = self.document();
        let cuts = std::mem::take(&mut plan.cuts);
        let text = apply(&old.text, self.shift, cuts, &mut plan.changes)
            .ok_or_else(|| unverified.clone())?;
        let mut parsed = Vec::new();
        each_document(&text, |_, document| parsed.push(document)).map_err(|error| {
            match error.cause() {
                limit @ (Cause::TooLarge | Cause::TooDeep | Cause::TooManyAliases) => {
                    limit.clone().into()
                }
                _ => unverified.clone(),
            }
        })?;
        self.edited = Some(
            parsed
                .pop()
                .filter(|new| parsed.is_empty() && verify(old, &plan, new))
                .ok_or(unverified)?,
        );
        self.changes.append(&mut plan.changes);
        Ok(())
    }

    /// The new document, unless nothing changed.
    pub(super) fn finish(mut self) -> Result<(Option<Document>, Vec<Change>), Error> {
        self.flush()?;
        Ok((self.edited, self.changes))
    }

    /// `None` if the outcome depends on a queued edit.
    fn plan_set(
        &self,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Option<Result<Plan, Error>> {
        let (document, queue) = (self.document(), &self.queue);
        let mut stale = false;
        let resolution = find(document, path, Purpose::Set, &mut |id, segment| {
            stale = stale || queue.affects(document, id, segment)
        });
        let resolution = match resolution {
            Ok(resolution) if stale || queue.affects_targets(document, &resolution) => return None,
            Ok(resolution) => resolution,
            Err(error) => return Some(Err(error)),
        };
        let plan = self
            .planner()
            .set(path, &resolution, value, missing, |list| {
                queue.additions(list).count()
            });
        Some(plan).filter(|plan| {
            !plan
                .as_ref()
                .is_ok_and(|plan| queue.affects_style(document, plan))
        })
    }

    /// `None` if the outcome depends on a queued deletion.
    fn plan_delete(
        &self,
        path: &Path,
        missing: Missing,
    ) -> Option<Result<(Doomed, Vec<Change>), Error>> {
        let (document, queue) = (self.document(), &self.deletions);
        let mut stale = false;
        let resolution = find(document, path, Purpose::Delete, &mut |id, segment| {
            stale = stale || queue.affects(document, id, segment)
        });
        let resolution = match resolution {
            Ok(resolution) if stale || queue.affects_targets(document, &resolution) => return None,
            Ok(resolution) => resolution,
            Err(error) => return Some(Err(error)),
        };
        match self.planner().delete(path, &resolution, missing) {
            Ok((doomed, _)) if queue.affects_style(document, &doomed) => None,
            decided => Some(decided),
        }
    }

    fn enqueue(&mut self, plan: Plan) {
        self.queue
            .push(self.edited.as_ref().unwrap_or(self.original), plan);
    }

    fn document(&self) -> &Document {
        self.edited.as_ref().unwrap_or(self.original)
    }

    fn planner(&self) -> Planner<'_> {
        Planner {
            document: self.document(),
            layout: self.layout,
            shift: self.shift,
            plan: Plan::default(),
            assigned: HashMap::new(),
        }
    }

    /// The caller still has the original text, so that is where an error must point.
    fn in_original(&self, error: Error) -> Error {
        error.map_offset(|offset| offset_before(&self.changes, self.shift + offset) - self.shift)
    }
}
