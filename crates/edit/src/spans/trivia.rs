//! What lies between the entries of a valid document: blanks, line breaks, commas and comments.
//!
//! No format has a token there that looks like another's comment, so one set of rules serves all.

use crate::lines::Lines;

/// Past the blanks and comments at `at`, but no further than the end of a line.
fn skip_on_line(text: &str, mut at: usize) -> usize {
    loop {
        at = text.skip_blanks(at);
        let rest = &text[at..];
        match rest.strip_prefix("/*").and_then(|rest| rest.find("*/")) {
            Some(length) => at += length + "/**/".len(),
            None if rest.starts_with('#') || rest.starts_with("//") => return text.line_end(at),
            None => return at,
        }
    }
}

/// The start of the next line, or the end of the text, if only blanks and comments come before it.
pub(super) fn line_after(text: &str, at: usize) -> Option<usize> {
    let end = skip_on_line(text, at);
    let ending = text.break_at(end);
    (!ending.is_empty() || end == text.len()).then_some(end + ending.len())
}

/// The offset of the next token, if it is a comma.
pub(super) fn comma_after(text: &str, mut at: usize) -> Option<usize> {
    loop {
        at = skip_on_line(text, at);
        match text[at..].chars().next()? {
            ',' => return Some(at),
            space if space.is_whitespace() => at += space.len_utf8(),
            _ => return None,
        }
    }
}

pub(super) fn is_blank_line(text: &str, start: usize) -> bool {
    !text.break_at(text.skip_blanks(start)).is_empty()
}

pub(super) fn is_comment_line(text: &str, start: usize) -> bool {
    let line = &text[text.skip_blanks(start)..];
    line.starts_with('#') || line.starts_with("//")
}

/// From the start of a line, past those lines for which `test` holds.
pub(super) fn skip_lines(text: &str, mut at: usize, test: fn(&str, usize) -> bool) -> usize {
    while test(text, at) {
        at = text.next_line(at);
    }
    at
}

/// From the start of a line, back over those lines for which `test` holds.
pub(super) fn skip_lines_back(text: &str, mut at: usize, test: fn(&str, usize) -> bool) -> usize {
    loop {
        let previous = text.line_start(text.previous_line_end(at));
        if previous == at || !test(text, previous) {
            return at;
        }
        at = previous;
    }
}
