//! One pass over the steps, from the first to wherever it ends.

use std::time::{Duration, Instant};

use towpath_expr::Value;
use towpath_git::ObjectId;
use towpath_model::data::Data;
use towpath_model::{Phase, PromotionStatus, Step, StepRecord, StepStatus};
use towpath_net::redact;

use super::outputs::Outputs;
use super::preflight;
use super::scope::Scope;
use crate::builtin::Catalog;
use crate::context::Context;
use crate::definition::{Definition, Effects};
use crate::job::{Event, Job, Writes};
use crate::outcome::{Cause, Done, Halt, Outcome};
use crate::outside::{PlannedPush, Reader, Tips, Writer};
use crate::workspace::{Origin, Workspace};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub(super) enum Ending {
    Completed,
    Waiting(String),
    Refused(String),
    Replay {
        checkout: Origin,
        branch: String,
        tip: ObjectId,
    },
}

pub(super) struct Pass<'a> {
    job: &'a Job<'a>,
    workspace: Workspace,
    progress: &'a mut PromotionStatus,
    tips: &'a mut Tips,
    planned: &'a mut Vec<PlannedPush>,
    outputs: Outputs,
    /// A plan had to leave out a step that may change files, so the files are no longer known.
    has_lost_track: bool,
    /// The step that decides the promotion's fate, and whether its cause lay outside.
    first_failure: Option<(usize, Cause)>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        workspace: Workspace,
        progress: &'a mut PromotionStatus,
        tips: &'a mut Tips,
        planned: &'a mut Vec<PlannedPush>,
    ) -> Self {
        let outputs = Outputs::default();
        Self {
            job,
            workspace,
            progress,
            tips,
            planned,
            outputs,
            has_lost_track: false,
            first_failure: None,
        }
    }

    pub(super) fn run(&mut self) -> Ending {
        for (position, step) in self.job.spec.steps.iter().enumerate() {
            if let Err(ending) = self.step(position, step) {
                return ending;
            }
        }
        Ending::Completed
    }

    /// Writes the promotion's phase, message and outputs.
    pub(super) fn finish(self, ending: Ending) -> Workspace {
        let (phase, message, cause) = match (ending, self.first_failure) {
            (Ending::Completed, None) => (
                Phase::Succeeded,
                self.loose_ends().unwrap_or_default(),
                Cause::Inside,
            ),
            (Ending::Completed, Some((position, cause))) => {
                let record = &self.progress.steps[position];
                let phase = if record.status == StepStatus::Failed {
                    Phase::Failed
                } else {
                    Phase::Errored
                };
                (
                    phase,
                    blame(&self.job.spec.steps[position], &record.message),
                    cause,
                )
            }
            (Ending::Waiting(message), _) => (Phase::Running, message, Cause::Inside),
            (Ending::Refused(message), _) => (Phase::Failed, message, Cause::Outside),
            (Ending::Replay { branch, .. }, _) => (
                Phase::Errored,
                format!("{branch} keeps moving"),
                Cause::Outside,
            ),
        };
        self.progress.retryable = cause == Cause::Outside && !self.progress.may_have_written();
        self.progress.phase = phase;
        self.progress.message = redact(&message);
        self.progress.finished_at = (phase != Phase::Running).then(|| self.job.clock.now());
        self.progress.outputs = self.outputs.to_record();
        self.workspace
    }

    /// Why a promotion that pushed nothing may still not have been meant to change nothing.
    fn loose_ends(&self) -> Option<String> {
        if self.job.metadata.name.is_empty()
            || self.has_lost_track
            || self.progress.may_have_written()
        {
            return None;
        }
        // Beside a checkout that is committed, changing one that is not is how rendering works.
        let commits = self
            .progress
            .steps
            .iter()
            .any(|step| step.uses == "git-commit" && step.started_at.is_some());
        self.workspace.checkouts().iter().find_map(|checkout| {
            let is_changed =
                || self.workspace.stage(checkout).ok() != checkout.tree_of(checkout.head).ok();
            let place = &checkout.origin.place;
            if checkout.head != checkout.base {
                return Some(format!("the commits in {place} were not pushed"));
            }
            (!commits && is_changed()).then(|| format!("the changes in {place} were not committed"))
        })
    }

    fn step(&mut self, position: usize, step: &Step) -> Result<(), Ending> {
        let earlier = self.progress.steps[position].status;
        let later_wrote = self.progress.steps[position + 1..]
            .iter()
            .any(StepRecord::may_have_written);
        let result = match earlier {
            // What was pushed was made without this step, so the rebuild goes without it too.
            _ if earlier.is_failure() && later_wrote => {
                self.note_failure(position, step, Cause::Inside);
                return Ok(());
            }
            _ => self.evaluate_and_run(position, step),
        };

        let is_unsettled = self.progress.steps[position].may_have_written();
        let (status, message) = match result {
            Ok(done) => done,
            Err(Halt::Replay {
                checkout,
                branch,
                tip,
            }) => {
                return Err(Ending::Replay {
                    checkout,
                    branch,
                    tip,
                });
            }
            Err(Halt::Refused(message)) if !is_unsettled => {
                self.conclude(position, StepStatus::Failed, "refused");
                return Err(Ending::Refused(message));
            }
            // Failing now could put on record as failed a promotion whose commit has landed.
            Err(Halt::Failed(message) | Halt::Errored(_, message) | Halt::Refused(message))
                if is_unsettled || later_wrote =>
            {
                self.progress.steps[position].status = earlier;
                return Err(Ending::Waiting(blame(step, &message)));
            }
            Err(Halt::Waiting(message) | Halt::Refused(message)) => {
                return Err(Ending::Waiting(blame(step, &message)));
            }
            Err(Halt::Failed(message)) => {
                self.note_failure(position, step, Cause::Inside);
                (StepStatus::Failed, message)
            }
            Err(Halt::Errored(cause, message)) => {
                self.note_failure(position, step, cause);
                (StepStatus::Errored, message)
            }
        };
        self.conclude(position, status, &message);
        Ok(())
    }

    fn note_failure(&mut self, position: usize, step: &Step, cause: Cause) {
        if !step.continue_on_error {
            self.first_failure.get_or_insert((position, cause));
        }
    }

    fn conclude(&mut self, position: usize, status: StepStatus, message: &str) {
        let record = &mut self.progress.steps[position];
        record.status = status;
        record.message = redact(message);
        record.finished_at = Some(self.job.clock.now());
        (self.job.observe)(Event::Finished(record));
    }

    fn scope<'s>(&'s self, position: usize, step: &'s Step) -> Scope<'s> {
        Scope::new(
            self.job,
            step,
            &self.progress.steps[..position],
            &self.outputs,
        )
    }

    fn evaluate_and_run(
        &mut self,
        position: usize,
        step: &Step,
    ) -> Result<(StepStatus, String), Halt> {
        if self
            .job
            .spec
            .skip_steps
            .iter()
            .any(|name| step.answers_to(name))
        {
            return Ok((StepStatus::Skipped, "left out with --skip-step".to_owned()));
        }
        // A write that has begun is seen through, even if its condition would now be false.
        let has_begun = self.progress.steps[position].may_have_written();
        match self
            .scope(position, step)
            .should_run()
            .map_err(Halt::inside)?
        {
            _ if has_begun => {}
            Some(true) if !self.has_lost_track => {}
            Some(false) if step.condition.is_some() => {
                return Ok((StepStatus::Skipped, "its `if` is false".to_owned()));
            }
            Some(false) => return Ok((StepStatus::Skipped, "an earlier step failed".to_owned())),
            _ => return Ok(self.defer(step)),
        }
        let definition = preflight::runnable(step).map_err(Halt::outside)?;
        let Some(config) = self
            .scope(position, step)
            .config(definition.evaluates_keys)
            .map_err(Halt::inside)?
        else {
            return Ok(self.defer(step));
        };

        (self.job.observe)(Event::Started(step));
        let Done {
            outputs,
            message,
            is_skipped,
        } = self.run_with_retries(position, step, definition, &config)?;
        let is_described =
            self.job.writes == Writes::Describe && self.progress.steps[position].may_have_written();
        if is_described {
            self.outputs.add(step, Value::Unknown, false);
            return Ok((StepStatus::Described, String::new()));
        }
        self.outputs
            .add(step, Value::map(outputs), definition.speaks_for_task);
        Ok((
            if is_skipped {
                StepStatus::Skipped
            } else {
                StepStatus::Succeeded
            },
            message,
        ))
    }

    fn defer(&mut self, step: &Step) -> (StepStatus, String) {
        let definition = Catalog.get(&step.uses);
        let speaks_for_task = definition.is_some_and(|definition| definition.speaks_for_task);
        self.has_lost_track |= !speaks_for_task;
        self.outputs.add(step, Value::Unknown, speaks_for_task);
        (
            StepStatus::Deferred,
            "depends on what only the promotion will know".to_owned(),
        )
    }

    fn run_with_retries(
        &mut self,
        position: usize,
        step: &Step,
        definition: &Definition,
        config: &Data,
    ) -> Outcome {
        let clock = self.job.clock;
        let started = clock.now();
        let record = &mut self.progress.steps[position];
        (record.status, record.error_count) = (StepStatus::Running, 0);
        record.started_at.get_or_insert(started);
        let timeout = step
            .retry
            .timeout
            .as_ref()
            .filter(|timeout| !timeout.is_zero());
        let time_left = || {
            timeout.map(|limit| {
                limit.saturating_sub(clock.now().duration_since(started).unsigned_abs())
            })
        };

        loop {
            let deadline = time_left().and_then(|left| Instant::now().checked_add(left));
            let (cause, message) = match self.attempt(position, definition, config, deadline) {
                Err(Halt::Errored(cause, message)) => (cause, message),
                outcome => return outcome,
            };
            let record = &mut self.progress.steps[position];
            record.error_count += 1;
            let (errors, may_retry) = (
                record.error_count,
                record.error_count < step.retry.error_threshold,
            );
            if may_retry {
                record.message = redact(&message);
                (self.job.observe)(Event::Retrying(record));
                let backoff = Duration::from_secs(1 << (errors - 1).min(5)).min(LONGEST_BACKOFF);
                clock.sleep(time_left().map_or(backoff, |left| left.min(backoff)));
            }
            let message = match timeout {
                Some(timeout) if time_left() == Some(Duration::ZERO) => {
                    format!("timed out after {timeout}: {message}")
                }
                _ if may_retry => continue,
                _ if errors > 1 => format!("gave up after {errors} attempts: {message}"),
                _ => message,
            };
            return Err(Halt::Errored(cause, message));
        }
    }

    /// Runs the step once, on a copy of the workspace that is kept only if the step succeeds.
    fn attempt(
        &mut self,
        position: usize,
        definition: &Definition,
        config: &Data,
        deadline: Option<Instant>,
    ) -> Outcome {
        let obstacle = (definition.effects == Effects::WritesOutside)
            .then(|| preflight::obstacle(self.job, position, &self.progress.steps, &self.outputs))
            .flatten();
        let mut workspace = self.workspace.clone();
        let reader = Reader::new(self.job, self.progress, position, self.tips, deadline);
        let mut writer = Writer::new(reader, obstacle, self.planned);
        let done = (definition.run)(
            config,
            &mut Context::new(&mut workspace, self.job, deadline),
            &mut writer,
        )?;
        if let Some((rebuilt, landed)) = writer.renamed_commit {
            self.outputs
                .rename_commit(&rebuilt.to_string(), &landed.to_string());
        }
        self.workspace = workspace;
        Ok(done)
    }
}

fn blame(step: &Step, message: &str) -> String {
    let place = if step.written_at.is_empty() {
        String::new()
    } else {
        format!(" at {}", step.written_at)
    };
    format!("{} ({}{place}): {message}", step.uses, step.alias)
}
