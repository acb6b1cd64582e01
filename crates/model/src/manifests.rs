//! Everything that the manifests declare, by project.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::order::Order;
use crate::{
    AnalysisTemplate, ChannelKind, ChannelReference, ClusterConfigSpec, ConfigMap, CustomStep,
    EventRouter, FreightSpec, MessageChannel, Meta, Pipeline, PreviewStatus, ProjectConfigSpec,
    PromotionTask, PromotionTemplate, Secret, SecretKey, Stage, Stages, TaskKind, TaskReference,
    TemplateKind, Trust, Warehouse, WebhookSender, built_in_templates, did_you_mean,
};

/// Where the ClusterConfig's own Secrets are kept.
pub const SYSTEM_NAMESPACES: [&str; 3] = [
    "towpath-system-resources",
    "kargo-system-resources",
    "kargo-cluster-secrets",
];

#[derive(Clone, Debug, Default)]
pub struct Manifests {
    pub projects: BTreeMap<String, Project>,
    pub cluster_config: ClusterConfigSpec,
    pub cluster_tasks: BTreeMap<String, PromotionTask>,
    pub cluster_templates: BTreeMap<String, PromotionTemplate>,
    /// Of all projects and the cluster, since one that is for Argo Rollouts alone makes no project.
    pub analyses: Vec<AnalysisTemplate>,
    /// What every project may use.
    pub shared: Resources,
    /// Set by whoever loads them.
    pub trust: Trust,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub metadata: Meta,
    pub config: ProjectConfigSpec,
    pub pipelines: IndexMap<String, Pipeline>,
    /// With those that the Pipelines generate, as are the Stages and policies.
    pub warehouses: IndexMap<String, Warehouse>,
    pub stages: Stages,
    /// Those that have a Warehouse and a Stage above. They come from the store, not from the files.
    pub previews: BTreeMap<String, PreviewStatus>,
    pub tasks: BTreeMap<String, PromotionTask>,
    pub templates: BTreeMap<String, PromotionTemplate>,
    pub routers: BTreeMap<String, EventRouter>,
    /// Written by hand, oldest first.
    pub freight: Vec<FreightSpec>,
    pub resources: Resources,
}

#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub secrets: BTreeMap<String, Secret>,
    pub config_maps: BTreeMap<String, ConfigMap>,
    pub custom_steps: BTreeMap<String, CustomStep>,
    /// The shared ones are the ClusterMessageChannels.
    pub channels: BTreeMap<String, MessageChannel>,
}

impl Resources {
    /// A project's own, or else the `shared` one. The flag is set for the latter.
    pub fn custom_step<'a>(
        &'a self,
        shared: &'a Self,
        name: &str,
    ) -> Option<(&'a CustomStep, bool)> {
        let own = self.custom_steps.get(name).map(|it| (it, false));
        own.or_else(|| Some((shared.custom_steps.get(name)?, true)))
    }

    pub fn channel<'a>(
        &'a self,
        shared: &'a Self,
        wanted: &ChannelReference,
    ) -> Result<&'a MessageChannel, String> {
        let channels = match wanted.kind {
            ChannelKind::MessageChannel => &self.channels,
            ChannelKind::ClusterMessageChannel => &shared.channels,
        };
        channels.get(&wanted.name).ok_or_else(|| {
            let hint = did_you_mean(&wanted.name, channels.keys());
            format!("these files define no {wanted}{hint}")
        })
    }

    pub fn secret_value(&self, SecretKey { name, key }: &SecretKey) -> Result<&str, String> {
        let secret = self.secrets.get(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.secrets.keys());
            format!("these files define no Secret `{name}`{hint}")
        })?;
        (secret.field(key)).ok_or_else(|| format!("the Secret `{name}` has no `{key}`"))
    }
}

impl Manifests {
    /// A copy that has no memory in common with this. It shares unchanged Stages with `earlier`.
    pub fn compacted(&self, earlier: &Self) -> Self {
        let mut copy = self.clone();
        for (name, project) in &mut copy.projects {
            (project.stages).compact(earlier.projects.get(name).map(|it| &it.stages));
        }
        copy
    }

    /// The shared ones, and those of every project.
    pub fn custom_steps(&self) -> impl Iterator<Item = &CustomStep> {
        let own = self.projects.values().map(|it| &it.resources);
        (own.chain([&self.shared])).flat_map(|it| it.custom_steps.values())
    }

    /// The secret of a project's receiver or, with none, of a ClusterConfig's. It is as written,
    /// with any line end, since Kargo makes a receiver's URL from that.
    pub fn receiver_secret<'a>(
        &'a self,
        project: Option<&'a Project>,
        sender: &WebhookSender,
    ) -> Result<&'a str, String> {
        let (name, key) = (sender.secret_name(), sender.secret_key());
        let in_system = || {
            let holder = (SYSTEM_NAMESPACES
                .iter()
                .filter_map(|it| self.projects.get(*it)))
            .find(|it| it.resources.secrets.contains_key(name));
            let namespace = SYSTEM_NAMESPACES[0];
            holder.ok_or_else(|| format!("these files define no Secret `{name}` in `{namespace}`"))
        };
        let resources = &project.map_or_else(in_system, Ok)?.resources;
        resources.secret_value(&SecretKey {
            name: name.to_owned(),
            key: key.to_owned(),
        })?;
        Ok(&resources.secrets[name].data[key])
    }

    /// The AnalysisTemplates of a project or, with none, the ClusterAnalysisTemplates.
    pub fn analyses_of(
        &self,
        project: Option<&Project>,
    ) -> impl Iterator<Item = &AnalysisTemplate> {
        let namespace = project.map_or("", Project::name);
        (self.analyses.iter()).filter(move |template| template.project() == namespace)
    }

    /// The tasks among which `reference` is looked up.
    pub(crate) fn tasks_for<'a>(
        &'a self,
        project: &'a Project,
        reference: &TaskReference,
    ) -> &'a BTreeMap<String, PromotionTask> {
        match reference.kind {
            TaskKind::PromotionTask => &project.tasks,
            TaskKind::ClusterPromotionTask => &self.cluster_tasks,
        }
    }

    /// Where a template of this kind is looked for, in order.
    pub(crate) fn templates_for<'a>(
        &'a self,
        project: &'a Project,
        kind: Option<TemplateKind>,
    ) -> Vec<&'a BTreeMap<String, PromotionTemplate>> {
        let (own, cluster) = (&project.templates, &self.cluster_templates);
        match kind {
            None => vec![own, cluster, built_in_templates()],
            Some(TemplateKind::PromotionTemplate) => vec![own],
            Some(TemplateKind::ClusterPromotionTemplate) => vec![cluster, built_in_templates()],
        }
    }
}

impl Project {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The Stages in the order Freight flows, and otherwise as written. Those in a cycle go last.
    pub fn stages_upstream_first(&self) -> Vec<&Stage> {
        let Order { sorted, stuck } = Order::of(&self.upstream_positions());
        (sorted.into_iter().chain(stuck).map(|at| &self.stages[at])).collect()
    }

    /// For each Stage, the positions in `stages` of those that it takes Freight from.
    pub(crate) fn upstream_positions(&self) -> Vec<Vec<usize>> {
        let upstream = |stage: &Stage| {
            let requests = stage.spec.requested_freight.iter();
            let names = requests.flat_map(|request| &request.sources.stages);
            (names.filter_map(|name| self.stages.get_index_of(name))).collect()
        };
        self.stages.values().map(upstream).collect()
    }
}
