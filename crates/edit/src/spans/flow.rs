//! Adds and removes entries between brackets or braces.
//!
//! Afterwards a comma follows every entry but the last, and the last too if it did before. An entry
//! on lines of its own comes and goes with those lines, so that comments stay with their entries.

use std::ops::Range;

use super::cut::{Cutter, Work};
use super::trivia::{comma_after, line_after};
use super::{Document, Form, Insertion, Spelling};
use crate::lines::{BREAKS, Lines};
use crate::resolve::Id;

/// The lines of `entry`, if they hold nothing else but its comma and comments.
pub(super) fn own_lines(document: &Document, entry: Id) -> Option<Range<usize>> {
    let (text, element) = (document.text.as_str(), &document[entry]);
    if !text.opens_line(element.head.start) {
        return None;
    }
    let end = comma_after(text, element.span.end).map_or(element.span.end, |comma| comma + 1);
    Some(text.line_start(element.head.start)..line_after(text, end)?)
}

pub(super) fn lay_out(cutter: &mut Cutter<'_>, spelling: &Spelling, host: Id, work: &Work) {
    let document = cutter.document;
    let (text, element) = (document.text.as_str(), &document[host]);
    let comma = |&entry: &Id| comma_after(text, document[entry].span.end);
    let (usual, usually_trailing) = spelling.commas(element.is_map());
    let separated = &element.entries[..element.entries.len().saturating_sub(1)];
    let has_commas = element.entries.first().and_then(comma).is_some()
        && separated.iter().all(|entry| comma(entry).is_some());
    let mut flow = Flow {
        needs_commas: usual,
        commas: usual || has_commas,
        trailing: element
            .entries
            .last()
            .map_or(usually_trailing, |last| comma(last).is_some()),
        cutter,
        work,
        host,
    };
    let last_survivor = element
        .entries
        .iter()
        .rfind(|id| !work.removed.contains_key(id));
    if last_survivor.is_none() && work.inserted.is_empty() && flow.empty() {
        return;
    }

    let mut groups = work.by_survivor(&element.entries);
    if let Some(group) = groups.remove(&None) {
        flow.insert_first(&group, spelling, last_survivor.is_some());
    }
    let mut floor = element.inside;
    for entry in &element.entries {
        floor = match work.removed.get(entry) {
            Some(&change) => flow.remove(*entry, floor, change),
            None => {
                let group = groups.remove(&Some(*entry)).unwrap_or_default();
                flow.keep(*entry, &group, last_survivor != Some(entry))
            }
        };
    }
}

struct Flow<'c, 'a> {
    cutter: &'c mut Cutter<'a>,
    work: &'c Work,
    host: Id,
    /// Whether a line break alone cannot part two entries.
    needs_commas: bool,
    /// Whether lines end in a comma, needed or not.
    commas: bool,
    /// Whether the last entry has one too.
    trailing: bool,
}

type Group<'w> = [&'w (Insertion, usize)];

impl Flow<'_, '_> {
    /// Closes up the brackets, unless comments that belong to no entry lie between them.
    fn empty(&mut self) -> bool {
        let document = self.cutter.document;
        let element = &document[self.host];
        let close = element.span.end - 1;
        let is_bare = |gap: Range<usize>| {
            let mut gap = document.text[gap].chars();
            gap.all(|character| character == ',' || character.is_whitespace())
        };
        let (mut cuts, mut start) = (Vec::new(), element.inside);
        for entry in &element.entries {
            let end = own_lines(document, *entry).map_or(document[*entry].span.end, |own| own.end);
            if !is_bare(start..document[*entry].head.start) {
                return false;
            }
            cuts.push((start..end, self.work.removed[entry]));
            start = end;
        }
        match cuts.last_mut() {
            Some((last, _)) if is_bare(start..close) => last.end = close,
            _ => return false,
        }
        for (range, change) in cuts {
            self.cutter.cut(range, "", change);
        }
        true
    }

    fn insert_first(&mut self, group: &Group<'_>, spelling: &Spelling, followed: bool) {
        let document = self.cutter.document;
        let (text, element) = (document.text.as_str(), &document[self.host]);
        if let Some(line) = line_after(text, element.inside) {
            return self.insert_lines(line, group, followed);
        }
        let is_empty = element.entries.is_empty();
        if is_empty && group.iter().any(|(new, _)| new.indent.is_some()) {
            let (commas, trailing) = (self.commas, self.trailing);
            let needs_comma = |index| commas && (trailing || index + 1 < group.len());
            let ending = |index| if needs_comma(index) { "," } else { "" };
            return self.cutter.unfold(self.host, self.work, ending);
        }
        let is_tight = is_empty && element.is_map() && element.span.len() == "{}".len();
        let padding = if is_tight { spelling.padding } else { "" };
        let separator = self.cutter.habits.tightened(", ");
        let at = text.skip_blanks(element.inside);
        for (index, (new, change)) in group.iter().enumerate() {
            let before = if index == 0 { padding } else { "" };
            let is_last = index + 1 == group.len() && !followed;
            let after = if is_last { padding } else { separator };
            let entry = format!("{before}{}{after}", new.text);
            self.cutter.cut(at..at, entry, *change);
        }
    }

    fn insert_lines(&mut self, at: usize, group: &Group<'_>, followed: bool) {
        let line_break = self.cutter.habits.line_break;
        for (index, (new, change)) in group.iter().enumerate() {
            let needs_comma = followed || self.trailing || index + 1 < group.len();
            let comma = if self.commas && needs_comma { "," } else { "" };
            let indent = new.indent.as_deref().unwrap_or_default();
            let line = format!("{indent}{}{comma}{line_break}", new.text);
            self.cutter.insert_lines(at, line, 0, *change);
        }
    }

    /// Adds `group` after an entry that stays, and mends its comma. Returns where its cuts end.
    fn keep(&mut self, entry: Id, group: &Group<'_>, followed: bool) -> usize {
        let (document, habits) = (self.cutter.document, self.cutter.habits);
        let (text, end) = (document.text.as_str(), document[entry].span.end);
        let comma = comma_after(text, end);
        let is_heredoc = matches!(document[entry].form, Form::Heredoc { .. });
        let own_line = if is_heredoc { habits.line_break } else { "" };
        let takes_comma = self.needs_commas || !is_heredoc;
        let separator = if takes_comma {
            habits.tightened(", ")
        } else {
            ""
        };
        match own_lines(document, entry).zip(group.first()) {
            Some((lines, (_, change))) => {
                if self.commas && comma.is_none() && takes_comma {
                    self.cutter.cut(end..end, format!("{own_line},"), *change);
                }
                self.insert_lines(lines.end, group, followed);
                return lines.end;
            }
            None => {
                for (new, change) in group {
                    let entry = format!("{own_line}{separator}{}", new.text);
                    self.cutter.cut(end..end, entry, *change);
                }
            }
        }
        match comma {
            Some(comma) if !followed && !self.trailing => {
                let blanks = text.skip_blanks(comma + 1);
                let precedes_comment = text[blanks..].starts_with(['#', '/']);
                let end = if precedes_comment { comma + 1 } else { blanks };
                self.cutter.cut(comma..end, "", self.work.first_change());
                end
            }
            _ => end,
        }
    }

    /// Cuts nothing before `floor`, and returns where its cuts end.
    fn remove(&mut self, entry: Id, floor: usize, change: usize) -> usize {
        let document = self.cutter.document;
        let (text, element) = (document.text.as_str(), &document[entry]);
        if let Some(lines) = own_lines(document, entry) {
            self.cutter.remove_lines(lines.clone(), change);
            return lines.end;
        }
        let (mut start, mut end) = (element.head.start, element.span.end);
        if let Some(comma) = comma_after(text, end) {
            if comma > text.skip_blanks(end) {
                self.cutter.cut(start..end, "", change);
                start = comma;
            }
            end = text.skip_blanks(comma + 1);
        }
        if text[end..].starts_with(BREAKS)
            && !text.opens_line(start)
            && self.work.inserted.is_empty()
        {
            start = text.skip_blanks_back(start).max(floor);
        }
        self.cutter.cut(start..end, "", change);
        end
    }
}
