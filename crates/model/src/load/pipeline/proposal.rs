//! The steps that `pullRequest` adds after the short form's push.

use towpath_edit::Node;

use super::drafts::Draft;
use super::tree::Tree;
use crate::{GENERATED_BRANCH, WantsPullRequest};

pub(super) fn is_wanted(draft: &Draft) -> bool {
    let written = &draft.entry.fields.pull_request;
    matches!(written, Some(WantsPullRequest(true)))
}

/// Each as what it uses, its alias and its config.
pub(super) fn steps(entry: &Node, repo_url: &Node) -> [(&'static str, &'static str, Node); 2] {
    let at = entry.place_of("pullRequest");
    let repository = at.map([("repoURL", repo_url.clone())]);
    let rendered = entry.field("render").and_then(|it| it.field("toBranch"));
    // Spelled out, since in a plan the push gives no outputs.
    let source = at.text(format!("{GENERATED_BRANCH}${{{{ ctx.promotion }}}}"));
    let open = (repository.clone().with("sourceBranch", source))
        .with("targetBranch", rendered.or(entry.field("branch")).cloned());
    let settings = entry.field("pullRequest").into_iter();
    let wait = repository.with("prNumber", at.text("${{ outputs['open-pr'].pr.id }}"));
    [
        (
            "git-open-pr",
            "open-pr",
            settings.fold(open, Tree::overridden),
        ),
        ("git-wait-for-pr", "wait-for-pr", wait),
    ]
}
