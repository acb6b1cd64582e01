pub(super) mod clear;
pub(super) mod clone;
pub(super) mod commit;
mod commit_url;
pub(super) mod fast_forward;
pub(super) mod github_push;
pub(super) mod push;
mod push_tag;
pub(crate) mod rollback;
mod start_branch;
mod submodules;
pub(super) mod tag;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_git::{Mirror, ObjectId, Revision, Signature};
use towpath_model::Step;
use towpath_net::{Secret, redact};

use crate::context::Context;
use crate::job::{Identity, Person, Remotes};
use crate::outcome::Halt;
use crate::workspace::Checkout;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Author {
    /// The name on the commit.
    name: String,
    /// The address on the commit.
    email: String,
    /// An OpenPGP private key in ASCII armour, with no passphrase, to sign with. It needs `gpg`.
    signing_key: Option<String>,
}

impl Author {
    fn identity(self) -> Identity {
        Identity {
            person: Person {
                name: self.name,
                email: self.email,
            },
            signing_key: self.signing_key.map(Secret::new),
        }
    }
}

/// Who a commit or tag made now is by, and the key that signs it. A key belongs to its author, so
/// one who is named without a key does not borrow another's.
fn signatory(
    author: Option<Author>,
    checkout: &Checkout,
    cx: &Context<'_>,
) -> Result<(Signature, Option<Secret>), Halt> {
    let named = author.map(Author::identity).or(checkout.author.clone());
    let Identity {
        person,
        signing_key,
    } = named.map_or_else(|| cx.committer(), Ok)?;
    let signature = Signature {
        name: person.name,
        email: person.email,
        time: cx.now(),
    };
    Ok((signature, signing_key))
}

/// Whether `steps` will sign, as far as can be told before they run. An error says why the key that
/// they would use cannot be had.
pub fn signs(steps: &[Step], remotes: &dyn Remotes) -> Result<bool, String> {
    let steps = Step::flatten(steps);
    let using = |names: [&'static str; 2]| {
        steps
            .iter()
            .filter(move |step| names.contains(&&*step.uses))
    };
    if using(["git-commit", "git-tag"]).next().is_none() {
        return Ok(false);
    }
    let authors = using(["git-clone", "git-commit"]).filter_map(|step| step.config.get("author"));
    let keys: Vec<_> = authors.map(|author| author.get("signingKey")).collect();
    if keys.is_empty() {
        return Ok(remotes.signing_key()?.is_some());
    }
    Ok(keys.iter().flatten().any(|key| key.text() != Some("")))
}

/// With secrets masked, and the promotion's trailers after it.
fn full_message(written: &str, cx: &Context<'_>) -> Result<String, Halt> {
    let mut message = redact(written.trim());
    if message.is_empty() {
        return Err(Halt::failed("`message` is empty"));
    }
    message.extend(cx.trailers().map(|trailers| format!("\n\n{trailers}")));
    Ok(message)
}

/// A commit named in a step's record, fetched again if the mirror has been lost since.
fn recorded_commit(mirror: &Mirror, id: &str) -> Result<ObjectId, Halt> {
    recorded_commit_or(mirror, id, "")
}

/// With `advice` for when the remote has lost it too.
fn recorded_commit_or(mirror: &Mirror, id: &str, advice: &str) -> Result<ObjectId, Halt> {
    let found = mirror.resolve(&[Revision::Commit(id.to_owned())])?;
    let found = found.into_iter().flatten().next().map(|it| it.commit);
    found.ok_or_else(|| {
        Halt::outside(format!(
            "{} no longer has commit {id}{advice}",
            mirror.url()
        ))
    })
}
