//! Decides what edits do to a document, and whether another can be planned beside them.
//!
//! Every doubt counts as a dependence: that costs a parse, while a missed one would cost the result.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::verify::holds;
use super::{Document, Form, ROOT, Syntax, Unfit};
use crate::error::Cause;
use crate::path::Segment;
use crate::resolve::{Filling, Gap, Id, Resolution, Tree, settle};
use crate::{Change, Error, Missing, Path, Value};

pub(crate) struct Addition {
    /// The child that it follows, or `None` to go first.
    pub(crate) after: Option<Id>,
    pub(crate) key: Option<String>,
    pub(crate) value: Value,
    pub(super) change: usize,
}

/// Edits that are decided but not yet made. Each step names the change that it belongs to.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) changes: Vec<Change>,
    pub(super) replaced: Vec<(Id, Value, usize)>,
    pub(super) removed: BTreeMap<Id, usize>,
    /// By collection.
    pub(super) added: BTreeMap<Id, Vec<Addition>>,
    /// The values that were set as a whole, however few of their parts that changes.
    pub(super) intended: HashMap<Id, Value>,
    /// Values with a change at or inside them.
    touched: HashSet<Id>,
    /// The first index of a list from which the items move.
    shifted: HashMap<Id, usize>,
}

impl Plan {
    pub(super) fn touches(&self, id: Id) -> bool {
        self.touched.contains(&id)
    }

    pub(super) fn additions(&self, collection: Id) -> &[Addition] {
        self.added.get(&collection).map_or(&[], Vec::as_slice)
    }

    /// Whether reading `id`, or applying `segment` to it, could give another answer after the plan.
    pub(super) fn affects(&self, document: &Document, id: Id, segment: Option<&Segment>) -> bool {
        if self.intended.contains_key(&id) || self.removed.contains_key(&id) {
            return true;
        }
        let Some(segment) = segment else {
            return false;
        };
        if let Some(&first) = self.shifted.get(&id) {
            return match segment {
                // A list of blocks that shrinks to one is a list no more.
                _ if document[id].form == Form::Implied => true,
                Segment::Index(index) | Segment::Numeric(index) => *index >= first,
                _ => true,
            };
        }
        let key = segment.as_key();
        self.additions(id).iter().any(|addition| match segment {
            _ if segment.is_wildcard() => true,
            _ if document[id].is_map() => addition.key == key,
            Segment::Select(conditions) => conditions
                .iter()
                .all(|condition| condition.is_met_by(&addition.value)),
            Segment::Index(index) | Segment::Numeric(index) => {
                *index >= document[id].children.len()
            }
            _ => matches!(segment, Segment::FromEnd(_)),
        })
    }
}

pub(super) struct Planner<'a> {
    pub(super) syntax: &'a dyn Syntax,
    pub(super) document: &'a Document,
    pub(super) plan: &'a mut Plan,
}

impl Planner<'_> {
    pub(super) fn set(
        &mut self,
        path: &Path,
        resolution: &Resolution,
        value: &Value,
        missing: Missing,
    ) -> Result<(), Error> {
        let document = self.document;
        let mut gaps: Vec<_> = resolution.gaps.iter().collect();
        gaps.retain(|gap| gap.is_wanted(document, path, missing));
        if resolution.found.is_empty() && gaps.is_empty() && missing != Missing::Skip {
            return Err(resolution.missing(document, path));
        }
        for found in &resolution.found {
            let value = settle(document, value, Some(found.id))?;
            let value = self.adapt(value, &found.path, found.id)?;
            if !holds(document, found.id, &value) {
                self.begin(found.path.clone(), found.id, true, Some(value.clone()));
                self.assign_whole(found.id, value);
            }
        }
        gaps.into_iter()
            .try_for_each(|gap| self.fill(gap, path, value))
    }

    pub(super) fn delete(
        &mut self,
        path: &Path,
        resolution: &Resolution,
        missing: Missing,
    ) -> Result<(), Error> {
        if resolution.found.is_empty() && missing == Missing::Refuse {
            return Err(resolution.missing(self.document, path));
        }
        for found in &resolution.found {
            if found.id == ROOT {
                return Err(Cause::DeleteRoot.into());
            }
            self.begin(found.path.clone(), found.id, true, None);
            self.remove(found.id);
            if let Some(&Segment::Index(index)) = found.path.segments.last() {
                let list = self.document[found.id].parent;
                let first = self.plan.shifted.entry(list).or_insert(index);
                *first = index.min(*first);
            }
        }
        Ok(())
    }

    fn fill(&mut self, gap: &Gap, path: &Path, value: &Value) -> Result<(), Error> {
        let document = self.document;
        let value = self.adapt(settle(document, value, None)?, path, gap.id)?;
        let queued = self.plan.additions(gap.id).len();
        let (filling, concrete) = gap.fill(document, path, value.clone(), queued)?;
        self.begin(concrete, gap.id, false, Some(value));
        let last = document[gap.id].children.last().copied();
        match filling {
            Filling::Whole(value) => self.assign_whole(gap.id, value),
            Filling::Entry(key, value) => self.add(gap.id, last, Some(key), value),
            Filling::Item(value) => self.add(gap.id, last, None, value),
        }
        Ok(())
    }

    fn adapt(&self, mut value: Value, path: &Path, place: Id) -> Result<Value, Error> {
        adapt(self.syntax, &mut value).map_err(|reason| {
            let path = path.clone();
            Cause::Unfit { path, reason }.at(self.document.offset(place))
        })?;
        Ok(value)
    }

    /// Starts a change to the value `place`, or if that is not the old value then inside it.
    fn begin(&mut self, path: Path, mut place: Id, is_old: bool, new: Option<Value>) {
        self.plan.changes.push(Change {
            path,
            old: is_old.then(|| self.document.node(place)),
            new,
            splices: Vec::new(),
        });
        while self.plan.touched.insert(place) {
            place = self.document[place].parent;
        }
    }

    fn assign_whole(&mut self, id: Id, value: Value) {
        self.assign(id, &value);
        self.plan.intended.insert(id, value);
    }

    fn change(&self) -> usize {
        self.plan.changes.len().saturating_sub(1)
    }

    pub(super) fn replace(&mut self, id: Id, value: Value) {
        self.plan.replaced.push((id, value, self.change()));
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.plan.removed.insert(id, self.change());
    }

    pub(super) fn add(&mut self, to: Id, after: Option<Id>, key: Option<String>, value: Value) {
        let change = self.change();
        self.plan.added.entry(to).or_default().push(Addition {
            after,
            key,
            value,
            change,
        });
    }
}

fn adapt(syntax: &dyn Syntax, value: &mut Value) -> Result<(), Unfit> {
    match value {
        Value::List(items) => items.iter_mut().try_for_each(|item| adapt(syntax, item)),
        Value::Map(entries) => entries
            .iter_mut()
            .try_for_each(|(_, value)| adapt(syntax, value)),
        Value::Number(_) | Value::Bool(_) => syntax.adapt(value.clone()).map(|new| *value = new),
        _ => Ok(()),
    }
}
