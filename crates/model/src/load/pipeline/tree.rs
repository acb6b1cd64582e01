//! Builds documents out of pieces of a Pipeline. Each piece keeps its place in the file, so a
//! fault in a generated resource is reported at the line that caused it.

use std::sync::Arc;

use towpath_edit::{Data as Read, Entry, Node};

use crate::data::Data;

/// The place that new nodes are said to be at.
#[derive(Clone, Copy)]
pub(super) struct At(pub(super) usize);

impl At {
    pub(super) fn text(self, text: impl Into<String>) -> Node {
        self.node(Read::String(text.into()))
    }

    pub(super) fn yes(self) -> Node {
        self.node(Read::Bool(true))
    }

    pub(super) fn list(self, items: impl IntoIterator<Item = Node>) -> Node {
        self.node(Read::List(items.into_iter().collect()))
    }

    pub(super) fn map<'k>(self, entries: impl IntoIterator<Item = (&'k str, Node)>) -> Node {
        let entries = entries.into_iter().map(|(key, value)| entry(key, value));
        self.node(Read::Map(entries.collect()))
    }

    pub(super) fn data(self, data: &Data) -> Node {
        match data {
            Data::Null => self.node(Read::Null),
            Data::Bool(flag) => self.node(Read::Bool(*flag)),
            Data::Number(text) => self.node(Read::Number(text.clone())),
            Data::String(text) | Data::Verbatim(text) => self.text(text),
            Data::Computed(computed) => self.data(&computed.typed),
            Data::List(items) => self.list(items.iter().map(|item| self.data(item))),
            Data::Map(map) => self.map(map.iter().map(|(key, item)| (&**key, self.data(item)))),
        }
    }

    fn node(self, data: Read) -> Node {
        Node { at: self.0, data }
    }
}

/// Reading and changing nodes, with a null counting as absent.
pub(super) trait Tree: Sized {
    fn field(&self, key: &str) -> Option<&Self>;
    fn entries(&self) -> &[Entry];
    fn items(&self) -> &[Self];

    /// Where `key` stands or, if it is absent, the node.
    fn place_of(&self, key: &str) -> At;

    /// With `key` set, if there is a value for it.
    fn with(self, key: &str, value: impl Into<Option<Self>>) -> Self;
    fn without(self, keys: &[&str]) -> Self;

    /// With the fields of `other` in place of its own.
    fn overridden(self, other: &Self) -> Self;

    /// As `overridden`, at every depth of maps.
    fn merged(self, other: &Self) -> Self;

    /// Changes nothing, but keeps no copy of a part that `other` has in the same place.
    fn share_with(&mut self, other: &Self);
}

impl Tree for Node {
    fn field(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|value| value.data != Read::Null)
    }

    fn entries(&self) -> &[Entry] {
        match &self.data {
            Read::Map(entries) => entries,
            _ => &[],
        }
    }

    fn items(&self) -> &[Self] {
        match &self.data {
            Read::List(items) => items,
            _ => &[],
        }
    }

    fn place_of(&self, key: &str) -> At {
        let found = self.entries().iter().rfind(|entry| entry.key == key);
        At(found.map_or(self.at, |entry| entry.key_at))
    }

    fn with(self, key: &str, value: impl Into<Option<Self>>) -> Self {
        match value.into() {
            Some(value) => changed(self, |entries| put(entries, entry(key, value))),
            None => self,
        }
    }

    fn without(self, keys: &[&str]) -> Self {
        changed(self, |entries| {
            entries.retain(|entry| !keys.contains(&&*entry.key));
        })
    }

    fn overridden(self, other: &Self) -> Self {
        changed(self, |entries| {
            set_fields(other).for_each(|entry| put(entries, entry.clone()));
        })
    }

    fn merged(self, other: &Self) -> Self {
        changed(self, |entries| {
            for entry in set_fields(other) {
                let own = entries.iter().rfind(|it| it.key == entry.key);
                let value = match (own.map(|it| &it.value), &entry.value.data) {
                    (Some(own), Read::Map(_)) if !own.entries().is_empty() => {
                        own.clone().merged(&entry.value)
                    }
                    _ => entry.value.clone(),
                };
                let (key, key_at) = (entry.key.clone(), entry.key_at);
                put(entries, Entry { key, key_at, value });
            }
        })
    }

    fn share_with(&mut self, other: &Self) {
        match (&mut self.data, &other.data) {
            (Read::List(own), Read::List(its)) if own == its => own.clone_from(its),
            (Read::Map(own), Read::Map(its)) if own == its => own.clone_from(its),
            // What is shared already, as with the Pipeline itself, stays so.
            (Read::List(own), Read::List(its)) => {
                let pairs = Arc::get_mut(own).into_iter().flatten().zip(its.iter());
                pairs.for_each(|(own, its)| own.share_with(its));
            }
            (Read::Map(own), Read::Map(its)) => {
                let pairs = Arc::get_mut(own).into_iter().flatten().zip(its.iter());
                pairs.for_each(|(own, its)| own.value.share_with(&its.value));
            }
            _ => {}
        }
    }
}

fn set_fields(node: &Node) -> impl Iterator<Item = &Entry> {
    (node.entries().iter()).filter(|entry| entry.value.data != Read::Null)
}

fn entry(key: &str, value: Node) -> Entry {
    Entry {
        key: key.to_owned(),
        key_at: value.at,
        value,
    }
}

/// Anything but a map stays as it is.
fn changed(mut node: Node, change: impl FnOnce(&mut Vec<Entry>)) -> Node {
    if let Read::Map(entries) = &mut node.data {
        let mut copy = entries.to_vec();
        change(&mut copy);
        *entries = copy.into();
    }
    node
}

fn put(entries: &mut Vec<Entry>, new: Entry) {
    match entries.iter_mut().rfind(|entry| entry.key == new.key) {
        Some(entry) => *entry = new,
        None => entries.push(new),
    }
}
