//! Values. They are immutable and share their content, so a clone is cheap.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value as Json;

use crate::text::Kind;
use crate::{ParsedVersion, Text, print};

/// What an expression reads or yields. `==` here is structural; in the language, `1 == 1.0`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Text),
    Bytes(Arc<[u8]>),
    Array(Arc<Vec<Value>>),
    /// A missing key reads as nil.
    Map(Arc<IndexMap<String, Value>>),
    /// A missing field is an error.
    Record(Arc<IndexMap<String, Value>>),
    Time(Arc<ZonedDateTime>),
    /// In nanoseconds.
    Duration(i64),
    TimeZone(TimeZone),
    /// A month or a weekday: an integer that has a name.
    Named(i8, &'static str),
    Version(Arc<ParsedVersion>),
    /// An output of a step that was described instead of run, or anything computed from one.
    Unknown,
}

impl Value {
    /// A string that is never retyped, nor is any string cut or built from it.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::String(Text::new(text.into(), Kind::Verbatim))
    }

    pub fn map(entries: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        Self::Map(collect_entries(entries))
    }

    pub fn record(fields: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        Self::Record(collect_entries(fields))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Whether no part of the value is unknown.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Array(items) => items.iter().all(Self::is_known),
            Self::Map(entries) | Self::Record(entries) => entries.values().all(Self::is_known),
            _ => true,
        }
    }

    /// Gives ordinary text the type that it spells: a JSON object or list, `null`, a verbatim string
    /// if it is in double quotes, or a number or boolean that prints back as the same text.
    /// Any other value is returned as it is.
    pub fn retyped(&self) -> Self {
        match self {
            Self::String(text) => text.retyped().unwrap_or_else(|| self.clone()),
            _ => self.clone(),
        }
    }

    /// How a template prints the value: a string, time or version bare, and the rest as JSON.
    pub fn to_text(&self) -> String {
        print::text(self).unwrap_or_else(|_| print::plain(self))
    }

    /// A whole float becomes an integer, as in Go. What JSON cannot hold becomes a string.
    pub fn to_json(&self) -> Json {
        const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match self {
            Self::Nil => Json::Null,
            Self::Bool(value) => Json::from(*value),
            Self::Int(number) | Self::Duration(number) => Json::from(*number),
            Self::Named(number, _) => Json::from(*number),
            Self::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
                Json::from(*number as i64)
            }
            Self::Float(number) if number.is_finite() => Json::from(*number),
            Self::Array(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) | Self::Record(entries) => entries
                .iter()
                .map(|(key, value)| (key, value.to_json()))
                .collect(),
            _ => Json::from(self.to_text()),
        }
    }

    /// The type with its article, for a message: "a string", "an int", "nil".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "a bool",
            Self::Int(_) | Self::Named(..) => "an int",
            Self::Float(_) => "a float",
            Self::String(_) => "a string",
            Self::Bytes(_) => "bytes",
            Self::Array(_) => "an array",
            Self::Map(_) => "a map",
            Self::Record(_) => "a record",
            Self::Time(_) => "a time",
            Self::Duration(_) => "a duration",
            Self::TimeZone(_) => "a time zone",
            Self::Version(_) => "a version",
            Self::Unknown => "an unknown value",
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Named(number, _) => Some(i64::from(*number)),
            _ => None,
        }
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    /// Division yields a float, and `items[len(items) / 2]` is expected to work.
    pub(crate) fn as_truncated_int(&self) -> Option<i64> {
        self.as_int()
            .or(self.as_float().map(|number| number as i64))
    }

    /// A length or a position.
    pub(crate) fn count(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }

    pub(crate) fn array(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Array(Arc::new(items.into_iter().map(Into::into).collect()))
    }
}

fn collect_entries(
    entries: impl IntoIterator<Item = (impl Into<String>, Value)>,
) -> Arc<IndexMap<String, Value>> {
    Arc::new(
        entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect(),
    )
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(Text::new(text, Kind::Ordinary))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Self::Array(Arc::new(items))
    }
}

impl From<ZonedDateTime> for Value {
    fn from(time: ZonedDateTime) -> Self {
        Self::Time(Arc::new(time))
    }
}

impl From<Timestamp> for Value {
    fn from(time: Timestamp) -> Self {
        Self::from(time.to_zoned_datetime(TimeZone::UTC))
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(value) => Self::Bool(value),
            Json::Number(number) => number.as_i64().map_or_else(
                || Self::Float(number.as_f64().unwrap_or(f64::NAN)),
                Self::Int,
            ),
            Json::String(text) => Self::from(text),
            Json::Array(items) => Self::array(items),
            Json::Object(entries) => {
                Self::map(entries.into_iter().map(|(key, value)| (key, value.into())))
            }
        }
    }
}
