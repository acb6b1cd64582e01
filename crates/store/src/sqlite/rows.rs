//! Records as rows. Every write takes the next number of one counter as the row's version.

use std::collections::BTreeSet;
use std::io;

use rusqlite::{Connection, OptionalExtension, Result, Row, Transaction, params};
use serde_json::json;

use super::unparsed::{Unparsed, parse};
use crate::{Change, Collection, Record};

const SELECT: &str =
    "SELECT version, metadata, spec, status FROM objects WHERE kind = ?1 AND project = ?2";
const DELETE_LABELS: &str = "DELETE FROM labels WHERE kind = ?1 AND project = ?2 AND name = ?3";

pub(super) fn latest_version(connection: &Connection) -> Result<i64> {
    let mut query = connection.prepare_cached("SELECT latest FROM versions")?;
    query.query_row([], |row| row.get(0))
}

/// The version at which everything was last replaced.
pub(super) fn last_import(connection: &Connection) -> Result<i64> {
    let mut query = connection.prepare_cached("SELECT imported FROM versions")?;
    query.query_row([], |row| row.get(0))
}

pub(super) fn get(
    connection: &Connection,
    of: Collection<'_>,
    name: &str,
) -> Result<Option<Unparsed>> {
    let mut query = connection.prepare_cached(&format!("{SELECT} AND name = ?3"))?;
    query
        .query_row(params![of.kind, of.project, name], Unparsed::of)
        .optional()
}

/// Those with this label, or else all.
pub(super) fn list(
    connection: &Connection,
    of: Collection<'_>,
    label: Option<(&String, &String)>,
) -> Result<Vec<Unparsed>> {
    let Some((key, value)) = label else {
        let mut query = connection.prepare_cached(&format!("{SELECT} ORDER BY name"))?;
        return query
            .query_map(params![of.kind, of.project], Unparsed::of)?
            .collect();
    };
    let mut query = connection.prepare_cached(&format!(
        "{SELECT} AND name IN (SELECT name FROM labels INDEXED BY labels_by_value \
         WHERE kind = ?1 AND project = ?2 AND key = ?3 AND value = ?4) ORDER BY name"
    ))?;
    query
        .query_map(params![of.kind, of.project, key, value], Unparsed::of)?
        .collect()
}

pub(super) fn projects(connection: &Connection) -> Result<BTreeSet<String>> {
    let mut query = connection.prepare("SELECT DISTINCT project FROM objects")?;
    query.query_map([], |row| row.get(0))?.collect()
}

pub(super) fn label_values(
    connection: &Connection,
    of: Collection<'_>,
    key: &str,
) -> Result<BTreeSet<String>> {
    let select = "SELECT DISTINCT value FROM labels WHERE kind = ?1 AND project = ?2 AND key = ?3";
    (connection.prepare_cached(select)?)
        .query_map([of.kind, of.project, key], |row| row.get(0))?
        .collect()
}

/// The inner error is that of `take`.
pub(super) fn each(
    connection: &Connection,
    take: &mut dyn FnMut(&str, Record) -> io::Result<()>,
) -> Result<io::Result<()>> {
    let mut query = connection.prepare(
        "SELECT version, metadata, spec, status, kind FROM objects ORDER BY kind, project, name",
    )?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        if let failure @ Err(_) = take(row.get_ref(4)?.as_str()?, Unparsed::of(row)?.parse()?) {
            return Ok(failure);
        }
    }
    Ok(Ok(()))
}

pub(super) fn changed_since(connection: &Connection, version: i64) -> Result<Vec<Change>> {
    let select = "SELECT kind, metadata FROM objects WHERE version > ?1 ORDER BY version";
    let change = |row: &Row<'_>| {
        Ok(Change {
            kind: row.get(0)?,
            metadata: parse(row.get_ref(1)?.as_str()?, 1)?,
        })
    };
    connection
        .prepare_cached(select)?
        .query_map([version], change)?
        .collect()
}

pub(super) fn put(transaction: &Transaction<'_>, kind: &str, mut record: Record) -> Result<Record> {
    let version = next_version(transaction)?;
    record.metadata.resource_version.clear();
    let upsert = "INSERT INTO objects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) \
        ON CONFLICT DO UPDATE SET version = ?4, metadata = ?5, spec = ?6, status = ?7";
    transaction.prepare_cached(upsert)?.execute(params![
        kind,
        record.project(),
        record.name(),
        version,
        json!(record.metadata).to_string(),
        record.spec.to_string(),
        record.status.to_string(),
    ])?;
    record.metadata.resource_version = version.to_string();
    let key = params![kind, record.project(), record.name()];
    transaction.prepare_cached(DELETE_LABELS)?.execute(key)?;
    let mut insert =
        transaction.prepare_cached("INSERT INTO labels VALUES (?1, ?2, ?3, ?4, ?5)")?;
    for (key, value) in &record.metadata.labels {
        insert.execute(params![kind, record.project(), record.name(), key, value])?;
    }
    Ok(record)
}

/// Of a record that is stored. Returns its new version.
pub(super) fn put_status(
    transaction: &Transaction<'_>,
    kind: &str,
    record: &Record,
    status: &str,
) -> Result<i64> {
    let version = next_version(transaction)?;
    let update = "UPDATE objects SET version = ?4, status = ?5 \
        WHERE kind = ?1 AND project = ?2 AND name = ?3";
    let values = params![kind, record.project(), record.name(), version, status];
    transaction.prepare_cached(update)?.execute(values)?;
    Ok(version)
}

fn next_version(transaction: &Transaction<'_>) -> Result<i64> {
    let next = "UPDATE versions SET latest = latest + 1 RETURNING latest";
    (transaction.prepare_cached(next)?).query_row([], |row| row.get(0))
}

pub(super) fn put_if_absent(
    transaction: &Transaction<'_>,
    kind: &str,
    record: Record,
) -> Result<()> {
    let project = record.project();
    match get(transaction, Collection { kind, project }, record.name())? {
        None => put(transaction, kind, record).map(drop),
        Some(_) => Ok(()),
    }
}

/// Begins an import.
pub(super) fn clear(
    transaction: &Transaction<'_>,
    stays: &dyn Fn(Collection<'_>) -> bool,
) -> Result<()> {
    let collections: Vec<(String, String)> = (transaction
        .prepare("SELECT DISTINCT kind, project FROM objects")?)
    .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
    .collect::<Result<_>>()?;
    for (kind, project) in &collections {
        if !stays(Collection { kind, project }) {
            for table in ["objects", "labels"] {
                let delete = format!("DELETE FROM {table} WHERE kind = ?1 AND project = ?2");
                transaction.execute(&delete, [kind, project])?;
            }
        }
    }
    let mark = "UPDATE versions SET latest = latest + 1, imported = latest + 1";
    transaction.execute(mark, []).map(drop)
}

pub(super) fn delete(transaction: &Transaction<'_>, kind: &str, record: &Record) -> Result<()> {
    let key = params![kind, record.project(), record.name()];
    transaction.execute(DELETE_LABELS, key)?;
    let delete = "DELETE FROM objects WHERE kind = ?1 AND project = ?2 AND name = ?3";
    transaction.execute(delete, key).map(drop)
}
