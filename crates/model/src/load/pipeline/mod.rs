//! Expands Pipelines into Warehouses, Stages and policies.
//!
//! What comes out are documents, which then load like any others. So a Pipeline can do nothing that
//! its printed expansion would not.

mod delivery;
mod drafts;
mod origins;
mod policies;
pub(super) mod previews;
mod proposal;
mod short_form;
mod tree;
mod variables;
mod verify;

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use towpath_edit::Node;

use self::drafts::Draft;
use self::origins::Origins;
use self::tree::{At, Tree};
use super::document::Document;
use super::kind::Kind;
use super::loader::Loader;
use crate::{API_VERSION, Meta, PIPELINE_LABEL, PREVIEW_LABEL, Project};

struct Fault {
    at: At,
    message: String,
}

impl Fault {
    fn new(at: At, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { at, message }
    }
}

/// A Stage that is about to be generated.
struct Planned<'a> {
    draft: Draft,
    /// The Pipeline's position among the loader's sources.
    source: usize,
    pipeline: &'a Meta,
    document: &'a Document<'a>,
    has_warehouse: bool,
    /// False if an entry has been left out for a fault, so that `from` may mislead.
    is_whole: bool,
}

struct Generated {
    source: usize,
    name: String,
    /// None for the pattern of previews.
    short_name: Option<String>,
    auto_promote: Option<(bool, At)>,
    node: Node,
}

/// Comes after all other resources, since a Pipeline may take Freight from any Stage.
pub(super) fn expand(loader: &mut Loader<'_>) -> Vec<previews::Block> {
    let mut previews = Vec::new();
    let mut by_project = BTreeMap::<_, Vec<_>>::new();
    for (position, source) in loader.sources.iter().enumerate() {
        if source.kind == Kind::Pipeline && source.is_loaded {
            let project = source.metadata.namespace.clone();
            by_project.entry(project).or_default().push(position);
        }
    }
    for (project, pipelines) in by_project {
        for source in pipelines.iter().copied() {
            add_warehouse(loader, source);
        }
        let loaded = &loader.manifests.projects[&project];
        let generated = stages(loader, &pipelines, loaded, &mut previews);
        add_stages(loader, &project, generated);
    }
    previews
}

fn spec_of<'a>(document: &'a Document<'_>) -> &'a Node {
    document.root().field("spec").unwrap_or(document.root())
}

fn warehouse_spec(spec: &Node) -> Option<Node> {
    let subscriptions = spec
        .field("subscriptions")
        .filter(|it| !it.items().is_empty());
    let warehouse = spec.place_of("subscriptions").map([]);
    let warehouse = warehouse.with("subscriptions", subscriptions.cloned());
    let warehouse = (spec.field("warehouse").into_iter()).fold(warehouse, Tree::merged);
    (!warehouse.entries().is_empty()).then_some(warehouse)
}

fn add_warehouse(loader: &mut Loader<'_>, source: usize) {
    let (document, pipeline) = (
        &loader.sources[source].document,
        loader.sources[source].metadata.clone(),
    );
    let raw = spec_of(document).field("warehouse");
    if let Some(raw) = raw.filter(|raw| raw.field("subscriptions").is_some()) {
        let message = "`subscriptions` go beside `warehouse`, not in it";
        document.error(raw.place_of("subscriptions").0, message);
    }
    if let Some(spec) = warehouse_spec(spec_of(document)) {
        let name = At(spec.at).text(&pipeline.name);
        let node = resource("Warehouse", name, spec, &pipeline, document, None);
        loader.add_generated(Kind::Warehouse, node, source);
        let project = loader.manifests.projects.get_mut(&pipeline.namespace);
        if let Some(loaded) = project.and_then(|it| it.pipelines.get_mut(&pipeline.name)) {
            loaded.status.warehouse = Some(pipeline.name);
        }
    }
}

fn stages(
    loader: &Loader<'_>,
    pipelines: &[usize],
    project: &Project,
    blocks: &mut Vec<previews::Block>,
) -> Vec<Generated> {
    let report = |document: &Document<'_>, fault: Fault| document.error(fault.at.0, fault.message);
    let mut planned = Vec::new();
    for source in pipelines.iter().copied() {
        let (document, pipeline) = (
            &loader.sources[source].document,
            &loader.sources[source].metadata,
        );
        let has_warehouse = project.pipelines[&pipeline.name].status.warehouse.is_some();
        let (mut drafts, faults) = drafts::drafts(pipeline, spec_of(document));
        faults.into_iter().for_each(|it| report(document, it));
        let entries = spec_of(document)
            .field("stages")
            .map_or(0, |all| all.items().len());
        let is_whole = drafts.chunk_by(|a, b| a.entry.name == b.entry.name).count() == entries;
        if let Some((block, patterns)) = previews::read(pipeline, document, project) {
            blocks.push(block);
            drafts.extend(patterns);
        }
        planned.extend(drafts.into_iter().map(|draft| Planned {
            draft,
            source,
            pipeline,
            document,
            has_warehouse,
            is_whole,
        }));
    }
    check_rendered_branches(&planned);

    let origins = origins::origins(&planned, project);
    let mut generated = Vec::<Generated>::with_capacity(planned.len());
    for (planned, origins) in planned.into_iter().zip(origins) {
        let spec = origins.and_then(|mut origins| {
            // After a fault upstream, which has been reported, the Stage is only to be checked.
            if origins.is_empty() {
                origins.entry(planned.pipeline.name.clone()).or_default();
            }
            let checks = verify::verification(&planned.draft.entry, project, &loader.manifests)?;
            stage_spec(&planned, &origins, checks, project)
        });
        let Ok(spec) = spec.map_err(|fault| report(planned.document, fault)) else {
            continue;
        };
        let Draft {
            name,
            short_name,
            entry,
            is_pattern,
            ..
        } = planned.draft;
        let mut node = resource(
            "Stage",
            entry.at.text(&name),
            spec,
            planned.pipeline,
            planned.document,
            is_pattern.then_some(PREVIEW_LABEL),
        );
        // All are kept until loading ends, and a Pipeline's Stages differ in little.
        if let Some(last) = generated.last() {
            node.share_with(&last.node);
        }
        generated.push(Generated {
            source: planned.source,
            node,
            auto_promote: (entry.fields.auto_promote).zip(Some(entry.node.place_of("autoPromote"))),
            name,
            short_name: (!is_pattern).then_some(short_name),
        });
    }
    generated
}

/// Each would delete what the other has rendered.
fn check_rendered_branches(planned: &[Planned<'_>]) {
    let mut taken = HashMap::new();
    for Planned {
        draft, document, ..
    } in planned
    {
        let Some((target, at)) = short_form::rendered_branch(draft) else {
            continue;
        };
        if let Some(other) = taken.insert(target.clone(), &draft.name) {
            let (name, branch) = (&draft.name, target.1);
            let message =
                format!("`{other}` and `{name}` would replace each other's files on `{branch}`");
            document.error(at.0, message + "; put `${{ vars.stage }}` in its name");
        }
    }
}

fn add_stages(loader: &mut Loader<'_>, project: &str, generated: Vec<Generated>) {
    loader.make_room_for_stages(project, generated.len());
    let mut added = Vec::with_capacity(generated.len());
    for stage in generated {
        if loader.add_generated(Kind::Stage, stage.node, stage.source) {
            added.push((
                stage.source,
                stage.short_name,
                stage.name,
                stage.auto_promote,
            ));
        }
    }
    let Some(project) = loader.manifests.projects.get_mut(project) else {
        return;
    };
    let (mut wishes, mut places) = (Vec::new(), Vec::new());
    for (source, short_name, name, auto_promote) in &added {
        let source = &loader.sources[*source];
        let pipeline = &mut project.pipelines[&source.metadata.name];
        if let Some(short_name) = short_name {
            pipeline.status.stages.insert(name.clone());
            (pipeline.short_names).insert(short_name.clone(), name.clone());
        }
        if let Some((is_on, at)) = auto_promote {
            pipeline.has_policies = true;
            wishes.push((name.as_str(), *is_on));
            places.push((&source.document, at.0));
        }
    }
    for overruled in policies::apply(project, &wishes) {
        let ((name, _), (document, at)) = (wishes[overruled], places[overruled]);
        let reason = "a policy of the project turns it off";
        document.warn(
            at,
            format!("`autoPromote` has no effect on `{name}`: {reason}"),
        );
    }
}

fn stage_spec(
    planned: &Planned<'_>,
    origins: &Origins,
    verification: Option<Node>,
    project: &Project,
) -> Result<Node, Fault> {
    let draft = &planned.draft;
    let (at, node) = (draft.entry.at, &draft.entry.node);
    let warehouses: Vec<_> = (origins.keys().filter_map(|it| project.warehouses.get(it))).collect();
    let steps =
        short_form::steps(draft, &warehouses, planned.document)?.or(node.field("steps").cloned());
    let steps = steps.filter(|steps| !steps.items().is_empty());
    let raw = node.field("spec").cloned().unwrap_or(at.map([]));
    let raw_vars = raw.field("vars").filter(|vars| !vars.items().is_empty());
    let vars =
        at.list((draft.vars.to_nodes()).chain(raw_vars.map_or(&[][..], Tree::items).to_vec()));
    let raw = if raw_vars.is_some() {
        raw.without(&["vars"])
    } else {
        raw
    };

    let requests = origins.iter().map(|(origin, stages)| {
        let sources = match stages.len() {
            0 => at.map([("direct", at.yes())]),
            count => at
                .map([(
                    "stages",
                    at.list(stages.iter().map(|(name, at)| at.text(name))),
                )])
                .with("availabilityStrategy", (count > 1).then(|| at.text("All"))),
        };
        // The first stage has nothing to wait for, whatever the template says.
        let soak = node
            .field("soak")
            .filter(|_| !stages.is_empty() || draft.entry.has_own_soak);
        let origin = at.map([("kind", at.text("Warehouse")), ("name", at.text(origin))]);
        at.map([
            ("origin", origin),
            ("sources", sources.with("requiredSoakTime", soak.cloned())),
        ])
    });
    let inline = |steps| at.map([("spec", at.map([("steps", steps)]))]);
    Ok(at
        .map([("requestedFreight", at.list(requests)), ("vars", vars)])
        .with("approvals", node.field("approvals").cloned())
        .with("autoRollback", node.field("autoRollback").cloned())
        .with("windows", node.field("windows").cloned())
        .with("promotionTemplate", steps.map(inline))
        .with(
            "promotionTemplateRef",
            node.field("promotionTemplateRef").cloned(),
        )
        .with("verification", verification)
        .merged(&raw))
}

/// It takes the Pipeline's labels and annotations, and its namespace if that is written. `mark` is
/// a further label.
fn resource(
    kind: &str,
    name: Node,
    spec: Node,
    pipeline: &Meta,
    document: &Document<'_>,
    mark: Option<&str>,
) -> Node {
    let at = At(name.at);
    let written = |key| document.root().field("metadata")?.field(key).cloned();
    let labels =
        (written("labels").unwrap_or(at.map([]))).with(PIPELINE_LABEL, at.text(&pipeline.name));
    let labels = labels.overridden(&at.map(mark.map(|label| (label, at.text("true")))));
    let annotations = written("annotations")
        .map(|all| all.without(&["kubectl.kubernetes.io/last-applied-configuration"]));
    let metadata = (at.map([("name", name)]))
        .with("namespace", written("namespace"))
        .with("labels", labels)
        .with("annotations", annotations);
    at.map([
        ("apiVersion", at.text(API_VERSION)),
        ("kind", at.text(kind)),
        ("metadata", metadata),
        ("spec", spec),
    ])
}
