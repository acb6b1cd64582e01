use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_git::{Mirror, NewTag, ObjectId, TagRef};

use super::{full_message, signatory};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;
use crate::workspace::Tag;

pub(crate) const OUTPUTS: &[(&str, &str)] = &[("commit", "The commit that is tagged.")];

/// Makes an annotated tag on a checkout's last commit, for `git-push` to push. It is by the same
/// author as a commit would be, and signed if that would be.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct GitTag {
    /// The checkout.
    pub(super) path: String,
    /// Its name. It may exist already if it is on this very commit.
    tag: String,
    /// The annotation. Secrets are masked in it, and trailers that name the promotion are added.
    message: String,
    /// Move the tag if it is on another commit, also on the remote once it is pushed.
    #[serde(default)]
    pub(super) force: bool,
}

pub(crate) fn run(config: GitTag, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    let (name, checkout) = (&config.tag, cx.workspace.checkout(&config.path)?);
    let mirror = checkout.mirror.with_deadline(cx.deadline);
    let commit = (checkout.head)
        .ok_or_else(|| Halt::failed(format!("{} has no commit to tag", config.path)))?;
    // Better now than between the push of a branch and that of its tag. In a rebuild, though, what
    // the remote has may be this very tag.
    if !config.force && !outside.is_relied_on() {
        let taken = match cx.workspace.tag(&mirror, name) {
            Some(made) => Some(made.new.commit),
            None => mirror
                .tag(name)?
                .map(|found| commit_of(&mirror, found))
                .transpose()?,
        };
        if let Some(other) = taken.filter(|other| *other != commit) {
            return Err(already_taken(name, other));
        }
    }

    let (tagger, signing_key) = signatory(None, &checkout, cx)?;
    let new = NewTag {
        name: name.clone(),
        commit,
        tagger,
        message: full_message(&config.message, cx)?,
    };
    // A trial of the name and the key. The push writes it anew, as its commit may change by then.
    mirror.write_tag(&new, signing_key.as_ref())?;
    cx.workspace.add_tag(Tag {
        mirror: checkout.mirror,
        new,
        signing_key,
        force: config.force,
        is_pushed: false,
    });
    Ok(Done::default().output("commit", Value::verbatim(commit.to_string())))
}

pub(super) fn commit_of(mirror: &Mirror, tag: TagRef) -> Result<ObjectId, Halt> {
    let found = mirror.tag_details(std::slice::from_ref(&tag))?.pop();
    let no_commit = || {
        Halt::outside(format!(
            "the tag {} in {} names no commit",
            tag.name,
            mirror.url()
        ))
    };
    Ok(found.ok_or_else(no_commit)?.commit.id)
}

pub(super) fn already_taken(name: &str, commit: ObjectId) -> Halt {
    Halt::failed(format!(
        "the tag {name} exists, on commit {commit:.7}; `force: true` on git-tag would move it"
    ))
}
