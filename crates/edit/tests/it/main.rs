#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod anchors;
mod batches;
mod create;
mod delete;
mod formats;
mod generate;
mod kustomization;
mod limits;
mod paths;
mod properties;
mod read;
mod set;
mod support;
