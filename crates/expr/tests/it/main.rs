#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod compatibility;
mod errors;
mod limits;
mod support;
mod templates;
mod typing;
mod unknown;
