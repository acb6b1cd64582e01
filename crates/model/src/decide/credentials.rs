//! Which Secret speaks for a repository.

use regex::Regex;

use crate::{Resources, Secret, url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CredentialKind {
    Git,
    Image,
    Helm,
}

impl CredentialKind {
    pub(crate) const ALL: [Self; 3] = [Self::Git, Self::Image, Self::Helm];

    /// The value of the `cred-type` label.
    pub fn label(self) -> &'static str {
        match self {
            Self::Git => "git",
            Self::Image => "image",
            Self::Helm => "helm",
        }
    }

    fn normalize(self, address: &str) -> String {
        match self {
            Self::Git => url::git(address),
            Self::Image => url::image(address),
            Self::Helm => url::chart(address),
        }
    }
}

/// Searches each of `scopes` in turn: exact addresses before regular expressions, then by name.
pub fn credential<'a>(
    scopes: &[&'a Resources],
    kind: CredentialKind,
    address: &str,
) -> Option<&'a Secret> {
    // A name or password in the address must not be able to satisfy a pattern.
    let (address, normalized) = (url::without_userinfo(address), kind.normalize(address));
    let is_pattern = |secret: &Secret| secret.field("repoURLIsRegex") == Some("true");
    let matches = |secret: &&Secret| match secret.field("repoURL") {
        Some(pattern) if is_pattern(secret) => Regex::new(pattern)
            .is_ok_and(|regex| regex.is_match(&address) || regex.is_match(&normalized)),
        Some(exact) => kind.normalize(exact) == normalized,
        None => false,
    };
    scopes.iter().find_map(|scope| {
        (scope.secrets.values())
            .filter(|secret| secret.credential_type() == Some(kind.label()))
            .filter(matches)
            .min_by_key(|secret| is_pattern(secret))
    })
}
