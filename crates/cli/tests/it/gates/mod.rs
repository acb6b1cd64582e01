//! Gates as people work them. What needs a clock is in the engine's tests.

mod abort;
mod approvals;
mod freezes;
