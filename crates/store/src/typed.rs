//! The store in terms of the model's types.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use towpath_model::{
    ALIAS_LABEL, ActionSpec, ActionStatus, CollectedFreight, CollectedPromotions, FreightSpec,
    FreightStatus, Labels, Meta, Object, PipelineStatus, PreviewStatus, PromotionSpec,
    PromotionStatus, StageStatus, WAREHOUSE_LABEL, WarehouseStatus,
};

use crate::{Collection, Error, Record, Store, queue};

/// The status of a kind that is stored. It names the kind because some kinds store nothing else.
pub trait Stored: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const KIND: &str;
    type Spec: Clone + Default + Serialize + DeserializeOwned;

    /// Labels that follow from the spec, by which the object can be listed.
    fn lookups(_: &Self::Spec) -> Labels {
        Labels::new()
    }
}

impl Stored for ActionStatus {
    const KIND: &str = "Action";
    type Spec = ActionSpec;
}

impl Stored for CollectedFreight {
    const KIND: &str = "CollectedFreight";
    type Spec = ();
}

impl Stored for CollectedPromotions {
    const KIND: &str = "CollectedPromotions";
    type Spec = ();
}

impl Stored for FreightStatus {
    const KIND: &str = "Freight";
    type Spec = FreightSpec;

    fn lookups(spec: &FreightSpec) -> Labels {
        Labels::from([
            (WAREHOUSE_LABEL.to_owned(), spec.origin.name.clone()),
            (ALIAS_LABEL.to_owned(), spec.alias.clone()),
        ])
    }
}

impl Stored for PipelineStatus {
    const KIND: &str = "Pipeline";
    type Spec = ();
}

impl Stored for PreviewStatus {
    const KIND: &str = "Preview";
    type Spec = ();
}

impl Stored for PromotionStatus {
    const KIND: &str = "Promotion";
    type Spec = PromotionSpec;
}

impl Stored for StageStatus {
    const KIND: &str = "Stage";
    type Spec = ();
}

impl Stored for WarehouseStatus {
    const KIND: &str = "Warehouse";
    type Spec = ();
}

type Of<S> = Object<<S as Stored>::Spec, S>;

enum Swap<S: Stored> {
    Needless(Of<S>),
    /// Not decoded, since few callers want it.
    Made(Record),
}

/// One kind in one project.
pub struct Typed<'a, S> {
    store: &'a dyn Store,
    project: &'a str,
    is_glancing: bool,
    kind: PhantomData<S>,
}

impl<'a, S: Stored> Typed<'a, S> {
    pub fn new(store: &'a dyn Store, project: &'a str) -> Self {
        Self {
            store,
            project,
            is_glancing: false,
            kind: PhantomData,
        }
    }

    /// Has [`Self::list`] only [glance](Store::glance).
    pub fn glancing(mut self, is_glancing: bool) -> Self {
        self.is_glancing = is_glancing;
        self
    }

    pub fn get(&self, name: &str) -> Result<Option<Of<S>>, Error> {
        self.store
            .get(self.collection(), name)?
            .map(Self::decode)
            .transpose()
    }

    pub fn list(&self, labels: &Labels) -> Result<Vec<Of<S>>, Error> {
        let records = match self.is_glancing {
            true => self.store.glance(self.collection(), labels),
            false => self.store.list(self.collection(), labels),
        };
        records?.into_iter().map(Self::decode).collect()
    }

    /// All of them, in any order. It never glances.
    pub fn scan(&self, mut take: impl FnMut(Of<S>)) -> Result<(), Error> {
        let take = &mut |record| Self::decode(record).map(&mut take);
        self.store.scan(self.collection(), take)
    }

    pub fn label_values(&self, key: &str) -> Result<BTreeSet<String>, Error> {
        self.store.label_values(self.collection(), key)
    }

    /// Creates the object, or returns the one that already has its name.
    pub fn ensure(&self, metadata: Meta, spec: S::Spec) -> Result<Of<S>, Error> {
        let record = Self::encode(&Object {
            metadata,
            spec,
            status: S::default(),
        })?;
        loop {
            match self.store.create(S::KIND, &record) {
                Err(Error::Conflict { .. }) => {}
                created => return Self::decode(created?),
            }
            // It may have been deleted in between.
            if let Some(existing) = self.get(record.name())? {
                return Ok(existing);
            }
        }
    }

    pub fn update_spec(&self, object: &Of<S>) -> Result<Of<S>, Error> {
        Self::decode(self.store.update_spec(S::KIND, &Self::encode(object)?)?)
    }

    /// Applies `change` to the latest status, again after each lost race. False if there is no such
    /// object.
    pub fn change_status(&self, name: &str, change: impl Fn(&mut S)) -> Result<bool, Error> {
        Ok(self.swap_status(name, change)?.is_some())
    }

    /// As [`Self::change_status`], and gives the object as it is afterwards.
    pub fn with_changed_status(
        &self,
        name: &str,
        change: impl Fn(&mut S),
    ) -> Result<Option<Of<S>>, Error> {
        Ok(match self.swap_status(name, change)? {
            Some(Swap::Made(record)) => Some(Self::decode(record)?),
            Some(Swap::Needless(object)) => Some(object),
            None => None,
        })
    }

    fn swap_status(&self, name: &str, change: impl Fn(&mut S)) -> Result<Option<Swap<S>>, Error> {
        let mut turn = queue::join_if_busy(name);
        loop {
            let Some(mut object) = self.get(name)? else {
                return Ok(None);
            };
            let before = object.status.clone();
            change(&mut object.status);
            if object.status == before {
                return Ok(Some(Swap::Needless(object)));
            }
            match self.store.update_status(S::KIND, &Self::encode(&object)?) {
                Err(Error::Conflict { .. }) => turn = turn.or_else(|| queue::join(name)),
                written => return Ok(Some(Swap::Made(written?))),
            }
        }
    }

    /// Whatever its version, and without complaint if it is gone already.
    pub fn delete(&self, name: &str) -> Result<(), Error> {
        while let Some(record) = self.store.get(self.collection(), name)? {
            match self.store.delete(S::KIND, &record) {
                Err(Error::Conflict { .. }) => {}
                deleted => return deleted,
            }
        }
        Ok(())
    }

    /// False if it has been written to or deleted since it was read.
    pub fn delete_unchanged(&self, object: &Of<S>) -> Result<bool, Error> {
        match self.store.delete(S::KIND, &Self::encode(object)?) {
            Err(Error::Conflict { .. }) => Ok(false),
            deleted => deleted.map(|()| true),
        }
    }

    fn collection(&self) -> Collection<'a> {
        Collection {
            kind: S::KIND,
            project: self.project,
        }
    }

    /// As it is stored, or imported.
    pub fn encode(object: &Of<S>) -> Result<Record, Error> {
        let malformed = |source| Self::malformed(object.name(), source);
        let mut metadata = object.metadata.clone();
        metadata.labels.extend(S::lookups(&object.spec));
        Ok(Record {
            metadata,
            spec: serde_json::to_value(&object.spec).map_err(malformed)?,
            status: serde_json::to_value(&object.status).map_err(malformed)?,
        })
    }

    fn decode(
        Record {
            metadata,
            spec,
            status,
        }: Record,
    ) -> Result<Of<S>, Error> {
        let malformed = |source| Self::malformed(&metadata.name, source);
        let spec = serde_json::from_value(spec).map_err(malformed)?;
        let status = match status {
            Value::Null => S::default(),
            status => serde_json::from_value(status).map_err(malformed)?,
        };
        Ok(Object {
            metadata,
            spec,
            status,
        })
    }

    fn malformed(name: &str, source: serde_json::Error) -> Error {
        Error::Malformed {
            kind: S::KIND.to_owned(),
            name: name.to_owned(),
            source,
        }
    }
}

impl<S: Stored<Spec = ()>> Typed<'_, S> {
    /// As [`Self::change_status`], for kinds whose spec lives in the manifests: the object is
    /// created when its status is first written.
    pub fn set_status(&self, name: &str, change: impl Fn(&mut S)) -> Result<(), Error> {
        while !self.change_status(name, &change)? {
            self.ensure(Meta::new(self.project, name), ())?;
        }
        Ok(())
    }
}
