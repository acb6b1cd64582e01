//! What takes time or needs a failing store, on a clock that only the test moves.

#![allow(clippy::unwrap_used)]

mod collection;
mod crowds;
mod fencing;
mod gates;
mod glancing;
mod heads;
mod idleness;
mod interruptions;
mod meddling;
mod outbox;
mod previews;
mod reconciler;
mod remote;
mod support;
mod time;
mod verification;
mod waiting;
