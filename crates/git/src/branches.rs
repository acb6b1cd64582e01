//! Many branches at once, at the cost of one.

use std::collections::BTreeMap;

use crate::fetch::Depth;
use crate::listing::{Listing, Scope};
use crate::{Commit, Error, Mirror, ObjectId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branches {
    pub default: Option<String>,
    pub tips: BTreeMap<String, ObjectId>,
}

impl Branches {
    fn of(listing: &Listing) -> Self {
        Self {
            default: listing.default_branch.clone(),
            tips: listing.branches.clone(),
        }
    }
}

impl Mirror {
    /// Every branch on the remote, in one round trip. Fetches nothing.
    pub fn branches(&self) -> Result<Branches, Error> {
        Ok(Branches::of(&*self.list(Scope::Everything)?))
    }

    /// As [`Self::branches`], and what `pick` chooses from the answer is in the mirror.
    pub fn fetch_branches(
        &self,
        pick: impl Fn(&Branches) -> Vec<ObjectId>,
    ) -> Result<Branches, Error> {
        let pick = |listing: &Listing| pick(&Branches::of(listing));
        let listing = self.list_and_fetch(Scope::Everything, Depth::FIRST, pick)?;
        Ok(Branches::of(&listing))
    }

    /// One answer for each id, in order: `None` for one that the remote does not have. Those that
    /// are not in the mirror are fetched together, whichever refs lead to them.
    pub fn commits(&self, ids: &[ObjectId]) -> Result<Vec<Option<Commit>>, Error> {
        if !self.try_fetch(ids, Depth::FIRST)? {
            // A server that is down must not pass for one that lacks them.
            self.check_access()?;
            self.fetch_in_halves(&self.absent(ids)?)?;
        }
        ids.iter().map(|&id| self.find_commit(id)).collect()
    }

    /// A server refuses a whole request for one id that it lacks.
    fn fetch_in_halves(&self, refused: &[ObjectId]) -> Result<(), Error> {
        if refused.len() > 1 {
            for half in refused.chunks(refused.len().div_ceil(2)) {
                if !self.try_fetch(half, Depth::FIRST)? {
                    self.fetch_in_halves(half)?;
                }
            }
        }
        Ok(())
    }
}
