//! Replacements, and the stand-ins that let a file be parsed before they are made.
//!
//! `[${A}, ${B}]` is not YAML. So a parser is given a *masked* copy, in which each token is
//! replaced by a stand-in of the same length, and offsets hold for both copies.

use std::ops::Range;

use crate::error::{Cause, Outcome};
use crate::limits::check_size;

/// A noncharacter, which Unicode sets aside for such use. Its three bytes fit in any token.
pub(crate) const MARK: char = '\u{fdd0}';

/// Replacements that are in order and do not overlap.
pub(crate) struct Draft {
    edits: Vec<(Range<usize>, String)>,
    /// Of the result.
    length: usize,
}

impl Draft {
    pub(crate) fn new(text: &str) -> Self {
        Self {
            edits: Vec::new(),
            length: text.len(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub(crate) fn replace(&mut self, range: Range<usize>, text: String) -> Outcome<()> {
        if self
            .edits
            .last()
            .is_some_and(|(last, _)| last.end > range.start)
        {
            return Err(Cause::Unverified.at(range.start));
        }
        self.length = self.length - range.len() + text.len();
        check_size(self.length, range.start)?;
        self.edits.push((range, text));
        Ok(())
    }

    /// `text` is the original or its masked copy.
    pub(crate) fn applied_to(&self, text: &str) -> String {
        let mut out = String::with_capacity(self.length);
        let mut copied = 0;
        for (range, new) in &self.edits {
            out.extend([&text[copied..range.start], new]);
            copied = range.end;
        }
        out + &text[copied..]
    }

    /// Where ascending offsets of the result lay in the original. Within a replacement, that is its start.
    pub(crate) fn origins(&self) -> impl FnMut(usize) -> usize {
        let mut edits = self.edits.iter().peekable();
        let (mut old, mut new) = (0, 0);
        move |offset| {
            while let Some((range, text)) = edits.peek() {
                let start = new + range.start - old;
                if offset < start {
                    break;
                } else if offset < start + text.len() {
                    return range.start;
                }
                (old, new) = (range.end, start + text.len());
                edits.next();
            }
            old + offset - new
        }
    }
}

/// The stand-in for a token inside a string.
pub(crate) fn mask(token: &Range<usize>) -> String {
    format!(
        "{MARK}{}",
        "x".repeat(token.len().saturating_sub(MARK.len_utf8()))
    )
}

/// The string that was read as `masked`, with each token's stand-in replaced by its text.
pub(crate) fn unmask(
    masked: &str,
    tokens: &[(Range<usize>, String)],
    at: usize,
) -> Outcome<String> {
    if masked.matches(MARK).count() != tokens.len() {
        return Err(Cause::ReservedCharacter.at(at));
    }
    let mut stretches = masked.split(MARK);
    let mut out = stretches.next().unwrap_or_default().to_owned();
    for ((token, text), stretch) in tokens.iter().zip(stretches) {
        let after = stretch.get(token.len().saturating_sub(MARK.len_utf8())..);
        out.extend([text, after.ok_or(Cause::Unverified.at(at))?]);
    }
    check_size(out.len(), at)?;
    Ok(out)
}
