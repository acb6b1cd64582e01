//! Each submodule is a checkout of its own, inside the one that names it.

use towpath_git::Submodule;

use super::recorded_commit;
use crate::context::Context;
use crate::outcome::Halt;
use crate::outside::Reader;
use crate::workspace::{Checkout, Cone, Node, Origin};

const MOST_SUBMODULES: usize = 256;

/// Checks out the submodules of `top`, and theirs.
pub(super) fn check_out(
    top: Checkout,
    insecure: bool,
    cx: &mut Context<'_>,
    outside: &mut Reader<'_>,
) -> Result<(), Halt> {
    let (mut waiting, mut count) = (vec![top], 0);
    while let Some(parent) = waiting.pop() {
        let list = parent.origin.place.child(".gitmodules".as_ref());
        if !matches!(cx.workspace.get(&list)?, Some(Node::File { .. })) {
            continue;
        }
        for submodule in parent.mirror.submodules(&cx.workspace.read_text(&list)?)? {
            let added = add(&parent, &submodule, insecure, cx, outside);
            let added =
                added.map_err(|halt| halt.within(format!("the submodule {}", submodule.path)))?;
            count += usize::from(added.is_some());
            if count > MOST_SUBMODULES {
                return Err(Halt::failed(format!(
                    "there are more submodules than the limit of {MOST_SUBMODULES}"
                )));
            }
            waiting.extend(added);
        }
    }
    Ok(())
}

/// None if the parent's files hold no such submodule: it has been removed, or `sparse` hides it.
fn add(
    parent: &Checkout,
    submodule: &Submodule,
    insecure: bool,
    cx: &mut Context<'_>,
    outside: &mut Reader<'_>,
) -> Result<Option<Checkout>, Halt> {
    let top = &parent.origin.place;
    let place = cx.workspace.locate_entry(top, &submodule.path)?;
    let Some(Node::Submodule(gitlink)) = cx.workspace.get(&place)?.filter(|_| place.is_within(top))
    else {
        return Ok(None);
    };
    let url = parent.mirror.submodule_url(&submodule.url)?;
    let mirror = outside
        .remotes()
        .submodule(&url, parent.mirror.url(), insecure);
    let mirror = mirror.map_err(Halt::outside)?;
    // It has a record only if a push from it has lost a race, and must start from the new tip.
    let record = outside.record().checkouts.get(&place.to_string());
    let wanted = record.and_then(|record| record.commit.clone());
    let wanted = wanted.unwrap_or_else(|| gitlink.to_string());
    let commit = recorded_commit(&mirror.with_deadline(cx.deadline), &wanted)?;
    let checkout = Checkout {
        mirror,
        origin: Origin {
            place,
            step: outside.step,
        },
        branch: None,
        base: Some(commit),
        head: Some(commit),
        has_pushed: false,
        author: parent.author.clone(),
        cone: Cone::Everything,
        gitlink: Some(gitlink),
    };
    cx.workspace.add_checkout(checkout.clone())?;
    Ok(Some(checkout))
}
