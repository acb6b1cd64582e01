//! Content addresses. What parses is safe to put into a URL path or a file name.

use std::fmt;
use std::io::{self, Read};

use sha2::{Digest as _, Sha256, Sha512};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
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
        self.matches_all_of(content).unwrap_or(false)
    }

    pub(crate) fn matches_all_of(&self, content: impl Read) -> io::Result<bool> {
        Ok(match self.0.split_once(':') {
            Some(("sha512", hex)) => hex == hash::<Sha512>(content)?,
            Some((_, hex)) => hex == hash::<Sha256>(content)?,
            None => false,
        })
    }

    pub(crate) fn file_name(&self) -> String {
        self.0.replace(':', "-")
    }
}

fn hash<Hasher: sha2::Digest>(mut content: impl Read) -> io::Result<String> {
    let (mut hasher, mut chunk) = (Hasher::new(), [0; 16 << 10]);
    loop {
        match content.read(&mut chunk)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&chunk[..count]),
        }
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
