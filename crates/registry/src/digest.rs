//! Content addresses. What parses is safe to put into a URL path or a file name.

use std::fmt;

use sha2::{Digest as _, Sha256, Sha512};

#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Digest(String);

impl Digest {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (algorithm, hex) = text.split_once(':')?;
        let is_hex = hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        let is_known = matches!((algorithm, hex.len()), ("sha256", 64) | ("sha512", 128));
        (is_hex && is_known).then(|| Self(text.to_owned()))
    }

    pub(crate) fn of(content: &[u8]) -> Self {
        Self(format!("sha256:{}", hex::encode(Sha256::digest(content))))
    }

    pub(crate) fn matches(&self, content: &[u8]) -> bool {
        match self.0.strip_prefix("sha512:") {
            Some(hex) => hex == hex::encode(Sha512::digest(content)),
            None => *self == Self::of(content),
        }
    }

    pub(crate) fn file_name(&self) -> String {
        self.0.replace(':', "-")
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("expected a sha256 or sha512 digest")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
