//! What keeps Freight out of a Stage, as data and in words.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AvailabilityStrategy, HealthState, Pause, VerificationPhase, WindowKind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// The Freight was found for a preview, and this is another Stage.
    OfPreview,
    NoSource,
    Upstream {
        strategy: AvailabilityStrategy,
        stages: Vec<Unpassed>,
    },
    Approvals {
        needed: usize,
        given: Vec<String>,
    },
    Paused(Pause),
    /// These Deny windows are active, or none of these Allow windows is.
    Window {
        kind: WindowKind,
        windows: Vec<String>,
        /// None if no opening is in sight.
        #[schemars(with = "Option<String>")]
        opens: Option<Timestamp>,
    },
    FaultyWindow {
        window: String,
        fault: String,
    },
}

/// An upstream Stage that the Freight has not passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unpassed {
    pub stage: String,
    #[serde(flatten)]
    pub lack: Lack,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "reason")]
pub enum Lack {
    NotVerified,
    NotHealthy {
        health: HealthState,
    },
    /// It was verified there, and still runs there.
    BecameUnhealthy,
    Verifying,
    DidNotPass {
        phase: VerificationPhase,
    },
    Soaking {
        #[schemars(with = "String")]
        until: Timestamp,
    },
    LeftBeforeSoaking,
    /// At a gate of a Stage with no steps.
    Waiting {
        gate: Box<Blocker>,
    },
}

impl Blocker {
    /// Whether the Freight has only to wait: for a time, an approval or the end of a pause.
    pub fn is_wait(&self) -> bool {
        match self {
            Self::Upstream { strategy, stages } => {
                let mut waits = stages.iter().map(|stage| stage.lack.is_wait());
                match strategy {
                    AvailabilityStrategy::OneOf => waits.any(|is_wait| is_wait),
                    AvailabilityStrategy::All => waits.all(|is_wait| is_wait),
                }
            }
            Self::Approvals { .. } | Self::Paused(_) => true,
            Self::Window { opens, .. } => opens.is_some(),
            _ => false,
        }
    }
}

impl Lack {
    pub(super) fn is_wait(&self) -> bool {
        match self {
            Self::NotHealthy { health } => *health != HealthState::Unhealthy,
            Self::BecameUnhealthy
            | Self::Verifying
            | Self::Soaking { .. }
            | Self::Waiting { .. } => true,
            Self::NotVerified | Self::DidNotPass { .. } | Self::LeftBeforeSoaking => false,
        }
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
            Self::OfPreview => f.write_str("a preview's Freight enters no other Stage"),
            Self::NoSource => f.write_str("the Stage lists no source for it"),
            Self::Upstream { strategy, stages } => {
                let lacks: Vec<_> = stages.iter().map(Unpassed::to_string).collect();
                write!(f, "it {}", lacks.join(", and "))?;
                if *strategy == AvailabilityStrategy::OneOf && lacks.len() > 1 {
                    f.write_str(" (one of them is enough)")?;
                }
                Ok(())
            }
            Self::Approvals { needed, given } => match (needed, given.as_slice()) {
                (1, _) => f.write_str("it needs an approval"),
                (_, []) => write!(f, "it needs the approval of {needed} people"),
                _ => write!(
                    f,
                    "it needs the approval of {needed} people, and has that of {}",
                    given.join(", ")
                ),
            },
            Self::Paused(Pause {
                actor,
                since,
                message,
            }) => {
                write!(
                    f,
                    "the Stage was paused by {actor} at {since:.0} ({message})"
                )
            }
            Self::Window {
                kind,
                windows,
                opens,
            } => {
                let place = match kind {
                    WindowKind::Allow => "outside",
                    WindowKind::Deny => "shut by",
                };
                let plural = if windows.len() == 1 { "" } else { "s" };
                let names = windows.join("`, `");
                write!(
                    f,
                    "the Stage is {place} the promotion window{plural} `{names}`"
                )?;
                match opens {
                    Some(time) => write!(f, ", and next opens at {time:.0}"),
                    None => f.write_str(", with no opening in sight"),
                }
            }
            Self::FaultyWindow { window, fault } => write!(
                f,
                "the promotion window `{window}` cannot be evaluated, and so stays shut: {fault}"
            ),
        }
    }
}

impl fmt::Display for Unpassed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stage = &self.stage;
        match &self.lack {
            Lack::NotVerified => write!(f, "has not been verified in {stage}"),
            Lack::NotHealthy { health } => {
                write!(f, "is not verified in {stage}, whose health is {health}")
            }
            Lack::BecameUnhealthy => write!(f, "runs in {stage}, which has become Unhealthy"),
            Lack::Verifying => write!(f, "is being verified in {stage}"),
            Lack::DidNotPass { phase } => {
                write!(f, "did not pass verification in {stage} ({phase})")
            }
            Lack::Soaking { until } => write!(f, "must soak in {stage} until {until:.0}"),
            Lack::LeftBeforeSoaking => write!(f, "left {stage} before it had soaked long enough"),
            Lack::Waiting { gate } => write!(f, "waits at {stage}, where {gate}"),
        }
    }
}
