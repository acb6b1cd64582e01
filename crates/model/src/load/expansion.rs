//! What the Pipelines generate, as manifests that can stand in their place.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::document::Kind;
use super::loader::Loader;
use crate::API_VERSION;
use crate::data::Data;

pub struct Generated {
    pub project: String,
    /// None for the ProjectConfig, which holds the policies of all the project's Pipelines.
    pub pipeline: Option<String>,
    pub manifest: Data,
    /// It includes, and so replaces, one that is in the files.
    pub replaces: bool,
}

pub(super) fn generated(loader: &Loader<'_>) -> Vec<Generated> {
    let mut sources: Vec<_> = (loader.sources.iter())
        .filter_map(|source| Some((source.pipeline?, source)))
        .collect();
    sources.sort_by_key(|(pipeline, _)| *pipeline);
    let mut all: Vec<_> = (sources.iter())
        .map(|(pipeline, source)| Generated {
            project: source.metadata.namespace.clone(),
            pipeline: Some(loader.sources[*pipeline].metadata.name.clone()),
            manifest: source.document.root().into(),
            replaces: false,
        })
        .collect();
    let projects: BTreeSet<_> = all.iter().map(|it| it.project.clone()).collect();
    all.extend(
        projects
            .iter()
            .filter_map(|name| project_config(loader, name)),
    );
    all
}

fn project_config(loader: &Loader<'_>, name: &str) -> Option<Generated> {
    let project = loader.manifests.projects.get(name)?;
    if !project.pipelines.values().any(|it| it.has_policies) {
        return None;
    }
    let written = loader.find(Kind::ProjectConfig, name, name);
    let fresh = json!({
        "apiVersion": API_VERSION,
        "kind": "ProjectConfig",
        "metadata": {"name": name, "namespace": name},
    });
    let mut manifest = match written {
        Some(source) => source.document.root().into(),
        None => Data::deserialize(fresh).ok()?,
    };
    let mut spec = manifest
        .get("spec")
        .and_then(Data::as_map)
        .cloned()
        .unwrap_or_default();
    let policies = Data::deserialize(json!(project.config.promotion_policies)).ok()?;
    spec.insert("promotionPolicies".to_owned(), policies);
    manifest
        .as_map_mut()?
        .insert("spec".to_owned(), Data::Map(spec));
    Some(Generated {
        project: name.to_owned(),
        pipeline: None,
        manifest,
        replaces: written.is_some(),
    })
}
