//! Errors. A message may quote the source, but names only the types of values: they may be secret.

use std::ops::Range;
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use crate::limits::Limit;

/// Byte offsets into the whole expression or template.
pub(crate) type Span = Range<usize>;

/// A fault in an expression. It prints as the message, the line at fault and an underline.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}\n{}", excerpt(source_text, span))]
pub struct Error {
    message: String,
    span: Span,
    source_text: Arc<str>,
}

impl Error {
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of [`Self::source_text`] that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The whole expression or template.
    pub fn source_text(&self) -> &str {
        &self.source_text
    }
}

/// What went wrong, from code that does not know where in the source it is.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn overflow() -> Self {
        Self::new("the result is out of range")
    }

    /// `name` is not among `known`; suggests the nearest one that is.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(match nearest(name, known) {
            Some(nearest) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
            None => format!("unknown {what} `{name}`"),
        })
    }

    pub(crate) fn at(self, span: &Span) -> Box<Located> {
        Box::new(Located {
            fault: self,
            span: span.clone(),
        })
    }
}

/// A fault and its place. It travels boxed, which keeps the frames of recursive code small.
#[derive(Debug)]
pub(crate) struct Located {
    pub(crate) fault: Fault,
    span: Span,
}

impl Located {
    pub(crate) fn in_source(self, source: &Arc<str>) -> Error {
        Error {
            message: self.fault.to_string(),
            span: self.span,
            source_text: source.clone(),
        }
    }
}

pub(crate) type Outcome<T> = Result<T, Box<Located>>;

pub(crate) trait Locate<T> {
    fn at(self, span: &Span) -> Outcome<T>;
}

impl<T, E: Into<Fault>> Locate<T> for Result<T, E> {
    fn at(self, span: &Span) -> Outcome<T> {
        self.map_err(|fault| fault.into().at(span))
    }
}

fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = (name.len() / 3).clamp(1, 4);
    known
        .into_iter()
        .filter(|candidate| {
            candidate.len() <= 64 && candidate.len().abs_diff(name.len()) <= tolerance
        })
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= tolerance && *distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// How many characters are shown of the fault, and of its line on either side.
const SHOWN: usize = 80;

/// The line on which `span` starts, underlined to the end of the span or of that line.
fn excerpt(source: &str, span: &Span) -> String {
    let (before, rest) = source.split_at_checked(span.start).unwrap_or((source, ""));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = rest.lines().next().unwrap_or_default();
    let (fault, after) = rest.split_at_checked(span.len()).unwrap_or((rest, ""));

    let hidden = before.chars().count().saturating_sub(SHOWN);
    let before = printable(before.chars().skip(hidden));
    let before = if hidden > 0 {
        format!("...{before}")
    } else {
        before
    };
    let (fault, after) = (clipped(fault), clipped(after));
    let indent = " ".repeat(before.width());
    let underline = "^".repeat(fault.width().max(1));
    format!("  {before}{fault}{after}\n  {indent}{underline}")
}

fn clipped(text: &str) -> String {
    let mut characters = text.chars();
    let shown = printable(characters.by_ref().take(SHOWN));
    if characters.next().is_some() {
        shown + "..."
    } else {
        shown
    }
}

/// Tabs and other control characters would shift the underline or drive the terminal.
fn printable(characters: impl Iterator<Item = char>) -> String {
    characters
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}
