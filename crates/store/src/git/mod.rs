//! The store for jobs that share nothing but a git repository: one file for each object, under a ref
//! of its own.
//!
//! A write is on the remote when it returns. Reads come from the tip that was last fetched or pushed,
//! which is never more than a moment old, and includes all that came before this process's latest
//! write or claim.

mod address;
mod changes;
mod claims;
mod draft;
mod fault;
mod history;
mod layout;
mod ledger;
mod snapshot;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use towpath_git::{EntryKind, Mirror};
use towpath_model::Labels;

pub use self::address::GitAddress;
use self::claims::{Claims, GitClaim, RENEWALS_PER_TERM};
use self::draft::Draft;
use self::fault::Fault;
use self::layout::{CLAIM_ON_ALL, PROJECTS};
use self::ledger::Ledger;
use self::snapshot::Snapshot;
use crate::{Bookmark, Changes, Claim, Collection, Error, Record, Store};

const WATCH_POLL: Duration = Duration::from_millis(200);

/// Opens a mirror that is for state alone, with a login that is good for some minutes.
type Connect = Box<dyn Fn() -> Result<Mirror, String> + Send>;

#[derive(Clone)]
pub struct GitOptions {
    pub author_name: String,
    pub author_email: String,
    /// Writes stay in this process, which goes on seeing the state as it first found it.
    pub is_rehearsal: bool,
    /// For how long a read may do without asking the remote.
    pub staleness: Duration,
    /// For how long a claim outlasts its last renewal.
    pub claim_term: Duration,
}

impl GitOptions {
    /// The usual ones, for commits by this person.
    pub fn by(author_name: String, author_email: String) -> Self {
        Self {
            author_name,
            author_email,
            is_rehearsal: false,
            staleness: Duration::from_secs(3),
            claim_term: Duration::from_secs(60),
        }
    }
}

pub struct GitStore {
    address: GitAddress,
    shared: Arc<Shared>,
}

/// Claims keep it alive, and the thread that renews them.
struct Shared {
    /// Held across a push, since a process that raced itself would only lose time.
    state: Mutex<(Ledger, Claims)>,
    _keeps_renewing: mpsc::Sender<()>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, (Ledger, Claims)> {
        // A write that a panic cut short has either landed or not, which the next push finds out.
        self.state.lock()
    }
}

impl GitStore {
    /// Fetches the ref, and refuses one that is not state or has a newer format. The first write
    /// creates it.
    pub fn open(
        address: GitAddress,
        connect: impl Fn() -> Result<Mirror, String> + Send + 'static,
        options: GitOptions,
    ) -> Result<Self, Error> {
        let claims = Claims::new(options.author_name.clone(), options.claim_term);
        let beat = options.claim_term / RENEWALS_PER_TERM / 4;
        let ledger = Ledger::open(Box::new(connect), address.name.clone(), options);
        let (_keeps_renewing, closed) = mpsc::channel();
        let shared = Arc::new(Shared {
            state: Mutex::new((ledger.map_err(|it| it.at(&address))?, claims)),
            _keeps_renewing,
        });
        let renewed = Arc::downgrade(&shared);
        thread::spawn(move || {
            while closed.recv_timeout(beat) == Err(RecvTimeoutError::Timeout) {
                // A holder learns of a failure when it next asks, or writes.
                renewed.upgrade().map(|it| it.renew_claims());
            }
        });
        Ok(Self { address, shared })
    }

    /// Whether anything has ever been written to it.
    pub fn exists(&self) -> bool {
        self.shared.lock().0.exists()
    }

    fn read<T>(&self, look: impl FnOnce(&Snapshot) -> Result<T, Fault>) -> Result<T, Error> {
        let state = self.shared.lock().0.recent().cloned();
        (state.and_then(|it| look(&it))).map_err(|it| it.at(&self.address))
    }

    fn write<T>(
        &self,
        subject: &str,
        mut change: impl FnMut(&mut Draft<'_>) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let (ledger, claims) = &mut *self.shared.lock();
        let fenced = |draft: &mut Draft<'_>| claims.check(draft.base).and_then(|()| change(draft));
        (ledger.write(subject, fenced)).map_err(|it| it.at(&self.address))
    }

    /// Calls `write` with the stored record, if that is at `version` (None: if there is none).
    fn swap<T>(
        &self,
        verb: &str,
        kind: &str,
        record: &Record,
        version: Option<&str>,
        write: impl Fn(&mut Draft<'_>, Record) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let (project, name) = (record.project(), record.name());
        self.write(&format!("{verb} {kind} {project}/{name}"), |draft| {
            let stored = draft.base.get(Collection { kind, project }, name)?;
            match stored.as_ref().map(version_of) == version {
                true => write(draft, stored.unwrap_or_default()),
                false => Err(Fault::Conflict {
                    kind: kind.to_owned(),
                    name: name.to_owned(),
                }),
            }
        })
    }

    fn claim(&self, path: &str, name: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        let claim = GitClaim::take(&self.shared, path, name).map_err(|it| it.at(&self.address))?;
        Ok(claim.map(|it| Box::new(it) as _))
    }
}

fn version_of(record: &Record) -> &str {
    &record.metadata.resource_version
}

impl Store for GitStore {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        self.read(|state| state.get(collection, name))
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        let mut found = self.read(|state| state.list(collection))?;
        found.retain(|it| {
            (labels.iter()).all(|(key, value)| it.metadata.labels.get(key) == Some(value))
        });
        Ok(found)
    }

    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        let began = Instant::now();
        (self.shared.lock().0.latest()).map_err(|it| it.at(&self.address))?;
        loop {
            let left = patience.saturating_sub(began.elapsed());
            match self.read(|state| changes::since(since, state))? {
                Changes::Since(changes, _) if changes.is_empty() && !left.is_zero() => {}
                news => return Ok(news),
            }
            thread::sleep(left.min(WATCH_POLL));
        }
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.swap("Create", kind, record, None, |draft, _| {
            let status = Value::Null;
            draft.put_record(
                kind,
                Record {
                    status,
                    ..record.clone()
                },
            )
        })
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        let version = Some(version_of(record));
        self.swap("Change", kind, record, version, |draft, stored| {
            let status = stored.status;
            draft.put_record(
                kind,
                Record {
                    status,
                    ..record.clone()
                },
            )
        })
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        let version = Some(version_of(record));
        self.swap("Update", kind, record, version, |draft, stored| {
            let status = record.status.clone();
            draft.put_record(kind, Record { status, ..stored })
        })
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        let project = record.project();
        let path = layout::object_path(Collection { kind, project }, record.name());
        let version = Some(version_of(record));
        self.swap("Delete", kind, record, version, |draft, _| {
            draft.remove(&path);
            Ok(())
        })
    }

    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        let path = layout::claim_path(project, stage);
        self.claim(&path, &format!("{project}/{stage}"))
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        self.claim(CLAIM_ON_ALL, "everything")
    }

    fn writes_are_dear(&self) -> bool {
        true
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        let entries = self.read(|state| state.entries(PROJECTS))?.into_iter();
        let folders = entries.filter(|it| it.kind == EntryKind::Directory);
        Ok(folders
            .map(|it| layout::unescape(&it.name.to_string_lossy()))
            .collect())
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        let records = self.read(|state| state.list(collection))?.into_iter();
        Ok(records
            .filter_map(|mut it| it.metadata.labels.remove(key))
            .collect())
    }

    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        let failed = |fault: Fault| fault.at(&self.address);
        let state = self.shared.lock().0.latest().cloned().map_err(failed)?;
        for file in state.files_under(PROJECTS).map_err(failed)? {
            if let Some((_, kind)) = layout::collection_at(&file.path) {
                take(&kind, state.record(&file).map_err(failed)?).map_err(Error::Transfer)?;
            }
        }
        Ok(())
    }

    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        let objects = (objects.collect::<Result<Vec<_>, _>>()).map_err(Error::Transfer)?;
        self.write("Replace the state", |draft| {
            for file in draft.base.files_under(PROJECTS)? {
                if let Some((project, kind)) = &layout::collection_at(&file.path)
                    && !stays(Collection { kind, project })
                {
                    draft.remove(&file.path);
                }
            }
            for (kind, record) in &objects {
                let project = record.project();
                if !draft.has(&layout::object_path(
                    Collection { kind, project },
                    record.name(),
                ))? {
                    draft.put_record(kind, record.clone())?;
                }
            }
            draft.mark_as_import()
        })
    }
}
