//! A Pipeline's `previews`.
//!
//! Their promotion and their teardown are loaded and linted as two Stages, with a made-up branch.
//! Those are then set aside, as the pattern for the previews that a run finds.

use towpath_edit::Node;
use towpath_expr::Mention;

use super::drafts::{self, Draft, Upstream};
use super::tree::{At, Tree};
use super::{Fault, short_form, spec_of};
use crate::data::{self, Data, FieldPath};
use crate::load::document::Document;
use crate::load::loader::Loader;
use crate::{
    GitSubscription, Meta, PipelineStage, PreviewPattern, PreviewRules, PreviewSubject, Project,
    did_you_mean, previews, url,
};

/// They order Stages, and a preview stands alone.
const NOT_FOR_PREVIEWS: [&str; 5] = ["name", "from", "each", "soak", "stageName"];

/// Leaves room for a slug in a Stage's name.
const LONGEST_NAME: usize = 200;

pub(in crate::load) struct Block {
    pipeline: Meta,
    rules: PreviewRules,
    git: GitSubscription,
}

/// The names of the two Stages.
fn names(pipeline: &Meta) -> [String; 2] {
    ["preview", "teardown"].map(|part| format!("{}.{part}", pipeline.name))
}

/// None if there is no such block, or if it has a fault, which is reported.
pub(super) fn read(
    pipeline: &Meta,
    document: &Document<'_>,
    project: &Project,
) -> Option<(Block, Vec<Draft>)> {
    let spec = spec_of(document);
    let (node, at) = (spec.field("previews")?, spec.place_of("previews"));
    let rules = decode(node, document)?;
    if rules.teardown.is_none() {
        let advice = "give its steps, or `teardown: []` if there is nothing to remove";
        let message =
            format!("with no `teardown`, a preview stays deployed when it ends; {advice}");
        document.warn(at.0, message);
    }
    let checked = check(pipeline, &rules, node, at).and_then(|()| {
        let git = followed(pipeline, &rules, project, node)?.clone();
        Ok((git, both_drafts(pipeline, &rules, spec, node)?))
    });
    let (git, drafts) = (checked.map_err(|it| document.error(it.at.0, it.message))).ok()?;
    let pipeline = pipeline.clone();
    Some((
        Block {
            pipeline,
            rules,
            git,
        },
        drafts,
    ))
}

/// Comes after the linter.
pub(in crate::load) fn set_aside(loader: &mut Loader<'_>, blocks: Vec<Block>) {
    for Block {
        pipeline,
        rules,
        git,
    } in blocks
    {
        let Some(project) = loader.manifests.projects.get_mut(&pipeline.namespace) else {
            continue;
        };
        let [stage, teardown] = names(&pipeline).map(|name| project.stages.remove(&name));
        project.pipelines[&pipeline.name].previews =
            stage.zip(teardown).map(|(stage, teardown)| {
                let teardown = teardown.spec.steps().to_vec();
                PreviewPattern {
                    rules,
                    git,
                    stage,
                    teardown,
                }
            });
    }
}

/// An unknown key is reported by the half that has a name like it.
fn decode(node: &Node, document: &Document<'_>) -> Option<PreviewRules> {
    let (path, block) = (FieldPath::of("spec.previews"), Data::from(node));
    let Some(fields) = block.as_map() else {
        return document.decode(&block, &path);
    };
    let unknown = data::decode::<PipelineStage>(&block, &path).unknown_keys;
    let is_rule = |key: &str| {
        unknown.iter().any(|it| it.path == path.key(key))
            && !did_you_mean(key, PreviewRules::KEYS).is_empty()
    };
    let (rules, stage) = fields
        .clone()
        .into_iter()
        .partition(|(key, _)| is_rule(key));
    let stage = document.decode::<PipelineStage>(&Data::Map(stage), &path);
    stage.and(document.decode(&Data::Map(rules), &path))
}

fn check(pipeline: &Meta, rules: &PreviewRules, node: &Node, at: At) -> Result<(), Fault> {
    if rules.pull_requests.is_some() != rules.branches.is_empty() {
        let message = "give exactly one of `pullRequests` and `branches`; \
                       `pullRequests: {}` takes all that are open";
        return Err(Fault::new(at, message));
    }
    if let Some(key) = (NOT_FOR_PREVIEWS.iter()).find(|key| node.field(key).is_some()) {
        let message = format!("`{key}` is not for previews, which each follow their own branch");
        return Err(Fault::new(node.place_of(key), message));
    }
    if rules.ttl.as_ref().is_some_and(|ttl| ttl.is_zero()) {
        let message = "every preview would expire at once; leave `ttl` out for no limit";
        return Err(Fault::new(node.place_of("ttl"), message));
    }
    if pipeline.name.len() > LONGEST_NAME {
        let message =
            format!("a Pipeline with previews has a name of at most {LONGEST_NAME} characters");
        return Err(Fault::new(at, message));
    }
    Ok(())
}

fn followed<'a>(
    pipeline: &Meta,
    rules: &PreviewRules,
    project: &'a Project,
    node: &Node,
) -> Result<&'a GitSubscription, Fault> {
    let has_warehouse = project.pipelines[&pipeline.name].status.warehouse.is_some();
    let warehouse = (project.warehouses.get(&pipeline.name)).filter(|_| has_warehouse);
    let subscriptions = warehouse.iter().flat_map(|it| it.spec.git_subscriptions());
    let all = Vec::from_iter(subscriptions.map(|(_, git)| git));
    let at = node.place_of("commitFrom");
    let found = match (&rules.commit_from, &all[..]) {
        (_, []) => return Err(Fault::new(at, "previews need a git subscription to follow")),
        (None, [only]) => Some(*only),
        (None, _) => None,
        (Some(address), _) => {
            (all.iter().copied()).find(|it| url::git(&it.repo_url) == url::git(address))
        }
    };
    found.ok_or_else(|| {
        let choices = Vec::from_iter(all.iter().map(|it| url::without_userinfo(&it.repo_url)));
        let message = format!(
            "say in `commitFrom` which to follow: {}",
            choices.join(", or ")
        );
        Fault::new(at, message)
    })
}

fn both_drafts(
    pipeline: &Meta,
    rules: &PreviewRules,
    spec: &Node,
    node: &Node,
) -> Result<Vec<Draft>, Fault> {
    let at = spec.place_of("previews");
    let [name, teardown_name] = names(pipeline);
    let template = spec.field("template").cloned().unwrap_or(at.map([]));
    let template = at.map([("autoPromote", at.yes())]).overridden(&template);
    let template = template.without(&NOT_FOR_PREVIEWS);
    let make = |name: &str, template: &Node, own: Node, subject: &PreviewSubject| {
        let own = own.with("name", at.text(subject.slug()));
        let own = own.with("stageName", at.text(name));
        let draft = drafts::of_preview(pipeline, template, &own, previews::variable(subject))?;
        let upstream = vec![(Upstream::OwnWarehouse, at)];
        Ok(Draft { upstream, ..draft })
    };
    let [subject, other] = [1, 2].map(|count| PreviewSubject {
        branch: format!("branch-{count}"),
        number: rules.pull_requests.as_ref().map(|_| count),
        ..PreviewSubject::default()
    });
    let own = node.clone().without(&PreviewRules::KEYS);
    let draft = make(&name, &template, own.clone(), &subject)?;
    check_fields_read(&[&draft.entry.node, node], &subject)?;
    check_draft(&draft, &make(&name, &template, own, &other)?, rules, node)?;

    let entry = &draft.entry.node;
    let raw_vars = entry.field("spec").and_then(|raw| raw.field("vars"));
    let teardown = (at.map([]).with("vars", entry.field("vars").cloned()))
        .with("spec", at.map([]).with("vars", raw_vars.cloned()))
        .with("steps", node.field("teardown").cloned());
    let teardown = make(&teardown_name, &at.map([]), teardown, &subject)?;
    Ok(vec![draft, teardown])
}

/// `other` is the same for another branch.
fn check_draft(
    draft: &Draft,
    other: &Draft,
    rules: &PreviewRules,
    node: &Node,
) -> Result<(), Fault> {
    let entry = &draft.entry.node;
    let raw = entry.field("spec");
    if let Some(raw) = raw.filter(|raw| raw.field("requestedFreight").is_some()) {
        let message = "a preview takes only the Freight of its own branch";
        return Err(Fault::new(raw.place_of("requestedFreight"), message));
    }
    let is_set = |node: &Node, key| node.field(key).is_some();
    let has_steps = entry
        .field("steps")
        .is_some_and(|it| !it.items().is_empty());
    let forms = ["patches", "render", "promotionTemplateRef"];
    let raw_forms = ["promotionTemplate", "promotionTemplateRef"];
    if !has_steps
        && !forms.into_iter().any(|key| is_set(entry, key))
        && !raw.is_some_and(|raw| raw_forms.into_iter().any(|key| is_set(raw, key)))
    {
        let message = "previews need `steps`, a template or the short form";
        return Err(Fault::new(draft.entry.at, message));
    }
    if let [Some((target, at)), Some((same, _))] = [draft, other].map(short_form::rendered_branch)
        && target == same
    {
        let message = "previews would replace each other's files on this branch; \
                       put `${{ vars.preview.slug }}` in its name";
        return Err(Fault::new(at, message));
    }
    let url = rules.url.as_ref();
    url.map_or(Ok(()), |it| {
        draft.vars.text(it, node.place_of("url")).map(drop)
    })
}

/// A field that `vars.preview` lacks would be nil, and so the same for every preview.
fn check_fields_read(nodes: &[&Node], subject: &PreviewSubject) -> Result<(), Fault> {
    let variable = previews::variable(subject);
    let known = || variable.as_map().into_iter().flat_map(|map| map.keys());
    for entry in nodes.iter().flat_map(|node| node.entries()) {
        let data = Data::from(&entry.value);
        let doubts = data.doubts();
        for (_, mention) in data.mentions(&FieldPath::default()) {
            if let Mention::Read(path) = mention
                && let [vars, preview, field, ..] = &path[..]
                && [vars, preview] == ["vars", "preview"]
                && !known().any(|it| it == field)
                && !doubts.contains(&path)
            {
                let known = Vec::from_iter(known().cloned()).join(", ");
                let message = format!("`vars.preview` has no `{field}` here, only {known}");
                return Err(Fault::new(At(entry.key_at), message));
            }
        }
    }
    Ok(())
}
