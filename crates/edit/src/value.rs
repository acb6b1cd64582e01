//! Values to write.

use std::collections::HashMap;

use crate::{Data, Node};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Null,
    Bool(bool),
    /// Written as given.
    Number(String),
    String(String),
    /// A scalar from an expression or the command line, whose type follows the file.
    Computed {
        /// Written, as a string, where the file holds a string.
        text: String,
        /// Written where the file holds a number, a boolean, a list or a map.
        typed: Box<Value>,
        /// Written on a new or null key.
        own: Box<Value>,
    },
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    /// Whether `node` holds this value already. Keys may come in any order, and numbers must be
    /// spelled alike.
    pub(crate) fn is_held_by(&self, node: &Node) -> bool {
        match (self, &node.data) {
            (Self::Null, Data::Null) => true,
            (Self::Bool(new), Data::Bool(old)) => new == old,
            (Self::Number(new), Data::Number(old)) | (Self::String(new), Data::String(old)) => {
                new == old
            }
            (Self::List(new), Data::List(old)) => {
                new.len() == old.len()
                    && new
                        .iter()
                        .zip(old.iter())
                        .all(|(new, old)| new.is_held_by(old))
            }
            (Self::Map(new), Data::Map(old)) if new.len() == old.len() => {
                let old: HashMap<_, _> =
                    old.iter().map(|entry| (&entry.key, &entry.value)).collect();
                new.iter()
                    .all(|(key, new)| old.get(key).is_some_and(|old| new.is_held_by(old)))
            }
            _ => false,
        }
    }

    /// Whether this is a list of one or more maps, as repeated blocks and tables are.
    pub(crate) fn is_maps(&self) -> bool {
        let is_map = |item: &Self| matches!(item, Self::Map(_));
        matches!(self, Self::List(items) if !items.is_empty() && items.iter().all(is_map))
    }

    /// The first value, this one or any inside it, for which `test` holds.
    pub(crate) fn find(&self, test: &impl Fn(&Value) -> bool) -> Option<&Value> {
        match self {
            _ if test(self) => Some(self),
            Self::List(items) => items.iter().find_map(|item| item.find(test)),
            Self::Map(entries) => entries.iter().find_map(|(_, value)| value.find(test)),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<&Node> for Value {
    fn from(node: &Node) -> Self {
        match &node.data {
            Data::Null => Self::Null,
            Data::Bool(value) => Self::Bool(*value),
            Data::Number(text) => Self::Number(text.clone()),
            Data::String(text) => Self::String(text.clone()),
            Data::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Data::Map(entries) => Self::Map(
                entries
                    .iter()
                    .map(|entry| (entry.key.clone(), Self::from(&entry.value)))
                    .collect(),
            ),
        }
    }
}
