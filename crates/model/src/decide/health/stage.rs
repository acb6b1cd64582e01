//! A Stage's health from one promotion to the next, and what waits for it.

use jiff::{SignedDuration, Timestamp};

use super::{Ailment, Symptom};
use crate::decide::end_verification;
use crate::decide::rollback::has_left_changes;
use crate::{
    Health, HealthCheck, HealthState, Phase, Promotion, StageStatus, StepStatus, VerificationPhase,
};

/// What never becomes ready is Progressing for ever, and newer Freight may be the cure.
const LONGEST_QUEUE: SignedDuration = SignedDuration::from_mins(30);

/// Those that its steps have left. Of several for one object, the last counts.
pub fn checks_of(promotion: &Promotion) -> Vec<HealthCheck> {
    let steps = promotion.status.steps.iter();
    let succeeded = steps.filter(|step| step.status == StepStatus::Succeeded);
    let mut checks: Vec<HealthCheck> = Vec::new();
    for check in succeeded.flat_map(|step| &step.health_checks) {
        checks.retain(|earlier| !earlier.is_of_same_object(check));
        checks.push(check.clone());
    }
    checks
}

/// What the end of `promotion` makes of the Stage's health.
pub(in crate::decide) fn settle(stage: &mut StageStatus, promotion: &Promotion, at: Timestamp) {
    let unhealthy_until = stage.health.as_ref().and_then(|it| it.last_unhealthy(at));
    let unknown = |issue: &str, checks| Health {
        status: HealthState::Unknown,
        issues: vec![issue.to_owned()],
        checked_at: None,
        unhealthy_until,
        promotion: promotion.name().to_owned(),
        promoted_at: at,
        checks,
    };
    if promotion.status.phase == Phase::Succeeded {
        let checks = checks_of(promotion);
        stage.health = (!checks.is_empty()).then(|| unknown("it has not been assessed", checks));
    } else if stage.health.is_some() && has_left_changes(promotion) {
        // The earlier checks would take this promotion's commit for a descendant of their own.
        let issue = "the last promotion made changes and did not succeed";
        stage.health = Some(unknown(issue, Vec::new()));
        let verification = stage.verification.as_mut();
        if let Some(pending) = verification.filter(|it| it.phase == VerificationPhase::Pending) {
            let reason = "a later promotion changed the Stage before it was Healthy";
            end_verification(pending, VerificationPhase::Aborted, reason, at);
        }
    }
}

/// Records what the checks of `promotion` have found, unless another has ended meanwhile.
pub fn record(stage: &mut StageStatus, promotion: &str, ailments: &[Ailment], at: Timestamp) {
    let was_held_up = stage.health_awaited().is_some();
    let Some(health) = (stage.health.as_mut()).filter(|it| it.promotion == promotion) else {
        return;
    };
    // Another revision is just what a promotion under way is meant to bring.
    let state = |ailment: &Ailment| match ailment.symptom {
        Symptom::Elsewhere if stage.current_promotion.is_some() => HealthState::Progressing,
        symptom => symptom.state(),
    };
    let worst = ailments.iter().map(state).max();
    health.unhealthy_until = health.last_unhealthy(at);
    health.status = worst.unwrap_or(HealthState::Healthy);
    health.issues = ailments.iter().map(|it| it.message.clone()).collect();
    health.checked_at = Some(at);
    // An `initialDelay` counts from here.
    if let Some(pending) = (stage.verification.as_mut()).filter(|_| was_held_up && worst.is_none())
    {
        pending.started_at = at;
    }
}

/// Whether the next automatic promotion waits for the health and verification of the last.
pub(crate) fn holds_up_queue(stage: &StageStatus, now: Timestamp) -> bool {
    match stage.health_awaited() {
        Some(_) => queue_opens(stage).is_some_and(|time| now < time),
        None => stage.is_verifying(),
    }
}

/// When the next automatic promotion stops waiting for health that is in sight.
pub(crate) fn queue_opens(stage: &StageStatus) -> Option<Timestamp> {
    let health = stage.health_awaited()?;
    let is_in_sight = health.status != HealthState::Unhealthy && !health.checks.is_empty();
    (health.promoted_at.checked_add(LONGEST_QUEUE).ok()).filter(|_| is_in_sight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::{enter, leave};
    use crate::{ClusterChoice, FreightStatus, GitOpsKind, Verification};

    fn after(minutes: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minutes)
    }

    fn just_promoted() -> StageStatus {
        let check = HealthCheck {
            cluster: ClusterChoice::default(),
            server: String::new(),
            kind: GitOpsKind::Application,
            namespace: String::new(),
            name: String::new(),
            revisions: Vec::new(),
        };
        let health = Health {
            promotion: "first".to_owned(),
            checks: vec![check],
            ..Health::default()
        };
        StageStatus {
            health: Some(health),
            verification: Some(Verification::default()),
            ..StageStatus::default()
        }
    }

    #[test]
    fn a_stage_that_never_settles_holds_up_the_queue_for_half_an_hour() {
        let mut stage = just_promoted();
        record(
            &mut stage,
            "first",
            &[Symptom::Progressing.saying("")],
            after(1),
        );
        assert!(holds_up_queue(&stage, after(29)));
        assert!(!holds_up_queue(&stage, after(30)));
    }

    #[test]
    fn freight_soaks_only_since_the_stage_was_last_unhealthy() {
        let soak_on_leaving = |stage: &StageStatus| {
            let mut freight = FreightStatus::default();
            enter(&mut freight, "dev", true, after(0));
            leave(&mut freight, "dev", stage.health.as_ref(), after(60));
            freight.verified_in["dev"].longest_soak.as_mins()
        };
        let mut stage = just_promoted();
        record(&mut stage, "first", &[], after(1));
        assert_eq!(soak_on_leaving(&stage), 60);
        record(
            &mut stage,
            "first",
            &[Symptom::Failing.saying("")],
            after(10),
        );
        assert_eq!(soak_on_leaving(&stage), 0);
        record(&mut stage, "first", &[], after(40));
        record(&mut stage, "first", &[], after(50));
        assert_eq!(soak_on_leaving(&stage), 20);
    }

    #[test]
    fn a_verification_starts_with_the_health_of_its_own_promotion() {
        let mut stage = just_promoted();
        record(&mut stage, "earlier", &[], after(1));
        assert_eq!(stage.measurable(), None);
        record(&mut stage, "first", &[], after(40));
        record(&mut stage, "first", &[], after(41));
        assert_eq!(stage.measurable().map(|it| it.started_at), Some(after(40)));
        assert!(holds_up_queue(&stage, after(41)));
    }
}
