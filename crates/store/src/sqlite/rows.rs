//! Records as rows. Every write takes the next number of one counter as the row's version.

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, Transaction, params};
use serde::de::DeserializeOwned;
use serde_json::json;
use towpath_model::Meta;

use crate::{Collection, Record};

const SELECT: &str =
    "SELECT version, metadata, spec, status FROM objects WHERE kind = ?1 AND project = ?2";

pub(super) struct Versions {
    pub(super) latest: i64,
    pub(super) last_delete: i64,
}

pub(super) fn versions(connection: &Connection) -> Result<Versions> {
    connection.query_row("SELECT latest, last_delete FROM versions", [], |row| {
        Ok(Versions {
            latest: row.get(0)?,
            last_delete: row.get(1)?,
        })
    })
}

pub(super) fn get(
    connection: &Connection,
    of: Collection<'_>,
    name: &str,
) -> Result<Option<Record>> {
    let mut query = connection.prepare(&format!("{SELECT} AND name = ?3"))?;
    query
        .query_row(params![of.kind, of.project, name], record)
        .optional()
}

pub(super) fn newer_than(
    connection: &Connection,
    of: Collection<'_>,
    version: i64,
) -> Result<Vec<Record>> {
    let mut query = connection.prepare(&format!("{SELECT} AND version > ?3 ORDER BY name"))?;
    query
        .query_map(params![of.kind, of.project, version], record)?
        .collect()
}

pub(super) fn put(transaction: &Transaction<'_>, kind: &str, mut record: Record) -> Result<Record> {
    let next = "UPDATE versions SET latest = latest + 1 RETURNING latest";
    let version: i64 = transaction.query_row(next, [], |row| row.get(0))?;
    record.metadata.resource_version.clear();
    transaction.execute(
        "INSERT OR REPLACE INTO objects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![
            kind,
            record.project(),
            record.name(),
            version,
            json!(record.metadata).to_string(),
            record.spec.to_string(),
            record.status.to_string(),
        ],
    )?;
    record.metadata.resource_version = version.to_string();
    Ok(record)
}

pub(super) fn delete(transaction: &Transaction<'_>, kind: &str, record: &Record) -> Result<()> {
    transaction.execute(
        "UPDATE versions SET latest = latest + 1, last_delete = latest + 1",
        [],
    )?;
    let delete = "DELETE FROM objects WHERE kind = ?1 AND project = ?2 AND name = ?3";
    transaction
        .execute(delete, params![kind, record.project(), record.name()])
        .map(drop)
}

fn record(row: &Row<'_>) -> Result<Record> {
    let resource_version = row.get::<_, i64>(0)?.to_string();
    let metadata = Meta {
        resource_version,
        ..parse(row, 1)?
    };
    Ok(Record {
        metadata,
        spec: parse(row, 2)?,
        status: parse(row, 3)?,
    })
}

fn parse<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(row.get_ref(column)?.as_str()?);
    // Step configs may nest deeper than the parser's default limit, and are bounded at load.
    json.disable_recursion_limit();
    T::deserialize(&mut json).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
