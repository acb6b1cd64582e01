//! Undoes one earlier change to a file, and keeps whatever has been changed since.
//!
//! What the file should hold is decided on values, so a neighbour's edit is never in the way, even
//! on the same line. The bytes are then taken from the earlier text wherever that gives those values,
//! which brings back quotes, comments and the order of keys.

mod documents;
mod identity;
mod lists;
mod pairing;
mod text;
mod values;

use towpath_edit::Format;

use self::text::Grain;
use crate::Error;

/// One thing at three times.
#[derive(Clone, Copy)]
pub struct Versions<T> {
    pub before: T,
    /// As the change left it.
    pub after: T,
    pub current: T,
}

pub struct Reverted {
    /// With the earlier value wherever there is a conflict.
    pub text: String,
    /// What was changed again since: a value's path, or a line. Empty text means the whole file.
    pub conflicts: Vec<String>,
}

/// Text that has no `format`, or does not parse, is taken line by line. It fails if a value cannot be
/// restored without harm to others, as with one that an alias has come to refer to.
pub fn revert(format: Option<Format>, texts: Versions<&str>) -> Result<Reverted, Error> {
    if texts.current == texts.after || texts.current == texts.before {
        let (text, conflicts) = (texts.before.to_owned(), Vec::new());
        return Ok(Reverted { text, conflicts });
    }
    format
        .and_then(|format| documents::revert(format, texts))
        .unwrap_or_else(|| {
            let (text, clashes) = text::merge(texts, Grain::Lines);
            let conflicts = clashes.into_iter().map(|line| format!("line {}", line + 1));
            Ok(Reverted {
                text,
                conflicts: conflicts.collect(),
            })
        })
}

impl<T> Versions<T> {
    fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions {
            before: convert(self.before),
            after: convert(self.after),
            current: convert(self.current),
        }
    }

    fn as_ref(&self) -> Versions<&T> {
        Versions {
            before: &self.before,
            after: &self.after,
            current: &self.current,
        }
    }
}

impl<T> Versions<Option<T>> {
    fn all(self) -> Option<Versions<T>> {
        Some(Versions {
            before: self.before?,
            after: self.after?,
            current: self.current?,
        })
    }
}
