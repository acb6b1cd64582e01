//! JSON Merge Patch, RFC 7386.

use std::collections::HashMap;

use towpath_edit::{Change, Editor, Value};

use crate::Error;
use crate::document::patchable;
use crate::reconcile::{Draft, reconcile};

/// Maps merge key by key, a null removes its key, and any other value replaces what is there.
pub fn merge(editor: &mut Editor, document: usize, patch: &Value) -> Result<Vec<Change>, Error> {
    let Some(root) = patchable(editor, document)? else {
        return Ok(Vec::new());
    };
    let mut draft = Draft::Kept(&root);
    merge_into(&mut draft, patch);
    reconcile(editor, document, &root, &draft)
}

pub(crate) fn merge_into(target: &mut Draft<'_>, patch: &Value) {
    let Value::Map(patches) = patch else {
        *target = Draft::Written(patch.clone());
        return;
    };
    let entries = match target.open() {
        Draft::Map(entries) => std::mem::take(entries),
        _ => Vec::new(),
    };
    let mut places: HashMap<_, _> = (entries.iter().map(|(key, _)| key.clone()))
        .zip(0..)
        .collect();
    let mut slots: Vec<_> = entries.into_iter().map(Some).collect();
    for (key, patch) in patches {
        let place = *places.entry(key.clone()).or_insert_with(|| {
            slots.push(None);
            slots.len() - 1
        });
        if *patch == Value::Null {
            slots[place] = None;
        } else {
            let absent = || (key.clone(), Draft::Written(Value::Null));
            merge_into(&mut slots[place].get_or_insert_with(absent).1, patch);
        }
    }
    *target = Draft::Map(slots.into_iter().flatten().collect());
}
