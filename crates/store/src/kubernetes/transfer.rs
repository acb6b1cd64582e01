//! Export and import.
//!
//! An import cannot be one transaction. It reads all its input first, and marks each project that it
//! is about to change. While a project has the mark, nothing is promoted there or exported.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde_json::{Value, json};
use towpath_cluster::{Age, Target, json};
use towpath_model::{API_VERSION, Labels};

use super::home::Home;
use super::kept::Part;
use super::listing::selector;
use super::slot::Slot;
use super::{KubernetesStore, names, text};
use crate::{Collection, Error, Record};

/// The name of a Record.
pub(super) const IMPORT_MARK: &str = "unfinished-import";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    project: String,
    kind: String,
    name: String,
}

impl Key {
    fn collection(&self) -> Collection<'_> {
        Collection {
            kind: &self.kind,
            project: &self.project,
        }
    }
}

impl KubernetesStore {
    /// All custom resources share one history, so they can be listed at one revision of it.
    pub(super) fn export_all(
        &self,
        take: &mut dyn FnMut(&str, Record) -> io::Result<()>,
    ) -> Result<(), Error> {
        let namespace = self.only_namespace()?;
        let revision = self.cluster.revision(self.kind(Home::Record), namespace);
        let revision = revision.map_err(|it| self.unavailable(it))?;
        if let Some(mark) = self.marks(Some(&revision))?.first() {
            return Err(self.half_imported(mark));
        }
        Home::ALL.into_iter().try_for_each(|home| {
            let labels = selector(home, None, &Labels::new());
            let selection = self.kind(home).within(namespace).labelled(&labels);
            self.each_record(
                home,
                selection.aged(Age::Exactly(&revision)),
                &mut |kind, record| take(kind, record).map_err(Error::Transfer),
            )
        })
    }

    pub(super) fn import_all(
        &self,
        stays: &dyn Fn(Collection<'_>) -> bool,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<(), Error> {
        let incoming = self.take_in(objects)?;
        let mut outgoing = Vec::new();
        self.all_heads(|head| {
            let (project, kind, name) = (head.project, head.kind, head.name);
            let key = Key {
                project,
                kind,
                name,
            };
            if !stays(key.collection()) && !incoming.contains_key(&key) {
                outgoing.push(key);
            }
        })?;
        let touched = BTreeSet::from_iter(incoming.keys().chain(&outgoing).map(|it| &*it.project));
        self.mark(touched.clone())?;
        for (key, text) in &incoming {
            let record = text::parse(text).map_err(|it| Error::Transfer(it.into()))?;
            let slot = self.slot(key.collection(), &key.name)?;
            despite_conflicts(|| slot.restore(&record, stays(key.collection())))?;
        }
        for key in &outgoing {
            let slot = self.slot(key.collection(), &key.name)?;
            despite_conflicts(|| match slot.fetch()? {
                found if found.kept.is_some() => slot.delete(found),
                _ => Ok(()),
            })?;
        }
        // A project that stays as it was may be half restored by another import.
        let is_whole = |mark: &&Value| {
            let (kind, project) = (Home::Stage.kind(), json::namespace(mark));
            let is_there = |it: &&str| self.namespace(it).is_ok_and(|it| it == project);
            !stays(Collection { kind, project }) || touched.iter().any(is_there)
        };
        (self.marks(None)?.iter().filter(is_whole)).try_for_each(|it| self.unmark(it))
    }

    pub(super) fn refuse_half_imported(&self, project: &str) -> Result<(), Error> {
        match self.cluster.get(&self.mark_in(self.namespace(project)?)) {
            Ok(None) => Ok(()),
            Ok(Some(mark)) => Err(self.half_imported(&mark)),
            Err(error) => Err(self.unavailable(error)),
        }
    }

    /// As text, which takes a fraction of the memory. Of two with one name the first counts.
    fn take_in(
        &self,
        objects: &mut dyn Iterator<Item = io::Result<(String, Record)>>,
    ) -> Result<BTreeMap<Key, String>, Error> {
        let mut incoming = BTreeMap::new();
        for object in objects {
            let (kind, record) = object.map_err(Error::Transfer)?;
            let (project, name) = (record.project().to_owned(), record.name().to_owned());
            if (self.installation.project.as_ref()).is_some_and(|only| *only != project) {
                continue;
            }
            let text = (Home::of(&kind).check(&record.spec)).and_then(|()| text::print(&record));
            let text = text.map_err(|source| Error::Malformed {
                kind: kind.clone(),
                name: name.clone(),
                source,
            })?;
            incoming
                .entry(Key {
                    project,
                    kind,
                    name,
                })
                .or_insert(text);
        }
        Ok(incoming)
    }

    /// All or none, so that a missing namespace or right changes nothing.
    fn mark(&self, projects: BTreeSet<&str>) -> Result<(), Error> {
        let mark = json!({
            "apiVersion": API_VERSION,
            "kind": Home::Record.kind(),
            "metadata": {"name": IMPORT_MARK},
        });
        let mut made = Vec::new();
        let marked = projects.into_iter().try_for_each(|project| {
            match self
                .cluster
                .create(&self.mark_in(self.namespace(project)?), &mark)
            {
                Ok(mark) => made.push(mark),
                Err(error) if error.status() == Some(409) => {}
                Err(error) if error.status() == Some(404) => {
                    let cause =
                        format!("the project {project} has no namespace; apply its Project first");
                    return Err(self.unavailable(cause));
                }
                Err(error) => return Err(self.unavailable(error)),
            }
            Ok(())
        });
        marked.or_else(|error| {
            made.iter()
                .try_for_each(|it| self.unmark(it))
                .and(Err(error))
        })
    }

    fn unmark(&self, mark: &Value) -> Result<(), Error> {
        let deleted = (self.cluster).delete(&self.mark_in(json::namespace(mark)), json::uid(mark));
        deleted.map_err(|it| self.unavailable(it))
    }

    fn marks(&self, revision: Option<&str>) -> Result<Vec<Value>, Error> {
        let fields = format!("metadata.name={IMPORT_MARK}");
        let mut selection =
            (self.kind(Home::Record).within(self.only_namespace()?)).with_fields(&fields);
        selection.age = revision.map_or(Age::Latest, Age::Exactly);
        let marks: Result<_, _> = self.cluster.select(selection).collect();
        marks.map_err(|it| self.unavailable(it))
    }

    fn mark_in(&self, namespace: &str) -> Target {
        self.kind(Home::Record).object(namespace, IMPORT_MARK)
    }

    fn half_imported(&self, mark: &Value) -> Error {
        self.unavailable(format!(
            "a restore into the namespace {} has not finished; if it was cut short, run it again \
             with --force",
            json::namespace(mark)
        ))
    }
}

impl Slot<'_> {
    /// In place, so that the object keeps what others have put on it.
    fn restore(&self, record: &Record, stays: bool) -> Result<(), Error> {
        let found = match self.fetch()? {
            found if found.kept.is_none() => self.create(found, record)?,
            _ if stays => return Ok(()),
            found => self
                .update(found, Part::Body, record, &names::token())
                .and_then(|_| self.fetch())?,
        };
        self.update(found, Part::Status, record, &names::token())
            .map(drop)
    }
}

fn despite_conflicts(write: impl Fn() -> Result<(), Error>) -> Result<(), Error> {
    loop {
        match write() {
            Err(Error::Conflict { .. }) => {}
            written => return written,
        }
    }
}
