//! Makes edits in as few batches as the editor allows.
//!
//! No path names the place between two items. But the editor sets a list by changing only what
//! differs, so items are inserted by setting the list to itself with them added.

use towpath_edit::{Change, Editor, Missing, Path, Value};

use super::diff::{Edits, Growth};
use crate::Error;
use crate::document::value_at;
use crate::error::Cause;

pub(super) fn apply(
    editor: &mut Editor,
    document: usize,
    mut edits: Edits,
) -> Result<Vec<Change>, Error> {
    let mut changes = editor.set_all(document, &edits.sets, Missing::Create)?;

    // From the end, so that indexes hold and aliases go before their anchors.
    edits.removals.reverse();
    changes.extend(editor.delete_all(document, &edits.removals, Missing::Refuse)?);

    // Outer lists first: the paths of those inside count the new items.
    edits.growths.sort_by_key(|growth| growth.depth);
    for level in edits.growths.chunk_by(|a, b| a.depth == b.depth) {
        if let Some(growth) = level.iter().find(|growth| growth.borrowed) {
            // The editor's own refusal is the better one, as it names the anchor.
            let end = end_of(&growth.list)?;
            editor.set(document, &end, &Value::Null, Missing::Create)?;
            return Err(Cause::SharedList(growth.list.clone()).into());
        }
        changes.extend(insert(editor, document, level)?);
        let mut appends = Vec::new();
        for growth in level {
            let end = end_of(&growth.list)?;
            appends.extend((growth.appended.iter()).map(|item| (end.clone(), item.clone())));
        }
        changes.extend(editor.set_all(document, &appends, Missing::Create)?);
    }
    Ok(changes)
}

/// Inserts all runs into their lists, and reports a change for each new item. The first of a list
/// carries the splices of all.
fn insert(editor: &mut Editor, document: usize, level: &[Growth]) -> Result<Vec<Change>, Error> {
    let growths = level.iter().filter(|growth| !growth.inserted.is_empty());
    let mut lists = Vec::new();
    for growth in growths.clone() {
        let old = Value::from(&value_at(editor, document, &growth.list)?);
        let new = grown(old, growth).ok_or_else(|| Cause::SharedList(growth.list.clone()))?;
        lists.push((growth.list.clone(), new));
    }

    let made = editor.set_all(document, &lists, Missing::Refuse)?;
    let mut changes = Vec::new();
    for (mut whole, growth) in made.into_iter().zip(growths) {
        changes.extend(new_items(growth).map(|(index, item)| Change {
            path: whole.path.clone().index(index),
            old: None,
            new: Some(item),
            splices: std::mem::take(&mut whole.splices),
        }));
    }
    Ok(changes)
}

/// `None` if `list` is no longer one that the new items fit into.
fn grown(list: Value, growth: &Growth) -> Option<Value> {
    let Value::List(old) = list else {
        return None;
    };
    let (mut old, mut items) = (old.into_iter(), Vec::new());
    for (index, item) in new_items(growth) {
        while items.len() < index {
            items.push(old.next()?);
        }
        items.push(item);
    }
    items.extend(old);
    Some(Value::List(items))
}

/// The items that go before an old one, each with the index that it will have.
fn new_items(growth: &Growth) -> impl Iterator<Item = (usize, Value)> {
    (growth.inserted.iter()).flat_map(|(start, run)| (*start..).zip(run.iter().map(as_new)))
}

/// Gives computed values their own type. Inside a whole list, they would take that of the item
/// they push aside.
fn as_new(value: &Value) -> Value {
    match value {
        Value::Computed { own, .. } => as_new(own),
        Value::List(items) => Value::List(items.iter().map(as_new).collect()),
        Value::Map(entries) => Value::Map(
            (entries.iter())
                .map(|(key, value)| (key.clone(), as_new(value)))
                .collect(),
        ),
        scalar => scalar.clone(),
    }
}

fn end_of(list: &Path) -> Result<Path, Error> {
    let text = if *list == Path::root() {
        "-1".to_owned()
    } else {
        format!("{list}.-1")
    };
    Ok(Path::parse(&text)?)
}
