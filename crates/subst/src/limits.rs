//! What is refused, so that no input can exhaust the stack, the memory or the clock.

use crate::error::{Cause, Outcome};

/// Of the input, of the result and of any value on the way.
pub(crate) const MAX_BYTES: usize = 64 << 20;
pub(crate) const MAX_PLACEHOLDER_BYTES: usize = 64 << 10;
pub(crate) const MAX_PLACEHOLDER_DEPTH: usize = 32;
pub(crate) const MAX_FILE_DEPTH: usize = 256;
/// A step reads or writes one byte of a value, or tries one character against one part of a pattern.
pub(crate) const MAX_STEPS: usize = 200_000_000;

pub(crate) fn check_size(bytes: usize, at: usize) -> Outcome<()> {
    if bytes > MAX_BYTES {
        return Err(Cause::TooLarge.at(at));
    }
    Ok(())
}

/// The steps that one call has taken.
#[derive(Default)]
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Cause> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > MAX_STEPS {
            return Err(Cause::TooMuchWork);
        }
        Ok(())
    }
}
