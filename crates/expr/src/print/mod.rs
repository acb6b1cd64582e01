//! Values as text, in the forms that Go gives them, so that a file written from an expression does
//! not change when Towpath takes over from Kargo. Go prints the keys of a map in sorted order.

mod json;
mod yaml;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub(crate) use json::{indented_json, json, quoted};
pub(crate) use yaml::yaml;

use crate::error::Fault;
use crate::{Value, time};

/// What a template prints: JSON, except that a string has no quotes.
pub(crate) fn text(value: &Value) -> Result<String, Fault> {
    as_json_string(value).map_or_else(|| json(value), Ok)
}

/// What `string()` gives: Go's `%v`.
pub(crate) fn plain(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(" ");
    match value {
        Value::Nil => "<nil>".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => float(*number),
        Value::String(text) => text.to_string(),
        Value::Bytes(bytes) => format!("[{}]", list(bytes.iter().map(u8::to_string).collect())),
        Value::Array(items) => format!("[{}]", list(items.iter().map(plain).collect())),
        Value::Map(_) => {
            let entry = |(key, value)| format!("{key}:{}", plain(value));
            format!(
                "map[{}]",
                list(entries(value).into_iter().map(entry).collect())
            )
        }
        Value::Record(fields) => format!("{{{}}}", list(fields.values().map(plain).collect())),
        Value::Time(time) => time::format(time, "2006-01-02 15:04:05.999999999 -0700 MST"),
        Value::Duration(nanoseconds) => time::duration::format(*nanoseconds),
        Value::TimeZone(zone) => zone.iana_name().unwrap_or_default().to_owned(),
        Value::Named(_, name) => (*name).to_owned(),
        Value::Version(parsed) => parsed.version.to_string(),
        Value::Unknown => "(unknown)".to_owned(),
    }
}

/// The content of the value, if JSON holds it as a string.
fn as_json_string(value: &Value) -> Option<String> {
    match value {
        Value::Bytes(bytes) => Some(STANDARD.encode(bytes)),
        Value::Time(time) => Some(time::format(time, time::RFC_3339)),
        Value::String(_) | Value::TimeZone(_) | Value::Version(_) | Value::Unknown => {
            Some(plain(value))
        }
        _ => None,
    }
}

/// The entries of a map or a record, in the order in which they print.
fn entries(value: &Value) -> Vec<(&String, &Value)> {
    match value {
        Value::Record(fields) => fields.iter().collect(),
        Value::Map(entries) => {
            let mut sorted: Vec<_> = entries.iter().collect();
            sorted.sort_unstable_by_key(|(key, _)| *key);
            sorted
        }
        _ => Vec::new(),
    }
}

/// Go's `%g`.
fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "+Inf".to_owned(),
        f64::NEG_INFINITY => "-Inf".to_owned(),
        _ => shortest(number, -4..6, 2),
    }
}

/// The fewest digits that read back as `number`, with an exponent only outside `plain_exponents`.
fn shortest(number: f64, plain_exponents: std::ops::Range<i32>, exponent_digits: usize) -> String {
    let scientific = format!("{number:e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>() {
        Ok(exponent) if !plain_exponents.contains(&exponent) => {
            format!(
                "{mantissa}e{exponent:+0width$}",
                width = exponent_digits + 1
            )
        }
        _ => number.to_string(),
    }
}
