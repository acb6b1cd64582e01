//! Why there are no credentials to use.

use std::path::PathBuf;

use crate::HttpError;

/// Holds no secrets.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot get a token for the GitHub App {app}: {reason}")]
    GitHubApp { app: String, reason: String },
    #[error("cannot read the registry logins in {}: {reason}", .path.display())]
    Config { path: PathBuf, reason: String },
    #[error("the credential helper `{program}` failed for {registry}: {reason}")]
    Helper {
        program: String,
        registry: String,
        reason: String,
    },
    #[error(transparent)]
    Http(#[from] HttpError),
}

impl Error {
    /// Whether trying again later may help.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Http(error) if error.is_transient())
    }
}
