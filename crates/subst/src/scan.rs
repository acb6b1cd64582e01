//! Finds where placeholders start and end, without reading what is inside them.

use std::ops::Range;

/// Towpath's own expressions, which are left alone.
const EXPRESSION_DELIMITERS: [(&str, &str); 2] = [("${{", "}}"), ("${%", "%}")];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    /// Never shorter than three bytes, unless it is unclosed.
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `${…}`, with any `$$` before it.
    Placeholder,
    /// `$${`, or all of `$${NAME}`.
    Escape,
    /// From `${` to the end of its line.
    Unclosed,
    /// `${{ … }}` or `${% … %}`.
    Expression,
}

impl Token {
    pub(crate) fn is_ours(&self) -> bool {
        self.kind != Kind::Expression
    }
}

pub(crate) fn tokens(text: &str) -> Scanner<'_> {
    Scanner {
        text,
        position: 0,
        may_close: [true; 2],
    }
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    position: usize,
    /// Whether each kind of expression may still have a closer ahead. Searching again would be quadratic.
    may_close: [bool; 2],
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let rest = &self.text[self.position..];
        let opener = rest.find("${")?;
        let start = rest[..opener].trim_end_matches('$').len();
        let from_opener = &rest[opener..];
        let (kind, length) = if (opener - start) % 2 == 1 {
            let name = name_length(&from_opener[2..]);
            let is_bare = from_opener[2 + name..].starts_with('}');
            (Kind::Escape, if is_bare { name + 3 } else { 2 })
        } else if let Some(length) = self.expression_length(from_opener) {
            (Kind::Expression, length)
        } else {
            match placeholder_length(from_opener) {
                Ok(length) => (Kind::Placeholder, length),
                Err(length) => (Kind::Unclosed, length),
            }
        };
        let range = self.position + start..self.position + opener + length;
        self.position = range.end;
        Some(Token { range, kind })
    }
}

impl Scanner<'_> {
    fn expression_length(&mut self, text: &str) -> Option<usize> {
        let ((opener, closer), may_close) = EXPRESSION_DELIMITERS
            .into_iter()
            .zip(&mut self.may_close)
            .find(|((opener, _), _)| text.starts_with(opener))?;
        let inside = may_close
            .then(|| text[opener.len()..].find(closer))
            .flatten();
        *may_close = inside.is_some();
        Some(opener.len() + inside.map_or(0, |inside| inside + closer.len()))
    }
}

/// The length of the `${…}` that `text` starts with, or else that of the line it leaves open.
pub(crate) fn placeholder_length(text: &str) -> Result<usize, usize> {
    let ends_line = |byte| matches!(byte, b'\n' | b'\r');
    balanced_length(text.bytes().take_while(|&byte| !ends_line(byte)))
        .ok_or_else(|| text.bytes().position(ends_line).unwrap_or(text.len()))
}

/// How many bytes it takes to close the first brace.
pub(crate) fn balanced_length(bytes: impl Iterator<Item = u8>) -> Option<usize> {
    let (mut depth, mut is_escaped) = (0_usize, false);
    for (index, byte) in bytes.enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'{' => depth += 1,
            b'}' if depth <= 1 => return Some(index + 1),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The length of the variable name that `text` starts with, which is 0 if there is none.
pub(crate) fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}
