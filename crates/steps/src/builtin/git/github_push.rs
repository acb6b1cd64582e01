//! GitHub makes each commit again, and those are then pushed as any others are. So races, crashes
//! and plans are as for `git-push`.

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_forge::{Address, GitHub};
use towpath_git::{Commit, Mirror, ObjectId};
use towpath_model::GitProvider;

use super::push::{self, GitPush};
use super::recorded_commit;
use crate::context::Context;
use crate::job::trailer;
use crate::outcome::{Halt, Outcome};
use crate::outside::Writer;
use crate::workspace::Checkout;

/// Pushes as `git-push` does, but has GitHub make the commits, so that a GitHub App's are verified
/// with no signing key.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitHubPush {
    /// The checkout.
    path: String,
    /// By default the branch that is checked out.
    target_branch: Option<String>,
    /// Push to a new branch, `kargo/promotion/` and the promotion's name.
    #[serde(default)]
    generate_target_branch: bool,
    /// Replace the branch's history if it does not lead to this commit.
    #[serde(default)]
    force: bool,
    /// How often to try when others keep pushing first; 10 by default.
    max_attempts: Option<u32>,
    /// Accept any TLS certificate from the API.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
}

pub(crate) fn run(config: GitHubPush, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    run_with(push::run, config, cx, outside)
}

/// `git_push` is what stands for that step in this kind of run.
pub(super) fn run_with(
    git_push: fn(GitPush, &mut Context<'_>, &mut Writer<'_>) -> Outcome,
    config: GitHubPush,
    cx: &mut Context<'_>,
    outside: &mut Writer<'_>,
) -> Outcome {
    let checkout = cx.workspace.checkout(&config.path)?;
    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let commits = unpushed(&checkout)?;
    let record = outside.reader.record().push.as_ref();
    let has_landed = record.is_some_and(|push| push.landed.is_some());
    let remotes = outside.reader.remotes();

    let mut remade = Vec::new();
    if !has_landed && !commits.is_empty() {
        outside.prepare(|| {
            let address = Address {
                repo_url: mirror.url(),
                provider: Some(GitProvider::Github),
                insecure: config.insecure,
            };
            let forge = remotes.forge(address).map_err(Halt::outside)?;
            let github = forge.as_github();
            let github = github.ok_or_else(|| Halt::failed("the repository is not on GitHub"))?;
            remade = remake(github, &mirror, &commits, cx.promotion())?;
            Ok(())
        })?;
    }
    for (ours, theirs) in commits.iter().zip(&remade) {
        cx.workspace.move_tags(ours.id, *theirs);
    }
    cx.workspace.update_checkout(Checkout {
        head: remade.last().copied().or(checkout.head),
        ..checkout.clone()
    });

    let push = GitPush {
        path: config.path,
        target_branch: config.target_branch,
        generate_target_branch: config.generate_target_branch,
        force: config.force,
        max_attempts: config.max_attempts.or(Some(10)),
        provider: Some(GitProvider::Github),
        tag: None,
    };
    let done = git_push(push, cx, outside)?;
    let landed = outside.renamed_commit.map(|(_, landed)| landed);
    outside.renamed_commit = checkout.head.zip(landed);
    Ok(done)
}

/// The commits that the steps have made, the oldest first.
fn unpushed(checkout: &Checkout) -> Result<Vec<Commit>, Halt> {
    let (mut commits, mut next) = (Vec::new(), checkout.head);
    while let Some(id) = next.filter(|id| Some(*id) != checkout.base) {
        let commit = checkout.mirror.commit(id)?;
        next = commit.parents.first().copied();
        commits.push(commit);
    }
    commits.reverse();
    Ok(commits)
}

/// Returns GitHub's commit for each of `commits`, having fetched them.
fn remake(
    github: &GitHub,
    mirror: &Mirror,
    commits: &[Commit],
    promotion: Option<&str>,
) -> Result<Vec<ObjectId>, Halt> {
    let (Some(first), Some(last)) = (commits.first(), commits.last()) else {
        return Ok(Vec::new());
    };
    // One push takes all the files there, where the API would need a request for each. The run that
    // follows a crash uses the same name, and so clears it away.
    let name = promotion.map_or_else(|| last.id.to_string(), str::to_owned);
    let scratch = format!("towpath/staging/{name}");
    mirror.set_scratch_ref(&scratch, Some(last.id))?;
    let make = || {
        let (mut made, mut parent) = (Vec::new(), first.parents.first().map(ObjectId::to_string));
        for commit in commits {
            let tree = commit.tree.to_string();
            let id = github.create_commit(&credited(commit), &tree, parent.as_deref());
            made.push(parent.insert(id.map_err(Halt::outside)?).parse()?);
        }
        let head = parent.unwrap_or_default();
        github.move_ref(&scratch, &head).map_err(Halt::outside)?;
        if mirror.commit(recorded_commit(mirror, &head)?)?.tree != last.tree {
            return Err(Halt::outside(format!(
                "GitHub's commit {head} has other files"
            )));
        }
        Ok(made)
    };
    let made = make();
    // It is out of sight, so failing to remove it is no reason to stop.
    mirror.set_scratch_ref(&scratch, None).ok();
    made
}

/// The message, naming the author whom GitHub is about to replace.
fn credited(commit: &Commit) -> String {
    let has_trailers = commit.trailer(trailer::PROMOTION).is_some();
    let gap = if has_trailers { "\n" } else { "\n\n" };
    let (message, author) = (commit.message.trim_end(), &commit.author);
    format!("{message}{gap}Co-authored-by: {author}\n")
}
