#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod hcl;
mod json;
mod limits;
mod properties;
mod support;
mod text;
mod yaml;
