//! Checks that an edited document holds what was asked for and is otherwise what it was.
//!
//! A value that was set is compared with the request itself, not with the steps that were derived
//! from it.

use super::plan::Plan;
use super::{Document, Form, Kind, ROOT};
use crate::Value;
use crate::resolve::Id;

pub(super) fn verify(old: &Document, plan: &Plan, new: &Document) -> bool {
    expected(old, plan, ROOT).is_some_and(|value| holds(new, ROOT, &value))
}

/// What `id` should become. One with no text of its own goes when its last child does.
fn expected(old: &Document, plan: &Plan, id: Id) -> Option<Value> {
    match plan.intended.get(&id) {
        Some(value) => return Some(value.clone()),
        None if plan.removed.contains_key(&id) => return None,
        None if !plan.touches(id) => return Some(old.value(id)),
        None => {}
    }
    let mut entries = Vec::new();
    for &child in &old[id].children {
        entries.extend(expected(old, plan, child).map(|value| (old[child].key.clone(), value)));
    }
    // Those that have an old value are the means by which a child was set.
    let additions = plan.additions(id).iter();
    let created = additions.filter(|new| plan.changes[new.change].old.is_none());
    entries.extend(created.map(|new| (new.key.clone().unwrap_or_default(), new.value.clone())));
    if entries.is_empty() && !old[id].form.is_written() {
        None
    } else if old[id].is_map() {
        Some(Value::Map(entries))
    } else {
        let items = entries.into_iter().map(|(_, value)| value);
        Some(Value::List(items.collect()))
    }
}

/// Keys may come in any order, numbers must be spelled alike, and a block is also a list of one.
pub(super) fn holds(document: &Document, id: Id, value: &Value) -> bool {
    let element = &document[id];
    let children = &element.children;
    match (&element.kind, value) {
        (Kind::Null, Value::Null) => true,
        (Kind::Bool(old), Value::Bool(new)) => old == new,
        (Kind::Number(old), Value::Number(new)) | (Kind::Text(old), Value::String(new)) => {
            old == new
        }
        (Kind::List, Value::List(items)) if children.len() == items.len() => {
            let mut pairs = children.iter().zip(items);
            pairs.all(|(&child, item)| holds(document, child, item))
        }
        (Kind::Map, Value::Map(entries)) if children.len() == entries.len() => {
            let (mut old, mut new) = (children.clone(), Vec::from_iter(entries));
            old.sort_by_key(|&child| &document[child].key);
            new.sort_by_key(|(key, _)| key);
            old.into_iter().zip(new).all(|(child, (key, value))| {
                document[child].key == *key && holds(document, child, value)
            })
        }
        (Kind::Map, Value::List(items)) if element.form == Form::Block => {
            matches!(items.as_slice(), [only @ Value::Map(_)] if holds(document, id, only))
        }
        _ => false,
    }
}
