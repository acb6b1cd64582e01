//! Decodes [`Data`] into typed structs, letting each field's declared type pick the reading.
//!
//! As in Kubernetes, a null or empty-string field counts as absent. Messages name types and never
//! quote a rejected scalar, which may be a secret.

use std::cell::RefCell;
use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};

use super::json::number_value;
use super::{Data, FieldPath, Problem};
use crate::did_you_mean;

pub struct Decoded<T> {
    pub value: Result<T, Problem>,
    /// Found whether or not decoding failed: a misspelt key is often why another is missing.
    pub unknown_keys: Vec<Problem>,
}

impl<T> Decoded<T> {
    /// The value, unless a key is unknown.
    pub fn strictly(self) -> Result<T, Problem> {
        self.unknown_keys.into_iter().next().map_or(self.value, Err)
    }
}

/// Decodes `data`, which stands at `path` in its document.
pub fn decode<T: DeserializeOwned>(data: &Data, path: &FieldPath) -> Decoded<T> {
    let unknown_keys = RefCell::default();
    let value = T::deserialize(Decoder {
        data,
        path: path.clone(),
        unknown_keys: &unknown_keys,
    });
    Decoded {
        value,
        unknown_keys: unknown_keys.into_inner(),
    }
}

struct Decoder<'a> {
    data: &'a Data,
    path: FieldPath,
    unknown_keys: &'a RefCell<Vec<Problem>>,
}

impl<'a> Decoder<'a> {
    fn child(&self, data: &'a Data, path: FieldPath) -> Self {
        Self {
            data,
            path,
            unknown_keys: self.unknown_keys,
        }
    }

    /// The data as a field that is not a string reads it.
    fn typed(&self) -> &'a Data {
        match self.data {
            Data::Computed(computed) if computed.typed != Data::Null => &computed.typed,
            data => data,
        }
    }

    fn expected(&self, what: &str) -> Problem {
        Problem::new(
            &self.path,
            format!("expected {what}, found {}", self.data.kind()),
        )
    }

    /// Gives a visitor's error, which knows no place, this one.
    fn placed<T>(&self, result: Result<T, impl Into<Problem>>) -> Result<T, Problem> {
        result.map_err(|error| match error.into() {
            Problem { path, message } if path.0.is_empty() => Problem::new(&self.path, message),
            placed => placed,
        })
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        &self,
        keep: impl Fn(&str, &Data) -> bool,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let entries = match self.typed() {
            Data::Map(map) => Some(map),
            Data::Null => None,
            _ => return Err(self.expected("a map")),
        };
        let kept: Vec<_> = (entries.into_iter().flatten())
            .filter(|(key, value)| keep(key, value))
            .map(|(key, value)| (key.as_str(), self.child(value, self.path.key(key))))
            .collect();
        self.placed(visitor.visit_map(MapDeserializer::new(kept.into_iter())))
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Decoder<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let result = self.data.to_json().deserialize_any(visitor);
        result.map_err(|error| Problem::new(&self.path, error))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        // kubectl reads YAML 1.1, where these words are booleans.
        let word = self.typed().text().map(str::to_lowercase);
        match word.as_deref() {
            Some("true" | "yes" | "on") => visitor.visit_bool(true),
            Some("false" | "no" | "off") => visitor.visit_bool(false),
            _ => Err(self.expected("true or false")),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self
            .typed()
            .text()
            .and_then(|text| number_value(text).as_i64())
        {
            Some(number) => self.placed(visitor.visit_i64::<Problem>(number)),
            None => Err(self.expected("a whole number")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let text = self.data.text().ok_or_else(|| self.expected("a string"))?;
        self.placed(visitor.visit_str::<Problem>(text))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if *self.data == Data::Null || self.data.text() == Some("") {
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Data::List(items) = self.typed() else {
            return Err(self.expected("a list"));
        };
        let items = items
            .iter()
            .enumerate()
            .map(|(at, item)| self.child(item, self.path.index(at)));
        self.placed(visitor.visit_seq(SeqDeserializer::new(items)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.visit_entries(|_, value| *value != Data::Null, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let keep = |key: &str, value: &Data| {
            let known = fields.contains(&key);
            if !known {
                let problem = Problem::unknown_key(&self.path, key, fields.iter().copied());
                self.unknown_keys.borrow_mut().push(problem);
            }
            known && *value != Data::Null
        };
        self.visit_entries(keep, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let text = self.data.text().ok_or_else(|| self.expected("a string"))?;
        self.placed(visitor.visit_enum(IntoDeserializer::<Problem>::into_deserializer(text)))
    }

    forward!(deserialize_i64: deserialize_i32 deserialize_u32 deserialize_u64);
    forward!(deserialize_str: deserialize_string deserialize_identifier);
    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Problem> for Decoder<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(&FieldPath::default(), message)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format!("`{field}` is required"))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        let choices: Vec<_> = expected
            .iter()
            .copied()
            .filter(|name| !name.is_empty())
            .collect();
        let hint = did_you_mean(variant, &choices);
        Self::custom(format!(
            "`{variant}` is not one of {}{hint}",
            choices.join(", ")
        ))
    }
}
