//! Runs a promotion's steps, or plans them.
//!
//! The workspace is never saved. To go on after a crash or a lost push race, the runner starts
//! over from the first step: the records pin each checkout to a commit and say which writes have
//! been made, so the steps rebuild the same files and nothing is written twice.

mod agenda;
mod attempts;
mod evaluate;
mod outputs;
mod pass;
mod past;
mod preflight;
mod role;
mod scope;
pub(crate) mod vocabulary;

use towpath_model::{CheckoutRecord, PromotionStatus, Step, StepRecord};

use crate::builtin::pull_request;
use crate::job::{Event, Job};
use crate::outcome::Replay;
use crate::outside::{Memory, PlannedPush};
use crate::workspace::Workspace;
pub use evaluate::evaluate;
pub use outputs::masked;
use pass::{Ending, Pass};
pub(crate) use scope::typed_as_written;

/// Each replay follows a push that lost, and steps limit those. This bounds any other way round.
const MOST_REPLAYS: usize = 1000;

pub struct Report {
    /// With secrets masked. Its phase is `Running` if the run has to be taken up again.
    pub status: PromotionStatus,
    /// What a plan would push.
    pub planned: Vec<PlannedPush>,
    pub workspace: Workspace,
}

/// Whether `progress` waits for a pull request that is still open, so that a run would do nothing.
pub fn still_waits(job: &Job<'_>, progress: &PromotionStatus) -> bool {
    pull_request::wait::is_unchanged(job, progress)
}

/// Runs `job` in `workspace`. `progress` is what an earlier run of it recorded, if there was one.
pub fn run(job: &Job<'_>, workspace: &Workspace, mut progress: PromotionStatus) -> Report {
    if progress.steps.is_empty() {
        let pending = |step: Step| StepRecord {
            alias: step.alias,
            uses: step.uses,
            ..StepRecord::default()
        };
        progress.steps = (Step::flatten(&job.spec.steps).into_iter().map(pending)).collect();
    }

    // The steps that read them are left out, but their values may be in the diff.
    if job.spec.rollback.is_some() {
        let secrets = job
            .resources
            .secrets
            .values()
            .chain(job.shared_resources.secrets.values());
        secrets.for_each(|secret| _ = crate::job::reveal(secret));
    }

    if still_waits(job, &progress) {
        return Report {
            status: progress,
            planned: Vec::new(),
            workspace: workspace.clone(),
        };
    }

    let (mut memory, mut planned) = (Memory::default(), Vec::new());
    let mut replays_left = MOST_REPLAYS;
    loop {
        memory.unrestored = None;
        let mut pass = Pass::new(
            job,
            workspace.clone(),
            &mut progress,
            &mut memory,
            &mut planned,
        );
        match pass.run() {
            Ending::Replay(Replay {
                checkout,
                branch,
                tip,
            }) if replays_left > 0 => {
                let checkouts = &mut progress.steps[checkout.step].checkouts;
                let record: &mut CheckoutRecord =
                    checkouts.entry(checkout.place.to_string()).or_default();
                let has_moved = record.commit.replace(tip.to_string()) != record.commit;
                if has_moved && !memory.queueing.is_repeating(checkout.step) {
                    (job.observe)(Event::Replaying { branch: &branch });
                }
                replays_left -= 1;
            }
            ending => {
                let workspace = pass.finish(ending);
                return Report {
                    status: progress,
                    planned,
                    workspace,
                };
            }
        }
    }
}
