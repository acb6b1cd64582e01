//! A store that can be written to only while a claim is held.
//!
//! Every write is a compare-and-swap, and the claim is confirmed right before it. So one that a
//! frozen process sends late finds the object changed, if a later holder has written to it.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use towpath_model::{Clock, Labels};

use crate::{Bookmark, Changes, Claim, Collection, Error, Record, Store};

const PATIENCE: Duration = Duration::from_mins(10);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

pub struct Fenced {
    store: Arc<dyn Store>,
    claim: Mutex<Option<Box<dyn Claim>>>,
    /// With none, it does not wait.
    clock: Option<Arc<dyn Clock>>,
    was_away: AtomicBool,
}

impl Fenced {
    /// With no claim, it can only be read.
    pub fn new(store: Arc<dyn Store>, claim: Option<Box<dyn Claim>>) -> Self {
        Self {
            store,
            claim: Mutex::new(claim),
            clock: None,
            was_away: AtomicBool::new(false),
        }
    }

    /// Each call waits some minutes for a store that is away, and for the claim to be renewed.
    pub fn patient(mut self, clock: Arc<dyn Clock>) -> Self {
        self.clock = Some(clock);
        self
    }

    pub fn unfenced(&self) -> Arc<dyn Store> {
        Arc::clone(&self.store)
    }

    /// To be asked before each outside write.
    pub fn confirm(&self) -> Result<(), Error> {
        self.write(|| Ok(()))
    }

    pub fn is_lost(&self) -> bool {
        self.claim.lock().as_ref().is_none_or(|it| it.is_lost())
    }

    /// Whether any call has had to wait, or any read has failed for want of the store.
    pub fn was_away(&self) -> bool {
        self.was_away.load(Ordering::Relaxed)
    }

    /// Nothing is written after this.
    pub fn release(&self) -> Option<Box<dyn Claim>> {
        self.claim.lock().take()
    }

    fn check(&self) -> Result<(), Error> {
        match &*self.claim.lock() {
            Some(claim) if claim.is_held() => Ok(()),
            Some(claim) if !claim.is_lost() => Err(Error::ClaimLapsed),
            _ => Err(Error::ClaimLost),
        }
    }

    fn read<T>(&self, call: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        self.patiently(call).inspect_err(|error| {
            let is_away = matches!(error, Error::Unavailable { .. });
            self.was_away.fetch_or(is_away, Ordering::Relaxed);
        })
    }

    /// If the answer to a write was lost, the store recognises the next attempt or calls it a conflict.
    fn write<T>(&self, call: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        self.patiently(|| self.check().and_then(|()| call()))
    }

    fn patiently<T>(&self, call: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        let mut result = call();
        let is_passing = result.as_ref().is_err_and(Error::is_passing);
        let Some(clock) = self.clock.as_ref().filter(|_| is_passing) else {
            return result;
        };
        self.was_away.store(true, Ordering::Relaxed);
        let (since, mut pause) = (clock.now(), FIRST_PAUSE);
        // A server that is starting refuses in many ways, not all of which look passing.
        while matches!(result, Err(Error::Unavailable { .. } | Error::ClaimLapsed))
            && clock.now().duration_since(since).unsigned_abs() < PATIENCE
        {
            clock.sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
            result = call();
        }
        result
    }
}

impl Store for Fenced {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        self.read(|| self.store.get(collection, name))
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        self.read(|| self.store.list(collection, labels))
    }

    fn glance(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        self.read(|| self.store.glance(collection, labels))
    }

    fn watch(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        self.store.watch(since, patience)
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.write(|| self.store.create(kind, record))
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.write(|| self.store.update_spec(kind, record))
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.write(|| self.store.update_status(kind, record))
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        self.write(|| self.store.delete(kind, record))
    }

    fn try_claim(&self, project: &str, stage: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        self.write(|| self.store.try_claim(project, stage))
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        self.write(|| self.store.try_claim_all())
    }

    fn writes_are_dear(&self) -> bool {
        self.store.writes_are_dear()
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        self.read(|| self.store.projects())
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        self.read(|| self.store.label_values(collection, key))
    }

    fn export(&self, take: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        self.store.export(take)
    }

    fn import(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        self.confirm()?;
        self.store.import(stays, objects)
    }
}
