//! Decodes each kind of resource and files it under its project.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::document::{Document, Kind};
use super::{
    StepCatalog, checks, custom_steps, inert, legacy, links, messages, steps, subscriptions,
    windows,
};
use crate::data::{self, Data, FieldPath};
use crate::{
    CustomStep, Declared, FreightSpec, Manifests, MessageChannel, Meta, Pipeline, PipelineSpec,
    PipelineStage, Project, ProjectConfigSpec, Recipe, Resources, Secret, StageSpec, TemplateSpec,
};

/// Secrets, ConfigMaps and CustomSteps here serve every project.
pub(super) const SHARED_NAMESPACES: [&str; 2] =
    ["towpath-shared-resources", "kargo-shared-resources"];

/// What Kubernetes adds to an object, and so what a manifest exported from a cluster carries.
const CLUSTER_METADATA: [&str; 9] = [
    "creationTimestamp",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub(super) fn metadata(kind: Kind, document: &Document<'_>, project: &str) -> Option<Meta> {
    let mut data = match document.part("metadata") {
        Data::Null => Data::Map(Default::default()),
        data => data,
    };
    if let Some(map) = data.as_map_mut() {
        map.retain(|key, _| !CLUSTER_METADATA.contains(&key.as_str()));
        if kind == Kind::Freight {
            map.entry("name".to_owned())
                .or_insert(Data::String(String::new()));
        }
    }
    let mut metadata: Meta = document.decode(&data, &FieldPath::of("metadata"))?;
    let written = Some(metadata.namespace.as_str()).filter(|it| !it.is_empty());
    metadata.namespace = namespace(kind, &metadata.name, written.unwrap_or(project)).to_owned();
    (kind.is_core() || checks::names(kind, &metadata, document)).then_some(metadata)
}

/// Of the resource called `name` that is given for `project`.
pub(super) fn namespace<'a>(kind: Kind, name: &'a str, project: &'a str) -> &'a str {
    match kind {
        Kind::Project => name,
        Kind::ClusterConfig
        | Kind::ClusterAnalysisTemplate
        | Kind::ClusterMessageChannel
        | Kind::ClusterPromotionTask
        | Kind::ClusterPromotionTemplate => "",
        _ => project,
    }
}

/// For a kind of which there is only one, whatever it is called.
pub(super) fn sole_name(kind: Kind, namespace: &str) -> Option<&str> {
    match kind {
        Kind::ProjectConfig => Some(namespace),
        Kind::ClusterConfig => Some("cluster"),
        _ => None,
    }
}

/// Two resources with the same identity are one thing defined twice.
pub(super) fn identity(
    kind: Kind,
    metadata: &Meta,
    document: &Document<'_>,
) -> (Kind, String, String) {
    let name = match kind {
        Kind::Freight => match alias(metadata, &document.part("alias")) {
            Some(alias) => alias,
            None => document.place(&FieldPath::default()),
        },
        _ => (sole_name(kind, &metadata.namespace).unwrap_or(&metadata.name)).to_owned(),
    };
    (kind, metadata.namespace.clone(), name)
}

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

/// Freight is named by its content, so any other name given to it serves as its alias.
fn alias(metadata: &Meta, written: &Data) -> Option<String> {
    let name = metadata.name.as_str();
    let is_fingerprint = name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    [
        written.text(),
        metadata.own_label("alias"),
        (!is_fingerprint).then_some(name),
    ]
    .into_iter()
    .flatten()
    .find(|alias| !alias.is_empty())
    .map(str::to_owned)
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
#[serde(rename_all = "camelCase", default)]
struct SecretBody {
    data: BTreeMap<String, String>,
    string_data: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMapBody {
    data: BTreeMap<String, String>,
}

fn secret_data(body: &Data, document: &Document<'_>) -> Option<BTreeMap<String, String>> {
    // `{password:hunter2}` makes a key of the value, which no message may then quote.
    for part in ["data", "stringData"] {
        let mut fields = body.get(part).and_then(Data::as_map).into_iter().flatten();
        if let Some((key, _)) =
            fields.find(|(key, it)| **it == Data::Null && key.contains([':', '=']))
        {
            let message = "this key has no value; put `: ` between the two, with the space";
            document.error(&FieldPath::of(part).key(key), message);
            return None;
        }
    }
    let body: SecretBody = document.decode(body, &FieldPath::default())?;
    let mut data = BTreeMap::new();
    for (key, encoded) in body.data {
        let encoded: String = encoded.split_whitespace().collect();
        match STANDARD.decode(encoded) {
            Ok(bytes) => drop(data.insert(key, String::from_utf8_lossy(&bytes).into_owned())),
            Err(_) => document.error(
                &FieldPath::of("data").key(&key),
                format!("`{key}` is not base64; plain text goes under `stringData`"),
            ),
        }
    }
    data.extend(body.string_data);
    Some(data)
}
