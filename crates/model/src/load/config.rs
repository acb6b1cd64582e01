//! Checks a step's config against its JSON Schema, as far as can be before expressions are evaluated.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Schema;
use towpath_expr::Template;

use super::document::Document;
use crate::data::{Data, FieldPath, Problem};
use crate::did_you_mean;

pub(super) fn check(data: &Data, schema: &Schema, path: &FieldPath, document: &Document<'_>) {
    // A step whose `if` is false never reads its config, so these only warn.
    if let Some(fault) = misfit(data, schema) {
        document.undefined(path, fault);
    }
    match data {
        Data::String(text) => check_template(text, path, document),
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                check(item, &schema["items"], &path.index(index), document);
            }
        }
        Data::Map(map) => {
            // A CustomStep's schema may allow more.
            let is_open = !matches!(
                schema["additionalProperties"],
                Schema::Null | Schema::Bool(false)
            ) || schema.get("patternProperties").is_some();
            let known = schema["properties"].as_object().filter(|_| !is_open);
            for (key, value) in map.iter() {
                let schema = &schema["properties"][key];
                let is_set = !value.is_empty() && *value != Data::Bool(false);
                if let Some(known) = known.filter(|known| !known.contains_key(key)) {
                    let known = known.keys().map(AsRef::as_ref);
                    document.unknown(&Problem::unknown_key(path, key, known));
                } else if let Some(warning) = schema["x-warning"].as_str().filter(|_| is_set) {
                    document.warn(&path.key(key), format!("`{key}` {warning}"));
                }
                if *value != Data::Null {
                    check(value, schema, &path.key(key), document);
                } else if key.starts_with('{') && is_near_miss(&format!("{{{key}")) {
                    // To YAML, an unquoted `{{ a }}` is a map with the key `{ a }`.
                    document.undefined(path, "this is a map; an expression goes in `${{ }}`");
                }
            }
        }
        _ => {}
    }
}

/// For data that has no schema.
pub(super) fn check_expressions(data: &Data, path: &FieldPath, document: &Document<'_>) {
    check(data, &Schema::Null, path, document);
}

pub(super) fn check_template(text: &str, path: &FieldPath, document: &Document<'_>) {
    match Template::parse(text) {
        Err(error) => document.error(path, error),
        Ok(template) if template.is_literal() && is_near_miss(text) => {
            document.undefined(path, "this is plain text; an expression goes in `${{ }}`");
        }
        Ok(_) => {}
    }
}

fn is_near_miss(text: &str) -> bool {
    static NEAR_MISS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(\$\{|\{\{) *(vars\.|ctx\.|outputs[.\[]|(image|commit|chart)From\()").ok()
    });
    text.contains('{') && NEAR_MISS.iter().any(|slip| slip.is_match(text))
}

fn misfit(data: &Data, schema: &Schema) -> Option<String> {
    let strings = |key: &str| {
        let one_or_more = schema[key]
            .as_array()
            .map_or(std::slice::from_ref(&schema[key]), Vec::as_slice);
        one_or_more.iter().filter_map(Schema::as_str)
    };
    let expected = match (strings("type").next()?, data) {
        (_, Data::String(text)) if text.is_empty() || data.has_expression() => return None,
        ("object", Data::Map(_) | Data::Null) => {
            // A misspelt key has been reported as that.
            let written = || data.as_map().into_iter().flat_map(|map| map.keys());
            let is_missing = |key: &&str| {
                data.get(key).is_none()
                    && did_you_mean(key, written().filter(|it| it != key)).is_empty()
            };
            let missing: Vec<_> = strings("required").filter(is_missing).collect();
            return (!missing.is_empty())
                .then(|| format!("this needs `{}`", missing.join("` and `")));
        }
        ("array", Data::List(_)) => return None,
        ("object", _) => "a map",
        ("array", _) => "a list",
        (_, Data::List(_) | Data::Map(_)) => "a single value",
        _ => {
            let (text, choices): (_, Vec<_>) = (data.text()?, strings("enum").collect());
            let hint = did_you_mean(text, &choices);
            let is_choice = choices.is_empty() || choices.contains(&text);
            return (!is_choice).then(|| format!("expected one of {}{hint}", choices.join(", ")));
        }
    };
    Some(format!("expected {expected}, found {}", data.kind()))
}
