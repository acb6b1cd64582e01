//! Values as they were read, each with its place in the text.

use std::sync::Arc;

use serde_json::Value as Json;

/// Clones share their lists and maps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    /// The byte offset in the text as given, byte order mark included. What an alias brings in
    /// points into its anchor.
    pub at: usize,
    pub data: Data,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Data {
    Null,
    Bool(bool),
    /// As written.
    Number(String),
    String(String),
    List(Arc<[Node]>),
    /// In the order written, duplicate keys included.
    Map(Arc<[Entry]>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub key: String,
    pub key_at: usize,
    pub value: Node,
}

impl Node {
    /// The value under `key`, if this is a map. The last duplicate wins.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Data::Map(entries) = &self.data else {
            return None;
        };
        entries
            .iter()
            .rfind(|entry| entry.key == key)
            .map(|entry| &entry.value)
    }

    /// The value under each of `keys` in turn.
    pub fn descend(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The items of the list under `keys`; none if there is no list.
    pub fn items_at(&self, keys: &[&str]) -> &[Node] {
        match self.descend(keys).map(|node| &node.data) {
            Some(Data::List(items)) => items,
            _ => &[],
        }
    }

    pub fn string_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::String(text) => Some(text),
            _ => None,
        }
    }

    /// The last duplicate key wins, and a number that JSON cannot hold becomes its text.
    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Null => Json::Null,
            Data::Bool(value) => Json::Bool(*value),
            Data::Number(text) => {
                json_number(text).map_or_else(|| text.as_str().into(), Json::Number)
            }
            Data::String(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Node::to_json).collect(),
            Data::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json()))
                .collect(),
        }
    }
}

fn json_number(text: &str) -> Option<serde_json::Number> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Into::into);
        }
    }
    if !text.contains(['.', 'e', 'E']) {
        let signed = text.parse::<i64>().map(Into::into);
        return signed.or_else(|_| text.parse::<u64>().map(Into::into)).ok();
    }
    let number: f64 = text.parse().ok()?;
    let mantissa = text.split(['e', 'E']).next()?;
    let underflowed = number == 0.0 && mantissa.contains(|digit| matches!(digit, '1'..='9'));
    serde_json::Number::from_f64(number).filter(|_| !underflowed)
}
