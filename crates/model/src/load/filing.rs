//! Decodes each kind of resource and files it under its project.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::document::Document;
use super::kind::Kind;
use super::naming::{SHARED_NAMESPACES, alias};
use super::secrets::secret_data;
use super::{
    StepCatalog, checks, custom_steps, inert, legacy, links, messages, steps, subscriptions,
    windows,
};
use crate::data::{self, Data, FieldPath};
use crate::{
    CustomStep, Declared, FreightSpec, Manifests, MessageChannel, Meta, Pipeline, PipelineSpec,
    PipelineStage, Project, ProjectConfigSpec, Recipe, Resources, Secret, StageSpec, TemplateSpec,
};

pub(super) fn add(
    kind: Kind,
    metadata: Meta,
    document: &Document<'_>,
    catalog: &dyn StepCatalog,
    manifests: &mut Manifests,
) -> Option<()> {
    let mut body = document.data();
    inert::remove(kind, &mut body, document);
    legacy::convert(kind, &mut body);
    let header = ["apiVersion", "kind", "metadata", "status"];
    body.as_map_mut()?
        .retain(|key, _| !header.contains(&key.as_str()));

    let name = metadata.name.clone();
    match kind {
        Kind::Project => {
            let config: ProjectConfigSpec = spec(&body, document)?;
            windows::check(&config.promotion_windows, "spec.promotionWindows", document);
            links::check(&config.stage_links, &config.freight_links, document);
            let project = project_of(manifests, &metadata);
            project.config.stage_links.extend(config.stage_links);
            project.config.freight_links.extend(config.freight_links);
            project
                .config
                .promotion_policies
                .extend(config.promotion_policies);
            project
                .config
                .promotion_windows
                .extend(config.promotion_windows);
            project
                .config
                .webhook_receivers
                .extend(config.webhook_receivers);
            project.metadata = metadata;
        }
        Kind::ProjectConfig => {
            let ProjectConfigSpec {
                webhook_receivers,
                promotion_policies,
                stage_links,
                freight_links,
                promotion_windows,
            } = spec(&body, document)?;
            links::check(&stage_links, &freight_links, document);
            windows::check(&promotion_windows, "spec.promotionWindows", document);
            // These outrank any that the Project itself still carries.
            let config = &mut project_of(manifests, &metadata).config;
            config.stage_links.extend(stage_links);
            config.freight_links.extend(freight_links);
            config.promotion_policies.splice(..0, promotion_policies);
            config.promotion_windows.extend(promotion_windows);
            config.webhook_receivers.extend(webhook_receivers);
        }
        Kind::ClusterConfig => {
            manifests.cluster_config = spec(&body, document)?;
            let config = &manifests.cluster_config;
            links::check(&config.stage_links, &config.freight_links, document);
            let all = &manifests.cluster_config.promotion_windows;
            windows::check(all, "spec.promotionWindows", document);
        }
        Kind::Warehouse => {
            let spec = spec(&body, document)?;
            subscriptions::check(&spec, document);
            checks::shard(&spec.shard, document);
            project_of(manifests, &metadata)
                .warehouses
                .insert(name, Declared { metadata, spec });
        }
        Kind::Stage => {
            let mut spec: StageSpec = spec(&body, document)?;
            checks::stage(&spec, document);
            checks::shard(&spec.shard, document);
            windows::check(&spec.windows, "spec.windows", document);
            steps::check_vars(&spec.vars, &FieldPath::of("spec.vars"), document);
            let path = FieldPath::of("spec.promotionTemplate.spec");
            let Recipe { vars, steps } = spec.promotion_template.spec.to_mut();
            steps::check_recipe(vars, steps, &path, document, catalog);
            let stages = &mut project_of(manifests, &metadata).stages;
            // Those of one Pipeline mostly have the same steps, which are most of a Stage.
            if let Some(last) = stages.values().next_back()
                && last.spec.promotion_template == spec.promotion_template
            {
                spec.promotion_template = last.spec.promotion_template.clone();
            }
            stages.insert(Declared { metadata, spec });
        }
        Kind::PromotionTask | Kind::ClusterPromotionTask => {
            let mut spec: Recipe = spec(&body, document)?;
            checks::has_steps(&spec.steps, "task", document);
            steps::check_recipe(
                &spec.vars,
                &mut spec.steps,
                &FieldPath::of("spec"),
                document,
                catalog,
            );
            let tasks = match kind {
                Kind::PromotionTask => &mut project_of(manifests, &metadata).tasks,
                _ => &mut manifests.cluster_tasks,
            };
            tasks.insert(name, Declared { metadata, spec });
        }
        Kind::PromotionTemplate | Kind::ClusterPromotionTemplate => {
            let mut spec: TemplateSpec = spec(&body, document)?;
            checks::has_steps(&spec.steps, "template", document);
            steps::check_parameters(&spec.parameters, document);
            steps::check_recipe(
                &spec.vars,
                &mut spec.steps,
                &FieldPath::of("spec"),
                document,
                catalog,
            );
            let templates = match kind {
                Kind::PromotionTemplate => &mut project_of(manifests, &metadata).templates,
                _ => &mut manifests.cluster_templates,
            };
            templates.insert(name, Declared { metadata, spec });
        }
        Kind::AnalysisTemplate | Kind::ClusterAnalysisTemplate => {
            let spec = spec(&body, document)?;
            manifests.analyses.push(Declared { metadata, spec });
        }
        Kind::Pipeline => {
            // Each entry on its own, so that a fault in one does not hide those of the rest.
            let mut rest = body.clone();
            let stages = rest.get_mut("spec").and_then(|spec| spec.get_mut("stages"));
            if let Some(Data::List(entries)) = stages {
                for (index, entry) in entries.drain(..).enumerate() {
                    document.decode::<PipelineStage>(
                        &entry,
                        &FieldPath::of("spec.stages").index(index),
                    );
                }
            }
            // Expansion decodes them.
            if let Some(previews) = rest.get_mut("spec").and_then(|it| it.get_mut("previews")) {
                *previews = Data::Null;
            }
            spec::<PipelineSpec>(&rest, document)?;
            let pipeline = Pipeline {
                metadata: metadata.clone(),
                spec: body.get("spec")?.into(),
                ..Pipeline::default()
            };
            project_of(manifests, &metadata)
                .pipelines
                .insert(name, pipeline);
        }
        Kind::CustomStep => {
            let (spec, folder) = (spec(&body, document)?, document.folder());
            custom_steps::check(&name, &spec, document, catalog);
            let resources = resources_of(manifests, &metadata);
            (resources.custom_steps).insert(
                name,
                CustomStep {
                    metadata,
                    spec,
                    folder,
                },
            );
        }
        Kind::MessageChannel | Kind::ClusterMessageChannel => {
            let spec = spec(&body, document)?;
            messages::check_channel(&spec, document);
            let resources = match kind {
                Kind::MessageChannel => &mut project_of(manifests, &metadata).resources,
                _ => &mut manifests.shared,
            };
            let channel = MessageChannel {
                metadata,
                spec,
                secret: None,
            };
            resources.channels.insert(name, channel);
        }
        Kind::EventRouter => {
            let spec = spec(&body, document)?;
            messages::check_router(&spec, document);
            project_of(manifests, &metadata)
                .routers
                .insert(name, Declared { metadata, spec });
        }
        Kind::Freight => {
            let mut spec: FreightSpec = document.decode(&body, &FieldPath::default())?;
            checks::freight(&spec, document);
            spec.alias = alias(&metadata, &document.part("alias")).unwrap_or_default();
            project_of(manifests, &metadata).freight.push(spec);
        }
        Kind::Secret => {
            let data = secret_data(&body, document)?;
            let resources = resources_of(manifests, &metadata);
            let secret = Secret { metadata, data };
            checks::credential(&secret, document);
            resources.secrets.insert(name, secret);
        }
        Kind::ConfigMap => {
            let spec = document
                .decode::<ConfigMapBody>(&body, &FieldPath::default())?
                .data;
            resources_of(manifests, &metadata)
                .config_maps
                .insert(name, Declared { metadata, spec });
        }
    }
    Some(())
}

fn spec<T: serde::de::DeserializeOwned>(body: &Data, document: &Document<'_>) -> Option<T> {
    for key in body.as_map()?.keys().filter(|key| *key != "spec") {
        let known = ["apiVersion", "kind", "metadata", "spec"];
        document.unknown(&data::Problem::unknown_key(
            &FieldPath::default(),
            key,
            known,
        ));
    }
    document.decode(
        body.get("spec").unwrap_or(&Data::Null),
        &FieldPath::of("spec"),
    )
}

fn project_of<'a>(manifests: &'a mut Manifests, metadata: &Meta) -> &'a mut Project {
    let name = &metadata.namespace;
    (manifests.projects.entry(name.clone())).or_insert_with(|| Project {
        metadata: Meta::new(name, name),
        ..Project::default()
    })
}

fn resources_of<'a>(manifests: &'a mut Manifests, metadata: &Meta) -> &'a mut Resources {
    if SHARED_NAMESPACES.contains(&metadata.namespace.as_str()) {
        return &mut manifests.shared;
    }
    &mut project_of(manifests, metadata).resources
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMapBody {
    data: BTreeMap<String, String>,
}
