//! TOML. Dates read as strings, and numbers without their underscores.

mod insert;
mod parse;

use toml_datetime::Datetime;

use crate::lines::BREAKS;
use crate::resolve::Id;
use crate::spans::number::decimal;
use crate::spans::{Addition, Document, Form, Insertion, Pen, Spelling, Syntax, Unfit, escaped};
use crate::{Error, Value};

pub(crate) struct Toml;

const SPELLING: Spelling = Spelling {
    key,
    string: basic,
    number: |text| match text {
        ".inf" => "inf",
        "-.inf" => "-inf",
        ".nan" => "nan",
        _ => text,
    },
    null: Err("TOML has no null"),
    assign: " = ",
    padding: " ",
    is_tall: |_| false,
    columns: false,
};

impl Syntax for Toml {
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
        parse::parse(text, start, document)
    }

    fn spelling(&self) -> Option<&Spelling> {
        Some(&SPELLING)
    }

    fn adapt(&self, scalar: Value) -> Result<Value, Unfit> {
        match scalar {
            Value::Number(text) => number(&text).map(Value::Number),
            other => Ok(other),
        }
    }

    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit> {
        let document = pen.document;
        let kept = match (document[id].form, value) {
            (Form::File, _) => return Err("a TOML document is a map".to_owned()),
            (Form::Verbatim, Value::String(text)) => {
                text.parse::<Datetime>().ok().map(|_| text.clone())
            }
            (_, Value::String(text)) => in_quotes_of(document.source(id), text, pen.line_break()),
            _ => None,
        };
        kept.map_or_else(|| pen.over(&SPELLING, id, value), Ok)
    }

    fn insert(
        &self,
        pen: &mut Pen<'_>,
        collection: Id,
        new: &Addition,
    ) -> Result<Insertion, Unfit> {
        insert::insert(pen, collection, new)
    }
}

/// The one spelling under which a number is read and compared.
fn number(text: &str) -> Result<String, Unfit> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match unsigned
        .trim_start_matches('.')
        .to_ascii_lowercase()
        .as_str()
    {
        "inf" if text.starts_with('-') => return Ok("-.inf".to_owned()),
        "inf" => return Ok(".inf".to_owned()),
        "nan" => return Ok(".nan".to_owned()),
        _ => {}
    }
    let decimal = decimal(text)?;
    if !decimal.contains(['.', 'e', 'E']) && decimal.parse::<i64>().is_err() {
        return Err(format!("`{text}` does not fit TOML's 64-bit integers"));
    }
    let keeps_radix = text.starts_with("0x") || text.starts_with("0o");
    Ok(if keeps_radix {
        text.to_owned()
    } else {
        decimal
    })
}

fn key(key: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if !key.is_empty() && key.bytes().all(is_bare) {
        key.to_owned()
    } else {
        basic(key)
    }
}

fn basic(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// `text` as the same kind of string as `old`, unless that is the usual kind or cannot hold it.
fn in_quotes_of(old: &str, text: &str, line_break: &str) -> Option<String> {
    let quotes = ["\"\"\"", "'''", "'"].into_iter();
    let (quotes, inside) = quotes
        .filter_map(|quotes| Some((quotes, old.strip_prefix(quotes)?)))
        .next()?;
    let is_printable = |line: &str| !line.contains(|c: char| c.is_control() && c != '\t');
    let lines: Vec<String> = match quotes {
        "'" => return (is_printable(text) && !text.contains('\'')).then(|| format!("'{text}'")),
        "'''" if text.contains("'''") || !text.split('\n').all(is_printable) => return None,
        "'''" => text.split('\n').map(str::to_owned).collect(),
        _ if text.contains("\"\"\"") => text.split('\n').map(escaped).collect(),
        _ => {
            let bare_quotes =
                |line: &str| line.split('"').map(escaped).collect::<Vec<_>>().join("\"");
            text.split('\n').map(bare_quotes).collect()
        }
    };
    // A line break right after the quotes is no part of the string.
    let opens_below = inside.starts_with(BREAKS) || text.starts_with('\n');
    let opening = if opens_below { line_break } else { "" };
    Some(format!(
        "{quotes}{opening}{}{quotes}",
        lines.join(line_break)
    ))
}
