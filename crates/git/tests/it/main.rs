#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod addresses;
mod branches;
mod credentials;
mod gitea;
mod history;
mod objects;
mod patches;
mod pushing;
mod recovery;
mod resolving;
mod sharing;
mod support;
mod trimming;
