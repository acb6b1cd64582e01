use std::collections::BTreeMap;
use std::fmt;

use super::{Declared, Meta};

pub type ConfigMap = Declared<BTreeMap<String, String>>;

/// Has no `Serialize`, so that it cannot reach a store or the output.
#[derive(Clone)]
pub struct Secret {
    pub metadata: Meta,
    pub data: BTreeMap<String, String>,
}

impl Secret {
    /// `git`, `image`, `helm` or `generic`.
    pub fn credential_type(&self) -> Option<&str> {
        self.metadata.own_label("cred-type")
    }

    /// The value, less the line end that `echo | base64` and block scalars leave on it.
    pub fn field(&self, key: &str) -> Option<&str> {
        let value = self.data.get(key)?.trim_end_matches(['\r', '\n']);
        (!value.is_empty()).then_some(value)
    }

    /// Whether the key only says what a credential is for.
    pub fn is_public_key(key: &str) -> bool {
        matches!(key, "repoURL" | "repoURLIsRegex" | "username")
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({})", self.metadata.name)
    }
}
