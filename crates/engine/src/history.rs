//! A Stage's promotions, past and present.

use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use towpath_model::{
    Labels, Phase, Project, Promotion, PromotionStatus, PushRecord, Rollback, StepRecord, Trigger,
};

use crate::{Engine, Error, FreightView, VerificationReport, stage_labels};

/// A promotion, as people ask about it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub name: String,
    pub project: String,
    pub stage: String,
    pub freight: FreightView,
    pub trigger: Trigger,
    pub actor: String,
    pub phase: Phase,
    pub message: String,
    #[schemars(with = "Option<String>")]
    pub started_at: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub finished_at: Option<Timestamp>,
    pub holds_auto_promotion: bool,
    pub skipped_steps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<Rollback>,
    /// Those that landed.
    pub pushes: Vec<PushRecord>,
    pub steps: Vec<StepRecord>,
    pub outputs: serde_json::Map<String, Value>,
    /// Set by [`Engine::then_verify`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<VerificationReport>,
}

impl Engine {
    /// The newest first. A Stage that has left the manifests still has its history.
    pub fn history(&self, stage: &str) -> Result<Vec<HistoryEntry>, Error> {
        let promotions = self.promotions_called(stage)?.into_iter();
        promotions.map(|it| self.history_entry(it)).collect()
    }

    pub(crate) fn promotions_called(&self, stage: &str) -> Result<Vec<Promotion>, Error> {
        let of = |project: &Project, stage: &str| self.promotions(project, &stage_labels(stage));
        let mut promotions = Vec::new();
        match self.stage(stage) {
            Ok((project, found)) if found.name() == stage => promotions = of(project, stage)?,
            Err(ambiguous @ Error::AmbiguousStage { .. }) => return Err(ambiguous),
            by_short_name => {
                for project in self.runtime.projects() {
                    promotions.extend(of(project, stage)?);
                }
                if promotions.is_empty() && by_short_name.is_err() {
                    promotions = self.history_of_pruned(stage)?;
                }
                if promotions.is_empty() {
                    let (project, found) = by_short_name?;
                    promotions = of(project, found.name())?;
                }
            }
        }
        Ok(promotions)
    }

    /// Of the one Stage that some Pipeline had under this short name.
    fn history_of_pruned(&self, short_name: &str) -> Result<Vec<Promotion>, Error> {
        let (mut found, mut choices) = (Vec::new(), Vec::new());
        for project in self.runtime.projects() {
            for pipeline in project.pipelines.keys() {
                let stage = format!("{pipeline}-{short_name}");
                let labels = stage_labels(&stage);
                let promotions = self.promotions(project, &labels)?;
                if !promotions.is_empty() {
                    choices.push(format!("{stage} in {}", project.name()));
                    found = promotions;
                }
            }
        }
        let name = short_name.to_owned();
        match choices.len() {
            0 | 1 => Ok(found),
            _ => Err(Error::AmbiguousStage { name, choices }),
        }
    }

    /// The newest first.
    pub(crate) fn promotions(
        &self,
        project: &Project,
        labels: &Labels,
    ) -> Result<Vec<Promotion>, Error> {
        let mut promotions = self
            .stored::<PromotionStatus>(project.name())
            .list(labels)?;
        promotions.sort_by_key(|promotion| Reverse(promotion.metadata.creation_timestamp));
        Ok(promotions)
    }

    pub(crate) fn history_entry(
        &self,
        Promotion {
            metadata,
            spec,
            status,
        }: Promotion,
    ) -> Result<HistoryEntry, Error> {
        Ok(HistoryEntry {
            freight: FreightView::of(&self.freight(&metadata.namespace, &spec.freight)?),
            name: metadata.name,
            project: metadata.namespace,
            stage: spec.stage,
            trigger: spec.trigger,
            actor: spec.actor,
            phase: status.phase,
            started_at: metadata.creation_timestamp,
            finished_at: status.finished_at,
            holds_auto_promotion: spec.holds_auto_promotion,
            rollback: spec.rollback,
            skipped_steps: spec.skip_steps,
            pushes: status
                .pushes()
                .filter(|push| push.landed.is_some())
                .cloned()
                .collect(),
            message: status.message,
            steps: status.steps,
            outputs: status.outputs,
            verification: None,
        })
    }
}
