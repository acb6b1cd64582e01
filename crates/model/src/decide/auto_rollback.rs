//! Whether a Stage rolls itself back, and to what.

use super::rollback::has_left_changes;
use super::{Snapshot, Trail};
use crate::{
    AutoRollback, Phase, Project, Promotion, PromotionEnding, Rollback, Stage, StageStatus,
    VerificationEnding, VerificationPhase,
};

/// Whether it is worth reading the Stage's history for [`auto_rollback`].
pub fn may_auto_rollback(snapshot: &Snapshot<'_>, stage: &Stage) -> bool {
    let has_trouble = |status: &StageStatus| {
        let verification = status.verification.iter().any(|it| it.phase.is_failure());
        verification
            || status
                .last_promotion
                .iter()
                .any(|it| it.phase != Phase::Succeeded)
    };
    snapshot.status(stage.name()).is_some_and(has_trouble)
        && auto_rollback_policy(snapshot.project, stage).is_some()
}

/// The Freight to go back to, and how. `history` is the Stage's, the oldest first.
pub fn auto_rollback<'a>(
    snapshot: &Snapshot<'_>,
    stage: &Stage,
    history: &'a [Promotion],
) -> Option<(&'a str, Rollback)> {
    let (policy, status) = (
        auto_rollback_policy(snapshot.project, stage)?,
        snapshot.status(stage.name())?,
    );
    let has_counted = |it: &&Promotion| match &it.spec.rollback {
        Some(_) => !it.status.retryable,
        None => it.status.phase == Phase::Succeeded || has_left_changes(it),
    };
    let latest = history.iter().rfind(has_counted)?;
    // Neither a rollback's failure nor that of its verification starts another, so nothing loops.
    if status.current_promotion.is_some() || latest.spec.rollback.is_some() {
        return None;
    }
    let reason = cause(policy, status, latest)?;

    let trail = Trail::new(
        history
            .iter()
            .filter(|it| it.spec.origin == latest.spec.origin),
    );
    let is_good = |name: &&str| {
        let is_suspect = latest.status.phase == Phase::Succeeded && *name == latest.spec.freight;
        let freight = snapshot.freight(name);
        !is_suspect && freight.is_some_and(|it| it.status.verified_in.contains_key(stage.name()))
    };
    let target = trail.stops().find(is_good)?;
    let rollback = trail.back_to(target).ok()?;
    Some((target, Rollback { reason, ..rollback }))
}

/// The Stage's own, or else that of the first policy that selects it.
pub fn auto_rollback_policy<'a>(
    project: &'a Project,
    stage: &'a Stage,
) -> Option<&'a AutoRollback> {
    if let Some(own) = &stage.spec.auto_rollback {
        return own.0.as_ref();
    }
    let mut policies = project.config.promotion_policies.iter();
    let first = policies.find(|it| it.stage_selector.matches(&stage.metadata))?;
    first.auto_rollback.as_ref()?.0.as_ref()
}

fn cause(policy: &AutoRollback, status: &StageStatus, latest: &Promotion) -> Option<String> {
    let ending = match latest.status.phase {
        Phase::Succeeded => None,
        Phase::Failed => Some(PromotionEnding::Failed),
        Phase::Errored => Some(PromotionEnding::Errored),
        Phase::Running | Phase::Aborted => return None,
    };
    if let Some(ending) = ending {
        let reason = format!("The promotion failed: {}", latest.status.message);
        return policy.on_promotion.contains(&ending).then_some(reason);
    }
    let verification = (status.verification.as_ref())
        .filter(|it| it.promotion.as_deref() == Some(latest.name()))?;
    let is_cause = match (verification.phase, &policy.on_verification[..]) {
        (VerificationPhase::Failed, []) => true,
        (VerificationPhase::Failed, listed) => listed.contains(&VerificationEnding::Failed),
        (VerificationPhase::Error, listed) => listed.contains(&VerificationEnding::Error),
        _ => false,
    };
    is_cause.then(|| format!("The verification failed: {}", verification.message))
}
