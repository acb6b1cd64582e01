use crate::Path;
use crate::limits::{MAX_ALIASED_NODES, MAX_BYTES, MAX_DEPTH};
use crate::lines::Lines;

/// Why a text could not be read or edited. The message holds no position, so that the caller can
/// put one beside the file's name.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: Box<Cause>,
    offset: Option<usize>,
    position: Option<(usize, usize)>,
}

impl Error {
    /// The byte offset of the fault in the whole text.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// The line and the column (in characters) of the fault, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }

    /// Whether the only fault is that a path matches nothing.
    pub fn is_missing(&self) -> bool {
        matches!(*self.cause, Cause::Missing { .. })
    }

    pub(crate) fn is_unverified(&self) -> bool {
        matches!(*self.cause, Cause::Unverified(_))
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Moves the error by `shift` bytes and finds its line and column in `text`.
    pub(crate) fn located(mut self, text: &str, shift: usize) -> Self {
        self.offset = self.offset.map(|offset| offset + shift);
        self.position = self.offset.map(|offset| text.position(offset));
        self
    }

    /// As [`Self::located`], for an error in `part`, which starts a line `shift` bytes into the text.
    pub(crate) fn located_in_part(self, part: &str, shift: usize, lines_before: usize) -> Self {
        let mut error = self.located(part, 0).map_offset(|offset| offset + shift);
        error.position = error
            .position
            .map(|(line, column)| (line + lines_before, column));
        error
    }

    pub(crate) fn map_offset(mut self, change: impl FnOnce(usize) -> usize) -> Self {
        self.offset = self.offset.map(change);
        self
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Cause {
    #[error("invalid {format}: {reason}")]
    Syntax {
        format: &'static str,
        reason: String,
    },
    #[error("the text is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("values are nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("values are nested deeper than the limit of {limit} for {format}")]
    TooDeepFor { format: &'static str, limit: usize },
    #[error("this object has more than the limit of {0} keys")]
    TooManyKeys(usize),
    #[error("cannot write `{path}`: {reason}")]
    Unfit { path: Path, reason: String },
    #[error("aliases expand to more than the limit of {} million nodes", MAX_ALIASED_NODES / 1_000_000)]
    TooManyAliases,
    #[error("the alias `{0}` stands inside the value it names")]
    RecursiveAlias(String),
    #[error("there is no document {index}: the last is {last}, counting from 0")]
    NoDocument { index: usize, last: usize },
    #[error("nothing matches `{path}`: {reason}")]
    Missing { path: Path, reason: String },
    #[error("cannot create `{path}`: {reason}")]
    CannotCreate { path: Path, reason: String },
    #[error("`{path}` is ambiguous: the key `{key}` appears more than once")]
    DuplicateKey { path: Path, key: String },
    #[error(
        "`{path}` belongs to the anchor `&{anchor}`, so changing it here would change all its users; edit it at the anchor, or set the alias as a whole"
    )]
    ThroughAlias { path: Path, anchor: String },
    #[error("cannot delete `{path}`: the key would still be inherited from the anchor `&{anchor}`")]
    StillInherited { path: Path, anchor: String },
    #[error("the edit would remove the anchor `&{0}`, which an alias still uses")]
    AnchorInUse(String),
    #[error("cannot delete the whole document")]
    DeleteRoot,
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("the new value has the key `{0}` more than once")]
    DuplicateNewKey(String),
    #[error("`{path}` must be {expected}")]
    WrongType { path: Path, expected: &'static str },
    #[error("cannot edit `{0}` without changing something else in the document")]
    Unverified(Path),
}

impl Cause {
    /// `reason` may be another parser's message, and is given the style of ours.
    pub(crate) fn syntax(format: &'static str, reason: impl Into<String>) -> Self {
        let mut reason = reason.into();
        if let Some(first) = reason.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        Self::Syntax { format, reason }
    }

    pub(crate) fn at(self, offset: usize) -> Error {
        Error {
            offset: Some(offset),
            ..self.into()
        }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self {
            cause: Box::new(cause),
            offset: None,
            position: None,
        }
    }
}
