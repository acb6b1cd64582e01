//! Checks that an edited document holds exactly what a plan intended.
//!
//! The check walks the old and the new document side by side and knows nothing of the cuts. It
//! compares what is written, not what aliases expand to, so it takes linear time and also notices a
//! lost anchor or tag, or a change of style.

use std::collections::HashMap;

use super::document::{Document, Kind};
use super::insert::Addition;
use super::plan::Plan;
use super::replace::tag_suits;
use crate::Value;
use crate::resolve::{Id, Tree};

pub(super) fn verify(old: &Document, plan: &Plan, new: &Document) -> bool {
    Check {
        old,
        plan,
        new,
        anchors: HashMap::new(),
    }
    .element(old.root(), new.root())
}

struct Check<'a> {
    old: &'a Document,
    plan: &'a Plan,
    new: &'a Document,
    /// Where each anchored element of the old document is in the new one.
    anchors: HashMap<Id, Id>,
}

impl Check<'_> {
    fn element(&mut self, before: Id, after: Id) -> bool {
        let (old, new) = (self.old, self.new);
        let replacement = self.plan.replaced.get(&before);
        let anchor = old
            .anchor(before)
            .filter(|_| old.referent(before) == before || replacement.is_none());
        let tag = old[before]
            .tag()
            .filter(|(tag, _)| replacement.is_none_or(|value| tag_suits(*tag, value)));
        if anchor != new.anchor(after)
            || tag.map(|(_, at)| &old.text[at]) != new[after].tag().map(|(_, at)| &new.text[at])
        {
            return false;
        }
        if anchor.is_some() {
            self.anchors.insert(before, after);
        }
        if self
            .plan
            .expected
            .get(&before)
            .is_some_and(|value| !value.is_held_by(&new.node(after, 0)))
        {
            return false;
        }
        if let Some(value) = replacement {
            return self.is_written(after, value);
        }
        match (&old[before].kind, &new[after].kind) {
            (Kind::Omitted, Kind::Omitted) => true,
            (Kind::Scalar { style: was, .. }, Kind::Scalar { style: is, .. }) => {
                was == is && old.value(before) == new.value(after)
            }
            (Kind::Alias(was), Kind::Alias(is)) => self.anchors.get(was) == Some(is),
            (Kind::Collection(was), Kind::Collection(is)) => {
                was.is_map == is.is_map && self.children(before, after)
            }
            _ => false,
        }
    }

    fn children(&mut self, before: Id, after: Id) -> bool {
        let (old, plan, new) = (self.old, self.plan, self.new);
        let added = |place| {
            plan.added
                .get(&before)
                .and_then(|places| places.get(&place))
                .into_iter()
                .flatten()
        };
        let mut actual = new[after].children().iter().copied();
        for place in std::iter::once(None).chain(old[before].children().iter().copied().map(Some)) {
            if let Some(child) = place.filter(|child| !plan.removed.contains(child))
                && !actual.next().is_some_and(|next| self.entry(child, next))
            {
                return false;
            }
            if !added(place).all(|addition| {
                actual
                    .next()
                    .is_some_and(|next| self.is_added(next, addition))
            }) {
                return false;
            }
        }
        actual.next().is_none()
    }

    fn entry(&mut self, before: Id, after: Id) -> bool {
        let keys_match = match (self.old[before].key, self.new[after].key) {
            (Some(was), Some(is)) => self.element(was, is),
            (was, is) => was == is,
        };
        keys_match
            && self.old.is_merge(before) == self.new.is_merge(after)
            && self.element(before, after)
    }

    fn is_added(&self, id: Id, addition: &Addition) -> bool {
        self.new.member(id).map(|member| member.key) == addition.key.as_deref()
            && self.new[id].properties.is_none()
            && self.is_written(id, &addition.value)
    }

    fn is_written(&self, id: Id, value: &Value) -> bool {
        // Readers disagree on whether a block scalar gets a line break that the file does not have.
        let last = self.new.last_leaf(id);
        let unterminated =
            self.new[last].block_scalar().is_some() && self.new[last].end == self.new.text.len();
        if unterminated && self.new.value(last).ends_with('\n') {
            return false;
        }
        self.new.referent(id) == id
            && !self.new.is_merge(id)
            && value.is_held_by(&self.new.node(id, 0))
    }
}
