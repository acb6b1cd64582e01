//! A real store, with a test in between.

use std::collections::BTreeSet;
use std::io;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::Duration;

use towpath_model::Labels;
use towpath_store::{Bookmark, Changes, Claim, Collection, Error, Record, SqliteStore, Store};

use crate::support::World;

/// By default, it changes nothing.
pub(crate) trait Meddler: Send + Sync {
    const MAKES_WRITES_DEAR: bool = false;

    fn before_read(&self) -> Result<(), Error> {
        Ok(())
    }

    fn before_list(&self, _: Collection<'_>) {}

    fn before_delete(&self) {}

    /// In place of a list.
    fn glance(&self, _: Collection<'_>) -> Option<Vec<Record>> {
        None
    }

    fn write<T>(&self, write: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        write()
    }

    fn try_claim(
        &self,
        store: &SqliteStore,
        project: &str,
        stage: &str,
    ) -> Result<Option<Box<dyn Claim>>, Error> {
        store.try_claim(project, stage)
    }
}

pub(crate) struct Meddled<M> {
    store: SqliteStore,
    meddler: M,
}

impl<M> Meddled<M> {
    pub(crate) fn by(meddler: M, world: &World) -> Self {
        let store = world.store();
        Self { store, meddler }
    }
}

impl<M: Meddler> Store for Meddled<M> {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        self.meddler.before_read()?;
        self.store.get(collection, name)
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        self.meddler.before_read()?;
        self.meddler.before_list(collection);
        self.store.list(collection, labels)
    }

    fn glance(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        (self.meddler.glance(collection)).map_or_else(|| self.list(collection, labels), Ok)
    }

    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        self.store.watch(since, patience)
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.meddler.write(|| self.store.create(kind, record))
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.meddler.write(|| self.store.update_spec(kind, record))
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.meddler
            .write(|| self.store.update_status(kind, record))
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        self.meddler.before_delete();
        self.meddler.write(|| self.store.delete(kind, record))
    }

    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        self.meddler.try_claim(&self.store, project, stage)
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        unreachable!("only a restore claims all")
    }

    fn writes_are_dear(&self) -> bool {
        M::MAKES_WRITES_DEAR
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        self.meddler.before_read()?;
        self.store.projects()
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        self.meddler.before_read()?;
        self.store.label_values(collection, key)
    }

    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        self.store.export(take)
    }

    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        self.meddler.write(|| self.store.import(stays, objects))
    }
}

/// A store that refuses all but its first `writes`.
pub(crate) fn full_after(writes: isize, world: &World) -> impl Store + use<> {
    let writes_left = AtomicIsize::new(writes);
    Meddled::by(FillingDisk { writes_left }, world)
}

struct FillingDisk {
    writes_left: AtomicIsize,
}

impl Meddler for FillingDisk {
    fn write<T>(&self, write: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        if self.writes_left.fetch_sub(1, Ordering::Relaxed) > 0 {
            return write();
        }
        Err(Error::Unavailable {
            place: "state".into(),
            cause: "the disk is full".into(),
        })
    }
}
