//! The bytes that go when entries leave a collection that keeps at least one.
//!
//! An entry takes its own lines with it, and the comments on them. Comments above it stay.

use std::collections::HashSet;
use std::ops::Range;

use super::cursor::{closes_line, comma_after};
use super::document::{Document, Form};
use crate::lines::{BREAKS, Lines};
use crate::resolve::Id;

/// The ranges to cut, in order and without overlap, each with the value that it belongs to.
pub(super) fn remove(
    document: &Document,
    collection: Id,
    doomed: &HashSet<Id>,
) -> Vec<(Id, Range<usize>)> {
    let children = document[collection].children();
    let stays = |child| !doomed.contains(child);
    let removal = Removal {
        document,
        text: &document.text,
        children,
        first_kept: children.iter().position(stays).unwrap_or(0),
        last_kept: children.iter().rposition(stays).unwrap_or(0),
    };
    let is_block = document[collection].form() == Some(Form::Block);
    let closes_up = is_block && removal.closes_up();

    let mut ranges = Vec::new();
    let (mut covered, mut previous) = (
        0,
        document[children[0]]
            .key
            .unwrap_or(children[0])
            .checked_sub(1),
    );
    for (position, &child) in children.iter().enumerate() {
        if !doomed.contains(&child) {
            previous = Some(document.last_leaf(child));
            continue;
        }
        let (comma, entry) = match is_block {
            true if closes_up && position < removal.first_kept => (
                None,
                document[child].entry..document[children[position + 1]].entry,
            ),
            true => (None, removal.block_entry(position, previous)),
            false => removal.flow_entry(position),
        };
        for range in comma.into_iter().chain([entry]) {
            if range.end > covered {
                ranges.push((child, range.start.max(covered)..range.end));
                covered = range.end;
            }
        }
    }
    ranges
}

/// Whether the entries for which `goes` holds leave the same bytes in whatever order they go.
pub(super) fn is_regular(document: &Document, collection: Id, goes: impl Fn(Id) -> bool) -> bool {
    let (text, element) = (document.text.as_str(), &document[collection]);
    let children = element.children();
    let gap = |pair: &[Id]| &text[document[pair[0]].end..document[pair[1]].entry];
    let (first, last) = (children[0], children[children.len() - 1]);
    let before = &text[element.lead.unwrap_or(element.content)..document[first].entry];
    let after = &text[document[last].end..text.line_end(element.end)];
    let is_bare = || !before.contains('#') && !after.contains('#');

    if element.form() == Some(Form::Block) {
        let leading = children.iter().take_while(|&&child| goes(child)).count();
        let is_tight = |pair: &[Id]| {
            let next = text.next_line(document[pair[0]].end);
            !gap(pair).contains('#') && next == text.line_start(document[pair[1]].entry)
        };
        return match children.get(..=leading) {
            None => is_bare() && children.windows(2).all(is_tight),
            Some(_) if text.opens_line(document[first].entry) => true,
            Some(moving_up) => moving_up.windows(2).all(is_tight),
        };
    }
    let inside_end = &text[document[last].end..element.end];
    let separator = children.get(..2).map_or("", gap);
    let (opens, closes) = (
        text.opens_line(document[first].entry),
        inside_end.contains(BREAKS),
    );
    let is_even = match separator.matches('\n').count() {
        0 => !opens && !closes && !separator.contains(BREAKS),
        1 => opens && closes,
        _ => false,
    };
    is_even
        && separator.starts_with(',')
        && !separator.contains('#')
        && !inside_end.contains('#')
        && children.windows(2).all(|pair| gap(pair) == separator)
        && (!before.contains('#') || !children.iter().all(|&child| goes(child)))
}

/// What stands around some entries that go, as far as it lets one removal change another.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    block_scalar: bool,
    /// Lines that a block scalar would take for its own, or an end without the break that it needs.
    loose_end: bool,
    mixed_breaks: bool,
}

impl Surroundings {
    pub(super) fn with(mut self, document: &Document, id: Id) -> Self {
        let (text, element) = (document.text.as_str(), &document[id]);
        if document.in_flow(id) {
            return self;
        }
        let previous = element.key.unwrap_or(id).saturating_sub(1);
        for neighbour in [previous, document.last_leaf(id)] {
            if let Some(block) = document[neighbour].block_scalar() {
                self.block_scalar = true;
                self.loose_end |= block.keeps_blank_lines;
            }
        }
        let end = text.line_end(element.end);
        let least_indent = text.column(element.entry) + 1;
        self.loose_end |=
            end == text.len() || past_swallowed_lines(text, end, least_indent, false) > end;
        self.mixed_breaks |= end < text.len()
            && text.line_start(element.entry) > 0
            && text.break_at(end) != text.break_at(text.previous_line_end(element.entry));
        self
    }

    pub(super) fn make_order_matter(self) -> bool {
        self.mixed_breaks || (self.block_scalar && self.loose_end)
    }
}

struct Removal<'a> {
    document: &'a Document,
    text: &'a str,
    children: &'a [Id],
    first_kept: usize,
    last_kept: usize,
}

impl Removal<'_> {
    /// Whether the first entry stands after a dash, and the first that stays can move up to it.
    fn closes_up(&self) -> bool {
        let element = |position: usize| &self.document[self.children[position]];
        let comment_follows = |position| {
            self.text[self.text.line_end(element(position).end)..element(position + 1).entry]
                .contains('#')
        };
        !self.text.opens_line(element(0).entry) && !(0..self.first_kept).any(comment_follows)
    }

    /// `previous` is the last element before the entry that stays.
    fn block_entry(&self, position: usize, previous: Option<Id>) -> Range<usize> {
        let (text, element) = (self.text, &self.document[self.children[position]]);
        let mut end = text.line_end(element.end);
        if !text.opens_line(element.entry) {
            return text.skip_blanks_back(element.entry)..end;
        }
        let block = previous.and_then(|previous| self.document[previous].block_scalar());
        if let Some(block) = block {
            end = past_swallowed_lines(text, end, block.indent, block.keeps_blank_lines);
        }
        // At the end of a collection the line break before the entry goes, not the one after it.
        // That keeps a missing final newline missing, and leaves room to add entries further out.
        let break_before = text.previous_line_end(element.entry);
        let interchangeable = match text.break_at(end) {
            "" => block.is_none(),
            after => after == text.break_at(break_before),
        };
        if position > self.last_kept && interchangeable {
            break_before..end
        } else {
            text.line_start(element.entry)..text.next_line(end)
        }
    }

    /// The entry, and apart from it the comma before it, where that is the one to go.
    fn flow_entry(&self, position: usize) -> (Option<Range<usize>>, Range<usize>) {
        let text = self.text;
        let comma_of =
            |position: usize| comma_after(text, self.document[self.children[position]].end);
        let element = &self.document[self.children[position]];
        let past_comma = comma_of(position).map_or(element.end, |comma| comma + 1);
        let whole_lines = (text.opens_line(element.entry) && closes_line(text, past_comma))
            .then(|| text.line_start(element.entry)..text.next_line(past_comma));

        let ends_without_comma =
            position > self.last_kept && comma_of(self.children.len() - 1).is_none();
        let Some(comma) = ends_without_comma.then(|| comma_of(position - 1)).flatten() else {
            let last_on_line =
                text[text.skip_blanks(past_comma)..].starts_with(BREAKS) && position > 0;
            let start = if last_on_line {
                text.skip_blanks_back(element.entry)
            } else {
                element.entry
            };
            let before_comment = text[text.skip_blanks(past_comma)..].starts_with('#')
                && text.skip_blanks_back(start) == start;
            return (
                None,
                whole_lines.unwrap_or(
                    start..if before_comment {
                        past_comma
                    } else {
                        text.skip_blanks(past_comma)
                    },
                ),
            );
        };
        match whole_lines {
            None if !text[comma..element.entry].contains('#') => (None, comma..element.end),
            lines => (
                Some(comma..comma + 1),
                lines.unwrap_or(element.entry..element.end),
            ),
        }
    }
}

/// Moves `end`, the end of a line, past the lines that a block scalar above would take for its own.
fn past_swallowed_lines(
    text: &str,
    mut end: usize,
    indent: usize,
    keeps_blank_lines: bool,
) -> usize {
    let mut line = text.next_line(end);
    while line < text.len() {
        let (first, line_end) = (text.skip_blanks(line), text.line_end(line));
        let has_tab = text[line..first].contains('\t');
        if first == line_end {
            if keeps_blank_lines || has_tab || first - line > indent {
                end = line_end;
            }
        } else if text[first..].starts_with('#') && (has_tab || first - line >= indent) {
            end = line_end;
        } else {
            break;
        }
        line = text.next_line(line_end);
    }
    end
}
