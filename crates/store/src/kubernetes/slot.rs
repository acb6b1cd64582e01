//! The place of one record, and reading from it.

use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value;
use towpath_cluster::{Target, json};
use towpath_model::Meta;

use super::home::Home;
use super::kept::{Body, Half, Kept};
use super::{KubernetesStore, text};
use crate::{Collection, Error, Record};

pub(super) struct Slot<'a> {
    pub(super) store: &'a KubernetesStore,
    pub(super) collection: Collection<'a>,
    pub(super) name: &'a str,
    pub(super) home: Home,
    pub(super) target: Target,
    /// The revision of the cluster at which chunks are read, if not the latest.
    pub(super) as_of: Option<&'a str>,
}

/// What lies in a slot.
#[derive(Default)]
pub(super) struct Found {
    /// Null if there is none.
    pub(super) object: Value,
    pub(super) kept: Option<Kept>,
}

impl Found {
    pub(super) fn version(&self) -> Option<String> {
        self.kept.as_ref().map(Kept::version)
    }
}

impl KubernetesStore {
    pub(super) fn slot<'a>(
        &'a self,
        collection: Collection<'a>,
        name: &'a str,
    ) -> Result<Slot<'a>, Error> {
        let home = Home::of(collection.kind);
        let object_name = home.object_name(collection.kind, name);
        Ok(Slot {
            store: self,
            collection,
            name,
            home,
            target: (self.kind(home)).object(self.namespace(collection.project)?, &object_name),
            as_of: None,
        })
    }
}

impl Slot<'_> {
    pub(super) fn fetch(&self) -> Result<Found, Error> {
        let object = self.store.cluster.get(&self.target);
        self.found((object.map_err(|it| self.store.unavailable(it))?).unwrap_or_default())
    }

    pub(super) fn found(&self, object: Value) -> Result<Found, Error> {
        self.store.horizon.note(self.home, &object);
        let kept = Kept::of(self.home, self.collection.project, &object);
        let kept = kept.map_err(|it| self.store.too_new(it))?;
        Ok(Found { object, kept })
    }

    /// The record that was `found`, or a later one if its chunks have been replaced meanwhile.
    pub(super) fn read(&self, mut found: Found) -> Result<Option<Record>, Error> {
        while let Some(kept) = &found.kept {
            let error = match self.load(kept) {
                Err(error @ Error::Malformed { .. }) => error,
                loaded => return loaded.map(Some),
            };
            // Anyone can copy an annotation, but only Towpath writes a status.
            let may_be_forged = !kept.status.is_written() && self.home != Home::Record;
            let is_negligible = may_be_forged || json::is_terminating(&found.object);
            let before = found.version();
            if self.as_of.is_none() {
                found = self.fetch()?;
            }
            if found.version() == before {
                return if is_negligible { Ok(None) } else { Err(error) };
            }
        }
        Ok(None)
    }

    /// A conflict sends the caller to read the record, so it is one only if that can be done.
    pub(super) fn why_taken(&self, found: Found) -> Error {
        let Some(kept) = &found.kept else {
            return self.conflict();
        };
        match self.load(kept) {
            Err(error) if self.is_current(kept).unwrap_or(true) => error,
            _ => self.conflict(),
        }
    }

    fn is_current(&self, kept: &Kept) -> Result<bool, Error> {
        Ok(self.as_of.is_some() || self.fetch()?.version() == Some(kept.version()))
    }

    fn load(&self, kept: &Kept) -> Result<Record, Error> {
        Ok(Record {
            status: self.load_half(&kept.status)?,
            ..self.load_without_status(kept)?
        })
    }

    pub(super) fn load_without_status(&self, kept: &Kept) -> Result<Record, Error> {
        let Body { annotations, spec } = match self.load_half(&kept.body) {
            // A manifest's annotations are anyone's to write, so they can spoil nothing.
            Err(Error::Malformed { .. }) if self.home.is_declared() && self.is_current(kept)? => {
                Body::default()
            }
            body => body?,
        };
        self.home.check(&spec).map_err(|it| self.malformed(it))?;
        let metadata = Meta {
            annotations,
            resource_version: kept.version(),
            ..kept.head.clone().into_metadata()
        };
        Ok(Record {
            metadata,
            spec,
            status: Value::Null,
        })
    }

    pub(super) fn load_half<T: Default + DeserializeOwned>(&self, half: &Half) -> Result<T, Error> {
        let loaded = match self.text(half).map_err(|it| self.store.unavailable(it))? {
            Ok(text) if text.is_empty() => Ok(T::default()),
            Ok(text) => text::parse(&text),
            Err(chunk) => Err(serde_json::Error::custom(format!(
                "its Record {chunk} has been deleted or changed; restore a backup, or delete {}",
                self.target
            ))),
        };
        loaded.map_err(|it| self.malformed(it))
    }

    pub(super) fn conflict(&self) -> Error {
        Error::Conflict {
            kind: self.collection.kind.to_owned(),
            name: self.name.to_owned(),
        }
    }

    fn malformed(&self, source: serde_json::Error) -> Error {
        Error::Malformed {
            kind: self.collection.kind.to_owned(),
            name: self.name.to_owned(),
            source,
        }
    }
}
