//! The Warehouses and Stages that resources name.

use crate::data::{Data, FieldPath};
use crate::load::kind::Kind;
use crate::load::loader::{Loader, Source};
use crate::{Parse, Pattern, Project, Stage, did_you_mean};

pub(super) struct Names<'a> {
    loader: &'a Loader<'a>,
    /// What a faulty Pipeline would have generated is not known, so no name can be called wrong.
    has_faulty_pipeline: bool,
}

impl<'a> Names<'a> {
    pub(super) fn new(loader: &'a Loader<'a>) -> Self {
        let is_faulty = |it: &Source<'_>| it.kind == Kind::Pipeline && it.document.has_errors();
        let has_faulty_pipeline = loader.sources.iter().any(is_faulty);
        Self {
            loader,
            has_faulty_pipeline,
        }
    }

    pub(super) fn check(&self, source: &Source<'_>) {
        let Some(project) = (self.loader.manifests.projects).get(&source.metadata.namespace) else {
            return;
        };
        match source.kind {
            Kind::Stage => self.requests(&project.stages[&source.metadata.name], project, source),
            Kind::Freight => {
                let origin = source.document.part("origin");
                if let Some(name) = origin.get("name").and_then(Data::text) {
                    let path = FieldPath::of("origin.name");
                    self.require(Kind::Warehouse, name, project, &path, source);
                }
            }
            Kind::Project | Kind::ProjectConfig if !project.stages.is_empty() => {
                self.policies(project, source)
            }
            _ => {}
        }
    }

    fn requests(&self, stage: &Stage, project: &Project, source: &Source<'_>) {
        // A Pipeline has checked its own names, and can suggest short ones.
        let is_written = source.pipeline.is_none();
        for (index, request) in stage.spec.requested_freight.iter().enumerate() {
            let (path, origin) = (
                FieldPath::of("spec.requestedFreight").index(index),
                &request.origin.name,
            );
            let is_guess = !is_written && stage.metadata.own_label("pipeline") == Some(origin);
            if !is_guess {
                self.require(
                    Kind::Warehouse,
                    origin,
                    project,
                    &path.key("origin").key("name"),
                    source,
                );
            }
            for (index, name) in request.sources.stages.iter().enumerate() {
                let path = path.key("sources").key("stages").index(index);
                match project.stages.get(name) {
                    Some(upstream) if upstream.spec.request_for(origin).is_none() => {
                        let message = format!(
                            "Stage `{name}` requests no Freight from `{origin}`, so none comes from it"
                        );
                        source.document.undefined(&path, message);
                    }
                    None if !is_guess => self.require(Kind::Stage, name, project, &path, source),
                    _ => {}
                }
            }
        }
    }

    fn policies(&self, project: &Project, source: &Source<'_>) {
        let spec = source.document.part("spec");
        let policies = spec.get("promotionPolicies").map_or(&[][..], Data::items);
        for (index, policy) in policies.iter().enumerate() {
            let selected = policy.get("stageSelector").and_then(|it| it.get("name"));
            let name = selected.or(policy.get("stage")).and_then(Data::text);
            if let Some(Ok(Pattern::Plain(name))) = name.map(Pattern::parse) {
                let path = FieldPath::of("spec.promotionPolicies").index(index);
                self.require(Kind::Stage, &name, project, &path, source);
            }
        }
    }

    /// A resource that is there but faulty has been reported already.
    fn require(
        &self,
        kind: Kind,
        name: &str,
        project: &Project,
        path: &FieldPath,
        source: &Source<'_>,
    ) {
        if self.has_faulty_pipeline || self.loader.find(kind, project.name(), name).is_some() {
            return;
        }
        let hint = match kind {
            Kind::Stage => did_you_mean(name, project.stages.keys()),
            _ => did_you_mean(name, project.warehouses.keys()),
        };
        let message = format!("these files define no {kind} `{name}`{hint}");
        source.document.undefined(path, message);
    }
}
