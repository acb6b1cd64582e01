//! The event that a change to a promotion, a verification or a Stage stands for.

use jiff::Timestamp;
use serde_json::json;
use towpath_model::{
    Action, EventType, Freight, GitOpsKind, Health, Phase, Project, Promotion, PromotionStatus,
    StepRecord, Trigger, Verb, Verification, VerificationPhase, decide,
};

use super::occurrence::{FreightFacts, Occurrence, PromotionFacts};
use crate::{Engine, Error};

/// The step that waits for one, and its address.
pub(crate) fn awaited_pull_request(status: &PromotionStatus) -> Option<(&StepRecord, &str)> {
    let mut waiting = (status.steps.iter()).filter(|it| it.wait.is_some());
    let step = waiting.next().filter(|_| status.phase == Phase::Running)?;
    Some((step, &step.pull_request.as_ref()?.url))
}

/// Each of these gives None for what is no event.
impl Engine {
    pub(crate) fn promotion_started(
        &self,
        project: &Project,
        promotion: &Promotion,
    ) -> Result<Option<Occurrence>, Error> {
        let (kind, time) = (
            EventType::PromotionCreated,
            promotion.metadata.creation_timestamp,
        );
        self.of_promotion(kind, project, promotion, &PromotionStatus::default(), time)
    }

    pub(crate) fn promotion_waiting(
        &self,
        project: &Project,
        promotion: &Promotion,
        status: &PromotionStatus,
    ) -> Result<Option<Occurrence>, Error> {
        let Some((step, _)) = awaited_pull_request(status) else {
            return Ok(None);
        };
        let kind = EventType::PromotionWaitingForPullRequest;
        self.of_promotion(kind, project, promotion, status, step.started_at)
    }

    pub(crate) fn promotion_ended(
        &self,
        project: &Project,
        promotion: &Promotion,
    ) -> Result<Option<Occurrence>, Error> {
        let Promotion { spec, status, .. } = promotion;
        let kind = match status.phase {
            Phase::Running => return Ok(None),
            Phase::Succeeded if spec.rollback.is_some() => EventType::PromotionRolledBack,
            Phase::Succeeded => EventType::PromotionSucceeded,
            Phase::Failed => EventType::PromotionFailed,
            Phase::Errored => EventType::PromotionErrored,
            Phase::Aborted => EventType::PromotionAborted,
        };
        let stage = project.stages.get(&spec.stage);
        let is_pending = status.phase == Phase::Succeeded
            && stage.is_some_and(|it| decide::must_be_verified(it, promotion));
        let applications = (decide::health::checks_of(promotion).into_iter())
            .filter(|it| it.kind == GitOpsKind::Application)
            .map(|it| json!({"namespace": it.namespace, "name": it.name}));
        let event = self.of_promotion(kind, project, promotion, status, status.finished_at)?;
        Ok(event.map(|event| {
            (event.with("verificationPending", is_pending))
                .with("applications", Vec::from_iter(applications))
        }))
    }

    fn of_promotion(
        &self,
        kind: EventType,
        project: &Project,
        promotion: &Promotion,
        status: &PromotionStatus,
        time: Option<Timestamp>,
    ) -> Result<Option<Occurrence>, Error> {
        let spec = &promotion.spec;
        if spec.trigger == Trigger::Adopt {
            return Ok(None);
        }
        let message = match &spec.rollback {
            Some(rollback) if status.message.is_empty() => &rollback.reason,
            _ => &status.message,
        };
        let identity = (
            promotion.name(),
            awaited_pull_request(status).map(|it| it.1),
        );
        let event = Occurrence::new(kind, project, Some(&spec.stage), identity, time);
        Ok(Some(Occurrence {
            freight: self.freight_facts(project, &spec.freight)?,
            promotion: Some(PromotionFacts::of(promotion, status)),
            ..event.saying(Some(&spec.actor), message)
        }))
    }

    pub(crate) fn verification_ended(
        &self,
        project: &Project,
        stage: &str,
        verification: &Verification,
    ) -> Result<Option<Occurrence>, Error> {
        let kind = match verification.phase {
            VerificationPhase::Pending | VerificationPhase::Running => return Ok(None),
            VerificationPhase::Successful => EventType::FreightVerificationSucceeded,
            VerificationPhase::Failed => EventType::FreightVerificationFailed,
            VerificationPhase::Error => EventType::FreightVerificationErrored,
            VerificationPhase::Aborted => EventType::FreightVerificationAborted,
            VerificationPhase::Inconclusive => EventType::FreightVerificationInconclusive,
        };
        let actor = match (&verification.actor, &verification.promotion) {
            (None, Some(name)) => (self.stored::<PromotionStatus>(project.name()).get(name)?)
                .map(|promotion| promotion.spec.actor),
            (actor, _) => actor.clone(),
        };
        let Verification {
            number,
            started_at,
            finished_at,
            ..
        } = verification;
        let event = Occurrence::new(
            kind,
            project,
            Some(stage),
            (number, started_at),
            *finished_at,
        )
        .saying(actor.as_deref(), &verification.message)
        .with("verificationStartTime", started_at)
        .with("verificationFinishTime", finished_at)
        .with("analysisTriggeredByPromotion", &verification.promotion);
        let freight = self.freight_facts(project, &verification.freight)?;
        Ok(Some(Occurrence { freight, ..event }))
    }

    pub(crate) fn action_taken(
        &self,
        project: &Project,
        Action { metadata, spec, .. }: &Action,
    ) -> Result<Option<Occurrence>, Error> {
        let kind = match spec.verb {
            Verb::Approved => EventType::FreightApproved,
            Verb::Paused => EventType::StagePaused,
            Verb::Resumed => EventType::StageResumed,
            _ => return Ok(None),
        };
        let time = metadata.creation_timestamp;
        let event = Occurrence::new(kind, project, Some(&spec.stage), &metadata.name, time);
        let freight = (spec.freight.as_ref()).map(|name| self.freight_facts(project, name));
        Ok(Some(Occurrence {
            freight: freight.transpose()?.flatten(),
            ..event.saying(Some(&spec.actor), &spec.message)
        }))
    }

    pub(crate) fn health_changed(
        &self,
        project: &Project,
        stage: &str,
        [before, after]: [&Health; 2],
    ) -> Result<Option<Occurrence>, Error> {
        use towpath_model::HealthState::Unhealthy;
        if before.status == Unhealthy || after.status != Unhealthy {
            return Ok(None);
        }
        let (kind, spell) = (
            EventType::StageUnhealthy,
            (&before.promotion, before.unhealthy_until),
        );
        let event = Occurrence::new(kind, project, Some(stage), spell, after.checked_at);
        let promotion = (self.stored::<PromotionStatus>(project.name())).get(&after.promotion)?;
        let freight = promotion.map(|it| self.freight_facts(project, &it.spec.freight));
        Ok(Some(Occurrence {
            freight: freight.transpose()?.flatten(),
            ..event.saying(None, &after.issues.join("; "))
        }))
    }

    fn freight_facts(&self, project: &Project, name: &str) -> Result<Option<FreightFacts>, Error> {
        let freight: Option<Freight> = self.stored(project.name()).get(name)?;
        Ok(freight.as_ref().map(FreightFacts::of))
    }
}
