use towpath_edit::{Change, Editor, Format, Value, yaml};
use towpath_patch::Error;

pub(crate) type Outcome = Result<(String, Vec<Change>), Error>;

pub(crate) fn value(text: &str) -> Value {
    Value::from(&yaml::read(text).unwrap()[0])
}

pub(crate) fn json(text: &str) -> serde_json::Value {
    yaml::read(text).unwrap()[0].to_json()
}

/// What an expression that gives the text `42` becomes.
pub(crate) fn computed_42() -> Value {
    Value::Computed {
        text: "42".into(),
        typed: Box::new(Value::Number("42".into())),
        own: Box::new(Value::Number("42".into())),
    }
}

/// Edits every document, and checks that the reported splices lead to the new text.
pub(crate) fn edit(
    format: Format,
    text: &str,
    mut operation: impl FnMut(&mut Editor, usize) -> Result<Vec<Change>, Error>,
) -> Outcome {
    let mut editor = Editor::new(format, text)?;
    let mut changes = Vec::new();
    for document in 0..editor.document_count() {
        changes.extend(operation(&mut editor, document)?);
    }
    let mut replayed = text.to_owned();
    for splice in changes.iter().flat_map(|change| &change.splices) {
        let range = splice.at..splice.at + splice.removed.len();
        assert_eq!(replayed[range.clone()], splice.removed);
        replayed.replace_range(range, &splice.inserted);
    }
    assert_eq!(replayed, editor.text());
    Ok((replayed, changes))
}

/// Each path, after `+` if it is new, `-` if it is gone and `~` otherwise.
pub(crate) fn summary(changes: &[Change]) -> String {
    let each = changes
        .iter()
        .map(|change| match (&change.old, &change.new) {
            (None, _) => format!("+{}", change.path),
            (_, None) => format!("-{}", change.path),
            _ => format!("~{}", change.path),
        });
    each.collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub(crate) fn assert_says(error: &Error, expected: &str) {
    let message = error.to_string();
    assert!(
        message.contains(expected),
        "`{expected}` is not in: {message}"
    );
}

pub(crate) fn case(path: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
