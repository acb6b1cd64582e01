//! One Stage's old promotions, actions and logs.

use std::collections::HashSet;

use towpath_model::{
    Action, ActionStatus, CollectedPromotions, Phase, Promotion, PromotionStatus, Stage,
    StageStatus, decide,
};

use super::Collector;
use crate::promotion::dated;
use crate::{Error, stage_labels};

impl Collector<'_> {
    pub(super) fn history(&mut self, stage: &Stage) -> Result<(), Error> {
        let mut history = self.engine.history_of(stage)?;
        // The claim is taken only if there is work, and a busy Stage is left for the next time.
        if !self.spent(stage, &history)?.is_empty()
            && let Some(held) = self.engine.try_hold(self.project.name(), stage.name())?
        {
            self.under(&held, |it| {
                let all = it.engine.history_of(stage)?;
                let spent = it.spent(stage, &all)?;
                it.remember(stage, &spent)?;
                it.delete_promotions(spent)
            })?;
            history = held.history_of(stage)?;
        }
        self.actions(stage, history.first())?;
        self.logs(stage, history)
    }

    fn spent<'h>(
        &self,
        stage: &Stage,
        history: &'h [Promotion],
    ) -> Result<Vec<&'h Promotion>, Error> {
        if history.is_empty() {
            return Ok(Vec::new());
        }
        let snapshot = self.engine.snapshot_for(self.project, [stage])?;
        let verified: HashSet<_> = (snapshot.all_freight().iter())
            .filter(|it| it.status.verified_in.contains_key(stage.name()))
            .map(|it| it.name())
            .collect();
        Ok(decide::spent_promotions(
            history,
            &snapshot.status(stage.name()).cloned().unwrap_or_default(),
            |name| verified.contains(name),
            self.keep,
            snapshot.now,
        ))
    }

    fn remember(&self, stage: &Stage, spent: &[&Promotion]) -> Result<(), Error> {
        let latest = |counts: fn(&PromotionStatus) -> bool| {
            let counted = spent.iter().filter(|it| counts(&it.status));
            counted.filter_map(|it| dated(it)).max()
        };
        let stored = self.engine.stored(self.project.name());
        Ok(
            stored.set_status(stage.name(), |it: &mut CollectedPromotions| {
                it.stops_until = (it.stops_until).max(latest(|it| it.phase == Phase::Succeeded));
                it.writes_until = (it.writes_until).max(latest(PromotionStatus::may_have_written));
            })?,
        )
    }

    pub(super) fn delete_promotions<'p>(
        &mut self,
        oldest_first: impl IntoIterator<Item = &'p Promotion>,
    ) -> Result<(), Error> {
        for promotion in oldest_first {
            (self.engine.stored::<PromotionStatus>(self.project.name()))
                .delete(promotion.name())?;
            self.haul.promotions += 1;
        }
        Ok(())
    }

    fn actions(&mut self, stage: &Stage, first: Option<&Promotion>) -> Result<(), Error> {
        let stored = self.engine.stored::<ActionStatus>(self.project.name());
        let mut actions: Vec<Action> = stored.list(&stage_labels(stage.name()))?;
        actions.sort_by_key(|it| it.metadata.creation_timestamp);
        let (begins, now) = (
            first.and_then(|it| it.metadata.creation_timestamp),
            self.engine.runtime.clock.now(),
        );
        let spent = decide::spent_actions(&actions, begins, self.keep, now).count();
        for action in actions.drain(..spent) {
            stored.delete(action.name())?;
            self.haul.actions += 1;
        }
        for mut action in actions {
            let time = action.metadata.creation_timestamp;
            if decide::drop_old_logs(action.spec.logs.values_mut(), time, self.keep, now) {
                stored.update_spec(&action)?;
                self.haul.logs += 1;
            }
        }
        Ok(())
    }

    fn logs(&mut self, stage: &Stage, history: Vec<Promotion>) -> Result<(), Error> {
        let (engine, project, keep) = (self.engine, self.project.name(), self.keep);
        let now = engine.runtime.clock.now();
        let of_steps = |status: &mut PromotionStatus| {
            let logs = status.steps.iter_mut().map(|it| &mut it.log);
            decide::drop_old_logs(logs, status.finished_at, keep, now)
        };
        for mut promotion in history {
            if of_steps(&mut promotion.status) {
                (engine.stored(project)).change_status(promotion.name(), |it| _ = of_steps(it))?;
                self.haul.logs += 1;
            }
        }
        (engine.stored(project)).change_status(stage.name(), |status: &mut StageStatus| {
            let all = (status.verification.iter_mut()).chain(&mut status.verification_history);
            for verification in all.filter(|it| it.settled) {
                let results = verification.metric_results.iter_mut();
                let logs = (results.flat_map(|it| &mut it.measurements)).map(|it| &mut it.log);
                decide::drop_old_logs(logs, verification.finished_at, keep, now);
            }
        })?;
        Ok(())
    }
}
