//! What a run has done.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_model::{Health, Stage};

use crate::{Error, HistoryEntry, Refresh, RevisionReport, Survey, VerificationReport};

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunReport {
    pub refreshes: Vec<Refresh>,
    /// Warehouses whose `interval` has not passed.
    pub not_due: Vec<String>,
    pub promotions: Vec<HistoryEntry>,
    /// Those that this run began or went on with, as it left them.
    pub verifications: Vec<VerificationReport>,
    /// Of the Stages that have any, as this run left it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub health: Vec<StageHealth>,
    /// Those that it has put right, or could not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revision_config_maps: Vec<RevisionReport>,
    /// Stages where a promotion that was due could not start.
    pub errors: Vec<StageError>,
    /// Stages where an earlier failure still keeps auto-promotion from trying again.
    pub stuck: Vec<StageError>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub previews: Vec<Survey>,
}

impl RunReport {
    /// Adds that of another project.
    pub fn append(&mut self, other: Self) {
        self.refreshes.extend(other.refreshes);
        self.not_due.extend(other.not_due);
        self.promotions.extend(other.promotions);
        self.verifications.extend(other.verifications);
        self.health.extend(other.health);
        (self.revision_config_maps).extend(other.revision_config_maps);
        self.errors.extend(other.errors);
        self.stuck.extend(other.stuck);
        self.previews.extend(other.previews);
    }

    /// Takes in the work on one preview.
    pub(crate) fn absorb(&mut self, part: Self) {
        self.promotions.extend(part.promotions);
        self.verifications.extend(part.verifications);
        for survey in part.previews {
            let whole = self
                .previews
                .iter_mut()
                .find(|it| it.is_of_same_pipeline(&survey));
            whole.into_iter().for_each(|whole| whole.absorb(&survey));
        }
    }

    /// Trouble with one Stage does not stop the others, unless it is the store's.
    pub(super) fn note(&mut self, stage: &Stage, outcome: Result<(), Error>) -> Result<(), Error> {
        match outcome {
            Ok(()) | Err(Error::Store(_) | Error::Unrecorded { .. }) => return outcome,
            Err(error) => self.errors.push(StageError {
                project: stage.project().to_owned(),
                stage: stage.name().to_owned(),
                error: error.to_string(),
            }),
        }
        Ok(())
    }

    /// One that was waiting for health is no news once a promotion has replaced it.
    pub(super) fn add_verification(&mut self, latest: Option<VerificationReport>) {
        let Some(latest) = latest else {
            return;
        };
        (self.verifications).retain(|it| {
            it.awaited_health.is_none()
                || (&it.project, &it.stage) != (&latest.project, &latest.stage)
        });
        self.verifications.push(latest);
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StageError {
    pub project: String,
    pub stage: String,
    pub error: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StageHealth {
    pub project: String,
    pub stage: String,
    #[serde(flatten)]
    pub health: Health,
}
