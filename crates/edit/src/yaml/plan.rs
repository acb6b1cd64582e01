//! Decides what one `set` or `delete` does to a document, including the rules for aliases.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::document::Document;
use super::insert::{Addition, insert};
use super::layout::Layout;
use super::remove::remove;
use super::replace::{Cuts, replace};
use super::schema::is_number;
use crate::change::Cut;
use crate::error::Cause;
use crate::path::Segment;
use crate::resolve::{Access, Filling, Found, Gap, Id, Resolution, Tree, settle};
use crate::{Change, Error, Missing, Path, Value};

/// Edits that are decided but not yet made: what they mean, and the cuts that should do it.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) replaced: HashMap<Id, Value>,
    pub(super) removed: HashSet<Id>,
    /// By collection, then by the value that they follow.
    pub(super) added: HashMap<Id, BTreeMap<Option<Id>, Vec<Addition>>>,
    /// What a collection that is edited in parts must expand to, where aliases make that uncertain.
    pub(super) expected: HashMap<Id, Value>,
    pub(super) cuts: Vec<Cut>,
    pub(super) changes: Vec<Change>,
}

impl Plan {
    pub(super) fn add(&mut self, collection: Id, after: Option<Id>, additions: Vec<Addition>) {
        let places = self.added.entry(collection).or_default();
        places.entry(after).or_default().extend(additions);
    }
}

/// The values to delete, by collection, each with the change that it belongs to.
pub(super) type Doomed = BTreeMap<Id, HashMap<Id, usize>>;

pub(super) struct Planner<'a> {
    pub(super) document: &'a Document,
    pub(super) layout: Layout,
    /// The offset of the document in the file.
    pub(super) shift: usize,
    pub(super) plan: Plan,
    /// The values that have changed so far, and with them any aliases of theirs.
    pub(super) assigned: HashMap<Id, Value>,
}

impl<'a> Planner<'a> {
    /// `queued` tells how many items other edits are about to append to a list.
    pub(super) fn set(
        mut self,
        path: &Path,
        resolution: &Resolution,
        value: &Value,
        missing: Missing,
        queued: impl Fn(Id) -> usize,
    ) -> Result<Plan, Error> {
        let document = self.document;
        let gaps: Vec<_> = resolution
            .gaps
            .iter()
            .filter(|gap| gap.is_wanted(document, path, missing))
            .collect();
        if resolution.found.is_empty() && gaps.is_empty() && missing != Missing::Skip {
            return Err(resolution.missing(document, path));
        }

        // A wildcard may reach a value both at its anchor and through aliases, which then follow.
        let direct = directly_found(resolution);
        for found in &resolution.found {
            let referent = document.referent(found.id);
            let follows = (found.access.alias().is_some() && direct.contains(&found.id))
                || (referent != found.id && direct.contains(&referent));
            if !follows {
                self.set_found(found, value)?;
            }
        }
        let direct: HashSet<_> = gaps
            .iter()
            .filter(|gap| gap.alias.is_none())
            .map(|gap| gap.id)
            .collect();
        for gap in gaps {
            match gap.alias {
                None => self.fill(gap, path, value, queued(gap.id))?,
                Some(_) if direct.contains(&document.referent(gap.id)) => {}
                Some(alias) => return Err(self.through_alias(path, alias)),
            }
        }
        self.finish()
    }

    /// Decides what a deletion removes, and leaves the cuts to [`cut_out`](Self::cut_out).
    pub(super) fn delete(
        mut self,
        path: &Path,
        resolution: &Resolution,
        missing: Missing,
    ) -> Result<(Doomed, Vec<Change>), Error> {
        let document = self.document;
        if resolution.found.is_empty() && missing == Missing::Refuse {
            return Err(resolution.missing(document, path));
        }
        let direct = directly_found(resolution);
        let mut lenders = HashMap::new();
        let mut doomed = Doomed::new();
        for found in &resolution.found {
            match found.access {
                Access::Direct => {}
                _ if direct.contains(&found.id) => continue,
                Access::Inherited { alias, .. } => {
                    return Err(self.still_inherited(&found.path, alias));
                }
                Access::Through { alias } => return Err(self.through_alias(&found.path, alias)),
            }
            let parent = document[found.id].parent.ok_or(Cause::DeleteRoot)?;
            let lenders = lenders
                .entry(parent)
                .or_insert_with(|| self.lenders(parent, &direct));
            if let Some(&alias) = document
                .member(found.id)
                .and_then(|member| lenders.get(member.key))
            {
                return Err(self.still_inherited(&found.path, alias));
            }
            doomed
                .entry(parent)
                .or_default()
                .insert(found.id, self.plan.changes.len());
            self.begin(found.path.clone(), Some(found.id), None);
            self.plan.removed.insert(found.id);
        }
        Ok((doomed, self.finish()?.changes))
    }

    pub(super) fn cut_out(mut self, doomed: Doomed, changes: Vec<Change>) -> Plan {
        let document = self.document;
        self.plan.changes = changes;
        for (collection, changes) in doomed {
            let first_cut = self.plan.cuts.len();
            if changes.len() == document[collection].children().len() {
                let empty = if document[collection].is_map() {
                    Value::Map(Vec::new())
                } else {
                    Value::List(Vec::new())
                };
                self.replace(collection, empty);
                let first = changes.into_values().min().unwrap_or_default();
                self.plan.cuts[first_cut..]
                    .iter_mut()
                    .for_each(|cut| cut.change = first);
            } else {
                self.remove(collection, &changes);
            }
        }
        self.plan
    }

    /// The keys that `map` would still inherit without its own, each with the alias that lends it.
    /// Deleting an override of one would bring back the inherited value, not remove the key.
    fn lenders(&self, map: Id, deleted: &HashSet<Id>) -> HashMap<&'a str, Id> {
        let inherited = self.document.inherited(map, HashSet::new()).into_iter();
        inherited
            .filter(|member| !deleted.contains(&member.value))
            .filter_map(|member| Some((member.key, member.lender?)))
            .collect()
    }

    fn set_found(&mut self, found: &Found, value: &Value) -> Result<(), Error> {
        let document = self.document;
        let value = self.settle(value, Some(found.id))?;
        // A plain `yes` is not yet the string "yes" to every reader, so it gets its quotes.
        let disputed = document.is_disputed(document.referent(found.id));
        if !disputed && self.holds(found.id, &value) {
            return Ok(());
        }
        self.begin(found.path.clone(), Some(found.id), Some(value.clone()));
        match (found.access, found.path.segments.last()) {
            (Access::Direct, _) if disputed => self.replace(found.id, value),
            (Access::Direct, _) => {
                self.assign(found.id, &value);
                if document.has_alias(found.id) {
                    self.plan.expected.insert(found.id, value);
                }
            }
            (Access::Inherited { map, .. }, Some(Segment::Key(key))) => {
                self.append(map, Some(key.clone()), value)
            }
            (Access::Inherited { alias, .. } | Access::Through { alias }, _) => {
                return Err(self.through_alias(&found.path, alias));
            }
        }
        Ok(())
    }

    fn fill(&mut self, gap: &Gap, path: &Path, value: &Value, queued: usize) -> Result<(), Error> {
        let value = self.settle(value, None)?;
        let (filling, concrete) = gap.fill(self.document, path, value.clone(), queued)?;
        self.begin(concrete, None, Some(value));
        let is_empty = self.document[gap.id].children().is_empty();
        match filling {
            Filling::Whole(value) => self.replace(gap.id, value),
            Filling::Entry(key, value) if is_empty => {
                self.replace(gap.id, Value::Map(vec![(key, value)]))
            }
            Filling::Item(value) if is_empty => self.replace(gap.id, Value::List(vec![value])),
            Filling::Entry(key, value) => self.append(gap.id, Some(key), value),
            Filling::Item(value) => self.append(gap.id, None, value),
        }
        Ok(())
    }

    fn settle(&self, value: &Value, old: Option<Id>) -> Result<Value, Error> {
        let value = settle(self.document, value, old)?;
        match value.find(&|inner| matches!(inner, Value::Number(text) if !is_number(text))) {
            Some(Value::Number(text)) => Err(Cause::NotANumber(text.clone()).into()),
            _ => Ok(value),
        }
    }

    /// Opens the change that the next cuts belong to.
    fn begin(&mut self, path: Path, old: Option<Id>, new: Option<Value>) {
        let old = old.map(|old| self.document.node(old, self.shift));
        self.plan.changes.push(Change {
            path,
            old,
            new,
            splices: Vec::new(),
        });
    }

    pub(super) fn current_change(&self) -> usize {
        self.plan.changes.len().saturating_sub(1)
    }

    pub(super) fn replace(&mut self, id: Id, value: Value) {
        self.cut(
            id,
            self.current_change(),
            replace(self.document, self.layout, id, &value),
        );
        self.plan.replaced.insert(id, value);
    }

    fn append(&mut self, collection: Id, key: Option<String>, value: Value) {
        let last = self.document[collection].children().last().copied();
        self.insert(collection, last, vec![Addition { key, value }]);
    }

    pub(super) fn insert(&mut self, collection: Id, after: Option<Id>, additions: Vec<Addition>) {
        self.cut(
            collection,
            self.current_change(),
            insert(self.document, self.layout, collection, after, &additions),
        );
        self.plan.add(collection, after, additions);
    }

    /// `doomed` gives each value to remove with the change that it belongs to.
    pub(super) fn remove(&mut self, collection: Id, doomed: &HashMap<Id, usize>) {
        let ids = doomed.keys().copied().collect();
        for (id, range) in remove(self.document, collection, &ids) {
            self.cut(collection, doomed[&id], vec![(range, String::new())]);
        }
        self.plan.removed.extend(ids);
    }

    fn cut(&mut self, owner: Id, change: usize, cuts: Cuts) {
        let depth = self.document.lineage(owner).count();
        for (range, text) in cuts {
            let text = text.replace('\n', self.layout.line_break());
            if self.document.text.get(range.clone()) != Some(&text) {
                self.plan.cuts.push(Cut {
                    range,
                    text,
                    depth,
                    change,
                });
            }
        }
    }

    /// Refuses a plan that drops an anchor and keeps one of its aliases.
    fn finish(self) -> Result<Plan, Error> {
        let (document, plan) = (self.document, &self.plan);
        let inside = |&id: &Id| id + 1..document.last_leaf(id) + 1;
        let with_key = |&id: &Id| document[id].key.unwrap_or(id)..document.last_leaf(id) + 1;
        let dropped: HashSet<Id> = (plan
            .replaced
            .keys()
            .map(inside)
            .chain(plan.removed.iter().map(with_key)))
        .flat_map(|ids: Range<Id>| ids.filter(|&id| document.anchor(id).is_some()))
        .collect();
        let orphaned = |&&alias: &&Id| {
            dropped.contains(&document.referent(alias))
                && !dropped.contains(&alias)
                && !plan.replaced.contains_key(&alias)
        };
        match document
            .aliases
            .iter()
            .take_while(|_| !dropped.is_empty())
            .find(orphaned)
        {
            Some(&alias) => Err(Cause::AnchorInUse(self.anchor(alias)).at(document.offset(alias))),
            None => Ok(self.plan),
        }
    }

    fn through_alias(&self, path: &Path, alias: Id) -> Error {
        Cause::ThroughAlias {
            path: path.clone(),
            anchor: self.anchor(alias),
        }
        .at(self.document.offset(alias))
    }

    fn still_inherited(&self, path: &Path, alias: Id) -> Error {
        Cause::StillInherited {
            path: path.clone(),
            anchor: self.anchor(alias),
        }
        .at(self.document.offset(alias))
    }

    fn anchor(&self, alias: Id) -> String {
        self.document.anchor(alias).unwrap_or_default().to_owned()
    }
}

fn directly_found(resolution: &Resolution) -> HashSet<Id> {
    resolution
        .found
        .iter()
        .filter(|found| found.access.alias().is_none())
        .map(|found| found.id)
        .collect()
}
