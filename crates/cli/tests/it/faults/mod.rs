//! Promotions and rollbacks under SIGKILL, lost connections, a full disk and a crowd.
//!
//! Whatever the fault, after `run` each has landed exactly once or not at all, and the state says
//! what git says.

// What a round prints is shown only if it fails, and then tells how to repeat it.
#![allow(clippy::print_stderr)]

mod connections;
mod convoys;
mod crowds;
mod disk;
mod kills;
mod ledger;
mod soak;
