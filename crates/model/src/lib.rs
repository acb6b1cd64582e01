//! Resources, their loading, and every policy decision as a pure function.
//!
//! Nothing here touches a file, a socket or the clock: text and time come in as arguments.

pub mod crds;
pub mod data;
pub mod decide;
pub mod kargo;
pub mod load;
pub mod url;

mod artifact_functions;
mod calendar;
mod clock;
mod foresight;
mod json_path;
mod manifests;
mod order;
mod previews;
mod receiver_terms;
mod resource;
mod schema;
mod stages;
mod suggest;
mod templates;

pub use artifact_functions::{ARTIFACT_FUNCTIONS, call_artifact_function, sample_artifact};
pub use clock::Clock;
pub use foresight::Foresight;
pub use json_path::JsonPath;
pub use manifests::{Manifests, Project, Resources, SYSTEM_NAMESPACES};
pub use receiver_terms::{RECEIVER_FUNCTIONS, RECEIVER_VARIABLES, ReceiverVariable};
pub use resource::*;
pub use schema::manifest_schema;
pub use stages::Stages;
pub use suggest::did_you_mean;
pub use templates::{BUILT_IN_TEMPLATES, built_in_templates};
