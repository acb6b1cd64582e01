//! The handles through which steps reach beyond the workspace.
//!
//! [`Writer::push`] is the only outside write. It records its intent first and its result after,
//! or in a plan describes the push and answers as though it had landed.

use std::time::{Duration, Instant};

use serde::Serialize;
use towpath_git::{Mirror, ObjectId, Push, Pushed, Revision};
use towpath_model::{PromotionStatus, PushRecord, StepRecord, url};
use towpath_net::redact;

use crate::job::{Job, Remotes, Writes, trailer};
use crate::outcome::Halt;
use crate::workspace::Checkout;

/// How far back another installation's promotion is looked for. A first fetch brings this many.
const RECENT_COMMITS: usize = 40;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlannedPush {
    pub step: String,
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub branch: String,
    /// What the branch is at now; None if the push creates it.
    pub base: Option<String>,
    pub message: String,
    pub files: Vec<FileDiff>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileDiff {
    pub path: String,
    pub status: FileStatus,
    /// As `git diff` prints it, with secrets masked.
    pub diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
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

    pub(crate) fn set(&mut self, mirror: &Mirror, branch: &str, tip: Option<ObjectId>) {
        self.0.push((mirror.clone(), branch.to_owned(), tip));
    }
}

pub(crate) struct Reader<'a> {
    job: &'a Job<'a>,
    progress: &'a mut PromotionStatus,
    /// The running step's position.
    pub(crate) step: usize,
    pub(crate) tips: &'a mut Tips,
    deadline: Option<Instant>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        job: &'a Job<'a>,
        progress: &'a mut PromotionStatus,
        step: usize,
        tips: &'a mut Tips,
        deadline: Option<Instant>,
    ) -> Self {
        Self {
            job,
            progress,
            step,
            tips,
            deadline,
        }
    }

    pub(crate) fn remotes(&self) -> &'a dyn Remotes {
        self.job.remotes
    }

    /// The running step's durable record, as its earlier runs left it.
    pub(crate) fn record(&mut self) -> &mut StepRecord {
        &mut self.progress.steps[self.step]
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
        self.tips.set(mirror, branch, tip);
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

    pub(crate) fn push_record(&mut self) -> &mut PushRecord {
        self.reader.record().push.get_or_insert_default()
    }

    pub(crate) fn pause(&self, duration: Duration) {
        self.reader.job.clock.sleep(duration);
    }

    /// Refuses if the Stage's latest promotion in the history of `tip` is not accounted for.
    pub(crate) fn check_sole_installation(
        &self,
        mirror: &Mirror,
        tip: ObjectId,
    ) -> Result<(), Halt> {
        let Job {
            metadata,
            spec,
            state,
            ..
        } = self.reader.job;
        for commit in mirror
            .with_deadline(self.reader.deadline)
            .history(tip)
            .take(RECENT_COMMITS)
        {
            let commit = commit?;
            let is_this_stage = commit.trailer(trailer::STAGE) == Some(&spec.stage)
                && commit
                    .trailer(trailer::PROJECT)
                    .is_none_or(|project| project == metadata.namespace);
            let Some(promotion) = commit.trailer(trailer::PROMOTION).filter(|_| is_this_stage)
            else {
                continue;
            };
            if promotion == metadata.name
                || state
                    .accounts_for(promotion, commit.committer.time)
                    .map_err(Halt::outside)?
            {
                return Ok(());
            }
            return Err(Halt::Refused(format!(
                "commit {:.7} in {} is a promotion to {stage} that this state does not know \
                 ({promotion}), so another installation may be at work; use the same --state as \
                 that one, or take over with `towpath adopt {stage} --freight VERSION`",
                commit.id,
                mirror.url(),
                stage = spec.stage,
            )));
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, checkout: &Checkout, push: &Push) -> Result<Pushed, Halt> {
        let (job, mirror) = (
            self.reader.job,
            checkout.mirror.with_deadline(self.reader.deadline),
        );
        if job.writes == Writes::Describe {
            let step = self.reader.record().alias.clone();
            self.planned.push(describe(step, checkout, push)?);
        }
        if let Some(obstacle) = &self.obstacle {
            return Err(Halt::Refused(obstacle.clone()));
        }

        let record = self.push_record();
        record.repo_url = url::without_userinfo(mirror.url());
        record.branch.clone_from(&push.branch);
        record.base = push.expected.map(|id| id.to_string());
        record.candidates.push(push.commit.to_string());
        record.attempts += 1;
        let pushed = match job.writes {
            Writes::Describe => Ok(Pushed::Landed),
            Writes::Perform => {
                self.save()?;
                mirror.push(push).map_err(Halt::from)
            }
        };
        match pushed {
            Ok(Pushed::Landed) => self
                .reader
                .tips
                .set(&mirror, &push.branch, Some(push.commit)),
            Ok(Pushed::Lost { tip }) => self.reader.tips.set(&mirror, &push.branch, tip),
            Err(Halt::Waiting(_)) => {}
            // The remote has answered that the branch is where it was.
            Err(_) => self.push_record().candidates.clear(),
        }
        pushed
    }

    pub(crate) fn record_landing(&mut self, commit: ObjectId) -> Result<(), Halt> {
        let record = self.push_record();
        record.landed = Some(commit.to_string());
        record.candidates.clear();
        match self.reader.job.writes {
            Writes::Perform => self.save(),
            Writes::Describe => Ok(()),
        }
    }

    fn save(&self) -> Result<(), Halt> {
        self.reader
            .job
            .state
            .record(self.reader.progress)
            .map_err(Halt::Waiting)
    }
}

fn describe(step: String, checkout: &Checkout, push: &Push) -> Result<PlannedPush, Halt> {
    let mirror = &checkout.mirror;
    let commit = mirror.commit(push.commit)?;
    // A new branch is compared with the commit that it grows from.
    let before = checkout.tree_of(push.expected.or(checkout.base))?;
    let mut files = Vec::new();
    for change in mirror.diff(before, commit.tree)? {
        let status = match (&change.old, &change.new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            _ => FileStatus::Modified,
        };
        files.push(FileDiff {
            diff: redact_diff(&mirror.patch(&change)?),
            path: change.path,
            status,
        });
    }
    Ok(PlannedPush {
        step,
        repo_url: redact(mirror.url()),
        branch: push.branch.clone(),
        base: push.expected.map(|id| id.to_string()),
        message: redact(commit.subject()),
        files,
    })
}

/// Also masks the lines that a secret replaces, since they are likely to hold the one before it.
fn redact_diff(diff: &str) -> String {
    let (header, hunks) = diff.split_at(diff.find("\n@@").unwrap_or(diff.len()));
    let masked = redact(hunks);
    if masked == hunks {
        return redact(header) + hunks;
    }
    let lines: Vec<_> = masked.split_inclusive('\n').collect();
    let is_change = |line: &str| line.starts_with(['-', '+', '\\']);
    let runs = lines.chunk_by(|a, b| is_change(a) && is_change(b));
    runs.fold(redact(header), |text, run| {
        let writes_secret = run
            .iter()
            .any(|line| line.starts_with('+') && line.contains("***"));
        let shown = run.iter().map(|line| {
            if writes_secret && line.starts_with('-') {
                "-***\n"
            } else {
                line
            }
        });
        text + &shown.collect::<String>()
    })
}
