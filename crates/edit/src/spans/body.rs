//! Adds and removes the entries of a host that has one on each line: a file, a section or a block.

use super::cut::{Cutter, Work};
use super::trivia::{is_blank_line, is_comment_line, line_after, skip_lines, skip_lines_back};
use super::{Document, Form};
use crate::lines::Lines;
use crate::resolve::Id;

pub(super) fn lay_out(cutter: &mut Cutter<'_>, host: Id, work: &Work) {
    let (document, line_break) = (cutter.document, cutter.habits.line_break);
    let (text, element) = (document.text.as_str(), &document[host]);
    if element.form == Form::Block && line_after(text, element.inside).is_none() {
        return cutter.unfold(host, work, |_| "");
    }
    remove(cutter, host, work);

    let mut survivors = element
        .entries
        .iter()
        .filter(|id| !work.removed.contains_key(id));
    let first = survivors.next();
    for (after, mut group) in work.by_survivor(&element.entries) {
        group.sort_by_key(|(new, _)| std::cmp::Reverse(new.rank));
        let mut at = after.map_or_else(|| top(document, host), |id| end_of(document, id));
        let mut follows_header = after.is_some_and(|id| document[id].form == Form::Block);
        for (index, (new, change)) in group.iter().enumerate() {
            if new.spaced && after.is_some() {
                at = past_own_comments(text, at);
            }
            let blank = |wanted| if wanted { line_break } else { "" };
            let above = blank((new.spaced || follows_header) && (after.is_some() || index > 0));
            let precedes_header = first.is_some_and(|&id| document[id].form.has_header());
            let below = blank(after.is_none() && index + 1 == group.len() && precedes_header);
            let indent = new.indent.as_deref().unwrap_or_default();
            let lines = format!("{above}{indent}{}{line_break}{below}", new.text);
            cutter.insert_lines(at, lines, new.rank, *change);
            follows_header = false;
        }
    }
}

/// An entry goes with its lines. One with a header also takes the blank lines that set it off.
fn remove(cutter: &mut Cutter<'_>, host: Id, work: &Work) {
    let document = cutter.document;
    let text = document.text.as_str();
    let (mut floor, mut is_first) = (0, true);
    for entry in &document[host].entries {
        let Some(&change) = work.removed.get(entry) else {
            is_first = false;
            continue;
        };
        let element = &document[*entry];
        if !text.opens_line(element.head.start) {
            cutter.cut(element.head.start..element.span.end, "", change);
            continue;
        }
        let (mut start, mut end) = (
            text.line_start(element.head.start),
            end_of(document, *entry),
        );
        if element.form.has_header() && is_first {
            end = skip_lines(text, end, is_blank_line);
        } else if element.form.has_header() {
            start = skip_lines_back(text, start, is_blank_line).max(floor);
        }
        cutter.remove_lines(start..end, change);
        floor = end;
    }
}

/// The start of the line after `entry`.
fn end_of(document: &Document, entry: Id) -> usize {
    let end = document[entry].span.end;
    line_after(&document.text, end).unwrap_or(end)
}

/// Where a first entry goes: below the comments that open a file, but above those of the next entry.
fn top(document: &Document, host: Id) -> usize {
    let (text, element) = (document.text.as_str(), &document[host]);
    if element.form != Form::File {
        return line_after(text, element.inside).unwrap_or(element.inside);
    }
    let Some(&first) = element.entries.first() else {
        return text.len();
    };
    let line = text.line_start(document[first].head.start);
    let comments = skip_lines_back(text, line, is_comment_line);
    if comments == element.span.start {
        line
    } else {
        comments
    }
}

/// Comments that touch the lines above them and none below belong to those above.
fn past_own_comments(text: &str, at: usize) -> usize {
    let end = skip_lines(text, at, is_comment_line);
    if end == text.len() || is_blank_line(text, end) {
        end
    } else {
        at
    }
}
