//! Guesses from the tags in use which others are releases too.

use towpath_version::Version;

/// What comes after `-` in a version that leads to a release, and not in a variant like `-alpine`.
const PRE_RELEASES: [&str; 6] = ["rc", "alpha", "beta", "pre", "dev", "snapshot"];

#[derive(Debug, PartialEq)]
pub(super) enum Tagging {
    Versions {
        major: u64,
        is_strict: bool,
        /// The tags of one variant of the image.
        only: Option<String>,
    },
    /// Tags that match this, of which the latest build is the best.
    Builds(String),
    /// One tag, such as `latest`, that moves.
    Moving(String),
    Unknown,
}

/// `tags` are in the order of their Stages. Production's is the best sample.
pub(super) fn tagging(tags: &[&str]) -> Tagging {
    // A lone number is a build's, and `1234567` may even be a commit's.
    let is_dotted = |tag: &str| tag.split('-').next().is_some_and(|it| it.contains('.'));
    let versions = tags.iter().filter(|tag| is_dotted(tag));
    let versions: Vec<_> = versions
        .filter_map(|tag| Some((*tag, Version::parse(tag).ok()?)))
        .collect();
    if let Some((tag, version)) = versions.last() {
        let suffix = version.prerelease().to_lowercase();
        let is_variant =
            !suffix.is_empty() && !PRE_RELEASES.iter().any(|it| suffix.starts_with(it));
        // The highest, or the first Stage would be moved back to an older release.
        let major = versions.iter().map(|(_, version)| version.major()).max();
        return Tagging::Versions {
            major: major.unwrap_or_default(),
            is_strict: Version::parse_strict(tag).is_ok(),
            only: is_variant.then(|| shape(tag)),
        };
    }
    let has_number = |tag: &&&str| tag.contains(|character: char| character.is_ascii_digit());
    match (tags.iter().rfind(has_number), tags.last()) {
        (Some(tag), _) => Tagging::Builds(shape(tag)),
        (None, Some(tag)) => Tagging::Moving((*tag).to_owned()),
        (None, None) => Tagging::Unknown,
    }
}

/// A regular expression for the tags that differ from this one only in numbers and commit ids.
fn shape(tag: &str) -> String {
    let mut shape = "^".to_owned();
    for part in tag.split_inclusive(['-', '_', '.']) {
        let word = part.trim_end_matches(['-', '_', '.']);
        if word.len() >= 7 && word.chars().all(|character| character.is_ascii_hexdigit()) {
            shape += "[0-9a-f]+";
        } else {
            for run in word
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            {
                match run.iter().all(u8::is_ascii_digit) {
                    true => shape += "[0-9]+",
                    false => shape += &String::from_utf8_lossy(run),
                }
            }
        }
        shape += &part[word.len()..].replace('.', r"\.");
    }
    shape + "$"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_tell_how_an_image_is_released() {
        let versions = |major, is_strict, only: Option<&str>| Tagging::Versions {
            major,
            is_strict,
            only: only.map(str::to_owned),
        };
        let builds = |pattern: &str| Tagging::Builds(pattern.to_owned());
        for (tags, expected) in [
            (
                &["latest", "v2.0.0-rc.1", "v1.9.0"][..],
                versions(2, true, None),
            ),
            (
                &["1.27-alpine"],
                versions(1, false, Some(r"^[0-9]+\.[0-9]+-alpine$")),
            ),
            (&["sha-4f2a9c1", "main"], builds("^sha-[0-9a-f]+$")),
            (&["build_42"], builds("^build_[0-9]+$")),
            (&["1234567"], builds("^[0-9a-f]+$")),
            (&["latest"], Tagging::Moving("latest".to_owned())),
            (&[], Tagging::Unknown),
        ] {
            assert_eq!(tagging(tags), expected);
        }
    }
}
