//! Hears the reconciler, and writes the log and the metrics.
//!
//! Events are read back from the store's changes. So each counts once, whether a worker, a request
//! or a command on the same state has caused it.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use towpath_engine::{
    Attempt, Engine, Error, Event, Fate, Listener, Occurrence, Reconciler, Task, Work,
};
use towpath_model::{EventType, StageStatus, Trigger};
use towpath_net::Scope;
use towpath_store::{Change, Stored};

use super::both::Both;
use super::deployments::Deployments;
use super::doubts::Doubts;
use super::metrics::{Metrics, channel_name};
use super::series::Series;

/// How long an event is remembered. An older one is taken to have been seen.
const MEMORY: SignedDuration = SignedDuration::from_mins(15);

type Hearer = Box<dyn Fn(&Occurrence) + Send + Sync>;

pub(crate) struct Recorder {
    pub(super) metrics: Arc<Metrics>,
    reconciler: OnceLock<Weak<Reconciler>>,
    /// Hears each event once.
    next: OnceLock<Hearer>,
    /// How many Stages may have series of their own.
    stage_limit: usize,
    started_at: Timestamp,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    series: Series,
    doubts: Doubts,
    /// The times and ids of events.
    seen: BTreeSet<(Timestamp, String)>,
}

impl Recorder {
    pub(crate) fn new(stage_limit: usize) -> Self {
        Self {
            metrics: Arc::new(Metrics::new()),
            reconciler: OnceLock::new(),
            next: OnceLock::new(),
            stage_limit,
            started_at: Timestamp::now(),
            memory: Mutex::default(),
        }
    }

    /// Starts a reconciler that both this and `other` hear.
    pub(crate) fn start(
        self: &Arc<Self>,
        engine: Engine,
        workers: usize,
        other: Arc<dyn Listener>,
    ) -> std::io::Result<Arc<Reconciler>> {
        let reconciler = Reconciler::start(engine, workers, Arc::new(Both([other, self.clone()])))?;
        self.reconciler.get_or_init(|| Arc::downgrade(&reconciler));
        Ok(reconciler)
    }

    pub(crate) fn pass_on(&self, hear: impl Fn(&Occurrence) + Send + Sync + 'static) {
        self.next.set(Box::new(hear)).ok();
    }

    /// None before it has been started.
    pub(crate) fn reconciler(&self) -> Option<Arc<Reconciler>> {
        self.reconciler.get()?.upgrade()
    }

    pub(crate) fn count_faults_in_cluster(&self, count: usize) {
        (self.metrics.manifest_faults.of(["cluster"])).set(count.try_into().unwrap_or(i64::MAX));
    }

    /// The metrics of all projects.
    pub(crate) fn page_for_anyone(&self) -> Result<impl IntoResponse + use<>, std::fmt::Error> {
        (self.metrics).set_load(self.reconciler().map(|it| it.load()).unwrap_or_default());
        let text = self.metrics.text(None)?;
        Ok(([(CONTENT_TYPE, super::OPEN_METRICS)], text))
    }

    /// The reconciler's threads may get here before [`Self::start`] has returned.
    fn engine(&self) -> Option<Engine> {
        Some(self.reconciler.wait().upgrade()?.engine())
    }

    fn take_in(&self, engine: &Engine, change: &Change) -> Result<(), Error> {
        let (project, name) = (&*change.metadata.namespace, &*change.metadata.name);
        let since = (Timestamp::now().checked_sub(MEMORY)).unwrap_or(self.started_at);
        let (since, store) = (since.max(self.started_at), engine.store());
        let deployments = |stage| Deployments {
            store: &*store,
            project,
            stage,
        };
        let Memory { series, seen, .. } = &mut *self.memory.lock();
        *seen = seen.split_off(&(since, String::new()));

        let events = engine.occurrences(change, since)?;
        for event in events
            .iter()
            .filter(|it| seen.insert((it.time, it.id.clone())))
        {
            log(event);
            self.count(event);
            self.next.get().inspect(|hear| hear(event));
            if event.kind == EventType::PromotionSucceeded
                && let Some(stage) = &event.stage
                && let Some(labels) = series.of(project, stage)
            {
                self.metrics.deployments.of(labels).inc();
                if let Some(seconds) = deployments(stage).lead_time(event)? {
                    self.metrics.lead_time_seconds.of(labels).observe(seconds);
                }
            }
        }
        if change.kind == StageStatus::KIND
            && let Some(labels) = series.of(project, name)
        {
            let news = deployments(name).review(since)?;
            (self.metrics.failed_deployments.of(labels)).inc_by(news.failed_deployments);
            if news.has_begun_to_fail {
                tracing::warn!(project, stage = name, "the Stage has failed");
            }
            if let Some(seconds) = news.restored_after {
                tracing::info!(project, stage = name, seconds, "the Stage is restored");
                self.metrics
                    .time_to_restore_seconds
                    .of(labels)
                    .observe(seconds);
            }
        }
        Ok(())
    }

    fn count(&self, event: &Occurrence) {
        use EventType as Is;
        let (metrics, project) = (&self.metrics, &*event.project);
        let outcome = match event.kind {
            Is::FreightCreated => {
                metrics.new_freight.of([project]).inc();
                return;
            }
            Is::PromotionSucceeded | Is::PromotionRolledBack => "succeeded",
            Is::FreightVerificationSucceeded => "succeeded",
            Is::PromotionFailed | Is::FreightVerificationFailed => "failed",
            Is::PromotionErrored | Is::FreightVerificationErrored => "errored",
            Is::PromotionAborted | Is::FreightVerificationAborted => "aborted",
            Is::FreightVerificationInconclusive => "inconclusive",
            _ => return,
        };
        match trigger(event) {
            Some(trigger) => metrics.promotions.of([project, trigger, outcome]).inc(),
            None => metrics.verifications.of([project, outcome]).inc(),
        };
    }

    fn attempted(&self, project: &str, attempt: &Attempt<'_>) {
        let (channel, router) = (&*channel_name(attempt.channel), attempt.router);
        let (event, id) = (attempt.event.kind.to_string(), &attempt.event.id);
        let outcome = match &attempt.fate {
            Fate::Delivered => {
                tracing::info!(project, channel, router, event, id, "notified");
                "delivered"
            }
            Fate::Postponed {
                cause: error,
                until,
            } => {
                let until = format!("{until:.0}");
                tracing::warn!(
                    project,
                    channel,
                    router,
                    event,
                    id,
                    error,
                    until,
                    "notification postponed"
                );
                "postponed"
            }
            Fate::Dropped { cause: error } => {
                tracing::error!(
                    project,
                    channel,
                    router,
                    event,
                    id,
                    error,
                    "notification dropped"
                );
                "dropped"
            }
        };
        (self
            .metrics
            .notification_attempts
            .of([project, channel, outcome]))
        .inc();
        (self.metrics.notifications_waiting.of([project, channel]))
            .set(attempt.backlog.try_into().unwrap_or(i64::MAX));
    }
}

fn trigger(event: &Occurrence) -> Option<&'static str> {
    let promotion = event.promotion.as_ref()?;
    Some(match promotion.trigger {
        _ if promotion.rollback => "rollback",
        Trigger::Auto => "auto",
        Trigger::Teardown => "teardown",
        Trigger::Manual | Trigger::Adopt => "manual",
    })
}

fn log(event: &Occurrence) {
    macro_rules! at {
        ($level:ident) => {
            tracing::$level!(
                event = %event.kind,
                id = event.id,
                project = event.project,
                stage = event.stage,
                actor = event.actor,
                trigger = trigger(event),
                promotion = event.promotion.as_ref().map(|it| &it.name),
                freight = event.freight.as_ref().map(|it| &it.spec.alias),
                detail = Some(&event.message).filter(|it| !it.is_empty()),
                "{}",
                event.title()
            )
        };
    }
    match event.is_bad_news() {
        true => at!(warn),
        false => at!(info),
    }
}

impl Listener for Recorder {
    fn changed(&self, change: &Change) {
        let (project, name) = (&change.metadata.namespace, &change.metadata.name);
        let _secrets = Scope::of(project).enter();
        if let Some(Err(error)) = self.engine().map(|engine| self.take_in(&engine, change)) {
            tracing::error!(project, kind = change.kind, name, %error, "cannot count a change");
        }
    }

    fn renewed(&self) {
        if let Some(engine) = self.engine() {
            let Memory { series, doubts, .. } = &mut *self.memory.lock();
            doubts.review(&engine);
            *series = Series::new(engine.manifests(), self.stage_limit);
            self.metrics.declare(engine.manifests(), series);
        }
    }

    fn progress(&self, work: &Work, event: Event<'_>) {
        if let Event::Attempted(attempt) = event {
            self.attempted(&work.project, attempt);
        }
    }

    fn finished(&self, work: &Work, took: Duration, trouble: Option<&str>) {
        let (project, task) = (&*work.project, &*format!("{:?}", work.task));
        let seconds = took.as_secs_f64();
        tracing::debug!(project, task, name = work.name, seconds, "work ended");
        self.metrics
            .work_duration_seconds
            .of([task])
            .observe(seconds);
        if let Some(error) = trouble {
            let name = &work.name;
            tracing::warn!(
                project,
                task,
                name,
                error,
                "work failed, and will be tried again"
            );
            self.metrics.work_errors.of([project, task]).inc();
            if matches!(work.task, Task::Poll | Task::Refresh) {
                self.metrics.discovery_errors.of([project]).inc();
            }
        }
    }

    fn collected(&self, work: &Work, haul: &towpath_engine::Haul) {
        let project = Some(&work.project).filter(|it| !it.is_empty());
        tracing::info!(
            project,
            freight = haul.freight,
            promotions = haul.promotions,
            actions = haul.actions,
            logs = haul.logs,
            previews = haul.previews,
            mirrors = haul.mirrors,
            trimmed_mirrors = haul.trimmed_mirrors,
            registry_files = haul.registry_files,
            "collected"
        );
    }

    fn lost_store(&self, error: &Error) {
        tracing::error!(%error, "cannot read the state");
    }
}
