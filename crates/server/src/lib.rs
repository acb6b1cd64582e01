//! The HTTP API, sign-in, webhooks and web pages, around one engine that keeps running.
//!
//! Connections are asynchronous, and the engine is not: a handler reaches it, and the store, only
//! through `App::operate` and `App::blocking`.

mod access;
mod api;
mod app;
mod executor;
mod feed;
mod kubernetes;
mod listen;
mod monitor;
mod problem;
mod routes;
mod telemetry;
mod upkeep;
mod web;
mod webhooks;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub use access::{
    AccessOptions, AuditEntry, AuditKind, Console, Grant, IssuedToken, Lifetime, LoginMethods,
    LoginProof, Me, NewToken, OidcOptions, Owner, Prefix, ReviewOptions, Role, Rule, TokenError,
    TokenView,
};
pub use api::wire;
pub use kubernetes::KubernetesOptions;
pub use listen::{ListenOptions, Network, Server, Tls};
pub use monitor::{Monitor, MonitorOptions};
pub use telemetry::{LogFormat, LogLevel, start_logging};
pub use upkeep::{
    Amended, Application, Deletion, Fate, KeyError, KeySource, Keys, LoadError, ManifestFault,
    ManifestSource, Outcome, SubmittedFile, UpkeepOptions, backup,
};
pub use webhooks::{ReceiverEntry, receiver_reference};

pub struct Options {
    pub listen: SocketAddr,
    pub listening: ListenOptions,
    pub access: AccessOptions,
    /// How long work under way may take to end once the server is told to stop.
    pub grace: Duration,
    pub home: Home,
    pub tenancy: towpath_engine::Tenancy,
}

/// Where the manifests and the state are. That settles who vouches for callers, and who carries out
/// what they ask for.
pub enum Home {
    /// The server does it all.
    Own(Box<OwnOptions>),
    /// Kubernetes vouches, the controllers carry out, and any number of servers keep nothing.
    Kubernetes(KubernetesOptions),
}

pub struct OwnOptions {
    pub workers: NonZeroUsize,
    pub upkeep: UpkeepOptions,
    /// How many Stages may have series of their own in the metrics.
    pub metrics_stages: usize,
}

/// Where the server keeps its own records in the store.
const SYSTEM_PROJECT: &str = "towpath-system";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        address: SocketAddr,
        cause: std::io::Error,
    },
    #[error("cannot use {} for TLS: {cause}", .path.display())]
    Tls { path: PathBuf, cause: String },
    #[error("stopped at a second signal, with work unfinished")]
    Interrupted,
    #[error("stopped by a fault in Towpath itself")]
    Fault,
    #[error("cannot list the cluster's manifests; the log says why")]
    Unlisted,
    #[error(transparent)]
    Controller(#[from] towpath_controller::Error),
    #[error("cannot start the server: {0}")]
    Start(#[from] std::io::Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Engine(#[from] towpath_engine::Error),
    #[error(transparent)]
    Store(#[from] towpath_store::Error),
}
