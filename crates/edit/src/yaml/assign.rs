//! Writes a list or a map over another by changing only what differs, so that the comments, quotes
//! and anchors of the rest survive.

use std::collections::{BTreeMap, HashMap};

use super::document::Form;
use super::insert::Addition;
use super::plan::Planner;
use crate::Value;
use crate::resolve::{Id, Shape, Tree};

/// How the entries of an old collection correspond to those of a new one.
#[derive(Default)]
struct Pairing<'v> {
    kept: Vec<(Id, &'v Value)>,
    removed: Vec<Id>,
    /// By the value that they follow.
    added: BTreeMap<Option<Id>, Vec<Addition>>,
}

impl Planner<'_> {
    pub(super) fn assign(&mut self, id: Id, value: &Value) {
        let cuts = self.plan.cuts.len();
        self.assign_parts(id, value);
        if self.plan.cuts.len() > cuts && !self.document.aliases.is_empty() {
            self.assigned.insert(id, value.clone());
        }
    }

    fn assign_parts(&mut self, id: Id, value: &Value) {
        let pairing = match (self.document[id].collection(), value) {
            (Some(old), Value::Map(entries)) if old.is_map => self.pair_entries(id, entries),
            (Some(old), Value::List(items)) if !old.is_map => {
                Some(self.pair_items(&old.children, items))
            }
            _ => None,
        };
        let Some(mut pairing) = pairing.filter(|pairing| self.can_edit_in_place(id, pairing))
        else {
            if !self.holds(id, value) {
                self.replace(id, value.clone());
            }
            return;
        };
        // In the order of the text, so that an anchor is decided before its aliases.
        pairing.kept.sort_by_key(|&(child, _)| child);
        for (child, value) in pairing.kept {
            self.assign(child, value);
        }
        for (after, additions) in pairing.added {
            self.insert(id, after, additions);
        }
        if !pairing.removed.is_empty() {
            let change = self.current_change();
            self.remove(
                id,
                &pairing
                    .removed
                    .into_iter()
                    .map(|child| (child, change))
                    .collect(),
            );
        }
    }

    /// Whether `id` will hold `value` if it is left alone.
    pub(super) fn holds(&self, id: Id, value: &Value) -> bool {
        let document = self.document;
        if let Some(assigned) = self.assigned.get(&document.referent(id)) {
            return assigned == value;
        }
        match (document.shape(id), value) {
            (Shape::List(old), Value::List(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new).all(|(&old, new)| self.holds(old, new))
            }
            (Shape::Map(old), Value::Map(new))
                if old.len() == new.len() && !self.loses_its_merges(document.referent(id)) =>
            {
                let old: HashMap<_, _> = old
                    .iter()
                    .map(|member| (member.key, member.value))
                    .collect();
                new.iter().all(|(key, new)| {
                    old.get(key.as_str())
                        .is_some_and(|&old| self.holds(old, new))
                })
            }
            (Shape::List(_) | Shape::Map(_), _) => false,
            _ => value.is_held_by(&document.node(id, 0)),
        }
    }

    /// Whether a map that `map` merges is getting other keys, which `map` must not inherit.
    fn loses_its_merges(&self, map: Id) -> bool {
        let (document, plan) = (self.document, &self.plan);
        document.merged_maps(map).any(|(source, _)| {
            let loses_keys = document[source]
                .children()
                .iter()
                .any(|child| plan.removed.contains(child));
            loses_keys || plan.added.contains_key(&source) || plan.replaced.contains_key(&source)
        })
    }

    /// Some entry must stay for the others to be placed by. In a flow collection with comments,
    /// adding and removing at once would both lay claim to the same commas.
    fn can_edit_in_place(&self, id: Id, pairing: &Pairing<'_>) -> bool {
        let old = &self.document[id];
        let contested = || old.form() != Some(Form::Block) && self.document.value(id).contains('#');
        pairing.removed.len() < old.children().len()
            && (pairing.removed.is_empty() || pairing.added.is_empty() || !contested())
    }

    /// By key. `None` if the old map has a key twice, or inherits one that has to go.
    fn pair_entries<'v>(&self, map: Id, entries: &'v [(String, Value)]) -> Option<Pairing<'v>> {
        let document = self.document;
        let new: HashMap<_, _> = entries
            .iter()
            .map(|(key, value)| (key.as_str(), value))
            .collect();
        let members = document.members(map);
        let old: HashMap<_, _> = members
            .iter()
            .map(|member| (member.key, member.value))
            .collect();
        let inherited = document.inherited(map, new.keys().copied().collect());
        if old.len() < members.len() || !inherited.is_empty() || self.loses_its_merges(map) {
            return None;
        }

        let removed = members
            .iter()
            .filter(|member| !new.contains_key(member.key))
            .map(|member| member.value);
        let mut pairing = Pairing {
            removed: removed.collect(),
            ..Pairing::default()
        };
        let stays = |&child: &Id| {
            document.is_merge(child)
                || document
                    .member(child)
                    .is_some_and(|member| new.contains_key(member.key))
        };
        // A new key follows the one that it follows in the new map, or else goes last.
        let mut after = document[map].children().iter().copied().rfind(stays);
        for (key, value) in entries {
            match old.get(key.as_str()) {
                Some(&child)
                    if document[child].parent == Some(map) && !document.is_merge(child) =>
                {
                    pairing.kept.push((child, value));
                    after = Some(child);
                }
                Some(&inherited) if self.holds(inherited, value) => {}
                inherited => {
                    // Some readers let a later `<<` win, so an override must come after it.
                    let place = if inherited.is_some() {
                        document[map].children().iter().copied().rfind(stays)
                    } else {
                        after
                    };
                    pairing.added.entry(place).or_default().push(Addition {
                        key: Some(key.clone()),
                        value: value.clone(),
                    });
                }
            }
        }
        Some(pairing)
    }

    /// Equal items at the end are paired first, so that one added or removed item does not shift
    /// the others away from their comments. If items are only added, the old ones all stay as they
    /// are. Otherwise the rest pair by position.
    fn pair_items<'v>(&self, old: &[Id], new: &'v [Value]) -> Pairing<'v> {
        let equal = |&(&old, new): &(&Id, &Value)| self.holds(old, new);
        let prefix = old.iter().zip(new).take_while(equal).count();
        let suffix = old[prefix..]
            .iter()
            .rev()
            .zip(new[prefix..].iter().rev())
            .take_while(equal)
            .count();
        let (old, old_end) = old.split_at(old.len() - suffix);
        let (new, new_end) = new.split_at(new.len() - suffix);
        if let Some(mut pairing) = self.pair_grown(old, new, prefix) {
            pairing.kept.extend(old_end.iter().copied().zip(new_end));
            return pairing;
        }
        let paired = old.len().min(new.len());

        let mut pairing = Pairing {
            kept: old
                .iter()
                .copied()
                .zip(new)
                .skip(prefix)
                .chain(old_end.iter().copied().zip(new_end))
                .collect(),
            removed: old[paired..].to_vec(),
            ..Pairing::default()
        };
        if new.len() > paired {
            let additions = new[paired..].iter().map(|item| Addition {
                key: None,
                value: item.clone(),
            });
            pairing
                .added
                .insert(old.last().copied(), additions.collect());
        }
        pairing
    }

    /// `None` unless `new` holds all of `old` in order. Their first `prefix` items are equal.
    fn pair_grown<'v>(&self, old: &[Id], new: &'v [Value], prefix: usize) -> Option<Pairing<'v>> {
        let (mut pairing, mut next) = (Pairing::default(), prefix);
        for item in &new[prefix..] {
            match old.get(next) {
                Some(&child) if self.holds(child, item) => {
                    pairing.kept.push((child, item));
                    next += 1;
                }
                _ => {
                    let after = old[..next].last().copied();
                    pairing.added.entry(after).or_default().push(Addition {
                        key: None,
                        value: item.clone(),
                    });
                }
            }
        }
        (next == old.len()).then_some(pairing)
    }
}
