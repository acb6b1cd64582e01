//! Edits a file's documents until they hold what is wanted.
//!
//! A key that gives way to its successor is renamed where it stands, so that it keeps its place
//! and its comments. Everything else goes through the lossless editor.

use std::collections::BTreeMap;

use towpath_edit::{Change, Data as Read, Missing, Node, Path, yaml};

use super::own_key;
use crate::data::Data;
use crate::load::legacy::SUCCESSORS;

pub(super) struct Fault {
    /// In the text as it was given.
    pub(super) offset: usize,
    pub(super) message: String,
}

/// What becomes of the comments in text that is replaced.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    Restore,
    /// Part of a secret can look like one.
    Drop,
}

/// `documents` are those of `text`, and `wanted` has one entry for each.
pub(super) fn rewrite(
    text: &str,
    documents: &[Node],
    wanted: &[Data],
    comments: Comments,
) -> Result<String, Fault> {
    let differs = |(index, node): &(usize, &Node)| wanted.get(*index) != Some(&Data::from(*node));
    let changing: Vec<_> = documents.iter().enumerate().filter(differs).collect();
    let Some(&(first, _)) = changing.first() else {
        return Ok(text.to_owned());
    };
    let fault = |document: usize, message: &dyn ToString| Fault {
        offset: documents.get(document).map_or(0, |node| node.at),
        message: message.to_string(),
    };

    let mut renames = BTreeMap::new();
    for (index, node) in &changing {
        find_renames(node, &wanted[*index], &mut renames);
    }
    let renamed = rename(text, &renames);
    let mut editor = yaml::Editor::from_string(renamed).map_err(|error| fault(first, &error))?;
    for (index, _) in changing {
        edit(&mut editor, index, &wanted[index], comments).map_err(|error| fault(index, &error))?;
    }

    let text = editor.into_text();
    let result = yaml::read(&text).map_err(|error| fault(first, &error))?;
    match result.iter().enumerate().find(differs) {
        None => Ok(text),
        Some((index, _)) => Err(fault(
            index,
            &"an anchor here serves places that need different changes",
        )),
    }
}

/// By the offset of each key, which an alias shares with its anchor.
type Renames<'a> = BTreeMap<usize, (&'a str, String)>;

fn find_renames<'a>(node: &'a Node, wanted: &Data, renames: &mut Renames<'a>) {
    match (&node.data, wanted) {
        (Read::List(items), Data::List(wanted)) => {
            (items.iter().zip(wanted)).for_each(|(item, new)| find_renames(item, new, renames));
        }
        (Read::Map(entries), Data::Map(wanted)) => {
            for entry in entries.iter() {
                let mut new = wanted.get(&entry.key);
                if new.is_none()
                    && let Some(key) = successor(&entry.key)
                    && wanted.contains_key(&key)
                    && node.get(&key).is_none()
                {
                    new = wanted.get(&key);
                    renames.insert(entry.key_at, (&entry.key, key));
                }
                if let Some(new) = new {
                    find_renames(&entry.value, new, renames);
                }
            }
        }
        _ => {}
    }
}

fn successor(key: &str) -> Option<String> {
    let known = SUCCESSORS.iter().find(|(old, _)| *old == key);
    known.map(|(_, new)| (*new).to_owned()).or(own_key(key))
}

/// Passes over a key that is spelled with escapes: the editor then deletes it and adds the new one.
fn rename(text: &str, renames: &Renames<'_>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (&at, (old, new)) in renames {
        let is_quoted = text
            .get(at..)
            .is_some_and(|key| key.starts_with(['"', '\'']));
        let at = at + usize::from(is_quoted);
        if let Some(before) = text.get(copied..at)
            && text[at..].starts_with(old)
        {
            result.extend([before, new]);
            copied = at + old.len();
        }
    }
    result + &text[copied..]
}

fn edit(
    editor: &mut yaml::Editor,
    document: usize,
    wanted: &Data,
    comments: Comments,
) -> Result<(), towpath_edit::Error> {
    let held = |editor: &yaml::Editor, path: &Path| {
        let found = editor.get(document, path).ok()?;
        found.first().map(Data::from)
    };
    let mut edits = Vec::new();
    let root = held(editor, &Path::root()).unwrap_or_default();
    find_edits(&root, wanted, Path::root(), &mut edits);
    for (path, new) in edits {
        let changes = match new {
            // An alias has followed its anchor, which came first.
            _ if held(editor, &path).as_ref() == new => continue,
            Some(new) => editor.set(document, &path, &new.to_edit(), Missing::Create)?,
            None => editor.delete(document, &path, Missing::Refuse)?,
        };
        if comments == Comments::Restore
            && let Some(text) = with_comments_restored(editor.text(), &changes)
        {
            *editor = yaml::Editor::from_string(text)?;
        }
    }
    Ok(())
}

/// A comment goes with the field that it stands on. Here the field's meaning lives on nearby, so
/// the comment comes back on a line of its own. None if no comment has gone.
fn with_comments_restored(text: &str, changes: &[Change]) -> Option<String> {
    let splices = || changes.iter().flat_map(|change| &change.splices);
    let lost = (splices().flat_map(|splice| splice.removed.lines()))
        .filter_map(|line| {
            let starts_word = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
            Some(
                &line[line
                    .match_indices('#')
                    .map(|(at, _)| at)
                    .find(starts_word)?..],
            )
        })
        .filter(|comment| !splices().any(|splice| splice.inserted.contains(comment)));
    let at = splices().map(|splice| splice.at).min()?;
    let (above, below) = text.split_at(text.get(..at)?.rfind('\n')? + 1);
    let indent = &below[..below.len() - below.trim_start_matches(' ').len()];
    let end = if above.ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let lines: String = lost.flat_map(|comment| [indent, comment, end]).collect();
    (!lines.is_empty()).then(|| [above, &lines, below].concat())
}

/// Each at the deepest path that differs. `None` deletes.
fn find_edits<'a>(
    old: &Data,
    new: &'a Data,
    path: Path,
    edits: &mut Vec<(Path, Option<&'a Data>)>,
) {
    match (old, new) {
        _ if old == new => {}
        (Data::List(old), Data::List(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                find_edits(old, new, path.clone().index(index), edits);
            }
        }
        (Data::Map(old), Data::Map(new)) => {
            for (key, new) in new {
                let path = path.clone().key(key);
                match old.get(key) {
                    Some(old) => find_edits(old, new, path, edits),
                    None => edits.push((path, Some(new))),
                }
            }
            let gone = old.keys().filter(|key| !new.contains_key(*key));
            edits.extend(gone.map(|key| (path.clone().key(key), None)));
        }
        _ => edits.push((path, Some(new))),
    }
}
