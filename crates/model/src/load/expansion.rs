//! What the Pipelines generate, as manifests that can stand in their place.

use serde::Deserialize;
use serde_json::json;

use super::kind::Kind;
use super::loader::{Loader, Source};
use crate::data::Data;
use crate::{API_VERSION, Project};

pub struct Generated {
    pub project: String,
    /// None for the ProjectConfig, which holds the policies of all the project's Pipelines.
    pub pipeline: Option<String>,
    pub manifest: Data,
    /// It includes, and so replaces, one that is in the files.
    pub replaces: bool,
    /// It is the Warehouse of a Pipeline that also has previews, for which no manifest can stand.
    pub has_previews: bool,
}

/// Empties the loader as it goes, so that nothing is in memory twice.
pub(super) fn generated(loader: &mut Loader<'_>) -> Vec<Generated> {
    let projects = std::mem::take(&mut loader.manifests).projects;
    let is_pattern = |Source { kind, metadata, .. }: &Source<'_>| {
        let has_it = |project: &Project| project.stages.contains_key(&metadata.name);
        *kind == Kind::Stage && !projects.get(&metadata.namespace).is_some_and(has_it)
    };
    let pipelines = loader.sources.iter();
    let pipelines = pipelines.map(|source| source.pipeline.filter(|_| !is_pattern(source)));
    let mut positions: Vec<_> =
        (pipelines.zip(0..).filter_map(|(it, at)| Some((it?, at)))).collect();
    positions.sort_unstable();
    let configs = projects
        .into_values()
        .filter_map(|it| project_config(loader, &it));
    let configs: Vec<_> = configs.collect();

    let generated = positions
        .into_iter()
        .map(|(pipeline, at): (usize, usize)| Generated {
            project: loader.sources[at].metadata.namespace.clone(),
            pipeline: Some(loader.sources[pipeline].metadata.name.clone()),
            manifest: Data::from(&loader.sources[at].document.take_root()),
            replaces: false,
            has_previews: loader.sources[at].kind == Kind::Warehouse
                && loader.sources[pipeline]
                    .document
                    .part("spec")
                    .get("previews")
                    .is_some(),
        });
    generated.chain(configs).collect()
}

fn project_config(loader: &Loader<'_>, project: &Project) -> Option<Generated> {
    let name = project.name();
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
        has_previews: false,
    })
}
