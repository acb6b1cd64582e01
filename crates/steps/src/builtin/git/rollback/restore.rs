//! Gives a checkout the files that its branch has once the rollback's landings are undone.

use std::collections::BTreeMap;

use towpath_git::{Mirror, ObjectId};
use towpath_model::{CheckoutRecord, Landing, Rollback, url};

use super::blame::Conflict;
use super::files::{self, File};
use super::unrestored;
use crate::builtin::git::{recorded_commit, recorded_commit_or};
use crate::context::Context;
use crate::outcome::Halt;
use crate::outside::Reader;
use crate::workspace::{Checkout, Cone, Node, Origin, STATE_SUFFIX, Workspace};

const MOST_CONFLICTS_NAMED: usize = 10;

/// Returns the later changes that `--force` has overruled, or None if there is nothing to undo
/// here. A step that `pins` keeps in its record the tip that it started from, for a rebuild.
pub(super) fn run(
    path: &str,
    pins: bool,
    cx: &mut Context<'_>,
    outside: &mut Reader<'_>,
) -> Result<Option<Vec<String>>, Halt> {
    let Some((_, rollback)) = cx.rollback() else {
        return Ok(None);
    };
    let mut checkout = cx.workspace.checkout(path)?;
    let landings = landings_for(&checkout, rollback, outside);
    outside.record().undone = landings.iter().map(|it| it.after.clone()).collect();
    let Some(branch) = landings.first().map(|it| &it.branch) else {
        return Ok(None);
    };
    let edited = cx.deploys_files().then(|| cx.workspace.clone());
    if checkout.branch.as_ref() != Some(branch) {
        checkout = switched(checkout, branch, pins, outside)?;
    }
    checkout.cone = Cone::Everything;
    cx.workspace.reset_unmarked(&checkout)?;
    cx.workspace.update_checkout(checkout.clone());

    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let gone = || Halt::failed(format!("{branch} has been deleted from {}", mirror.url()));
    let tip = checkout.head.ok_or_else(gone)?;
    let (files, conflicts) = undo(&mirror, tip, &landings)?;
    let named = conflicts.iter().take(MOST_CONFLICTS_NAMED);
    let named = named.map(|it| it.describe(&mirror, tip, &rollback.promotions));
    let mut named = named.collect::<Result<Vec<_>, _>>()?;
    let unnamed = conflicts.len() - named.len();
    named.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
    if !named.is_empty() && !rollback.force {
        return Err(Halt::failed(format!(
            "someone has since changed what this would restore:\n  {}\n`--force` restores it all the same",
            named.join("\n  ")
        )));
    }
    write(cx.workspace, &checkout, files, rollback.force)?;
    if let Some(edited) = edited.filter(|_| !rollback.force) {
        unrestored::look_for(&edited, path, pins, cx, outside)?;
    }
    Ok(Some(named))
}

/// Those of one branch that no earlier step has undone. The checkout is on that branch, or is the one
/// that was pushed there from elsewhere.
fn landings_for<'a>(
    checkout: &Checkout,
    rollback: &'a Rollback,
    outside: &Reader<'_>,
) -> Vec<&'a Landing> {
    let (address, path) = (
        url::git(checkout.mirror.url()),
        checkout.origin.place.to_string(),
    );
    let is_open = |it: &&Landing| {
        let mut earlier = outside.earlier_records().iter();
        url::git(&it.repo_url) == address && !earlier.any(|step| step.undone.contains(&it.after))
    };
    let open = rollback.landings.iter().filter(is_open);
    let is_from_here =
        |it: &&Landing| it.pushed_from.path == path && it.pushed_from.branch == checkout.branch;
    let branch = open
        .clone()
        .find(is_from_here)
        .map(|it| &it.branch)
        .or(checkout.branch.as_ref());
    open.filter(|it| Some(&it.branch) == branch).collect()
}

fn switched(
    checkout: Checkout,
    branch: &str,
    pins: bool,
    outside: &mut Reader<'_>,
) -> Result<Checkout, Halt> {
    let (mirror, place) = (&checkout.mirror, checkout.origin.place.clone());
    let pinned =
        (outside.record().checkouts.get(&place.to_string())).and_then(|it| it.commit.clone());
    let tip = match (
        pinned.filter(|_| pins),
        outside.memory.tips.get(mirror, branch),
    ) {
        (Some(id), _) => Some(recorded_commit(mirror, &id)?),
        (None, Some(tip)) => tip,
        (None, None) => outside.ask_for_tip(mirror, branch)?,
    };
    let (branch, mut origin) = (Some(branch.to_owned()), checkout.origin.clone());
    if pins {
        let (commit, branch) = (tip.map(|id| id.to_string()), branch.clone());
        (outside.record().checkouts).insert(place.to_string(), CheckoutRecord { commit, branch });
        origin = Origin {
            place,
            step: outside.step,
        };
    }
    Ok(Checkout {
        origin,
        branch,
        base: tip,
        head: tip,
        ..checkout
    })
}

/// The files that differ from those of `tip`, and the conflicts in them.
fn undo(
    mirror: &Mirror,
    tip: ObjectId,
    landings: &[&Landing],
) -> Result<(BTreeMap<String, File>, Vec<Conflict>), Halt> {
    let tree = mirror.commit(tip)?.tree;
    let (mut files, mut conflicts) = (BTreeMap::<String, (File, File)>::new(), Vec::new());
    for landing in landings {
        for (before, after) in spans(mirror, landing)? {
            let old_tree = before.map_or(Ok(ObjectId::empty_tree()), |it| {
                mirror.commit(it).map(|it| it.tree)
            })?;
            for change in mirror.diff(old_tree, mirror.commit(after)?.tree)? {
                if change.path.ends_with(STATE_SUFFIX) {
                    continue;
                }
                let (first, current) = match files.get(&change.path) {
                    Some(known) => *known,
                    None => files::file_at(mirror, tree, &change.path).map(|it| (it, it))?,
                };
                let (reverted, places) = files::revert(mirror, &change, current)?;
                files.insert(change.path.clone(), (first, reverted));
                conflicts.extend(places.into_iter().map(|place| Conflict {
                    change: change.clone(),
                    place,
                    since: after,
                }));
            }
        }
    }
    // A file that is already as it should be has nothing in it to overrule.
    files.retain(|_, (first, last)| first != last);
    conflicts.retain(|it| files.contains_key(&it.change.path));
    Ok((
        files
            .into_iter()
            .map(|(path, (_, last))| (path, last))
            .collect(),
        conflicts,
    ))
}

/// Pairs of commits. A merge is undone as it landed, with what reviewers added. But one that was
/// rebased is several commits, so what was pushed is undone as well, which otherwise changes nothing.
fn spans(mirror: &Mirror, landing: &Landing) -> Result<Vec<(Option<ObjectId>, ObjectId)>, Halt> {
    let advice = ", so what it changed cannot be undone; promote the earlier Freight instead";
    let commit = |id: &String| recorded_commit_or(mirror, id, advice);
    let pushed = || {
        Ok::<_, Halt>((
            landing.before.as_ref().map(commit).transpose()?,
            commit(&landing.after)?,
        ))
    };
    let Some(merged) = landing.merged.as_ref().map(commit).transpose()? else {
        return Ok(vec![pushed()?]);
    };
    let parent = mirror.history(merged).nth(1).transpose()?.map(|it| it.id);
    // The request's own branch may be gone, and its commits with it.
    Ok([(parent, merged)]
        .into_iter()
        .chain(pushed().ok())
        .collect())
}

fn write(
    workspace: &mut Workspace,
    checkout: &Checkout,
    files: BTreeMap<String, File>,
    force: bool,
) -> Result<(), Halt> {
    // Deletions first: a file may return where a folder is now, or the other way round.
    let (deleted, written): (Vec<_>, Vec<_>) = files.into_iter().partition(|(_, it)| it.is_none());
    for (path, file) in deleted.into_iter().chain(written) {
        let top = checkout.origin.place.clone();
        let place = path
            .split('/')
            .fold(top, |place, name| place.child(name.as_ref()));
        let is_folder = workspace.get(&place)?.is_some_and(|node| node.is_dir());
        let is_submodule = workspace
            .checkouts()
            .iter()
            .any(|it| it.origin.place == place);
        if is_folder
            && !is_submodule
            && !force
            && workspace.walk(&place)?.iter().any(|(_, it)| !it.is_dir())
        {
            return Err(Halt::failed(format!(
                "the file {path} cannot return, as others' files are in a folder of that name"
            )));
        }
        let node = file.map(|(kind, id)| Node::of_git(&checkout.mirror, kind, id));
        workspace.put(&place, node)?;
    }
    Ok(())
}
