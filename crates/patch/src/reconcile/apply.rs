//! Makes edits in as few batches as the editor allows.
//!
//! No path names the place between two items. But the editor sets a list by changing only what
//! differs, so a run of items is inserted by setting the list to itself with that run added.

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
        let rounds = level.iter().map(|growth| growth.inserted.len()).max();
        for round in 0..rounds.unwrap_or(0) {
            changes.extend(insert(editor, document, level, round)?);
        }
        let mut appends = Vec::new();
        for growth in level {
            let end = end_of(&growth.list)?;
            appends.extend((growth.appended.iter()).map(|item| (end.clone(), item.clone())));
        }
        changes.extend(editor.set_all(document, &appends, Missing::Create)?);
    }
    Ok(changes)
}

/// Inserts one run into each list that has one left, and reports a change for each new item.
fn insert(
    editor: &mut Editor,
    document: usize,
    level: &[Growth],
    round: usize,
) -> Result<Vec<Change>, Error> {
    let (mut lists, mut runs) = (Vec::new(), Vec::new());
    for growth in level {
        let Some((start, run)) = growth.inserted.get(round) else {
            continue;
        };
        let run: Vec<_> = run.iter().map(as_new).collect();
        let mut list = Value::from(&value_at(editor, document, &growth.list)?);
        match &mut list {
            Value::List(items) if *start <= items.len() => {
                items.splice(start..start, run.iter().cloned());
            }
            _ => return Err(Cause::SharedList(growth.list.clone()).into()),
        }
        lists.push((growth.list.clone(), list));
        runs.push((*start, run));
    }

    let made = editor.set_all(document, &lists, Missing::Refuse)?;
    let mut changes = Vec::new();
    for (mut whole, (start, run)) in made.into_iter().zip(runs) {
        changes.extend((start..).zip(run).map(|(index, item)| Change {
            path: whole.path.clone().index(index),
            old: None,
            new: Some(item),
            splices: std::mem::take(&mut whole.splices),
        }));
    }
    Ok(changes)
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
