//! Stops programs that run away.
//!
//! jaq has no limits of its own, but it asks its host for the compiled program each time it starts
//! a term. That is where steps and stack are counted. The question cannot fail, so the way out is
//! to unwind the thread, which a program's `try` cannot catch.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::thread;

use jaq_core::data::HasLut;
use jaq_core::{DataT, Lut};
use jaq_json::Val;

use crate::error::Cause;

const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_VALUE: usize = 200;

const RECURSION_BYTES: usize = 32 << 20;

/// Far more than recursion may use, as jaq also recurses where it is not counted: to parse, and to
/// compare and drop values. Only the pages in use take memory.
const STACK_BYTES: usize = 512 << 20;

/// Does `work` on a thread with a stack of known size.
pub(super) fn isolated<T: Send>(
    work: impl FnOnce() -> Result<T, Cause> + Send,
) -> Result<T, Cause> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = (builder.spawn_scoped(scope, work))
            .map_err(|error| Cause::JqFailed(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|payload| {
            Err(Cause::JqFailed(match payload.downcast::<Stop>() {
                Ok(stop) => stop.0,
                Err(_) => "the interpreter could not go on".to_owned(),
            }))
        })
    })
}

struct Stop(String);

pub(super) struct Metered;

impl DataT for Metered {
    type V<'a> = Val;
    type Data<'a> = &'a Meter<'a>;
}

pub(super) struct Meter<'a> {
    program: &'a Lut<Metered>,
    steps: Cell<usize>,
    max_steps: usize,
    stack_start: usize,
}

impl<'a> Meter<'a> {
    /// For a document of `size` values.
    pub(super) fn new(program: &'a Lut<Metered>, size: usize) -> Self {
        Self {
            program,
            steps: Cell::new(0),
            max_steps: BASE_STEPS.saturating_add(size.saturating_mul(STEPS_PER_VALUE)),
            stack_start: stack_position(),
        }
    }
}

impl<'a> HasLut<'a, Metered> for &'a Meter<'a> {
    fn lut(&self) -> &'a Lut<Metered> {
        self.steps.set(self.steps.get() + 1);
        let reason = if self.steps.get() > self.max_steps {
            format!("it took more than the limit of {} steps", self.max_steps)
        } else if stack_position().abs_diff(self.stack_start) > RECURSION_BYTES {
            format!(
                "it recursed past the limit of {} MiB",
                RECURSION_BYTES >> 20
            )
        } else {
            return self.program;
        };
        resume_unwind(Box::new(Stop(reason)))
    }
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
