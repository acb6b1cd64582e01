//! Writes a list or a map over another by changing only what differs, so that the comments and
//! quotes of the rest survive.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use similar::{Algorithm, capture_diff_slices};

use super::plan::Planner;
use super::verify::holds;
use super::{Form, ROOT};
use crate::Value;
use crate::resolve::Id;

/// Aligning two lists can take the product of their lengths. Past this, items pair by position.
const MAX_COMPARISONS: usize = 4_000_000;

impl Planner<'_> {
    pub(super) fn assign(&mut self, id: Id, value: &Value) {
        let document = self.document;
        let old = &document[id];
        let in_list = id != ROOT && document[old.parent].is_list();
        match value {
            // A map with no text of its own would vanish with its last entry.
            Value::Map(entries)
                if old.is_map() && (old.form.is_written() || !entries.is_empty()) =>
            {
                self.assign_entries(id, entries);
            }
            Value::List(items) if old.is_list() && (old.form == Form::Flow || value.is_maps()) => {
                self.assign_items(id, items);
            }
            _ if holds(document, id, value) => {}
            // A block becomes a list by being repeated.
            Value::List(items) if old.form == Form::Block && !in_list && value.is_maps() => {
                self.assign(id, &items[0]);
                if items.len() > 1 {
                    let rest = Value::List(items[1..].to_vec());
                    self.add(old.parent, Some(id), Some(old.key.clone()), rest);
                }
            }
            _ if old.form.is_written() && !old.form.has_header() => self.replace(id, value.clone()),
            _ => {
                let key = (!in_list).then(|| old.key.clone());
                self.remove(id);
                self.add(old.parent, Some(id), key, value.clone());
            }
        }
    }

    fn assign_entries(&mut self, map: Id, entries: &[(String, Value)]) {
        let document = self.document;
        let children = &document[map].children;
        let new: HashSet<_> = entries.iter().map(|(key, _)| key).collect();
        // Of a key that appears twice the last stays, as that is the one that readers take.
        let old: HashMap<_, _> = children.iter().map(|&id| (&document[id].key, id)).collect();
        let mut after = None;
        for &child in children {
            let key = &document[child].key;
            if new.contains(key) && old.get(key) == Some(&child) {
                after = Some(child);
            } else {
                self.remove(child);
            }
        }
        // A new key follows the one that it follows in the new map, or else goes last.
        for (key, value) in entries {
            match old.get(key) {
                Some(&child) => {
                    self.assign(child, value);
                    after = Some(child);
                }
                None => self.add(map, after, Some(key.clone()), value.clone()),
            }
        }
    }

    fn assign_items(&mut self, list: Id, items: &[Value]) {
        let document = self.document;
        let children = &document[list].children;
        let old: Vec<_> = children
            .iter()
            .map(|&id| fingerprint(&document.value(id)))
            .collect();
        let new: Vec<_> = items.iter().map(fingerprint).collect();
        for (old, new) in align(&old, &new) {
            let after = children[..old.end].last().copied();
            let (old, new) = (&children[old], &items[new]);
            for (&child, item) in old.iter().zip(new) {
                self.assign(child, item);
            }
            for &child in old.iter().skip(new.len()) {
                self.remove(child);
            }
            for item in new.iter().skip(old.len()) {
                self.add(list, after, None, item.clone());
            }
        }
    }
}

/// Positions in the old list, and those in the new one that correspond to them.
type Stretch = (Range<usize>, Range<usize>);

/// Splits two lists into stretches that correspond, so that an added or removed item does not shift
/// the others away from their comments.
fn align(old: &[u64], new: &[u64]) -> Vec<Stretch> {
    let equal = |(old, new): &(&u64, &u64)| old == new;
    let start = old.iter().zip(new).take_while(equal).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(equal).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);

    let mut stretches = vec![(0..start, 0..start)];
    if let Some(grown) = align_grown(&old[..old_end], &new[..new_end], start) {
        stretches.extend(grown);
    } else if (old_end - start).saturating_mul(new_end - start) > MAX_COMPARISONS {
        stretches.push((start..old_end, start..new_end));
    } else {
        let (mut old_at, mut new_at) = (start, start);
        let (old, new) = (&old[start..old_end], &new[start..new_end]);
        for step in capture_diff_slices(Algorithm::Myers, old, new) {
            let (old_to, new_to) = (
                old_at + step.old_range().len(),
                new_at + step.new_range().len(),
            );
            stretches.push((old_at..old_to, new_at..new_to));
            (old_at, new_at) = (old_to, new_to);
        }
    }
    stretches.push((old_end..old.len(), new_end..new.len()));
    stretches
}

/// Aligns the items from `start` on in linear time, if `new` holds all of `old` in order.
fn align_grown(old: &[u64], new: &[u64], start: usize) -> Option<Vec<Stretch>> {
    let (mut stretches, mut next) = (Vec::new(), start);
    for (at, item) in new.iter().enumerate().skip(start) {
        let end = next + usize::from(old.get(next) == Some(item));
        stretches.push((next..end, at..at + 1));
        next = end;
    }
    (next == old.len()).then_some(stretches)
}

/// Equal for equal values, whatever the order of their keys. A collision costs only a longer edit.
fn fingerprint(value: &Value) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    let content = match value {
        Value::Bool(value) => hash(value),
        Value::Number(text) | Value::String(text) => hash(text),
        Value::List(items) => hash(items.iter().map(fingerprint).collect::<Vec<_>>()),
        Value::Map(entries) => entries
            .iter()
            .map(|(key, value)| hash((key, fingerprint(value))))
            .fold(0, u64::wrapping_add),
        Value::Null | Value::Computed { .. } => 0,
    };
    hash((std::mem::discriminant(value), content))
}
