//! What a document holds once its tags, aliases and `<<` merges are taken into account.

use std::collections::HashSet;

use granit_parser::ScalarKind;

use super::document::{Document, Kind, Tag};
use super::schema::{Type, core_type, is_typed_in_yaml_1_1};
use crate::resolve::{Id, Member, Shape, Tree};
use crate::{Data, Entry, Node};

impl Tree for Document {
    fn root(&self) -> Id {
        0
    }

    fn referent(&self, id: Id) -> Id {
        match self[id].kind {
            Kind::Alias(target) => target,
            _ => id,
        }
    }

    fn shape(&self, id: Id) -> Shape<'_> {
        let id = self.referent(id);
        match self[id].collection() {
            Some(map) if map.is_map => Shape::Map(self.members(id)),
            Some(list) => Shape::List(&list.children),
            None => match self.scalar_type(id) {
                Type::Null => Shape::Null,
                Type::String if !self.is_disputed(id) => Shape::Text(self.value(id)),
                _ => Shape::Typed(self.value(id)),
            },
        }
    }

    fn offset(&self, id: Id) -> usize {
        self[id].content
    }
}

impl Document {
    /// The expanded value of `id`, with its offsets moved by `shift`.
    pub(super) fn node(&self, id: Id, shift: usize) -> Node {
        let id = self.referent(id);
        let entry = |member: Member<'_>| Entry {
            key: member.key.to_owned(),
            key_at: shift + member.key_at,
            value: self.node(member.value, shift),
        };
        let data = match self[id].collection() {
            Some(map) if map.is_map => Data::Map(self.members(id).into_iter().map(entry).collect()),
            Some(list) => Data::List(
                list.children
                    .iter()
                    .map(|&item| self.node(item, shift))
                    .collect(),
            ),
            None => match self.scalar_type(id) {
                Type::Null => Data::Null,
                Type::Bool(value) => Data::Bool(value),
                Type::Int | Type::Float => Data::Number(self.value(id).to_owned()),
                Type::String => Data::String(self.value(id).to_owned()),
            },
        };
        Node {
            at: shift + self[id].content,
            data,
        }
    }

    pub(super) fn scalar_type(&self, id: Id) -> Type {
        let quoted = self[id]
            .style()
            .is_some_and(|style| style != ScalarKind::Plain);
        match self[id].tag().map(|(tag, _)| tag) {
            Some(Tag::Str) => Type::String,
            Some(Tag::Other) | None if quoted => Type::String,
            _ => core_type(self.value(id)),
        }
    }

    /// Whether `id` is a string to us, like a plain `yes`, but a boolean or number to Kubernetes.
    pub(super) fn is_disputed(&self, id: Id) -> bool {
        self.is_bare(id)
            && self.scalar_type(id) == Type::String
            && is_typed_in_yaml_1_1(self.value(id))
    }

    fn is_bare(&self, id: Id) -> bool {
        self[id].style() == Some(ScalarKind::Plain)
            && !matches!(self[id].tag(), Some((Tag::Str, _)))
    }

    /// The entry whose value is `id`, if that is in a map.
    pub(super) fn member(&self, id: Id) -> Option<Member<'_>> {
        let key = self[id].key?;
        Some(Member {
            key: self.value(self.referent(key)),
            key_at: self[key].content,
            value: id,
            lender: None,
        })
    }

    /// Whether `id` is the value of a `<<` and can be merged. Any other `<<` is an ordinary key.
    pub(super) fn is_merge(&self, id: Id) -> bool {
        self[id]
            .key
            .is_some_and(|key| self.value(key) == "<<" && self.is_bare(key))
            && {
                let merged = &self[self.referent(id)];
                merged.is_map()
                    || (merged.collection().is_some()
                        && merged
                            .children()
                            .iter()
                            .all(|&item| self[self.referent(item)].is_map()))
            }
    }

    /// A map's entries, with those it inherits standing where the `<<` does.
    pub(super) fn members(&self, map: Id) -> Vec<Member<'_>> {
        let children = self[map].children();
        let own = children.iter().filter(|&&child| !self.is_merge(child));
        let mut members = Vec::with_capacity(children.len());
        members.extend(own.filter_map(|&child| self.member(child)));
        if let Some(first_merge) = (members.len() < children.len())
            .then(|| children.iter().position(|&child| self.is_merge(child)))
            .flatten()
        {
            let inherited = self.inherited(map, members.iter().map(|member| member.key).collect());
            members.splice(first_merge..first_merge, inherited);
        }
        members
    }

    /// The maps that `map` merges, strongest first, each with the alias that brings it in. Within one
    /// `<<` the first map wins, and of several `<<` the last.
    pub(super) fn merged_maps(&self, map: Id) -> impl Iterator<Item = (Id, Option<Id>)> {
        let as_alias = |id: Id| (self.referent(id) != id).then_some(id);
        let merges = self[map]
            .children()
            .iter()
            .rev()
            .filter(|&&child| self.is_merge(child));
        merges.flat_map(move |merge| {
            let merged = &self[self.referent(*merge)];
            let sources = if merged.is_map() {
                std::slice::from_ref(merge)
            } else {
                merged.children()
            };
            sources
                .iter()
                .map(move |&source| (self.referent(source), as_alias(source).or(as_alias(*merge))))
        })
    }

    /// What a map's merges offer besides the keys in `taken`.
    pub(super) fn inherited<'a>(&'a self, map: Id, mut taken: HashSet<&'a str>) -> Vec<Member<'a>> {
        let mut inherited = Vec::new();
        for (source, alias) in self.merged_maps(map) {
            let mut offered = self.members(source);
            offered.retain(|member| !taken.contains(member.key));
            taken.extend(offered.iter().map(|member| member.key));
            inherited.extend(offered.into_iter().map(|member| Member {
                lender: alias.or(member.lender),
                ..member
            }));
        }
        inherited
    }
}
