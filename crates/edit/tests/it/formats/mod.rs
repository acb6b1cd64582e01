//! The formats other than YAML.

mod common;
mod flat;
mod hcl;
mod json;
mod random;
mod samples;
mod toml;

use serde_json::Value as Json;
use towpath_edit::{Change, Editor, Error, Format, Missing};

use crate::support::{check_forms, path, undo, value};

/// In place of a value, asks for a deletion.
const DELETE: &str = "(delete)";

fn read(format: Format, text: &str) -> Json {
    let nodes = towpath_edit::read(format, text);
    nodes.unwrap_or_else(|error| panic!("{error} in {text:?}"))[0].to_json()
}

/// The edited text. Also checks that a failure changes nothing and that a success can be undone.
fn edit(
    format: Format,
    before: &str,
    edit: impl FnOnce(&mut Editor) -> Result<Vec<Change>, Error>,
) -> Result<String, Error> {
    let mut editor = Editor::new(format, before)?;
    let changes = edit(&mut editor).inspect_err(|_| assert_eq!(editor.text(), before))?;
    assert_eq!(undo(editor.text(), &changes), before);
    assert_eq!(changes.is_empty(), editor.text() == before, "{before:?}");
    Ok(editor.into_text())
}

fn apply(format: Format, before: &str, at: &str, new: &str) -> Result<String, Error> {
    edit(format, before, |editor| match new {
        DELETE => editor.delete(0, &path(at), Missing::Refuse),
        _ => editor.set(0, &path(at), &value(new), Missing::Create),
    })
}

/// Each row is the text before, a path, a value in YAML, and the text after.
fn check(format: Format, rows: &[[&str; 4]]) {
    for [before, at, new, after] in rows {
        check_forms(before, after, |text| apply(format, text, at, new));
    }
}

/// Each row is the text, a path, a value in YAML, and the start of `line:column: message`.
fn check_errors(format: Format, rows: &[[&str; 4]]) {
    for [before, at, new, expected] in rows {
        let error = apply(format, before, at, new).expect_err(before);
        let (line, column) = error.position().unwrap_or_default();
        let message = format!("{line}:{column}: {error}");
        assert!(message.starts_with(expected), "{message} for {before:?}");
    }
}
