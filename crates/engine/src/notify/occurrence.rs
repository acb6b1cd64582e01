//! Something that has happened, as notifications, the log and the metrics all see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use towpath_model::{
    EventType, Freight, FreightSpec, PIPELINE_LABEL, Project, Promotion, PromotionStatus, Trigger,
    decide, url,
};
use towpath_net::redact;

/// Its text has had secrets masked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Occurrence {
    #[serde(rename = "type")]
    pub kind: EventType,
    /// The same however often it is announced.
    pub id: String,
    pub time: Timestamp,
    pub project: String,
    pub pipeline: Option<String>,
    pub stage: Option<String>,
    pub actor: Option<String>,
    pub message: String,
    pub freight: Option<FreightFacts>,
    pub promotion: Option<PromotionFacts>,
    /// Fields of the payload that only this type of event has.
    pub(super) details: serde_json::Map<String, Json>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FreightFacts {
    pub name: String,
    pub create_time: Option<Timestamp>,
    pub spec: FreightSpec,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PromotionFacts {
    pub name: String,
    pub create_time: Option<Timestamp>,
    pub trigger: Trigger,
    pub rollback: bool,
    pub(super) pushes: Vec<Push>,
    #[serde(rename = "pullRequestURL")]
    pub(super) pull_request_url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Push {
    #[serde(rename = "repoURL")]
    repo_url: String,
    pub(super) branch: String,
    pub(super) commit: String,
}

impl Occurrence {
    /// `identity` tells it from others of its kind in the Stage.
    pub(super) fn new(
        kind: EventType,
        project: &Project,
        stage: Option<&str>,
        identity: impl Serialize,
        time: Option<Timestamp>,
    ) -> Self {
        let declared = stage.and_then(|name| project.stages.get(name));
        Self {
            kind,
            id: decide::fingerprint(&(kind, project.name(), stage, identity)),
            time: time.unwrap_or_default(),
            project: project.name().to_owned(),
            pipeline: declared.and_then(|it| it.metadata.labels.get(PIPELINE_LABEL).cloned()),
            stage: stage.map(str::to_owned),
            ..Self::default()
        }
    }

    pub(super) fn saying(self, actor: Option<&str>, message: &str) -> Self {
        Self {
            actor: actor.map(redact),
            message: redact(message),
            ..self
        }
    }

    pub(super) fn with(mut self, field: &str, value: impl Serialize) -> Self {
        self.details.insert(field.to_owned(), json!(value));
        self
    }

    pub(crate) fn of_new_freight(project: &Project, freight: &Freight) -> Self {
        let (kind, time) = (
            EventType::FreightCreated,
            freight.metadata.creation_timestamp,
        );
        let warehouse = project.warehouses.get(freight.warehouse());
        Self {
            pipeline: warehouse.and_then(|it| it.metadata.labels.get(PIPELINE_LABEL).cloned()),
            freight: Some(FreightFacts::of(freight)),
            ..Self::new(kind, project, None, freight.name(), time)
        }
    }

    /// What expressions see as `event`, with Kargo's names.
    pub(super) fn payload(&self) -> Json {
        let freight = self.freight.as_ref().map(|freight| {
            let spec = &freight.spec;
            json!({
                "name": freight.name,
                "alias": spec.alias,
                "warehouse": spec.origin.name,
                "stageName": self.stage,
                "createTime": freight.create_time,
                "summary": spec.summary(),
                "commits": spec.commits,
                "images": spec.images,
                "charts": spec.charts,
            })
        });
        let common = json!({
            "id": self.id,
            "project": self.project,
            "pipeline": self.pipeline,
            "stageName": self.stage,
            "actor": self.actor,
            "message": self.message,
            "freight": freight,
        });
        let subject = match &self.promotion {
            Some(promotion) => Some(json!(promotion)),
            None => freight.filter(|_| self.kind != EventType::StageUnhealthy),
        };
        let parts = [common].into_iter().chain(subject);
        let fields = parts.filter_map(|part| part.as_object().cloned()).flatten();
        Json::Object(fields.chain(self.details.clone()).collect())
    }
}

impl FreightFacts {
    pub(super) fn of(freight: &Freight) -> Self {
        let mut spec = freight.spec.clone();
        for commit in &mut spec.commits {
            commit.repo_url = url::without_userinfo(&commit.repo_url);
            commit.message = redact(&commit.message);
        }
        for chart in &mut spec.charts {
            chart.repo_url = url::without_userinfo(&chart.repo_url);
        }
        let annotations = (spec.images.iter_mut()).flat_map(|it| it.annotations.values_mut());
        annotations.for_each(|text| *text = redact(text));
        Self {
            name: freight.name().to_owned(),
            create_time: freight.metadata.creation_timestamp,
            spec,
        }
    }
}

impl PromotionFacts {
    pub(super) fn of(promotion: &Promotion, status: &PromotionStatus) -> Self {
        let landed = status.pushes().filter_map(|push| {
            Some(Push {
                repo_url: url::without_userinfo(&push.repo_url),
                branch: push.branch.clone(),
                commit: push.landed.clone()?,
            })
        });
        let mut requests = status.steps.iter().flat_map(|step| &step.pull_request);
        Self {
            name: promotion.name().to_owned(),
            create_time: promotion.metadata.creation_timestamp,
            trigger: promotion.spec.trigger,
            rollback: promotion.spec.rollback.is_some(),
            pushes: landed.collect(),
            pull_request_url: (requests.rfind(|it| !it.url.is_empty())).map(|it| it.url.clone()),
        }
    }
}
