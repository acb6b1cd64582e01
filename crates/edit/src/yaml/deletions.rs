//! Deletions that are decided but not yet cut out, and whether another can join them.
//!
//! Their cuts are planned together, as those of a wildcard are. So one may join only if its path
//! means the same before and after the others, and if the order cannot show in the bytes that stay.

use std::collections::{HashMap, HashSet};

use super::document::Document;
use super::plan::Doomed;
use super::remove::{Surroundings, is_regular};
use crate::path::Segment;
use crate::resolve::{Id, Resolution};
use crate::{Change, Missing, Path};

#[derive(Default)]
pub(super) struct Deletions {
    /// What was asked for, in case it has to be done one path at a time after all.
    pub(super) requests: Vec<(Path, Missing)>,
    pub(super) doomed: Doomed,
    pub(super) changes: Vec<Change>,
    /// For each list, the first item that goes. Those after it get other indexes.
    first_gone: HashMap<Id, Id>,
    /// Values with a deletion at or inside them.
    touched: HashSet<Id>,
    /// Something goes under an anchor, and so may go wherever there is an alias.
    reaches_aliases: bool,
    surroundings: Surroundings,
}

impl Deletions {
    pub(super) fn push(
        &mut self,
        document: &Document,
        request: (Path, Missing),
        doomed: Doomed,
        changes: Vec<Change>,
    ) {
        self.surroundings = self.surroundings_with(document, &doomed);
        for (collection, values) in doomed {
            for (id, change) in values {
                let queued = self.doomed.entry(collection).or_default();
                queued.insert(id, self.changes.len() + change);
                if !document[collection].is_map() {
                    let first = self.first_gone.entry(collection).or_insert(id);
                    *first = id.min(*first);
                }
                self.touched.extend(document.lineage(id));
            }
            self.reaches_aliases |= document
                .lineage(collection)
                .any(|outer| document.anchor(outer).is_some());
        }
        self.changes.extend(changes);
        self.requests.push(request);
    }

    /// Whether reading `id`, or applying `segment` to it, could give another answer after the queue.
    pub(super) fn affects(&self, document: &Document, id: Id, segment: Option<&Segment>) -> bool {
        if self.reaches_aliases && document.borrows(id) {
            return true;
        }
        match (segment, self.first_gone.get(&id)) {
            (None, _) => self.touched.contains(&id),
            (Some(Segment::Index(index) | Segment::Numeric(index)), Some(first)) => {
                document[id].children().get(*index) >= Some(first)
            }
            (Some(Segment::FromEnd(_) | Segment::Append), Some(_)) => true,
            _ => false,
        }
    }

    /// Whether the queue changes, removes or renumbers any of the values that a path has found.
    pub(super) fn affects_targets(&self, document: &Document, resolution: &Resolution) -> bool {
        let goes_or_moves = |id: Id| {
            document[id].parent.is_some_and(|parent| {
                let siblings = self.doomed.get(&parent);
                siblings.is_some_and(|siblings| siblings.contains_key(&id))
                    || self.first_gone.get(&parent).is_some_and(|&gone| gone < id)
            })
        };
        resolution.found.iter().any(|found| {
            self.touched.contains(&found.id)
                || (self.reaches_aliases && document.has_alias(found.id))
                || document.lineage(found.id).any(goes_or_moves)
        })
    }

    /// Whether cutting `doomed` out with the queue could leave other bytes than doing so after it.
    pub(super) fn affects_style(&self, document: &Document, doomed: &Doomed) -> bool {
        let clashes = |(&collection, values): (&Id, &HashMap<Id, usize>)| {
            self.doomed.get(&collection).is_some_and(|queued| {
                let goes = |id| queued.contains_key(&id) || values.contains_key(&id);
                !is_regular(document, collection, goes)
            })
        };
        !self.doomed.is_empty()
            && (self.surroundings_with(document, doomed).make_order_matter()
                || doomed.iter().any(clashes))
    }

    fn surroundings_with(&self, document: &Document, doomed: &Doomed) -> Surroundings {
        let ids = doomed.values().flat_map(HashMap::keys);
        ids.fold(self.surroundings, |all, &id| all.with(document, id))
    }
}
