//! A push is a compare-and-swap on the branch. Losing a race and resuming after a crash take the
//! same path: look at the tip, see whether a commit that was sent is behind it, and if not, have
//! the steps run again on that tip.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_git::{Mirror, ObjectId, Push, Pushed};
use towpath_model::GENERATED_BRANCH;

use super::commit_url::{Provider, commit_url};
use super::{push_tag, recorded_commit, start_branch};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome, Replay};
use crate::outside::Writer;
use crate::workspace::{Checkout, Origin};

pub(crate) const OUTPUTS: &[(&str, &str)] = &[
    (
        "commit",
        "The commit that landed or, if there was nothing to push, the checkout's.",
    ),
    (
        "branch",
        "The branch pushed to or, for a tag, the checkout's.",
    ),
    (
        "commitURL",
        "The commit's web page, where the forge is known.",
    ),
];

const DEFAULT_ATTEMPTS: u32 = 50;

/// Pushes a checkout's commits. If the branch has moved, the earlier steps run again on its new
/// tip, so nothing conflicts and nothing rendered is stale.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitPush {
    /// The checkout.
    pub(super) path: String,
    /// By default the branch that is checked out.
    pub(super) target_branch: Option<String>,
    /// Push to a new branch, `kargo/promotion/` and the promotion's name.
    #[serde(default)]
    pub(super) generate_target_branch: bool,
    /// Replace the branch's history if it does not lead to this commit.
    #[serde(default)]
    pub(super) force: bool,
    /// How often to try when others keep pushing first; 50 by default.
    pub(super) max_attempts: Option<u32>,
    /// The kind of forge, for `commitURL` where the host's name does not tell.
    pub(super) provider: Option<Provider>,
    /// Push this tag, which `git-tag` has made, and no branch.
    pub(super) tag: Option<String>,
}

pub(crate) fn run(config: GitPush, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let checkout = cx.workspace.checkout(&config.path)?;
    let done = match &config.tag {
        Some(_)
            if config.target_branch.is_some() || config.generate_target_branch || config.force =>
        {
            return Err(Halt::failed(
                "`tag` cannot be given with `targetBranch`, `generateTargetBranch` or `force`",
            ));
        }
        Some(tag) => {
            let branch = Value::verbatim(checkout.branch.clone().unwrap_or_default());
            push_tag::run(tag, &checkout, cx, outside)?.output("branch", branch)
        }
        None => push_branch(&config, &checkout, cx, outside)?,
    };
    let commit = done.text("commit").unwrap_or_default();
    let url = commit_url(checkout.mirror.url(), config.provider, &commit);
    Ok(url
        .into_iter()
        .fold(done, |done, url| done.output("commitURL", url.into())))
}

fn push_branch(
    config: &GitPush,
    checkout: &Checkout,
    cx: &mut Context<'_>,
    outside: &mut Writer<'_>,
) -> Outcome {
    let branch = target_branch(config, checkout, cx)?;
    let mirror = checkout.mirror.with_deadline(cx.deadline);

    if let Some(done) = outside.reader.vanished_proposal(&mirror, &branch) {
        return Ok(done);
    }
    start_branch::before_proposing(checkout, &branch, cx, outside)?;

    let landed = match outside
        .reader
        .record()
        .push
        .as_ref()
        .and_then(|push| push.landed.as_ref())
    {
        Some(landed) => Some(recorded_commit(&mirror, landed)?),
        None => land(config, checkout, &mirror, &branch, cx, outside)?,
    };
    let done = match landed {
        Some(landed) => {
            continue_from(landed, checkout, &mirror, cx, outside)?;
            Done::saying(format!("pushed {landed:.7} to {branch}"))
        }
        None => Done::saying("nothing to push"),
    };
    let commit = landed
        .or(checkout.head)
        .map(|id| id.to_string())
        .unwrap_or_default();
    Ok(done
        .output("commit", Value::verbatim(commit))
        .output("branch", Value::verbatim(branch)))
}

pub(super) fn target_branch(
    config: &GitPush,
    checkout: &Checkout,
    cx: &Context<'_>,
) -> Result<String, Halt> {
    match (&config.target_branch, config.generate_target_branch) {
        (Some(_), true) => Err(Halt::failed(
            "give only one of `targetBranch` and `generateTargetBranch`",
        )),
        (None, true) => (cx
            .promotion()
            .map(|name| format!("{GENERATED_BRANCH}{name}")))
        .ok_or_else(|| Halt::failed("`generateTargetBranch` works only in a promotion")),
        (named, false) => (named.clone().or(checkout.branch.clone())).ok_or_else(|| {
            Halt::failed(format!(
                "{} is not on a branch; give a `targetBranch`",
                config.path
            ))
        }),
    }
}

/// The commit that is now on the branch, or None if there was nothing to push.
fn land(
    config: &GitPush,
    checkout: &Checkout,
    mirror: &Mirror,
    branch: &str,
    cx: &Context<'_>,
    outside: &mut Writer<'_>,
) -> Result<Option<ObjectId>, Halt> {
    let record = |landed, outside: &mut Writer<'_>| {
        if !config.force {
            outside.note_parent(checkout, landed)?;
        }
        outside.record_landing(landed).map(|()| Some(landed))
    };
    let mut tip = outside.reader.tip(mirror, branch)?;
    loop {
        if let Some(landed) = find_sent_commit(mirror, tip, outside)? {
            return record(landed, outside);
        }
        if let Some(tip) = tip {
            outside.check_sole_installation(mirror, tip)?;
        }
        let has_nothing_new =
            config.generate_target_branch && checkout.head == checkout.base && !checkout.has_pushed;
        let Some(commit) = checkout
            .head
            .filter(|head| Some(*head) != tip && !has_nothing_new)
        else {
            return Ok(None);
        };
        if let Some(replay) = outside.reader.memory.queueing.leave_if_on(commit) {
            return Err(Halt::Replay(replay));
        }
        let attempts = outside
            .reader
            .record()
            .push
            .as_ref()
            .map_or(0, |push| push.attempts);
        if attempts >= config.max_attempts.unwrap_or(DEFAULT_ATTEMPTS).max(1)
            && !outside.reader.record().may_have_written()
        {
            return Err(Halt::outside(format!(
                "others pushed to {branch} first, {attempts} times in a row"
            )));
        }
        // A timeout could not be kept in another's push, and a rollback waits for nobody.
        let may_queue = !config.force && cx.deadline.is_none() && cx.rollback().is_none();
        let is_queued = may_queue && outside.queue(checkout, branch, tip)?;
        if !config.force && !is_queued {
            ensure_fast_forward(checkout, mirror, branch, tip)?;
        }
        // Other branches count too, so that nothing is written before all have been looked at.
        for other in cx.workspace.checkouts() {
            if let Some(base) = other.base.filter(|base| Some(*base) != tip) {
                outside.check_sole_installation(&other.mirror, base)?;
            }
        }

        tip = match outside.push(
            checkout,
            &Push {
                commit,
                branch: branch.to_owned(),
                expected: tip,
            },
        )? {
            Pushed::Landed => return record(commit, outside),
            Pushed::Lost { tip } if attempts == 0 => tip,
            // Racers that all try again at once would only collide again.
            Pushed::Lost { .. } => {
                outside.pause(Duration::from_millis(fastrand::u64(
                    ..50 << attempts.min(5),
                )));
                outside.reader.ask_for_tip(mirror, branch)?
            }
        };
    }
}

/// Looks behind `tip` for a commit that was sent and not heard of again.
pub(super) fn find_sent_commit(
    mirror: &Mirror,
    tip: Option<ObjectId>,
    outside: &mut Writer<'_>,
) -> Result<Option<ObjectId>, Halt> {
    let Some(record) = &mut outside.reader.record().push else {
        return Ok(None);
    };
    // While the branch is where it was, a push that is still on its way could yet land.
    if record.base == tip.map(|tip| tip.to_string()) {
        return Ok(None);
    }
    let base = record.base.as_ref().and_then(|id| id.parse().ok());
    for candidate in record.candidates.iter().filter_map(|id| id.parse().ok()) {
        if let Some(tip) = tip
            && mirror.has_landed(candidate, base, tip)?
        {
            return Ok(Some(candidate));
        }
    }
    record.candidates.clear();
    Ok(None)
}

/// Passes if pushing the checkout's head would drop nothing from the branch.
fn ensure_fast_forward(
    checkout: &Checkout,
    mirror: &Mirror,
    branch: &str,
    tip: Option<ObjectId>,
) -> Result<(), Halt> {
    let follows_branch = checkout.follows(branch);
    let replay = |tip| {
        Err(Halt::Replay(Replay {
            checkout: checkout.origin.clone(),
            branch: branch.to_owned(),
            tip,
        }))
    };
    match (checkout.base, tip) {
        (base, tip) if base == tip => Ok(()),
        (_, None) if follows_branch => Err(Halt::outside(format!(
            "{branch} has been deleted from {}",
            mirror.url()
        ))),
        (_, None) => Ok(()),
        (None, Some(tip)) => replay(tip),
        (Some(base), Some(tip)) if follows_branch || mirror.is_ancestor(base, tip)? => replay(tip),
        (Some(base), Some(tip)) if mirror.is_ancestor(tip, base)? => Ok(()),
        (Some(base), Some(_)) => Err(Halt::failed(format!(
            "{branch} and the checked-out commit {base:.7} each have commits that the other lacks; check \
             out {branch} itself, or set `force: true` to replace it"
        ))),
    }
}

/// Leaves the checkout on what landed, or on the later tip that a replay has asked for.
fn continue_from(
    landed: ObjectId,
    checkout: &Checkout,
    mirror: &Mirror,
    cx: &mut Context<'_>,
    outside: &mut Writer<'_>,
) -> Result<(), Halt> {
    let place = checkout.origin.place.clone();
    let asked = outside
        .reader
        .record()
        .checkouts
        .get(&place.to_string())
        .and_then(|record| record.commit.clone());
    let base = Some(asked.map_or(Ok(landed), |id| recorded_commit(mirror, &id))?);
    let origin = Origin {
        place,
        step: outside.reader.step,
    };
    let moved = Checkout {
        origin,
        base,
        head: base,
        has_pushed: true,
        ..checkout.clone()
    };
    if checkout.tree_of(base)? != checkout.tree_of(checkout.head)? {
        cx.workspace.reset_files(&moved)?;
    }
    cx.workspace.update_checkout(moved);
    // Tags go from the commits that a rebuild has made to those that landed in their place.
    let parent = |commit| Ok::<_, Halt>(mirror.commit(commit)?.parents.first().copied());
    let mut pair = checkout.head.zip(Some(landed));
    while let Some((rebuilt, landed)) = pair.filter(|(a, b)| a != b && Some(*a) != checkout.base) {
        cx.workspace.move_tags(rebuilt, landed);
        pair = parent(rebuilt)?.zip(parent(landed)?);
    }
    outside.renamed_commit = checkout
        .head
        .filter(|head| Some(*head) != checkout.base)
        .map(|head| (head, landed));
    Ok(())
}
