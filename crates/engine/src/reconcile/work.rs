//! The pieces of work that a server does. Each reads the store, does what is due, waits for no
//! timer, and says what is to follow.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use towpath_model::decide::{self, Next, Snapshot};
use towpath_model::{
    Health, HealthState, Phase, Project, PromotionStatus, Stage, StageStatus, Warehouse,
};

use crate::run::has_work;
use crate::{Engine, Error, Haul, Patience, notify, waiting};

/// Catches whatever no event has told of.
const STOCKTAKING: Duration = Duration::from_mins(10);
/// For a Warehouse with no `interval`.
const DEFAULT_INTERVAL: Duration = Duration::from_mins(5);
/// While CI is at work on a commit, or a teardown is held up.
const WHILE_EXPECTING: Duration = Duration::from_secs(30);
const WHILE_CLAIMED: Duration = Duration::from_secs(2);
const COLLECTION: Duration = Duration::from_hours(1);
/// Where history or caches are not kept for their age, so that they do not pile up.
const EAGER_COLLECTION: Duration = Duration::from_mins(5);
const CACHE_COLLECTION: Duration = Duration::from_hours(24);
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Work {
    pub project: String,
    pub task: Task,
    /// Of the Warehouse, Pipeline or Stage; empty for work on a whole project.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Task {
    /// Prunes a project, and queues work for all that is in it.
    TakeStock,
    /// Refreshes a Warehouse if its interval has passed.
    Poll,
    Refresh,
    /// Looks for a Pipeline's new and ended previews.
    Survey,
    /// Verifies, rolls back and promotes, as far as any of that is due.
    Stage,
    /// Takes up a Stage's unfinished promotion.
    Resume,
    /// Assesses a Stage's health, and keeps its revision ConfigMap.
    Assess,
    /// Sends the notifications that wait for a channel or, with no name, finds such channels.
    Deliver,
    /// Deletes what is old and no longer needed: of a project or, with none, of the caches.
    Collect,
}

impl Work {
    pub fn new(project: &str, task: Task, name: &str) -> Self {
        Self {
            project: project.to_owned(),
            task,
            name: name.to_owned(),
        }
    }
}

/// What a piece of work leaves to do.
pub(super) struct Sequel<'a> {
    engine: &'a Engine,
    project: &'a str,
    pub(super) work: Vec<(Work, Timestamp)>,
    /// What went wrong, so that it is tried again.
    pub(super) trouble: Option<String>,
    pub(super) haul: Haul,
}

impl Sequel<'_> {
    fn at(&mut self, time: Timestamp, task: Task, name: &str) {
        self.work.push((Work::new(self.project, task, name), time));
    }

    fn after(&mut self, pause: Duration, task: Task, name: &str) {
        let time = self.engine.runtime.clock.now().checked_add(pause);
        self.at(time.unwrap_or(Timestamp::MAX), task, name);
    }

    fn now(&mut self, task: Task, name: &str) {
        self.after(Duration::ZERO, task, name);
    }

    fn note(&mut self, trouble: impl IntoIterator<Item = String>) {
        self.trouble = self.trouble.take().or(trouble.into_iter().next());
    }
}

impl Engine {
    pub(super) fn perform<'a>(&'a self, work: &'a Work) -> Sequel<'a> {
        let mut sequel = Sequel {
            engine: self,
            project: &work.project,
            work: Vec::new(),
            trouble: None,
            haul: Haul::default(),
        };
        if let Err(error) = self.attempt(work, &mut sequel) {
            sequel.trouble = Some(error.to_string());
        }
        sequel
    }

    /// Work for what has left the manifests, or is another shard's, is dropped.
    fn attempt(
        &self,
        Work {
            project,
            task,
            name,
        }: &Work,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        if *task == Task::Collect {
            return self.collect_for(project, sequel);
        }
        let Some(project) = self.runtime.manifests.projects.get(project) else {
            return Ok(());
        };
        let warehouse = (project.warehouses.get(name)).filter(|it| self.sees_to(it.shard()));
        let stage = (project.stages.get(name)).filter(|it| self.sees_to(it.shard()));
        match (task, warehouse, stage) {
            (Task::TakeStock, ..) => self.take_stock(project, sequel),
            (Task::Poll, Some(warehouse), _) => self.poll(project, warehouse, sequel),
            (Task::Refresh, Some(warehouse), _) => self.refresh_now(project, warehouse, sequel),
            (Task::Survey, ..) if project.preview_pattern(name).is_some() => {
                sequel.note(self.survey_pipeline(project, name)?.errors);
                Ok(())
            }
            (Task::Stage, _, Some(stage)) => self.look_after(project, stage, sequel),
            (Task::Resume, _, Some(stage)) => self.take_up(project, stage, sequel),
            (Task::Assess, _, Some(stage)) => self.check_on(project, stage, sequel),
            (Task::Deliver, ..) if self.sees_to(None) => self.send_mail(project, name, sequel),
            _ => Ok(()),
        }
    }

    fn take_stock(&self, project: &Project, sequel: &mut Sequel<'_>) -> Result<(), Error> {
        sequel.after(STOCKTAKING, Task::TakeStock, "");
        sequel.after(COLLECTION, Task::Collect, "");
        if self.sees_to(None) {
            self.prune(project)?;
        }
        self.stored::<StageStatus>(project.name()).scan(|stage| {
            if stage.status.current_promotion.is_some() {
                sequel.now(Task::Resume, stage.name());
            }
        })?;
        (project.warehouses.keys()).for_each(|name| sequel.now(Task::Poll, name));
        (project.stages.keys()).for_each(|name| sequel.now(Task::Stage, name));
        Ok(())
    }

    fn send_mail(
        &self,
        project: &Project,
        key: &str,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        if key.is_empty() {
            sequel.after(STOCKTAKING, Task::Deliver, "");
            (self.awaited_channels(project)?.iter()).for_each(|key| sequel.now(Task::Deliver, key));
        } else if let Some(time) = self.deliver(project, &notify::channel_with(key))? {
            sequel.at(time, Task::Deliver, key);
        }
        Ok(())
    }

    fn collect_for(&self, project: &str, sequel: &mut Sequel<'_>) -> Result<(), Error> {
        let Some(keep) = &self.retention else {
            return Ok(());
        };
        let (haul, pause) = match self.clone().within(project) {
            Ok(_) if !self.sees_to(None) => return Ok(()),
            Ok(engine) => (
                engine.collect(keep)?,
                keep.age.clamp(EAGER_COLLECTION, COLLECTION),
            ),
            Err(_) if project.is_empty() => (
                self.collect_caches(keep)?,
                keep.cache_age.clamp(EAGER_COLLECTION, CACHE_COLLECTION),
            ),
            Err(_) => return Ok(()),
        };
        sequel.after(pause, Task::Collect, "");
        sequel.haul = haul;
        Ok(())
    }

    fn poll(
        &self,
        project: &Project,
        warehouse: &Warehouse,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        let last = self.last_discovery(warehouse)?;
        match decide::next_discovery(warehouse, &last, Some(DEFAULT_INTERVAL)) {
            Some(due) if due > self.runtime.clock.now() => {
                sequel.at(due, Task::Poll, warehouse.name());
                Ok(())
            }
            _ => self.refresh_now(project, warehouse, sequel),
        }
    }

    fn refresh_now(
        &self,
        project: &Project,
        warehouse: &Warehouse,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        let name = warehouse.name();
        if project.previews.get(name).is_some_and(|it| !it.is_open()) {
            return Ok(());
        }
        if project.preview_pattern(name).is_some() {
            sequel.now(Task::Survey, name);
        }
        let refresh = self.refresh_warehouse(project, warehouse)?;
        if refresh.error.is_some() {
            sequel.note(refresh.error);
            return Ok(());
        }
        let interval = warehouse.spec.interval.as_deref().copied();
        let interval = interval.unwrap_or(DEFAULT_INTERVAL).max(SHORTEST_INTERVAL);
        match refresh.subscriptions.iter().all(|it| it.waiting.is_empty()) {
            true => sequel.after(interval, Task::Poll, name),
            false => sequel.after(interval.min(WHILE_EXPECTING), Task::Refresh, name),
        }
        sequel.note((self.keep_warehouse_revision(project, warehouse)?).and_then(|it| it.error));
        Ok(())
    }

    fn look_after(
        &self,
        project: &Project,
        stage: &Stage,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        let (name, preview) = (stage.name(), project.previews.get(stage.name()));
        if let Some(ended) = preview.filter(|it| !it.is_open()) {
            let survey = self.remove_preview(project, stage, ended)?;
            match survey.removed.is_empty() {
                true => sequel.after(WHILE_EXPECTING, Task::Stage, name),
                false => sequel.now(Task::Survey, &ended.pipeline),
            }
            sequel.note(survey.errors);
            return Ok(());
        }
        let glancing = self.glancing();
        let mut snapshot = glancing.snapshot_for(project, [stage])?;
        let is_promoting = |snapshot: &Snapshot<'_>| {
            (snapshot.status(name)).is_some_and(|it| it.current_promotion.is_some())
        };
        if !is_promoting(&snapshot) && has_work(&snapshot, stage) {
            self.move_on(project, stage, sequel)?;
            snapshot = glancing.snapshot_for(project, [stage])?;
        }
        let status = snapshot.status(name).cloned().unwrap_or_default();
        if let Some(current) = &status.current_promotion {
            let promotion = (self.stored::<PromotionStatus>(project.name())).get(&current.name)?;
            let steps = promotion.unwrap_or_default().status.steps;
            sequel.after(waiting::pause(&steps, snapshot.now), Task::Resume, name);
        } else if let Some(time) = decide::next_change(&snapshot, stage) {
            sequel.at(time, Task::Stage, name);
        }
        self.plan_assessment(stage, &status, sequel);
        if let Some(preview) = preview {
            sequel.note(self.comment_on_previews(project, &preview.pipeline)?.errors);
        }
        Ok(())
    }

    /// Starts at most one promotion, whose end is an event for this Stage.
    fn move_on(
        &self,
        project: &Project,
        stage: &Stage,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        self.advance_verification(project, stage, Patience::None)?;
        if self.auto_rollback(project.name(), stage.name())?.is_some() {
            return Ok(());
        }
        let glancing = self.glancing();
        let snapshot = glancing.snapshot_for(project, [stage])?;
        for request in &stage.spec.requested_freight {
            let Next::Due(freight) = decide::next(&snapshot, stage, request) else {
                continue;
            };
            let last = snapshot
                .status(stage.name())
                .and_then(|it| it.last_promotion.as_ref());
            if last.is_some_and(|it| it.phase != Phase::Succeeded)
                && let Some(time) = decide::retry_at(&self.history_of(stage)?, freight)
                && time > snapshot.now
            {
                sequel.at(time, Task::Stage, stage.name());
            } else if self
                .promote_if_due(project, stage, request, None, &[])?
                .is_some()
            {
                break;
            }
        }
        Ok(())
    }

    fn take_up(
        &self,
        project: &Project,
        stage: &Stage,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        if self.only_waits(project, stage)?.is_some() {
            sequel.now(Task::Stage, stage.name());
            return Ok(());
        }
        let Some(claimed) = self.try_claim(project, stage)? else {
            // Its holder may have looked just before what this was woken for.
            if self.stage_status(stage)?.current_promotion.is_some() {
                sequel.after(WHILE_CLAIMED, Task::Resume, stage.name());
            }
            return Ok(());
        };
        (claimed.unfinished()?.map(|it| claimed.resume(it))).transpose()?;
        // It sets the time of the next look, if one is needed.
        sequel.now(Task::Stage, stage.name());
        Ok(())
    }

    fn check_on(
        &self,
        project: &Project,
        stage: &Stage,
        sequel: &mut Sequel<'_>,
    ) -> Result<(), Error> {
        self.await_health(project, stage, Patience::None)?;
        self.plan_assessment(stage, &self.stage_status(stage)?, sequel);
        sequel.note((self.keep_stage_revision(project, stage)?).and_then(|it| it.error));
        Ok(())
    }

    fn plan_assessment(&self, stage: &Stage, status: &StageStatus, sequel: &mut Sequel<'_>) {
        if let Some(health) = status.health.as_ref().filter(|it| !it.checks.is_empty()) {
            // Where a check that finds no change is not stored, the last may have been just now.
            let now = self.writes_are_dear().then(|| self.runtime.clock.now());
            let last = health.checked_at.map(|at| now.unwrap_or(at));
            let time = last.and_then(|at| at.checked_add(health_interval(health, at)).ok());
            sequel.at(
                time.unwrap_or(health.promoted_at),
                Task::Assess,
                stage.name(),
            );
        } else if stage.spec.revision_config_map.is_some() {
            sequel.after(DEFAULT_INTERVAL, Task::Assess, stage.name());
        }
    }
}

/// A rollout is followed closely, and what has settled from afar.
fn health_interval(health: &Health, now: Timestamp) -> Duration {
    let is_recent = now.duration_since(health.promoted_at) < SignedDuration::from_mins(5);
    Duration::from_secs(match health.status {
        HealthState::Healthy => 120,
        _ if is_recent => 2,
        _ => 30,
    })
}
