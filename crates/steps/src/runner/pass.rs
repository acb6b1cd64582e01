//! One pass over the steps, from the first to wherever it ends.

use towpath_expr::Value;
use towpath_model::data::Data;
use towpath_model::{Phase, PromotionStatus, StepRecord, StepStatus, WriteState};
use towpath_net::redact;

use super::agenda::{Agenda, Turn, Verdict};
use super::past::Past;
use super::preflight;
use super::role::{self, Role};
use super::scope::Scope;
use crate::definition::{Definition, Effects, InRollback};
use crate::job::{Event, Job, Writes};
use crate::outcome::{Cause, Done, Halt, Replay};
use crate::outside::{Memory, PlannedPush};
use crate::timeline::Timeline;
use crate::workspace::Workspace;

pub(super) enum Ending {
    Completed,
    Waiting(String),
    Refused(String),
    Replay(Replay),
}

pub(super) struct Pass<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) workspace: Workspace,
    pub(super) progress: &'a mut PromotionStatus,
    pub(super) memory: &'a mut Memory,
    pub(super) planned: &'a mut Vec<PlannedPush>,
    pub(super) agenda: Agenda<'a>,
    pub(super) past: Past,
    /// A plan had to leave out a step that may change files, so the files are no longer known.
    has_lost_track: bool,
    /// The steps that a plan has only described, of those that may change files.
    undone_programs: Vec<String>,
    /// What decides the promotion's fate: its phase, its message, and where the cause lay.
    first_failure: Option<(Phase, String, Cause)>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        workspace: Workspace,
        progress: &'a mut PromotionStatus,
        memory: &'a mut Memory,
        planned: &'a mut Vec<PlannedPush>,
    ) -> Self {
        Self {
            job,
            workspace,
            progress,
            memory,
            planned,
            agenda: Agenda::new(job),
            past: Past::default(),
            has_lost_track: false,
            undone_programs: Vec::new(),
            first_failure: None,
        }
    }

    pub(super) fn run(&mut self) -> Ending {
        let mut position = 0;
        self.past.timeline = Timeline::at(&self.progress.steps, position);
        while let Some(turn) = self.agenda.next(&mut self.past, &self.progress.steps) {
            self.place_record(position, &turn);
            let definition = self.job.definition(turn.step);
            let may_write = definition.is_none_or(|it| it.effects == Effects::WritesOutside);
            if let Some(replay) = (self.memory.queueing).leave_before(position, may_write) {
                return Ending::Replay(replay);
            }
            if let Err(ending) = self.step(position, &turn) {
                return ending;
            }
            position += 1;
            if !self.progress.steps[position - 1].changes().is_empty() {
                self.past.timeline = Timeline::at(&self.progress.steps, position);
            }
        }
        if let Some(replay) = self.memory.queueing.leave() {
            return Ending::Replay(replay);
        }
        // An earlier pass may have had other items to go through.
        let left_over = self.progress.steps.split_off(position).into_iter();
        (self.progress.steps).extend(left_over.filter(StepRecord::may_have_written));
        Ending::Completed
    }

    /// Brings the turn's record to `position`. The first round of a `forEach` takes over the one
    /// that has stood for them all.
    fn place_record(&mut self, position: usize, turn: &Turn<'_>) {
        let records = &mut self.progress.steps;
        let find = |alias: &str| (position..records.len()).find(|at| records[*at].alias == alias);
        let stand_in = || find(&turn.written_alias).filter(|at| records[*at].started_at.is_none());
        let mut record = match find(&turn.alias).or_else(stand_in) {
            Some(at) => records.remove(at),
            None => StepRecord::default(),
        };
        (record.alias, record.uses) = (turn.alias.clone(), turn.step.uses.clone());
        records.insert(position, record);
    }

    /// Writes the promotion's phase, message and outputs.
    pub(super) fn finish(self, ending: Ending) -> Workspace {
        let (phase, message, cause) =
            match (ending, self.first_failure.clone().or(self.not_undone())) {
                (Ending::Completed, None) => (
                    Phase::Succeeded,
                    self.loose_ends().unwrap_or_default(),
                    Cause::Inside,
                ),
                (Ending::Completed, Some(failure)) => failure,
                (Ending::Waiting(message), _) => (Phase::Running, message, Cause::Inside),
                (Ending::Refused(message), _) => (Phase::Failed, message, Cause::Outside),
                (Ending::Replay(Replay { branch, .. }), _) => (
                    Phase::Errored,
                    format!("{branch} keeps moving"),
                    Cause::Outside,
                ),
            };
        self.progress.retryable = cause == Cause::Outside && !self.progress.may_have_written();
        if phase != Phase::Running {
            (self.progress.steps.iter_mut()).for_each(|step| step.kept_files = None);
        }
        self.progress.phase = phase;
        self.progress.message = redact(&message);
        self.progress.finished_at = (phase != Phase::Running).then(|| self.job.clock.now());
        self.progress.outputs = self.past.outputs.to_record(&self.memory.sensitive_outputs);
        self.workspace
    }

    /// Why a promotion that pushed nothing may still not have been meant to change nothing.
    fn loose_ends(&self) -> Option<String> {
        if !self.undone_programs.is_empty() {
            let steps = self.undone_programs.join(", ");
            return Some(format!(
                "files may differ from this plan, which does not run {steps}"
            ));
        }
        if let Some(state) = self.workspace.unpushed_state() {
            return Some(format!(
                "the state {state} was not pushed, and is only in {}",
                self.job.state_folder.display()
            ));
        }
        if let Some(tag) = self
            .workspace
            .unpushed_tag()
            .filter(|_| !self.has_lost_track)
        {
            return Some(format!(
                "the tag {tag} was not pushed; give it as `tag` to a git-push"
            ));
        }
        let pushes = |step: &StepRecord| {
            step.may_have_pushed() || (step.uses == "git-push" && step.may_have_written())
        };
        if self.job.metadata.name.is_empty()
            || self.has_lost_track
            || self.progress.steps.iter().any(pushes)
        {
            return None;
        }
        // Changing a checkout only to commit another, or to deploy it, is how rendering works.
        let is_commit = |step: &StepRecord| step.uses == "git-commit" && step.started_at.is_some();
        let is_used =
            self.progress.steps.iter().any(is_commit) || self.job.deploys_files_after(None);
        self.workspace.checkouts().iter().find_map(|checkout| {
            let is_changed =
                || self.workspace.stage(checkout).ok() != checkout.tree_of(checkout.head).ok();
            let place = &checkout.origin.place;
            if checkout.head != checkout.base {
                return Some(format!("the commits in {place} were not pushed"));
            }
            (!is_used && is_changed()).then(|| format!("the changes in {place} were not committed"))
        })
    }

    fn step(&mut self, position: usize, turn: &Turn<'_>) -> Result<(), Ending> {
        let earlier = self.progress.steps[position].status;
        let later_wrote = self.progress.steps[position + 1..]
            .iter()
            .any(StepRecord::may_have_written);
        // What was written was made without this step, so the rebuild goes without it too. Nor is a
        // write of its own tried again.
        if earlier.is_failure() && (later_wrote || self.progress.steps[position].write.is_some()) {
            self.look_back(position, turn, Cause::Inside);
            return Ok(());
        }
        let result = match turn.role(self.job) {
            Some(Role::LeftOut(outputs)) => {
                self.leave_out(position, turn, outputs);
                return Ok(());
            }
            Some(Role::RunsIfItCan(_)) => match self.evaluate_and_run(position, turn) {
                Err(Halt::Failed(_) | Halt::Errored(..)) => {
                    self.leave_out(position, turn, Value::Map(Default::default()));
                    return Ok(());
                }
                result => result,
            },
            _ => self.evaluate_and_run(position, turn),
        };

        // It may lack only the files that such a step would have made.
        let result = match result {
            Err(Halt::Errored(Cause::Inside, _)) if !self.undone_programs.is_empty() => {
                Err(Halt::Unknown)
            }
            result => result,
        };

        let rest = &self.progress.steps[position..];
        let is_unsettled = must_be_seen_through(&rest[0]);
        // Failing now could put on record as failed a promotion whose commit has landed. And a
        // rebuild that a server holds up is no reason to leave half of the writes made.
        let must_wait = rest.iter().any(must_be_seen_through)
            || (later_wrote && matches!(result, Err(Halt::Errored(Cause::Outside, _))));
        let (status, message, cause) = match result {
            Ok((status, message)) => (status, message, Cause::Inside),
            Err(Halt::Replay(replay)) => return Err(Ending::Replay(replay)),
            Err(Halt::Refused(message)) if !is_unsettled => {
                self.conclude(position, StepStatus::Failed, "not attempted");
                return Err(Ending::Refused(message));
            }
            Err(Halt::Failed(message) | Halt::Errored(_, message) | Halt::Refused(message))
                if must_wait =>
            {
                self.progress.steps[position].status = earlier;
                return Err(Ending::Waiting(blame(turn, &message)));
            }
            Err(Halt::Waiting(message) | Halt::NotYet { message, .. } | Halt::Refused(message)) => {
                return Err(Ending::Waiting(blame(turn, &message)));
            }
            Err(Halt::Unknown) => {
                let (status, message) = self.defer(turn);
                (status, message, Cause::Inside)
            }
            Err(Halt::Failed(message)) => (StepStatus::Failed, message, Cause::Inside),
            Err(Halt::Errored(cause, message)) => (StepStatus::Errored, message, cause),
        };
        self.conclude(position, status, &message);
        self.look_back(position, turn, cause);
        Ok(())
    }

    /// Later steps take it to have succeeded, so that a commit which depends on it is still made.
    fn leave_out(&mut self, position: usize, turn: &Turn<'_>, outputs: Value) {
        self.conclude(position, StepStatus::Skipped, "not needed in a rollback");
        self.past.outputs.add(&turn.alias, outputs, false);
        self.past.add(turn, StepStatus::Succeeded);
    }

    /// What a rollback should have undone, but came to no step that could.
    fn not_undone(&self) -> Option<(Phase, String, Cause)> {
        let (rollback, steps) = (self.job.spec.rollback.as_ref()?, &self.progress.steps);
        let is_undone = |commit| steps.iter().any(|step| step.undone.contains(commit));
        let left = rollback
            .landings
            .iter()
            .find(|it| !self.has_lost_track && !is_undone(&it.after))?;
        let message = format!(
            "commit {:.7} on {} of {} stays, as no step of the Stage commits there now",
            left.after, left.branch, left.repo_url
        );
        Some(match rollback.force {
            true => (Phase::Succeeded, message, Cause::Inside),
            false => (
                Phase::Failed,
                message + "; `--force` goes on without it",
                Cause::Inside,
            ),
        })
    }

    /// Lets later steps see how this one ended. `cause` is that of its failure, if it failed.
    fn look_back(&mut self, position: usize, turn: &Turn<'_>, cause: Cause) {
        let record = &self.progress.steps[position];
        self.past.add(turn, record.status);
        if self.past.failures > 0 && self.first_failure.is_none() {
            let phase = match record.status {
                StepStatus::Failed => Phase::Failed,
                _ => Phase::Errored,
            };
            self.first_failure = Some((phase, blame(turn, &record.message), cause));
        }
    }

    fn conclude(&mut self, position: usize, status: StepStatus, message: &str) {
        let record = &mut self.progress.steps[position];
        record.status = status;
        record.message = redact(message);
        record.finished_at = Some(self.job.clock.now());
        if !self.memory.queueing.is_repeating(position) {
            (self.job.observe)(Event::Finished(record));
        }
    }

    fn evaluate_and_run(
        &mut self,
        position: usize,
        turn: &Turn<'_>,
    ) -> Result<(StepStatus, String), Halt> {
        let step = turn.step;
        if turn.is_left_out(self.job) {
            return Ok((StepStatus::Skipped, "left out with --skip-step".to_owned()));
        }
        // A write that has begun is seen through, even if its condition would now be false.
        let has_begun = self.progress.steps[position].may_have_written();
        match Scope::new(self.job, turn, &self.past).verdict() {
            Verdict::Fault(fault) => return Err(Halt::inside(fault)),
            _ if has_begun => {}
            Verdict::Run if !self.has_lost_track => {}
            Verdict::Skip(reason) => return Ok((StepStatus::Skipped, reason.to_owned())),
            Verdict::Run | Verdict::Unknown => return Err(Halt::Unknown),
        }
        let definition = preflight::runnable(self.job, step).map_err(Halt::outside)?;
        let definition = match turn.role(self.job) {
            Some(Role::Runs(stand_in) | Role::RunsIfItCan(stand_in)) => stand_in,
            _ => definition,
        };
        let config = Scope::new(self.job, turn, &self.past).config(Some(definition));
        let config = (config.map_err(Halt::inside)?)
            .or_else(|| self.config_to_describe(turn, definition))
            .ok_or(Halt::Unknown)?;

        if !self.memory.queueing.is_repeating(position) {
            (self.job.observe)(Event::Started(step));
        }
        let Done {
            outputs,
            message,
            is_skipped,
        } = self.run_with_retries(position, turn, definition, &config)?;
        let is_described =
            self.job.writes == Writes::Describe && self.progress.steps[position].may_have_written();
        if is_described {
            let is_last = position + 1 == self.progress.steps.len();
            if definition.runs_programs && !is_last {
                (self.undone_programs).push(format!("{} ({})", step.uses, turn.alias));
            }
            self.past.outputs.add(&turn.alias, Value::Unknown, false);
            return Ok((StepStatus::Described, String::new()));
        }
        let outputs = match definition.in_rollback {
            InRollback::MakesFiles => role::outputs(self.job, outputs),
            _ => Value::map(outputs),
        };
        (self.past.outputs).add(&turn.alias, outputs, definition.speaks_for_task);
        Ok((
            if is_skipped {
                StepStatus::Skipped
            } else {
                StepStatus::Succeeded
            },
            message,
        ))
    }

    /// A plan can say what a step would do to which objects, though a revision is yet to be made.
    fn config_to_describe(&self, turn: &Turn<'_>, definition: &Definition) -> Option<Data> {
        let scope = || Scope::new(self.job, turn, &self.past);
        scope().part(&definition.foresight.as_ref()?.early_part(&turn.step.config))?;
        let config = scope().config_so_far();
        (self.job.writes == Writes::Describe && definition.can_read(&config)).then_some(config)
    }

    fn defer(&mut self, turn: &Turn<'_>) -> (StepStatus, String) {
        let definition = self.job.definition(turn.step);
        let speaks_for_task = definition.is_some_and(|definition| definition.speaks_for_task);
        self.has_lost_track |= !definition.is_some_and(|definition| definition.gives_only_outputs);
        self.past
            .outputs
            .add(&turn.alias, Value::Unknown, speaks_for_task);
        (
            StepStatus::Deferred,
            "depends on what only the promotion will know".to_owned(),
        )
    }
}

fn must_be_seen_through(record: &StepRecord) -> bool {
    let state = record.write.as_ref().map(|write| write.state);
    record.may_have_pushed() || state == Some(WriteState::Begun)
}

fn blame(turn: &Turn<'_>, message: &str) -> String {
    format!("{} ({}): {message}", turn.step.uses, turn.describe())
}
