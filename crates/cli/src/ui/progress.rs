//! Progress: a line for each thing done and, on a terminal, a spinner for what is under way.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anstyle::Style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use towpath_engine::{Closing, Progress};
use towpath_model::{Measurement, StepStatus, VerificationPhase};

use super::{BAD, BOLD, DIM, GOOD, Line, NAME, NOTICE, Ui};

/// Of a Job that has not passed.
const LOG_LINES: usize = 10;

impl Ui {
    pub(crate) fn without_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        self.hides_progress.store(true, Ordering::Relaxed);
        let result = work();
        self.hides_progress.store(false, Ordering::Relaxed);
        result
    }

    /// Marks what `show` notes as it would be on the thread of a preview that is promoted here.
    pub(crate) fn on_behalf_of(&self, preview: Option<String>, show: impl FnOnce() + Send) {
        let Some(name) = preview else {
            return show();
        };
        let builder = thread::Builder::new().name(name.replace('\0', ""));
        thread::scope(|scope| drop(builder.spawn_scoped(scope, show)));
    }

    pub(crate) fn progress(&self, progress: Progress) {
        if self.hides_progress.load(Ordering::Relaxed)
            && !matches!(
                progress,
                Progress::Closing { .. } | Progress::Notifying { .. }
            )
        {
            return;
        }
        match progress {
            Progress::Discovering {
                warehouse,
                subscription,
            } => {
                let line = Line::styled(DIM, format!("Refreshing {warehouse}: {subscription}"));
                if !self.spin(&line) {
                    self.note(line);
                }
            }
            Progress::WaitingForClaim { stage } => {
                self.note(format!("Waiting for another promotion to {stage}"))
            }
            Progress::Pruning { stage, unfinished } => match unfinished {
                None => self.note(format!(
                    "Pruned {stage}, which has left its Pipeline; its history stays"
                )),
                Some(promotion) => self.warn(format!(
                    "{stage} has left its Pipeline with the promotion {promotion} unfinished; \
                     put it back, and `towpath run` will finish that"
                )),
            },
            Progress::Superseded { promotion, by } => {
                self.note(format!("Skipping {promotion}, which {by} supersedes"))
            }
            Progress::Resuming { promotion } => self.note(format!("Resuming {promotion}")),
            Progress::Closing { name, closing } => match closing {
                Closing::Closed => self.note(format!("Closed {name}")),
                Closing::AlreadyMerged => self.warn(format!("{name} has already been merged")),
                Closing::Failed(error) => self.warn(format!(
                    "cannot close {name}, which must no longer be merged: {error}"
                )),
            },
            Progress::Running {
                stage,
                freight,
                is_plan,
                is_rollback,
                is_teardown,
            } => {
                let (verb, preposition) = match (is_plan, is_rollback) {
                    _ if is_teardown => ("Tearing down ", " in "),
                    (false, false) => ("Promoting ", " to "),
                    (true, false) => ("Planning ", " to "),
                    (false, true) => ("Rolling back to ", " in "),
                    (true, true) => ("Planning a rollback to ", " in "),
                };
                self.note(
                    Line::from(verb)
                        .then(NAME, freight)
                        .plain(preposition)
                        .then(BOLD, stage),
                );
            }
            Progress::Verifying { stage, freight } => {
                let line = Line::from("Verifying ").then(NAME, freight);
                self.note(line.plain(" in ").then(BOLD, stage));
            }
            Progress::AwaitingHealth { issues } => {
                let line = Line::styled(NOTICE, "  ↻ ").plain("health");
                self.note(line.then(DIM, format!("  {}", issues.join("; "))));
            }
            Progress::Measured { check, measurement } => {
                self.note(measured(&check, &measurement));
                if measurement.phase.is_failure() {
                    let lines: Vec<_> = measurement.log.lines().collect();
                    for line in &lines[lines.len().saturating_sub(LOG_LINES)..] {
                        self.note(Line::styled(DIM, format!("    | {line}")));
                    }
                }
            }
            Progress::JobLeft { job, cause } => self.warn(format!(
                "the Job {job} is left for a later `run` to delete: {cause}"
            )),
            Progress::AwaitingMeasurement { at } => {
                self.spin(&format!("the next measurement is at {at:.0}").into());
            }
            Progress::Notifying { trouble } => trouble.into_iter().for_each(|it| self.warn(it)),
            Progress::StepStarted { uses } => drop(self.spin(&Line::from(uses))),
            Progress::StepLogged { line } => self.note(Line::styled(DIM, format!("    | {line}"))),
            Progress::StepFinished {
                uses,
                status,
                message,
            } => self.note(finished(&uses, status, &message)),
            Progress::StepRetrying { uses, message } => {
                self.note(
                    Line::styled(NOTICE, "  ↻ ")
                        .plain(uses)
                        .then(DIM, format!("  {message}")),
                );
            }
            Progress::Replaying { branch } => {
                self.note(Line::styled(NOTICE, "  ↻ ").plain(format!(
                    "{branch} has moved; running the steps again on its tip"
                )));
            }
        }
    }

    /// Shows `what` until the next output. False if there is no terminal to show it on.
    pub(crate) fn spin(&self, what: &Line) -> bool {
        let is_terminal = io::stderr().is_terminal();
        if is_terminal
            && let Ok(style) = ProgressStyle::with_template("  {spinner} {msg} {elapsed}")
        {
            self.stop_spinner();
            let spinner = ProgressBar::new_spinner()
                .with_style(style)
                .with_finish(ProgressFinish::AndClear);
            spinner.set_message(what.render(false).trim_end().to_owned());
            spinner.enable_steady_tick(Duration::from_millis(100));
            *self.spinner.lock() = Some(spinner);
        }
        is_terminal
    }

    pub(super) fn stop_spinner(&self) {
        if let Some(spinner) = self.spinner.lock().take() {
            spinner.finish_and_clear();
        }
    }
}

fn finished(uses: &str, status: StepStatus, message: &str) -> Line {
    let first_line = message.lines().next().unwrap_or_default();
    let (style, mark, detail) = match status {
        StepStatus::Succeeded => (GOOD, '✓', first_line),
        StepStatus::Failed | StepStatus::Errored => (BAD, '✗', first_line),
        StepStatus::Described => (NAME, '→', "not run in a plan"),
        StepStatus::Deferred => (NOTICE, '?', first_line),
        StepStatus::Skipped | StepStatus::Pending | StepStatus::Running | StepStatus::Aborted => {
            (DIM, '-', first_line)
        }
    };
    let line = Line::styled(style, format!("  {mark} ")).plain(uses);
    if detail.is_empty() {
        line
    } else {
        line.then(DIM, format!("  {detail}"))
    }
}

fn measured(check: &str, measurement: &Measurement) -> Line {
    let mark = match measurement.phase {
        VerificationPhase::Successful => '✓',
        VerificationPhase::Failed | VerificationPhase::Error => '✗',
        VerificationPhase::Running => '↻',
        _ => '?',
    };
    let details = [&measurement.value, &measurement.message].map(String::as_str);
    let line = Line::styled(phase_style(measurement.phase), format!("  {mark} ")).plain(check);
    (details.into_iter().filter(|it| !it.is_empty()))
        .fold(line, |line, detail| line.then(DIM, format!("  {detail}")))
}

pub(crate) fn phase_style(phase: VerificationPhase) -> Style {
    match phase {
        VerificationPhase::Successful => GOOD,
        VerificationPhase::Failed | VerificationPhase::Error => BAD,
        _ => NOTICE,
    }
}
