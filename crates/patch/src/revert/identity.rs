//! What tells one item of a list from the others.

use towpath_edit::Value;

/// What a resource, or an item such as a container, is called.
pub(super) fn name(item: &Value) -> Option<String> {
    let Some(metadata) = field(item, "metadata") else {
        let name = ["name", "id", "key"].iter().find_map(|key| text(item, key));
        return name.map(str::to_owned);
    };
    let parts = [
        text(item, "kind"),
        text(metadata, "namespace"),
        Some(text(metadata, "name")?),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("/"))
}

/// Its name, or else all of it.
pub(super) fn label(item: &Value) -> String {
    name(item).unwrap_or_else(|| format!("{item:?}"))
}

/// Each single value in it, with its path, as in `.env=prod`.
pub(super) fn marks(item: &Value) -> Vec<String> {
    fn collect(value: &Value, path: &str, marks: &mut Vec<String>) {
        match value {
            Value::Map(entries) => {
                (entries.iter()).for_each(|(key, it)| collect(it, &format!("{path}.{key}"), marks))
            }
            Value::List(items) => items
                .iter()
                .for_each(|it| collect(it, &format!("{path}[]"), marks)),
            single => marks.push(format!("{path}={single:?}")),
        }
    }
    let mut marks = Vec::new();
    collect(item, "", &mut marks);
    marks
}

fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    match map {
        Value::Map(entries) => entries
            .iter()
            .rfind(|(it, _)| it == key)
            .map(|(_, value)| value),
        _ => None,
    }
}

fn text<'a>(map: &'a Value, key: &str) -> Option<&'a str> {
    match field(map, key)? {
        Value::String(text) | Value::Number(text) => Some(text),
        _ => None,
    }
}
