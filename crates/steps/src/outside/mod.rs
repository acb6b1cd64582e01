//! The handles through which steps reach beyond the workspace.
//!
//! The [`pushes`] and [`Writer::write`] are the only outside writes. Each records its intent first
//! and its result after, or in a plan only describes it.
//!
//! A run may be frozen anywhere, and wake after its claim has gone to another. So a step reads, then
//! confirms the claim, and then writes on condition that what it has read is still so.

mod cluster;
mod once;
mod planned;
mod pushes;
mod queueing;
mod rivals;
mod state;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use towpath_expr::Value;
use towpath_git::{Mirror, ObjectId, Revision};
use towpath_model::{Clock, Freight, PromotionStatus, Step, StepRecord, StepStatus};

pub(crate) use self::cluster::patiently;
pub(crate) use self::once::{Earlier, Miss};
pub(crate) use self::planned::redact_diff;
pub use self::planned::{FileDiff, FileStatus, PlannedPush};
pub(crate) use self::queueing::Queueing;
use crate::builtin::rollback::unrestored::Unrestored;
use crate::job::{Job, Remotes, Writes};
use crate::outcome::{Cause, Done, Halt};
use crate::plugin::exec;
use crate::plugin::terraform;
use crate::workspace::{Change, Place};

/// What a run keeps from one pass over the steps to the next.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) tips: Tips,
    pub(crate) queueing: Queueing,
    /// By alias, and with the secrets that the records leave out.
    answers: HashMap<String, Done>,
    /// By alias: what external plug-ins have done to the workspace, whatever the records leave out.
    pub(crate) changes: HashMap<String, Vec<Change>>,
    /// By their files: the plans that `tf-plan` has saved.
    pub(crate) plans: HashMap<Place, terraform::plan::Saved>,
    /// By alias: the outputs that stay off the record, even if they are too short to be masked.
    pub(crate) sensitive_outputs: HashMap<String, Vec<String>>,
    /// Only of the present pass.
    pub(crate) unrestored: Option<Unrestored>,
    /// With the position of the step that waits for each: those that it has seen not Degraded.
    pub(crate) seen_well: HashSet<(usize, towpath_cluster::Target)>,
}

/// Where this run last saw or left each branch. A push checks, so a stale entry costs only a replay.
#[derive(Default)]
pub(crate) struct Tips(Vec<(Mirror, String, Option<ObjectId>)>);

impl Tips {
    pub(crate) fn get(&self, mirror: &Mirror, branch: &str) -> Option<Option<ObjectId>> {
        self.0
            .iter()
            .rfind(|(m, b, _)| m.same_as(mirror) && b == branch)
            .map(|(.., tip)| *tip)
    }

    /// Whether an earlier step has looked for a branch of this name, and left none.
    pub(crate) fn saw_no(&self, branch: &str) -> bool {
        let last = self.0.iter().rfind(|(_, name, _)| name == branch);
        last.is_some_and(|(.., tip)| tip.is_none())
    }

    pub(crate) fn set(&mut self, mirror: &Mirror, branch: &str, tip: Option<ObjectId>) {
        self.0.push((mirror.clone(), branch.to_owned(), tip));
    }
}

pub(crate) struct Reader<'a> {
    job: &'a Job<'a>,
    progress: &'a mut PromotionStatus,
    /// The running step's position.
    pub(crate) step: usize,
    pub(crate) memory: &'a mut Memory,
    deadline: Option<Instant>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        job: &'a Job<'a>,
        progress: &'a mut PromotionStatus,
        step: usize,
        memory: &'a mut Memory,
        deadline: Option<Instant>,
    ) -> Self {
        Self {
            job,
            progress,
            step,
            memory,
            deadline,
        }
    }

    pub(crate) fn remotes(&self) -> &'a dyn Remotes {
        self.job.remotes
    }

    pub(crate) fn clock(&self) -> &'a dyn Clock {
        self.job.clock
    }

    pub(crate) fn replaced_freight(&self) -> Result<Option<Freight>, Halt> {
        self.job.state.replaced_freight().map_err(Halt::outside)
    }

    /// The running step's durable record, as its earlier runs left it.
    pub(crate) fn record(&mut self) -> &mut StepRecord {
        &mut self.progress.steps[self.step]
    }

    /// Whether the step that `record` is of takes files of the workspace outside.
    pub(crate) fn deploys_files(&self, record: &StepRecord) -> bool {
        let steps = Step::flatten(&self.job.spec.steps);
        let is_its = |step: &&Step| {
            step.uses == record.uses
                && (step.uses != exec::NAME || Step::is_part_of(&record.alias, &step.alias))
        };
        let mut definitions = steps
            .iter()
            .filter(is_its)
            .filter_map(|it| self.job.definition(it));
        definitions.any(|it| it.deploys_files)
    }

    pub(crate) fn earlier_records(&self) -> &[StepRecord] {
        &self.progress.steps[..self.step]
    }

    /// The running step's is the last.
    pub(crate) fn records_so_far(&self) -> &[StepRecord] {
        &self.progress.steps[..=self.step]
    }

    pub(crate) fn later_records(&self) -> &[StepRecord] {
        &self.progress.steps[self.step + 1..]
    }

    /// What the running step gave, if it pushed the branch of a pull request and that commit can no
    /// longer be had: a squash leaves nothing that leads to it once the branch is deleted.
    pub(crate) fn vanished_proposal(&self, mirror: &Mirror, branch: &str) -> Option<Done> {
        let landed = self.progress.steps[self.step]
            .push
            .as_ref()?
            .landed
            .as_ref()?;
        let is_proposed = |step: &StepRecord| step.uses == "git-open-pr" && step.write.is_some();
        let is_gone = || {
            let found = mirror.resolve(&[Revision::Commit(landed.clone())]);
            found.is_ok_and(|found| found.iter().all(Option::is_none))
        };
        (self.later_records().iter().any(is_proposed) && is_gone()).then(|| {
            Done::saying(format!("pushed {landed:.7} to {branch}"))
                .output("commit", Value::verbatim(landed))
                .output("branch", Value::verbatim(branch))
        })
    }

    /// Whether this is a rebuild, after which a later step has written on the strength of this one.
    pub(crate) fn is_relied_on(&self) -> bool {
        self.later_records()
            .iter()
            .any(StepRecord::may_have_written)
    }

    /// Whether a later step's push is known to have landed.
    pub(crate) fn has_landed_since(&self) -> bool {
        let mut pushes = self.later_records().iter().flat_map(|it| &it.push);
        pushes.any(|it| it.landed.is_some())
    }

    /// For a read that may be meant to see an earlier step's write, which a plan has not made.
    pub(crate) fn require_earlier_writes(&self) -> Result<(), Halt> {
        let was_not_run = |record: &StepRecord| {
            matches!(record.status, StepStatus::Described | StepStatus::Deferred)
        };
        if self.progress.steps[..self.step].iter().any(was_not_run) {
            return Err(Halt::Unknown);
        }
        Ok(())
    }

    /// For a read that has failed, perhaps only for want of such a write.
    pub(crate) fn unless_unwritten(&self, halt: Halt) -> Halt {
        match (&halt, self.require_earlier_writes()) {
            (Halt::Errored(Cause::Outside, _), Err(unknown)) => unknown,
            _ => halt,
        }
    }

    /// Asks the remote only if this run has not seen the branch yet.
    pub(crate) fn tip(&mut self, mirror: &Mirror, branch: &str) -> Result<Option<ObjectId>, Halt> {
        let seen = self.memory.tips.get(mirror, branch);
        seen.map_or_else(|| self.ask_for_tip(mirror, branch), Ok)
    }

    pub(crate) fn ask_for_tip(
        &mut self,
        mirror: &Mirror,
        branch: &str,
    ) -> Result<Option<ObjectId>, Halt> {
        let found = mirror
            .with_deadline(self.deadline)
            .resolve(&[Revision::Branch(branch.to_owned())])?;
        let tip = found.into_iter().flatten().map(|found| found.commit).next();
        self.memory.tips.set(mirror, branch, tip);
        Ok(tip)
    }
}

pub(crate) struct Writer<'a> {
    pub(crate) reader: Reader<'a>,
    /// Why the steps after this one could not run, if they could not.
    obstacle: Option<String>,
    planned: &'a mut Vec<PlannedPush>,
    /// A commit that this run rebuilt, and the one that an earlier run landed in its place.
    pub(crate) renamed_commit: Option<(ObjectId, ObjectId)>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        reader: Reader<'a>,
        obstacle: Option<String>,
        planned: &'a mut Vec<PlannedPush>,
    ) -> Self {
        Self {
            reader,
            obstacle,
            planned,
            renamed_commit: None,
        }
    }

    pub(crate) fn pause(&self, duration: Duration) {
        self.reader.job.clock.sleep(duration);
    }

    /// For work outside that leads up to a push, and of itself changes nothing that anyone sees. It
    /// is not recorded, and in a plan not done.
    pub(crate) fn prepare(&self, work: impl FnOnce() -> Result<(), Halt>) -> Result<(), Halt> {
        match (self.reader.job.writes, &self.obstacle) {
            (Writes::Perform, None) => self.fence()().map_err(Halt::Waiting).and_then(|()| work()),
            _ => Ok(()),
        }
    }

    /// Confirms the claim, for a write that is made in several parts.
    pub(crate) fn fence(&self) -> impl Fn() -> Result<(), String> + use<'a> {
        let state = self.reader.job.state;
        move || state.confirm_claim()
    }

    /// Whoever takes the claim after this finds the intent on record.
    fn save_intent(&self) -> Result<(), Halt> {
        self.save()?;
        self.fence()().map_err(Halt::Waiting)
    }

    fn save(&self) -> Result<(), Halt> {
        let Reader { job, progress, .. } = &self.reader;
        match job.writes {
            Writes::Perform => job.state.record(progress).map_err(Halt::Waiting),
            Writes::Describe => Ok(()),
        }
    }
}
