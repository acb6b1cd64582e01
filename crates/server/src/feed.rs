//! What is happening now, for the log and for whoever follows the event stream.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, thread};

use jiff::Timestamp;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::{broadcast, watch};
use towpath_engine::{Event, Listener, Task, Work};
use towpath_model::{STAGE_LABEL, StageStatus, WAREHOUSE_LABEL};
use towpath_steps::{Event as StepEvent, Writes};
use towpath_store::{Change, Stored};

use crate::SYSTEM_PROJECT;
use crate::web::Transcripts;

/// A follower that falls further behind is told to read everything again.
const BACKLOG: usize = 1024;
const LONGEST_TEXT: usize = 4 << 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum News {
    /// An object has been created or updated.
    Changed {
        project: String,
        kind: String,
        name: String,
        /// The Stage itself, or that which a promotion or an action belongs to.
        stage: Option<String>,
        /// The Warehouse that Freight comes from.
        #[serde(skip_serializing_if = "Option::is_none")]
        warehouse: Option<String>,
    },
    /// Anything may have changed.
    Renewed,
    /// A step has begun or ended, or has printed a line.
    Step {
        project: String,
        stage: String,
        /// Its alias.
        step: String,
        /// That of the step, or `Logged` for a line.
        status: String,
        text: String,
    },
}

impl News {
    /// Its project, and its Stage if it has one. None if it is for everyone.
    pub(crate) fn subject(&self) -> Option<(&str, Option<&str>)> {
        match self {
            Self::Changed { project, stage, .. } => Some((project, stage.as_deref())),
            Self::Step { project, stage, .. } => Some((project, Some(stage))),
            Self::Renewed => None,
        }
    }
}

/// How much news there has been, and since which start of the server.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    start: i64,
    pub(crate) count: u64,
}

impl fmt::Display for Bookmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.start, self.count)
    }
}

pub(crate) struct Following {
    /// Just before the first of `missed`, or else of `live`.
    pub(crate) at: Bookmark,
    /// None if that is no longer known.
    pub(crate) missed: Option<Vec<Arc<News>>>,
    pub(crate) live: broadcast::Receiver<Arc<News>>,
}

pub(crate) struct Feed {
    live: broadcast::Sender<Arc<News>>,
    /// For followers that reconnect. It is held while publishing, so that both agree on the order.
    recent: Mutex<(Bookmark, VecDeque<Arc<News>>)>,
    is_closed: watch::Sender<bool>,
    pub(crate) transcripts: Transcripts,
}

impl Feed {
    pub(crate) fn new() -> Self {
        let start = Timestamp::now().as_microsecond();
        Self {
            live: broadcast::Sender::new(BACKLOG),
            recent: Mutex::new((Bookmark { start, count: 0 }, VecDeque::new())),
            is_closed: watch::Sender::new(false),
            transcripts: Transcripts::default(),
        }
    }

    /// From a bookmark as it was printed, or else from now.
    pub(crate) fn follow_from(&self, bookmark: Option<&str>) -> Following {
        let (now, recent) = &*self.recent.lock();
        let since = |bookmark: &str| {
            let count = bookmark.strip_prefix(&format!("{}-", now.start))?;
            let behind = now.count.checked_sub(count.parse().ok()?)?;
            let first = recent.len().checked_sub(behind.try_into().ok()?)?;
            Some(Vec::from_iter(recent.range(first..).cloned()))
        };
        let missed = bookmark.map_or(Some(Vec::new()), since);
        let count = now.count - missed.as_ref().map_or(0, Vec::len) as u64;
        Following {
            at: Bookmark { count, ..*now },
            missed,
            live: self.live.subscribe(),
        }
    }

    pub(crate) fn publish(&self, news: News) {
        let (now, recent) = &mut *self.recent.lock();
        let news = Arc::new(news);
        if recent.len() == BACKLOG {
            recent.pop_front();
        }
        recent.push_back(Arc::clone(&news));
        now.count += 1;
        self.live.send(news).ok();
    }

    /// Ends the replies that only wait for news, which would keep the server from stopping.
    pub(crate) fn close(&self) {
        self.is_closed.send_replace(true);
    }

    pub(crate) async fn closed(&self) {
        (self.is_closed.subscribe().wait_for(|it| *it).await).ok();
    }

    /// Tells of the steps of one operation. Those of a plan are not news.
    pub(crate) fn narrator(self: Arc<Self>, project: String) -> impl Fn(Event<'_>) + Send + Sync {
        // Previews are promoted side by side.
        let stages = Mutex::new(HashMap::new());
        move |event| {
            let mut stages = stages.lock();
            let running = stages.entry(thread::current().id()).or_insert(None);
            match event {
                Event::Running { stage, writes, .. } => {
                    *running = (writes == Writes::Perform).then(|| stage.to_owned());
                    self.transcripts.hear(&project, stage, event);
                }
                Event::Verifying(report) => *running = Some(report.stage.clone()),
                _ => (running.iter()).for_each(|stage| self.tell(&project, stage, event)),
            }
        }
    }

    fn tell(&self, project: &str, stage: &str, event: Event<'_>) {
        self.transcripts.hear(project, stage, event);
        let (step, status, text) = match event {
            Event::Step(StepEvent::Started(step)) => (&step.alias, "Running".to_owned(), ""),
            Event::Step(StepEvent::Finished(step) | StepEvent::Retrying(step)) => {
                (&step.alias, step.status.to_string(), &*step.message)
            }
            Event::Step(StepEvent::Logged { step, line }) => {
                (&step.alias, "Logged".to_owned(), line)
            }
            _ => return,
        };
        let text = towpath_net::redact(text);
        self.publish(News::Step {
            project: project.to_owned(),
            stage: stage.to_owned(),
            step: step.clone(),
            status,
            text: text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned(),
        });
    }
}

impl Listener for Feed {
    fn changed(&self, Change { kind, metadata }: &Change) {
        if metadata.namespace != SYSTEM_PROJECT {
            self.publish(News::Changed {
                project: metadata.namespace.clone(),
                kind: kind.clone(),
                name: metadata.name.clone(),
                warehouse: metadata.labels.get(WAREHOUSE_LABEL).cloned(),
                stage: match kind.as_str() {
                    StageStatus::KIND => Some(metadata.name.clone()),
                    _ => metadata.labels.get(STAGE_LABEL).cloned(),
                },
            });
        }
    }

    fn renewed(&self) {
        self.publish(News::Renewed);
    }

    fn progress(&self, work: &Work, event: Event<'_>) {
        if matches!(work.task, Task::Stage | Task::Resume) {
            self.tell(&work.project, &work.name, event);
        }
    }

    fn finished(&self, _: &Work, _: Duration, _: Option<&str>) {}

    fn lost_store(&self, _: &towpath_engine::Error) {}
}
