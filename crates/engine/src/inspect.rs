//! Lists resources as Kubernetes would show them, less what is secret.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use towpath_model::{
    API_VERSION, Declared, EventRouter, Labels, MessageChannel, Meta, Project, StageStatus,
    WarehouseStatus,
};
use towpath_store::Stored;

use crate::{Engine, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    Project,
    ProjectConfig,
    Warehouse,
    Freight,
    Stage,
    Promotion,
    PromotionTask,
    ClusterPromotionTask,
    PromotionTemplate,
    ClusterPromotionTemplate,
    AnalysisTemplate,
    ClusterAnalysisTemplate,
    Verification,
    Pipeline,
    Preview,
    CustomStep,
    MessageChannel,
    ClusterMessageChannel,
    EventRouter,
    ConfigMap,
    Secret,
}

/// A resource, whose status may be yet to be read from the store.
pub struct Listed<'a> {
    pub project: String,
    pub name: String,
    /// It belongs to no project.
    pub is_shared: bool,
    alias: Option<String>,
    kind: Kind,
    body: Box<dyn FnOnce() -> Result<Value, Error> + 'a>,
}

impl Listed<'_> {
    fn of(kind: Kind, body: Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Self {
            project: text(&body["metadata"]["namespace"]).unwrap_or_default(),
            name: text(&body["metadata"]["name"]).unwrap_or_default(),
            is_shared: false,
            alias: text(&body["alias"]),
            kind,
            body: Box::new(|| Ok(body)),
        }
    }

    pub fn read(self) -> Result<Value, Error> {
        let api_version = match self.kind {
            Kind::ConfigMap | Kind::Secret => "v1",
            _ => API_VERSION,
        };
        let head = json!({"apiVersion": api_version, "kind": self.kind});
        Ok(merge(head, (self.body)()?))
    }
}

impl Engine {
    /// Resources as Kubernetes would show them. A Secret shows its keys and no values.
    pub fn get(&self, kind: Kind, name: Option<&str>) -> Result<Vec<Value>, Error> {
        self.list(kind, name)?
            .into_iter()
            .map(Listed::read)
            .collect()
    }

    /// As [`Self::get`], for a caller that reads only some of them.
    pub fn list(&self, kind: Kind, name: Option<&str>) -> Result<Vec<Listed<'_>>, Error> {
        let shared = self.shared_bodies(kind).into_iter();
        let mut all = Vec::from_iter(shared.map(|body| Listed {
            is_shared: true,
            ..Listed::of(kind, body)
        }));
        for project in self.runtime.projects() {
            all.extend(self.listed(project, kind)?);
        }
        let Some(name) = name else {
            return Ok(all);
        };
        let is_meant = |it: &Listed<'_>| it.name == name || it.alias.as_deref() == Some(name);
        if !all.iter().any(is_meant) {
            let known = all.iter().map(|it| it.alias.as_deref().unwrap_or(&it.name));
            return Err(Error::unknown("resource of that kind called", name, known));
        }
        all.retain(is_meant);
        Ok(all)
    }

    /// Those that belong to no project.
    fn shared_bodies(&self, kind: Kind) -> Vec<Value> {
        let manifests = &self.runtime.manifests;
        match kind {
            Kind::CustomStep => to_json(manifests.shared.custom_steps.values()),
            Kind::ClusterPromotionTask => to_json(manifests.cluster_tasks.values()),
            Kind::ClusterPromotionTemplate => to_json(manifests.cluster_templates.values()),
            Kind::ClusterAnalysisTemplate => to_json(manifests.analyses_of(None)),
            Kind::ClusterMessageChannel => {
                manifests.shared.channels.values().map(channel).collect()
            }
            _ => Vec::new(),
        }
    }

    fn listed<'a>(&'a self, project: &'a Project, kind: Kind) -> Result<Vec<Listed<'a>>, Error> {
        let bodies = match kind {
            Kind::Project if project.stages.is_empty() && project.warehouses.is_empty() => {
                Vec::new()
            }
            Kind::Project => vec![json!({"metadata": project.metadata})],
            Kind::ProjectConfig => {
                vec![json!({"metadata": project.metadata, "spec": project.config})]
            }
            Kind::Warehouse => {
                return Ok(
                    self.with_status::<WarehouseStatus, _>(kind, project.warehouses.values())
                );
            }
            Kind::Stage => {
                return Ok(
                    self.with_status::<StageStatus, _>(kind, project.stages_upstream_first())
                );
            }
            Kind::Freight => (self.snapshot(project)?.all_freight().iter())
                .map(|freight| {
                    let head = merge(json!({"metadata": freight.metadata}), json!(freight.spec));
                    merge(head, json!({"status": freight.status}))
                })
                .collect(),
            Kind::Promotion => self
                .promotions(project, &Labels::new())?
                .iter()
                .map(|found| json!(found))
                .collect(),
            Kind::PromotionTask => to_json(project.tasks.values()),
            Kind::PromotionTemplate => to_json(project.templates.values()),
            Kind::CustomStep => to_json(project.resources.custom_steps.values()),
            Kind::Preview => self.preview_bodies(project)?,
            Kind::Pipeline => to_json(project.pipelines.values()),
            Kind::AnalysisTemplate => to_json(self.runtime.manifests.analyses_of(Some(project))),
            Kind::Verification => (self.verifications(project)?.iter())
                .map(|it| {
                    let metadata = json!({"name": it.name, "namespace": it.project});
                    merge(json!({"metadata": metadata}), json!(it))
                })
                .collect(),
            Kind::MessageChannel => project.resources.channels.values().map(channel).collect(),
            Kind::EventRouter => project.routers.values().map(router).collect(),
            Kind::ClusterMessageChannel
            | Kind::ClusterPromotionTask
            | Kind::ClusterPromotionTemplate
            | Kind::ClusterAnalysisTemplate => Vec::new(),
            Kind::ConfigMap => (project.resources.config_maps.values())
                .map(|map| json!({"metadata": map.metadata, "data": map.spec}))
                .collect(),
            Kind::Secret => (project.resources.secrets.values())
                .map(|secret| {
                    let metadata = unannotated(&secret.metadata);
                    let keys: Value = secret.data.keys().map(|key| (key, "***")).collect();
                    json!({"metadata": metadata, "stringData": keys})
                })
                .collect(),
        };
        Ok(bodies.into_iter().map(|it| Listed::of(kind, it)).collect())
    }

    fn with_status<'a, S: Stored, Spec: Serialize + 'a>(
        &'a self,
        kind: Kind,
        declared: impl IntoIterator<Item = &'a Declared<Spec>>,
    ) -> Vec<Listed<'a>> {
        let listed = |declared: &'a Declared<Spec>| Listed {
            project: declared.project().to_owned(),
            name: declared.name().to_owned(),
            is_shared: false,
            alias: None,
            kind,
            body: Box::new(move || {
                let state = self.stored::<S>(declared.project()).get(declared.name())?;
                let status = state.map(|it| it.status).unwrap_or_default();
                Ok(merge(json!(declared), json!({"status": status})))
            }),
        };
        declared.into_iter().map(listed).collect()
    }
}

/// kubectl keeps a copy of the whole manifest in an annotation.
fn unannotated(metadata: &Meta) -> Meta {
    Meta {
        annotations: Labels::new(),
        ..metadata.clone()
    }
}

/// Without its address and headers, either of which may be all that it takes to send to it.
fn channel(MessageChannel { metadata, spec, .. }: &MessageChannel) -> Value {
    let parts = [
        (
            "slack",
            spec.slack
                .as_ref()
                .map(|it| json!({"channelID": it.channel_id})),
        ),
        ("teams", spec.teams.as_ref().map(|_| json!({}))),
        ("http", spec.http.as_ref().map(|_| json!({}))),
        ("smtp", spec.smtp.as_ref().map(|_| json!({}))),
        (
            "secretRef",
            spec.secret_ref.as_ref().map(|it| json!({"name": it.name})),
        ),
    ];
    let spec = Value::from_iter(parts.into_iter().filter_map(|(key, it)| Some((key, it?))));
    json!({"metadata": unannotated(metadata), "spec": spec})
}

/// Without its own messages, in which some services want their key.
fn router(EventRouter { metadata, spec, .. }: &EventRouter) -> Value {
    let channels = Vec::from_iter(spec.channels.iter().map(|it| it.channel()));
    let spec = json!({"types": spec.types, "channels": channels, "when": spec.when});
    json!({"metadata": unannotated(metadata), "spec": spec})
}

fn to_json(resources: impl Iterator<Item = impl Serialize>) -> Vec<Value> {
    resources.map(|resource| json!(resource)).collect()
}

fn merge(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}
