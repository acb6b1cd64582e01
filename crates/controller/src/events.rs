//! Kubernetes Events. They are a courtesy: none is waited for, and a flood is dropped.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;
use towpath_cluster::{Cluster, Error, json};
use towpath_engine::{Occurrence, Task, Work};
use towpath_model::API_VERSION;
use towpath_model::decide::fingerprint;

use crate::manifests::Key;
use crate::manifests::source::{FREIGHT, PIPELINE, PROJECT, STAGE, WAREHOUSE, api_version};

const REPORTER: &str = "towpath.dev/controller";
const BACKLOG: usize = 1000;
/// In bytes. The API server takes no more.
const LONGEST_NOTE: usize = 1024;
const LONGEST_STEM: usize = 200;

/// In one window a project gets so many Events of each type, and one for each failing object.
const WINDOW: Duration = Duration::from_mins(10);
const MOST_IN_WINDOW: usize = 300;

pub(crate) struct Notice {
    about: Key,
    reason: String,
    note: String,
    is_warning: bool,
    /// The kind and name of a second object, in the same namespace.
    related: Option<(&'static str, String)>,
    /// The same for the same news, whichever process tells it.
    id: String,
}

pub struct Events {
    queue: SyncSender<Notice>,
    window: Mutex<Window>,
}

struct Window {
    began: Instant,
    counts: HashMap<(String, bool), usize>,
    failing: HashSet<Work>,
}

impl Events {
    /// What is received has to be [`post`]ed.
    pub(crate) fn new() -> (Self, Receiver<Notice>) {
        let (queue, notices) = sync_channel(BACKLOG);
        let window = Mutex::new(Window::new());
        (Self { queue, window }, notices)
    }

    /// On its Stage, or else on the Warehouse of its Freight.
    pub fn occurred(&self, event: &Occurrence) {
        let freight = event.freight.as_ref();
        let about = match (&event.stage, freight) {
            (Some(stage), _) => Key::new(&event.project, STAGE, stage),
            (None, Some(it)) => Key::new(&event.project, WAREHOUSE, &it.spec.origin.name),
            (None, None) => return,
        };
        let promotion = (event.promotion.as_ref()).map(|it| ("Promotion", it.name.clone()));
        self.send(Notice {
            about,
            reason: event.kind.to_string(),
            note: match &*event.message {
                "" => event.title(),
                message => format!("{}: {message}", event.title()),
            },
            is_warning: event.is_bad_news(),
            related: promotion.or(freight.map(|it| (FREIGHT, it.name.clone()))),
            id: event.id.clone(),
        });
    }

    /// Work is tried again and again, often with a message that differs a little.
    pub fn work_failed(&self, work: &Work, trouble: &str) {
        let (kind, reason) = match work.task {
            Task::Poll | Task::Refresh => (WAREHOUSE, "DiscoveryFailed"),
            Task::Survey => (PIPELINE, "PreviewsFailed"),
            Task::Stage | Task::Resume | Task::Assess => (STAGE, "ReconcileFailed"),
            _ => return,
        };
        if self.window.lock().current().failing.insert(work.clone()) {
            let about = Key::new(&work.project, kind, &work.name);
            self.warn(about, reason, trouble, &Timestamp::now());
        }
    }

    /// `occasion` tells it from an earlier one with the same words.
    pub(crate) fn warn(
        &self,
        about: Key,
        reason: &str,
        note: &str,
        occasion: &impl serde::Serialize,
    ) {
        self.send(Notice {
            id: fingerprint(&(about.kind, reason, note, occasion)),
            about,
            reason: reason.to_owned(),
            note: note.to_owned(),
            is_warning: true,
            related: None,
        });
    }

    fn send(&self, notice: Notice) {
        let mut window = self.window.lock();
        let counts = &mut window.current().counts;
        let count = (counts.entry((notice.about.home.clone(), notice.is_warning))).or_default();
        *count += 1;
        if *count <= MOST_IN_WINDOW {
            self.queue.try_send(notice).ok();
        } else if *count == MOST_IN_WINDOW + 1 {
            let project = &notice.about.home;
            tracing::warn!(project, "too many Events; some will be only in this log");
        }
    }
}

impl Window {
    fn new() -> Self {
        Self {
            began: Instant::now(),
            counts: HashMap::new(),
            failing: HashSet::new(),
        }
    }

    fn current(&mut self) -> &mut Self {
        if self.began.elapsed() > WINDOW {
            *self = Self::new();
        }
        self
    }
}

pub(crate) fn post(cluster: &Cluster, notice: &Notice) -> Result<(), Error> {
    let (Notice { about, note, .. }, target) = (notice, notice.about.target(cluster)?);
    // `kubectl describe` finds an object's Events by its uid.
    let object = cluster.get(&target)?.unwrap_or_default();
    let namespace = match about.home.is_empty() || about.kind == PROJECT {
        true => "default",
        false => &about.home,
    };
    let stem = &about.name[..about.name.floor_char_boundary(LONGEST_STEM)];
    let id = fingerprint(&(&notice.id, json::uid(&object)));
    let name = format!("{}.{id}", stem.trim_end_matches(['-', '.']));
    let related = notice.related.as_ref().map(|(kind, name)| {
        json!({"apiVersion": API_VERSION, "kind": kind, "namespace": namespace, "name": name})
    });
    let event = json!({
        "metadata": {"name": name},
        "eventTime": format!("{:.6}", Timestamp::now()),
        "type": if notice.is_warning { "Warning" } else { "Normal" },
        "reason": notice.reason,
        "action": "Reconcile",
        "note": note[..note.floor_char_boundary(LONGEST_NOTE)],
        "regarding": {
            "apiVersion": api_version(about.kind),
            "kind": about.kind,
            "namespace": target.namespace,
            "name": about.name,
            "uid": json::uid(&object),
        },
        "related": related,
        "reportingController": REPORTER,
        "reportingInstance": std::env::var("HOSTNAME").unwrap_or_else(|_| "towpath".to_owned()),
    });
    let kind = cluster.kind("events.k8s.io/v1", "Event")?;
    match cluster.create(&kind.object(namespace, &name), &event) {
        Err(error) if error.status() != Some(409) => Err(error),
        _ => Ok(()),
    }
}
