//! Why the server does not run on the manifests as they are now.

use std::fmt;

use axum::extract::State;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::load::{Applied, Diagnostic, Identity};
use towpath_net::mask_url_passwords;

use super::LoadError;
use crate::access::{Caller, Need, Role};
use crate::app::App;
use crate::routes::Route;

/// It never quotes a line, which could be a Secret's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManifestFault {
    /// Whose applied documents it concerns. None for the server's own files.
    pub project: Option<String>,
    /// `file:line:column`, or the applied document.
    pub place: Option<String>,
    pub message: String,
}

impl ManifestFault {
    pub(super) fn at(project: Option<String>, found: &Diagnostic) -> Self {
        let place = match Applied::is_subject_of(found) {
            true => found.file.clone(),
            false => format!("{}:{}:{}", found.file, found.line, found.column),
        };
        Self {
            project,
            place: Some(place),
            message: mask_url_passwords(&found.message),
        }
    }

    pub(super) fn of_files(error: &LoadError) -> Vec<Self> {
        match error {
            LoadError::Invalid(all) => all.iter().map(|it| Self::at(None, it)).collect(),
            other => vec![Self {
                project: None,
                place: None,
                message: other.to_string(),
            }],
        }
    }

    pub(super) fn shadowed(identity: &Identity) -> Self {
        Self {
            project: Some(identity.project.clone()),
            place: None,
            message: format!(
                "the server's files now define {identity}, so the applied one is left out; delete it"
            ),
        }
    }
}

impl fmt::Display for ManifestFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl App {
    /// How many are in the files, and how many in projects' applied documents.
    pub(crate) fn count_manifest_faults(&self) -> (usize, usize) {
        let all = self.upkeep.faults.lock();
        let of_files = all.iter().filter(|it| it.project.is_none()).count();
        (of_files, all.len() - of_files)
    }

    /// Those that `caller` may see; none while all is well. It reads only memory.
    ///
    /// The files may speak of any project, so others than operators learn only that they are broken.
    pub(crate) fn manifest_faults(&self, caller: &Caller) -> Vec<ManifestFault> {
        let all = self.upkeep.faults.lock();
        if caller.is_operator() {
            return all.clone();
        }
        let of_files = (all.iter().any(|it| it.project.is_none())).then(|| ManifestFault {
            project: None,
            place: None,
            message: "the server's manifests are not valid; an operator can see why".to_owned(),
        });
        let is_own = |fault: &&ManifestFault| {
            (fault.project.as_ref()).is_some_and(|it| caller.may(Role::Viewer, it, None))
        };
        (of_files
            .into_iter()
            .chain(all.iter().filter(is_own).cloned()))
        .collect()
    }
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/api/v1/manifests/faults", Need::SignIn, list)
            .about("Why the latest manifests are not in use")
            .gives::<Vec<ManifestFault>>(),
    ]
}

async fn list(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Json<Vec<ManifestFault>> {
    Json(app.manifest_faults(&caller))
}
