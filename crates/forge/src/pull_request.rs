//! A pull request, whichever forge has it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub number: u64,
    /// Its web page.
    pub url: String,
    pub source: String,
    pub target: String,
    /// The source branch's commit. Bitbucket Cloud gives only the start of its id.
    pub head: String,
    pub state: State,
    pub is_from_fork: bool,
    /// Why the forge says, unasked, that it cannot be merged now.
    pub(crate) obstacle: Option<Merge>,
    /// Bitbucket Data Center's count of changes, which a write must quote.
    pub(crate) version: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    /// With what the merge put at the head of the target branch.
    Merged(String),
    Closed,
}

impl PullRequest {
    pub fn is_at(&self, commit: &str) -> bool {
        !self.head.is_empty() && commit.starts_with(&self.head)
    }
}

pub struct Proposal<'a> {
    pub source: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub description: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    Open,
    All,
}

impl Among {
    pub(crate) fn pick<T>(self, open: T, all: T) -> T {
        match self {
            Self::Open => open,
            Self::All => all,
        }
    }
}

/// The answer to a request to merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merge {
    /// It is merged, or soon will be. Reading it again tells.
    Accepted,
    /// The forge is still working out whether it can be merged, or a branch has just moved.
    Unsettled(String),
    /// By a conflict, a check or a missing review.
    Blocked(String),
}

impl Merge {
    pub(crate) fn blocked(reason: &str) -> Option<Self> {
        Some(Self::Blocked(reason.to_owned()))
    }

    pub(crate) fn being_checked() -> Option<Self> {
        let reason = "the forge is still checking whether it can be";
        Some(Self::Unsettled(reason.to_owned()))
    }
}
