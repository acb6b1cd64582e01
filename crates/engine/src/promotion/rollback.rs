//! Rolling a Stage back, on request or by policy.

use std::collections::HashSet;

use towpath_model::decide::{self, NoRollback, PlanFingerprint, Snapshot, Trail, Wanted};
use towpath_model::{Freight, Promotion, Rollback, Stage, Trigger};

use super::{Plan, draft};
use crate::{Engine, Error, HistoryEntry, stage_labels};

#[derive(Clone, Debug, Default)]
pub struct RollbackRequest {
    pub stage: String,
    /// Freight that the Stage has run, by any name; by default the one before.
    pub to: Option<String>,
    /// By default, that of the Stage's latest promotion.
    pub warehouse: Option<String>,
    pub force: bool,
    pub reason: String,
    pub skip_steps: Vec<String>,
    /// The rollback is refused if this plan has gone stale.
    pub expected_plan: Option<PlanFingerprint>,
}

impl Engine {
    pub fn plan_rollback(&self, request: &RollbackRequest) -> Result<Plan, Error> {
        let (project, stage) = self.stage(&request.stage)?;
        let snapshot = self.snapshot_for(project, [stage])?;
        self.describe(
            &snapshot,
            stage,
            &self.draft_rollback(&snapshot, stage, request)?,
        )
    }

    /// No gate stops it. It is planned first, so that one that is refused leaves no trace.
    pub fn rollback(&self, request: &RollbackRequest) -> Result<HistoryEntry, Error> {
        let (project, stage) = self.stage(&request.stage)?;
        let claimed = self.claim(project, stage)?;
        let engine = &claimed.engine;
        if let Some(earlier) = claimed.unfinished()? {
            let is_wanted = earlier.spec.rollback.is_some()
                && request
                    .to
                    .as_ref()
                    .is_none_or(|to| *to == earlier.spec.freight);
            if is_wanted && earlier.status.may_have_written() {
                return engine.history_entry(claimed.resume(earlier)?);
            }
            // Until it is known whether a push landed, it is not known what there is to undo.
            if earlier
                .status
                .pushes()
                .any(|push| !push.candidates.is_empty())
            {
                claimed.make_way(earlier)?;
            }
        }
        let snapshot = engine.snapshot_for(project, [stage])?;
        let mut promotion = engine.draft_rollback(&snapshot, stage, request)?;
        let plan = engine.describe(&snapshot, stage, &promotion)?;
        if let Some(reason) = plan.error {
            let stage = plan.stage;
            return Err(Error::NoRollback { stage, reason });
        }
        plan.refuse_if_not(request.expected_plan.as_ref())?;
        match claimed.unfinished()? {
            // It may have been merged, with more than was pushed.
            Some(earlier)
                if earlier
                    .status
                    .steps
                    .iter()
                    .any(|it| it.pull_request.is_some()) =>
            {
                claimed.make_way(earlier)?;
                let to = Some(promotion.spec.freight);
                let request = RollbackRequest {
                    to,
                    ..request.clone()
                };
                promotion = engine.draft_rollback(
                    &engine.snapshot_for(project, [stage])?,
                    stage,
                    &request,
                )?;
            }
            // It stops here, rather than carry on with the Freight that is leaving.
            Some(earlier) => drop(claimed.abort(earlier, "the Stage was rolled back")?),
            None => {}
        }
        engine.history_entry(claimed.start(promotion)?)
    }

    /// Rolls the Stage back if its `autoRollback` calls for that now. Unlike one that is asked for, it
    /// is recorded even if it is refused, which is what keeps it from being tried again.
    pub fn auto_rollback(&self, project: &str, stage: &str) -> Result<Option<HistoryEntry>, Error> {
        let project = self.runtime.manifests.projects.get(project);
        let Some((project, stage)) = project.and_then(|it| Some((it, it.stages.get(stage)?)))
        else {
            return Ok(None);
        };
        if decide::auto_rollback_policy(project, stage).is_none()
            || !decide::may_auto_rollback(&self.glancing().snapshot_for(project, [stage])?, stage)
        {
            return Ok(None);
        }
        let claimed = self.claim(project, stage)?;
        let engine = &claimed.engine;
        let (snapshot, history) = (
            engine.snapshot_for(project, [stage])?,
            engine.history_of(stage)?,
        );
        let Some((target, rollback)) = decide::auto_rollback(&snapshot, stage, &history) else {
            return Ok(None);
        };
        // What could not run for the promotion cannot run now either.
        let skipped = history.last().map_or(&[][..], |it| &it.spec.skip_steps);
        let draft = engine.draft_of(&snapshot, stage, target, rollback, Trigger::Auto, skipped)?;
        engine.history_entry(claimed.start(draft)?).map(Some)
    }

    fn draft_rollback(
        &self,
        snapshot: &Snapshot<'_>,
        stage: &Stage,
        request: &RollbackRequest,
    ) -> Result<Promotion, Error> {
        let collected = self.end_of_history(stage)?;
        let refusal = |reason: NoRollback| Error::NoRollback {
            stage: stage.name().to_owned(),
            reason: match reason {
                NoRollback::NothingEarlier | NoRollback::NotBehind if !collected.is_empty() => {
                    format!("its history does not go back to such Freight{collected}")
                }
                reason => reason.to_string(),
            },
        };
        let history = self.history_of(stage)?;
        let is_chosen = |it: &&Promotion| {
            request
                .warehouse
                .as_ref()
                .is_none_or(|name| *name == it.spec.origin.name)
        };
        let chosen = || history.iter().filter(is_chosen);
        let target = match &request.to {
            Some(wanted) => match find(snapshot, chosen(), wanted, stage) {
                Err(Error::NoRollback { .. }) if !collected.is_empty() => {
                    return Err(refusal(NoRollback::NotBehind));
                }
                found => Some(found?),
            },
            None => None,
        };
        let warehouse = match target {
            Some(target) => Some(target.warehouse()),
            None => chosen().next_back().map(|it| it.spec.origin.name.as_str()),
        };
        let trail = Trail::new(
            history
                .iter()
                .filter(|it| Some(&*it.spec.origin.name) == warehouse),
        );
        let target = target
            .map_or_else(|| trail.previous(), |it| Ok(it.name()))
            .map_err(refusal)?;
        let rollback = Rollback {
            force: request.force,
            reason: request.reason.clone(),
            ..trail.back_to(target).map_err(refusal)?
        };
        self.draft_of(
            snapshot,
            stage,
            target,
            rollback,
            Trigger::Manual,
            &request.skip_steps,
        )
    }

    fn draft_of(
        &self,
        snapshot: &Snapshot<'_>,
        stage: &Stage,
        target: &str,
        rollback: Rollback,
        trigger: Trigger,
        skip_steps: &[String],
    ) -> Result<Promotion, Error> {
        let freight = self.freight(stage.project(), target)?;
        let mut promotion = draft(
            snapshot,
            stage,
            &freight,
            trigger,
            skip_steps,
            self.runtime.actor(),
        )?;
        promotion.spec.holds_auto_promotion = true;
        promotion.spec.rollback = Some(Rollback {
            during_freeze: decide::freeze(snapshot, stage).map(|freeze| freeze.to_string()),
            ..rollback
        });
        Ok(promotion)
    }

    /// The oldest first.
    pub(crate) fn history_of(&self, stage: &Stage) -> Result<Vec<Promotion>, Error> {
        let labels = stage_labels(stage.name());
        let mut history: Vec<Promotion> = self.stored(stage.project()).list(&labels)?;
        history.sort_by_key(|promotion| promotion.metadata.creation_timestamp);
        Ok(history)
    }
}

/// Among the Freight that the Stage has had.
fn find<'a, 'p>(
    snapshot: &'a Snapshot<'_>,
    history: impl Iterator<Item = &'p Promotion>,
    text: &str,
    stage: &Stage,
) -> Result<&'a Freight, Error> {
    let had: HashSet<_> = history.map(|it| it.spec.freight.as_str()).collect();
    let had = || {
        snapshot
            .all_freight()
            .iter()
            .filter(|it| had.contains(it.name()))
    };
    let wanted = Wanted {
        freight: Some(text.to_owned()),
        ..Wanted::default()
    };
    let list = |all: Vec<&Freight>| {
        all.iter()
            .take(8)
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match wanted.select(had()) {
        found if found.len() == 1 => Ok(found[0]),
        found if found.is_empty() => Err(Error::NoRollback {
            stage: stage.name().to_owned(),
            reason: match list(had().collect()) {
                none if none.is_empty() => NoRollback::NothingEarlier.to_string(),
                known => format!("it has had no Freight that matches {wanted}, only {known}"),
            },
        }),
        several => Err(Error::AmbiguousFreight {
            wanted: wanted.to_string(),
            detail: format!("it could be {}", list(several)),
        }),
    }
}
