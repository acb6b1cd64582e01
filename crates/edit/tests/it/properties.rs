//! Every edit here is compared with the same edit made on plain data. `support::edit` adds the check
//! that undoing the splices restores the original, so that no byte outside them can have changed.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value as Json;
use towpath_edit::yaml::Editor;
use towpath_edit::{Change, Missing, Node, Path, Value};

use crate::generate::{data, entries, file, key, string};
use crate::support::{edit, json, undo, value};

/// Every value's path and JSON pointer, the root first.
fn places(data: &Json) -> Vec<(Path, String)> {
    fn collect(data: &Json, path: &Path, pointer: &str, all: &mut Vec<(Path, String)>) {
        all.push((path.clone(), pointer.to_owned()));
        for (index, (key, inner)) in entries(data).into_iter().enumerate() {
            match key {
                Some(key) => collect(
                    inner,
                    &path.clone().key(key),
                    &format!("{pointer}/{}", key.replace('~', "~0")),
                    all,
                ),
                None => collect(
                    inner,
                    &path.clone().index(index),
                    &format!("{pointer}/{index}"),
                    all,
                ),
            }
        }
    }
    let mut all = Vec::new();
    collect(data, &Path::root(), "", &mut all);
    all
}

fn to_value(data: &Json) -> Value {
    value(&data.to_string().replace('\u{85}', "\\N"))
}

/// Adds `new` to a collection, or else takes the value's place. Returns the path to write at.
fn grow(data: &mut Json, path: Path, key: &str, new: &Json) -> Path {
    match data {
        Json::Object(map) => {
            map.insert(key.to_owned(), new.clone());
            path.key(key)
        }
        Json::Array(items) => {
            items.push(new.clone());
            Path::parse(&format!("{path}.-1")).unwrap()
        }
        _ => {
            *data = new.clone();
            path
        }
    }
}

fn assert_holds(before: &str, after: &str, first: &Json) {
    let mut expected = json(before);
    expected[0] = first.clone();
    assert_eq!(json(after), expected, "{before:?} became {after:?}");
    if before.contains("\r\n") {
        assert!(!after.replace("\r\n", "").contains('\n'), "{after:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn set_gives_the_intended_value((text, mut expected) in file(), place: Index, new in data()) {
        let (path, pointer) = place.get(&places(&expected)).clone();
        *expected.pointer_mut(&pointer).unwrap() = new.clone();
        let after = edit(&text, |editor| editor.set(0, &path, &to_value(&new), Missing::Refuse))?;
        assert_holds(&text, &after, &expected);
        prop_assert_eq!(&edit(&after, |editor| editor.set(0, &path, &to_value(&new), Missing::Refuse))?, &after);
    }

    #[test]
    fn a_scalar_is_replaced_within_its_own_bytes((text, data) in file(), place: Index) {
        let (path, pointer) = place.get(&places(&data)).clone();
        let mut editor = Editor::new(&text)?;
        let at = editor.get(0, &path)?[0].at;
        let spellings = match data.pointer(&pointer).unwrap() {
            Json::String(old) => vec![(Json::from(&**old).to_string(), "\"new\""), (format!("'{old}'"), "'new'"), (old.clone(), "new")],
            Json::Array(_) | Json::Object(_) => Vec::new(),
            old => vec![(old.to_string(), "new")],
        };
        if let Some((old, new)) = spellings.iter().find(|(old, _)| !old.is_empty() && text[at..].starts_with(old)) {
            editor.set(0, &path, &"new".into(), Missing::Refuse)?;
            prop_assert_eq!(editor.text(), format!("{}{new}{}", &text[..at], &text[at + old.len()..]));
        }
    }

    #[test]
    fn create_gives_the_intended_value((text, mut expected) in file(), place: Index, key in key(), new in data()) {
        let (path, pointer) = place.get(&places(&expected)).clone();
        let target = expected.pointer_mut(&pointer).unwrap();
        let only_adds = !entries(target).is_empty() && target.get(&key).is_none();
        let path = grow(target, path, &key, &new);
        let after = edit(&text, |editor| {
            let changes = editor.set(0, &path, &to_value(&new), Missing::Create)?;
            assert!(!only_adds || changes[0].splices.iter().all(|splice| splice.removed.is_empty()));
            Ok(changes)
        })?;
        assert_holds(&text, &after, &expected);
    }

    #[test]
    fn delete_gives_the_intended_value((text, mut expected) in file(), place: Index) {
        let (path, pointer) = place.get(&places(&expected)[1..]).clone();
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match expected.pointer_mut(parent).unwrap() {
            Json::Array(items) => drop(items.remove(last.parse()?)),
            map => drop(map.as_object_mut().unwrap().shift_remove(&last.replace("~0", "~"))),
        }
        let after = edit(&text, |editor| editor.delete(0, &path, Missing::Refuse))?;
        assert_holds(&text, &after, &expected);
        prop_assert_eq!(after.matches("# foot").count(), text.matches("# foot").count());
    }

    #[test]
    fn delete_at_any_depth_leaves_none((text, mut expected) in file(), key in "[a-e]") {
        for (_, pointer) in places(&expected) {
            if let Some(Json::Object(map)) = expected.pointer_mut(&pointer) {
                map.shift_remove(&key);
            }
        }
        let path = Path::parse(&format!("**.{key}"))?;
        assert_holds(&text, &edit(&text, |editor| editor.delete(0, &path, Missing::Skip))?, &expected);
    }

    #[test]
    fn set_all_equals_setting_in_order(
        (text, mut expected) in file(),
        steps in prop::collection::vec((any::<Index>(), any::<bool>(), key(), data()), 2..8),
    ) {
        let mut in_order = Editor::new(&text)?;
        let (mut edits, mut changes) = (Vec::new(), Vec::new());
        for (place, adds, key, new) in steps {
            let (mut path, pointer) = place.get(&places(&expected)[1..]).clone();
            let target = expected.pointer_mut(&pointer).unwrap();
            if adds {
                path = grow(target, path, &key, &new);
            } else {
                *target = new.clone();
            }
            changes.extend(in_order.set(0, &path, &to_value(&new), Missing::Create)?);
            edits.push((path, to_value(&new)));
        }
        assert_holds(&text, in_order.text(), &expected);

        let mut together = Editor::new(&text)?;
        let batched = together.set_all(0, &edits, Missing::Create)?;
        prop_assert_eq!(together.text(), in_order.text());
        prop_assert_eq!(undo(together.text(), &batched), text);
        prop_assert!(batched.iter().map(|change| (&change.path, &change.new)).eq(changes.iter().map(|change| (&change.path, &change.new))));
    }

    /// Each step names a place in the data as it is by then, or the one beside the last, or a key at
    /// any depth.
    #[test]
    fn delete_all_equals_deleting_in_order(
        (text, _) in file(),
        steps in prop::collection::vec((any::<Index>(), 0..8, "[a-e]"), 2..10),
    ) {
        let mut in_order = Editor::new(&text)?;
        let (mut paths, mut changes, mut last) = (Vec::new(), Vec::new(), 0_usize);
        for (place, kind, key) in steps {
            let places = places(&in_order.get(0, &Path::root())?[0].to_json());
            let Some(count) = places.len().checked_sub(1).filter(|&count| count > 0) else { break };
            last = match kind {
                0 | 1 => last.saturating_sub(1).min(count - 1),
                2 | 3 => last.min(count - 1),
                _ => place.index(count),
            };
            let path = if kind == 4 { Path::parse(&format!("**.{key}"))? } else { places[last + 1].0.clone() };
            changes.extend(in_order.delete(0, &path, Missing::Skip)?);
            paths.push(path);
        }

        let mut together = Editor::new(&text)?;
        let batched = together.delete_all(0, &paths, Missing::Skip)?;
        prop_assert_eq!(together.text(), in_order.text(), "{:?}", paths.iter().map(Path::to_string).collect::<Vec<_>>());
        prop_assert_eq!(undo(together.text(), &batched), text);
        let summary = |change: &Change| (change.path.clone(), change.old.as_ref().map(Node::to_json));
        prop_assert!(batched.iter().map(summary).eq(changes.iter().map(summary)));
    }

    #[test]
    fn any_key_survives_printing(keys in prop::collection::vec(prop_oneof![string(), "[-*01.:=\\]\\[]{1,2}"], 0..4)) {
        let path = keys.iter().fold(Path::root(), Path::key);
        prop_assert_eq!(Path::parse(&path.to_string())?, path);
    }

    #[test]
    fn whatever_parses_as_a_path_prints_as_the_same(text in "[-a01é .:*=,\\[\\]\\\\\"']{0,10}") {
        match Path::parse(&text) {
            Ok(path) => prop_assert_eq!(Path::parse(&path.to_string())?, path),
            Err(error) => prop_assert!(text.is_char_boundary(error.offset()) && error.to_string().starts_with("invalid path")),
        }
    }

    /// Text that is barely YAML may be refused, but never crashes the editor or gets damaged.
    #[test]
    fn token_soup_is_edited_or_refused(
        tokens in prop::collection::vec(select(&[
            "a", "b: ", "é", ":", "- ", "? ", "\n", "\n", "\n  ", "\r", " ", "\t", "[", "]", "{", "}", ",", "&x ", "*x ", "<<: ", "!!str ",
            "|", ">+", " # c", "'q'", "\n---", "\n...\n", "\u{feff}",
        ][..]), 0..12),
        place: Index,
        new in data(),
    ) {
        let text = tokens.concat();
        let Ok(editor) = Editor::new(&text) else { return Ok(()) };
        let last = editor.document_count() - 1;
        let (path, _) = place.get(&places(&editor.get(last, &Path::root())?[0].to_json())).clone();
        if let Ok(after) = edit(&text, |editor| editor.set(last, &path, &to_value(&new), Missing::Refuse)) {
            prop_assert_eq!(Editor::new(&after)?.get(last, &path)?[0].to_json(), new);
        }
        if let Ok(after) = edit(&text, |editor| editor.delete(last, &path, Missing::Refuse)) {
            prop_assert_eq!(json(&after).len(), last + 1);
        }
    }
}
