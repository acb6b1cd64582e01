//! What can go wrong with a registry or a chart repository.

use towpath_net::{HttpError, Reply, redact};

/// Holds no secrets.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("`{input}` is not a valid {what}: {reason}")]
    Invalid {
        what: &'static str,
        input: String,
        reason: &'static str,
    },
    /// The host could not be reached, or is failing.
    #[error(transparent)]
    Http(#[from] HttpError),
    /// The user's own logins could not be read.
    #[error(transparent)]
    Logins(#[from] towpath_net::Error),
    #[error(
        "{repository} needs credentials and none were found, or it does not exist ({complaint})"
    )]
    NoCredentials {
        repository: String,
        complaint: String,
    },
    #[error("the credentials for {repository} were rejected ({complaint})")]
    WrongCredentials {
        repository: String,
        complaint: String,
    },
    #[error("{repository} takes a user name and a password, not an SSH key")]
    SshKey { repository: String },
    /// Many registries answer so for an unknown repository, to hide which private ones exist.
    #[error("the credentials may not read {repository}, or it does not exist ({complaint})")]
    Denied {
        repository: String,
        complaint: String,
    },
    #[error("the credentials may not push to {repository} ({complaint})")]
    PushDenied {
        repository: String,
        complaint: String,
    },
    #[error("the repository {repository} does not exist ({complaint})")]
    UnknownRepository {
        repository: String,
        complaint: String,
    },
    #[error("{repository} has no chart `{name}`{}", suggestion(.nearest.as_deref()))]
    UnknownChart {
        repository: String,
        name: String,
        nearest: Option<String>,
    },
    #[error("the chart {chart} has no version {version}")]
    UnknownVersion { chart: String, version: String },
    #[error("{repository} has no {reference}")]
    UnknownArtifact {
        repository: String,
        reference: String,
    },
    #[error("cannot use {artifact}: {problem}")]
    Unsuitable { artifact: String, problem: String },
    #[error("cannot use a temporary file: {0}")]
    Scratch(String),
    #[error("what {repository} sent does not match the digest {digest}")]
    DigestMismatch { repository: String, digest: String },
    #[error("cannot use the reply of {repository}: {problem}")]
    BadReply { repository: String, problem: String },
}

impl Error {
    /// Whether trying again later may help.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Http(error) => error.is_transient(),
            Self::Logins(error) => error.is_transient(),
            _ => false,
        }
    }

    pub(crate) fn invalid(what: &'static str, input: &str, reason: &'static str) -> Self {
        Self::Invalid {
            what,
            input: redact(input),
            reason,
        }
    }

    /// Tells apart the three reasons for a 401 or 403.
    pub(crate) fn refusal(
        repository: impl ToString,
        reply: &Reply,
        has_login: bool,
        rejected: bool,
    ) -> Self {
        let (repository, complaint) = (repository.to_string(), reply.complaint());
        match (has_login, rejected) {
            (false, _) => Self::NoCredentials {
                repository,
                complaint,
            },
            (true, true) => Self::WrongCredentials {
                repository,
                complaint,
            },
            (true, false) => Self::Denied {
                repository,
                complaint,
            },
        }
    }

    pub(crate) fn unknown_repository(repository: impl ToString, reply: &Reply) -> Self {
        Self::UnknownRepository {
            repository: repository.to_string(),
            complaint: reply.complaint(),
        }
    }

    pub(crate) fn bad_reply(repository: impl ToString, problem: &str) -> Self {
        Self::BadReply {
            repository: repository.to_string(),
            problem: redact(problem),
        }
    }
}

fn suggestion(nearest: Option<&str>) -> String {
    nearest.map_or_else(String::new, |name| format!("; the nearest is `{name}`"))
}
