//! Turns the parser's events into [`Document`]s, one at a time, and enforces the limits.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{
    Chomping, ErrorKind, Event, Parser, ScanError, Span, StrInput, StructureStyle,
};

use super::cursor::{block_scalar_end, body_start, comma_after, is_indicator, next_token};
use super::document::{BlockScalar, Collection, Document, Element, Form, Kind, Properties, Tag};
use crate::Error;
use crate::error::Cause;
use crate::limits::{BYTES_PER_NODE, MAX_ALIASED_NODES, MAX_BYTES, MAX_DEPTH};
use crate::lines::Lines;
use crate::resolve::Id;

/// Hands each document to `receive`, with the offset of its text in `source`. Returns how many
/// nodes their aliases expand to.
pub(super) fn each_document(
    source: &str,
    mut receive: impl FnMut(usize, Document),
) -> Result<usize, Error> {
    if source.len() > MAX_BYTES {
        return Err(Cause::TooLarge.into());
    }
    let options = granit_parser::options! {
        emit_comments: false,
        emit_anchor_events: true,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
    };
    let mut stream = Stream {
        parser: Parser::new_from_str_with_options(source, options),
        source,
        aliased: 0,
    };
    stream
        .documents(&mut receive)
        .map_err(|error| error.located(source, 0))?;
    Ok(stream.aliased)
}

struct Stream<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a str,
    /// How many nodes the aliases so far expand to.
    aliased: usize,
}

impl<'a> Stream<'a> {
    fn documents(&mut self, receive: &mut impl FnMut(usize, Document)) -> Result<(), Error> {
        let source = self.source;
        let _stream_start = self.next()?;
        let mut opening = self.next()?;
        let (mut start, mut capacity) = (0, 0);
        while let (Event::DocumentStart { explicit, .. }, span) = opening {
            let text = &source[start..];
            let lead = explicit.then(|| range(&span).end - start);
            let body_start = body_start(text, lead);
            let mut builder = Builder {
                stream: self,
                start,
                text,
                cursor: lead.unwrap_or(body_start),
                elements: Vec::with_capacity(capacity),
                values: String::new(),
                aliases: Vec::new(),
                anchors: HashMap::new(),
            };
            builder.root(lead)?;
            let Builder {
                elements,
                values,
                aliases,
                ..
            } = builder;

            let (closing, closing_span) = self.next()?;
            let end_marker = matches!(closing, Event::DocumentEnd { explicit: true, .. })
                .then(|| range(&closing_span).start);
            opening = self.next()?;
            let end = match (&opening, end_marker) {
                ((Event::DocumentStart { .. }, _), Some(marker)) => source.next_line(marker),
                ((Event::DocumentStart { .. }, next), None) => source.line_start(range(next).start),
                _ => source.len(),
            };
            let body = body_start..end_marker.unwrap_or(end) - start;
            capacity = elements.len();
            receive(
                start,
                Document {
                    text: source[start..end].to_owned(),
                    body,
                    elements,
                    values,
                    aliases,
                },
            );
            start = end;
        }
        Ok(())
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Error> {
        match self.parser.next_event() {
            Some(event) => event.map_err(|error| scan_error(&error, self.source)),
            None => Err(syntax("the text ends too early".to_owned()).at(self.source.len())),
        }
    }
}

fn range(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

fn syntax(reason: String) -> Cause {
    Cause::Syntax {
        format: "YAML",
        reason,
    }
}

fn scan_error(error: &ScanError, source: &str) -> Error {
    let cause = match error.kind() {
        ErrorKind::RecursionLimitExceeded => Cause::TooDeep,
        ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar => syntax("a tab cannot indent; use spaces".to_owned()),
        _ => syntax(error.info()),
    };
    match error.marker().byte_offset() {
        // The parser marks the value on the line before.
        Some(offset) if matches!(error.kind(), ErrorKind::TabInPlainScalar) => {
            cause.at(next_indenting_tab(source, offset).unwrap_or(offset))
        }
        Some(offset) => cause.at(offset),
        None => cause.into(),
    }
}

fn next_indenting_tab(source: &str, from: usize) -> Option<usize> {
    let tabs = source.get(from..)?.match_indices('\t');
    let mut places = tabs.map(|(at, _)| from + at);
    places.find(|&at| source[..at].trim_end_matches(' ').ends_with(['\n', '\r']))
}

/// How large a value is once its aliases are expanded.
#[derive(Clone, Copy)]
struct Size {
    nodes: usize,
    depth: usize,
}

/// The part of an [`Element`] that its surroundings decide.
#[derive(Clone, Copy)]
struct Slot {
    parent: Option<Id>,
    key: Option<Id>,
    entry: usize,
    lead: Option<usize>,
    depth: usize,
}

struct Builder<'a, 's> {
    stream: &'s mut Stream<'a>,
    /// The offset of `text` in the source.
    start: usize,
    text: &'a str,
    /// Just past the last token that is accounted for.
    cursor: usize,
    elements: Vec<Element>,
    values: String,
    aliases: Vec<Id>,
    /// Finished values only, so an alias that finds nothing here is inside its own anchor.
    anchors: HashMap<usize, (Id, Size)>,
}

impl Builder<'_, '_> {
    fn root(&mut self, lead: Option<usize>) -> Result<(), Error> {
        let (event, span) = self.stream.next()?;
        let entry = next_token(self.text, self.cursor);
        self.element(
            &event,
            &span,
            Slot {
                parent: None,
                key: None,
                entry,
                lead,
                depth: 0,
            },
        )?;
        Ok(())
    }

    fn element(&mut self, event: &Event<'_>, span: &Span, slot: Slot) -> Result<(Id, Size), Error> {
        let id = self.elements.len();
        let properties = self.properties(event, span)?;
        let Slot {
            parent,
            key,
            entry,
            lead,
            depth,
        } = slot;
        let (content, end) = (self.cursor, self.cursor);
        self.elements.push(Element {
            kind: Kind::Omitted,
            parent,
            key,
            entry,
            lead,
            properties,
            content,
            end,
        });

        let size = match event {
            Event::Alias { anchor_id, .. } => self.alias(id, *anchor_id, span)?,
            Event::SequenceStart { style, .. } => {
                self.collection(id, false, *style, span, depth + 1)?
            }
            Event::MappingStart { style, .. } => {
                self.collection(id, true, *style, span, depth + 1)?
            }
            _ => self.scalar(id, event, span),
        };
        if depth + size.depth > MAX_DEPTH {
            return Err(Cause::TooDeep.at(range(span).start));
        }
        self.elements[id].end = self.cursor;
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(anchor, (id, size));
        }
        Ok((id, size))
    }

    fn properties(
        &mut self,
        event: &Event<'_>,
        span: &Span,
    ) -> Result<Option<Box<Properties>>, Error> {
        let anchor_span = event.anchor_id().map(|_| self.stream.next()).transpose()?;
        let anchor = anchor_span.map(|(_, span)| self.local(&span));
        let tag = event
            .tag()
            .zip(span.tag_span())
            .map(|(tag, span)| (classify(tag), self.local(&span)));
        let ends = anchor
            .iter()
            .chain(tag.iter().map(|(_, range)| range))
            .map(|range| range.end);
        let Some(end) = ends.max() else {
            return Ok(None);
        };
        self.cursor = end;
        Ok(Some(Box::new(Properties { anchor, tag, end })))
    }

    fn scalar(&mut self, id: Id, event: &Event<'_>, span: &Span) -> Size {
        let Some((value, style)) = event.scalar().filter(|(_, style)| !style.is_omitted()) else {
            return Size { nodes: 1, depth: 0 };
        };
        let mut extent = self.local(span);
        let block = style.block_syntax().map(|syntax| {
            extent.start = next_token(self.text, self.cursor);
            let block = BlockScalar {
                header_end: extent.start + syntax.header_len(),
                indent: syntax.content_indent as usize,
                keeps_blank_lines: syntax.chomping == Chomping::Keep,
            };
            extent.end = block_scalar_end(self.text, &block, extent.end);
            Box::new(block)
        });
        let stored = self.values.len()..self.values.len() + value.len();
        self.values.push_str(value);
        self.elements[id].kind = Kind::Scalar {
            value: stored,
            style: style.kind(),
            block,
        };
        (self.elements[id].content, self.cursor) = (extent.start, extent.end);
        Size {
            nodes: 1 + value.len() / BYTES_PER_NODE,
            depth: 0,
        }
    }

    fn alias(&mut self, id: Id, anchor: usize, span: &Span) -> Result<Size, Error> {
        let token = self.local(span);
        let Some(&(target, size)) = self.anchors.get(&anchor) else {
            return Err(Cause::RecursiveAlias(self.text[token].to_owned()).at(range(span).start));
        };
        self.stream.aliased += size.nodes;
        if self.stream.aliased > MAX_ALIASED_NODES {
            return Err(Cause::TooManyAliases.at(range(span).start));
        }
        self.aliases.push(id);
        self.elements[id].kind = Kind::Alias(target);
        (self.elements[id].content, self.cursor) = (token.start, token.end);
        Ok(size)
    }

    fn collection(
        &mut self,
        id: Id,
        is_map: bool,
        style: StructureStyle,
        span: &Span,
        depth: usize,
    ) -> Result<Size, Error> {
        if depth > MAX_DEPTH {
            return Err(Cause::TooDeep.at(range(span).start));
        }
        let opening = self.local(span);
        let form = match (style, is_map, self.text.get(opening.clone())) {
            (StructureStyle::Block, ..) => Form::Block,
            (_, true, Some("{")) | (_, false, _) => Form::Flow,
            _ => Form::Pair,
        };
        self.elements[id].content = next_token(self.text, self.cursor);
        if form == Form::Flow {
            self.cursor = opening.end;
        }

        let mut size = Size { nodes: 1, depth: 1 };
        let mut count = |(id, inner): (Id, Size)| {
            size = Size {
                nodes: size.nodes + inner.nodes,
                depth: size.depth.max(inner.depth + 1),
            };
            id
        };
        let mut children = Vec::new();
        loop {
            let (mut event, mut span) = self.stream.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                if form == Form::Flow {
                    self.cursor = self.local(&span).end;
                }
                break;
            }
            let mut slot = self.open_entry(id, is_map, form, depth);
            if is_map {
                let explicit = self.cursor > slot.entry;
                slot.key = Some(count(self.element(&event, &span, slot)?));
                slot.lead = self.colon(slot.entry, explicit && form == Form::Block);
                (event, span) = self.stream.next()?;
            }
            children.push(count(self.element(&event, &span, slot)?));
        }
        self.elements[id].kind = Kind::Collection(Collection {
            is_map,
            form,
            children,
        });
        Ok(size)
    }

    /// Moves to the next entry of a collection, and past its `-` or `?`.
    fn open_entry(&mut self, parent: Id, is_map: bool, form: Form, depth: usize) -> Slot {
        let comma = (form == Form::Flow)
            .then(|| comma_after(self.text, self.cursor))
            .flatten();
        let entry = next_token(self.text, comma.map_or(self.cursor, |comma| comma + 1));
        let dashed = !is_map && form == Form::Block && self.text[entry..].starts_with('-');
        self.cursor =
            entry + usize::from(dashed || (is_map && is_indicator(self.text, entry, "?")));
        Slot {
            parent: Some(parent),
            key: None,
            entry,
            lead: dashed.then_some(self.cursor),
            depth,
        }
    }

    /// Moves past the `:` after a key. After `? key` in a block it is optional, and one in another
    /// column belongs to an outer map.
    fn colon(&mut self, entry: usize, explicit_block_key: bool) -> Option<usize> {
        let at = next_token(self.text, self.cursor);
        if !self.text[at..].starts_with(':') {
            return None;
        }
        let text = self.text;
        if explicit_block_key
            && (!is_indicator(text, at, ":") || text.column(at) < text.column(entry))
        {
            return None;
        }
        self.cursor = at + 1;
        Some(self.cursor)
    }

    fn local(&self, span: &Span) -> Range<usize> {
        let range = range(span);
        range.start.saturating_sub(self.start)..range.end.saturating_sub(self.start)
    }
}

fn classify(tag: &granit_parser::Tag) -> Tag {
    if matches!(tag.parts(), ("", "!") | ("!", "")) {
        return Tag::Str;
    }
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("null") => Tag::Null,
        Some("bool") => Tag::Bool,
        Some("int") => Tag::Int,
        Some("float") => Tag::Float,
        Some("str" | "binary" | "timestamp") => Tag::Str,
        Some("seq" | "omap" | "pairs") => Tag::List,
        Some("map" | "set") => Tag::Map,
        _ => Tag::Other,
    }
}
