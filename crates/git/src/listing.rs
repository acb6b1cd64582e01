//! What a remote's names point at right now.

use std::collections::BTreeMap;

use crate::{Error, Mirror, ObjectId};

const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";

/// Which names to ask for. Leaving out the rest spares a forge listing every pull request.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Branches,
    Tags,
    BranchesAndTags,
    /// The only way to be told about `HEAD`.
    Everything,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) head: Option<ObjectId>,
    pub(crate) default_branch: Option<String>,
    pub(crate) branches: BTreeMap<String, ObjectId>,
    pub(crate) tags: BTreeMap<String, ObjectId>,
}

impl Listing {
    fn parse(output: &str) -> Result<Self, Error> {
        let mut listing = Self::default();
        for (value, name) in output.lines().filter_map(|line| line.split_once('\t')) {
            if let Some(target) = value.strip_prefix("ref: ") {
                if name == "HEAD" {
                    listing.default_branch = target.strip_prefix(BRANCHES).map(str::to_owned);
                }
            } else if name == "HEAD" {
                listing.head = Some(value.parse()?);
            } else if let Some(branch) = name.strip_prefix(BRANCHES) {
                listing.branches.insert(branch.to_owned(), value.parse()?);
            } else if let Some(tag) = name.strip_prefix(TAGS).filter(|tag| !tag.ends_with("^{}")) {
                listing.tags.insert(tag.to_owned(), value.parse()?);
            }
        }
        Ok(listing)
    }
}

impl Mirror {
    /// Checks that the remote can be reached and read with this mirror's credentials.
    pub fn check_access(&self) -> Result<(), Error> {
        self.list(Scope::Branches).map(drop)
    }

    pub(crate) fn list(&self, scope: Scope) -> Result<Listing, Error> {
        let mut git = self.git();
        git.args(&["ls-remote"]);
        match scope {
            Scope::Branches => git.args(&["--heads"]),
            Scope::Tags => git.args(&["--tags"]),
            Scope::BranchesAndTags => git.args(&["--heads", "--tags"]),
            // With nothing to filter, the old protocol gives the same answer a round trip sooner.
            Scope::Everything => git.args(&["--symref"]).config("protocol.version", "0"),
        };
        let output = self.ask("read", git.args(&["--", self.url()]))?;
        Listing::parse(&String::from_utf8_lossy(&output))
    }
}

/// The full name of a branch, if `name` is valid.
pub(crate) fn branch_ref(name: &str) -> Result<String, Error> {
    full_name(BRANCHES, name)
        .filter(|_| name != "HEAD")
        .ok_or_else(|| Error::invalid("branch name", name))
}

pub(crate) fn tag_ref(name: &str) -> Result<String, Error> {
    full_name(TAGS, name).ok_or_else(|| Error::invalid("tag name", name))
}

fn full_name(prefix: &str, name: &str) -> Option<String> {
    let full = format!("{prefix}{name}");
    let valid = gix_validate::reference::name(full.as_str().into()).is_ok();
    (valid && !name.starts_with('-')).then_some(full)
}
