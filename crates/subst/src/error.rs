//! Errors name variables and places, and never quote a value: it may be a secret.

use crate::limits::{
    MAX_BYTES, MAX_FILE_DEPTH, MAX_PLACEHOLDER_BYTES, MAX_PLACEHOLDER_DEPTH, MAX_STEPS,
};

/// Lines and columns count from 1, and columns are in characters.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Every variable that is needed and not set, each at its first use.
    #[error("{}", list(.0))]
    Unset(Vec<Placeholder>),
    #[error("line {line}, column {column}: {message}")]
    Invalid {
        message: String,
        line: usize,
        column: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placeholder {
    pub name: String,
    pub line: usize,
    pub column: usize,
}

impl Error {
    /// `uses` holds names and offsets, in the order of the text.
    pub(crate) fn unset(uses: &[(String, usize)], text: &str) -> Self {
        let mut cursor = Cursor::new(text);
        let place = |(name, at): &(String, usize)| {
            let (line, column) = cursor.advance_to(*at);
            let name = name.clone();
            Placeholder { name, line, column }
        };
        Self::Unset(uses.iter().map(place).collect())
    }
}

fn list(placeholders: &[Placeholder]) -> String {
    let names: Vec<_> = placeholders
        .iter()
        .map(|Placeholder { name, line, .. }| format!("`{name}` (line {line})"))
        .collect();
    match names.as_slice() {
        [name] => format!("the variable {name} is not set"),
        _ => format!(
            "{} variables are not set: {}",
            names.len(),
            names.join(", ")
        ),
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("`${{` is not closed on its line; write `$${{` for a literal `${{`")]
    Unclosed,
    #[error("expected the name of a variable after `${{`; write `$${{` for a literal `${{`")]
    NoName,
    #[error("expected `}}` or an operator after `${{{0}`; write `$${{` for a literal `${{`")]
    NoOperator(String),
    #[error("the offset and the length of a substring of `{0}` must be whole numbers")]
    NotANumber(String),
    #[error("the substring of `{0}` ends before it starts")]
    BackwardSubstring(String),
    #[error("the variable `{name}` is required: {hint}")]
    Required { name: String, hint: String },
    #[error("the placeholder holds a quote or an escape that its string does not allow")]
    BadEscape,
    #[error("a placeholder may stand only in a key or a value")]
    Misplaced,
    #[error("substitution would give this key the name of another in its map")]
    DuplicateKey,
    #[error("the character U+FDD0 cannot stand beside a placeholder")]
    ReservedCharacter,
    #[error("{0}")]
    Malformed(String),
    #[error("cannot substitute here without changing something else in the file")]
    Unverified,
    #[error("the text or its result is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the placeholder is longer than the limit of {} KiB", MAX_PLACEHOLDER_BYTES >> 10)]
    PlaceholderTooLong,
    #[error("placeholders are nested deeper than the limit of {MAX_PLACEHOLDER_DEPTH}")]
    PlaceholderTooDeep,
    #[error("values are nested deeper than the limit of {MAX_FILE_DEPTH}")]
    FileTooDeep,
    #[error("substitution takes more than the limit of {} million steps", MAX_STEPS / 1_000_000)]
    TooMuchWork,
}

impl Cause {
    pub(crate) fn at(self, offset: usize) -> Fault {
        Fault {
            cause: self,
            offset,
        }
    }
}

/// A cause, and its byte offset in the input.
#[derive(Debug)]
pub(crate) struct Fault {
    cause: Cause,
    offset: usize,
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub(crate) fn in_text(self, text: &str) -> Error {
        let (line, column) = Cursor::new(text).advance_to(self.offset);
        Error::Invalid {
            message: self.cause.to_string(),
            line,
            column,
        }
    }
}

/// Only for errors in the input: one in a result could quote a value.
impl From<towpath_edit::Error> for Fault {
    fn from(error: towpath_edit::Error) -> Self {
        Cause::Malformed(error.to_string()).at(error.offset().unwrap_or(0))
    }
}

/// Finds the lines and columns of ascending offsets in one pass.
struct Cursor<'a> {
    rest: std::str::Chars<'a>,
    length: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            rest: text.trim_start_matches('\u{feff}').chars(),
            length: text.len(),
            line: 1,
            column: 1,
        }
    }

    fn advance_to(&mut self, offset: usize) -> (usize, usize) {
        while self.length - self.rest.as_str().len() < offset {
            match self.rest.next() {
                Some('\n') => (self.line, self.column) = (self.line + 1, 1),
                Some(_) => self.column += 1,
                None => break,
            }
        }
        (self.line, self.column)
    }
}
