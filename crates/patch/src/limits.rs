//! What a patch may build. Every recursive walk in this crate relies on [`MAX_DEPTH`].

use crate::error::Cause;

pub(crate) const MAX_DEPTH: usize = 256;
pub(crate) const MAX_NODES: usize = 10_000_000;

/// A string counts as one more node for each run of this many bytes.
const BYTES_PER_NODE: usize = 64;

/// Counts the values that a patch builds, since a few copies of copies can fill any memory.
#[derive(Default)]
pub(crate) struct Allowance {
    nodes: usize,
}

impl Allowance {
    /// Admits one value that lies `depth` levels down and holds `bytes` of text.
    pub(crate) fn admit(&mut self, depth: usize, bytes: usize) -> Result<(), Cause> {
        self.nodes += 1 + bytes / BYTES_PER_NODE;
        if depth > MAX_DEPTH {
            Err(Cause::TooDeep)
        } else if self.nodes > MAX_NODES {
            Err(Cause::TooLarge)
        } else {
            Ok(())
        }
    }
}
