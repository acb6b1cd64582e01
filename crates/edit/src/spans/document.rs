//! A parsed text, as two trees over the same elements.
//!
//! `parent` and `children` say what the values mean. `host` and `entries` say where they are
//! written. The two differ where a format spreads a value out: the `c` of TOML's `[a]` `b.c = 1` is
//! a child of `b` but an entry of `a`, and the section `[a.d]` is an entry of the root.

use std::ops::Range;

use super::Syntax;
use crate::error::Cause;
use crate::limits::{MAX_BYTES, MAX_DEPTH};
use crate::lines::{BOM, Lines};
use crate::resolve::{Id, Member, Shape, Tree};
use crate::{Data, Entry, Error, Node, Value};

pub(crate) const ROOT: Id = 0;

pub(crate) enum Kind {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List,
    Map,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Scalar,
    /// Reads as a string but is none: a date or an expression.
    Verbatim,
    /// A scalar whose last line can hold nothing else. It may be verbatim too.
    Heredoc {
        verbatim: bool,
    },
    /// Between brackets or braces.
    Flow,
    /// A root with an entry on each line.
    File,
    /// A header and the lines under it.
    Section,
    /// A header and lines between braces.
    Block,
    /// Has no text of its own: it exists because headers name it, or are repeated.
    Implied,
    /// Has no text of its own: it exists because dotted keys in its host name it.
    Dotted,
}

impl Form {
    pub(crate) fn is_written(self) -> bool {
        !matches!(self, Self::Implied | Self::Dotted)
    }

    pub(crate) fn has_header(self) -> bool {
        matches!(self, Self::Section | Self::Block)
    }
}

pub(crate) struct Element {
    pub(crate) kind: Kind,
    pub(crate) form: Form,
    /// Empty in a list.
    pub(crate) key: String,
    /// From the start of the entry to the end of its key, as written.
    pub(crate) head: Range<usize>,
    pub(crate) span: Range<usize>,
    /// The offset past its opening bracket or its header.
    pub(crate) inside: usize,
    pub(crate) parent: Id,
    pub(crate) children: Vec<Id>,
    pub(crate) host: Id,
    /// In the order of the text.
    pub(crate) entries: Vec<Id>,
    pub(crate) depth: usize,
}

impl Element {
    pub(crate) fn new(kind: Kind, form: Form, span: Range<usize>) -> Self {
        Self {
            kind,
            form,
            key: String::new(),
            head: span.start..span.start,
            inside: span.start + 1,
            span,
            parent: ROOT,
            children: Vec::new(),
            host: ROOT,
            entries: Vec::new(),
            depth: 0,
        }
    }

    pub(crate) fn keyed(self, key: impl Into<String>, head: Range<usize>) -> Self {
        let key = key.into();
        Self { key, head, ..self }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map)
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List)
    }
}

pub(crate) struct Document {
    pub(crate) text: String,
    pub(super) elements: Vec<Element>,
}

impl Document {
    pub(super) fn parse(syntax: &dyn Syntax, text: String) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(Cause::TooLarge.into());
        }
        let mut document = Self {
            text: String::new(),
            elements: Vec::new(),
        };
        let content = text.strip_prefix(BOM).unwrap_or(&text);
        syntax.parse(content, text.len() - content.len(), &mut document)?;
        document.text = text;

        let mut written: Vec<Id> = (1..document.elements.len()).collect();
        written.retain(|&id| document[id].form.is_written());
        written.sort_by_key(|&id| document[id].head.start);
        for id in written {
            let host = document[id].host;
            document[host].entries.push(id);
        }
        Ok(document)
    }

    /// Adds a child to `parent`, written in `host`. The first element is the root, which has neither.
    pub(crate) fn push(&mut self, parent: Id, host: Id, mut element: Element) -> Result<Id, Error> {
        let id = self.elements.len();
        if id != ROOT {
            element.depth = self[parent].depth + 1;
            self[parent].children.push(id);
        }
        if element.depth >= MAX_DEPTH && (element.is_map() || element.is_list()) {
            return Err(Cause::TooDeep.at(element.span.start));
        }
        self.elements.push(Element {
            parent,
            host,
            ..element
        });
        Ok(id)
    }

    pub(crate) fn source(&self, id: Id) -> &str {
        &self.text[self[id].span.clone()]
    }

    /// The blanks that open the line on which `id` starts.
    pub(crate) fn indent(&self, id: Id) -> &str {
        let start = self.text.line_start(self[id].head.start);
        &self.text[start..self.text.skip_blanks(start)]
    }

    /// `id` and all that is in it.
    pub(crate) fn subtree(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self[id].children.iter().rev());
            Some(id)
        })
    }

    /// The entries that together spell `id`, none inside another.
    pub(crate) fn pieces(&self, id: Id) -> impl Iterator<Item = Id> {
        self.subtree(id).filter(move |&inner| {
            self[inner].form.is_written() && self[self[inner].host].depth < self[id].depth
        })
    }

    /// The last entry of `host` that spells some of `id`.
    pub(crate) fn last_piece(&self, id: Id, host: Id) -> Option<Id> {
        let pieces = self.pieces(id).filter(|&piece| self[piece].host == host);
        pieces.max_by_key(|&piece| self[piece].head.start)
    }

    /// The entry that is written before `entry` in its host.
    pub(crate) fn previous(&self, entry: Id) -> Option<Id> {
        let entries = &self[self[entry].host].entries;
        let before = entries.partition_point(|&id| self[id].head.start < self[entry].head.start);
        entries[..before].last().copied()
    }

    pub(super) fn node(&self, id: Id) -> Node {
        let children = self[id].children.iter();
        let entry = |&child: &Id| Entry {
            key: self[child].key.clone(),
            key_at: self[child].head.start,
            value: self.node(child),
        };
        let data = match &self[id].kind {
            Kind::Null => Data::Null,
            Kind::Bool(value) => Data::Bool(*value),
            Kind::Number(text) => Data::Number(text.clone()),
            Kind::Text(text) => Data::String(text.clone()),
            Kind::List => Data::List(children.map(|&child| self.node(child)).collect()),
            Kind::Map => Data::Map(children.map(entry).collect()),
        };
        let at = self.offset(id);
        Node { at, data }
    }

    pub(super) fn value(&self, id: Id) -> Value {
        Value::from(&self.node(id))
    }
}

impl std::ops::Index<Id> for Document {
    type Output = Element;

    fn index(&self, id: Id) -> &Element {
        &self.elements[id]
    }
}

impl std::ops::IndexMut<Id> for Document {
    fn index_mut(&mut self, id: Id) -> &mut Element {
        &mut self.elements[id]
    }
}

impl Tree for Document {
    fn root(&self) -> Id {
        ROOT
    }

    fn referent(&self, id: Id) -> Id {
        id
    }

    fn shape(&self, id: Id) -> Shape<'_> {
        let member = |&value: &Id| Member {
            key: &self[value].key,
            key_at: self[value].head.start,
            value,
            lender: None,
        };
        match &self[id].kind {
            Kind::Null => Shape::Null,
            Kind::Bool(value) => Shape::Typed(if *value { "true" } else { "false" }),
            Kind::Number(text) => Shape::Typed(text),
            Kind::Text(text) => Shape::Text(text),
            Kind::List => Shape::List(&self[id].children),
            Kind::Map => Shape::Map(self[id].children.iter().map(member).collect()),
        }
    }

    fn offset(&self, id: Id) -> usize {
        self[id].span.start
    }
}
