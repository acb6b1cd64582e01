//! What the loader takes that the Rust types do not show, by the name of the type.

use serde_json::{Value, json};

use super::structural::{OPEN, Schemas};
use crate::schema::remove;
use crate::{Pipeline, WarehouseSpec};

const NO_EFFECT: &str = "Accepted for Kargo's sake. It has no effect.";

/// The type, the field and its description. Loading converts or reports these before it decodes.
const FURTHER_FIELDS: &[(&str, &str, &str)] = &[
    ("VerificationSpec", "analysisRunMetadata", NO_EFFECT),
    ("FreightSpec", "artifacts", NO_EFFECT),
    (
        "FreightSpec",
        "assembled",
        "Set by Towpath on Freight that someone has named.",
    ),
    (
        "PromotionPolicy",
        "stage",
        "The older form of `stageSelector.name`.",
    ),
    ("GitSubscription", "blobless", NO_EFFECT),
    (
        "GitSubscription",
        "allowTags",
        "The older form of `allowTagsRegexes`.",
    ),
    (
        "GitSubscription",
        "ignoreTags",
        "The older form of `ignoreTagsRegexes`.",
    ),
    (
        "ImageSubscription",
        "allowTags",
        "The older form of `allowTagsRegexes`.",
    ),
    (
        "ImageSubscription",
        "ignoreTags",
        "The older form of `ignoreTagsRegexes`.",
    ),
    (
        "ImageSubscription",
        "semverConstraint",
        "The older form of `constraint`.",
    ),
];

pub(super) fn apply(name: &str, schema: &mut Value, schemas: &mut Schemas) {
    for (_, key, description) in FURTHER_FIELDS.iter().filter(|row| row.0 == name) {
        if schema["properties"].get(key).is_none() {
            schema["properties"][key] = json!({OPEN: true, "description": description});
        }
    }
    match name {
        "GitProvider" => schema["enum"]
            .as_array_mut()
            .into_iter()
            .for_each(|words| words.push(json!("forgejo"))),
        "PromotionPolicy" => remove(schema, &["required"]),
        "PipelineSpec" => {
            let mut list = schemas.of::<WarehouseSpec>()["properties"]["subscriptions"].take();
            list["description"] = schema["properties"]["subscriptions"]["description"].take();
            schema["properties"]["subscriptions"] = list;
            schema["properties"]["stages"]["maxItems"] = json!(Pipeline::LIMIT);
        }
        // A metric is decoded only once its arguments are in, and any value may be one.
        "AnalysisSpec" => only_describe(schema),
        _ => {}
    }
}

fn only_describe(schema: &mut Value) {
    remove(schema, &["required", "enum", "pattern"]);
    fields(schema).for_each(|(_, field)| only_describe(field));
    schema.get_mut("items").into_iter().for_each(only_describe);
    if schema["type"] == "object" {
        schema[OPEN] = json!(true);
    }
}

pub(super) fn fields(schema: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    fields.into_iter().flatten()
}
