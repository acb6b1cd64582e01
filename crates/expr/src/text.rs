//! Strings, and the rule by which ordinary ones take another type.
//!
//! Retyping never loses a character: `1.10` and `007` stay strings.

use std::ops::Deref;
use std::sync::Arc;

use crate::Value;

/// A string that knows whether it may be retyped. That has no bearing on equality.
#[derive(Clone, Debug)]
pub struct Text {
    content: Arc<str>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Ordinary,
    /// A template with no expression. It keeps its type where it stands, but is ordinary to an
    /// expression that reads it: the variable `"3"` can set a number.
    Literal,
    /// Always a string, as is whatever is cut or built from it.
    Verbatim,
}

impl Text {
    pub(crate) fn new(content: impl Into<Arc<str>>, kind: Kind) -> Self {
        Self {
            content: content.into(),
            kind,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn is_verbatim(&self) -> bool {
        self.kind == Kind::Verbatim
    }

    pub(crate) fn with_kind(&self, kind: Kind) -> Self {
        Self::new(self.content.clone(), kind)
    }

    /// The value that this text spells, if it may be retyped and spells one.
    pub(crate) fn retyped(&self) -> Option<Value> {
        if self.kind != Kind::Ordinary {
            return None;
        }
        if let Some(inner) = unquoted(self) {
            return Some(Value::verbatim(inner));
        }
        // The newline is that of a YAML block scalar.
        let line = self.strip_suffix('\n').unwrap_or(self);
        let value = Value::from(serde_json::from_str::<serde_json::Value>(line).ok()?);
        let is_faithful = match value {
            Value::Array(_) | Value::Map(_) => true,
            Value::String(_) => false,
            // A number reaches a file as text or by way of JSON, and must survive both.
            _ => [value.to_text(), value.to_json().to_string()] == [line, line],
        };
        is_faithful.then_some(value)
    }
}

/// The text inside surrounding double quotes, with the newline that may follow them.
pub(crate) fn unquoted(text: &str) -> Option<String> {
    let (line, newline) = text
        .strip_suffix('\n')
        .map_or((text, ""), |line| (line, "\n"));
    Some([line.strip_prefix('"')?.strip_suffix('"')?, newline].concat())
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.content
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content
    }
}
