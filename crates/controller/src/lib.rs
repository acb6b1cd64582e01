//! The engine on Kubernetes: manifests from custom resources, requests from people, and replicas.

mod agenda;
mod children;
mod conditions;
mod election;
mod events;
mod manifests;
mod projects;
mod refresh;
mod requests;
mod stop;
mod term;
mod tidy;

pub use election::Election;
pub use events::Events;
pub use manifests::{ClusterManifests, Fault, Following, Reading, Reload};
pub use projects::create_namespace;
pub use requests::{News, RequestError, Requester, Requests};
pub use stop::Stop;
pub use term::{Controller, Host, Term};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}; to look at just one project, give --project")]
    AllProjects(towpath_cluster::Error),
    #[error(transparent)]
    Cluster(#[from] towpath_cluster::Error),
    #[error(transparent)]
    Engine(#[from] towpath_engine::Error),
    #[error("this controller did not renew its Lease in time, and no longer leads")]
    Replaced,
    #[error("stopped by a fault in Towpath itself")]
    Fault,
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}
