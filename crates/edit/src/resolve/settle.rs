//! Gives computed values the type that their destination calls for.

use std::collections::{HashMap, HashSet};

use super::{Id, Shape, Tree};
use crate::error::Cause;
use crate::limits::MAX_DEPTH;
use crate::{Error, Value};

/// `value` as it would be written over `old`, with no [`Value::Computed`] left in it.
pub(crate) fn settle(tree: &impl Tree, value: &Value, old: Option<Id>) -> Result<Value, Error> {
    settle_within(tree, value, old, MAX_DEPTH)
}

fn settle_within(
    tree: &impl Tree,
    value: &Value,
    old: Option<Id>,
    depth: usize,
) -> Result<Value, Error> {
    let inner = |value, old| {
        settle_within(
            tree,
            value,
            old,
            depth.checked_sub(1).ok_or(Cause::TooDeep)?,
        )
    };
    let shape = || old.map_or(Shape::Null, |old| tree.shape(old));
    match value {
        Value::Computed { text, typed, own } => match shape() {
            Shape::Text(_) => Ok(Value::String(text.clone())),
            Shape::Null => inner(own, None),
            _ => inner(typed, old),
        },
        Value::List(items) => {
            let olds = if let Shape::List(olds) = shape() {
                olds
            } else {
                &[]
            };
            let items = items
                .iter()
                .enumerate()
                .map(|(index, item)| inner(item, olds.get(index).copied()));
            items.collect::<Result<_, _>>().map(Value::List)
        }
        Value::Map(entries) => {
            let members = if let Shape::Map(members) = shape() {
                members
            } else {
                Vec::new()
            };
            let olds: HashMap<_, _> = members
                .iter()
                .map(|member| (member.key, member.value))
                .collect();
            let mut seen = HashSet::new();
            let entries = entries.iter().map(|(key, value)| {
                if !seen.insert(key) {
                    return Err(Cause::DuplicateNewKey(key.clone()).into());
                }
                Ok((key.clone(), inner(value, olds.get(key.as_str()).copied())?))
            });
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
        scalar => Ok(scalar.clone()),
    }
}
