//! Finds the Freight that a person means.

use std::fmt;

use crate::url::{self, ImageReference};
use crate::{Artifact, Freight};

/// Fewer characters of an id would too often be meant as something else.
const SHORTEST_PREFIX: usize = 4;

/// How Freight was asked for. With nothing set, the newest available is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    /// A name, alias, tag, version, digest or commit prefix.
    pub freight: Option<String>,
    /// `repository:tag`, `repository@digest` or both.
    pub images: Vec<String>,
    pub commits: Vec<String>,
}

impl Wanted {
    pub fn is_newest(&self) -> bool {
        *self == Self::default()
    }

    /// Those of `freight` that fit. A name or alias outranks a version, which outranks a prefix.
    pub fn select<'a>(&self, freight: impl Iterator<Item = &'a Freight>) -> Vec<&'a Freight> {
        let has = |freight: &Freight, test: &dyn Fn(&Artifact) -> bool| {
            freight.spec.artifacts().any(|a| test(&a))
        };
        let pinned: Vec<_> = freight
            .filter(|freight| {
                self.images
                    .iter()
                    .all(|image| has(freight, &|a| is_image(a, image)))
            })
            .filter(|freight| {
                self.commits
                    .iter()
                    .all(|id| has(freight, &|a| is_commit(a, id)))
            })
            .collect();
        let Some(text) = self.freight.as_deref() else {
            return pinned;
        };
        let tests: [&dyn Fn(&Freight) -> bool; 3] = [
            &|freight| is_called(freight, text),
            &|freight| has(freight, &|artifact| is_version(artifact, text)),
            &|freight| is_prefix(text, freight.name()) || has(freight, &|a| is_commit(a, text)),
        ];
        (tests.iter())
            .map(|test| {
                pinned
                    .iter()
                    .copied()
                    .filter(|freight| test(freight))
                    .collect::<Vec<_>>()
            })
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.freight.iter().chain(&self.images).chain(&self.commits);
        f.write_str(
            &parts
                .map(|part| format!("`{part}`"))
                .collect::<Vec<_>>()
                .join(" with "),
        )
    }
}

pub fn is_called(freight: &Freight, text: &str) -> bool {
    freight.name() == text || freight.spec.alias == text
}

pub(super) fn is_version(artifact: &Artifact, text: &str) -> bool {
    match artifact {
        _ if text.is_empty() => false,
        Artifact::Commit(commit) => commit.tag == text || commit.id == text,
        Artifact::Image(image) => image.tag == text || image.digest == text,
        // A chart's version is also known without its build metadata, and by its OCI tag.
        Artifact::Chart(chart) => {
            chart.version == text.replace('_', "+") || chart.version.split('+').next() == Some(text)
        }
    }
}

pub fn is_commit(artifact: &Artifact, prefix: &str) -> bool {
    matches!(artifact, Artifact::Commit(commit) if is_prefix(prefix, &commit.id))
}

pub fn is_image(artifact: &Artifact, reference: &str) -> bool {
    let (Artifact::Image(image), wanted) = (artifact, ImageReference::parse(reference)) else {
        return false;
    };
    url::image(wanted.repository) == url::image(&image.repo_url)
        && wanted.tag.is_none_or(|tag| tag == image.tag)
        && wanted.digest.is_none_or(|digest| digest == image.digest)
}

pub(super) fn is_prefix(prefix: &str, id: &str) -> bool {
    prefix.len() >= SHORTEST_PREFIX && id.starts_with(&prefix.to_lowercase())
}
