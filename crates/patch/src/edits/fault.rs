use std::fmt;

/// Why a patch could not be applied to a text, and where in it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    message: String,
    position: Option<(usize, usize)>,
    is_missing: bool,
}

impl Fault {
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            position: None,
            is_missing: false,
        }
    }

    pub(super) fn missing(message: impl fmt::Display) -> Self {
        Self {
            is_missing: true,
            ..Self::new(message)
        }
    }

    /// Whether the only fault is that something matches nothing.
    pub fn is_missing(&self) -> bool {
        self.is_missing
    }

    /// Puts the file's name, and the line and column if they are known, before the message.
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        let message = match self.position {
            Some((line, column)) => format!("{file}:{line}:{column}: {}", self.message),
            None => format!("{file}: {}", self.message),
        };
        Self {
            message,
            position: None,
            ..self
        }
    }
}

impl From<towpath_edit::Error> for Fault {
    fn from(error: towpath_edit::Error) -> Self {
        Self {
            position: error.position(),
            is_missing: error.is_missing(),
            ..Self::new(&error)
        }
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self {
            position: error.position(),
            ..Self::new(&error)
        }
    }
}
