//! Texts too long for their object, in Records of their own.
//!
//! A chunk is written before the object that names it, and never changes. A writer names only chunks
//! that it has just written, or that the version which it replaces has named. So a chunk that was
//! there before a successful write and is not named by it will never be named again, and can go.
//! A reader that misses one has been overtaken, and reads the object again.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};
use towpath_cluster::{Age, Error, Target, json};
use towpath_model::API_VERSION;

use super::home::Home;
use super::kept::Half;
use super::slot::Slot;
use super::{names, text};

/// Its value stands for the kind and name of the object.
pub(super) const CHUNK_LABEL: &str = "store.towpath.dev/chunk-of";

const CACHE_BYTES: usize = 16 << 20;
/// By then, whoever wrote a chunk for an object that did not exist yet has given up.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// Chunks never change, so it is never stale. It spares a list a request for each long status.
#[derive(Default)]
pub(super) struct Cache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    texts: HashMap<String, Arc<str>>,
    bytes: usize,
}

impl Cache {
    fn keep(&self, chunk: &str, text: &str) {
        let mut cached = self.0.lock();
        if cached.bytes + text.len() > CACHE_BYTES {
            *cached = Cached::default();
        }
        if cached.texts.insert(chunk.to_owned(), text.into()).is_none() {
            cached.bytes += text.len();
        }
    }
}

/// A half that is yet to be written.
pub(super) struct Draft<'a> {
    pub(super) half: Half,
    /// The chunks that it needs and its predecessor lacks.
    pub(super) fresh: Vec<(String, &'a str)>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(home: Home, text: &'a str, previous: &Half, token: &str) -> Self {
        let (mut half, mut fresh) = (previous.next(token), Vec::new());
        if text.len() <= home.inline_limit() {
            text.clone_into(&mut half.json);
            return Self { half, fresh };
        }
        for piece in text::pieces(text) {
            let start = name_start(piece);
            let mut known = previous.chunks.iter().chain(&half.chunks);
            let name = known.find(|it| it.starts_with(&start)).cloned();
            half.chunks.push(name.unwrap_or_else(|| {
                fresh.push((format!("{start}{token}"), piece));
                format!("{start}{token}")
            }));
        }
        Self { half, fresh }
    }

    pub(super) fn has_text_of(&self, other: &Half) -> bool {
        (&self.half.json, &self.half.chunks) == (&other.json, &other.chunks)
    }
}

fn name_start(text: &str) -> String {
    format!("chunk-{}-", names::hash(text))
}

impl Slot<'_> {
    /// The inner error is the name of a chunk that is gone or has been changed.
    pub(super) fn text(&self, half: &Half) -> Result<Result<String, String>, Error> {
        let (mut whole, cache) = (half.json.clone(), &self.store.chunks);
        for name in &half.chunks {
            let cached = cache.0.lock().texts.get(name).cloned();
            if let Some(text) = cached {
                whole += &text;
                continue;
            }
            let chunk = self.fetch_chunk(name)?.unwrap_or_default();
            let text = json::text(&chunk["spec"]["text"]);
            if !name.starts_with(&name_start(text)) {
                return Ok(Err(name.clone()));
            }
            cache.keep(name, text);
            whole += text;
        }
        Ok(Ok(whole))
    }

    fn fetch_chunk(&self, name: &str) -> Result<Option<Value>, Error> {
        let (cluster, chunk) = (&self.store.cluster, self.chunk(name));
        let Some(revision) = self.as_of else {
            return cluster.get(&chunk);
        };
        let fields = format!("metadata.name={name}");
        let selection = chunk.kind.within(Some(&chunk.namespace));
        (cluster
            .select(selection.with_fields(&fields).aged(Age::Exactly(revision)))
            .next())
        .transpose()
    }

    /// With no `owner`, they are adopted once there is one.
    pub(super) fn upload(&self, draft: &Draft<'_>, owner: Option<&Value>) -> Result<(), Error> {
        for (name, text) in &draft.fresh {
            let chunk = json!({
                "apiVersion": API_VERSION,
                "kind": Home::Record.kind(),
                "metadata": {
                    "name": name,
                    "labels": {CHUNK_LABEL: self.chunk_label()},
                    "ownerReferences": owner.map(|it| self.references(it)),
                },
                "spec": {"text": text},
            });
            match self.store.cluster.create(&self.chunk(name), &chunk) {
                // Nobody else has its token, so this is a repetition.
                Err(error) if error.status() != Some(409) => return Err(error),
                _ => self.store.chunks.keep(name, text),
            }
        }
        Ok(())
    }

    /// The metadata of all its chunks, named or not.
    pub(super) fn list_chunks(&self) -> Result<Vec<Value>, Error> {
        let labels = format!("{CHUNK_LABEL}={}", self.chunk_label());
        let selection = (self.store.kind(Home::Record)).within(Some(&self.target.namespace));
        (self
            .store
            .cluster
            .select(selection.labelled(&labels).only_metadata()))
        .collect()
    }

    /// After a write that has left `owner` with the `named` chunks, of those `listed` before it.
    /// The write has succeeded whatever happens here, and the next one tidies what is left.
    pub(super) fn tidy(&self, listed: &[Value], named: &BTreeSet<&str>, owner: &Value) {
        let cluster = &self.store.cluster;
        for chunk in listed {
            let target = self.chunk(json::name(chunk));
            let is_owned = json::items(&chunk["metadata"]["ownerReferences"])
                .any(|it| it["uid"] == json::uid(owner));
            let is_named = named.contains(json::name(chunk));
            if is_named && !is_owned {
                let patch = json!({"metadata": {"ownerReferences": self.references(owner)}});
                cluster.merge(&target, &patch).ok();
            } else if !is_named && (is_owned || is_abandoned(chunk)) {
                cluster.delete(&target, json::uid(chunk)).ok();
            }
        }
    }

    /// After a write that can no longer succeed. It may have, long ago: hence `named`.
    pub(super) fn withdraw(&self, draft: &Draft<'_>, named: &BTreeSet<&str>) {
        let is_unused =
            |name: &str| draft.fresh.iter().any(|it| it.0 == name) && !named.contains(name);
        if draft.fresh.is_empty() {
            return;
        }
        for chunk in self.list_chunks().unwrap_or_default() {
            if is_unused(json::name(&chunk)) {
                let target = self.chunk(json::name(&chunk));
                self.store.cluster.delete(&target, json::uid(&chunk)).ok();
            }
        }
    }

    fn chunk(&self, name: &str) -> Target {
        (self.store.kind(Home::Record)).object(&self.target.namespace, name)
    }

    fn chunk_label(&self) -> String {
        names::label_value(&format!("{}.{}", self.home.kind(), self.target.name))
    }

    fn references(&self, owner: &Value) -> Value {
        json!([{
            "apiVersion": API_VERSION,
            "kind": self.home.kind(),
            "name": self.target.name,
            "uid": json::uid(owner),
        }])
    }
}

fn is_abandoned(chunk: &Value) -> bool {
    let created = json::text(&chunk["metadata"]["creationTimestamp"]).parse::<Timestamp>();
    created.is_ok_and(|it| Timestamp::now().duration_since(it) > ABANDONED_AFTER)
}
