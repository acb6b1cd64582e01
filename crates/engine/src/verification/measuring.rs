//! A verification's writes, under the claim that lets one process measure at a time.
//!
//! They go in this order, and the next holder completes any prefix: the measurements; the outcome;
//! the Freight; the history; the announcement; `settled`.

use std::cell::Cell;

use jiff::Timestamp;
use towpath_model::decide::{self, Judgement};
use towpath_model::{
    FreightStatus, MetricResult, Project, Stage, StageStatus, Verb, Verification, VerificationPhase,
};
use towpath_net::redact;

use super::probe::Probes;
use crate::claims::Held;
use crate::{Engine, Error, Event};

pub(super) struct Measuring<'a> {
    pub(super) engine: Held,
    pub(super) project: &'a Project,
    pub(super) stage: &'a Stage,
}

impl<'a> Measuring<'a> {
    /// None while another process is measuring.
    pub(super) fn claim(
        engine: &Engine,
        project: &'a Project,
        stage: &'a Stage,
    ) -> Result<Option<Self>, Error> {
        let name = measuring_claim(stage.name());
        let held = engine.try_hold(project.name(), &name)?;
        Ok(held.map(|engine| Self {
            engine,
            project,
            stage,
        }))
    }

    /// Takes the next measurement if it is due, and leaves the outcome or the next time on record.
    pub(super) fn take_next(self) -> Result<(), Error> {
        if let Some(verification) = self.engine.stage_status(self.stage)?.measurable() {
            match Probes::prepare(&self, verification) {
                Ok(probes) => self.measure(&probes, verification)?,
                Err(Unprepared::Store(error)) => return Err(error),
                Err(Unprepared::Fault(fault)) => {
                    let (fault, now) = (redact(&fault), self.engine.runtime.clock.now());
                    self.change(verification.number, |stored| {
                        decide::end_verification(stored, VerificationPhase::Error, &fault, now)
                    })?;
                }
            }
        }
        self.settle()
    }

    fn measure(&self, probes: &Probes<'_>, verification: &Verification) -> Result<(), Error> {
        let (clock, limits) = (&self.engine.runtime.clock, probes.limits());
        let judge = |verification: &mut Verification| match decide::judge(verification, &limits) {
            Judgement::Measure(_, at) => verification.next_measurement_at = Some(at),
            Judgement::Finished(phase, message) => {
                decide::end_verification(verification, phase, &message, clock.now())
            }
        };
        let begun = self.change(verification.number, |stored| {
            if stored.checks_fingerprint != probes.fingerprint {
                stored.checks_fingerprint.clone_from(&probes.fingerprint);
                stored.metric_results = probes.blank_results();
            }
            stored.phase = VerificationPhase::Running;
            judge(stored);
        })?;
        let Some(begun) = begun.filter(|begun| !begun.phase.is_finished()) else {
            return Ok(());
        };
        let index = match decide::judge(&begun, &limits) {
            Judgement::Measure(index, at) if at <= clock.now() => index,
            _ => return Ok(()),
        };

        let (measurement, progress) = probes.measure(index, &begun);
        let check = probes.check(index);
        let tallied = self.change_result(begun.number, index, |result| {
            let kept = check.measurements_kept;
            decide::tally(result, measurement.clone(), &limits[index], kept);
            result.progress.clone_from(&progress);
        })?;
        if tallied {
            let last = begun.metric_results[index].measurements.last();
            let is_no_news = last.is_some_and(|last| {
                last.phase == VerificationPhase::Running && last.message == measurement.message
            });
            if !is_no_news || measurement.phase.is_finished() {
                (self.engine.runtime.observe)(Event::Measured {
                    check: &check.name,
                    measurement: &measurement,
                });
            }
            self.change(begun.number, judge)?;
        }
        Ok(())
    }

    /// Writes to the Freight and the history what finished verifications have come to, and
    /// clears away their Jobs.
    pub(super) fn settle(&self) -> Result<(), Error> {
        let (engine, stage) = (&self.engine, self.stage.name());
        let status = engine.stage_status(self.stage)?;
        let is_unsettled = |it: &&Verification| it.phase.is_finished() && !it.settled;
        for verification in status.verifications().rev().filter(is_unsettled) {
            for name in verification.all_freight() {
                (engine.stored::<FreightStatus>(self.project.name()))
                    .change_status(name, |it| {
                        decide::settle_verification(it, name, stage, verification)
                    })?;
            }
            let (freight, Verification { phase, message, .. }) =
                (Some(verification.freight.as_str()), verification);
            let logs = verification.logs();
            match phase {
                VerificationPhase::Successful => {
                    engine.log_with(self.stage, Verb::Verified, freight, message, logs)?;
                }
                // Whoever asked for that is on record.
                VerificationPhase::Aborted => {}
                _ => {
                    let message = format!("{phase}: {message}");
                    engine.log_with(self.stage, Verb::NotVerified, freight, &message, logs)?;
                }
            }
            engine.announce_about::<FreightStatus>(self.project, &verification.freight, || {
                engine.verification_ended(self.project, stage, verification)
            })?;
            let stored = engine.stored::<StageStatus>(self.project.name());
            stored.change_status(stage, |status| {
                let all = (status.verification.iter_mut()).chain(&mut status.verification_history);
                (all.filter(|it| it.number == verification.number)).for_each(|it| it.settled = true)
            })?;
        }
        self.clear_jobs(&status)
    }

    /// False if the verification is no longer being measured.
    pub(super) fn change_result(
        &self,
        number: u32,
        index: usize,
        change: impl Fn(&mut MetricResult),
    ) -> Result<bool, Error> {
        let changed = self.change(number, |stored| {
            stored.metric_results.get_mut(index).map(&change);
        });
        Ok(changed?.is_some())
    }

    /// None, and no change, if it has been ended or a promotion has begun.
    pub(super) fn change(
        &self,
        number: u32,
        change: impl Fn(&mut Verification),
    ) -> Result<Option<Verification>, Error> {
        let applies = Cell::new(false);
        let stored = self.engine.stored::<StageStatus>(self.project.name());
        let state = stored.with_changed_status(self.stage.name(), |status| {
            applies.set(status.measurable().is_some_and(|it| it.number == number));
            (status.verification.iter_mut().filter(|_| applies.get())).for_each(&change);
        })?;
        Ok(state.and_then(|state| state.status.verification.filter(|_| applies.get())))
    }
}

/// Why nothing can be measured.
pub(super) enum Unprepared {
    /// In the manifests, which ends the verification.
    Fault(String),
    Store(Error),
}

impl From<String> for Unprepared {
    fn from(fault: String) -> Self {
        Self::Fault(fault)
    }
}

/// Whether a holder of the claim would find anything to measure or to settle.
pub(super) fn is_due(status: &StageStatus, now: Timestamp) -> bool {
    (status.measurable()).is_some_and(|it| it.next_measurement_at.is_none_or(|at| at <= now))
        || (status.verifications()).any(|it| it.phase.is_finished() && !it.settled)
}

/// No Stage has an underscore in its name.
pub(crate) fn measuring_claim(stage: &str) -> String {
    format!("{stage}_v")
}
