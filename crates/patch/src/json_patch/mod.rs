//! JSON Patch, RFC 6902.
//!
//! The operations run on a draft, and the document is edited only once all have succeeded.

mod pointer;

use std::collections::HashMap;

use towpath_edit::{Change, Editor, Value};

use crate::document::patchable;
use crate::error::Cause;
use crate::limits::Allowance;
use crate::reconcile::{Draft, reconcile};
use crate::{Error, number};
use pointer::Pointer;

/// Applies `add`, `remove`, `replace`, `move`, `copy` and `test` operations in order.
pub fn json_patch(
    editor: &mut Editor,
    document: usize,
    operations: &[Value],
) -> Result<Vec<Change>, Error> {
    let Some(root) = patchable(editor, document)? else {
        return Ok(Vec::new());
    };
    let (mut draft, mut allowance) = (Draft::Kept(&root), Allowance::default());
    for (number, operation) in (1..).zip(operations.iter().map(Operation)) {
        let outcome = operation.run(&mut draft, &mut allowance);
        outcome.map_err(|reason| Cause::Operation {
            number,
            summary: operation.summary(),
            reason,
        })?;
    }
    reconcile(editor, document, &root, &draft)
}

struct Operation<'a>(&'a Value);

impl Operation<'_> {
    fn run(&self, root: &mut Draft<'_>, allowance: &mut Allowance) -> Result<(), String> {
        let (name, path) = (self.text("op")?, Pointer::parse(self.text("path")?)?);
        let from = || Pointer::parse(self.text("from")?);
        let value = match name {
            "add" | "replace" => self.member("value")?.clone(),
            "copy" => from()?.find(root)?.to_value(),
            "move" => match from()? {
                from if from == path => return from.find(root).map(drop),
                from if from.contains(&path) => {
                    return Err("cannot move a value into itself".into());
                }
                from => from.remove(root)?.to_value(),
            },
            "remove" => return path.remove(root).map(drop),
            "test" => {
                let passes = equal(self.member("value")?, &path.find(root)?.to_value());
                return (passes.then_some(()))
                    .ok_or_else(|| "the document holds a different value".into());
            }
            _ => return Err("`op` must be add, remove, replace, move, copy or test".into()),
        };
        admit(&value, path.depth(), allowance).map_err(|limit| limit.to_string())?;
        if name == "replace" {
            *path.find(root)? = Draft::Written(value);
            return Ok(());
        }
        path.add(root, Draft::Written(value))
    }

    /// Members that the operation does not use are ignored, as the RFC requires.
    fn member(&self, name: &str) -> Result<&Value, String> {
        let Value::Map(members) = self.0 else {
            return Err("it must be a map with `op` and `path`".into());
        };
        let mut named = members.iter().filter(|(key, _)| key == name);
        match (named.next(), named.next()) {
            (Some((_, value)), None) => Ok(value),
            (None, _) => Err(format!("`{name}` is missing")),
            _ => Err(format!("`{name}` is given twice")),
        }
    }

    fn text(&self, name: &str) -> Result<&str, String> {
        match self.member(name)? {
            Value::String(text) | Value::Computed { text, .. } => Ok(text),
            _ => Err(format!("`{name}` must be a string")),
        }
    }

    fn summary(&self) -> String {
        match (self.text("op"), self.text("from"), self.text("path")) {
            (Ok(op @ ("move" | "copy")), Ok(from), Ok(path)) => {
                format!(" ({op} `{from}` to `{path}`)")
            }
            (Ok(op), _, Ok(path)) => format!(" ({op} `{path}`)"),
            _ => String::new(),
        }
    }
}

fn admit(value: &Value, depth: usize, allowance: &mut Allowance) -> Result<(), Cause> {
    match value {
        Value::Null | Value::Bool(_) => allowance.admit(depth, 0),
        Value::Number(text) | Value::String(text) | Value::Computed { text, .. } => {
            allowance.admit(depth, text.len())
        }
        Value::List(items) => {
            allowance.admit(depth, 0)?;
            (items.iter()).try_for_each(|item| admit(item, depth + 1, allowance))
        }
        Value::Map(entries) => {
            allowance.admit(depth, entries.iter().map(|(key, _)| key.len()).sum())?;
            (entries.iter()).try_for_each(|(_, value)| admit(value, depth + 1, allowance))
        }
    }
}

/// A computed value is compared as it would be written over the other.
fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Computed { text, typed, own }, other)
        | (other, Value::Computed { text, typed, own }) => match other {
            Value::String(other) | Value::Computed { text: other, .. } => text == other,
            Value::Null => equal(own, other),
            _ => equal(typed, other),
        },
        (Value::Number(left), Value::Number(right)) => number::equal(left, right),
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| equal(a, b))
        }
        (Value::Map(left), Value::Map(right)) => {
            let [left, right]: [HashMap<_, _>; 2] =
                [left, right].map(|map| map.iter().map(|(key, value)| (key, value)).collect());
            left.len() == right.len()
                && (left.iter()).all(|(key, a)| right.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => left == right,
    }
}
