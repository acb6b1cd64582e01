//! Which Freight may enter a Stage, and if not, why not.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::Snapshot;
use crate::{AvailabilityStrategy, Freight, Stage};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reason")]
pub enum Blocker {
    /// The Stage only passes Freight on.
    NoSteps,
    /// A gate that cannot be evaluated stays shut.
    UnsupportedGate {
        gate: String,
    },
    NotRequested {
        warehouse: String,
    },
    NoSource,
    Upstream {
        strategy: AvailabilityStrategy,
        stages: Vec<Unpassed>,
    },
}

/// An upstream Stage that the Freight has not passed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unpassed {
    pub stage: String,
    #[serde(flatten)]
    pub lack: Lack,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reason")]
pub enum Lack {
    NotVerified,
    VerificationUnsupported,
    Soaking { until: Timestamp },
    LeftBeforeSoaking,
}

impl Blocker {
    /// Whether time alone will lift it.
    fn is_temporary(&self) -> bool {
        let Self::Upstream { strategy, stages } = self else {
            return false;
        };
        let mut soaking = stages
            .iter()
            .map(|stage| matches!(stage.lack, Lack::Soaking { .. }));
        match strategy {
            AvailabilityStrategy::OneOf => soaking.any(|is_soaking| is_soaking),
            AvailabilityStrategy::All => soaking.all(|is_soaking| is_soaking),
        }
    }
}

/// Whether `freight` may be promoted to `stage` now.
pub fn admission(snapshot: &Snapshot<'_>, stage: &Stage, freight: &Freight) -> Result<(), Blocker> {
    if stage.spec.passes_through() {
        return Err(Blocker::NoSteps);
    }
    availability(snapshot, stage, freight)
}

/// Whether `freight` has come far enough for `stage`, which may be one with no steps.
pub fn availability(
    snapshot: &Snapshot<'_>,
    stage: &Stage,
    freight: &Freight,
) -> Result<(), Blocker> {
    Inquiry {
        snapshot,
        freight,
        through: Vec::new(),
    }
    .available(stage, SignedDuration::ZERO)
}

struct Inquiry<'a> {
    snapshot: &'a Snapshot<'a>,
    freight: &'a Freight,
    /// The Stages with no steps that the question is passing through, to stop at a cycle.
    through: Vec<&'a str>,
}

impl<'a> Inquiry<'a> {
    /// `soak` is what Stages further down ask for: nothing soaks in a Stage with no steps.
    fn available(&mut self, stage: &'a Stage, soak: SignedDuration) -> Result<(), Blocker> {
        let warehouse = self.freight.warehouse();
        let Some(request) = stage.spec.request_for(warehouse) else {
            return Err(Blocker::NotRequested {
                warehouse: warehouse.to_owned(),
            });
        };
        if let Some(gate) = self.unsupported_gate(stage) {
            return Err(Blocker::UnsupportedGate { gate });
        }
        let sources = &request.sources;
        if sources.direct {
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
        if verified.is_none() && upstream.is_some_and(|stage| stage.spec.needs_verification()) {
            return Err(Lack::VerificationUnsupported);
        }
        if let Some(upstream) = upstream.filter(|stage| stage.spec.passes_through()) {
            return self.passed_through(upstream, soak);
        }
        if verified.ok_or(Lack::NotVerified)?.longest_soak >= soak {
            return Ok(());
        }
        let stay = self
            .freight
            .status
            .currently_in
            .get(name)
            .ok_or(Lack::LeftBeforeSoaking)?;
        let until = stay.since.checked_add(soak).unwrap_or(Timestamp::MAX);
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
        let answer = self.available(stage, soak);
        self.through.pop();
        answer.map_err(|blocker| match &blocker {
            Blocker::Upstream { stages, .. } if blocker.is_temporary() => (stages.iter())
                .map(|stage| stage.lack.clone())
                .find(|lack| matches!(lack, Lack::Soaking { .. }))
                .unwrap_or(Lack::NotVerified),
            _ => Lack::NotVerified,
        })
    }

    fn unsupported_gate(&self, stage: &Stage) -> Option<String> {
        if !stage.spec.targets.is_empty() {
            return Some("`targets`".to_owned());
        }
        let Snapshot {
            manifests, project, ..
        } = self.snapshot;
        (project.config.promotion_windows.iter())
            .chain(&manifests.cluster_config.promotion_windows)
            .find(|window| {
                window.stage_selector.matches(&stage.metadata)
                    && window.project_selector.matches(&project.metadata)
            })
            .map(|window| format!("the promotion window `{}`", window.name))
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSteps => f.write_str("the Stage has no steps, and only passes Freight on"),
            Self::UnsupportedGate { gate } => {
                write!(
                    f,
                    "{gate} is not supported, and a gate that cannot be evaluated stays shut"
                )
            }
            Self::NotRequested { warehouse } => {
                write!(
                    f,
                    "the Stage requests no Freight from the Warehouse {warehouse}"
                )
            }
            Self::NoSource => f.write_str("the Stage lists no source for it"),
            Self::Upstream { strategy, stages } => {
                let lacks: Vec<_> = stages.iter().map(Unpassed::to_string).collect();
                write!(f, "it {}", lacks.join(", and "))?;
                if *strategy == AvailabilityStrategy::OneOf && lacks.len() > 1 {
                    f.write_str(" (one of them is enough)")?;
                }
                Ok(())
            }
        }
    }
}

impl fmt::Display for Unpassed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stage = &self.stage;
        match self.lack {
            Lack::NotVerified => write!(f, "has not been verified in {stage}"),
            Lack::VerificationUnsupported => {
                write!(
                    f,
                    "cannot be verified in {stage}, as verification is not supported"
                )
            }
            Lack::Soaking { until } => write!(f, "must soak in {stage} until {until:.0}"),
            Lack::LeftBeforeSoaking => write!(f, "left {stage} before it had soaked long enough"),
        }
    }
}
