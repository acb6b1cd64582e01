//! Keeps the meaning of words that YAML's versions disagree on.
//!
//! A plain `on` is a string to the editor, which therefore writes `"on"`; to Helm and Kubernetes
//! only the first is a boolean. So each such word gets back the quotes, or the lack of them, that
//! it had in its layer.

use std::collections::BTreeMap;

use towpath_edit::{Data, Missing, Node, Path, Value, yaml};

use crate::document::by_key;

/// How far before a value its tag is looked for.
const TAG_REACH: usize = 256;

/// The shape of `node`, with each string replaced by whether it is a plain word.
pub(super) fn of(node: &Node, text: &str) -> Value {
    match &node.data {
        Data::Null => Value::Null,
        Data::String(word) => Value::Bool(is_plain(node, word, text)),
        Data::Bool(_) | Data::Number(_) => Value::Bool(true),
        Data::List(items) => Value::List(items.iter().map(|item| of(item, text)).collect()),
        Data::Map(entries) => Value::Map(
            (entries.iter())
                .map(|entry| (entry.key.clone(), of(&entry.value, text)))
                .collect(),
        ),
    }
}

/// `text`, whose value is `root`, with its disputed words quoted as `spelling` says.
pub(super) fn restore(text: &str, root: &Node, spelling: &Value) -> String {
    let mut words = BTreeMap::new();
    collect(root, spelling, &mut words);
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, (node, word, wants_plain)) in words {
        if is_plain(node, word, text) == wants_plain || !is_disputed(word) {
            continue;
        }
        let (double, single) = (format!("\"{word}\""), format!("'{word}'"));
        let (Some(before), Some(rest)) = (text.get(copied..at), text.get(at..)) else {
            continue;
        };
        let mut forms = [word, &double, &single].into_iter();
        if let Some(old) = forms.find(|form| rest.starts_with(form)) {
            result.extend([before, if wants_plain { word } else { &double }]);
            copied = at + old.len();
        }
    }
    result + &text[copied..]
}

/// By offset, so that a word with aliases is spelled as its anchor wants.
fn collect<'a>(
    node: &'a Node,
    spelling: &Value,
    words: &mut BTreeMap<usize, (&'a Node, &'a str, bool)>,
) {
    match (&node.data, spelling) {
        (Data::String(word), Value::Bool(plain)) => {
            words.entry(node.at).or_insert((node, word, *plain));
        }
        (Data::List(items), Value::List(spellings)) => {
            for (item, spelling) in items.iter().zip(spellings) {
                collect(item, spelling, words);
            }
        }
        (Data::Map(entries), Value::Map(spellings)) => {
            let entries = by_key(entries);
            for (key, spelling) in spellings {
                if let Some(value) = entries.get(key.as_str()) {
                    collect(value, spelling, words);
                }
            }
        }
        _ => {}
    }
}

fn is_plain(node: &Node, word: &str, text: &str) -> bool {
    text.get(node.at..)
        .is_some_and(|rest| rest.starts_with(word))
        && tag_of(node, text).is_none()
}

/// Whether `word` can stand unquoted anywhere, and the editor would still quote it.
fn is_disputed(word: &str) -> bool {
    let written = || {
        let mut editor = yaml::Editor::new("x").ok()?;
        let edit = editor.set(0, &Path::root(), &word.into(), Missing::Refuse);
        edit.ok().map(|_| editor.into_text())
    };
    let is_word_part = |c: char| c.is_ascii_alphanumeric() || "+-._:".contains(c);
    word.chars().all(is_word_part)
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && written().is_some_and(|text| text != word)
}

/// The tag that stands before a value, on its line or at the end of the one above.
pub(super) fn tag_of<'a>(node: &Node, text: &'a str) -> Option<&'a str> {
    let start = text.ceil_char_boundary(node.at.saturating_sub(TAG_REACH));
    let line = text.get(start..node.at)?.trim_end().lines().next_back()?;
    let words: Vec<_> = line.split([' ', '\t', '[', '{', ',']).collect();
    if words.iter().any(|word| word.starts_with('#')) {
        return None;
    }
    let mut before = words.into_iter().rev();
    let word = before.find(|word| !word.is_empty() && !word.starts_with('&'))?;
    (word.starts_with('!') && !word.ends_with(':')).then_some(word)
}
