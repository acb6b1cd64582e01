//! Lead time, failed deployments and time to restore, as `docs/reference/metrics.md` defines them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use towpath_engine::Occurrence;
use towpath_model::{
    Artifact, FreightSpec, FreightStatus, HealthState, Labels, Phase, Promotion, PromotionStatus,
    STAGE_LABEL, StageStatus, Trigger, VerificationPhase, decide,
};
use towpath_store::{Error, Store, Stored, Typed};

use crate::SYSTEM_PROJECT;

/// More than a Stage remembers of its verifications.
const BLAMED_KEPT: usize = 32;
/// The year 2000. Reproducible builds give a fixed time before it.
const EARLIEST_REAL_TIME: Timestamp = Timestamp::constant(946_684_800, 0);

/// Of one Stage. It is stored, so that a restart neither forgets an outage nor counts it again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Outages {
    failing_since: Option<Timestamp>,
    /// The latest promotions that have been found at fault.
    blamed: Vec<String>,
}

impl Stored for Outages {
    const KIND: &str = "Outages";
    type Spec = ();
}

/// What a look at a Stage has found that no earlier one had.
#[derive(Default)]
pub(super) struct News {
    pub(super) failed_deployments: u64,
    pub(super) has_begun_to_fail: bool,
    /// In seconds.
    pub(super) restored_after: Option<f64>,
}

pub(super) struct Deployments<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) project: &'a str,
    pub(super) stage: &'a str,
}

impl Deployments<'_> {
    /// In seconds. None if the Stage had that Freight already.
    pub(super) fn lead_time(&self, deployment: &Occurrence) -> Result<Option<f64>, Error> {
        let Some(freight) = &deployment.freight else {
            return Ok(None);
        };
        let labels = Labels::from([(STAGE_LABEL.to_owned(), self.stage.to_owned())]);
        let is_earlier = |it: &Promotion| {
            (it.status.phase, &it.spec.origin) == (Phase::Succeeded, &freight.spec.origin)
                && it.status.finished_at < Some(deployment.time)
        };
        let history = self.stored::<PromotionStatus>().list(&labels)?.into_iter();
        let replaced = match history
            .filter(is_earlier)
            .max_by_key(|it| it.status.finished_at)
        {
            Some(last) if last.spec.freight == freight.name => return Ok(None),
            Some(last) => self.stored::<FreightStatus>().get(&last.spec.freight)?,
            None => None,
        };
        let made = made_at(&freight.spec, replaced.as_ref().map(|it| &it.spec));
        Ok((made.or(freight.create_time)).map(|it| seconds(it, deployment.time)))
    }

    /// Verifications and rollbacks that ended before `since` are left to whoever saw them.
    pub(super) fn review(&self, since: Timestamp) -> Result<News, Error> {
        let stage = self.stored::<StageStatus>().get(self.stage)?;
        let stage = stage.unwrap_or_default().status;
        let records = Typed::<Outages>::new(self.store, SYSTEM_PROJECT);
        let name = decide::fingerprint(&(self.project, self.stage));
        let before = records.get(&name)?.unwrap_or_default().status;
        let (mut after, mut news) = (before.clone(), News::default());

        let mut suspects = Vec::from_iter(found_failing(&stage, since));
        let undone = self.undone_deployments(&stage, since)?;
        let is_known = |name: &String| {
            before.blamed.contains(name) || suspects.iter().any(|(it, _)| it == name)
        };
        if !undone.iter().any(|(name, _)| is_known(name)) {
            suspects.extend(undone.last().cloned());
        }
        for (name, time) in suspects {
            if !after.blamed.contains(&name) {
                let promotion = self.stored::<PromotionStatus>().get(&name)?;
                news.failed_deployments +=
                    u64::from(promotion.is_some_and(|it| is_deployment(&it)));
                after.failing_since.get_or_insert(time);
                after.blamed.push(name);
            }
        }
        (after.blamed).drain(..after.blamed.len().saturating_sub(BLAMED_KEPT));

        let condition = Condition::of(&stage);
        if let Condition::Failing(time) = condition {
            after.failing_since.get_or_insert(time);
        }
        news.has_begun_to_fail = before.failing_since.is_none() && after.failing_since.is_some();
        if let Condition::Sound(time) = condition {
            news.restored_after = after.failing_since.take().map(|it| seconds(it, time));
        }
        if after != before {
            records.set_status(&name, |record| record.clone_from(&after))?;
        }
        Ok(news)
    }

    /// By a rollback that has just succeeded, with when each ended. The newest is first.
    fn undone_deployments(
        &self,
        stage: &StageStatus,
        since: Timestamp,
    ) -> Result<Vec<(String, Timestamp)>, Error> {
        let promotions = self.stored::<PromotionStatus>();
        let last = (stage.last_promotion.as_ref())
            .filter(|it| it.is_rollback && it.phase == Phase::Succeeded && it.finished_at >= since);
        let last = last.map(|it| promotions.get(&it.name)).transpose()?;
        let rollback = last.flatten().and_then(|it| it.spec.rollback);
        let mut undone = Vec::new();
        for name in rollback.unwrap_or_default().promotions {
            let deployment = promotions.get(&name)?.filter(is_deployment);
            undone.extend(deployment.and_then(|it| Some((name, it.status.finished_at?))));
        }
        Ok(undone)
    }

    fn stored<S: Stored>(&self) -> Typed<'_, S> {
        // It looks only at what the store has told of.
        Typed::new(self.store, self.project).glancing(true)
    }
}

fn is_deployment(promotion: &Promotion) -> bool {
    promotion.status.phase == Phase::Succeeded
        && promotion.spec.rollback.is_none()
        && matches!(promotion.spec.trigger, Trigger::Manual | Trigger::Auto)
}

/// The promotions after which checks have failed, with when.
fn found_failing(
    stage: &StageStatus,
    since: Timestamp,
) -> impl Iterator<Item = (String, Timestamp)> {
    let failed = (stage.verifications().rev())
        .filter(move |it| it.phase == VerificationPhase::Failed && it.finished_at >= Some(since))
        .filter_map(|it| it.promotion.clone().zip(it.finished_at));
    let unhealthy = (stage.health.iter())
        .filter(|it| it.status == HealthState::Unhealthy)
        .filter_map(|it| Some((it.promotion.clone(), it.checked_at?)));
    failed.chain(unhealthy)
}

#[derive(Clone, Copy)]
enum Condition {
    Failing(Timestamp),
    Sound(Timestamp),
    Unproven,
}

impl Condition {
    fn of(stage: &StageStatus) -> Self {
        let held = || stage.current_freight.values();
        let verification =
            (stage.verification.as_ref()).filter(|it| held().any(|held| held.name == it.freight));
        let (verified, verified_at) = verification.map(|it| (it.phase, it.finished_at)).unzip();
        let health = stage.health.as_ref();
        let (health, checked_at) = health.map(|it| (it.status, it.checked_at)).unzip();
        let (verified_at, checked_at) = (verified_at.flatten(), checked_at.flatten());
        match (verified, health) {
            (Some(VerificationPhase::Failed), _) => verified_at.map(Self::Failing),
            (_, Some(HealthState::Unhealthy)) => checked_at.map(Self::Failing),
            (None | Some(VerificationPhase::Successful), None | Some(HealthState::Healthy)) => {
                let arrived_at = held().map(|it| it.since).max();
                arrived_at.max(verified_at).max(checked_at).map(Self::Sound)
            }
            _ => None,
        }
        .unwrap_or(Self::Unproven)
    }
}

/// When the change that `freight` brings was made. With nothing to compare it with, only its
/// newest part is surely new.
fn made_at(freight: &FreightSpec, replaced: Option<&FreightSpec>) -> Option<Timestamp> {
    let known = Vec::from_iter(
        replaced
            .iter()
            .flat_map(|it| it.artifacts())
            .map(|it| it.identity()),
    );
    let times = (freight
        .artifacts()
        .filter(|it| !known.contains(&it.identity())))
    .filter_map(|artifact| match artifact {
        Artifact::Commit(commit) => commit.creator_date,
        Artifact::Image(image) => image.created_at,
        Artifact::Chart(_) => None,
    })
    .filter(|time| *time >= EARLIEST_REAL_TIME);
    match replaced {
        Some(_) => times.min(),
        None => times.max(),
    }
}

fn seconds(from: Timestamp, to: Timestamp) -> f64 {
    to.duration_since(from).as_secs_f64().max(0.0)
}

#[cfg(test)]
mod tests {
    use towpath_model::{Commit, Image};

    use super::*;

    fn day(number: i64) -> Option<Timestamp> {
        Timestamp::from_second(1_700_000_000 + number * 86_400).ok()
    }

    fn freight(committed: i64, built: Option<Timestamp>) -> FreightSpec {
        let commit = Commit {
            id: committed.to_string(),
            creator_date: day(committed),
            ..Commit::default()
        };
        let image = Image {
            tag: format!("{built:?}"),
            created_at: built,
            ..Image::default()
        };
        FreightSpec::new("app", [Artifact::Commit(commit), Artifact::Image(image)])
    }

    #[test]
    fn lead_time_starts_with_the_oldest_part_that_is_new() {
        let running = freight(1, day(2));
        assert_eq!(made_at(&freight(5, day(6)), Some(&running)), day(5));
        assert_eq!(made_at(&freight(1, day(6)), Some(&running)), day(6));
        assert_eq!(made_at(&freight(1, day(6)), None), day(6));
        let reproducible = freight(1, Some(Timestamp::UNIX_EPOCH));
        assert_eq!(made_at(&reproducible, Some(&running)), None);
    }
}
