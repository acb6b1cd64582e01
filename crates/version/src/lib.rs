//! Semantic versions and version ranges.
//!
//! Both follow the rules of Go's Masterminds/semver, which Kargo, Helm and Flux use, so that a
//! range selects here the same versions that it selects there.

mod range;
mod version;

pub use range::Range;
pub use version::Version;

/// Why a version or a range was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("`{text}` is not a semantic version: {reason}")]
    Version { text: String, reason: Reason },
    #[error("`{text}` is not a version range: {reason}")]
    Range { text: String, reason: Reason },
}

/// The rule that a version or a range breaks. It never quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("it is longer than {0} bytes")]
    TooLong(usize),
    #[error("expected numbers separated by dots, as in `1.2.3`")]
    NotNumbers,
    #[error("it has more than three numbers")]
    TooManyParts,
    #[error("it needs three numbers, as in `1.2.3`")]
    TooFewParts,
    #[error("a number is too large")]
    NumberTooLarge,
    #[error("a number starts with a zero")]
    LeadingZero,
    #[error("a pre-release holds only letters, digits and hyphens, in parts separated by dots")]
    Prerelease,
    #[error("build metadata holds only letters, digits and hyphens, in parts separated by dots")]
    Metadata,
    #[error("a version is missing")]
    MissingVersion,
    #[error("a span such as `1.2 - 1.4` takes no operator")]
    OperatorOnSpan,
}

impl Error {
    pub fn reason(&self) -> Reason {
        match self {
            Self::Version { reason, .. } | Self::Range { reason, .. } => *reason,
        }
    }
}
