//! Moves a remote branch or tag by compare-and-swap.
//!
//! After a failure the outcome is read from the remote's state, never from git's messages: a
//! connection can drop after the server has accepted the push.

use std::process::Output;
use std::thread;
use std::time::Duration;

use crate::listing::{branch_ref, tag_ref};
use crate::program::{Git, printable, said};
use crate::{Error, Mirror, ObjectId, Revision};

const LONGEST_LINE: usize = 1000;
/// For a server to finish a push whose connection has broken.
const SECOND_LOOK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Push {
    pub commit: ObjectId,
    pub branch: String,
    /// Where the branch must be; `None` if it must not exist. History is rewritten if `commit`
    /// does not descend from this.
    pub expected: Option<ObjectId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagPush {
    pub name: String,
    /// The tag object.
    pub id: ObjectId,
    /// What the name must stand for; `None` if it must not exist.
    pub expected: Option<ObjectId>,
}

/// What git is asked to do.
pub(crate) struct Update<'a> {
    pub(crate) full_name: &'a str,
    /// For messages.
    pub(crate) name: &'a str,
    pub(crate) kind: &'static str,
    pub(crate) id: ObjectId,
    pub(crate) expected: Option<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Pushed {
    /// The commit is on the branch, though others may have followed it.
    Landed,
    /// Somebody else moved or deleted the branch. Its tip is now in the mirror.
    Lost { tip: Option<ObjectId> },
}

/// Whether git is told that the mirror is shallow.
///
/// If it is, git reads every tree in which the remote's branches differ: 2,540 objects instead of 19
/// with 10,000 files and 20 branches. If it is not, git fails should it walk as far as the boundary,
/// which skewed commit dates can make it do even for a push that builds on the tip.
#[derive(Clone, Copy, PartialEq)]
enum Boundary {
    Hidden,
    Shown,
}

impl Mirror {
    /// Safe to repeat: a push that has already landed says so.
    pub fn push(&self, push: &Push) -> Result<Pushed, Error> {
        let update = Update {
            full_name: &branch_ref(&push.branch)?,
            name: &push.branch,
            kind: "commit",
            id: push.commit,
            expected: push.expected,
        };
        let outcome = || self.outcome(push);
        self.pin(self.commit(push.commit)?.id)?;
        if self.is_shallow()? && self.builds_on_expected(push)? {
            match self.attempt(&update, Boundary::Hidden, outcome) {
                Err(Error::Remote { hint: None, .. }) => {}
                result => return result,
            }
        }
        self.settle()?;
        self.attempt(&update, Boundary::Shown, outcome)
    }

    /// Safe to repeat. If it is lost, `tip` is what the name stands for, and has not been fetched.
    pub fn push_tag(&self, push: &TagPush) -> Result<Pushed, Error> {
        let update = Update {
            full_name: &tag_ref(&push.name)?,
            name: &push.name,
            kind: "tag",
            id: push.id,
            expected: push.expected,
        };
        self.pin(push.id)?;
        self.settle()?;
        self.attempt(&update, Boundary::Shown, || {
            Ok(match self.tag(&push.name)?.map(|tag| tag.id) {
                tip if tip == Some(push.id) => Some(Pushed::Landed),
                tip if tip == push.expected => None,
                tip => Some(Pushed::Lost { tip }),
            })
        })
    }

    /// Whether all that the push sends is a short straight line on top of the expected tip.
    fn builds_on_expected(&self, push: &Push) -> Result<bool, Error> {
        let mut id = push.commit;
        for _ in 0..LONGEST_LINE {
            let parents = self.find_commit(id)?.map(|commit| commit.parents);
            match parents.as_deref() {
                Some(&[parent]) if Some(parent) == push.expected => return Ok(true),
                Some(&[parent]) => id = parent,
                _ => break,
            }
        }
        Ok(false)
    }

    pub(crate) fn push_command(&self, update: &Update<'_>) -> Git {
        let name = update.full_name;
        let expected = update.expected.map(|id| id.to_string()).unwrap_or_default();
        let mut git = self.git();
        git.config("push.pushOption", "")
            .config("push.negotiate", "false")
            .config("pack.useSparse", "true")
            .args(&[
                "push",
                "--porcelain",
                "--no-verify",
                "--no-follow-tags",
                "--no-signed",
            ])
            .args(&["--recurse-submodules=no", "--no-force-if-includes"])
            .args(&[&format!("--force-with-lease={name}:{expected}")])
            .args(&["--", self.url(), &format!("{}:{name}", update.id)]);
        git
    }

    /// After a failure, `outcome` asks the remote what has happened.
    fn attempt(
        &self,
        update: &Update<'_>,
        boundary: Boundary,
        outcome: impl Fn() -> Result<Option<Pushed>, Error>,
    ) -> Result<Pushed, Error> {
        let mut git = self.push_command(update);
        if boundary == Boundary::Hidden {
            git.env("GIT_SHALLOW_FILE", "");
        }
        let failure = match self.talk("push to", &mut git) {
            Ok(output) if output.status.success() => {
                self.tidy_unless_busy();
                return Ok(Pushed::Landed);
            }
            Ok(output) => self.refusal(update.name, &output),
            Err(
                error @ (Error::Program(towpath_process::Error::Missing { .. })
                | Error::Io { .. }
                | Error::Forbidden(_)),
            ) => {
                // Git never started.
                return Err(error);
            }
            Err(error) => error,
        };
        let mut found = outcome();
        if matches!(found, Ok(None)) && has_broken_off(&failure) {
            thread::sleep(SECOND_LOOK);
            found = outcome();
        }
        match found {
            Ok(outcome) => outcome.ok_or(failure),
            Err(cause) => Err(Error::Uncertain {
                kind: update.kind,
                id: update.id,
                branch: update.name.to_owned(),
                cause: Box::new(cause),
            }),
        }
    }

    /// Whether a branch that was at `expected`, and is now at `tip`, was moved to `commit` between.
    pub fn has_landed(
        &self,
        commit: ObjectId,
        expected: Option<ObjectId>,
        tip: ObjectId,
    ) -> Result<bool, Error> {
        if !self.is_ancestor(commit, tip)? {
            return Ok(false);
        }
        // A commit that the branch was to go back to is behind its tip in any case.
        Ok(match expected {
            Some(old) => !(self.is_ancestor(old, tip)? && self.is_ancestor(commit, old)?),
            None => true,
        })
    }

    /// `None` when the branch has not moved.
    fn outcome(&self, push: &Push) -> Result<Option<Pushed>, Error> {
        let found = self.resolve(&[Revision::Branch(push.branch.clone())])?;
        let tip = found.into_iter().flatten().map(|found| found.commit).next();
        Ok(match tip {
            Some(tip) if tip == push.commit => Some(Pushed::Landed),
            _ if tip == push.expected => None,
            Some(tip) if self.has_landed(push.commit, push.expected, tip)? => Some(Pushed::Landed),
            _ => Some(Pushed::Lost { tip }),
        })
    }

    pub(crate) fn refusal(&self, name: &str, output: &Output) -> Error {
        // A line of porcelain is `flag TAB from:to TAB summary (reason)`.
        let porcelain = String::from_utf8_lossy(&output.stdout);
        let reason = porcelain.lines().find_map(|line| {
            let (_, summary) = line.strip_prefix("!\t")?.split_once('\t')?;
            summary
                .strip_prefix("[remote rejected] (")?
                .strip_suffix(')')
        });
        match reason {
            Some(reason) => Error::Rejected {
                url: self.url().to_owned(),
                branch: name.to_owned(),
                reason: printable(reason),
                said: said(output),
            },
            None => self.failed("push to", output),
        }
    }
}

/// As against one that was refused, or never began. It only decides how long to look.
fn has_broken_off(push: &Error) -> bool {
    matches!(push, Error::Remote { said, .. } if said.contains("hung up unexpectedly"))
}
