use serde_json::Value as Json;
use towpath_edit::yaml::{self, Editor};
use towpath_edit::{Change, Error, Missing, Node, Path, Value};

pub(crate) fn path(text: &str) -> Path {
    Path::parse(text).unwrap()
}

/// A value from its YAML spelling.
pub(crate) fn value(text: &str) -> Value {
    Value::from(&yaml::read(text).unwrap()[0])
}

pub(crate) fn json(text: &str) -> Vec<Json> {
    yaml::read(text)
        .unwrap_or_else(|error| panic!("{error} in {text:?}"))
        .iter()
        .map(Node::to_json)
        .collect()
}

pub(crate) fn undo(text: &str, changes: &[Change]) -> String {
    let mut text = text.to_owned();
    for splice in changes.iter().flat_map(|change| &change.splices).rev() {
        let range = splice.at..splice.at + splice.inserted.len();
        assert_eq!(text[range.clone()], splice.inserted);
        text.replace_range(range, &splice.removed);
    }
    text
}

/// The edited text. Also checks that a failure changes nothing and that a success can be undone.
pub(crate) fn edit(
    before: &str,
    edit: impl FnOnce(&mut Editor) -> Result<Vec<Change>, Error>,
) -> Result<String, Error> {
    let mut editor = Editor::new(before).unwrap_or_else(|error| panic!("{error} in {before:?}"));
    let changes = edit(&mut editor).inspect_err(|_| assert_eq!(editor.text(), before))?;
    assert_eq!(undo(editor.text(), &changes), before);
    assert_eq!(changes.is_empty(), editor.text() == before, "{before:?}");
    Ok(editor.into_text())
}

pub(crate) fn set(before: &str, at: &str, new: &Value, missing: Missing) -> Result<String, Error> {
    edit(before, |editor| editor.set(0, &path(at), new, missing))
}

pub(crate) fn delete(before: &str, at: &str) -> Result<String, Error> {
    edit(before, |editor| {
        editor.delete(0, &path(at), Missing::Refuse)
    })
}

/// Each row is the text before, a path, a value in YAML, and the text after.
pub(crate) fn check_sets(missing: Missing, rows: &[(&str, &str, &str, &str)]) {
    for (before, at, new, after) in rows {
        check_forms(before, after, |text| set(text, at, &value(new), missing));
    }
}

/// Checks an edit on the text as given, with CRLF line ends, and behind a byte order mark.
pub(crate) fn check_forms(before: &str, after: &str, edit: impl Fn(&str) -> Result<String, Error>) {
    let mut forms = vec![
        (before.to_owned(), after.to_owned()),
        (format!("\u{feff}{before}"), format!("\u{feff}{after}")),
    ];
    if before.contains('\n') {
        forms.push((before.replace('\n', "\r\n"), after.replace('\n', "\r\n")));
    }
    for (before, after) in forms {
        assert_eq!(
            edit(&before).map_err(|error| error.to_string()),
            Ok(after),
            "editing {before:?}"
        );
    }
}
