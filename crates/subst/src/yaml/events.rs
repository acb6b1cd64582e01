//! The parser's events, reduced to what substitution needs.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Chomping, ErrorKind, Parser, ScalarKind, Span, StrInput, StructureStyle};

use crate::draft::MARK;
use crate::error::{Cause, Outcome};
use crate::limits::MAX_FILE_DEPTH;

pub(super) enum Event<'a> {
    Document,
    /// The start of a list or a map.
    Open {
        is_map: bool,
    },
    Close,
    Alias,
    Scalar(Scalar<'a>),
    /// Stays the answer once the text is read.
    End,
}

pub(super) struct Scalar<'a> {
    /// With its quotes, but without the header of a block.
    pub(super) range: Range<usize>,
    pub(super) value: Cow<'a, str>,
    pub(super) style: ScalarKind,
    pub(super) block: Option<Block>,
    pub(super) is_key: bool,
    pub(super) in_flow: bool,
    pub(super) has_tag: bool,
}

pub(super) struct Block {
    /// `|` or `>`, and the indicators after it.
    pub(super) header: Range<usize>,
    pub(super) indent: usize,
    pub(super) indent_indicator: Option<usize>,
    pub(super) chomping: Chomping,
}

struct Collection {
    is_map: bool,
    is_flow: bool,
    children: usize,
}

pub(super) struct Events<'a> {
    parser: Parser<'a, StrInput<'a>>,
    open: Vec<Collection>,
    /// The offset of the latest event.
    pub(super) at: usize,
}

impl<'a> Events<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            emit_anchor_events: true,
            flow_nesting_limit: MAX_FILE_DEPTH,
            block_nesting_limit: MAX_FILE_DEPTH,
        };
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            open: Vec::new(),
            at: 0,
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn next(&mut self) -> Outcome<Event<'a>> {
        while let Some(next) = self.parser.next_event() {
            let (event, span) = next.map_err(|error| {
                self.at = error.marker().byte_offset().unwrap_or(self.at);
                match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Cause::FileTooDeep.at(self.at),
                    _ => Cause::Malformed(format!("invalid YAML: {}", error.info())).at(self.at),
                }
            })?;
            self.at = span.byte_range().unwrap_or_default().start;
            if let Some(event) = self.reduce(event, &span)? {
                return Ok(event);
            }
        }
        Ok(Event::End)
    }

    fn reduce(
        &mut self,
        event: granit_parser::Event<'a>,
        span: &Span,
    ) -> Outcome<Option<Event<'a>>> {
        use granit_parser::Event as Raw;
        Ok(Some(match event {
            Raw::DocumentStart { .. } => Event::Document,
            Raw::MappingStart { style, .. } => self.open(true, style),
            Raw::SequenceStart { style, .. } => self.open(false, style),
            Raw::MappingEnd { .. } | Raw::SequenceEnd { .. } => {
                self.open.pop();
                Event::Close
            }
            Raw::Alias { .. } => {
                self.count_child();
                Event::Alias
            }
            Raw::Anchor { name, .. } if name.contains(MARK) => {
                return Err(Cause::Misplaced.at(self.at));
            }
            Raw::Scalar {
                value, style, tag, ..
            } => Event::Scalar(Scalar {
                range: span.byte_range().unwrap_or_default(),
                value,
                style: style.kind(),
                block: style.block_syntax().and_then(|syntax| {
                    Some(Block {
                        header: syntax.header_byte_range(span)?,
                        indent: syntax.content_indent as usize,
                        indent_indicator: syntax.indentation_indicator.map(usize::from),
                        chomping: syntax.chomping,
                    })
                }),
                is_key: self.count_child(),
                in_flow: self.in_flow(),
                has_tag: tag.is_some(),
            }),
            _ => return Ok(None),
        }))
    }

    fn open(&mut self, is_map: bool, style: StructureStyle) -> Event<'a> {
        self.count_child();
        self.open.push(Collection {
            is_map,
            is_flow: style == StructureStyle::Flow || self.in_flow(),
            children: 0,
        });
        Event::Open { is_map }
    }

    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_flow)
    }

    /// Returns whether the new child is a key.
    fn count_child(&mut self) -> bool {
        self.open.last_mut().is_some_and(|parent| {
            parent.children += 1;
            parent.is_map && parent.children % 2 == 1
        })
    }
}
