//! The store for one machine: a folder with a SQLite database and one lock file for each Stage.
//!
//! Any number of processes may share the folder. A write is on disk when it returns, since an
//! intent that a power cut could erase would not make a push findable again.

mod claims;
mod rows;
mod schema;
mod unparsed;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rusqlite::{Connection, Transaction, TransactionBehavior};
use serde_json::Value;
use towpath_model::Labels;

use self::claims::FileClaim;
use self::unparsed::Unparsed;
use crate::{Bookmark, Changes, Claim, Collection, Error, Record, Store};

const DATABASE: &str = "state.db";
const LOCKS: &str = "locks";
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub struct SqliteStore {
    folder: PathBuf,
    connection: Mutex<Connection>,
    /// The write-ahead log, unless the database has none.
    log: Option<File>,
    /// By this process. What others write is seen when a wait times out.
    written: Condvar,
}

impl SqliteStore {
    /// Creates the folder if need be, and migrates an older format. A newer one is left untouched.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let unavailable = |cause| Error::Unavailable {
            place: folder.to_owned(),
            cause,
        };
        let _setting_up = prepare_folder(folder).map_err(unavailable)?;
        let (mut connection, found) = connect(folder).map_err(unavailable)?;
        let known = schema::MIGRATIONS.len();
        if found > known {
            return Err(Error::TooNew {
                place: folder.to_owned(),
                found,
                known,
            });
        }
        if found < known {
            (connection.pragma_update(None, "journal_mode", "WAL"))
                .and_then(|()| schema::migrate(&mut connection, schema::MIGRATIONS))
                .map_err(|cause| unavailable(cause.into()))?;
        }
        Ok(Self {
            folder: folder.to_owned(),
            log: take_over_syncing(&connection).map_err(unavailable)?,
            connection: Mutex::new(connection),
            written: Condvar::new(),
        })
    }

    fn unavailable(&self, cause: impl Into<Cause>) -> Error {
        Error::Unavailable {
            place: self.folder.clone(),
            cause: cause.into(),
        }
    }

    fn boxed(&self, claim: io::Result<Option<FileClaim>>) -> Result<Option<Box<dyn Claim>>, Error> {
        let claim = claim.map_err(|cause| self.unavailable(cause))?;
        Ok(claim.map(|it| Box::new(it) as _))
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut connection = self.connection.lock();
        let changes_before = connection.total_changes();
        let result = connection
            .transaction_with_behavior(behavior)
            .and_then(|transaction| {
                let value = work(&transaction)?;
                transaction.commit().map(|()| value)
            });
        let has_written = connection.total_changes() != changes_before;
        drop(connection);
        let value = result.map_err(|cause| self.unavailable(cause))?;
        if has_written {
            self.sync()?;
        }
        Ok(value)
    }

    fn sync(&self) -> Result<(), Error> {
        (self.log.iter().try_for_each(File::sync_data)).map_err(|cause| self.unavailable(cause))
    }

    /// Calls `write` with the stored record, if that is at `version` (None: if there is none).
    fn swap<T>(
        &self,
        kind: &str,
        record: &Record,
        version: Option<&str>,
        write: impl FnOnce(&Transaction<'_>, Unparsed) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let written = self.transact(TransactionBehavior::Immediate, |transaction| {
            let collection = Collection {
                kind,
                project: record.project(),
            };
            let stored = rows::get(transaction, collection, record.name())?;
            if stored.as_ref().map(|it| it.version.to_string()).as_deref() != version {
                return Ok(None);
            }
            write(transaction, stored.unwrap_or_default()).map(Some)
        })?;
        self.written.notify_all();
        written.ok_or_else(|| Error::Conflict {
            kind: kind.to_owned(),
            name: record.name().to_owned(),
        })
    }
}

/// Returns a lock, as SQLite does not wait for another process that is switching to WAL.
fn prepare_folder(folder: &Path) -> Result<File, Cause> {
    let is_ours_alone = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    fs::create_dir_all(folder.join(LOCKS))?;
    if is_ours_alone {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    let lock = File::create(folder.join(LOCKS).join(".open"))?;
    lock.lock()?;
    Ok(lock)
}

fn connect(folder: &Path) -> Result<(Connection, usize), Cause> {
    let connection = Connection::open(folder.join(DATABASE))?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.pragma_update(None, "synchronous", "FULL")?;
    let version = schema::version(&connection)?;
    Ok((connection, version))
}

/// SQLite would sync its log while holding the database, so that writers wait for the disk one after
/// another. When each syncs it after its commit, they wait together. SQLite keeps no lock on that
/// file, so closing it drops none.
fn take_over_syncing(connection: &Connection) -> Result<Option<File>, Cause> {
    let mode: String = connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    let path = connection.path().filter(|_| mode == "wal");
    let log = path.and_then(|it| File::open(format!("{it}-wal")).ok());
    if log.is_some() {
        connection.pragma_update(None, "synchronous", "NORMAL")?;
    }
    Ok(log)
}

impl Store for SqliteStore {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        let found = rows::get(&self.connection.lock(), collection, name);
        (found.and_then(|it| it.map(Unparsed::parse).transpose()))
            .map_err(|cause| self.unavailable(cause))
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        let found = rows::list(&self.connection.lock(), collection, labels.iter().next());
        let parsed = found.and_then(|all| all.into_iter().map(Unparsed::parse).collect());
        let mut records: Vec<Record> = parsed.map_err(|cause| self.unavailable(cause))?;
        records.retain(|it| {
            (labels.iter()).all(|(key, value)| it.metadata.labels.get(key) == Some(value))
        });
        Ok(records)
    }

    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        let since = since.and_then(|it| it.0.parse::<i64>().ok());
        let is_quiet =
            |it: &mut Connection| rows::latest_version(it).is_ok_and(|it| Some(it) == since);
        (self.written).wait_while_for(&mut self.connection.lock(), is_quiet, patience);
        self.transact(TransactionBehavior::Deferred, |transaction| {
            let latest = rows::latest_version(transaction)?;
            let bookmark = Bookmark(latest.to_string());
            let known = rows::last_import(transaction)?..=latest;
            Ok(match since.filter(|since| known.contains(since)) {
                Some(since) => Changes::Since(rows::changed_since(transaction, since)?, bookmark),
                None => Changes::Relist(bookmark),
            })
        })
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.swap(kind, record, None, |transaction, _| {
            rows::put(
                transaction,
                kind,
                Record {
                    status: Value::Null,
                    ..record.clone()
                },
            )
        })
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.swap(
            kind,
            record,
            Some(&record.metadata.resource_version),
            |transaction, stored| {
                rows::put(
                    transaction,
                    kind,
                    Record {
                        status: stored.status()?,
                        ..record.clone()
                    },
                )
            },
        )
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        let (version, status) = (&record.metadata.resource_version, record.status.to_string());
        let stored = self.swap(kind, record, Some(version), |transaction, mut stored| {
            stored.version = rows::put_status(transaction, kind, record, &status)?;
            Ok(stored)
        })?;
        (stored.with_status(record.status.clone())).map_err(|cause| self.unavailable(cause))
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        self.swap(
            kind,
            record,
            Some(&record.metadata.resource_version),
            |transaction, _| rows::delete(transaction, kind, record),
        )
    }

    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        self.boxed(FileClaim::one(&self.folder.join(LOCKS), project, stage))
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        self.boxed(FileClaim::all(&self.folder.join(LOCKS)))
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        rows::projects(&self.connection.lock()).map_err(|cause| self.unavailable(cause))
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        rows::label_values(&self.connection.lock(), collection, key)
            .map_err(|cause| self.unavailable(cause))
    }

    /// On a connection of its own, where one statement sees one moment and holds nobody up.
    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        let (connection, _) = connect(&self.folder).map_err(|cause| self.unavailable(cause))?;
        (rows::each(&connection, take).map_err(|cause| self.unavailable(cause))?)
            .map_err(Error::Transfer)
    }

    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        let failed = |cause| self.unavailable(cause);
        let mut connection = self.connection.lock();
        let transaction = (connection.transaction_with_behavior(TransactionBehavior::Immediate))
            .map_err(failed)?;
        rows::clear(&transaction, stays).map_err(failed)?;
        for object in objects {
            let (kind, record) = object.map_err(Error::Transfer)?;
            rows::put_if_absent(&transaction, &kind, record).map_err(failed)?;
        }
        transaction.commit().map_err(failed)?;
        self.written.notify_all();
        self.sync()
    }
}
