//! What the server runs on, and how that is kept: its manifests, their encryption, and backups.

mod amend;
mod applied;
pub mod backup;
mod faults;
mod key;
mod reload;
mod source;

use std::path::PathBuf;

use parking_lot::Mutex;
use towpath_engine::Engine;
use towpath_model::decide::Retention;
use towpath_model::load::Diagnostic;

pub use amend::{Amended, Application, Deletion, Fate, Outcome, SubmittedFile};
pub use faults::ManifestFault;
pub(crate) use key::Key;
pub use key::{KeyError, KeySource, Keys};
pub use source::ManifestSource;

use self::reload::Seen;
use crate::app::App;
use crate::problem::Problem;
use crate::routes::Route;
use crate::{Home, kubernetes};

pub struct UpkeepOptions {
    pub source: Box<dyn ManifestSource>,
    /// The only project to run, and that of the files' resources with no namespace.
    pub project: Option<String>,
    pub keys: Keys,
    pub state_folder: PathBuf,
    pub retention: Retention,
}

/// Why the manifests could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Unreadable(String),
    #[error("the manifests are not valid")]
    Invalid(Vec<Diagnostic>),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Engine(#[from] towpath_engine::Error),
    #[error(transparent)]
    Store(#[from] towpath_store::Error),
}

#[derive(Default)]
pub(crate) struct Upkeep {
    /// Held for the whole of a reload or an amendment, and taken before any claim.
    seen: Mutex<Seen>,
    faults: Mutex<Vec<ManifestFault>>,
}

impl Upkeep {
    /// Gives `engine` its manifests, before it acts on any part of them.
    pub(crate) fn open(
        engine: Engine,
        options: &UpkeepOptions,
    ) -> Result<(Self, Engine), LoadError> {
        let (upkeep, mut engine) = (Self::default(), engine.keeping(options.retention));
        backup::note_lineage(&*engine.store())?;
        engine.set_manifests(upkeep.load_first(&engine, options)?)?;
        Ok((upkeep, engine))
    }
}

pub(crate) fn routes() -> Vec<Route> {
    let amending = (amend::routes().into_iter())
        .map(|it| it.on_kubernetes("use `kubectl apply` and `kubectl delete`"));
    let backing_up = (backup::routes().into_iter())
        .map(|it| it.on_kubernetes("give `backup` and `restore` the cluster's --context instead"));
    (faults::routes()
        .into_iter()
        .chain(amending)
        .chain(backing_up))
    .collect()
}

impl App {
    /// Fails on Kubernetes, whose server has none of this to keep.
    fn upkeep_options(&self) -> Result<&UpkeepOptions, Problem> {
        match &self.options.home {
            Home::Own(own) => Ok(&own.upkeep),
            Home::Kubernetes(_) => Err(kubernetes::refusal("it keeps no state of its own")),
        }
    }
}
