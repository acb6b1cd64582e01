//! Edits that are planned but not yet cut in, and whether another can be planned beside them.
//!
//! Every doubt counts as a dependence: that costs a parse, while a missed one would cost the result.

use std::collections::HashSet;

use super::cursor::{closes_line, comma_after};
use super::document::{Document, Form, Kind};
use super::insert::Addition;
use super::plan::Plan;
use crate::Value;
use crate::path::Segment;
use crate::resolve::{Id, Resolution, Tree};

#[derive(Default)]
pub(super) struct Queue {
    pub(super) plan: Plan,
    /// Values with a change at or inside them.
    touched: HashSet<Id>,
    /// Values that have changed too much for another edit to be planned into them.
    sealed: HashSet<Id>,
    /// Something changes under an anchor, and so may change wherever there is an alias.
    reaches_aliases: bool,
    /// It holds an edit that no other may be verified with.
    stands_alone: bool,
}

impl Queue {
    pub(super) fn push(&mut self, document: &Document, plan: Plan) {
        self.stands_alone |= stands_alone(document, &plan);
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
        self.sealed.extend(
            plan.replaced
                .keys()
                .chain(plan.expected.keys())
                .chain(&shrunk),
        );
        for (collection, places) in plan.added {
            for (after, additions) in places {
                if !can_append_again(document, collection, after) {
                    self.sealed.insert(collection);
                }
                self.plan.add(collection, after, additions);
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
        self.plan.expected.extend(plan.expected);
    }

    pub(super) fn additions(&self, collection: Id) -> impl Iterator<Item = &Addition> {
        self.plan
            .added
            .get(&collection)
            .into_iter()
            .flat_map(|places| places.values().flatten())
    }

    /// Whether reading `id`, or applying `segment` to it, could give another answer after the queue.
    pub(super) fn affects(&self, document: &Document, id: Id, segment: Option<&Segment>) -> bool {
        let element = &document[id];
        if self.sealed.contains(&id) || (self.reaches_aliases && document.borrows(id)) {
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
    pub(super) fn affects_targets(&self, document: &Document, resolution: &Resolution) -> bool {
        resolution.found.iter().any(|found| {
            self.touched.contains(&found.id)
                || (self.reaches_aliases && document.has_alias(found.id))
        })
    }

    /// Whether `plan` and the queue could change each other's spelling. A new entry is placed
    /// by the one before it, and a block scalar depends on the lines after it.
    pub(super) fn affects_style(&self, document: &Document, plan: &Plan) -> bool {
        if self.plan.changes.is_empty() {
            return false;
        }
        let ending_changes = |&id: &Id| {
            let last = document.last_leaf(id);
            let omitted = matches!(document[last].kind, Kind::Omitted);
            let filled = omitted && document.in_flow(last) && self.touched.contains(&last);
            filled
                || document
                    .lineage(last)
                    .any(|id| self.plan.removed.contains(&id))
        };
        let ends_where_queue_adds = |&id: &Id| {
            let outers = document.lineage(id).skip(1);
            let mut outers = outers.take_while(|&outer| document[outer].end == document[id].end);
            outers.any(|outer| self.plan.added.contains_key(&outer))
        };
        let mut targets = plan.replaced.keys().chain(plan.added.keys());
        self.stands_alone
            || stands_alone(document, plan)
            || plan.added.keys().any(ending_changes)
            || (may_write_block_scalar(document, plan) && targets.any(ends_where_queue_adds))
    }
}

/// Only the second parse shows whether a block scalar can stay when the lines after it go.
fn stands_alone(document: &Document, plan: &Plan) -> bool {
    !plan.removed.is_empty() && may_write_block_scalar(document, plan)
}

fn may_write_block_scalar(document: &Document, plan: &Plan) -> bool {
    let has_lines = |value: &Value| matches!(value, Value::String(text) if text.contains('\n'));
    let added = plan
        .added
        .values()
        .flat_map(|places| places.values().flatten());
    let mut values = plan
        .replaced
        .values()
        .chain(added.map(|addition| &addition.value));
    values.any(|value| value.find(&has_lines).is_some())
        || plan
            .replaced
            .keys()
            .any(|&id| document[id].block_scalar().is_some())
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
