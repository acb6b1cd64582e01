//! What a path means in a document of any format.
//!
//! A format shows its document as a [`Tree`]. This module finds the values that a path names
//! ([`find`]), says why there are none ([`Resolution::missing`]), works out what to create
//! ([`Gap::fill`]) and gives computed values their type ([`settle`]). It never touches text.

mod create;
mod explain;
mod search;
mod settle;

pub(crate) use create::Filling;
pub(crate) use search::{Purpose, find};
pub(crate) use settle::settle;

use crate::Path;

/// A value's number in its tree.
pub(crate) type Id = usize;

/// A parsed document, at most `MAX_DEPTH` deep even through its aliases.
pub(crate) trait Tree {
    fn root(&self) -> Id;
    /// What an alias stands for; any other value stands for itself.
    fn referent(&self, id: Id) -> Id;
    /// Looks through an alias.
    fn shape(&self, id: Id) -> Shape<'_>;
    fn offset(&self, id: Id) -> usize;
}

pub(crate) enum Shape<'a> {
    Null,
    Text(&'a str),
    /// A number or a boolean, as written.
    Typed(&'a str),
    List(&'a [Id]),
    /// With inherited and duplicate keys.
    Map(Vec<Member<'a>>),
}

impl<'a> Shape<'a> {
    fn scalar(&self) -> Option<&'a str> {
        match self {
            Self::Text(text) | Self::Typed(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) key: &'a str,
    pub(crate) key_at: usize,
    pub(crate) value: Id,
    /// The alias through which the map inherits this key.
    pub(crate) lender: Option<Id>,
}

/// How a value was reached.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Direct,
    /// `map` was reached directly, and inherits the last key through `alias`.
    Inherited {
        map: Id,
        alias: Id,
    },
    Through {
        alias: Id,
    },
}

impl Access {
    pub(crate) fn alias(self) -> Option<Id> {
        match self {
            Self::Direct => None,
            Self::Inherited { alias, .. } | Self::Through { alias } => Some(alias),
        }
    }
}

pub(crate) struct Found {
    pub(crate) id: Id,
    pub(crate) path: Path,
    pub(crate) access: Access,
}

/// A value at which the path could go no further.
pub(crate) struct Gap {
    pub(crate) id: Id,
    pub(crate) path: Path,
    /// The index of the segment that matched nothing.
    pub(crate) segment: usize,
    /// An alias on the way, `id` included.
    pub(crate) alias: Option<Id>,
}

/// Both lists are in document order.
#[derive(Default)]
pub(crate) struct Resolution {
    pub(crate) found: Vec<Found>,
    pub(crate) gaps: Vec<Gap>,
}
