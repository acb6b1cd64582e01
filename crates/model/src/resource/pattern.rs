use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::{Parse, Parsed};

/// Plain text, `glob:PATTERN`, or `regex:PATTERN` (also spelled `regexp:`).
#[derive(Clone, Debug)]
pub enum Pattern {
    Plain(String),
    Glob(GlobMatcher),
    Regex(Regex),
}

impl Pattern {
    /// A glob whose `*` stays within one folder, while `**` crosses them.
    pub fn glob(glob: &str) -> Result<Self, String> {
        let glob = GlobBuilder::new(glob).literal_separator(true).build();
        glob.map(|glob| Self::Glob(glob.compile_matcher()))
            .map_err(|error| error.to_string())
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Plain(plain) => plain == text,
            Self::Glob(glob) => glob.is_match(text),
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    /// As [`Self::matches`], but plain text also selects everything under that folder.
    pub(crate) fn matches_path(&self, path: &str) -> bool {
        let Self::Plain(folder) = self else {
            return self.matches(path);
        };
        let mut parts = path.split('/');
        (folder.split('/'))
            .filter(|part| !matches!(*part, "" | "."))
            .all(|part| parts.next() == Some(part))
    }
}

impl Parse for Pattern {
    fn parse(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("glob", glob)) => Self::glob(glob),
            Some(("regex" | "regexp", regex)) => Parse::parse(regex).map(Self::Regex),
            _ => Ok(Self::Plain(text.to_owned())),
        }
    }
}

/// A glob for the names of branches. With a leading `!` it leaves those out.
#[derive(Clone, Debug)]
pub struct BranchGlob {
    glob: Pattern,
    excludes: bool,
}

impl BranchGlob {
    /// Whether `branch` is included, if anything is, and not excluded.
    pub fn select(globs: &[Parsed<Self>], branch: &str) -> bool {
        let matches =
            |excludes| (globs.iter()).any(|it| it.excludes == excludes && it.glob.matches(branch));
        (matches(false) || globs.iter().all(|it| it.excludes)) && !matches(true)
    }
}

impl Parse for BranchGlob {
    fn parse(text: &str) -> Result<Self, String> {
        let glob = text.strip_prefix('!').unwrap_or(text);
        if glob.contains(':') {
            return Err("write a glob alone, such as release/*: no branch has a `:`".to_owned());
        }
        Ok(Self {
            glob: Pattern::glob(glob)?,
            excludes: glob != text,
        })
    }
}
