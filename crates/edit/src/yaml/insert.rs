//! The cuts that add entries to a collection that has some already.

use super::cursor::{closes_line, comma_after};
use super::document::{Document, Form, Kind};
use super::layout::Layout;
use super::replace::Cuts;
use super::write::{DASH, Writer, flow_entry, new_line};
use crate::Value;
use crate::lines::Lines;
use crate::resolve::Id;

/// A new entry. A list's have no key.
pub(super) struct Addition {
    pub(super) key: Option<String>,
    pub(super) value: Value,
}

/// Adds entries after the value `after`, or at the front.
pub(super) fn insert(
    document: &Document,
    layout: Layout,
    collection: Id,
    after: Option<Id>,
    additions: &[Addition],
) -> Cuts {
    let neighbour = after
        .or(document[collection].children().first().copied())
        .unwrap_or(collection);
    if document[collection].form() == Some(Form::Block) {
        return in_block(document, layout, neighbour, after.is_some(), additions);
    }
    let mut cuts = in_flow(document, neighbour, after.is_some(), additions);
    let pair = &document[collection];
    if pair.form() == Some(Form::Pair) {
        cuts.insert(0, (pair.content..pair.content, "{".to_owned()));
        cuts.push((pair.end..pair.end, "}".to_owned()));
    }
    cuts
}

fn in_block(
    document: &Document,
    layout: Layout,
    neighbour: Id,
    after: bool,
    additions: &[Addition],
) -> Cuts {
    let (text, neighbour) = (document.text.as_str(), &document[neighbour]);
    let column = text.column(neighbour.entry);
    let gap = text.skip_blanks(neighbour.entry + usize::from(neighbour.key.is_none()));
    let dash_width = if closes_line(text, gap) {
        DASH
    } else {
        DASH.max(gap - neighbour.entry)
    };

    let at = if after {
        past_own_comments(text, neighbour.end, column)
    } else {
        neighbour.entry
    };
    let writer = if after {
        Writer::before(text, at, layout)
    } else {
        Writer::before("\n", 0, layout)
    };
    let entries = additions.iter().map(|addition| {
        let entry = match &addition.key {
            Some(key) => writer.entry(key, &addition.value, column),
            None => writer.item(&addition.value, column, dash_width),
        };
        if after {
            new_line(column) + &entry
        } else {
            entry + &new_line(column)
        }
    });
    vec![(at..at, entries.collect())]
}

/// The end of an entry's last line, counting the comments that are indented under it.
fn past_own_comments(text: &str, end: usize, column: usize) -> usize {
    let mut end = text.line_end(end);
    loop {
        let line = text.next_line(end);
        let first = text.skip_blanks(line);
        if first - line <= column || !text[first..].starts_with('#') {
            return end;
        }
        end = text.line_end(first);
    }
}

fn in_flow(document: &Document, neighbour: Id, after: bool, additions: &[Addition]) -> Cuts {
    let (text, element) = (document.text.as_str(), &document[neighbour]);
    let (start, end) = (element.entry, element.end);
    let entries = additions
        .iter()
        .map(|addition| flow_entry(addition.key.as_deref(), &addition.value));
    let own_line = text
        .opens_line(start)
        .then(|| format!("\n{}", &text[text.line_start(start)..start]));
    let separator = format!(",{}", own_line.as_deref().unwrap_or(" "));
    if !after {
        return vec![(
            start..start,
            entries.map(|entry| entry + &separator).collect(),
        )];
    }

    // A comma right after `key:`, `?` or a tag can be taken for part of it.
    let space = if ends_in_indicator(document, neighbour) {
        " "
    } else {
        ""
    };
    let entries = entries.collect::<Vec<_>>().join(&separator);
    let comma = comma_after(text, end);
    let rest = text.skip_blanks(comma.map_or(end, |comma| comma + 1));
    match own_line.filter(|_| text[rest..].starts_with('#')) {
        // The comment stays with the entry that it is about.
        Some(line) => {
            let at = text.line_end(rest);
            match comma {
                Some(_) => vec![(at..at, format!("{line}{entries},"))],
                None => vec![
                    (end..end, format!("{space},")),
                    (at..at, format!("{line}{entries}")),
                ],
            }
        }
        None => vec![(end..end, format!("{space}{separator}{entries}"))],
    }
}

fn ends_in_indicator(document: &Document, id: Id) -> bool {
    let element = &document[id];
    match (&element.kind, element.key) {
        (Kind::Omitted, Some(key)) if element.lead.is_none() => ends_in_indicator(document, key),
        (Kind::Omitted, _) => true,
        _ => {
            element.form() == Some(Form::Pair)
                && element
                    .children()
                    .iter()
                    .any(|&value| ends_in_indicator(document, value))
        }
    }
}
