//! Object ids.

use std::fmt;
use std::str::FromStr;

use crate::Error;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) gix_hash::ObjectId);

pub(crate) const HASH: gix_hash::Kind = gix_hash::Kind::Sha1;

impl ObjectId {
    /// The tree with no entries, which every mirror can read.
    pub fn empty_tree() -> Self {
        Self(gix_hash::ObjectId::empty_tree(HASH))
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        gix_hash::ObjectId::from_hex(text.as_bytes())
            .ok()
            .filter(|id| id.kind() == HASH)
            .map(Self)
            .ok_or_else(|| Error::invalid("SHA-1 object id", text))
    }
}

/// Honours a precision: `{id:.7}` is the short form.
impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
