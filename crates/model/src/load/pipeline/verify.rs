//! From a Pipeline's `verify` to a Stage's `verification`.

use towpath_edit::Node;

use super::Fault;
use super::drafts::Entry;
use super::tree::{At, Tree};
use crate::{CheckKind, Manifests, PipelineCheck, Project};

pub(super) fn verification(
    entry: &Entry,
    project: &Project,
    manifests: &Manifests,
) -> Result<Option<Node>, Fault> {
    let written = entry.node.field("verify").map_or(&[][..], Tree::items);
    let reference = |(node, PipelineCheck(check)): (&Node, &PipelineCheck)| {
        let at = At(node.at);
        let kind = match check.kind {
            Some(kind) => kind,
            None => kind_of(&check.name, project, manifests).map_err(|it| Fault::new(at, it))?,
        };
        let args = node.field("args").map(|args| {
            at.list(args.entries().iter().map(|argument| {
                let at = At(argument.key_at);
                let (name, value) = (at.text(&argument.key), argument.value.clone());
                at.map([("name", name), ("value", value)])
            }))
        });
        let (name, kind) = (at.text(&check.name), at.text(kind.to_string()));
        Ok(at.map([("name", name), ("kind", kind)]).with("args", args))
    };
    let references = written.iter().zip(&entry.fields.verify).map(reference);
    let references: Vec<_> = references.collect::<Result<_, _>>()?;
    let at = entry.node.place_of("verify");
    Ok((!references.is_empty()).then(|| at.map([("analysisTemplates", at.list(references))])))
}

/// The project's own outrank the cluster's. A name that nothing has is left for the linter.
fn kind_of(name: &str, project: &Project, manifests: &Manifests) -> Result<CheckKind, String> {
    let is_analysis = |scope| manifests.analyses_of(scope).any(|it| it.name() == name);
    let own = [
        is_analysis(Some(project)).then_some(CheckKind::AnalysisTemplate),
        (project.tasks.contains_key(name)).then_some(CheckKind::PromotionTask),
    ];
    let shared = [
        is_analysis(None).then_some(CheckKind::ClusterAnalysisTemplate),
        (manifests.cluster_tasks.contains_key(name)).then_some(CheckKind::ClusterPromotionTask),
    ];
    match if own == [None, None] { shared } else { own } {
        [Some(one), Some(other)] => Err(format!(
            "`{name}` could be the {one} or the {other}; say which with `kind`"
        )),
        [one, other] => Ok(one.or(other).unwrap_or_default()),
    }
}
