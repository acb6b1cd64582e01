//! How a step ends.

use std::fmt::Display;
use std::time::Duration;

use towpath_expr::Value;
use towpath_git::ObjectId;

use crate::workspace;

pub(crate) type Outcome = Result<Done, Halt>;

#[derive(Clone, Default)]
pub(crate) struct Done {
    pub(crate) outputs: Vec<(String, Value)>,
    pub(crate) message: String,
    /// There was nothing to do. Later steps still get the outputs.
    pub(crate) is_skipped: bool,
}

impl Done {
    pub(crate) fn saying(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            ..Self::default()
        }
    }

    pub(crate) fn skipped(reason: &str) -> Self {
        Self {
            is_skipped: true,
            ..Self::saying(reason)
        }
    }

    pub(crate) fn output(mut self, name: &str, value: Value) -> Self {
        self.outputs.push((name.to_owned(), value));
        self
    }

    /// The text of the output `name`.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        let (_, value) = self.outputs.iter().find(|(other, _)| other == name)?;
        Some(value.to_text())
    }
}

#[derive(Debug)]
pub(crate) enum Halt {
    /// The run stops unfinished, and a later one takes it up.
    Waiting(String),
    /// What the step waits for has yet to happen. It is run again after `pause`.
    NotYet {
        message: String,
        pause: Duration,
    },
    /// Only in a plan: it needs something that only the promotion will know.
    Unknown,
    /// Trying again cannot help.
    Failed(String),
    /// Tried again as far as the step's `retry` allows.
    Errored(Cause, String),
    /// A safeguard spoke. No later step runs, whatever its `if` or this step's `continueOnError`.
    Refused(String),
    Replay(Replay),
}

/// The branch has moved: the steps run again, with this checkout starting from `tip`.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub(crate) checkout: workspace::Origin,
    pub(crate) branch: String,
    pub(crate) tip: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// The files or the config: the same promotion would meet it again.
    Inside,
    /// A server, a credential or a missing program, which may be put right at any time.
    Outside,
}

impl Halt {
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub(crate) fn inside(message: impl Display) -> Self {
        Self::Errored(Cause::Inside, message.to_string())
    }

    pub(crate) fn outside(message: impl Display) -> Self {
        Self::Errored(Cause::Outside, message.to_string())
    }

    /// Says which part of the config it was met in.
    pub(crate) fn within(self, part: impl Display) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("{part}: {message}")),
            Self::Errored(cause, message) => Self::Errored(cause, format!("{part}: {message}")),
            Self::NotYet { message, pause } => Self::NotYet {
                message: format!("{part}: {message}"),
                pause,
            },
            other => other,
        }
    }

    /// An error in a file, with its line and column where it has them.
    pub(crate) fn in_file(path: impl Display, error: impl Into<towpath_patch::Fault>) -> Self {
        Self::inside(error.into().in_file(path))
    }
}

impl From<workspace::Error> for Halt {
    fn from(error: workspace::Error) -> Self {
        match error {
            workspace::Error::Git(error) => error.into(),
            workspace::Error::Io { .. } => Self::outside(error),
            error => Self::inside(error),
        }
    }
}

impl From<towpath_git::Error> for Halt {
    fn from(error: towpath_git::Error) -> Self {
        use towpath_git::Error;
        match error {
            Error::Url { .. } | Error::Invalid { .. } | Error::Gitmodules { .. } => {
                Self::failed(error)
            }
            Error::Uncertain { .. } => Self::Waiting(error.to_string()),
            error => Self::outside(error),
        }
    }
}

impl From<towpath_registry::Error> for Halt {
    fn from(error: towpath_registry::Error) -> Self {
        use towpath_registry::Error;
        match error {
            Error::Invalid { .. } | Error::Unsuitable { .. } => Self::failed(error),
            error => Self::outside(error),
        }
    }
}
