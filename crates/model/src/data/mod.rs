//! Untyped data that remembers what plain JSON forgets: how a number was written, and whether
//! text came from an expression. Manifests and step configs are both decoded from it.

mod decode;
mod expressions;
mod field;
mod json;
mod packed;

use indexmap::IndexMap;
use towpath_expr::Value;

pub use decode::{Decoded, decode};
pub use field::{FieldPath, Problem, Segment};
pub use packed::Packed;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    /// As written, so that `1.10` reaches a string field whole.
    Number(String),
    String(String),
    /// Text that is a string wherever it goes, such as a tag or a commit id.
    Verbatim(String),
    Computed(Box<Computed>),
    List(Vec<Data>),
    Map(IndexMap<String, Data>),
}

/// The result of an expression. Its destination picks one of the three readings.
#[derive(Clone, Debug, PartialEq)]
pub struct Computed {
    /// For a destination that holds a string.
    pub text: String,
    /// For one that holds another type: the text, re-typed where that loses nothing.
    pub typed: Data,
    /// For one with no type yet.
    pub own: Data,
}

impl Data {
    pub fn computed(text: String, own: &Value) -> Self {
        match Self::from(own) {
            verbatim @ Self::Verbatim(_) => verbatim,
            data => {
                let typed = Self::from(&own.retyped());
                Self::Computed(Box::new(Computed {
                    text,
                    typed,
                    own: data,
                }))
            }
        }
    }

    /// Text from a command line or a file without types, re-typed where that loses nothing.
    pub fn untyped(text: &str) -> Self {
        match Self::from(&Value::from(text).retyped()) {
            string @ (Self::String(_) | Self::Verbatim(_)) => string,
            typed => Self::Computed(Box::new(Computed {
                text: text.to_owned(),
                own: typed.clone(),
                typed,
            })),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?
            .get(key)
            .filter(|value| **value != Self::Null)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_map_mut()?.get_mut(key)
    }

    pub fn as_map(&self) -> Option<&IndexMap<String, Self>> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut IndexMap<String, Self>> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// What a string field receives.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            Self::Number(text) | Self::String(text) | Self::Verbatim(text) => Some(text),
            Self::Computed(computed) if computed.own != Self::Null => Some(&computed.text),
            _ => None,
        }
    }

    /// Null, or a collection with nothing in it.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::List(items) => items.is_empty(),
            Self::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    /// The data as later expressions see it.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Nil,
            Self::Bool(flag) => Value::from(*flag),
            Self::Number(text) => Value::from(json::number_value(text)),
            Self::String(text) => Value::from(text.as_str()),
            Self::Verbatim(text) => Value::verbatim(text.as_str()),
            Self::Computed(computed) => computed.typed.to_value(),
            Self::List(items) => Value::from(items.iter().map(Self::to_value).collect::<Vec<_>>()),
            Self::Map(map) => Value::map(map.iter().map(|(key, item)| (key, item.to_value()))),
        }
    }

    /// The data as a variable holds it. A number that would not print back, such as the version
    /// `1.10`, stays text.
    pub fn to_variable(&self) -> Value {
        match self {
            Self::Number(text) => Self::untyped(text).to_value(),
            Self::List(items) => items
                .iter()
                .map(Self::to_variable)
                .collect::<Vec<_>>()
                .into(),
            Self::Map(map) => Value::map(map.iter().map(|(key, item)| (key, item.to_variable()))),
            other => other.to_value(),
        }
    }

    /// The data as an editor writes it.
    pub fn to_edit(&self) -> towpath_edit::Value {
        use towpath_edit::Value as Written;
        match self {
            Self::Null => Written::Null,
            Self::Bool(flag) => Written::Bool(*flag),
            Self::Number(text) => Written::Number(text.clone()),
            Self::String(text) | Self::Verbatim(text) => Written::String(text.clone()),
            Self::List(items) => Written::List(items.iter().map(Self::to_edit).collect()),
            Self::Map(map) => Written::Map(
                map.iter()
                    .map(|(key, item)| (key.clone(), item.to_edit()))
                    .collect(),
            ),
            Self::Computed(computed) => match &**computed {
                Computed {
                    own: own @ (Self::List(_) | Self::Map(_)),
                    ..
                } => own.to_edit(),
                Computed { text, typed, own } => Written::Computed {
                    text: text.clone(),
                    typed: Box::new(typed.to_edit()),
                    own: Box::new(own.to_edit()),
                },
            },
        }
    }

    /// Whether it is, or holds, an expression that gave nil, as a misspelt variable does.
    pub fn has_computed_nil(&self) -> bool {
        match self {
            Self::Computed(computed) => computed.own == Self::Null,
            Self::List(items) => items.iter().any(Self::has_computed_nil),
            Self::Map(map) => map.values().any(Self::has_computed_nil),
            _ => false,
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) | Self::Verbatim(_) => "a string",
            Self::Computed(computed) if computed.own == Self::Null => "nil from the expression",
            Self::Computed(computed) => computed.typed.kind(),
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

impl From<&Value> for Data {
    fn from(value: &Value) -> Self {
        match value {
            Value::Nil => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(_) | Value::Float(_) => Self::Number(value.to_text()),
            Value::String(text) if text.is_verbatim() => Self::Verbatim(value.to_text()),
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Map(map) => Self::Map(
                map.iter()
                    .map(|(key, item)| (key.clone(), item.into()))
                    .collect(),
            ),
            _ => Self::String(value.to_text()),
        }
    }
}

impl From<&towpath_edit::Node> for Data {
    /// The last of two equal keys wins.
    fn from(node: &towpath_edit::Node) -> Self {
        use towpath_edit::Data as Read;
        match &node.data {
            Read::Null => Self::Null,
            Read::Bool(flag) => Self::Bool(*flag),
            Read::Number(text) => Self::Number(text.clone()),
            Read::String(text) => Self::String(text.clone()),
            Read::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Read::Map(entries) => Self::Map(
                entries
                    .iter()
                    .map(|entry| (entry.key.clone(), (&entry.value).into()))
                    .collect(),
            ),
        }
    }
}
