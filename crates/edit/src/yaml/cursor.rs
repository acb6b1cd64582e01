//! Finds what the parser does not report: where `-`, `?`, `:` and `,` stand, and where a block
//! scalar's own lines end. It is only ever asked about text that the parser has accepted.

use crate::lines::{BLANKS, BOM, BREAKS, Lines};

use super::document::BlockScalar;

/// The offset of the next token at or after `at`, past spaces, line breaks and comments.
pub(super) fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
            Some(b'#') => at = text.line_end(at),
            Some(0xef) if text[at..].starts_with(BOM) => at += BOM.len_utf8(),
            _ => return at,
        }
    }
}

/// The offset of the comma that follows an entry ending at `end`.
pub(super) fn comma_after(text: &str, end: usize) -> Option<usize> {
    Some(next_token(text, end)).filter(|&at| text[at..].starts_with(','))
}

/// Whether at most a comment follows `at` on its line.
pub(super) fn closes_line(text: &str, at: usize) -> bool {
    let rest = &text[text.skip_blanks(at)..];
    rest.is_empty() || rest.starts_with(['#', '\n', '\r'])
}

/// Whether `indicator` stands at `at` by itself, and not as the start of a plain scalar.
pub(super) fn is_indicator(text: &str, at: usize, indicator: &str) -> bool {
    text[at..]
        .strip_prefix(indicator)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(BLANKS) || rest.starts_with(BREAKS))
}

/// Where a document's own text begins: after its `---`, or else after any spare `...` lines.
pub(super) fn body_start(text: &str, marker_end: Option<usize>) -> usize {
    if let Some(end) = marker_end {
        let at = text.skip_blanks(end);
        return at + text.break_at(at).len();
    }
    let mut start = text.len() - text.trim_start_matches(BOM).len();
    loop {
        let token = next_token(text, start);
        if !is_indicator(text, token, "...") || text.column(token) > 0 {
            return start;
        }
        start = text.next_line(token);
    }
}

/// The end of a block scalar's last line, given an `end` that may lie past blank lines.
pub(super) fn block_scalar_end(text: &str, block: &BlockScalar, mut end: usize) -> usize {
    let header_line_end = text.line_end(block.header_end);
    let is_blank = |end: usize| {
        let line = &text[text.line_start(end)..end];
        line.len() <= block.indent && line.bytes().all(|byte| byte == b' ')
    };
    let unfinished_last_line = end == text.len() && !text.ends_with(BREAKS);
    if end > header_line_end && is_blank(end) && !unfinished_last_line {
        end = text.previous_line_end(end);
    }
    while end > header_line_end && is_blank(end) && !block.keeps_blank_lines {
        end = text.previous_line_end(end);
    }
    if end > header_line_end {
        end
    } else {
        block.header_end
    }
}
