//! The editor that every format but YAML shares. YAML has aliases and meaningful indentation, and
//! so an editor of its own.
//!
//! A format supplies a [`Syntax`]: it parses text into a [`Document`] and spells values. `plan`
//! decides which values change and `assign` narrows that to the parts that differ; `cut` turns the
//! decisions into cuts, with `flow` minding commas and `body` minding lines; `batch` makes the cuts;
//! and `verify` compares the parsed result with what was asked for.

mod assign;
mod batch;
mod body;
mod cut;
mod document;
mod editor;
mod flow;
mod habits;
pub(crate) mod number;
mod pen;
mod plan;
mod spelling;
mod trivia;
mod verify;

use std::borrow::Cow;

pub(crate) use document::{Document, Element, Form, Kind, ROOT};
pub(crate) use editor::Editor;
pub(crate) use pen::{Insertion, Pen};
pub(crate) use plan::Addition;
pub(crate) use spelling::{Spelling, escaped};

use crate::resolve::Id;
use crate::{Error, Path, Value};

/// Why a format cannot hold a value, as the end of a sentence.
pub(crate) type Unfit = String;

pub(crate) trait Syntax: Sync {
    /// Fills an empty `document`, root first. `text` is its text from `start`, past any byte order
    /// mark.
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error>;

    /// The path that a user's path stands for.
    fn path<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        Cow::Borrowed(path)
    }

    /// `None` for a format without brackets.
    fn spelling(&self) -> Option<&Spelling>;

    /// A number or a boolean as it will read once it is written.
    fn adapt(&self, scalar: Value) -> Result<Value, Unfit> {
        match scalar {
            Value::Number(text) => number::decimal(&text).map(Value::Number),
            other => Ok(other),
        }
    }

    /// The text to put over the span of `id`.
    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit>;

    /// The text for a new child of `collection`, and where it goes.
    fn insert(&self, pen: &mut Pen<'_>, collection: Id, new: &Addition)
    -> Result<Insertion, Unfit>;
}
