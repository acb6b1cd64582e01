//! Who Towpath is to a remote.

use sha2::{Digest, Sha256};

use crate::Secret;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Auth {
    /// Whatever the user running Towpath has: git's helpers, the SSH agent, the Docker config.
    Ambient,
    Basic {
        username: String,
        password: Secret,
    },
    SshKey(Secret),
}

impl Auth {
    /// Keys caches, so that what one credential fetched is never served to another.
    pub fn identity(&self) -> String {
        let parts = match self {
            Self::Ambient => return "ambient".to_owned(),
            Self::Basic { username, password } => ["basic", username, password.lasting_part()],
            Self::SshKey(key) => ["ssh", "", key.expose()],
        };
        hex::encode(&Sha256::digest(parts.join("\0"))[..12])
    }
}
