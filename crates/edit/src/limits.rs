//! What any format refuses. Every recursive walk in this crate relies on [`MAX_DEPTH`].

pub(crate) const MAX_BYTES: usize = 64 << 20;
pub(crate) const MAX_DEPTH: usize = 256;
pub(crate) const MAX_ALIASED_NODES: usize = 10_000_000;

/// A scalar counts as one more node for each run of this many bytes. Otherwise a long string
/// and a few aliases could fill the memory.
pub(crate) const BYTES_PER_NODE: usize = 64;
