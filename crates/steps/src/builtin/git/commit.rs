use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_git::NewCommit;

use super::{Author, full_message, signatory};
use crate::context::Context;
use crate::outcome::{Done, Outcome};
use crate::workspace::Checkout;

pub(crate) const OUTPUTS: &[(&str, &str)] = &[(
    "commit",
    "The new commit's id or, if nothing changed, that of the last.",
)];

/// Commits all changes in a checkout, except new files that `.gitignore` names. With no change
/// there is no commit.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct GitCommit {
    /// The checkout.
    pub(super) path: String,
    /// The commit message. Secrets are masked in it, and trailers that name the promotion are added.
    pub(super) message: String,
    /// By default `git-clone`'s author, else ClusterConfig's `gitClient`, else your git identity.
    pub(super) author: Option<Author>,
}

pub(crate) fn run(config: GitCommit, cx: &mut Context<'_>) -> Outcome {
    let checkout = cx.workspace.checkout(&config.path)?;
    cx.workspace.refuse_changed_submodules(&checkout)?;
    let tree = cx.workspace.stage(&checkout)?;
    if tree == checkout.tree_of(checkout.head)? {
        let head = checkout.head.map(|id| id.to_string()).unwrap_or_default();
        return Ok(Done::skipped("nothing changed").output("commit", Value::verbatim(head)));
    }

    let message = full_message(&config.message, cx)?;
    let (signature, key) = signatory(config.author, &checkout, cx)?;
    let new = NewCommit {
        tree,
        parent: checkout.head,
        author: signature.clone(),
        committer: signature,
        message,
    };
    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let commit = match key {
        Some(key) => mirror.write_signed_commit(&new, &key)?,
        None => mirror.write_commit(&new)?,
    };
    cx.workspace.update_checkout(Checkout {
        head: Some(commit),
        ..checkout
    });
    Ok(Done::default().output("commit", Value::verbatim(commit.to_string())))
}
