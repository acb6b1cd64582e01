//! The formats that are one map of strings, in which the path `a.b` names the key `a.b`.

mod env;
mod properties;

use std::borrow::Cow;

pub(crate) use env::Env;
pub(crate) use properties::Properties;

use crate::path::Segment;
use crate::resolve::Id;
use crate::spans::{Document, Element, Form, Kind, ROOT, Unfit};
use crate::{Error, Path, Value};

/// Joins a path of keys and indexes into one key. One with wildcards or selectors stays as it is.
fn flatten(path: &Path) -> Cow<'_, Path> {
    let mut key = String::new();
    for (place, segment) in path.segments.iter().enumerate() {
        match segment {
            Segment::Index(index) => key += &format!("[{index}]"),
            Segment::Key(_) | Segment::Numeric(_) => {
                key += if place == 0 { "" } else { "." };
                key.extend(segment.as_key());
            }
            _ => return Cow::Borrowed(path),
        }
    }
    match path.segments.len() {
        0 => Cow::Borrowed(path),
        _ => Cow::Owned(Path::root().key(key)),
    }
}

fn to_text(scalar: Value) -> Value {
    match scalar {
        Value::Number(text) => Value::String(text),
        Value::Bool(value) => Value::String(value.to_string()),
        other => other,
    }
}

fn push_root(text: &str, start: usize, document: &mut Document) -> Result<Id, Error> {
    let root = Element::new(Kind::Map, Form::File, start..start + text.len());
    document.push(ROOT, ROOT, root)
}

/// The text of a value for an entry, or for the root if that is what `over` names.
fn text_of<'v>(format: &str, over: Option<Id>, value: &'v Value) -> Result<&'v str, Unfit> {
    let found = match value {
        _ if over == Some(ROOT) => return Err(format!("a {format} file is a map")),
        Value::String(text) => return Ok(text),
        Value::List(_) => "a list",
        Value::Map(_) => "a map",
        _ => "null",
    };
    Err(format!("a {format} file holds only strings, not {found}"))
}
