//! Refuses results that follow the rules, but that nobody can have meant.

use towpath_edit::{Change, Data, Format, Path, Value};

use super::Fault;

/// By RFC 7386 anything but a map replaces the document, as a patch written as a string would.
pub(super) fn merge_patch(patch: &Value) -> Result<&Value, Fault> {
    match patch {
        Value::Map(_) => Ok(patch),
        Value::Computed { typed, .. } => merge_patch(typed),
        _ => Err(Fault::new(
            "`merge` must be a map, written as YAML and not as a string",
        )),
    }
}

/// A filter such as `.typo` gives null for the whole document.
pub(super) fn keep_document(changes: &[Change]) -> Result<(), Fault> {
    let flattens = |change: &Change| {
        change.path == Path::root()
            && change
                .old
                .as_ref()
                .is_some_and(|old| matches!(old.data, Data::Map(_) | Data::List(_)))
            && !matches!(change.new, Some(Value::Map(_) | Value::List(_)))
    };
    if changes.iter().any(flattens) {
        return Err(Fault::new(
            "the result would replace the whole document with a single value",
        ));
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Made {
    ByHand,
    FromTheFile,
}

/// An HCL expression reads as `${source}`, but every string is written as text. So an expression
/// that is edited or copied would stop being one.
pub(super) fn keep_expressions(
    format: Format,
    changes: &[Change],
    made: Made,
) -> Result<(), Fault> {
    let deadens = |change: &&Change| {
        let was_expression = change
            .old
            .as_ref()
            .and_then(|old| old.as_str())
            .is_some_and(|old| old.starts_with("${"));
        (was_expression || made == Made::FromTheFile)
            && change.new.as_ref().is_some_and(has_expression)
    };
    match changes
        .iter()
        .filter(|_| format == Format::Hcl)
        .find(deadens)
    {
        Some(change) => Err(Fault::new(format!(
            "`{}` would become text that only looks like an expression; the patch step's `replace` edits expressions",
            change.path
        ))),
        None => Ok(()),
    }
}

fn has_expression(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("${"),
        Value::List(items) => items.iter().any(has_expression),
        Value::Map(entries) => entries.iter().any(|(_, value)| has_expression(value)),
        _ => false,
    }
}
