//! Merges YAML files, each over those before it.
//!
//! Values merge as they do in Helm, with aliases expanded first: a layer changes just the keys that
//! it names, and an alias that no longer equals its anchor is written out.

mod spelling;

use std::collections::HashSet;

use towpath_edit::{Data, Missing, Node, Path, Value, yaml};

use crate::Error;
use crate::error::Cause;
use crate::merge::merge_into;
use crate::reconcile::Draft;

/// The first layer's text, edited to hold the merged value. Maps merge, a later null removes its
/// key, anything else replaces, and an empty layer changes nothing. An error comes with the index
/// of the layer that its position is in.
pub fn merge_yaml_layers(layers: &[&str]) -> Result<String, (usize, Error)> {
    let Some(base) = layers.first() else {
        return Ok(String::new());
    };
    let (mut values, mut spellings) = (Draft::Written(Value::Null), Draft::Written(Value::Null));
    let (mut document, mut is_overlaid) = (0, false);
    for (index, text) in layers.iter().enumerate() {
        let layer = read_layer(text, index > 0).map_err(|error| (index, error))?;
        let Some((position, root)) = layer else {
            continue;
        };
        let (value, spelling) = (Value::from(&root), spelling::of(&root, text));
        if index == 0 {
            (values, spellings) = (Draft::Written(value), Draft::Written(spelling));
            document = position;
        } else {
            merge_into(&mut values, &value);
            merge_into(&mut spellings, &spelling);
            is_overlaid = true;
        }
    }
    if !is_overlaid {
        return Ok((*base).to_owned());
    }
    write(base, document, &values.to_value(), &spellings.to_value()).map_err(|error| (0, error))
}

fn write(base: &str, document: usize, value: &Value, spelling: &Value) -> Result<String, Error> {
    let mut editor = yaml::Editor::new(base)?;
    editor.set(document, &Path::root(), value, Missing::Create)?;
    let merged = editor.get(document, &Path::root())?;
    Ok(match merged.first() {
        Some(root) => spelling::restore(editor.text(), root, spelling),
        None => editor.into_text(),
    })
}

/// The one document that is not empty, with its index.
fn read_layer(text: &str, is_overlay: bool) -> Result<Option<(usize, Node)>, Error> {
    let documents = yaml::read(text)?.into_iter().enumerate();
    let mut filled = documents.filter(|(_, root)| root.data != Data::Null);
    let first = filled.next();
    if let Some((_, second)) = filled.next() {
        return Err(Cause::SeveralDocuments.at(text, second.at));
    }
    if let Some((_, root)) = &first {
        check(root, text, is_overlay)?;
    }
    Ok(first)
}

/// Refuses what a merge of values would silently drop.
fn check(node: &Node, text: &str, is_overlay: bool) -> Result<(), Error> {
    if is_overlay
        && let Some(tag) = spelling::tag_of(node, text)
        && !["!!str", "!!int", "!!bool", "!!null", "!!map", "!!seq"].contains(&tag)
    {
        return Err(Cause::Tagged(tag.to_owned()).at(text, node.at));
    }
    match &node.data {
        Data::List(items) => (items.iter()).try_for_each(|item| check(item, text, is_overlay)),
        Data::Map(entries) => {
            let mut seen = HashSet::new();
            entries.iter().try_for_each(|entry| {
                if !seen.insert(&entry.key) {
                    return Err(Cause::DuplicateKey(entry.key.clone()).at(text, entry.key_at));
                }
                check(&entry.value, text, is_overlay)
            })
        }
        _ => Ok(()),
    }
}
