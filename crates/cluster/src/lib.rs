//! The Kubernetes API, for objects of any kind as JSON.
//!
//! Nothing is read, not even a kubeconfig, until a [`Cluster`] is asked for. Every call blocks, and
//! is bounded in time.

mod connection;
mod discovery;
mod error;
mod inventory;
pub mod json;
mod kubeconfig;
mod objects;
mod pin;
mod readiness;
mod rights;
mod selection;
mod shallow;
mod target;
mod variables;
mod watch;

pub use connection::{Cluster, Clusters};
pub use discovery::Kind;
pub use error::Error;
pub use inventory::{
    Fate, Fence, Inventory, MARK, Manifest, OWNER, Rehearsal, Rehearsed, Scope, Taking,
};
pub use kubeconfig::Login;
pub use objects::Apply;
pub use readiness::{Readiness, readiness};
pub use selection::{Age, Detail, Selection};
pub use target::Target;
pub use variables::Variables;
pub use watch::{Event, Watch};
