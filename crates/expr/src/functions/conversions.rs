//! Conversions between types and to and from text formats.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Answer, Arguments, Function, builds, moves, quotes};
use crate::error::Fault;
use crate::{Value, print};

pub(super) const FUNCTIONS: &[Function] = &[
    moves("type", 1..=1, |args| Ok(type_name(args.value(0)).into())),
    builds("int", 1..=1, int),
    builds("float", 1..=1, float),
    builds("string", 1..=1, |args| {
        Ok(print::plain(args.value(0)).into())
    }),
    builds("toJSON", 1..=1, |args| {
        Ok(print::indented_json(args.value(0))?.into())
    }),
    builds("fromJSON", 1..=1, from_json),
    builds("toBase64", 1..=1, |args| {
        Ok(STANDARD.encode(args.text(0)?).into())
    }),
    builds("fromBase64", 1..=1, from_base64),
    quotes("quote", 1..=1, |args| {
        Ok(Value::verbatim(print::text(args.value(0))?))
    }),
    quotes("unsafeQuote", 1..=1, |args| {
        Ok(Value::verbatim(print::json(args.value(0))?))
    }),
    builds("asJSON", 1..=1, |args| {
        Ok(Value::verbatim(print::indented_json(args.value(0))? + "\n"))
    }),
    builds("asYAML", 1..=1, |args| {
        Ok(Value::verbatim(print::yaml(args.value(0))?))
    }),
];

/// Go's names, since expressions compare with them.
fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Nil => "nil",
        Value::Bool(_) => "bool",
        Value::Int(_) | Value::Named(..) => "int",
        Value::Float(_) => "float",
        Value::String(_) => "string",
        Value::Array(_) | Value::Bytes(_) => "array",
        Value::Map(_) | Value::Record(_) => "map",
        Value::Time(_) => "time.Time",
        Value::Duration(_) => "time.Duration",
        Value::TimeZone(_) => "time.Location",
        Value::Version(_) => "github.com/Masterminds/semver/v3.Version",
        Value::Unknown => "unknown",
    }
}

pub(super) fn truncate(number: f64) -> Result<i64, Fault> {
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&number);
    if fits {
        Ok(number as i64)
    } else {
        Err(Fault::overflow())
    }
}

fn int(args: &Arguments) -> Answer {
    match args.value(0) {
        Value::String(text) => text
            .parse()
            .map_err(|_| Fault::new("the string is not an integer")),
        Value::Float(number) => truncate(*number),
        Value::Duration(nanoseconds) => Ok(*nanoseconds),
        other => other
            .as_int()
            .ok_or_else(|| args.mismatch(0, "a number or a string")),
    }
    .map(Value::Int)
}

fn float(args: &Arguments) -> Answer {
    match args.value(0) {
        Value::String(text) => text
            .parse()
            .map_err(|_| Fault::new("the string is not a number")),
        other => other
            .as_float()
            .ok_or_else(|| args.mismatch(0, "a number or a string")),
    }
    .map(Value::Float)
}

fn from_json(args: &Arguments) -> Answer {
    let text = args.text(0)?;
    // Parsed JSON takes many times the memory of its text, so the elements are paid for first.
    args.budget
        .spend_steps(text.bytes().filter(|byte| b",[{".contains(byte)).count())?;
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(json) => Ok(json.into()),
        Err(error) => Err(Fault::new(format!("the string is not JSON: {error}"))),
    }
}

fn from_base64(args: &Arguments) -> Answer {
    let encoded = args.text(0)?.replace(['\r', '\n'], "");
    let bytes = STANDARD
        .decode(encoded)
        .map_err(|_| Fault::new("the string is not Base64"))?;
    String::from_utf8(bytes)
        .map(Value::from)
        .map_err(|_| Fault::new("the decoded bytes are not UTF-8 text"))
}
