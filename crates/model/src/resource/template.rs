//! Promotion templates: a recipe written once, with blanks that each Stage fills in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_expr::Value;

use super::{Declared, Step, Var, is_default, short_or_in_full};
use crate::data::{self, Data, FieldPath, Problem};

pub type PromotionTemplate = Declared<TemplateSpec>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TemplateSpec {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// What a Stage may set in its `vars`.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<Parameter>,
    /// Computed after the parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    pub name: String,
    /// Without one, any value will do.
    #[serde(default, rename = "type", skip_serializing_if = "is_default")]
    pub kind: Option<ParameterType>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// It may hold expressions. Without one, the variable is nil.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Data,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ParameterType {
    String,
    Integer,
    Number,
    Boolean,
    List,
    Map,
}

impl ParameterType {
    /// `data` as this type. Text is read as the type that it spells, since Kargo's variables are
    /// all text. The error does not quote the value, which may be a secret.
    pub fn read(self, data: &Data) -> Result<Value, String> {
        let value = match (self, data) {
            (Self::Number, Data::Number(_)) => data.to_value(),
            _ => data.to_variable().retyped(),
        };
        let expected = match (self, &value) {
            (Self::String, Value::Array(_) | Value::Map(_)) if !matches!(data, Data::String(_)) => {
                "a string"
            }
            (Self::String, _) => match data.text() {
                Some(text) => return Ok(Value::verbatim(text)),
                None => "a string",
            },
            (Self::Integer | Self::Number, Value::Int(_))
            | (Self::Number, Value::Float(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::List, Value::Array(_))
            | (Self::Map, Value::Map(_)) => return Ok(value),
            (Self::Integer, _) => "an integer",
            (Self::Number, _) => "a number",
            (Self::Boolean, _) => "true or false",
            (Self::List, _) => "a list",
            (Self::Map, _) => "a map",
        };
        Err(format!("expected {expected}, found {}", data.kind()))
    }

    /// What can be told before a promotion: text with an expression may turn out to be anything.
    pub fn check(self, data: &Data) -> Result<(), String> {
        match data {
            Data::String(_) if data.has_expression() => Ok(()),
            _ => self.read(data).map(drop),
        }
    }
}

/// Written as the name alone, or as `{name, kind}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Data")]
pub struct TemplateReference {
    pub name: String,
    /// Without one: the project's template of that name, else the cluster's, else the built-in.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<TemplateKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TemplateKind {
    PromotionTemplate,
    ClusterPromotionTemplate,
}

#[derive(Deserialize, JsonSchema)]
struct ReferenceInFull {
    name: String,
    kind: Option<TemplateKind>,
}

short_or_in_full!(TemplateReference, "string", ReferenceInFull);

impl TryFrom<Data> for TemplateReference {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        let ReferenceInFull { name, kind } = match written.text() {
            Some(name) => ReferenceInFull {
                name: name.to_owned(),
                kind: None,
            },
            None => data::decode(&written, &FieldPath::of("promotionTemplateRef")).strictly()?,
        };
        Ok(Self { name, kind })
    }
}
