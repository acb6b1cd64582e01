//! Seeded runs of random edits, each checked against a plain model of the document.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use towpath_edit::{Change, Editor, Format, Missing, Path, Value};

use super::read;
use super::samples::samples;
use crate::support::{undo, value};

const RUNS: u64 = 200;
const EDITS: usize = 6;
const KEYS: [&str; 7] = ["a", "b", "c", "d", "e", "f-g", "for"];
const FRAGMENTS: [&str; 18] = [
    "x", "E", " ", "\n", "\t", "\"", "'", "\\", "#", "$", "${", "%{", "=", "é", "`", "1", "\u{1}",
    "\"\"\"",
];

/// The reading of a parser that shares no code with ours, where there is one.
fn reference(format: Format, text: &str) -> Json {
    let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match format {
        Format::Toml => ::toml::from_str(&plain).unwrap(),
        Format::Json => {
            let bare = plain.replace("// note", "").replace("/* note */", "");
            let is_trailing = |at: usize| bare[at + 1..].trim_start().starts_with([']', '}']);
            let kept = bare
                .char_indices()
                .filter(|&(at, c)| c != ',' || !is_trailing(at));
            serde_json::from_str(&kept.map(|(_, c)| c).collect::<String>()).unwrap()
        }
        _ => read(format, text),
    }
}

fn random_text(rng: &mut Rng) -> String {
    let length = rng.usize(..5);
    (0..length)
        .map(|_| rng.choice(FRAGMENTS).unwrap())
        .collect()
}

fn random_value(rng: &mut Rng, format: Format, depth: usize) -> Json {
    let is_flat = matches!(format, Format::Env | Format::Properties);
    let kind = rng.usize(..if is_flat { 1 } else { 3 + depth.min(1) * 3 });
    let (length, mut keys) = (rng.usize(..3), KEYS);
    rng.shuffle(&mut keys);
    let mut inner = || random_value(rng, format, depth - 1);
    match kind {
        0 => random_text(rng).into(),
        1 => rng.i32(-2..9).into(),
        2 => rng.bool().into(),
        3 => (0..length).map(|_| inner()).collect(),
        _ => keys[..length].iter().map(|&key| (key, inner())).collect(),
    }
}

/// `old` with a few entries changed, added, removed or moved, at any depth.
fn mutated(rng: &mut Rng, format: Format, old: &Json) -> Json {
    match old {
        Json::Array(items) => {
            let mut new = Vec::new();
            for item in items {
                match rng.usize(..8) {
                    0 => {}
                    1 => new.extend([mutated(rng, format, item), item.clone()]),
                    2 => new.insert(0, item.clone()),
                    _ => new.push(mutated(rng, format, item)),
                }
            }
            new.into()
        }
        Json::Object(entries) => {
            let mut new = serde_json::Map::new();
            for (key, inner) in entries {
                if rng.usize(..8) > 0 {
                    new.insert(key.clone(), mutated(rng, format, inner));
                }
                if rng.usize(..6) == 0 {
                    new.insert(
                        rng.choice(KEYS).unwrap().into(),
                        random_value(rng, format, 2),
                    );
                }
            }
            new.into()
        }
        _ if rng.usize(..4) == 0 => random_value(rng, format, 1),
        _ => old.clone(),
    }
}

struct Edit {
    path: Path,
    /// `None` deletes.
    value: Option<Value>,
    creates: bool,
}

/// Picks an edit and makes it in `model`.
fn random_edit(rng: &mut Rng, format: Format, model: &mut Json, path: Path, deletes: bool) -> Edit {
    let keys: Vec<_> = model
        .as_object()
        .into_iter()
        .flat_map(|map| map.keys().cloned())
        .collect();
    let length = model.as_array().map_or(keys.len(), Vec::len);
    let (mut value, mut creates) = (None, false);
    let path = if length > 0 && (deletes || rng.usize(..5) > 0) {
        let index = rng.usize(..length);
        let (path, child) = match keys.get(index) {
            Some(key) => (path.key(key), &mut model[key]),
            None => (path.index(index), &mut model[index]),
        };
        let is_leaf = child.as_array().is_none_or(Vec::is_empty)
            && child.as_object().is_none_or(|map| map.is_empty());
        if !deletes || (!is_leaf && rng.bool()) {
            return random_edit(rng, format, child, path, deletes);
        }
        match model {
            Json::Array(items) => drop(items.remove(index)),
            _ => drop(model.as_object_mut().unwrap().shift_remove(&keys[index])),
        }
        path
    } else {
        let (key, mut new) = (rng.choice(KEYS).unwrap(), random_value(rng, format, 2));
        creates = rng.bool() && (model.is_array() || model.is_object()) && model.get(key).is_none();
        if !creates && (path == Path::root() || rng.bool()) {
            new = mutated(rng, format, model);
        }
        value = Some(self::value(&new.to_string()));
        match model {
            Json::Array(items) if creates => {
                items.push(new);
                path.index(length)
            }
            _ if creates => {
                model[key] = new;
                path.key(key)
            }
            _ => {
                *model = new;
                path
            }
        }
    };
    Edit {
        path,
        value,
        creates,
    }
}

/// Whether two values differ only as the format must make them: a table that is only named by what
/// it holds goes when that is deleted, and one block is no list.
fn agree(format: Format, deleted: bool, model: &Json, actual: &Json) -> bool {
    fn is_hollow(value: &Json) -> bool {
        *value == json!([])
            || value
                .as_object()
                .is_some_and(|map| map.values().all(is_hollow))
    }
    let inner = |model, actual| agree(format, deleted, model, actual);
    match (model, actual) {
        (Json::Object(model), Json::Object(actual)) => {
            actual.keys().all(|key| model.contains_key(key))
                && model.iter().all(|(key, model)| match actual.get(key) {
                    Some(actual) => inner(model, actual),
                    None => deleted && format != Format::Json && is_hollow(model),
                })
        }
        (Json::Array(model), Json::Array(actual)) => {
            model.len() == actual.len() && model.iter().zip(actual).all(|(a, b)| inner(a, b))
        }
        (Json::Array(model), Json::Object(_)) => {
            format == Format::Hcl && model.len() == 1 && inner(&model[0], actual)
        }
        _ => model == actual,
    }
}

/// Beyond the old value and its line, an edit may take only punctuation.
fn check_other_bytes(before: &str, after: &str, edit: &Edit, changes: &[Change]) {
    let Some(change) = changes.first() else {
        return;
    };
    let is_punctuation = |text: &str| text.chars().all(|c| c == ',' || c.is_whitespace());
    let is_scalar =
        |old: &&towpath_edit::Node| !old.to_json().is_array() && !old.to_json().is_object();
    if edit.creates {
        assert!(
            change
                .splices
                .iter()
                .all(|splice| is_punctuation(&splice.removed))
        );
    } else if edit.value.is_none() {
        assert!(
            change
                .splices
                .iter()
                .all(|splice| splice.inserted.is_empty())
        );
    } else if let Some(old) = change.old.as_ref().filter(is_scalar) {
        let [splice] = change.splices.as_slice() else {
            panic!("{change:?}");
        };
        assert_eq!(splice.at, old.at);
        assert!(!splice.removed.contains("note"));
    }
    let ends_line = |text: &str| text.ends_with('\n');
    if before.contains("note") && !after.trim_end().ends_with('E') {
        assert!(
            !ends_line(before)
                || ends_line(after)
                || after.trim_start_matches('\u{feff}').is_empty()
        );
    }
    if before.contains("\r\n") {
        assert!(!after.replace("\r\n", "").contains(['\r', '\n']));
    }
    assert_eq!(
        before.starts_with('\u{feff}'),
        after.starts_with('\u{feff}')
    );
}

fn random_sample(rng: &mut Rng, format: Format) -> String {
    let samples = samples(format);
    let index = if rng.bool() {
        0
    } else {
        rng.usize(..samples.len())
    };
    match (rng.usize(..4), samples[index]) {
        (0, text) => text.replace('\n', "\r\n"),
        (1, text) => format!("\u{feff}{text}"),
        (2, text) => text.trim_end().to_owned(),
        (_, text) => text.to_owned(),
    }
}

/// Makes random edits one at a time, and then again all at once.
fn run(format: Format, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let original = random_sample(&mut rng, format);
    let (mut text, mut edits, deletes) = (original.clone(), Vec::new(), seed.is_multiple_of(3));
    for _ in 0..EDITS {
        let mut model = reference(format, &text);
        let step = random_edit(&mut rng, format, &mut model, Path::root(), deletes);
        if step.value.is_some() == deletes {
            continue;
        }
        let context = format!(
            "seed {seed}: {} to {:?} in\n{text}\n",
            step.path, step.value
        );
        let mut editor = Editor::new(format, &text).unwrap();
        let result = match &step.value {
            Some(value) => editor.set(0, &step.path, value, Missing::Create),
            None => editor.delete(0, &step.path, Missing::Refuse),
        };
        let changes = match result {
            Err(error)
                if error.to_string().starts_with("cannot write") && format != Format::Json =>
            {
                continue;
            }
            result => result.unwrap_or_else(|error| panic!("{error}, {context}")),
        };
        let after = editor.into_text();
        let actual = reference(format, &after);
        assert!(
            agree(format, deletes, &model, &actual),
            "{context}gave\n{after}"
        );
        assert_eq!(undo(&after, &changes), text, "{context}");
        check_other_bytes(&text, &after, &step, &changes);
        text = after;
        edits.push(step);
    }

    let paths: Vec<_> = edits.iter().map(|edit| edit.path.clone()).collect();
    let sets: Vec<_> = edits
        .into_iter()
        .filter_map(|edit| Some((edit.path, edit.value?)))
        .collect();
    let mut editor = Editor::new(format, &original).unwrap();
    let changes = match deletes {
        true => editor.delete_all(0, &paths, Missing::Refuse),
        false => editor.set_all(0, &sets, Missing::Create),
    };
    let context = format!("seed {seed}: {paths:?} {sets:?} in\n{original}");
    let changes = changes.unwrap_or_else(|error| panic!("{error}, {context}"));
    let together = editor.into_text();
    assert_eq!(undo(&together, &changes), original, "{context}");
    assert_eq!(
        reference(format, &together),
        reference(format, &text),
        "{context}"
    );
}

#[test]
fn json() {
    (0..RUNS).for_each(|seed| run(Format::Json, seed));
}

#[test]
fn toml() {
    (0..RUNS).for_each(|seed| run(Format::Toml, seed));
}

#[test]
fn hcl() {
    (0..RUNS).for_each(|seed| run(Format::Hcl, seed));
}

#[test]
fn env() {
    (0..RUNS).for_each(|seed| run(Format::Env, seed));
}

#[test]
fn properties() {
    (0..RUNS).for_each(|seed| run(Format::Properties, seed));
}

#[test]
fn damaged_text_is_read_or_refused_with_a_position() {
    let mut rng = Rng::with_seed(1);
    for &format in &Format::ALL[1..] {
        for _ in 0..RUNS {
            let mut text = random_sample(&mut rng, format);
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..4));
            text.replace_range(start..end, &random_text(&mut rng));
            match Editor::new(format, &text) {
                Err(error) => assert!(error.position().is_some(), "{error} in {text:?}"),
                Ok(mut editor) => {
                    let mut model = read(format, &text);
                    let step = random_edit(&mut rng, format, &mut model, Path::root(), false);
                    let changes = editor.set(0, &step.path, &step.value.unwrap(), Missing::Create);
                    assert_eq!(undo(editor.text(), &changes.unwrap_or_default()), text);
                }
            }
        }
    }
}
