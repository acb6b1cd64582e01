//! The limits on one evaluation.
//!
//! Work on large values costs steps in proportion to their size, so the step limit bounds time and
//! total memory alike. Every value that an expression builds is surveyed, so code that recurses
//! over one (printing, comparing, dropping) stays within [`VALUE_DEPTH`].

use std::cell::Cell;

use crate::Value;

pub(crate) const SOURCE_BYTES: usize = 64 << 10;
pub(crate) const SOURCE_DEPTH: usize = 128;
pub(crate) const VALUE_BYTES: usize = 16 << 20;
/// As deep as a loaded file may be, so that any part of one can be a result.
const VALUE_DEPTH: usize = 256;
const STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 256;
/// What an element of an array or a map counts for, besides its own content.
pub(crate) const ELEMENT_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Limit {
    #[error("the expression is longer than the limit of {} KiB", SOURCE_BYTES >> 10)]
    SourceBytes,
    #[error("the expression is nested deeper than the limit of {SOURCE_DEPTH}")]
    SourceDepth,
    #[error("a value is larger than the limit of {} MiB", VALUE_BYTES >> 20)]
    ValueBytes,
    #[error("a value is nested deeper than the limit of {VALUE_DEPTH}")]
    ValueDepth,
    #[error("the evaluation takes more than the limit of {STEPS} steps")]
    Steps,
}

/// Refuses a value of `count` pieces of `bytes` each. Call it before building the value.
pub(crate) fn check_size(count: usize, bytes: usize) -> Result<(), Limit> {
    if count.saturating_mul(bytes) > VALUE_BYTES {
        Err(Limit::ValueBytes)
    } else {
        Ok(())
    }
}

/// The work done so far, counted in bytes.
#[derive(Default)]
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn spend_steps(&self, steps: usize) -> Result<(), Limit> {
        self.spend_bytes(steps.saturating_mul(BYTES_PER_STEP))
    }

    pub(crate) fn spend_bytes(&self, bytes: usize) -> Result<(), Limit> {
        self.0.set(self.0.get().saturating_add(bytes));
        if self.0.get() > STEPS * BYTES_PER_STEP {
            Err(Limit::Steps)
        } else {
            Ok(())
        }
    }

    /// Walks a whole value, pays for it, and refuses one that is too large or too deep.
    pub(crate) fn survey(&self, value: &Value) -> Result<Survey, Limit> {
        let mut survey = Survey::default();
        survey.visit(value, 0)?;
        self.spend_bytes(survey.bytes)?;
        Ok(survey)
    }
}

/// What a value holds, at any depth.
#[derive(Default)]
pub(crate) struct Survey {
    bytes: usize,
    pub(crate) has_unknown: bool,
    pub(crate) has_verbatim: bool,
}

impl Survey {
    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), Limit> {
        if depth > VALUE_DEPTH {
            return Err(Limit::ValueDepth);
        }
        match value {
            Value::Unknown => self.has_unknown = true,
            Value::String(text) => {
                self.bytes += text.len();
                self.has_verbatim |= text.is_verbatim();
            }
            Value::Version(version) => {
                self.bytes += version.original.len();
                self.has_verbatim |= version.original.is_verbatim();
            }
            Value::Bytes(bytes) => self.bytes += bytes.len(),
            Value::Array(items) => {
                for item in items.iter() {
                    self.bytes += ELEMENT_BYTES;
                    self.visit(item, depth + 1)?;
                }
            }
            Value::Map(entries) | Value::Record(entries) => {
                for (key, item) in entries.iter() {
                    self.bytes += ELEMENT_BYTES + key.len();
                    self.visit(item, depth + 1)?;
                }
            }
            _ => {}
        }
        if self.bytes > VALUE_BYTES {
            Err(Limit::ValueBytes)
        } else {
            Ok(())
        }
    }
}
