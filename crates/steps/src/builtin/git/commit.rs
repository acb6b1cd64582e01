use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_git::{NewCommit, Signature};

use super::Author;
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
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
    path: String,
    /// The commit message. Secrets are masked in it, and trailers that name the promotion are added.
    message: String,
    /// By default `git-clone`'s author, else ClusterConfig's `gitClient`, else your git identity.
    author: Option<Author>,
}

pub(crate) fn run(config: GitCommit, cx: &mut Context<'_>) -> Outcome {
    let author = config.author.map(Author::person).transpose()?;
    let checkout = cx.workspace.checkout(&config.path)?;
    let tree = cx.workspace.stage(&checkout)?;
    if tree == checkout.tree_of(checkout.head)? {
        let head = checkout.head.map(|id| id.to_string()).unwrap_or_default();
        return Ok(Done::skipped("nothing changed").output("commit", Value::verbatim(head)));
    }

    let mut message = towpath_net::redact(config.message.trim());
    if message.is_empty() {
        return Err(Halt::failed("`message` is empty"));
    }
    message.extend(cx.trailers().map(|trailers| format!("\n\n{trailers}")));
    let person = author
        .as_ref()
        .or(checkout.author.as_ref())
        .unwrap_or(cx.committer());
    let signature = Signature {
        name: person.name.clone(),
        email: person.email.clone(),
        time: cx.now(),
    };
    let new = NewCommit {
        tree,
        parent: checkout.head,
        author: signature.clone(),
        committer: signature,
        message,
    };
    let commit = checkout.mirror.write_commit(&new)?;
    cx.workspace.update_checkout(Checkout {
        head: Some(commit),
        ..checkout
    });
    Ok(Done::default().output("commit", Value::verbatim(commit.to_string())))
}
