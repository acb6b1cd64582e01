//! Makes many edits to one document with as few parses as will give the result of making them in
//! order.
//!
//! Edits are planned against the same parse and queue up. Only when one looks at something that a
//! queued edit changes is the queue cut in, parsed and verified, and that edit planned again. All
//! of it happens on a copy, so a failure leaves nothing to undo.

use std::collections::HashSet;

use super::cursor::{closes_line, comma_after};
use super::document::{Document, Form, Kind};
use super::insert::Addition;
use super::layout::Layout;
use super::parse::each_document;
use super::plan::{Plan, Planner};
use super::verify::verify;
use crate::change::{apply, offset_before};
use crate::error::Cause;
use crate::path::Segment;
use crate::resolve::{Id, Purpose, Resolution, Tree, find};
use crate::{Change, Error, Missing, Path, Value};

pub(super) struct Batch<'a> {
    original: &'a Document,
    layout: Layout,
    /// The offset of the document in the file.
    shift: usize,
    edited: Option<Document>,
    changes: Vec<Change>,
    queue: Queue,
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
        }
    }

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

    pub(super) fn delete(&mut self, path: &Path, missing: Missing) -> Result<(), Error> {
        self.flush()?;
        let resolution = find(self.document(), path, Purpose::Delete, &mut |_, _| {});
        let plan =
            resolution.and_then(|resolution| self.planner().delete(path, &resolution, missing));
        self.enqueue(plan.map_err(|error| self.in_original(error))?);
        Ok(())
    }

    /// Cuts in the queued edits, and parses and verifies the result.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let mut plan = std::mem::take(&mut self.queue).plan;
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
        }
    }

    /// The caller still has the original text, so that is where an error must point.
    fn in_original(&self, error: Error) -> Error {
        error.map_offset(|offset| offset_before(&self.changes, self.shift + offset) - self.shift)
    }
}

#[derive(Default)]
struct Queue {
    plan: Plan,
    /// Values with a change at or inside them.
    touched: HashSet<Id>,
    /// Values that have changed too much for another edit to be planned into them.
    sealed: HashSet<Id>,
    /// Something changes under an anchor, and so may change wherever there is an alias.
    reaches_aliases: bool,
}

impl Queue {
    fn push(&mut self, document: &Document, plan: Plan) {
        let shrunk: Vec<_> = plan
            .removed
            .iter()
            .filter_map(|&id| document[id].parent)
            .collect();
        for &id in plan.replaced.keys().chain(plan.added.keys()).chain(&shrunk) {
            for outer in document.lineage(id) {
                self.reaches_aliases |=
                    document.referent(outer) == outer && document.anchor(outer).is_some();
                self.touched.insert(outer);
            }
        }
        self.sealed.extend(plan.replaced.keys().chain(&shrunk));
        for (collection, places) in plan.added {
            for (after, additions) in places {
                if !can_append_again(document, collection, after) {
                    self.sealed.insert(collection);
                }
                self.plan
                    .added
                    .entry(collection)
                    .or_default()
                    .entry(after)
                    .or_default()
                    .extend(additions);
            }
        }
        let earlier = self.plan.changes.len();
        self.plan.cuts.extend(plan.cuts.into_iter().map(|mut cut| {
            cut.change += earlier;
            cut
        }));
        self.plan.changes.extend(plan.changes);
        self.plan.replaced.extend(plan.replaced);
        self.plan.removed.extend(plan.removed);
    }

    fn additions(&self, collection: Id) -> impl Iterator<Item = &Addition> {
        self.plan
            .added
            .get(&collection)
            .into_iter()
            .flat_map(|places| places.values().flatten())
    }

    /// Whether reading `id`, or applying `segment` to it, could give another answer after the queue.
    fn affects(&self, document: &Document, id: Id, segment: Option<&Segment>) -> bool {
        let element = &document[id];
        let borrows = |&id: &Id| {
            document.is_merge(id)
                || document[id]
                    .key
                    .is_some_and(|key| document.referent(key) != key)
        };
        if self.sealed.contains(&id)
            || (self.reaches_aliases
                && (document.referent(id) != id || element.children().iter().any(borrows)))
        {
            return true;
        }
        let Some(segment) = segment.filter(|_| self.plan.added.contains_key(&id)) else {
            return false;
        };
        let key = segment.as_key();
        self.additions(id).any(|addition| match segment {
            _ if segment.is_wildcard() => true,
            _ if element.is_map() => addition.key == key,
            Segment::Select(conditions) => conditions
                .iter()
                .all(|condition| condition.is_met_by(&addition.value)),
            Segment::Index(index) | Segment::Numeric(index) => *index >= element.children().len(),
            _ => matches!(segment, Segment::FromEnd(_)),
        })
    }

    /// Whether the queue changes any of the old values that an edit would replace.
    fn affects_targets(&self, document: &Document, resolution: &Resolution) -> bool {
        resolution.found.iter().any(|found| {
            let has_alias = || {
                (found.id..=document.last_leaf(found.id))
                    .any(|id| matches!(document[id].kind, Kind::Alias(_)))
            };
            self.touched.contains(&found.id) || (self.reaches_aliases && has_alias())
        })
    }

    /// Whether the queue changes the neighbours that `plan` took its style from. A new entry copies
    /// the spacing of the one before it, and a block scalar depends on the lines after it.
    fn affects_style(&self, document: &Document, plan: &Plan) -> bool {
        let has_lines = |value: &Value| {
            value
                .find(&|inner| matches!(inner, Value::String(text) if text.contains('\n')))
                .is_some()
        };
        let ends_where_queue_adds = |id: Id| {
            let ends_together = |&outer: &Id| document[outer].end == document[id].end;
            document
                .lineage(id)
                .skip(1)
                .take_while(ends_together)
                .any(|outer| self.plan.added.contains_key(&outer))
        };
        let written = plan.replaced.iter().map(|(id, value)| {
            (
                *id,
                has_lines(value) || document[*id].block_scalar().is_some(),
            )
        });
        let added = plan.added.iter().map(|(id, places)| {
            (
                *id,
                places
                    .values()
                    .flatten()
                    .any(|addition| has_lines(&addition.value)),
            )
        });
        written
            .chain(added)
            .any(|(id, has_lines)| has_lines && ends_where_queue_adds(id))
    }
}

/// Whether more entries can simply be cut in behind those that are added after `after`.
fn can_append_again(document: &Document, collection: Id, after: Option<Id>) -> bool {
    let (text, element) = (document.text.as_str(), &document[collection]);
    let Some(last) = after.filter(|after| element.children().last() == Some(after)) else {
        return false;
    };
    let end = document[last].end;
    match element.form() {
        Some(Form::Block) => true,
        Some(Form::Flow) => {
            let rest = comma_after(text, end).map_or(end, |comma| comma + 1);
            let commented = closes_line(text, rest) && text[rest..element.end].contains('#');
            !commented && !matches!(document[document.last_leaf(last)].kind, Kind::Omitted)
        }
        _ => false,
    }
}
