//! The store contract and its back ends.
//!
//! The contract promises only what Kubernetes can: compare-and-swap on one object, with status
//! written apart from spec, and no transactions across objects. Callers give generated objects
//! deterministic names and order their writes so that any prefix of them can be finished later.

mod fenced;
mod git;
mod kubernetes;
mod queue;
mod sqlite;
mod typed;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use towpath_model::{Labels, Meta, Object};

pub use fenced::Fenced;
pub use git::{GitAddress, GitOptions, GitStore};
pub use kubernetes::{Installation, KubernetesStore, Lease, Leases, STORED_LABEL};
pub use sqlite::SqliteStore;
pub use typed::{Stored, Typed};

pub type Record = Object<Value, Value>;

/// All objects of one kind in one project.
#[derive(Clone, Copy, Debug)]
pub struct Collection<'a> {
    pub kind: &'a str,
    pub project: &'a str,
}

/// A point in a store's history. Only the store that gave it out can interpret it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bookmark(pub String);

/// An object that may have been created or updated. Deletions are not told. On Kubernetes it lacks
/// its annotations, and may be a manifest that has no record.
#[derive(Clone, Debug)]
pub struct Change {
    pub kind: String,
    pub metadata: Meta,
}

/// Each comes with the bookmark to watch from next.
#[derive(Debug)]
pub enum Changes {
    /// The oldest of each kind first. Several writes to one object may show as one, and on
    /// Kubernetes a write may show a moment after it has returned.
    Since(Vec<Change>, Bookmark),
    /// The store cannot tell what has changed, so everything has to be read again.
    Relist(Bookmark),
}

/// The sole right to promote to one Stage. Dropping it gives the right up.
pub trait Claim: Send {
    /// To be asked before each outside write, as some stores' claims expire.
    fn is_held(&self) -> bool;

    /// One that is neither held nor lost is late with its renewal, and may be held again.
    fn is_lost(&self) -> bool {
        !self.is_held()
    }

    /// Gives it up along with whatever the store keeps for its name, which can still be claimed.
    fn retire(self: Box<Self>);
}

pub trait Store: Send + Sync {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error>;

    /// The objects that have all of `labels`, by name.
    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error>;

    /// As [`Self::list`], but it may lack the last moment's deletions and others' writes: never
    /// what this store has read, written or told of. Only where writes are dear may it
    /// differ, and on Kubernetes it costs far less.
    fn glance(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        self.list(collection, labels)
    }

    /// Hands over what [`Self::list`] would give with no labels, in any order. On Kubernetes that
    /// takes the memory of one page.
    fn scan(
        &self,
        collection: Collection<'_>,
        take: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (self.list(collection, &Labels::new())?.into_iter()).try_for_each(take)
    }

    /// Of every kind and project. It waits up to `patience` for a first change. With no bookmark,
    /// the answer is a relist.
    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error>;

    /// Stores metadata and spec; the status starts out null. A name in use is a conflict.
    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error>;

    /// Replaces metadata and spec, if the stored version is still the record's. An update that
    /// changes nothing may keep the version.
    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error>;

    /// Replaces the status, if the stored version is still the record's.
    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error>;

    /// Removes the object, if the stored version is still the record's.
    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error>;

    /// None while someone else holds it.
    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error>;

    /// None while anyone holds any claim. Until it is dropped, nobody gets one.
    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error>;

    /// Whether writes and claims cost enough that none is to be made only to note a time, or in case
    /// there is work.
    fn writes_are_dear(&self) -> bool {
        false
    }

    /// Those that have any object.
    fn projects(&self) -> Result<BTreeSet<String>, Error>;

    /// The values that the objects have for one label, so that they can be listed a few at a time.
    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error>;

    /// Hands over every object with its kind, all as they were at one moment. Writers go on meanwhile.
    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error>;

    /// Replaces every object with `objects`, status included: wholly, or on any error not at all.
    /// The collections that `stays` picks lose nothing, and only gain names that they lack. Watchers
    /// are told to relist, and no earlier version is valid for what was changed.
    ///
    /// Kubernetes has no transactions. There, faulty `objects` or a missing namespace still change
    /// nothing, but a later failure leaves a mixture. Its projects then refuse claims and exports
    /// until an import has succeeded. Users' manifests lose their state and stay, and a store that
    /// is limited to one project passes over the others.
    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error>;
}

/// None if others still hold it when `patience` has run out.
pub fn wait_for_claim(
    patience: Duration,
    attempt: impl Fn() -> Result<Option<Box<dyn Claim>>, Error>,
) -> Result<Option<Box<dyn Claim>>, Error> {
    let (asked, mut pause) = (Instant::now(), Duration::from_millis(10));
    loop {
        match attempt()? {
            None if asked.elapsed() < patience => thread::sleep(pause),
            answer => return Ok(answer),
        }
        // An attempt may be a request to a server.
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{kind} {name} was changed by another command")]
    Conflict { kind: String, name: String },
    #[error("the stored {kind} {name} cannot be read: {source}")]
    Malformed {
        kind: String,
        name: String,
        source: serde_json::Error,
    },
    #[error(
        "the state in {} has format {found}, and this Towpath knows formats up to {known}; \
         upgrade Towpath",
        .place.display()
    )]
    TooNew {
        place: PathBuf,
        found: usize,
        known: usize,
    },
    #[error("this process has not been able to renew its claim, and so may not write")]
    ClaimLapsed,
    #[error("this process was held up for too long, and another has taken over its claim")]
    ClaimLost,
    /// At the other end of an export or import.
    #[error(transparent)]
    Transfer(io::Error),
    #[error("cannot use the state in {}: {cause}", .place.display())]
    Unavailable {
        place: PathBuf,
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}

impl Error {
    /// Whether the same call may well succeed in a moment.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Unavailable { cause, .. } => {
                (cause.downcast_ref()).is_some_and(towpath_cluster::Error::is_passing)
                    || (cause.downcast_ref()).is_some_and(towpath_git::Error::is_transient)
            }
            error => matches!(error, Self::ClaimLapsed),
        }
    }
}
