//! Semantic versions, with the methods of Masterminds/semver.

use std::cmp::Ordering;
use std::sync::Arc;

use towpath_version::Version;

use super::{Answer, Arguments, Function, builds};
use crate::error::Fault;
use crate::text::Kind;
use crate::{Text, Value};

/// The result of `semverParse()`: a version, and the text that it was read from.
#[derive(Clone, Debug, PartialEq)]
pub struct ParsedVersion {
    pub(crate) version: Version,
    pub(crate) original: Text,
}

pub(super) const FUNCTIONS: &[Function] = &[
    builds("semverParse", 1..=1, |args| parse(args.text(0)?)),
    builds("semverDiff", 2..=2, difference),
];

pub(super) const METHODS: &[Function] = &[
    builds("Major", 0..=0, |args| number(version(args)?.major())),
    builds("Minor", 0..=0, |args| number(version(args)?.minor())),
    builds("Patch", 0..=0, |args| number(version(args)?.patch())),
    builds("Prerelease", 0..=0, |args| {
        Ok(version(args)?.prerelease().into())
    }),
    builds("Metadata", 0..=0, |args| {
        Ok(version(args)?.metadata().into())
    }),
    builds("String", 0..=0, |args| {
        Ok(version(args)?.to_string().into())
    }),
    builds("Original", 0..=0, |args| {
        Ok(parsed(args, 0)?.original.as_str().into())
    }),
    builds("IncMajor", 0..=0, |args| increment(args, 0)),
    builds("IncMinor", 0..=0, |args| increment(args, 1)),
    builds("IncPatch", 0..=0, |args| increment(args, 2)),
    builds("SetPrerelease", 1..=1, |args| {
        relabel(args, args.text(1)?, version(args)?.metadata())
    }),
    builds("SetMetadata", 1..=1, |args| {
        relabel(args, version(args)?.prerelease(), args.text(1)?)
    }),
    builds("Compare", 1..=1, |args| {
        Ok(Value::Int(precedence(args)? as i64))
    }),
    builds("Equal", 1..=1, |args| Ok(precedence(args)?.is_eq().into())),
    builds("LessThan", 1..=1, |args| {
        Ok(precedence(args)?.is_lt().into())
    }),
    builds("LessThanEqual", 1..=1, |args| {
        Ok(precedence(args)?.is_le().into())
    }),
    builds("GreaterThan", 1..=1, |args| {
        Ok(precedence(args)?.is_gt().into())
    }),
    builds("GreaterThanEqual", 1..=1, |args| {
        Ok(precedence(args)?.is_ge().into())
    }),
];

fn parsed<'a>(args: &Arguments<'a>, position: usize) -> Result<&'a ParsedVersion, Fault> {
    match args.value(position) {
        Value::Version(parsed) => Ok(parsed),
        _ => Err(args.mismatch(position, "a version")),
    }
}

fn version<'a>(args: &Arguments<'a>) -> Result<&'a Version, Fault> {
    Ok(&parsed(args, 0)?.version)
}

fn parse(text: &str) -> Answer {
    let version = Version::parse(text)
        .map_err(|error| Fault::new(format!("invalid semantic version: {}", error.reason())))?;
    let original = Text::new(text, Kind::Ordinary);
    Ok(Value::Version(Arc::new(ParsedVersion {
        version,
        original,
    })))
}

/// As in Kargo, versions that differ only in their pre-release have no difference.
fn difference(args: &Arguments) -> Answer {
    let difference = match (Version::parse(args.text(0)?), Version::parse(args.text(1)?)) {
        (Ok(a), Ok(b)) if a.major() != b.major() => "Major",
        (Ok(a), Ok(b)) if a.minor() != b.minor() => "Minor",
        (Ok(a), Ok(b)) if a.patch() != b.patch() => "Patch",
        (Ok(a), Ok(b)) if a.metadata() != b.metadata() => "Metadata",
        (Ok(_), Ok(_)) => "None",
        _ => "Incomparable",
    };
    Ok(difference.into())
}

fn number(number: u64) -> Answer {
    i64::try_from(number)
        .map(Value::Int)
        .map_err(|_| Fault::overflow())
}

fn precedence(args: &Arguments) -> Result<Ordering, Fault> {
    Ok(version(args)?.precedence(&parsed(args, 1)?.version))
}

fn numbers(version: &Version) -> [u64; 3] {
    [version.major(), version.minor(), version.patch()]
}

fn increment(args: &Arguments, position: usize) -> Answer {
    let version = version(args)?;
    let mut numbers = numbers(version);
    // The next patch after a pre-release is its release.
    if position < 2 || version.prerelease().is_empty() {
        numbers[position] = numbers[position]
            .checked_add(1)
            .ok_or_else(Fault::overflow)?;
    }
    numbers[position + 1..].fill(0);
    rebuild(args, numbers, "", "")
}

fn relabel(args: &Arguments, prerelease: &str, metadata: &str) -> Answer {
    if prerelease.contains('+') {
        return Err(Fault::new("a pre-release cannot contain `+`"));
    }
    rebuild(args, numbers(version(args)?), prerelease, metadata)
}

/// A new version that keeps the receiver's leading `v`.
fn rebuild(
    args: &Arguments,
    [major, minor, patch]: [u64; 3],
    prerelease: &str,
    metadata: &str,
) -> Answer {
    let prefix = if parsed(args, 0)?.original.starts_with('v') {
        "v"
    } else {
        ""
    };
    let mut text = format!("{prefix}{major}.{minor}.{patch}");
    for (separator, label) in [("-", prerelease), ("+", metadata)] {
        if !label.is_empty() {
            text.extend([separator, label]);
        }
    }
    parse(&text)
}
