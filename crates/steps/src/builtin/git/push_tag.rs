//! A tag is pushed by compare-and-swap on its name. Its object's id is recorded first, so after a
//! crash the remote tells whether it arrived.

use towpath_expr::Value;
use towpath_git::{Error, Mirror, ObjectId, Pushed, TagPush};
use towpath_model::WriteRecord;

use super::recorded_commit;
use super::tag::{already_taken, commit_of};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Earlier, Miss, Writer};
use crate::workspace::Checkout;

/// Its one output is the `commit` that the tag is on.
pub(super) fn run(
    name: &str,
    checkout: &Checkout,
    cx: &mut Context<'_>,
    outside: &mut Writer<'_>,
) -> Outcome {
    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let done = land(name, &mirror, cx, outside)?;
    cx.workspace.mark_tag_pushed(&mirror, name);
    let made = cx.workspace.tag(&mirror, name).map(|tag| tag.new.commit);
    let (Some(rebuilt), Some(landed)) = (made, done.text("commit")) else {
        return Ok(done);
    };
    let landed = recorded_commit(&mirror, &landed)?;
    if rebuilt == landed {
        return Ok(done);
    }

    // The tag took an unpushed commit with it, which a later push of the branch should send too.
    let is_equivalent = checkout.head == Some(rebuilt)
        && checkout.tree_of(Some(landed))? == checkout.tree_of(Some(rebuilt))?
        && checkout
            .base
            .map_or(Ok(true), |base| mirror.is_ancestor(base, landed))?;
    if !is_equivalent {
        let message = format!("{name} stays on {landed:.7}, where it was before the branch moved");
        return Ok(Done { message, ..done });
    }
    cx.workspace.move_tags(rebuilt, landed);
    cx.workspace.update_checkout(Checkout {
        head: Some(landed),
        ..checkout.clone()
    });
    outside.renamed_commit = Some((rebuilt, landed));
    Ok(done)
}

fn land(name: &str, mirror: &Mirror, cx: &Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let on = |message: String, commit: ObjectId| {
        Done::saying(message).output("commit", Value::verbatim(commit.to_string()))
    };
    let pushed = |commit| on(format!("pushed the tag {name}"), commit);
    let description = format!("push the tag {name} to {}", mirror.url());
    let sent = match outside.earlier(&description)? {
        Earlier::Done(done) => return Ok(done),
        Earlier::Interrupted(id) => id,
        Earlier::Nowhere => None,
    };
    let found = mirror.tag(name)?;
    let expected = found.as_ref().map(|found| found.id);
    let tagged = found.map(|found| commit_of(mirror, found)).transpose()?;
    match tagged {
        Some(commit) if sent == expected.map(|id| id.to_string()) => {
            return outside.confirm(pushed(commit));
        }
        _ => outside.retract(),
    }

    let tag = match (cx.workspace.tag(mirror, name), tagged) {
        (made, Some(commit)) if made.is_none_or(|tag| tag.new.commit == commit) => {
            let done = on(format!("the tag {name} is there already"), commit);
            return Ok(outside.reader.keep(done));
        }
        (Some(tag), Some(commit)) if !tag.force => return Err(already_taken(name, commit)),
        (Some(tag), _) => tag,
        (None, _) => {
            return Err(Halt::failed(format!(
                "there is no tag {name}; git-tag makes one"
            )));
        }
    };
    let push = TagPush {
        name: name.to_owned(),
        id: mirror.write_tag(&tag.new, tag.signing_key.as_ref())?,
        expected,
    };
    let intent = WriteRecord {
        id: Some(push.id.to_string()),
        ..WriteRecord::new(&description)
    };
    outside.write(cx.workspace, intent, || match mirror.push_tag(&push) {
        Ok(Pushed::Landed) => Ok(pushed(tag.new.commit)),
        Ok(Pushed::Lost { .. }) => Err(Miss::NoEffect(Halt::outside(format!(
            "someone else pushed the tag {name} first"
        )))),
        Err(error @ Error::Uncertain { .. }) => Err(Miss::Undecided(error.to_string())),
        Err(error) => Err(Miss::NoEffect(error.into())),
    })
}
