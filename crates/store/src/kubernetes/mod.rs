//! The store in a Kubernetes cluster, where a project is a namespace.
//!
//! Every read goes to the API server, and only a glance can be stale. Users write to the same
//! objects: what the store did not write is invisible to it, and survives its writes.

mod chunks;
mod doubts;
mod feed;
mod home;
mod horizon;
mod kept;
mod leases;
mod listing;
mod names;
mod patches;
mod slot;
mod text;
mod transfer;
mod view;
mod write;

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use towpath_cluster::{Age, Cluster, Error as ClusterError, Kind};
use towpath_model::{API_VERSION, Labels};

pub use kept::STORED_LABEL;
pub use leases::{Lease, Leases};

use self::feed::Feed;
use self::home::Home;
use self::horizon::Horizon;
use self::kept::{FORMAT, Newer, Part};
use self::listing::selector;
use self::slot::{Found, Slot};
use crate::{Bookmark, Changes, Claim, Collection, Error, Record, Store};

/// The server's own, which is kept in the installation's namespace whatever that is called.
const SYSTEM_PROJECT: &str = "towpath-system";

/// The Record by which a later Towpath keeps this one out of a whole installation.
const FORMAT_MARK: &str = "format";

#[derive(Clone, Debug)]
pub struct Installation {
    /// For Leases and the server's own records.
    pub namespace: String,
    /// The only one to be watched, enumerated, exported and imported.
    pub project: Option<String>,
}

impl Installation {
    fn project_in<'a>(&self, namespace: &'a str) -> Option<&'a str> {
        match namespace {
            _ if namespace == self.namespace => Some(SYSTEM_PROJECT),
            SYSTEM_PROJECT => None,
            project => Some(project),
        }
    }
}

pub struct KubernetesStore {
    cluster: Cluster,
    installation: Installation,
    /// In the order of [`Home::ALL`].
    kinds: Vec<Kind>,
    leases: Leases,
    chunks: chunks::Cache,
    doubts: doubts::Doubts,
    horizon: Arc<Horizon>,
    /// None until someone watches.
    feed: Mutex<Option<Arc<Feed>>>,
}

impl KubernetesStore {
    /// Writes nothing, and needs no right.
    pub fn open(cluster: Cluster, installation: Installation) -> Result<Self, Error> {
        let leases = Leases::new(cluster.clone(), &installation.namespace);
        let mut store = Self {
            leases: leases.within(installation.project.clone()),
            cluster,
            installation,
            kinds: Vec::new(),
            chunks: chunks::Cache::default(),
            doubts: doubts::Doubts::default(),
            horizon: Arc::default(),
            feed: Mutex::default(),
        };
        let kinds = Home::ALL.into_iter().map(|home| store.discover(home));
        store.kinds = kinds.collect::<Result<_, _>>()?;
        store.check_format()?;
        Ok(store)
    }

    /// Claims through these instead, such as ones that last longer.
    pub fn with_leases(self, leases: Leases) -> Self {
        Self { leases, ..self }
    }

    pub fn leases(&self) -> &Leases {
        &self.leases
    }

    fn discover(&self, home: Home) -> Result<Kind, Error> {
        (self.cluster.kind(API_VERSION, home.kind())).map_err(|error| match error {
            ClusterError::NoSuchKind { kind, .. } => self.unavailable(format!(
                "the cluster has no CRD for {kind} of {API_VERSION}; install the Helm chart \
                 `towpath`, or apply its `crds` folder after an upgrade"
            )),
            error => self.unavailable(error),
        })
    }

    /// Whoever may not read the mark is still stopped by the format that each object has.
    fn check_format(&self) -> Result<(), Error> {
        let mark = (self.kind(Home::Record)).object(&self.installation.namespace, FORMAT_MARK);
        let mark = match self.cluster.get(&mark) {
            Err(error) if error.status() == Some(403) => None,
            mark => mark.map_err(|it| self.unavailable(it))?,
        };
        let mark = mark.unwrap_or_default();
        (kept::decode::<Value>(&mark["spec"]).map(drop)).map_err(|it| self.too_new(it))
    }

    fn kind(&self, home: Home) -> &Kind {
        &self.kinds[home as usize]
    }

    fn namespace<'a>(&'a self, project: &'a str) -> Result<&'a str, Error> {
        match project {
            SYSTEM_PROJECT => Ok(&self.installation.namespace),
            _ if project == self.installation.namespace => Err(self.unavailable(format!(
                "{project} is the installation's namespace, so it cannot be a project"
            ))),
            _ => Ok(project),
        }
    }

    /// None if the store is for all projects.
    fn only_namespace(&self) -> Result<Option<&str>, Error> {
        let project = self.installation.project.as_deref();
        project.map(|it| self.namespace(it)).transpose()
    }

    fn slot_of<'a>(&'a self, kind: &'a str, record: &'a Record) -> Result<Slot<'a>, Error> {
        let project = record.project();
        self.slot(Collection { kind, project }, record.name())
    }

    /// Its slot and what is in there, if that is still at its version.
    fn unchanged<'a>(
        &'a self,
        kind: &'a str,
        record: &'a Record,
    ) -> Result<(Slot<'a>, Found), Error> {
        let slot = self.slot_of(kind, record)?;
        let found = slot.fetch()?;
        match found.version().as_ref() == Some(&record.metadata.resource_version) {
            true => Ok((slot, found)),
            false => Err(slot.conflict()),
        }
    }

    fn update(&self, kind: &str, part: Part, record: &Record) -> Result<Record, Error> {
        let token = names::token();
        let updated = self.update_once(kind, part, record, &token);
        match updated {
            Err(Error::Unavailable { .. }) => self.doubts.add(kind, part, record, token),
            Err(Error::Conflict { .. }) => {
                return self.made_earlier(kind, part, record)?.map_or(updated, Ok);
            }
            _ => {}
        }
        updated
    }

    /// The record as it is now, if an attempt that seemed to fail has made this very update.
    fn made_earlier(
        &self,
        kind: &str,
        part: Part,
        record: &Record,
    ) -> Result<Option<Record>, Error> {
        let tokens = self.doubts.about(kind, part, record);
        if tokens.is_empty() {
            return Ok(None);
        }
        let slot = self.slot_of(kind, record)?;
        let found = slot.fetch()?;
        let half = found.kept.as_ref().map(|it| it.half(part));
        match half.is_some_and(|half| tokens.iter().any(|it| half.remembers(it))) {
            true => slot.read(found),
            false => Ok(None),
        }
    }

    fn update_once(
        &self,
        kind: &str,
        part: Part,
        record: &Record,
        token: &str,
    ) -> Result<Record, Error> {
        let (slot, found) = self.unchanged(kind, record)?;
        let kept = found.kept.as_ref().ok_or_else(|| slot.conflict())?;
        let updated = match part {
            Part::Body => (slot.load_half(&kept.status)).map(|status| Record {
                metadata: record.metadata.clone(),
                spec: record.spec.clone(),
                status,
            }),
            Part::Status => slot.load_without_status(kept).map(|stored| Record {
                status: record.status.clone(),
                ..stored
            }),
        };
        // Chunks are missing if another writer has just replaced them.
        let mut updated = updated.or_else(|error| self.unchanged(kind, record).and(Err(error)))?;
        updated.metadata.resource_version = slot.update(found, part, record, token)?;
        Ok(updated)
    }

    fn feed(&self) -> Result<Arc<Feed>, Error> {
        let mut feed = self.feed.lock();
        Ok(Arc::clone(match &mut *feed {
            Some(feed) => feed,
            none => none.insert(Feed::start(self)?.into()),
        }))
    }

    fn unavailable(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Unavailable {
            place: self.cluster.server().into(),
            cause: cause.into(),
        }
    }

    fn too_new(&self, Newer(found): Newer) -> Error {
        Error::TooNew {
            place: self.cluster.server().into(),
            found,
            known: FORMAT,
        }
    }
}

impl Store for KubernetesStore {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        let slot = self.slot(collection, name)?;
        slot.read(slot.fetch()?)
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        self.records(collection, labels, Age::Latest)
    }

    fn glance(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        let home = Home::of(collection.kind);
        if let Some(version) = self.horizon.latest(home) {
            match self.records(collection, labels, Age::AtLeast(&version)) {
                Err(Error::Unavailable { .. }) => self.horizon.forget(home),
                listed => return listed,
            }
        }
        self.list(collection, labels)
    }

    fn scan(
        &self,
        collection: Collection<'_>,
        take: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.each_in(collection, &Labels::new(), Age::Latest, take)
    }

    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        (self.feed()?.changes(since, patience)).map_err(|it| self.unavailable(it))
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        let slot = self.slot_of(kind, record)?;
        let found = slot.fetch()?;
        let created = slot.create(found, record)?;
        slot.read(created)?.ok_or_else(|| slot.conflict())
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.update(kind, Part::Body, record)
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.update(kind, Part::Status, record)
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        let (slot, found) = self.unchanged(kind, record)?;
        slot.delete(found)
    }

    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        let claim = self.leases.try_claim(project, stage)?;
        if claim.is_some() && !project.is_empty() {
            self.refuse_half_imported(project)?;
        }
        Ok(claim)
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        self.leases.try_claim_all()
    }

    fn writes_are_dear(&self) -> bool {
        true
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        let mut projects = BTreeSet::new();
        self.all_heads(|head| projects.extend([head.project]))?;
        Ok(projects)
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        let home = Home::of(collection.kind);
        let selector = selector(home, Some(collection.kind), &Labels::new());
        let selection = self
            .kind(home)
            .within(Some(self.namespace(collection.project)?));
        let mut values = BTreeSet::new();
        self.each_head(home, selection.labelled(&selector), |mut head| {
            values.extend(head.labels.remove(key));
        })?;
        Ok(values)
    }

    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        self.export_all(take)
    }

    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        self.import_all(stays, objects)
    }
}
