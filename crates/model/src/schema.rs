//! One JSON Schema for every manifest, made from the types that load them, for editors.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::load::StepCatalog;
use crate::{
    API_VERSION, AnalysisSpec, ClusterConfigSpec, CustomStepSpec, EventRouterSpec, FreightSpec,
    KARGO_API_VERSION, KARGO_ENTERPRISE_API_VERSION, MessageChannelSpec, PipelineSpec,
    ProjectConfigSpec, Recipe, StageSpec, TemplateSpec, WarehouseSpec,
};

const EXPRESSION: &str = r"\$\{[{%]";

/// It passes documents of other kinds, which may share a file with ours.
pub fn manifest_schema(catalog: &dyn StepCatalog) -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let bodies = bodies(&mut generator);
    let mut definitions = Value::Object(generator.take_definitions(true));
    add_steps(&mut definitions, catalog);
    add_short_form(&mut definitions);

    let kinds: Vec<_> = bodies.iter().map(|(kind, _)| *kind).collect();
    let versions = json!({"enum": [API_VERSION, KARGO_API_VERSION, KARGO_ENTERPRISE_API_VERSION]});
    let cases = bodies.iter().map(|(kind, body)| {
        let mut body = body.clone();
        for key in ["apiVersion", "kind", "metadata", "status"] {
            body["properties"][key] = json!(true);
        }
        let header = json!({"apiVersion": versions, "kind": {"const": kind}});
        let mut case = when(header, body);
        tighten(&mut case["then"]);
        case
    });
    let cases: Vec<_> = cases.collect();
    each_value(&mut definitions, tighten);
    let texts = json!({"type": ["object", "null"], "additionalProperties": {"type": ["string", "number", "boolean"]}});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Towpath manifest",
        "properties": {
            "apiVersion": {"anyOf": [versions, {"type": "string"}]},
            "kind": {"anyOf": [{"enum": kinds}, {"type": "string"}]},
            "metadata": {"properties": {
                "name": {"type": "string"},
                "namespace": {"type": "string", "description": "The project."},
                "labels": texts,
                "annotations": texts,
            }},
        },
        "allOf": cases,
        "definitions": definitions,
    })
}

fn bodies(generator: &mut SchemaGenerator) -> Vec<(&'static str, Value)> {
    macro_rules! spec {
        ($spec:ty) => {
            json!({"properties": {"spec": generator.subschema_for::<$spec>()}})
        };
    }
    vec![
        ("Pipeline", spec!(PipelineSpec)),
        ("CustomStep", spec!(CustomStepSpec)),
        ("Project", spec!(ProjectConfigSpec)),
        ("ProjectConfig", spec!(ProjectConfigSpec)),
        ("ClusterConfig", spec!(ClusterConfigSpec)),
        ("Warehouse", spec!(WarehouseSpec)),
        ("Stage", spec!(StageSpec)),
        ("PromotionTask", spec!(Recipe)),
        ("ClusterPromotionTask", spec!(Recipe)),
        ("PromotionTemplate", spec!(TemplateSpec)),
        ("ClusterPromotionTemplate", spec!(TemplateSpec)),
        ("AnalysisTemplate", spec!(AnalysisSpec)),
        ("ClusterAnalysisTemplate", spec!(AnalysisSpec)),
        ("MessageChannel", spec!(MessageChannelSpec)),
        ("ClusterMessageChannel", spec!(MessageChannelSpec)),
        ("EventRouter", spec!(EventRouterSpec)),
        (
            "Freight",
            <FreightSpec as schemars::JsonSchema>::json_schema(generator).to_value(),
        ),
    ]
}

/// Gives each step's `config` the schema that goes with its `uses`.
fn add_steps(definitions: &mut Value, catalog: &dyn StepCatalog) {
    let (mut names, mut cases) = (Vec::new(), Vec::new());
    for name in catalog.names() {
        let mut config = catalog.schema(name).cloned().unwrap_or(json!({}));
        remove(&mut config, &["$schema", "title"]);
        names.push(json!({"const": name, "description": config["description"]}));
        each_field(&mut config, allow_expressions);
        definitions[config_of(name)] = config;
        let then = json!({"properties": {"config": reference(&config_of(name))}});
        cases.push(when(json!({"uses": {"const": name}}), then));
    }
    names.push(json!({"type": "string"}));
    definitions["Step"]["properties"]["uses"]["anyOf"] = json!(names);
    definitions["Step"]["allOf"] = json!(cases);
}

/// A Pipeline's fields that are parts of other things.
fn add_short_form(definitions: &mut Value) {
    let part_of = |whole: &str| {
        let mut part = definitions[whole].clone();
        remove(&mut part, &["required", "description"]);
        part
    };
    let (stage, warehouse) = (part_of("StageSpec"), part_of("WarehouseSpec"));
    let subscriptions = warehouse["properties"]["subscriptions"].clone();
    let helm = part_of(&config_of("helm-template"));
    let mut patch = definitions[config_of("patch")]["properties"]["patches"]["items"].clone();
    patch["properties"]["source"] = json!({
        "type": "string",
        "description": "The repository to copy from, where there are several git subscriptions.",
    });
    for (owner, field, schema) in [
        ("PipelineStage", "spec", stage.clone()),
        ("PipelineStage", "patches", json!({"items": patch})),
        ("PreviewsBlock", "spec", stage),
        ("PreviewsBlock", "patches", json!({"items": patch})),
        ("PipelineSpec", "warehouse", warehouse),
        ("PipelineSpec", "subscriptions", subscriptions),
        ("Render", "helm", helm),
    ] {
        if let (Some(field), Value::Object(schema)) = (
            definitions[owner]["properties"][field].as_object_mut(),
            schema,
        ) {
            field.remove("additionalProperties");
            field.extend(schema);
        }
    }
}

fn config_of(step: &str) -> String {
    format!("{step}-config")
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn when(fields: Value, then: Value) -> Value {
    let names: Vec<_> = fields.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"if": {"type": "object", "required": names, "properties": fields}, "then": then})
}

/// Any value in a config may be an expression instead.
fn allow_expressions(schema: &mut Value) {
    each_field(schema, allow_expressions);
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    if let Some(choices) = fields.remove("enum") {
        let expression = json!({"type": "string", "pattern": EXPRESSION});
        fields.insert("anyOf".to_owned(), json!([{"enum": choices}, expression]));
    } else if add_type(schema, "string") {
        schema["pattern"] = json!(EXPRESSION);
    }
}

/// Refuses unknown keys. As in loading, a field may be null, and a string need not be quoted.
fn tighten(schema: &mut Value) {
    if schema["properties"].is_object() && schema.get("additionalProperties").is_none() {
        schema["additionalProperties"] = json!(false);
    }
    if schema["type"] == "string" || schema["type"][0] == "string" {
        add_type(schema, "number");
        add_type(schema, "boolean");
    }
    if schema.get("enum").is_none() {
        add_type(schema, "null");
    }
    each_field(schema, tighten);
}

/// False if the schema allowed that type already.
fn add_type(schema: &mut Value, name: &str) -> bool {
    let mut types = match &schema["type"] {
        Value::Array(types) => types.clone(),
        Value::String(only) => vec![json!(only)],
        _ => return false,
    };
    let is_new = !types.contains(&json!(name));
    if is_new {
        types.push(json!(name));
        schema["type"] = json!(types);
    }
    is_new
}

/// Visits the schemas of what a value of this schema holds.
fn each_field(schema: &mut Value, visit: fn(&mut Value)) {
    if let Some(properties) = schema.get_mut("properties") {
        each_value(properties, visit);
    }
    for key in ["items", "additionalProperties"] {
        schema.get_mut(key).into_iter().for_each(visit);
    }
}

fn each_value(map: &mut Value, visit: fn(&mut Value)) {
    map.as_object_mut()
        .into_iter()
        .flat_map(Map::values_mut)
        .for_each(visit);
}

pub(crate) fn remove(schema: &mut Value, keys: &[&str]) {
    if let Some(fields) = schema.as_object_mut() {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
