//! Follows the objects of one kind.
//!
//! A watch begins with a list. After any failure, and when the server has forgotten its place, it
//! lists again, so whoever listens need not care what was missed.

use std::borrow::Cow;
use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::{AbortHandle, Abortable};
use kube::Api;
use kube::core::{ApiResource, DynamicResourceScope, ObjectMeta, Resource};
use kube::runtime::watcher;
use serde::de::{Deserialize, DeserializeSeed, Deserializer};
use serde_json::Value;

use crate::json::text;
use crate::shallow::Shallow;
use crate::{Cluster, Detail, Error, Selection};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// A connection that dies in silence is noticed this late.
const RECONNECT_SECONDS: u32 = 60;
/// `kube` parses a whole page at once, and all kinds are listed side by side.
const PAGE: u32 = 100;

/// Objects come without their `managedFields`.
#[derive(Debug)]
pub enum Event {
    /// A list begins. One that is cut short is followed by another.
    ListBegun,
    Listed(Value),
    /// Whatever has not been listed since [`Event::ListBegun`] no longer exists.
    ListEnded,
    /// Created or updated.
    Changed(Value),
    /// Or no longer selected.
    Deleted(Value),
    /// Nothing is known until the next [`Event::ListEnded`]. The watch goes on trying.
    Failed(Error),
}

/// Ends when dropped, though an event that is under way may still be told.
#[must_use]
pub struct Watch(AbortHandle);

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Cluster {
    /// `tell` is called on a thread of the watch's own, and may block or call the cluster.
    pub fn watch(
        &self,
        selection: Selection<'_>,
        tell: impl FnMut(Event) + Send + 'static,
    ) -> Result<Watch, Error> {
        match selection.detail {
            Detail::Whole => self.watch_as::<false>(selection, tell),
            Detail::Metadata => self.watch_as::<true>(selection, tell),
        }
    }

    fn watch_as<const ONLY_METADATA: bool>(
        &self,
        selection: Selection<'_>,
        mut tell: impl FnMut(Event) + Send + 'static,
    ) -> Result<Watch, Error> {
        let (kind, client) = (selection.kind, self.client().clone());
        // `kube` puts the namespace in the path unchecked.
        kind.collection(selection.namespace)?;
        let resource = ApiResource {
            group: kind.group().to_owned(),
            version: (kind.api_version.rsplit('/').next().unwrap_or_default()).to_owned(),
            api_version: kind.api_version.clone(),
            kind: kind.name.clone(),
            plural: kind.plural.clone(),
        };
        let api = match selection.namespace.filter(|_| kind.is_namespaced) {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::<Untyped<ONLY_METADATA>>::all_with(client, &resource),
        };
        let config = (watcher::Config::default().labels(selection.labels))
            .fields(selection.fields)
            .timeout(RECONNECT_SECONDS)
            .page_size(PAGE);
        let (cluster, action) = (self.clone(), format!("watch {}", kind.plural));
        let (handle, registration) = AbortHandle::new_pair();
        let failure = move |cluster: &Cluster, error| cluster.watch_failure(&action, error);
        let follow = move || {
            let events = watcher_with_relists(api, config);
            let mut events = pin!(Abortable::new(events, registration));
            while let Some(event) = cluster.block_on(events.next()) {
                tell(match event {
                    Ok(watcher::Event::Init) => Event::ListBegun,
                    Ok(watcher::Event::InitApply(it)) => Event::Listed(it.object),
                    Ok(watcher::Event::InitDone) => Event::ListEnded,
                    Ok(watcher::Event::Apply(it)) => Event::Changed(it.object),
                    Ok(watcher::Event::Delete(it)) => Event::Deleted(it.object),
                    Err(watcher::Error::WatchError(status)) if status.code == 410 => continue,
                    Err(error) => Event::Failed(failure(&cluster, error)),
                });
            }
        };
        let spawned = thread::Builder::new().name("watch".into()).spawn(follow);
        spawned.map_err(|it| Error::Invalid(format!("cannot start a watch: {it}")))?;
        Ok(Watch(handle))
    }

    fn watch_failure(&self, action: &str, error: watcher::Error) -> Error {
        use watcher::Error::*;
        let error = match error {
            InitialListFailed(error) | WatchStartFailed(error) | WatchFailed(error) => error,
            WatchError(status) => kube::Error::Api(status),
            NoResourceVersion => return Error::Invalid(format!("cannot {action}: {error}")),
        };
        match error {
            kube::Error::Api(it) => self.refusal(action.to_owned(), it.code, &it.message),
            error => self.failure(error),
        }
    }
}

/// Left to itself a watcher resumes without a word, so that nobody could tell when a failure is
/// over, and it would trust its place in a history that may have been restored from a backup.
fn watcher_with_relists<const M: bool>(
    api: Api<Untyped<M>>,
    config: watcher::Config,
) -> impl futures_util::Stream<Item = watcher::Result<watcher::Event<Untyped<M>>>> {
    let start = move || (watcher(api.clone(), config.clone()).boxed(), Instant::now());
    let first = (Some(start()), FIRST_PAUSE, start);
    futures_util::stream::unfold(first, |(running, mut pause, start)| async move {
        let (mut events, began) = match running {
            Some(running) => running,
            None => {
                tokio::time::sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
                start()
            }
        };
        let event = events.next().await?;
        if began.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        let running = event.is_ok().then_some((events, began));
        Some((event, (running, pause, start)))
    })
}

/// Any object. A watcher reads nothing of it but its version.
#[derive(Clone, Debug)]
struct Untyped<const ONLY_METADATA: bool> {
    version: ObjectMeta,
    object: Value,
}

impl<'de, const M: bool> Deserialize<'de> for Untyped<M> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut object = Shallow::DOCUMENT.deserialize(reader)?;
        if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
            metadata.shift_remove("managedFields");
        }
        let version = ObjectMeta {
            resource_version: Some(text(&object["metadata"]["resourceVersion"]).to_owned()),
            ..ObjectMeta::default()
        };
        Ok(Self { version, object })
    }
}

impl<const ONLY_METADATA: bool> Resource for Untyped<ONLY_METADATA> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn metadata_api() -> bool {
        ONLY_METADATA
    }

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.kind).into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.group).into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.version).into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.plural).into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.version
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.version
    }
}
