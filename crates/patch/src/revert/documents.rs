//! Undoing a change in a file that parses, one document at a time.

use towpath_edit::{Editor, Format, Path, Value};

use super::text::{self, Grain};
use super::{Reverted, Versions, identity, lists, values};
use crate::Error;
use crate::document::value_at;
use crate::reconcile::{Draft, reconcile};

struct Document<'a> {
    /// From its `---`, if it has one.
    text: &'a str,
    value: Value,
}

/// None if one of the texts does not parse.
pub(super) fn revert(format: Format, texts: Versions<&str>) -> Option<Result<Reverted, Error>> {
    let files = texts.map(|text| split(format, text)).all()?;
    let (files, mut conflicts) = (files.as_ref().map(Vec::as_slice), Vec::new());
    let is_bundle = files.current.len() > 1;
    let parts = lists::revert(
        files,
        |document| &document.value,
        |documents, index| {
            let mut paths = Vec::new();
            let text = revert_document(format, documents, &mut paths);
            let name =
                (documents.current.or(documents.before)).and_then(|it| identity::name(&it.value));
            let name = name.unwrap_or_else(|| format!("document {}", index + 1));
            conflicts.extend(paths.into_iter().map(|path| {
                match (path == Path::root(), is_bundle) {
                    (true, false) => String::new(),
                    (true, true) => name.clone(),
                    (false, false) => path.to_string(),
                    (false, true) => format!("{path} of {name}"),
                }
            }));
            text.transpose()
        },
    );
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>();
    Some(parts.map(|parts| Reverted {
        text: join(&parts, texts.current),
        conflicts,
    }))
}

/// With the line ends of `model`.
fn join(parts: &[String], model: &str) -> String {
    let line_end = if model.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = String::new();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        if !text.is_empty() && !text.ends_with('\n') {
            text += line_end;
        }
        if !text.is_empty() && !starts_document(part) {
            text = text + "---" + line_end;
        }
        text += part;
    }
    text
}

/// None if the document is to go.
fn revert_document(
    format: Format,
    documents: Versions<Option<&Document<'_>>>,
    conflicts: &mut Vec<Path>,
) -> Result<Option<String>, Error> {
    let texts = documents.map(|document| document.map(|it| it.text));
    if texts.before == texts.after || texts.current == texts.after {
        let kept = if texts.before == texts.after {
            texts.current
        } else {
            texts.before
        };
        return Ok(kept.map(str::to_owned));
    }
    let held = documents.map(|document| document.map(|it| &it.value));
    let Some(wanted) = values::revert(held, &Path::root(), conflicts) else {
        return Ok(None);
    };
    if texts.current.is_none() || texts.after.is_none() {
        let is_back_already = values::are_same(held.current, Some(&wanted));
        return Ok((texts.current.filter(|_| is_back_already).or(texts.before)).map(str::to_owned));
    }

    let texts = texts.map(Option::unwrap_or_default);
    let holds =
        |text: &str, value: &Value| values::are_same(parse(format, text).as_ref(), Some(value));
    // A value that was inherited or an alias follows its anchor again, whatever that holds by now. So
    // it is enough that making the change anew would give the current values.
    let follows_anchors = |text: &str| {
        let may_have_aliases = format == Format::Yaml && texts.before.contains('*');
        let value = parse(format, text).filter(|_| may_have_aliases && conflicts.is_empty());
        value.is_some_and(|value| {
            let redoing = Versions {
                before: held.after,
                after: held.before,
                current: Some(&value),
            };
            let redone = values::revert(redoing, &Path::root(), &mut Vec::new());
            values::are_same(redone.as_ref(), held.current)
        })
    };
    let mut merged = [Grain::Lines, Grain::Words]
        .into_iter()
        .map(|grain| text::merge(texts, grain));
    // A clash here may be no more than a comment, but that is someone's too.
    if let Some((text, _)) = merged.find(|(text, clashes)| {
        clashes.is_empty() && (holds(text, &wanted) || follows_anchors(text))
    }) {
        return Ok(Some(text));
    }
    // Lines may be restored as long as what is left to do still leads to the same values.
    let is_sound = |text: &str| {
        parse(format, text).is_some_and(|value| {
            let held = Versions {
                current: Some(&value),
                ..held
            };
            let (mut more, root) = (Vec::new(), Path::root());
            let rest = values::revert(held, &root, &mut more);
            values::are_same(rest.as_ref(), Some(&wanted)) && more.len() <= conflicts.len()
        })
    };
    let begun = text::merge_in_part(texts, is_sound);
    let mut editor = Editor::new(format, &begun)?;
    let root = value_at(&editor, 0, &Path::root())?;
    reconcile(&mut editor, 0, &root, &Draft::Derived(wanted))?;
    // Not quite what was wanted, if aliases have followed their anchors.
    let value = Value::from(&value_at(&editor, 0, &Path::root())?);
    let texts = Versions {
        current: editor.text(),
        ..texts
    };
    Ok(Some(text::respell(texts, |text| holds(text, &value))))
}

fn split(format: Format, text: &str) -> Option<Vec<Document<'_>>> {
    let lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts = lines.filter(|at| format == Format::Yaml && starts_document(&text[*at..]));
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    let parts = bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]);
    let document = |text| {
        Some(Document {
            text,
            value: parse(format, text)?,
        })
    };
    parts
        .filter(|part| !part.is_empty())
        .map(document)
        .collect()
}

fn starts_document(text: &str) -> bool {
    let rest = text.strip_prefix("---");
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']))
}

fn parse(format: Format, text: &str) -> Option<Value> {
    match &towpath_edit::read(format, text).ok()?[..] {
        [] => Some(Value::Null),
        // Any prose is a YAML string, and is better taken by lines.
        [root] if root.as_str().is_none() => Some(root.into()),
        _ => None,
    }
}
