//! A promotion's life in the store, under its Stage's claim.
//!
//! The writes go in this order, and whoever next holds the claim completes any prefix of them:
//! the Stage names the promotion; the Promotion is created; its progress and then its end are
//! recorded; the end is announced; Freight is updated; the Stage is updated and names it no more.
//! Each is refused once the claim has been lost.

use towpath_model::data::Data;
use towpath_model::decide;
use towpath_model::{
    FreightStatus, Phase, Project, Promotion, PromotionReference, PromotionSpec, PromotionStatus,
    Stage, StageStatus, Step, StepStatus, Trigger, Var,
};
use towpath_net::mask_url_passwords;
use towpath_store::{Stored, Typed};

use super::began_at;
use super::requested::seal;
use super::running::REPLACED;
use super::state::Right;
use crate::claims::Held;
use crate::notify::awaited_pull_request;
use crate::{Engine, Error, Event};

/// A Stage that no one else is promoting to, for as long as this lives.
pub(crate) struct Claimed<'a> {
    pub(crate) engine: Held,
    project: &'a Project,
    stage: &'a Stage,
}

impl Engine {
    pub(crate) fn claim<'a>(
        &'a self,
        project: &'a Project,
        stage: &'a Stage,
    ) -> Result<Claimed<'a>, Error> {
        let name = stage.name();
        Ok(Claimed {
            engine: self.hold(project.name(), name, Event::WaitingForClaim { stage: name })?,
            project,
            stage,
        })
    }

    /// None while someone else holds it.
    pub(crate) fn try_claim<'a>(
        &'a self,
        project: &'a Project,
        stage: &'a Stage,
    ) -> Result<Option<Claimed<'a>>, Error> {
        let held = self.try_hold(project.name(), stage.name())?;
        Ok(held.map(|engine| Claimed {
            engine,
            project,
            stage,
        }))
    }
}

impl Claimed<'_> {
    /// The promotion that an earlier holder of the claim left running. One that had ended, had not
    /// yet been created or has been superseded is cleared up on the way.
    pub(crate) fn unfinished(&self) -> Result<Option<Promotion>, Error> {
        let stage = self.stored::<StageStatus>().get(self.stage.name())?;
        let status = stage.unwrap_or_default().status;
        let Some(current) = status.current_promotion else {
            return Ok(None);
        };
        match self.stored::<PromotionStatus>().get(&current.name)? {
            Some(promotion)
                if promotion.status.phase == Phase::Running
                    && (status.seal.as_ref()).is_some_and(|it| *it != seal(&promotion.spec)) =>
            {
                self.abort(promotion, "someone has changed its steps")?;
            }
            Some(promotion) if promotion.status.phase == Phase::Running => {
                return self.unless_superseded(promotion);
            }
            Some(promotion) => self.settle(&promotion)?,
            None => self.change_stage(|stage| stage.current_promotion = None)?,
        }
        Ok(None)
    }

    fn unless_superseded(&self, promotion: Promotion) -> Result<Option<Promotion>, Error> {
        let snapshot = self.engine.snapshot_for(self.project, [self.stage])?;
        let Some(by) = decide::superseding(&snapshot, self.stage, &promotion) else {
            return Ok(Some(promotion));
        };
        (self.engine.runtime.observe)(Event::Superseded {
            promotion: promotion.name(),
            by,
        });
        self.abort(promotion, &format!("skipped, as {by} supersedes it"))?;
        Ok(None)
    }

    pub(crate) fn start(&self, draft: Promotion) -> Result<Promotion, Error> {
        if draft.spec.trigger != Trigger::Teardown {
            self.engine.refuse_ended_preview(self.project, self.stage)?;
        }
        if matches!(draft.spec.trigger, Trigger::Manual | Trigger::Auto)
            && draft.spec.rollback.is_none()
        {
            self.engine.reach_job_clusters(self.project, self.stage)?;
        }
        (self.engine).keep_freight(self.project.name(), &draft.spec.freight)?;
        let reference = PromotionReference {
            name: draft.name().to_owned(),
            freight: draft.spec.freight.clone(),
        };
        let stored = fit_for_storage(&draft.spec);
        let seal = began_at(draft.name()).is_none().then(|| seal(&stored));
        self.change_stage(|stage| {
            stage.current_promotion = Some(reference.clone());
            stage.seal.clone_from(&seal);
            stage.aborts.remove(&draft.spec.origin.name);
        })?;
        let created = (self.stored::<PromotionStatus>()).ensure(draft.metadata.clone(), stored)?;
        if let Err(error) = self.engine.confirm_claim() {
            self.withdraw(&created)?;
            return Err(error);
        }
        self.carry_on(draft, Right::Write)
    }

    /// Creating is no swap, so it may have come after a later holder found nothing to take up.
    fn withdraw(&self, created: &Promotion) -> Result<(), Error> {
        let engine = self.engine.unfenced();
        let current = engine.stage_status(self.stage)?.current_promotion;
        if created.status == PromotionStatus::default()
            && current.is_none_or(|it| it.name != created.name())
        {
            (engine.stored::<PromotionStatus>(self.project.name())).delete_unchanged(created)?;
        }
        Ok(())
    }

    pub(crate) fn resume(&self, promotion: Promotion) -> Result<Promotion, Error> {
        match self.engine.abort_reason(&promotion)? {
            // With no write to ask about, its steps need not even be able to run.
            Some(reason) if !promotion.status.may_have_written() => self.abort(promotion, &reason),
            _ => self.take_up(promotion, Right::Write),
        }
    }

    /// Ends a promotion that is no longer wanted: aborted, unless a push of it has reached a branch
    /// that is not just that of an open pull request.
    pub(crate) fn replace(&self, promotion: Promotion) -> Result<Promotion, Error> {
        let (engine, status) = (&self.engine, &promotion.status);
        if status.has_only_proposed() && !self.close_pull_requests(status)? {
            let status = engine.aborted(status.clone(), REPLACED);
            return self.store(promotion, status);
        }
        if promotion.status.may_have_pushed() {
            return self.take_up(promotion, Right::Finish);
        }
        let reason = self.engine.abort_reason(&promotion)?;
        self.abort(promotion, reason.as_deref().unwrap_or(REPLACED))
    }

    /// As [`Self::replace`], and an error if it has still not ended.
    pub(crate) fn make_way(&self, earlier: Promotion) -> Result<(), Error> {
        let Promotion {
            metadata, status, ..
        } = self.replace(earlier)?;
        match status.phase {
            Phase::Running => Err(Error::Unfinished {
                promotion: metadata.name,
                message: status.message,
            }),
            _ => Ok(()),
        }
    }

    fn take_up(&self, mut promotion: Promotion, right: Right) -> Result<Promotion, Error> {
        (self.engine.runtime.observe)(Event::Resuming {
            promotion: promotion.name(),
        });
        // If the manifests still say the same, they have what storage left out.
        if let Ok(recipe) = decide::recipe(self.stage, self.project, &self.engine.runtime.manifests)
            && decide::fingerprint(&recipe) == promotion.spec.recipe_fingerprint
        {
            (promotion.spec.vars, promotion.spec.steps) = (recipe.vars, recipe.steps);
        }
        self.carry_on(promotion, right)
    }

    pub(crate) fn abort(&self, promotion: Promotion, reason: &str) -> Result<Promotion, Error> {
        let status = self.engine.aborted(promotion.status.clone(), reason);
        self.record(promotion, status)
    }

    fn carry_on(&self, mut promotion: Promotion, right: Right) -> Result<Promotion, Error> {
        let (engine, project) = (&self.engine, self.project);
        if promotion.status.steps.is_empty() {
            engine.announce_about::<PromotionStatus>(project, promotion.name(), || {
                engine.promotion_started(project, &promotion)
            })?;
        }
        let mut report = engine.run_promotion(project, &promotion, right)?;
        // A merge that came just before the abort has changed the Stage, and must be seen.
        if report.status.phase == Phase::Aborted && self.close_pull_requests(&report.status)? {
            promotion.status.steps = report.status.steps;
            report = engine.run_promotion(project, &promotion, right)?;
        }
        // A plain failure would read as though nothing had been shipped.
        let wrote = (report.status.may_have_written()).then(|| promotion.name().to_owned());
        match (self.record(promotion, report.status), wrote) {
            (Err(Error::Store(cause)), Some(promotion)) => {
                Err(Error::Unrecorded { promotion, cause })
            }
            (recorded, _) => recorded,
        }
    }

    fn record(&self, promotion: Promotion, status: PromotionStatus) -> Result<Promotion, Error> {
        // Before the end is stored, so that a crash cannot leave them open with nobody to look.
        if !matches!(status.phase, Phase::Running | Phase::Succeeded) {
            self.engine.doubt_failure(&promotion, &status)?;
            self.close_pull_requests(&status)?;
        }
        self.store(promotion, status)
    }

    /// Whether any has been merged after all.
    fn close_pull_requests(&self, status: &PromotionStatus) -> Result<bool, Error> {
        self.engine.confirm_claim()?;
        Ok(self.engine.close_pull_requests(self.project, status))
    }

    fn store(&self, promotion: Promotion, mut status: PromotionStatus) -> Result<Promotion, Error> {
        if status.phase == Phase::Aborted {
            let running = (status.steps.iter_mut()).filter(|it| it.status == StepStatus::Running);
            running.for_each(|it| {
                (it.status, it.finished_at) = (StepStatus::Aborted, status.finished_at)
            });
        }
        let (engine, project) = (&self.engine, self.project);
        let [before, now] =
            [&promotion.status, &status].map(|it| awaited_pull_request(it).map(|it| it.1));
        if now != before {
            engine.announce_about::<PromotionStatus>(project, promotion.name(), || {
                engine.promotion_waiting(project, &promotion, &status)
            })?;
        }
        let promotion = engine.store_progress(&promotion, &status)?;
        if promotion.status.phase != Phase::Running {
            self.settle(&promotion)?;
        }
        Ok(promotion)
    }

    fn settle(&self, promotion: &Promotion) -> Result<(), Error> {
        let (engine, project) = (&self.engine, self.project);
        engine.announce_about::<PromotionStatus>(project, promotion.name(), || {
            engine.promotion_ended(project, promotion)
        })?;
        let (stage, spec) = (self.stage.name(), &promotion.spec);
        let at = promotion
            .status
            .finished_at
            .unwrap_or_else(|| self.engine.runtime.clock.now());
        let needs_verification = decide::must_be_verified(self.stage, promotion);
        if promotion.status.phase == Phase::Succeeded {
            let state = self.stored::<StageStatus>().get(stage)?.unwrap_or_default();
            let freight = self.stored::<FreightStatus>();
            let health = state.status.health.as_ref();
            if let Some(old) = state
                .status
                .current_freight
                .get(&spec.origin.name)
                .filter(|old| old.name != spec.freight)
            {
                freight
                    .change_status(&old.name, |status| decide::leave(status, stage, health, at))?;
            }
            // What has been rolled back must not go on to the next Stage.
            for name in spec.rollback.iter().flat_map(|rollback| &rollback.freight) {
                freight.change_status(name, |status| _ = status.verified_in.remove(stage))?;
            }
            freight.change_status(&spec.freight, |status| match spec.trigger {
                Trigger::Teardown => decide::leave(status, stage, health, at),
                _ => decide::enter(status, stage, !needs_verification, at),
            })?;
        }
        // A write whose answer was lost is tried again, and must not count twice.
        self.change_stage(|stage| {
            if (stage.current_promotion.as_ref()).is_some_and(|it| it.name == promotion.name()) {
                decide::settle_stage(stage, promotion, needs_verification, at);
            }
        })
    }

    fn change_stage(&self, change: impl Fn(&mut StageStatus)) -> Result<(), Error> {
        Ok(self.stored().set_status(self.stage.name(), change)?)
    }

    fn stored<S: Stored>(&self) -> Typed<'_, S> {
        self.engine.stored(self.project.name())
    }
}

/// With private keys, and the passwords in any URL, masked.
fn fit_for_storage(spec: &PromotionSpec) -> PromotionSpec {
    fn mask(data: &mut Data) {
        match data {
            Data::String(text) if text.contains("PRIVATE KEY BLOCK-----") => "***".clone_into(text),
            Data::String(text) => *text = mask_url_passwords(text),
            Data::List(items) => items.iter_mut().for_each(mask),
            Data::Map(map) => map.values_mut().for_each(mask),
            _ => {}
        }
    }
    fn mask_all(vars: &mut [Var], steps: &mut [Step]) {
        vars.iter_mut().for_each(|var| mask(&mut var.value));
        for step in steps {
            mask(&mut step.config);
            (step.for_each.iter_mut()).for_each(|each| mask(&mut each.items));
            mask_all(&mut step.vars, &mut step.steps);
        }
    }
    let mut spec = spec.clone();
    mask_all(&mut spec.vars, &mut spec.steps);
    spec
}
