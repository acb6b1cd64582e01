//! Compares what two sets of manifests mean.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::own_key;
use crate::decide::auto_promotes;
use crate::{Manifests, Resources};

/// Names something that is not the same in both, apart from the prefix of labels and annotations.
pub(super) fn first_difference(before: &Manifests, after: &Manifests) -> Option<String> {
    let (before, after) = (meaning(before), meaning(after));
    let mut names = before.keys().chain(after.keys());
    names
        .find(|name| before.get(*name) != after.get(*name))
        .cloned()
}

fn meaning(manifests: &Manifests) -> BTreeMap<String, Value> {
    let cluster = &manifests.cluster_config;
    let client = (cluster.git_client.as_ref()).map(|client| [&client.name, &client.email]);
    let mut parts = vec![(
        "the ClusterConfig".to_owned(),
        json!([client, cluster.webhook_receivers, cluster.promotion_windows]),
    )];
    for (name, task) in &manifests.cluster_tasks {
        parts.push((format!("the ClusterPromotionTask {name}"), json!(task)));
    }
    for (name, template) in &manifests.cluster_templates {
        parts.push((
            format!("the ClusterPromotionTemplate {name}"),
            json!(template),
        ));
    }
    parts.extend(resources(&manifests.shared));
    for (project_name, project) in &manifests.projects {
        let mut add = |kind: &str, name: &str, value| {
            parts.push((format!("the {kind} {project_name}/{name}"), value));
        };
        let settings = json!([project.metadata, project.config, project.freight]);
        add("Project", project_name, settings);
        for (name, warehouse) in &project.warehouses {
            add("Warehouse", name, json!(warehouse));
        }
        for stage in project.stages.values() {
            add(
                "Stage",
                &stage.metadata.name,
                json!([stage, auto_promotes(project, stage)]),
            );
        }
        for (name, task) in &project.tasks {
            add("PromotionTask", name, json!(task));
        }
        for (name, template) in &project.templates {
            add("PromotionTemplate", name, json!(template));
        }
        parts.extend(resources(&project.resources));
    }
    (parts.into_iter())
        .map(|(name, value)| (name, with_own_keys(value)))
        .collect()
}

fn resources(resources: &Resources) -> impl Iterator<Item = (String, Value)> {
    let secrets = resources.secrets.iter().map(|(name, secret)| {
        (
            format!("the Secret {}/{name}", secret.metadata.namespace),
            json!([secret.metadata, secret.credential_type(), secret.data]),
        )
    });
    let config_maps = (resources.config_maps.iter()).map(|(name, map)| {
        (
            format!("the ConfigMap {}/{name}", map.project()),
            json!(map),
        )
    });
    secrets.chain(config_maps)
}

fn with_own_keys(value: Value) -> Value {
    let ours = |key: String| own_key(&key).unwrap_or(key);
    match value {
        Value::Array(items) => items.into_iter().map(with_own_keys).collect(),
        Value::Object(map) => (map.into_iter())
            .map(|(key, value)| match value {
                Value::String(label) if key == "key" => (key, ours(label).into()),
                value => (ours(key), with_own_keys(value)),
            })
            .collect(),
        scalar => scalar,
    }
}
