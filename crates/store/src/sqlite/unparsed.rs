//! A row as it was read. Parsing it takes longer than that, and needs no hold on the connection.

use rusqlite::types::Type;
use rusqlite::{Result, Row};
use serde::de::DeserializeOwned;
use serde_json::Value;
use towpath_model::Meta;

use crate::Record;

#[derive(Default)]
pub(super) struct Unparsed {
    pub(super) version: i64,
    metadata: String,
    spec: String,
    status: String,
}

impl Unparsed {
    pub(super) fn of(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            version: row.get(0)?,
            metadata: row.get(1)?,
            spec: row.get(2)?,
            status: row.get(3)?,
        })
    }

    pub(super) fn parse(self) -> Result<Record> {
        self.with_status(self.status()?)
    }

    pub(super) fn status(&self) -> Result<Value> {
        parse(&self.status, 3)
    }

    /// In place of its own.
    pub(super) fn with_status(&self, status: Value) -> Result<Record> {
        Ok(Record {
            metadata: Meta {
                resource_version: self.version.to_string(),
                ..parse(&self.metadata, 1)?
            },
            spec: parse(&self.spec, 2)?,
            status,
        })
    }
}

pub(super) fn parse<T: DeserializeOwned>(text: &str, column: usize) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    // Step configs may nest deeper than the parser's default limit, and are bounded at load.
    json.disable_recursion_limit();
    T::deserialize(&mut json).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
