//! Which Freight may enter a Stage, and if not, why not.

use jiff::{SignedDuration, Timestamp};

use super::approval::{missing_approvals, skips_upstream};
use super::{Blocker, Lack, Snapshot, Unpassed, freezes};
use crate::{AvailabilityStrategy, Freight, HealthState, PREVIEW_LABEL, Stage};

/// Whether `freight` may be promoted to `stage` now. The answer is a wait only if all that is
/// shut is one.
pub fn admission(snapshot: &Snapshot<'_>, stage: &Stage, freight: &Freight) -> Result<(), Blocker> {
    if stage.spec.passes_through() {
        return Err(Blocker::NoSteps);
    }
    let first = shut_gates(snapshot, stage, freight).into_iter().next();
    first.map_or(Ok(()), Err)
}

/// All that keeps `freight` out of `stage`, which may be one with no steps. Waits come last. It
/// reads none of the snapshot's Freight, which callers may leave out.
pub fn shut_gates(snapshot: &Snapshot<'_>, stage: &Stage, freight: &Freight) -> Vec<Blocker> {
    Inquiry::new(snapshot, freight).shut_gates(stage, SignedDuration::ZERO)
}

/// Whether `freight` has come far enough for `stage` and is approved. A freeze of the Stage is left
/// aside, since it changes when Freight enters, but not which.
pub fn availability(
    snapshot: &Snapshot<'_>,
    stage: &Stage,
    freight: &Freight,
) -> Result<(), Blocker> {
    Inquiry::new(snapshot, freight).available(stage, SignedDuration::ZERO)?;
    missing_approvals(stage, freight).map_or(Ok(()), Err)
}

struct Inquiry<'a> {
    snapshot: &'a Snapshot<'a>,
    freight: &'a Freight,
    /// The Stages with no steps that the question is passing through, to stop at a cycle.
    through: Vec<&'a str>,
}

impl<'a> Inquiry<'a> {
    fn new(snapshot: &'a Snapshot<'a>, freight: &'a Freight) -> Self {
        Self {
            snapshot,
            freight,
            through: Vec::new(),
        }
    }

    fn shut_gates(&mut self, stage: &'a Stage, soak: SignedDuration) -> Vec<Blocker> {
        let mut gates = Vec::from_iter(self.available(stage, soak).err());
        gates.extend(missing_approvals(stage, self.freight));
        gates.extend(freezes(self.snapshot, stage));
        gates.sort_by_key(Blocker::is_wait);
        gates
    }

    /// `soak` is what Stages further down ask for: nothing soaks in a Stage with no steps.
    fn available(&mut self, stage: &'a Stage, soak: SignedDuration) -> Result<(), Blocker> {
        let warehouse = self.freight.warehouse();
        let Some(request) = stage.spec.request_for(warehouse) else {
            return Err(Blocker::NotRequested {
                warehouse: warehouse.to_owned(),
            });
        };
        if self.freight.metadata.labels.contains_key(PREVIEW_LABEL)
            && !self.snapshot.project.previews.contains_key(stage.name())
        {
            return Err(Blocker::OfPreview);
        }
        if !stage.spec.targets.is_empty() {
            let gate = "`targets`".to_owned();
            return Err(Blocker::UnsupportedGate { gate });
        }
        let sources = &request.sources;
        if sources.direct || skips_upstream(stage, self.freight) {
            return Ok(());
        }
        if sources.stages.is_empty() {
            return Err(Blocker::NoSource);
        }
        let own_soak = sources
            .required_soak_time
            .as_ref()
            .map_or(SignedDuration::ZERO, |time| {
                SignedDuration::try_from(**time).unwrap_or(SignedDuration::MAX)
            });
        let mut stages = Vec::new();
        for name in &sources.stages {
            if let Err(lack) = self.passed(name, soak.max(own_soak)) {
                stages.push(Unpassed {
                    stage: name.clone(),
                    lack,
                });
            }
        }
        let strategy = sources.availability_strategy;
        let is_blocked = match strategy {
            AvailabilityStrategy::OneOf => stages.len() == sources.stages.len(),
            AvailabilityStrategy::All => !stages.is_empty(),
        };
        if is_blocked {
            Err(Blocker::Upstream { strategy, stages })
        } else {
            Ok(())
        }
    }

    fn passed(&mut self, name: &'a str, soak: SignedDuration) -> Result<(), Lack> {
        let upstream = self.snapshot.project.stages.get(name);
        let verified = self.freight.status.verified_in.get(name);
        let health = self.snapshot.status(name).and_then(|it| it.health.as_ref());
        let has_checks =
            upstream.is_some_and(|stage| stage.spec.needs_verification()) || health.is_some();
        if verified.is_none() && has_checks {
            return Err(super::why_unverified(self.snapshot, name, self.freight));
        }
        if let Some(upstream) = upstream.filter(|stage| stage.spec.passes_through()) {
            return self.passed_through(upstream, soak);
        }
        let verified = verified.ok_or(Lack::NotVerified)?;
        let stay = self.freight.status.currently_in.get(name);
        if stay.is_some() && health.is_some_and(|it| it.status == HealthState::Unhealthy) {
            return Err(Lack::BecameUnhealthy);
        }
        if verified.longest_soak >= soak {
            return Ok(());
        }
        let stay = stay.ok_or(Lack::LeftBeforeSoaking)?;
        let until = verified
            .soaking_since(stay, health, self.snapshot.now)
            .checked_add(soak)
            .unwrap_or(Timestamp::MAX);
        if until <= self.snapshot.now {
            Ok(())
        } else {
            Err(Lack::Soaking { until })
        }
    }

    fn passed_through(&mut self, stage: &'a Stage, soak: SignedDuration) -> Result<(), Lack> {
        if self.through.contains(&stage.name()) {
            return Err(Lack::NotVerified);
        }
        self.through.push(stage.name());
        let first = self.shut_gates(stage, soak).into_iter().next();
        self.through.pop();
        let is_wait = first.as_ref().is_some_and(Blocker::is_wait);
        match first {
            None => Ok(()),
            Some(Blocker::Upstream { stages, .. }) if is_wait => {
                let mut lacks = stages.into_iter().map(|stage| stage.lack);
                Err(lacks.find(Lack::is_wait).unwrap_or(Lack::NotVerified))
            }
            Some(gate) if is_wait => Err(Lack::Waiting { gate: gate.into() }),
            Some(_) => Err(Lack::NotVerified),
        }
    }
}
