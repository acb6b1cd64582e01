//! A pull request needs a target branch that shares history with its source. So where the target is
//! yet to be created, it starts with an empty commit, and the steps run again on that.

use towpath_git::{NewCommit, ObjectId, Push, Pushed};
use towpath_model::WriteRecord;

use super::{full_message, signatory};
use crate::context::Context;
use crate::outcome::{Done, Halt, Replay};
use crate::outside::{Miss, Writer};
use crate::workspace::Checkout;

/// To be called before the checkout is pushed to `pushed_to`.
pub(super) fn before_proposing(
    checkout: &Checkout,
    pushed_to: &str,
    cx: &Context<'_>,
    outside: &mut Writer<'_>,
) -> Result<(), Halt> {
    let is_new = checkout.base.is_none() && checkout.head.is_some();
    let is_proposed = (outside.reader.later_records().iter()).any(|it| it.uses == "git-open-pr");
    let branch = match &checkout.branch {
        Some(branch) if is_new && is_proposed && branch != pushed_to => branch,
        _ => return Ok(()),
    };
    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let (signature, key) = signatory(None, checkout, cx)?;
    let empty = NewCommit {
        tree: ObjectId::empty_tree(),
        parent: None,
        author: signature.clone(),
        committer: signature,
        message: full_message(&format!("Start {branch}"), cx)?,
    };
    let commit = match key {
        Some(key) => mirror.write_signed_commit(&empty, &key)?,
        None => mirror.write_commit(&empty)?,
    };
    let push = Push {
        commit,
        branch: branch.clone(),
        expected: None,
    };

    // After a crash this is simply done again, and loses to its own first try.
    outside.retract();
    let mut tip = None;
    let intent = WriteRecord::new(&format!("start the branch {branch} with an empty commit"));
    outside.write(cx.workspace, intent, || {
        tip = match mirror.push(&push).map_err(|it| Miss::NoEffect(it.into()))? {
            Pushed::Landed => Some(commit),
            Pushed::Lost { tip } => tip,
        };
        Ok(Done::default())
    })?;
    (outside.reader.memory.tips).set(&mirror, branch, tip.or(Some(commit)));
    let Some(tip) = tip else {
        return Ok(());
    };
    // The step's record is for its own push.
    outside.retract();
    Err(Halt::Replay(Replay {
        checkout: checkout.origin.clone(),
        branch: branch.clone(),
        tip,
    }))
}
