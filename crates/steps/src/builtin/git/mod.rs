pub(super) mod clear;
pub(super) mod clone;
pub(super) mod commit;
mod commit_url;
pub(super) mod push;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_git::{Mirror, ObjectId, Revision};

use crate::job::Person;
use crate::outcome::Halt;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Author {
    /// The name on the commit.
    name: String,
    /// The address on the commit.
    email: String,
    #[schemars(extend("x-warning" = "is not supported, so the step fails if it is set"))]
    signing_key: Option<String>,
}

impl Author {
    fn person(self) -> Result<Person, Halt> {
        refuse_if(self.signing_key.is_some(), "author.signingKey")?;
        Ok(Person {
            name: self.name,
            email: self.email,
        })
    }
}

fn refuse_if(is_set: bool, field: &str) -> Result<(), Halt> {
    if is_set {
        Err(Halt::failed(format!("`{field}` is not supported")))
    } else {
        Ok(())
    }
}

/// A commit named in a step's record, fetched again if the mirror has been lost since.
fn recorded_commit(mirror: &Mirror, id: &str) -> Result<ObjectId, Halt> {
    let found = mirror
        .resolve(&[Revision::Commit(id.to_owned())])?
        .into_iter()
        .flatten()
        .next();
    found
        .map(|found| found.commit)
        .ok_or_else(|| Halt::outside(format!("{} no longer has commit {id}", mirror.url())))
}
