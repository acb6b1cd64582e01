//! Warns of names that the given files do not define. They may be in files not given.

use super::document::{Document, Kind};
use crate::data::FieldPath;
use crate::{Manifests, Meta, Project, Stage, decide, did_you_mean};

pub(super) fn check(kind: Kind, metadata: &Meta, document: &Document<'_>, manifests: &Manifests) {
    let Some(project) = manifests.projects.get(&metadata.namespace) else {
        return;
    };
    match kind {
        Kind::Stage => {
            if let Some(stage) = project.stages.get(&metadata.name) {
                sources(stage, project, document);
                tasks(stage, project, manifests, document);
            }
        }
        Kind::Freight => {
            if let Some(name) = document
                .part("origin")
                .get("name")
                .and_then(|name| name.text())
            {
                warehouse(name, project, &FieldPath::of("origin.name"), document);
            }
        }
        _ => {}
    }
}

fn warehouse(name: &str, project: &Project, path: &FieldPath, document: &Document<'_>) {
    if !project.warehouses.contains_key(name) {
        let hint = did_you_mean(name, project.warehouses.keys());
        document.undefined(
            path,
            format!("these files define no Warehouse `{name}`{hint}"),
        );
    }
}

fn sources(stage: &Stage, project: &Project, document: &Document<'_>) {
    for (index, request) in stage.spec.requested_freight.iter().enumerate() {
        let path = FieldPath::of("spec.requestedFreight").index(index);
        let origin = &request.origin.name;
        warehouse(origin, project, &path.key("origin").key("name"), document);
        for (index, name) in request.sources.stages.iter().enumerate() {
            let message = match project.stages.get(name) {
                None => {
                    let hint = did_you_mean(name, project.stages.keys());
                    format!("these files define no Stage `{name}`{hint}")
                }
                Some(upstream) if upstream.spec.request_for(origin).is_none() => {
                    format!(
                        "Stage `{name}` requests no Freight from `{origin}`, so none comes from it"
                    )
                }
                Some(_) => continue,
            };
            document.undefined(&path.key("sources").key("stages").index(index), message);
        }
    }
}

fn tasks(stage: &Stage, project: &Project, manifests: &Manifests, document: &Document<'_>) {
    if let Err(error) = decide::recipe(stage, project, manifests) {
        document.undefined(&FieldPath::of("spec.promotionTemplate.spec.steps"), error);
    }
}
