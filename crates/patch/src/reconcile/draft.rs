//! The value that a document should have, with what is known of where its parts came from.

use std::collections::HashSet;

use towpath_edit::{Data, Node, Value};

pub(crate) enum Draft<'a> {
    /// Untouched, and still in its place.
    Kept(&'a Node),
    /// Asked for in full: each part must hold, even one that held before and follows an anchor.
    Written(Value),
    /// A program's output, in which only what differs from the document was asked for.
    Derived(Value),
    /// No key comes twice.
    Map(Vec<(String, Draft<'a>)>),
    /// Each item with its index in the document's list, if it was there. The indexes rise.
    List(Vec<(Option<usize>, Draft<'a>)>),
}

impl Draft<'_> {
    /// Takes a kept or written collection apart by one level, so that its entries can change.
    pub(crate) fn open(&mut self) -> &mut Self {
        match self {
            Self::Kept(node) => match &node.data {
                Data::Map(entries) => {
                    let mut seen = HashSet::new();
                    let mut last: Vec<_> = (entries.iter().rev())
                        .filter(|entry| seen.insert(&entry.key))
                        .map(|entry| (entry.key.clone(), Self::Kept(&entry.value)))
                        .collect();
                    last.reverse();
                    *self = Self::Map(last);
                }
                Data::List(items) => {
                    *self = Self::List((0..).map(Some).zip(items.iter().map(Self::Kept)).collect());
                }
                _ => {}
            },
            Self::Written(Value::Map(entries)) => {
                let entries = entries.drain(..);
                *self = Self::Map(
                    entries
                        .map(|(key, new)| (key, Self::Written(new)))
                        .collect(),
                );
            }
            Self::Written(Value::List(items)) => {
                *self = Self::List(
                    items
                        .drain(..)
                        .map(|new| (None, Self::Written(new)))
                        .collect(),
                );
            }
            _ => {}
        }
        self
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Kept(node) => Value::from(*node),
            Self::Written(value) | Self::Derived(value) => value.clone(),
            Self::Map(entries) => Value::Map(
                (entries.iter())
                    .map(|(key, draft)| (key.clone(), draft.to_value()))
                    .collect(),
            ),
            Self::List(items) => Value::List(items.iter().map(|(_, new)| new.to_value()).collect()),
        }
    }
}
