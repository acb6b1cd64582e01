//! Describes a step from its config struct or its manifest.

use serde::Serialize;
use serde_json::Value as Schema;
use towpath_model::CustomStep;

use crate::builtin::http::response;
use crate::runner::vocabulary;
use crate::{Definition, Effects};

/// The reference of functions as far as steps go: the built-in ones, a promotion's and a reply's.
pub fn function_reference() -> Result<String, String> {
    Ok(towpath_expr::function_reference()? + &vocabulary::reference() + &response::reference())
}

#[derive(Debug, Serialize)]
pub struct Field {
    /// Such as `checkout[].branch`.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    pub description: String,
}

pub struct Description {
    pub name: String,
    pub description: String,
    pub effects: Effects,
    pub program: Option<String>,
    pub module: Option<String>,
    pub schema: Schema,
    /// Each output's name and meaning.
    pub outputs: Vec<(String, String)>,
    /// A built-in step tells its defaults in words.
    tells_defaults: bool,
}

impl From<&Definition> for Description {
    fn from(step: &Definition) -> Self {
        let owned = |(name, meaning): &(&str, &str)| ((*name).to_owned(), (*meaning).to_owned());
        Self {
            name: step.name.to_owned(),
            description: prose(step.schema()),
            effects: step.effects,
            program: step.program.map(str::to_owned),
            module: None,
            schema: step.schema().clone(),
            outputs: step.outputs.iter().map(owned).collect(),
            tells_defaults: true,
        }
    }
}

impl From<&CustomStep> for Description {
    fn from(CustomStep { metadata, spec, .. }: &CustomStep) -> Self {
        Self {
            name: metadata.name.clone(),
            description: spec.description.trim().to_owned(),
            effects: spec.effects().into(),
            program: spec.command.first().cloned(),
            module: spec.module.as_ref().map(ToString::to_string),
            schema: spec.schema.to_value().to_json(),
            outputs: spec.outputs.clone().into_iter().flatten().collect(),
            tells_defaults: false,
        }
    }
}

impl Description {
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        self.collect(&self.schema, "", &mut fields);
        fields
    }

    fn collect(&self, schema: &Schema, prefix: &str, fields: &mut Vec<Field>) {
        let required = schema["required"].as_array();
        for (key, field) in schema["properties"].as_object().into_iter().flatten() {
            let name = format!("{prefix}{key}");
            let required = required.is_some_and(|keys| keys.iter().any(|other| other == key));
            let mut description = field["x-warning"]
                .as_str()
                .map_or_else(|| prose(field), |warning| format!("It {warning}."));
            if let Some(default) = field.get("default").filter(|_| !self.tells_defaults) {
                let gap = if description.is_empty() { "" } else { " " };
                description += &format!("{gap}Default: `{default}`.");
            }
            fields.push(Field {
                name: name.clone(),
                kind: kind(field),
                required,
                description,
            });
            self.collect(field, &format!("{name}."), fields);
            self.collect(&field["items"], &format!("{name}[]."), fields);
        }
    }
}

fn kind(schema: &Schema) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices
            .iter()
            .filter_map(Schema::as_str)
            .collect::<Vec<_>>()
            .join(", ");
    }
    // An optional field's type is a list that ends in "null".
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("array") if schema["items"]["type"].is_null() => "list".to_owned(),
        Some("array") if schema["items"]["enum"].is_array() => {
            format!("list of {}", kind(&schema["items"]))
        }
        Some("array") => format!("list of {}s", kind(&schema["items"])),
        Some("object") => "map".to_owned(),
        other => other.unwrap_or("any").to_owned(),
    }
}

fn prose(schema: &Schema) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .replace('\n', " ")
}
