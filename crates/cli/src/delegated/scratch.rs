//! A store that reads through to another, and keeps what is written to itself.
//!
//! A plan refreshes Warehouses and assembles Freight. On this it can do so for someone who may only
//! read the cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use towpath_model::Labels;
use towpath_store::{Bookmark, Changes, Claim, Collection, Error, Record, Store};

/// By kind, project and name. None is one that has been deleted.
type Written = BTreeMap<[String; 3], Option<Record>>;

pub(super) struct Scratch {
    below: Arc<dyn Store>,
    written: Mutex<Written>,
}

impl Scratch {
    pub(super) fn over(below: Arc<dyn Store>) -> Self {
        let written = Mutex::default();
        Self { below, written }
    }

    /// `change` is given what is there, and gives what is to be. None is a conflict.
    fn swap(
        &self,
        kind: &str,
        record: &Record,
        change: impl FnOnce(Option<Record>) -> Option<Option<Record>>,
    ) -> Result<Record, Error> {
        let (project, name) = (record.project(), record.name());
        let (key, mut written) = (
            [kind, project, name].map(str::to_owned),
            self.written.lock(),
        );
        let present = match written.get(&key) {
            Some(own) => own.clone(),
            None => self.below.get(Collection { kind, project }, name)?,
        };
        let mut next = change(present).ok_or_else(|| Error::Conflict {
            kind: kind.to_owned(),
            name: name.to_owned(),
        })?;
        (next.iter_mut()).for_each(|it| it.metadata.resource_version.push('+'));
        written.insert(key, next.clone());
        Ok(next.unwrap_or_default())
    }
}

fn has_version_of(record: &Record) -> impl Fn(&Record) -> bool {
    |it| it.metadata.resource_version == record.metadata.resource_version
}

impl Store for Scratch {
    fn get(&self, collection: Collection<'_>, name: &str) -> Result<Option<Record>, Error> {
        let key = [collection.kind, collection.project, name].map(str::to_owned);
        let own = self.written.lock().get(&key).cloned();
        own.map_or_else(|| self.below.get(collection, name), Ok)
    }

    fn list(&self, collection: Collection<'_>, labels: &Labels) -> Result<Vec<Record>, Error> {
        let mut all = self.below.list(collection, labels)?;
        let is_selected = |it: &Record| {
            (labels.iter()).all(|(key, value)| it.metadata.labels.get(key) == Some(value))
        };
        for ([kind, project, name], own) in self.written.lock().iter() {
            if kind == collection.kind && project == collection.project {
                all.retain(|it| it.name() != name);
                all.extend(own.clone().filter(is_selected));
            }
        }
        all.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(all)
    }

    fn create(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        let created = Record {
            status: Value::Null,
            ..record.clone()
        };
        self.swap(kind, record, |it| it.is_none().then_some(Some(created)))
    }

    fn update_spec(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.swap(kind, record, |present| {
            let status = present.filter(has_version_of(record))?.status;
            Some(Some(Record {
                status,
                ..record.clone()
            }))
        })
    }

    fn update_status(&self, kind: &str, record: &Record) -> Result<Record, Error> {
        self.swap(kind, record, |present| {
            Some(Some(Record {
                status: record.status.clone(),
                ..present.filter(has_version_of(record))?
            }))
        })
    }

    fn delete(&self, kind: &str, record: &Record) -> Result<(), Error> {
        let gone = |present: Option<Record>| present.filter(has_version_of(record)).map(|_| None);
        self.swap(kind, record, gone).map(drop)
    }

    fn label_values(
        &self,
        collection: Collection<'_>,
        key: &str,
    ) -> Result<BTreeSet<String>, Error> {
        let all = self.list(collection, &Labels::new())?.into_iter();
        Ok(all
            .filter_map(|mut it| it.metadata.labels.remove(key))
            .collect())
    }

    fn projects(&self) -> Result<BTreeSet<String>, Error> {
        self.below.projects()
    }

    fn watch(&self, _: Option<&Bookmark>, _: Duration) -> Result<Changes, Error> {
        Err(only_reading())
    }

    /// With no claim, nothing can be promoted on it.
    fn try_claim(&self, _: &str, _: &str) -> Result<Option<Box<dyn Claim>>, Error> {
        Err(only_reading())
    }

    fn try_claim_all(&self) -> Result<Option<Box<dyn Claim>>, Error> {
        Err(only_reading())
    }

    fn export(&self, _: &mut dyn FnMut(&str, Record) -> io::Result<()>) -> Result<(), Error> {
        Err(only_reading())
    }

    fn import(
        &self,
        _: &dyn Fn(Collection<'_>) -> bool,
        _: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        Err(only_reading())
    }
}

fn only_reading() -> Error {
    Error::Unavailable {
        place: "the cluster".into(),
        cause: "this command only reads it".into(),
    }
}
