//! How far running promotions have got, and what they have printed. The store hears of that only
//! at their outside writes, which is too seldom for someone who is watching.

use std::collections::VecDeque;

use jiff::Timestamp;
use parking_lot::Mutex;
use towpath_engine::{Event, HistoryEntry};
use towpath_model::{StepRecord, StepStatus};
use towpath_steps::{Event as StepEvent, Writes};

/// No event tells of a run's end, so the one that has been silent longest makes room.
const RUNS_KEPT: usize = 64;
const LOG_KEPT: usize = 32 << 10;

/// The last to have been heard from comes first.
#[derive(Default)]
pub(crate) struct Transcripts(Mutex<VecDeque<Transcript>>);

struct Transcript {
    project: String,
    stage: String,
    freight: String,
    steps: Vec<StepRecord>,
    heard_at: Timestamp,
}

impl Transcripts {
    pub(crate) fn hear(&self, project: &str, stage: &str, event: Event<'_>) {
        let (mut runs, now) = (self.0.lock(), Timestamp::now());
        let earlier = (runs.iter()).position(|it| it.project == project && it.stage == stage);
        let mut run = match (event, earlier.and_then(|at| runs.remove(at))) {
            (
                Event::Running {
                    freight,
                    writes: Writes::Perform,
                    ..
                },
                _,
            ) => Transcript {
                project: project.to_owned(),
                stage: stage.to_owned(),
                freight: freight.name().to_owned(),
                steps: Vec::new(),
                heard_at: now,
            },
            (_, Some(run)) => run,
            (_, None) => return,
        };
        if let Event::Step(event) = event {
            run.heard_at = now;
            run.add(event);
        }
        runs.push_front(run);
        runs.truncate(RUNS_KEPT);
    }

    /// Adds what has been heard to the steps of an unfinished promotion, as they are stored.
    pub(super) fn complete(&self, promotion: &mut HistoryEntry) {
        let runs = self.0.lock();
        let is_its = |it: &&Transcript| {
            (&it.project, &it.stage, &it.freight)
                == (
                    &promotion.project,
                    &promotion.stage,
                    &promotion.freight.name,
                )
                && Some(it.heard_at) >= promotion.started_at
        };
        let (steps, mut next) = (&mut promotion.steps, 0);
        for heard in runs.iter().find(is_its).iter().flat_map(|it| &it.steps) {
            match steps.iter().position(|it| it.alias == heard.alias) {
                Some(at) => {
                    update(&mut steps[at], heard);
                    next = at + 1;
                }
                None => {
                    steps.insert(next, heard.clone());
                    next += 1;
                }
            }
        }
    }
}

impl Transcript {
    fn add(&mut self, event: StepEvent<'_>) {
        match event {
            StepEvent::Started(step) => self.steps.push(StepRecord {
                alias: step.alias.clone(),
                uses: step.uses.clone(),
                status: StepStatus::Running,
                started_at: Some(self.heard_at),
                ..StepRecord::default()
            }),
            StepEvent::Finished(record) | StepEvent::Retrying(record) => {
                self.steps.pop_if(|it| it.status == StepStatus::Running);
                self.steps.push(StepRecord {
                    kept_files: None,
                    ..record.clone()
                });
            }
            StepEvent::Logged { line, .. } => {
                if let Some(StepRecord { log, .. }) = self.steps.last_mut() {
                    log.extend([line, "\n"]);
                    if log.len() > 2 * LOG_KEPT {
                        log.drain(..log.ceil_char_boundary(log.len() - LOG_KEPT));
                    }
                }
            }
            StepEvent::Replaying { .. } => self.steps.clear(),
        }
    }
}

/// A step that has ended stays so, although a resumed run goes through it again.
fn update(stored: &mut StepRecord, heard: &StepRecord) {
    let is_news = match stored.status {
        StepStatus::Pending => true,
        StepStatus::Running => heard.status != StepStatus::Running,
        _ => return,
    };
    if is_news {
        stored.clone_from(heard);
    } else if !heard.log.is_empty() {
        stored.log.clone_from(&heard.log);
    }
}
