//! The latest changes, from one watch of metadata for each home.
//!
//! Whenever something may have been missed, the ring is emptied and starts a new epoch, in which no
//! earlier bookmark is valid.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use towpath_cluster::{Error as ClusterError, Event, Watch, json};

use super::chunks::CHUNK_LABEL;
use super::home::Home;
use super::kept::{Head, STORED_LABEL};
use super::transfer::IMPORT_MARK;
use super::{Installation, KubernetesStore, names};
use crate::{Bookmark, Change, Changes, Error};

const CAPACITY: usize = 4096;
/// Not the caller's patience: no bookmark can be given before the watches have begun.
const LISTING_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Feed {
    shared: Arc<Shared>,
    _watches: Vec<Watch>,
}

#[derive(Default)]
struct Shared {
    ring: Mutex<Ring>,
    moved: Condvar,
}

#[derive(Default)]
struct Ring {
    epoch: String,
    changes: VecDeque<Change>,
    /// How many changes this epoch has had.
    count: usize,
    watches: [Standing; Home::ALL.len()],
}

#[derive(Default)]
enum Standing {
    #[default]
    Listing,
    Following,
    Failed(Arc<ClusterError>),
}

impl Feed {
    pub(super) fn start(store: &KubernetesStore) -> Result<Self, Error> {
        let shared = Arc::<Shared>::default();
        let watch = |home: Home| {
            let labels = match home {
                Home::Record => format!("!{CHUNK_LABEL}"),
                Home::Freight | Home::Promotion => STORED_LABEL.to_owned(),
                Home::Pipeline | Home::Stage | Home::Warehouse => String::new(),
            };
            let selection = store.kind(home).within(store.only_namespace()?);
            let (shared, installation) = (Arc::clone(&shared), store.installation.clone());
            let horizon = Arc::clone(&store.horizon);
            let tell = move |event| {
                if let Event::Listed(it) | Event::Changed(it) | Event::Deleted(it) = &event {
                    horizon.note(home, it);
                }
                shared.ring.lock().take_in(&installation, home, event);
                shared.moved.notify_all();
            };
            let watch = (store.cluster).watch(selection.labelled(&labels).only_metadata(), tell);
            watch.map_err(|it| store.unavailable(it))
        };
        let _watches = Home::ALL.into_iter().map(watch).collect::<Result<_, _>>()?;
        Ok(Self { shared, _watches })
    }

    pub(super) fn changes(
        &self,
        since: Option<&Bookmark>,
        patience: Duration,
    ) -> Result<Changes, Arc<ClusterError>> {
        let is_quiet = |it: &mut Ring| it.is_following() && Some(&it.bookmark()) == since;
        let is_listing = |it: &mut Ring| !it.is_following() && it.failure().is_none();
        let (mut ring, moved) = (self.shared.ring.lock(), &self.shared.moved);
        moved.wait_while_for(&mut ring, is_quiet, patience);
        moved.wait_while_for(&mut ring, is_listing, LISTING_TIMEOUT);
        if !ring.is_following() {
            let slow = || ClusterError::NotYet("its objects are still being listed".to_owned());
            return Err(ring.failure().unwrap_or_else(|| slow().into()));
        }
        Ok(match since.and_then(|it| ring.since(it)) {
            Some(changes) => Changes::Since(changes, ring.bookmark()),
            None => Changes::Relist(ring.bookmark()),
        })
    }
}

impl Ring {
    fn take_in(&mut self, installation: &Installation, home: Home, event: Event) {
        let standing = &mut self.watches[home as usize];
        match event {
            Event::ListBegun if matches!(standing, Standing::Following) => {
                *standing = Standing::Listing;
            }
            Event::ListEnded => {
                *standing = Standing::Following;
                self.forget();
            }
            Event::Failed(error) => *standing = Standing::Failed(error.into()),
            Event::Deleted(object)
                if home == Home::Record && json::name(&object) == IMPORT_MARK =>
            {
                self.forget();
            }
            Event::Changed(object) => {
                let project = installation.project_in(json::namespace(&object));
                // Of a later format it is the next read that tells.
                if let Some(Ok(Some(head))) = project.map(|it| Head::of(home, it, &object)) {
                    self.push(head);
                }
            }
            Event::ListBegun | Event::Listed(_) | Event::Deleted(_) => {}
        }
    }

    fn push(&mut self, head: Head) {
        if self.changes.len() == CAPACITY {
            self.changes.pop_front();
        }
        self.count += 1;
        self.changes.push_back(Change {
            kind: head.kind.clone(),
            metadata: head.into_metadata(),
        });
    }

    fn forget(&mut self) {
        (self.epoch, self.count) = (names::token(), 0);
        self.changes.clear();
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark(format!("{}:{}", self.epoch, self.count))
    }

    /// The last of each object's. None if they are not all known.
    fn since(&self, bookmark: &Bookmark) -> Option<Vec<Change>> {
        let (_, seen) = (bookmark.0.split_once(':')).filter(|it| it.0 == self.epoch)?;
        let unseen = self.count.checked_sub(seen.parse().ok()?)?;
        let unseen = self
            .changes
            .range(self.changes.len().checked_sub(unseen)?..);
        let mut told = HashSet::new();
        let latest = (unseen.rev())
            .filter(|it| told.insert((&it.kind, &it.metadata.namespace, &it.metadata.name)));
        let mut changes: Vec<_> = latest.cloned().collect();
        changes.reverse();
        Some(changes)
    }

    fn is_following(&self) -> bool {
        (self.watches.iter()).all(|it| matches!(it, Standing::Following))
    }

    fn failure(&self) -> Option<Arc<ClusterError>> {
        self.watches.iter().find_map(|standing| match standing {
            Standing::Failed(error) => Some(Arc::clone(error)),
            _ => None,
        })
    }
}
