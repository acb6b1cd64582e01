//! Real servers and scratch repositories for tests.
//!
//! Every server listens on a free loopback port and ends with the test binary at the latest.
//! A fixture that cannot do its job panics, which fails the test that asked for it.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

pub mod chart;
pub mod client;
pub mod git_http;
pub mod go;
pub mod repo;
pub mod soak;
pub mod stand_in;
pub mod tls;
pub mod tools;

mod artifact;
mod browser;
mod daemon;
mod flaky;
mod gitea;
mod gpg;
mod image;
mod installation;
mod kubelet;
mod kubernetes;
mod prometheus;
mod registry;
mod server;
mod vitals;
mod waiting;

pub use browser::Browser;
pub use daemon::{Daemon, Greeting};
pub use flaky::{Fault, Flaky};
pub use gitea::Gitea;
pub use gpg::SigningKey;
pub use image::Image;
pub use kubelet::Kubelet;
pub use kubernetes::Kubernetes;
pub use prometheus::Prometheus;
pub use registry::{Registry, Transport};
pub use server::ClosedPort;
pub use stand_in::StandIn;
pub use vitals::Vitals;
pub use waiting::{eventually, eventually_or};
