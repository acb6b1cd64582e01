//! One version. Equality includes build metadata and precedence does not, so `Version` is not `Ord`.

use std::cmp::Ordering;
use std::fmt;

use crate::{Error, Reason};

const MAX_BYTES: usize = 256;

/// A semantic version. It prints in canonical form: three numbers and no `v`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub(crate) numbers: [u64; 3],
    prerelease: String,
    metadata: String,
}

impl Version {
    /// Reads a version leniently: `v1.2` is `1.2.0` and `2024.01` is `2024.1.0`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Parts::split(text)
            .and_then(|parts| parts.version())
            .map_err(|reason| refusal(text, reason))
    }

    /// Reads a version of exactly three numbers without leading zeros. A leading `v` is allowed.
    pub fn parse_strict(text: &str) -> Result<Self, Error> {
        let strict = |parts: Parts| {
            let version = parts.version()?;
            if parts.numbers.len() < 3 {
                Err(Reason::TooFewParts)
            } else if parts.numbers.into_iter().any(is_zero_padded) {
                Err(Reason::LeadingZero)
            } else {
                Ok(version)
            }
        };
        Parts::split(text)
            .and_then(strict)
            .map_err(|reason| refusal(text, reason))
    }

    pub fn major(&self) -> u64 {
        self.numbers[0]
    }

    pub fn minor(&self) -> u64 {
        self.numbers[1]
    }

    pub fn patch(&self) -> u64 {
        self.numbers[2]
    }

    /// The text after `-`; empty for a release.
    pub fn prerelease(&self) -> &str {
        &self.prerelease
    }

    /// The text after `+`; empty if there is none.
    pub fn metadata(&self) -> &str {
        &self.metadata
    }

    /// Semantic version order, which ignores build metadata.
    pub fn precedence(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers).then_with(|| {
            match (self.prerelease(), other.prerelease()) {
                ("", "") => Ordering::Equal,
                ("", _) => Ordering::Greater,
                (_, "") => Ordering::Less,
                (ours, theirs) => ours.split('.').map(rank).cmp(theirs.split('.').map(rank)),
            }
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        if !self.prerelease.is_empty() {
            write!(f, "-{}", self.prerelease)?;
        }
        if !self.metadata.is_empty() {
            write!(f, "+{}", self.metadata)?;
        }
        Ok(())
    }
}

/// A version cut at its separators, with the numbers still unread: a range has wildcards there.
pub(crate) struct Parts<'a> {
    pub(crate) numbers: Vec<&'a str>,
    prerelease: Option<&'a str>,
    metadata: Option<&'a str>,
}

impl<'a> Parts<'a> {
    pub(crate) fn split(text: &'a str) -> Result<Self, Reason> {
        if text.len() > MAX_BYTES {
            return Err(Reason::TooLong(MAX_BYTES));
        }
        let (rest, metadata) = split_suffix(text.strip_prefix('v').unwrap_or(text), '+');
        let (rest, prerelease) = split_suffix(rest, '-');
        let numbers: Vec<_> = rest.split('.').collect();
        if numbers.len() > 3 {
            return Err(Reason::TooManyParts);
        }
        Ok(Self {
            numbers,
            prerelease,
            metadata,
        })
    }

    /// Reads the parts, taking missing numbers as zero.
    pub(crate) fn version(&self) -> Result<Version, Reason> {
        let mut numbers = [0; 3];
        for (number, text) in numbers.iter_mut().zip(&self.numbers) {
            if !is_numeric(text) {
                return Err(Reason::NotNumbers);
            }
            *number = text.parse().map_err(|_| Reason::NumberTooLarge)?;
        }
        let prerelease = identifiers(self.prerelease).ok_or(Reason::Prerelease)?;
        if prerelease.split('.').any(is_zero_padded) {
            return Err(Reason::LeadingZero);
        }
        let metadata = identifiers(self.metadata).ok_or(Reason::Metadata)?;
        Ok(Version {
            numbers,
            prerelease,
            metadata,
        })
    }
}

fn refusal(text: &str, reason: Reason) -> Error {
    Error::Version {
        text: text.to_owned(),
        reason,
    }
}

fn split_suffix(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator)
        .map_or((text, None), |(rest, suffix)| (rest, Some(suffix)))
}

fn identifiers(suffix: Option<&str>) -> Option<String> {
    let is_valid = |identifier: &str| {
        !identifier.is_empty()
            && identifier
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b == b'-')
    };
    suffix
        .is_none_or(|text| text.split('.').all(is_valid))
        .then(|| suffix.unwrap_or_default().to_owned())
}

/// Numeric identifiers sort first. They have no leading zeros, so the longer one is the larger.
fn rank(identifier: &str) -> (usize, &str) {
    let length = if is_numeric(identifier) {
        identifier.len()
    } else {
        usize::MAX
    };
    (length, identifier)
}

pub(crate) fn is_numeric(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_zero_padded(text: &str) -> bool {
    is_numeric(text) && text.len() > 1 && text.starts_with('0')
}
