//! The cuts that put a new value in the place of an old one.
//!
//! The key, the anchor and the comment on the value's first line stay. So new text that takes
//! several lines goes in as two pieces, one on each side of that comment.

use std::ops::Range;

use granit_parser::ScalarKind;

use super::document::{Document, Element, Form, Kind, Tag};
use super::layout::Layout;
use super::schema::{Type, core_type};
use super::write::{DASH, Writer, is_block, new_line, one_line};
use crate::Value;
use crate::lines::{BOM, BREAKS, Lines};
use crate::resolve::Id;

pub(super) type Cuts = Vec<(Range<usize>, String)>;

pub(super) fn replace(document: &Document, layout: Layout, id: Id, value: &Value) -> Cuts {
    let old = &document[id];
    let lead = old
        .properties
        .as_ref()
        .map(|properties| properties.end)
        .or(old.lead);
    let site = Site {
        document,
        text: &document.text,
        layout,
        old,
        lead,
        value,
    };
    let mut cuts = match lead {
        _ if document.in_flow(id) => site.in_flow(),
        _ if old.parent.is_none()
            && old.properties.is_none()
            && matches!(old.kind, Kind::Omitted) =>
        {
            site.empty_document()
        }
        None if old.key.is_some() => site.key_without_colon(),
        _ if old.form() == Some(Form::Block) => site.block_collection(),
        _ => site.inline(),
    };
    if let Some((_, range)) = old.tag().filter(|(tag, _)| !tag_suits(*tag, value)) {
        let blanks = site.text.skip_blanks_back(range.start);
        let after = site.text.skip_blanks(range.end);
        let blanks_after_are_free =
            after > range.end && cuts.iter().all(|(cut, _)| cut.start >= after);
        cuts.push((
            if blanks_after_are_free {
                range.start..after
            } else {
                blanks..range.end
            },
            String::new(),
        ));
    }
    cuts
}

/// Whether a tag can stay on the new value. A standard tag of another type would falsify it.
pub(super) fn tag_suits(tag: Tag, value: &Value) -> bool {
    match (tag, value) {
        (Tag::Int, Value::Number(text)) => core_type(text) == Type::Int,
        _ => matches!(
            (tag, value),
            (Tag::Other, _)
                | (Tag::Null, Value::Null)
                | (Tag::Bool, Value::Bool(_))
                | (Tag::Float, Value::Number(_))
                | (Tag::Str, Value::String(_))
                | (Tag::List, Value::List(_))
                | (Tag::Map, Value::Map(_))
        ),
    }
}

struct Site<'a> {
    document: &'a Document,
    text: &'a str,
    layout: Layout,
    old: &'a Element,
    /// Just past the last indicator, anchor or tag before the old value.
    lead: Option<usize>,
    value: &'a Value,
}

impl Site<'_> {
    fn in_flow(&self) -> Cuts {
        let old = self.old;
        let before = match (&old.kind, old.key.map(|key| &self.document[key].kind)) {
            (Kind::Omitted, Some(Kind::Alias(_) | Kind::Omitted)) if old.lead.is_none() => " : ",
            (Kind::Omitted, Some(_)) if old.lead.is_none() => ": ",
            (Kind::Omitted, _) => " ",
            _ => "",
        };
        vec![(
            old.content..old.end,
            format!("{before}{}", one_line(self.value, self.style(), true)),
        )]
    }

    /// The value goes after whatever comments the document has.
    fn empty_document(&self) -> Cuts {
        let at = self.document.body.end;
        let before = self.text[..at].trim_end_matches(BOM);
        let new = if before.is_empty() || before.ends_with(BREAKS) {
            Writer::before("\n", 0, self.layout).in_place(self.value, 0) + "\n"
        } else {
            Writer::before(self.text, at, self.layout).below(self.value, 0)
        };
        vec![(at..at, new)]
    }

    /// `? key`, with no value at all.
    fn key_without_colon(&self) -> Cuts {
        let (at, column) = (self.line_end(), self.entry_column());
        vec![(
            at..at,
            format!(
                "{}:{}",
                new_line(column),
                self.writer().after_colon(self.value, column)
            ),
        )]
    }

    /// The comment on the last line goes too, since it belongs to the last entry.
    fn block_collection(&self) -> Cuts {
        let (content, end) = (self.old.content, self.line_end());
        let scalar = || one_line(self.value, ScalarKind::Plain, false);
        let Some(lead) = self
            .lead
            .filter(|_| self.old.parent.is_some() && self.text.opens_line(content))
        else {
            let new = if is_block(self.value) {
                self.writer()
                    .in_place(self.value, self.text.column(content))
            } else {
                scalar()
            };
            return vec![(content..end, new)];
        };
        let lines = self.text.previous_line_end(content)..end;
        if is_block(self.value) {
            vec![(lines, self.below())]
        } else {
            vec![
                (lead..lead, format!(" {}", scalar())),
                (lines, String::new()),
            ]
        }
    }

    /// A scalar, an alias, a flow collection or nothing.
    fn inline(&self) -> Cuts {
        let (old, text) = (self.old, self.text);
        let omitted = matches!(old.kind, Kind::Omitted);
        let mut head = old.content..old.block_scalar().map_or(old.end, |block| block.header_end);
        let stays_flow = !old.children().is_empty();
        let space = if omitted { " " } else { "" };

        let new = if !is_block(self.value) || stays_flow {
            let indent = match old.block_scalar() {
                Some(block) if old.end > block.header_end => block.indent.max(1),
                _ => {
                    self.entry_column()
                        + if old.key.is_some() {
                            self.layout.map_indent()
                        } else {
                            DASH
                        }
                }
            };
            format!(
                "{space}{}",
                self.writer().scalar(self.value, self.style(), indent)
            )
        } else if self.can_start_block() {
            format!(
                "{space}{}",
                self.writer()
                    .in_place(self.value, text.column(old.content) + space.len())
            )
        } else {
            head.start = self.lead.unwrap_or(head.start);
            self.below()
        };
        // A lone space after `key:` becomes the one before the value, instead of trailing it.
        if omitted && self.line_end() == head.end + 1 {
            head.end += 1;
        }
        let (first_line, rest) = new.split_at(new.find('\n').unwrap_or(new.len()));
        let tail = text.line_end(head.end)..self.line_end();
        vec![(head, first_line.to_owned()), (tail, rest.to_owned())]
    }

    /// Whether a block collection may begin where the old value does.
    fn can_start_block(&self) -> bool {
        let (old, text) = (self.old, self.text);
        let after_dash = old.parent.is_some() && old.key.is_none() && old.properties.is_none();
        let after_tab = text[text.skip_blanks_back(old.content)..old.content].contains('\t');
        let indented = old.parent.is_none() || text.column(old.content) > self.entry_column();
        (after_dash || text.opens_line(old.content)) && indented && !after_tab
    }

    fn below(&self) -> String {
        match (self.old.parent, self.old.key) {
            (None, _) => self.writer().below(self.value, 0),
            (_, None) => self.writer().below(self.value, self.entry_column() + DASH),
            _ => self.writer().after_colon(self.value, self.entry_column()),
        }
    }

    fn writer(&self) -> Writer {
        Writer::before(self.text, self.line_end(), self.layout)
    }

    fn style(&self) -> ScalarKind {
        self.old.style().unwrap_or(ScalarKind::Plain)
    }

    fn entry_column(&self) -> usize {
        self.old
            .parent
            .map_or(0, |_| self.text.column(self.old.entry))
    }

    fn line_end(&self) -> usize {
        self.text.line_end(self.old.end)
    }
}
