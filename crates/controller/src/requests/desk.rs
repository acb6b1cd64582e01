//! Hears of requests, and hands them to threads.
//!
//! A watch only tells what to look at. Each job reads its objects anew, and begins nothing without a
//! compare-and-swap, so a job too many does no harm.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use towpath_cluster::{Cluster, Event, Selection, Watch, json};
use towpath_engine::{Engine, Reconciler};
use towpath_model::API_VERSION;
use towpath_net::{Scope, redact};
use towpath_store::STORED_LABEL;

use super::queues::{Lane, Queue, Queues};
use super::request::{Request, asks_to_abort, is_held};
use super::{OPERATION, PROMOTION};
use crate::agenda::Agenda;
use crate::{Error, Term};

const HEARTBEAT: Duration = Duration::from_millis(500);
const RETRY: SignedDuration = SignedDuration::from_secs(2);
/// A Stage may move to this shard.
pub(super) const WHILE_ELSEWHERE: SignedDuration = SignedDuration::from_secs(10);
/// For what is applied together with a request, and has yet to be loaded.
pub(super) const GRACE: SignedDuration = SignedDuration::from_secs(15);

/// The threads for long work, for what must not wait for that, and for keeping objects up to date.
const CREWS: [usize; 3] = [16, 8, 2];

/// When a job is to be done again.
pub(super) type Again = Result<Option<SignedDuration>, Error>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Job {
    Serve(Queue),
    /// These by project and name.
    TendOperation(String, String),
    TendRequest(String, String),
    TendPromotion(String, String),
}

impl Job {
    fn project(&self) -> &str {
        match self {
            Self::Serve(queue) => &queue.project,
            Self::TendOperation(project, _)
            | Self::TendRequest(project, _)
            | Self::TendPromotion(project, _) => project,
        }
    }

    fn crew(&self) -> usize {
        match self {
            Self::Serve(queue) => match queue.lane {
                Lane::Promotions | Lane::Discovery | Lane::Moves => 0,
                _ => 1,
            },
            // It may have to wait for an abort.
            Self::TendPromotion(..) => 1,
            Self::TendOperation(..) | Self::TendRequest(..) => 2,
        }
    }
}

pub(crate) struct Desk {
    pub(super) cluster: Cluster,
    reconciler: Arc<Reconciler>,
    promotions: Mutex<Queues>,
    operations: Mutex<Queues>,
    agendas: [Agenda<Job>; CREWS.len()],
    /// The jobs under way, and whether each has been asked for again meanwhile.
    busy: Mutex<BTreeMap<Job, bool>>,
}

impl Desk {
    /// It is open until the term ends.
    pub(crate) fn open(
        term: &mut Term,
        cluster: Cluster,
        project: Option<&str>,
    ) -> Result<(), Error> {
        let desk = Arc::new(Self {
            cluster,
            reconciler: Arc::clone(&term.reconciler),
            promotions: Mutex::default(),
            operations: Mutex::default(),
            agendas: Default::default(),
            busy: Mutex::default(),
        });
        let watches = Arc::new(desk.watch(project)?);
        for (crew, size) in CREWS.into_iter().enumerate() {
            for _ in 0..size {
                let (desk, watches) = (Arc::clone(&desk), Arc::clone(&watches));
                term.repeat("requests", move || {
                    let _alive = &watches;
                    if let Some(job) = desk.agendas[crew].take(HEARTBEAT) {
                        desk.work_on(job);
                    }
                })?;
            }
        }
        Ok(())
    }

    fn watch(self: &Arc<Self>, project: Option<&str>) -> Result<[Watch; 3], Error> {
        let watch = |selection: Selection<'_>, hear: fn(&Self, Event)| {
            let desk = Arc::clone(self);
            self.cluster.watch(selection, move |event| match event {
                Event::Failed(error) => tracing::warn!(%error, "cannot watch for requests"),
                event => hear(&desk, event),
            })
        };
        let operations = self.cluster.kind(API_VERSION, OPERATION)?;
        let promotions = self.cluster.kind(API_VERSION, PROMOTION)?;
        let (promotions, not_stored) = (promotions.within(project), format!("!{STORED_LABEL}"));
        Ok([
            watch(operations.within(project), |desk, event| {
                desk.hear(
                    &desk.operations,
                    event,
                    Lane::of_operation,
                    Job::TendOperation,
                );
            })?,
            watch(promotions.labelled(&not_stored), |desk, event| {
                desk.hear(
                    &desk.promotions,
                    event,
                    |_| Lane::Promotions,
                    Job::TendRequest,
                );
            })?,
            watch(
                promotions.labelled(STORED_LABEL).only_metadata(),
                |desk, event| {
                    if let Event::Listed(it) | Event::Changed(it) = event
                        && (is_held(&it) || asks_to_abort(&it))
                    {
                        desk.add(about(&it, Job::TendPromotion));
                    }
                },
            )?,
        ])
    }

    fn hear(
        &self,
        queues: &Mutex<Queues>,
        event: Event,
        lane_of: fn(&Value) -> Lane,
        tend: fn(String, String) -> Job,
    ) {
        let mut queues = queues.lock();
        let stirred = match event {
            Event::Listed(object) | Event::Changed(object) => {
                self.add(about(&object, tend));
                match object["status"]["finishedAt"].is_null() {
                    true => vec![queues.insert(&object, lane_of(&object))],
                    false => Vec::from_iter(queues.remove(&object)),
                }
            }
            Event::Deleted(object) => Vec::from_iter(queues.remove(&object)),
            Event::ListEnded => Vec::from_iter(queues.end_list()),
            Event::ListBegun => return queues.begin_list(),
            Event::Failed(_) => return,
        };
        stirred.into_iter().for_each(|it| self.add(Job::Serve(it)));
    }

    pub(super) fn add(&self, job: Job) {
        self.agendas[job.crew()].add(job);
    }

    fn work_on(&self, job: Job) {
        let is_taken = *(self.busy.lock().entry(job.clone()))
            .and_modify(|it| *it = true)
            .or_default();
        if is_taken {
            return;
        }
        let _secrets = Scope::of(job.project()).enter();
        let again = self.attempt(&job).unwrap_or_else(|error| match error {
            Error::Cluster(it) if matches!(it.status(), Some(404 | 409)) => {
                Some(SignedDuration::from_millis(20))
            }
            error => {
                tracing::warn!(
                    ?job,
                    error = redact(&error.to_string()),
                    "cannot see to a request"
                );
                Some(RETRY)
            }
        });
        let is_wanted = self.busy.lock().remove(&job) == Some(true);
        if let Some(pause) = is_wanted.then_some(SignedDuration::ZERO).or(again) {
            self.agendas[job.crew()].add_after(pause.unsigned_abs(), job);
        }
    }

    fn attempt(&self, job: &Job) -> Again {
        let tend = |kind, project, name, tend: fn(&Self, Request<'_>) -> Again| {
            (self.read(kind, project, name)?).map_or(Ok(None), |it| tend(self, it))
        };
        match job {
            Job::Serve(queue) if queue.lane == Lane::Promotions => self.serve_promotions(queue),
            Job::Serve(queue) => self.serve_operations(queue),
            Job::TendOperation(project, name) => {
                tend(OPERATION, project, name, Self::tend_operation)
            }
            Job::TendRequest(project, name) => tend(PROMOTION, project, name, Self::tend_request),
            Job::TendPromotion(project, name) => {
                tend(PROMOTION, project, name, Self::tend_promotion)
            }
        }
    }

    pub(super) fn read(
        &self,
        kind: &str,
        project: &str,
        name: &str,
    ) -> Result<Option<Request<'_>>, Error> {
        let target = self.cluster.kind(API_VERSION, kind)?.object(project, name);
        Ok(Request::read(&self.cluster, target)?)
    }

    pub(super) fn queues(&self, kind: &str) -> MutexGuard<'_, Queues> {
        match kind {
            PROMOTION => self.promotions.lock(),
            _ => self.operations.lock(),
        }
    }

    /// Those that are unfinished when their turn to be read comes, the earliest first.
    pub(super) fn waiting_in<'a>(
        &'a self,
        kind: &'a str,
        queue: &'a Queue,
    ) -> impl Iterator<Item = Result<Request<'a>, Error>> {
        let known = self.queues(kind).waiting_in(queue);
        known.into_iter().filter_map(move |(name, uid)| {
            let is_meant = |it: &Request<'_>| {
                json::uid(&it.object) == uid
                    && !it.status.phase.is_finished()
                    && (kind == OPERATION || !it.metadata.labels.contains_key(STORED_LABEL))
            };
            let found = self.read(kind, &queue.project, &name);
            found.map(|it| it.filter(is_meant)).transpose()
        })
    }

    /// None if the request is another shard's. What names nothing known is the default shard's.
    pub(super) fn engine_for(&self, request: &Request<'_>) -> Option<Engine> {
        let (engine, spec) = (self.reconciler.engine(), &request.object["spec"]);
        let project = engine.manifests().projects.get(request.project());
        let shard = project.and_then(|project| match spec["stage"].as_str() {
            Some(stage) => project.stages.get(stage)?.shard(),
            None => project.warehouses.get(spec["warehouse"].as_str()?)?.shard(),
        });
        // What happens is logged as events, whoever has asked for it.
        engine.sees_to(shard).then(|| engine.observed(|_| {}))
    }
}

fn about(object: &Value, job: fn(String, String) -> Job) -> Job {
    job(json::namespace(object).into(), json::name(object).into())
}
