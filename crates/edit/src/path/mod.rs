//! One path grammar for every format. Printing a path and parsing the result gives the same path.

mod parse;

use std::fmt::{self, Write};

pub use parse::PathError;

/// Names any number of values in a document. The grammar is in `docs/paths.md`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Path {
    pub(crate) segments: Vec<Segment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Key(String),
    /// `[2]`
    Index(usize),
    /// `[-2]`, where `[-1]` is the last item.
    FromEnd(usize),
    /// A bare `2`: an index on a list and a key on a map.
    Numeric(usize),
    /// A bare `-1`: a new item when setting, and otherwise the last one.
    Append,
    /// `*` or `[]`
    Each,
    /// `**`: any number of levels, none included.
    Descend,
    /// The list items that meet every condition.
    Select(Vec<Condition>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    /// `None` compares the item itself.
    pub(crate) key: Option<String>,
    pub(crate) value: String,
    /// The value is an unquoted whole number or boolean, and is created as one.
    pub(crate) typed: bool,
}

impl Path {
    /// The whole document.
    pub fn root() -> Self {
        Self {
            segments: Vec::new(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, PathError> {
        parse::parse(text).map(|segments| Self { segments })
    }

    #[must_use]
    pub fn key(self, key: impl Into<String>) -> Self {
        self.with(Segment::Key(key.into()))
    }

    #[must_use]
    pub fn index(self, index: usize) -> Self {
        self.with(Segment::Index(index))
    }

    pub(crate) fn with(mut self, segment: Segment) -> Self {
        self.segments.push(segment);
        self
    }
}

impl Segment {
    /// The key that this segment names on a map.
    pub(crate) fn as_key(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Numeric(number) => Some(number.to_string()),
            Self::Append => Some("-1".to_owned()),
            _ => None,
        }
    }

    pub(crate) fn is_wildcard(&self) -> bool {
        matches!(self, Self::Each | Self::Descend)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.segments.is_empty() {
            return out.write_char('.');
        }
        for (index, segment) in self.segments.iter().enumerate() {
            let text = segment.to_string();
            if index > 0 && !text.starts_with('[') {
                out.write_char('.')?;
            }
            out.write_str(&text)?;
        }
        Ok(())
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) if is_word(key, "") && parse::special(key).is_none() => {
                out.write_str(key)
            }
            Self::Key(key) => write!(out, "[{}]", quoted(key)),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::FromEnd(count) => write!(out, "[-{count}]"),
            Self::Numeric(number) => write!(out, "{number}"),
            Self::Append => out.write_str("-1"),
            Self::Each => out.write_str("*"),
            Self::Descend => out.write_str("**"),
            Self::Select(conditions) => {
                let conditions: Vec<_> = conditions.iter().map(Condition::to_string).collect();
                write!(out, "[{}]", conditions.join(","))
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) if is_word(key, ".") => write!(out, "{key}=")?,
            Some(key) => write!(out, "{}=", quoted(key))?,
            None => out.write_char('=')?,
        }
        if is_word(&self.value, ".:=") && self.typed == parse::is_typed(&self.value) {
            out.write_str(&self.value)
        } else {
            out.write_str(&quoted(&self.value))
        }
    }
}

fn is_word(text: &str, also: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_/@$+".contains(c) || also.contains(c))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
