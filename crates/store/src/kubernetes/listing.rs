//! Goes through the records of a home.

use serde_json::Value;
use towpath_cluster::{Age, Selection, json};
use towpath_model::Labels;

use super::home::Home;
use super::kept::{Head, Kept, STORED_LABEL};
use super::slot::Found;
use super::{KubernetesStore, names};
use crate::{Collection, Error, Record};

/// The selector for the objects of a home that may hold a record of `kind` with these labels.
pub(super) fn selector(home: Home, kind: Option<&str>, labels: &Labels) -> String {
    let of_kind = match kind {
        _ if home.is_declared() => None,
        Some(kind) => Some(format!("{STORED_LABEL}={}", names::label_value(kind))),
        None => Some(STORED_LABEL.to_owned()),
    };
    let of_labels = names::labels(labels).map(|(key, value)| format!("{key}={value}"));
    Vec::from_iter(of_kind.into_iter().chain(of_labels)).join(",")
}

impl KubernetesStore {
    /// By name.
    pub(super) fn records(
        &self,
        collection: Collection<'_>,
        labels: &Labels,
        age: Age<'_>,
    ) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        self.each_in(collection, labels, age, &mut |record| {
            records.push(record);
            Ok(())
        })?;
        records.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(records)
    }

    pub(super) fn each_in(
        &self,
        collection: Collection<'_>,
        labels: &Labels,
        age: Age<'_>,
        take: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let home = Home::of(collection.kind);
        let selector = selector(home, Some(collection.kind), labels);
        let selection = self
            .kind(home)
            .within(Some(self.namespace(collection.project)?));
        let selection = selection.labelled(&selector).aged(age);
        self.each_record(home, selection, &mut |kind, record| {
            // The object's labels may be someone else's.
            let has = |(key, value)| record.metadata.labels.get(key) == Some(value);
            if kind == collection.kind && labels.iter().all(has) {
                take(record)?;
            }
            Ok(())
        })
    }

    pub(super) fn each_record(
        &self,
        home: Home,
        selection: Selection<'_>,
        take: &mut dyn FnMut(&str, Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.each_object(home, selection, |project, object| {
            let kept = Kept::of(home, project, &object).map_err(|it| self.too_new(it))?;
            let Some(Head { kind, name, .. }) = kept.as_ref().map(|it| it.head.clone()) else {
                return Ok(());
            };
            let mut slot = self.slot(
                Collection {
                    kind: &kind,
                    project,
                },
                &name,
            )?;
            if let Age::Exactly(revision) = selection.age {
                slot.as_of = Some(revision);
            }
            (slot.read(Found { object, kept })?).map_or(Ok(()), |record| take(&kind, record))
        })
    }

    /// Fetches no more than metadata, where that tells whether there is a record.
    pub(super) fn each_head(
        &self,
        home: Home,
        selection: Selection<'_>,
        mut take: impl FnMut(Head),
    ) -> Result<(), Error> {
        let selection = if home.is_declared() {
            selection
        } else {
            selection.only_metadata()
        };
        self.each_object(home, selection, |project, object| {
            let head = match home.is_declared() {
                true => Kept::of(home, project, &object).map(|it| it.map(|it| it.head)),
                false => Head::of(home, project, &object),
            };
            head.map_err(|it| self.too_new(it))?
                .into_iter()
                .for_each(&mut take);
            Ok(())
        })
    }

    /// Of every project that the store is for.
    pub(super) fn all_heads(&self, mut take: impl FnMut(Head)) -> Result<(), Error> {
        Home::ALL.into_iter().try_for_each(|home| {
            let labels = selector(home, None, &Labels::new());
            let selection = self.kind(home).within(self.only_namespace()?);
            self.each_head(home, selection.labelled(&labels), &mut take)
        })
    }

    fn each_object(
        &self,
        home: Home,
        selection: Selection<'_>,
        mut take: impl FnMut(&str, Value) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.cluster.select(selection).try_for_each(|object| {
            let object = object.map_err(|it| self.unavailable(it))?;
            self.horizon.note(home, &object);
            let namespace = json::namespace(&object).to_owned();
            (self.installation.project_in(&namespace)).map_or(Ok(()), |it| take(it, object))
        })
    }
}
