//! Sorts a project's Stages into the groups that are drawn together. This alone needs the whole
//! project, so it is done once for each set of manifests.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use towpath_engine::Engine;
use towpath_model::{Manifests, Meta, PIPELINE_LABEL, Project, Stage};

#[derive(Default)]
pub(crate) struct Atlas(Mutex<Edition>);

#[derive(Default)]
struct Edition {
    manifests: Weak<Manifests>,
    projects: HashMap<String, Arc<[Group]>>,
}

/// A Pipeline, or plain Warehouses and Stages that are connected.
#[derive(Default)]
pub(super) struct Group {
    pub(super) name: String,
    pub(super) warehouses: Vec<String>,
    /// Upstream first.
    pub(super) stages: Vec<String>,
    pub(super) previews: Vec<String>,
    /// By Stage: its name in its Pipeline.
    short_names: HashMap<String, String>,
    /// All its names, to be searched.
    words: String,
}

impl Group {
    pub(super) fn short_name<'a>(&'a self, stage: &'a str) -> &'a str {
        let without_prefix = || stage.strip_prefix(&self.name)?.strip_prefix('-');
        (self.short_names.get(stage).map(String::as_str))
            .or_else(without_prefix)
            .unwrap_or(stage)
    }

    /// `text` is in lower case.
    pub(super) fn mentions(&self, text: &str) -> bool {
        self.words.contains(text)
    }
}

impl Atlas {
    pub(super) fn groups(&self, engine: &Engine, project: &Project) -> Arc<[Group]> {
        let manifests = Arc::downgrade(engine.shared_manifests());
        let mut edition = self.0.lock();
        if !edition.manifests.ptr_eq(&manifests) {
            let projects = HashMap::new();
            *edition = Edition {
                manifests,
                projects,
            };
        }
        let known = edition.projects.entry(project.name().to_owned());
        Arc::clone(known.or_insert_with(|| groups(project).into()))
    }
}

fn groups(project: &Project) -> Vec<Group> {
    let mut groups = Vec::from_iter(project.pipelines.iter().map(|(name, pipeline)| {
        let short_names = pipeline.short_names.iter();
        Group {
            name: name.clone(),
            short_names: (short_names.map(|(short, full)| (full.clone(), short.clone()))).collect(),
            ..Group::default()
        }
    }));
    let mut connected = Connected::of(project);
    let mut by_root = HashMap::new();
    let mut place = |groups: &mut Vec<Group>, metadata: &Meta, member: Option<usize>| {
        pipeline_of(project, metadata).unwrap_or_else(|| {
            let root = member.map(|it| connected.root(it));
            *by_root.entry(root).or_insert_with(|| {
                groups.push(Group {
                    name: metadata.name.clone(),
                    ..Group::default()
                });
                groups.len() - 1
            })
        })
    };
    for (position, (name, warehouse)) in project.warehouses.iter().enumerate() {
        if !project.previews.contains_key(name) {
            let at = place(&mut groups, &warehouse.metadata, Some(position));
            groups[at].warehouses.push(name.clone());
        }
    }
    for stage in project.stages_upstream_first() {
        let at = place(&mut groups, &stage.metadata, member(project, stage));
        match project.previews.contains_key(stage.name()) {
            true => groups[at].previews.push(stage.name().to_owned()),
            false => groups[at].stages.push(stage.name().to_owned()),
        }
    }
    for group in &mut groups {
        let names = [&group.warehouses, &group.stages, &group.previews].map(|it| it.join(" "));
        group.words = format!("{} {}", group.name, names.join(" ")).to_lowercase();
    }
    groups.sort_by(|a, b| a.name.cmp(&b.name));
    groups
}

fn pipeline_of(project: &Project, metadata: &Meta) -> Option<usize> {
    let preview = project.previews.get(&metadata.name).map(|it| &it.pipeline);
    (project.pipelines).get_index_of(preview.or(metadata.labels.get(PIPELINE_LABEL))?)
}

/// Stages are numbered on from the Warehouses.
fn member(project: &Project, stage: &Stage) -> Option<usize> {
    Some(project.warehouses.len() + project.stages.get_index_of(stage.name())?)
}

/// Disjoint sets of the Warehouses and Stages that no Pipeline has generated.
struct Connected(Vec<usize>);

impl Connected {
    fn of(project: &Project) -> Self {
        let mut sets = Self(Vec::from_iter(
            0..project.warehouses.len() + project.stages.len(),
        ));
        let is_plain = |metadata: &Meta| pipeline_of(project, metadata).is_none();
        for stage in project.stages.values().filter(|it| is_plain(&it.metadata)) {
            for request in &stage.spec.requested_freight {
                let origin = (project.warehouses.get_full(&request.origin.name))
                    .filter(|(.., it)| is_plain(&it.metadata))
                    .map(|(position, ..)| position);
                let upstream = (request.sources.stages.iter())
                    .filter_map(|name| project.stages.get(name))
                    .filter(|it| is_plain(&it.metadata))
                    .filter_map(|it| member(project, it));
                for (source, own) in upstream
                    .chain(origin)
                    .zip(member(project, stage).iter().cycle())
                {
                    let (from, to) = (sets.root(*own), sets.root(source));
                    sets.0[from] = to;
                }
            }
        }
        sets
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }
}
