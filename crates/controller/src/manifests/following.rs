//! Keeps the mirror up to date through watches, and says when there is something to load.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::Value;
use towpath_cluster::{Cluster, Event, Watch};
use towpath_model::Manifests;

use super::loading::{self, Outcome};
use super::mirror::{COMMON, Listing, Mirror};
use super::object::{Key, Seen};
use super::source::{Source, is_common};
use super::{Fault, faults};
use crate::agenda::Agenda;
use crate::{Error, refresh};

/// Loading takes no more than this part of the time, however often something changes.
const REST_PER_LOAD: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(10);

/// What the watches know, for the controller's threads. `mirror` is locked first.
pub(crate) struct Board {
    mirror: Mutex<Mirror>,
    has_news: Condvar,
    /// By scope, of the manifests in use.
    outcomes: Mutex<BTreeMap<String, Arc<Outcome>>>,
    /// The homes in which an object or a verdict has changed.
    pub(crate) untidy: Agenda<String>,
    /// The objects whose `refresh` annotation has not been answered.
    pub(crate) refreshes: Agenda<Key>,
}

impl Board {
    pub(crate) fn mirror(&self) -> MutexGuard<'_, Mirror> {
        self.mirror.lock()
    }

    pub(crate) fn outcome_at(&self, home: &str) -> Outcome {
        let scope = if is_common(home) { COMMON } else { home };
        let outcome = self.outcomes.lock().get(scope).cloned();
        Arc::unwrap_or_clone(outcome.unwrap_or_default())
    }
}

/// The watches end when it is dropped.
pub struct Following {
    cluster: Cluster,
    pub(crate) board: Arc<Board>,
    watches: BTreeMap<Source, Watch>,
    /// By scope, of the last load.
    outcomes: BTreeMap<String, Arc<Outcome>>,
    /// None before the first load.
    rests_until: Option<Instant>,
}

pub struct Reload {
    pub manifests: Manifests,
    /// The projects that may be different. The others are as they were.
    pub projects: BTreeSet<String>,
    /// Of all projects.
    pub faults: Vec<Fault>,
}

impl Following {
    pub(super) fn start(cluster: Cluster, mirror: Mirror) -> Result<Self, Error> {
        let mut following = Self {
            cluster,
            board: Arc::new(Board {
                mirror: Mutex::new(mirror),
                has_news: Condvar::new(),
                outcomes: Mutex::default(),
                untidy: Agenda::default(),
                refreshes: Agenda::default(),
            }),
            watches: BTreeMap::new(),
            outcomes: BTreeMap::new(),
            rests_until: None,
        };
        following.adjust_watches()?;
        Ok(following)
    }

    /// Whether it is time to [`load`](Self::load): something has changed, the changes have come to
    /// a pause, and no list is incomplete. The first time, that is once all has been listed.
    pub fn wait(&mut self, patience: Duration) -> Result<bool, Error> {
        let deadline = Instant::now() + patience;
        loop {
            self.adjust_watches()?;
            let (mut mirror, now) = (self.board.mirror(), Instant::now());
            if !mirror.wanted_sources().iter().eq(self.watches.keys()) {
                continue;
            }
            let can_be_loaded = mirror.can_be_loaded(now);
            let is_answered = |it: &Listing| *it != Listing::Unanswered;
            let due = match self.rests_until {
                Some(rested) => mirror.next_due().map(|it| it.max(rested)),
                None => (mirror.last_due()).filter(|_| mirror.listings.values().all(is_answered)),
            };
            let due = due.filter(|_| can_be_loaded);
            if due.is_some_and(|it| it <= now) {
                return Ok(true);
            }
            if now >= deadline {
                return Ok(false);
            }
            let pause = due.map_or(deadline, |it| it.min(deadline)) - now;
            self.board.has_news.wait_for(&mut mirror, pause);
        }
    }

    /// `in_use` are those of the last load, from which unchanged projects and the trust are taken.
    /// If the result cannot be put to use, call [`Self::start_over`].
    pub fn load(&mut self, in_use: &Manifests) -> Result<Reload, Error> {
        let (started, mut mirror) = (Instant::now(), self.board.mirror());
        let mut projects = mirror.take_due(started);
        match projects.remove(COMMON) {
            true => tracing::info!("loading the manifests of all projects"),
            false => (projects.iter()).for_each(|project| tracing::info!(project, "reloading")),
        }
        let batches = projects.iter().map(|it| (it.clone(), mirror.batch(it)));
        let (batches, common) = (batches.collect(), mirror.batch(COMMON));
        drop(mirror);

        let loaded = loading::load(common, batches, in_use);
        let rest = LONGEST_REST.min(started.elapsed() * REST_PER_LOAD);
        self.rests_until = Some(Instant::now() + rest);
        let loaded = loaded.inspect_err(|_| self.start_over())?;
        self.outcomes.extend(loaded.outcomes);
        (self.outcomes).retain(|_, it| !it.verdicts.is_empty());
        Ok(Reload {
            manifests: loaded.manifests,
            projects,
            faults: faults(&self.outcomes),
        })
    }

    /// Once the last load is in use, so that `Accepted` is never said too early.
    pub(crate) fn publish(&self) {
        self.board.outcomes.lock().clone_from(&self.outcomes);
        let homes = self.board.mirror().homes();
        homes.into_iter().for_each(|it| self.board.untidy.add(it));
    }

    /// Has the next load take nothing from the manifests in use.
    pub fn start_over(&self) {
        self.board.mirror().stir(COMMON);
    }

    fn adjust_watches(&mut self) -> Result<(), Error> {
        let mut mirror = self.board.mirror();
        let (wanted, interest) = (mirror.wanted_sources(), mirror.interest.clone());
        for (source, _) in self.watches.extract_if(.., |it, _| !wanted.contains(it)) {
            mirror.replace(&source, BTreeMap::new());
            mirror.listings.remove(&source);
        }
        let new = Vec::from_iter(
            wanted
                .into_iter()
                .filter(|it| !self.watches.contains_key(it)),
        );
        for source in &new {
            mirror.listings.insert(source.clone(), Listing::Unanswered);
        }
        drop(mirror);
        for source in new {
            let mut ear = Ear {
                board: Arc::clone(&self.board),
                source: source.clone(),
                is_controller: interest.is_controller,
                listed: BTreeMap::new(),
            };
            let watch = source.select(&self.cluster, &interest, |selection| {
                self.cluster.watch(selection, move |event| ear.hear(event))
            });
            self.watches.insert(source, watch?);
        }
        Ok(())
    }
}

/// Listens to one watch.
struct Ear {
    board: Arc<Board>,
    source: Source,
    is_controller: bool,
    /// A list counts only once it is complete.
    listed: BTreeMap<Key, Seen>,
}

impl Ear {
    fn hear(&mut self, event: Event) {
        match event {
            Event::ListBegun => self.listed.clear(),
            Event::Listed(object) => {
                let (key, seen) = self.read(object);
                self.listed.extend(seen.map(|it| (key, it)));
            }
            Event::ListEnded => {
                let all = std::mem::take(&mut self.listed);
                self.update(|mirror| {
                    mirror.set_listing(&self.source, Listing::Current);
                    mirror.replace(&self.source, all)
                });
            }
            Event::Changed(object) => {
                let (key, seen) = self.read(object);
                self.put(key, seen);
            }
            Event::Deleted(object) => self.put(Key::of(self.source.kind, &object), None),
            Event::Failed(error) => self.update(|mirror| {
                self.fail(&error, mirror);
                // The RoleBinding may be gone.
                Vec::from_iter(self.source.namespace.clone())
            }),
        }
    }

    fn read(&self, object: Value) -> (Key, Option<Seen>) {
        let key = Key::of(self.source.kind, &object);
        if self.is_controller && refresh::unanswered(key.kind, &object).is_some() {
            self.board.refreshes.add(key.clone());
        }
        (key, Seen::of(self.source.kind, object))
    }

    fn put(&self, key: Key, seen: Option<Seen>) {
        let (home, mut mirror) = (key.home.clone(), self.board.mirror());
        let is_news = mirror.listings.contains_key(&self.source) && mirror.put(key, seen);
        drop(mirror);
        if is_news {
            self.tell(vec![home]);
        }
    }

    /// A watch that has been dropped may still tell of one event.
    fn update(&self, change: impl FnOnce(&mut Mirror) -> Vec<String>) {
        let mut mirror = self.board.mirror();
        if mirror.listings.contains_key(&self.source) {
            let homes = change(&mut mirror);
            drop(mirror);
            self.tell(homes);
        }
    }

    fn tell(&self, homes: Vec<String>) {
        if self.is_controller {
            homes.into_iter().for_each(|it| self.board.untidy.add(it));
        }
        self.board.has_news.notify_all();
    }

    fn fail(&self, error: &towpath_cluster::Error, mirror: &mut Mirror) {
        let before = mirror.listings.get(&self.source).cloned();
        let is_forbidden = error.status() == Some(403);
        let listing = match &before {
            Some(Listing::Current | Listing::Stale { .. }) => Listing::Stale { is_forbidden },
            _ if is_forbidden => Listing::Forbidden(error.to_string()),
            _ => Listing::Failed(error.to_string()),
        };
        if before.as_ref() != Some(&listing) {
            let (kind, namespace) = (self.source.kind, &self.source.namespace);
            tracing::warn!(kind, namespace, %error, "cannot follow the manifests");
        }
        mirror.set_listing(&self.source, listing);
    }
}
