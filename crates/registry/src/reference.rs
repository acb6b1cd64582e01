//! One artifact in a repository, as people write it.

use std::fmt;
use std::str::FromStr;

use towpath_net::mask_url_passwords;

use crate::Error;
use crate::digest::Digest;
use crate::name::is_tag;

/// `REPOSITORY:TAG`, `REPOSITORY@DIGEST` or `REPOSITORY:TAG@DIGEST`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// With its `oci://`, if it was written with one.
    pub repository: String,
    pub tag: Option<String>,
    pub digest: Option<String>,
}

impl Reference {
    /// The digest if there is one, since a tag beside it is only a label.
    pub fn version(&self) -> &str {
        self.digest
            .as_ref()
            .or(self.tag.as_ref())
            .map_or("", String::as_str)
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |reason| Err(Error::invalid("reference", text, reason));
        let (head, name) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
        let (name, digest) = split(name, '@');
        let (name, tag) = split(name, ':');
        // A tag cannot hold `+`, so Helm writes `_` for it.
        let is_chart = text.starts_with("oci://");
        let tag = tag.map(|tag| if is_chart { tag.replace('+', "_") } else { tag });
        match (&tag, &digest) {
            (None, None) => invalid("it needs a `:TAG` or an `@DIGEST`"),
            (Some(tag), _) if !is_tag(tag) => {
                invalid("a tag is 1 to 128 letters, digits, `_`, `.` and `-`")
            }
            (_, Some(digest)) if Digest::parse(digest).is_none() => {
                invalid("a digest is `sha256:` and 64 hexadecimal digits")
            }
            _ => Ok(Self {
                repository: format!("{head}{name}"),
                tag,
                digest,
            }),
        }
    }
}

fn split(text: &str, separator: char) -> (&str, Option<String>) {
    let (before, after) = text.split_once(separator).unzip();
    (before.unwrap_or(text), after.map(str::to_owned))
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mask_url_passwords(&self.repository))?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest
            .iter()
            .try_for_each(|digest| write!(f, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_not_a_tag_and_a_digest_outranks_one() {
        let digest = Digest::of(b"").to_string();
        for (text, repository, version) in [
            ("nginx:1.27", "nginx", "1.27"),
            ("r.test:5000/a/b:v1", "r.test:5000/a/b", "v1"),
            ("oci://r.test/a:1.0.0+7", "oci://r.test/a", "1.0.0_7"),
            (&format!("r.test/a@{digest}"), "r.test/a", &digest),
            (&format!("r.test/a:v1@{digest}"), "r.test/a", &digest),
        ] {
            let reference: Reference = text.parse().unwrap();
            assert_eq!(
                (&*reference.repository, reference.version()),
                (repository, version)
            );
        }
        for text in ["r.test:5000/a", "r.test/a:", "r.test/a:1+7", "r.test/a@v1"] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
