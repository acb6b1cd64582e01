//! One YAML document as it is written.
//!
//! Elements are numbered in the order of the text, so everything inside an element follows it
//! without a break. Offsets count from the start of `text`, and no element's extent includes the
//! comments or blank lines after it.

use std::ops::Range;

use granit_parser::ScalarKind;

use crate::resolve::Id;

pub(super) struct Document {
    /// With its directives and markers. The texts of a file's documents add up to the file.
    pub(super) text: String,
    /// What lies between the markers.
    pub(super) body: Range<usize>,
    /// Never empty: the first is the root.
    pub(super) elements: Vec<Element>,
    /// The values of all scalars, end to end.
    pub(super) values: String,
    pub(super) aliases: Vec<Id>,
}

/// A key, or a value together with the entry that holds it.
///
/// ```text
/// key: &anchor !tag value  # comment
/// ^   ^             ^    ^
/// |   lead          |    end
/// entry             content
/// ```
pub(super) struct Element {
    pub(super) kind: Kind,
    pub(super) parent: Option<Id>,
    pub(super) key: Option<Id>,
    /// Where the entry begins: at its `-`, its `?` or its key.
    pub(super) entry: usize,
    /// Just past the `:`, `-` or `---` before a value, if it has one.
    pub(super) lead: Option<usize>,
    pub(super) properties: Option<Box<Properties>>,
    pub(super) content: usize,
    pub(super) end: usize,
}

pub(super) enum Kind {
    /// Nothing is written, as after `key:`.
    Omitted,
    Scalar {
        value: Range<usize>,
        style: ScalarKind,
        block: Option<Box<BlockScalar>>,
    },
    Alias(Id),
    Collection(Collection),
}

pub(super) struct BlockScalar {
    /// Just past `|` or `>` and their indicators.
    pub(super) header_end: usize,
    pub(super) indent: usize,
    /// Blank lines at its end are part of the value.
    pub(super) keeps_blank_lines: bool,
}

pub(super) struct Collection {
    pub(super) is_map: bool,
    pub(super) form: Form,
    /// The values; a map's keys hang on them.
    pub(super) children: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Block,
    Flow,
    /// A map without braces in a flow list: `[a: 1]`.
    Pair,
}

pub(super) struct Properties {
    /// With its `&`.
    pub(super) anchor: Option<Range<usize>>,
    pub(super) tag: Option<(Tag, Range<usize>)>,
    pub(super) end: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Null,
    Bool,
    Int,
    Float,
    Str,
    List,
    Map,
    /// Any other, which leaves the type to the value's spelling.
    Other,
}

impl Element {
    pub(super) fn collection(&self) -> Option<&Collection> {
        match &self.kind {
            Kind::Collection(collection) => Some(collection),
            _ => None,
        }
    }

    pub(super) fn children(&self) -> &[Id] {
        self.collection()
            .map_or(&[], |collection| &collection.children)
    }

    pub(super) fn form(&self) -> Option<Form> {
        self.collection().map(|collection| collection.form)
    }

    pub(super) fn is_map(&self) -> bool {
        self.collection()
            .is_some_and(|collection| collection.is_map)
    }

    pub(super) fn style(&self) -> Option<ScalarKind> {
        match self.kind {
            Kind::Scalar { style, .. } => Some(style),
            _ => None,
        }
    }

    pub(super) fn block_scalar(&self) -> Option<&BlockScalar> {
        match &self.kind {
            Kind::Scalar { block, .. } => block.as_deref(),
            _ => None,
        }
    }

    pub(super) fn tag(&self) -> Option<(Tag, Range<usize>)> {
        self.properties.as_ref()?.tag.clone()
    }
}

impl std::ops::Index<Id> for Document {
    type Output = Element;

    fn index(&self, id: Id) -> &Element {
        &self.elements[id]
    }
}

impl Document {
    /// Stands in for a text with no document, so that one can be written after its comments.
    pub(super) fn blank(text: &str) -> Self {
        let end = text.len();
        let root = Element {
            kind: Kind::Omitted,
            parent: None,
            key: None,
            entry: end,
            lead: None,
            properties: None,
            content: end,
            end,
        };
        Self {
            text: text.to_owned(),
            body: 0..end,
            elements: vec![root],
            values: String::new(),
            aliases: Vec::new(),
        }
    }

    /// A scalar's value; the text as written for anything else.
    pub(super) fn value(&self, id: Id) -> &str {
        let element = &self[id];
        match &element.kind {
            Kind::Scalar { value, .. } => &self.values[value.clone()],
            _ => &self.text[element.content..element.end],
        }
    }

    /// The name of the anchor that `id` sets or, if it is an alias, uses.
    pub(super) fn anchor(&self, id: Id) -> Option<&str> {
        let element = &self[id];
        let token = match element.kind {
            Kind::Alias(_) => element.content..element.end,
            _ => element.properties.as_ref()?.anchor.clone()?,
        };
        self.text.get(token.start + 1..token.end)
    }

    /// `id`, then each collection around it.
    pub(super) fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The last element inside `id`, or `id` itself if it has none.
    pub(super) fn last_leaf(&self, mut id: Id) -> Id {
        while let Some(&last) = self[id].children().last() {
            id = last;
        }
        id
    }

    /// Whether there is an alias at or inside `id`.
    pub(super) fn has_alias(&self, id: Id) -> bool {
        let first = self.aliases.partition_point(|&alias| alias < id);
        self.aliases
            .get(first)
            .is_some_and(|&alias| alias <= self.last_leaf(id))
    }

    /// Whether `id` is an alias, or takes keys from one.
    pub(super) fn borrows(&self, id: Id) -> bool {
        let is_alias = |id: Id| matches!(self[id].kind, Kind::Alias(_));
        let lends = |&child: &Id| self.is_merge(child) || self[child].key.is_some_and(is_alias);
        is_alias(id) || self[id].children().iter().any(lends)
    }

    pub(super) fn in_flow(&self, id: Id) -> bool {
        self[id]
            .parent
            .is_some_and(|parent| self[parent].form() != Some(Form::Block))
    }
}
