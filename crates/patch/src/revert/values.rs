//! What a document should hold once a change is undone.

use std::collections::{HashMap, HashSet};

use towpath_edit::{Path, Value};

use super::identity::name;
use super::{Versions, lists};

/// None stands for a value that is absent. Adds to `conflicts` what has been changed again.
pub(super) fn revert(
    values: Versions<Option<&Value>>,
    path: &Path,
    conflicts: &mut Vec<Path>,
) -> Option<Value> {
    let Versions {
        before,
        after,
        current,
    } = values;
    if are_same(before, after) {
        return current.cloned();
    }
    if are_same(current, after) || are_same(current, before) {
        return before.cloned();
    }
    // Others may have added to a collection that the change brought in. That stays, unless it would be
    // left without its name.
    let was_absent = matches!(before, None | Some(Value::Null)) && after.and_then(name).is_none();
    let maps = values.map(|value| match value {
        Some(Value::Map(entries)) => Some(&entries[..]),
        _ => None,
    });
    let lists = values.map(|value| match value {
        Some(Value::List(items)) => Some(&items[..]),
        _ => None,
    });
    let left = if let Some(maps) = maps.starting_empty(was_absent).all() {
        Value::Map(revert_map(maps, path, conflicts))
    } else if let Some(lists) = lists.starting_empty(was_absent).all() {
        Value::List(lists::revert(
            lists,
            |item| item,
            |items, index| revert(items, &path.clone().index(index), conflicts),
        ))
    } else {
        conflicts.push(path.clone());
        return before.cloned();
    };
    let is_empty = left == Value::Map(Vec::new()) || left == Value::List(Vec::new());
    if was_absent && is_empty {
        before.cloned()
    } else {
        Some(left)
    }
}

impl<T> Versions<Option<&[T]>> {
    fn starting_empty(self, was_absent: bool) -> Self {
        let before = self.before.or(was_absent.then_some(&[]));
        Self { before, ..self }
    }
}

fn revert_map(
    maps: Versions<&[(String, Value)]>,
    path: &Path,
    conflicts: &mut Vec<Path>,
) -> Vec<(String, Value)> {
    let (by_key, mut seen) = (maps.map(by_key), HashSet::new());
    let keys = maps.current.iter().chain(maps.before).map(|(key, _)| key);
    let entry = |key: &String| {
        let values = by_key.as_ref().map(|map| map.get(key).copied());
        Some((
            key.clone(),
            revert(values, &path.clone().key(key), conflicts)?,
        ))
    };
    keys.filter(|key| seen.insert(*key))
        .filter_map(entry)
        .collect()
}

/// Of duplicate keys, the last wins.
fn by_key(entries: &[(String, Value)]) -> HashMap<&String, &Value> {
    entries.iter().map(|(key, value)| (key, value)).collect()
}

/// The order of keys does not count.
pub(super) fn are_same(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a, b) {
        _ if a == b => true,
        (Some(Value::Map(a)), Some(Value::Map(b))) => {
            let (a, b) = (by_key(a), by_key(b));
            a.len() == b.len()
                && a.iter()
                    .all(|(key, it)| are_same(Some(it), b.get(key).copied()))
        }
        (Some(Value::List(a)), Some(Value::List(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_same(Some(a), Some(b)))
        }
        _ => false,
    }
}
