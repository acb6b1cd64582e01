//! What a remote's names point at right now. Those who ask at the same time share one request.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, Mirror, ObjectId};

const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";
/// For someone else's request, which may have stalled.
const PATIENCE: Duration = Duration::from_secs(5);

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

/// By [`Scope`].
#[derive(Default)]
pub(crate) struct Listings([(Mutex<Inquiries>, Condvar); 4]);

#[derive(Default)]
struct Inquiries {
    /// With when its request began.
    latest: Option<(Instant, Arc<Listing>)>,
    under_way: usize,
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

    pub(crate) fn list(&self, scope: Scope) -> Result<Arc<Listing>, Error> {
        let now = Instant::now();
        let asked_at = self.asked_at.unwrap_or(now);
        let limit = self.deadline.into_iter().fold(now + PATIENCE, Instant::min);
        let (inquiries, has_answer) = &self.commons().listings.0[scope as usize];
        let fresh = |it: &Inquiries| it.latest.clone().filter(|(began, _)| *began > asked_at);

        let mut known = inquiries.lock();
        let is_coming = |it: &mut Inquiries| it.under_way > 0 && fresh(it).is_none();
        has_answer.wait_while_until(&mut known, is_coming, limit);
        if let Some((_, listing)) = fresh(&known) {
            return Ok(listing);
        }
        known.under_way += 1;
        let began = Instant::now();
        let answer = MutexGuard::unlocked(&mut known, || self.ask_for_names(scope)).map(Arc::new);
        known.under_way -= 1;
        if let Ok(listing) = &answer
            && known.latest.as_ref().is_none_or(|it| it.0 < began)
        {
            known.latest = Some((began, Arc::clone(listing)));
        }
        has_answer.notify_all();
        answer
    }

    fn ask_for_names(&self, scope: Scope) -> Result<Listing, Error> {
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
