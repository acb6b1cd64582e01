//! Operating system, architecture and variant.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::Error;

/// Written `linux/amd64` or `linux/arm/v7`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Platform {
    os: String,
    architecture: String,
    variant: Option<String>,
}

impl Platform {
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.os == other.os && self.machine() == other.machine()
    }

    /// The one that registry clients take from an index when they are told none.
    pub(crate) fn is_default(&self) -> bool {
        self.os == "linux" && self.architecture == "amd64"
    }

    /// BuildKit lists attestations in an index as `unknown/unknown`.
    pub(crate) fn is_attestation(&self) -> bool {
        self.os == "unknown" || self.architecture == "unknown"
    }

    /// With the aliases and default variants of container runtimes.
    fn machine(&self) -> (&str, &str) {
        let architecture = match self.architecture.as_str() {
            "x86_64" | "x86-64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        let variant = self.variant.as_deref().unwrap_or_default();
        match (architecture, variant.trim_start_matches('v')) {
            ("amd64", "") => (architecture, "1"),
            ("arm64", "") => (architecture, "8"),
            ("arm", "") => (architecture, "7"),
            machine => machine,
        }
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let parts: Vec<_> = lower.split('/').collect();
        match parts[..] {
            [os, architecture, ref variant @ ..] if variant.len() < 2 && !parts.contains(&"") => {
                Ok(Self {
                    os: os.to_owned(),
                    architecture: architecture.to_owned(),
                    variant: variant.first().map(ToString::to_string),
                })
            }
            _ => Err(Error::invalid(
                "platform",
                text,
                "write OS/ARCHITECTURE or OS/ARCHITECTURE/VARIANT, such as linux/arm64",
            )),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.os, self.architecture)?;
        self.variant.iter().try_for_each(|it| write!(f, "/{it}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_variant_is_the_usual_one() {
        for (one, other, expected) in [
            ("linux/arm64", "linux/arm64/v8", true),
            ("linux/aarch64", "Linux/arm64", true),
            ("linux/arm", "linux/arm/v7", true),
            ("linux/arm/v6", "linux/arm/v7", false),
            ("linux/amd64", "linux/amd64/v3", false),
            ("linux/amd64", "windows/amd64", false),
        ] {
            let [one, other] = [one, other].map(|it| it.parse::<Platform>().unwrap());
            assert_eq!(one.matches(&other), expected, "{one} {other}");
            assert_eq!(other.matches(&one), expected, "{other} {one}");
        }
    }

    #[test]
    fn a_platform_has_two_or_three_parts() {
        for text in ["", "arm64", "linux/", "linux//v8", "linux/arm/v7/x"] {
            assert!(text.parse::<Platform>().is_err(), "{text}");
        }
    }
}
