//! Discovers commits on branches.

use std::collections::HashMap;
use std::sync::Arc;

use towpath_git::{Branches, Commit, ObjectId, Revision};
use towpath_model::Head;
use towpath_model::decide::{self, Reason};

use super::builds::Build;
use super::git::Search;
use crate::access::text;

/// A filtered walk may pass a whole history, of which only the start is worth reporting.
const MOST_COMMITS_EXPLAINED: usize = 100;

/// Commits, the best first, each with its branch.
type Walked = Result<(String, Arc<Commit>), towpath_git::Error>;

impl Search<'_> {
    pub(super) fn on_branch(&mut self) -> Result<(), String> {
        let named = self.git.branch.clone();
        let revision = named.map_or(Revision::DefaultBranch, Revision::Branch);
        let tip = self.mirror.resolve(&[revision]).map_err(text)?.pop();
        let tip = (tip.flatten()).ok_or_else(|| self.no_branch(self.git.branch.as_deref()))?;
        let branch = tip.branch.unwrap_or_default();
        let commits = self.mirror.history(tip.commit);
        self.walk(commits.map(|commit| Ok((branch.clone(), commit?))))
    }

    pub(super) fn on_branches(&mut self) -> Result<(), String> {
        let follow = |branches: &Branches| {
            let names = branches.tips.keys().map(String::as_str);
            let ranking = decide::followed_branches(self.git, names, branches.default.as_deref());
            let tips = Vec::from_iter(ranking.eligible.iter().map(|name| branches.tips[name]));
            (ranking, tips)
        };
        let branches = self.mirror.fetch_branches(|branches| follow(branches).1);
        let branches = branches.map_err(text)?;
        let (ranking, tips) = follow(&branches);
        let names = &ranking.eligible;
        let commits = self.mirror.histories(&tips).map_err(text)?;
        let named = |(first, commit): (usize, Commit)| {
            // Unless the default branch has it, a tip goes by its own branch.
            let own = (tips.iter().position(|tip| *tip == commit.id))
                .filter(|_| branches.default.as_ref() != Some(&names[first]));
            (names[own.unwrap_or(first)].clone(), Arc::new(commit))
        };
        self.walk(commits.map(|walked| walked.map(named)))?;
        self.found.passed_over.extend(ranking.passed_over);
        Ok(())
    }

    /// Stops at the base branch, whose images must not stand in for those that are being built.
    pub(super) fn on_head(&mut self, head: &Head) -> Result<(), String> {
        let resolve =
            |base| Ok::<_, String>(self.mirror.resolve(&[base]).map_err(text)?.pop().flatten());
        let named = head.base.clone().map(Revision::Branch).map(resolve);
        // A pull request can outlast its base.
        let base = match named.transpose()?.flatten() {
            Some(base) => base,
            None => resolve(Revision::DefaultBranch)?.ok_or_else(|| self.no_branch(None))?,
        };
        let tip: ObjectId = head.commit.parse().map_err(text)?;
        if self.mirror.commits(&[tip]).map_err(text)? == [None] {
            self.found.wait(head.commit.clone(), Reason::AwaitsCommit);
            self.found.builds = self.builds.known.to_vec();
            return Ok(());
        }
        let mirror = self.mirror.clone();
        let own = |commit: Arc<Commit>| {
            let is_own = commit.id == tip || !mirror.is_ancestor(commit.id, base.commit)?;
            Ok(is_own.then(|| (head.branch.clone(), commit)))
        };
        self.walk((mirror.history(tip)).map_while(|commit| commit.and_then(own).transpose()))
    }

    fn no_branch(&self, name: Option<&str>) -> String {
        let branch = name.map_or("default branch".to_owned(), |it| format!("branch {it}"));
        format!("{} has no {branch}", self.mirror.url())
    }

    fn walk(&mut self, commits: impl Iterator<Item = Walked>) -> Result<(), String> {
        // By commit: those after it, the latest first, that change none of the selected paths.
        let mut later: HashMap<ObjectId, Vec<towpath_model::Commit>> = HashMap::new();
        for walked in commits {
            let (branch, commit) = walked.map_err(text)?;
            let time = commit.committer.time;
            if self.git.since.is_some_and(|since| time < since) {
                break;
            }
            let id = commit.id.to_string();
            self.found.visit(&id);
            let objection = match self.promotion_in(&commit).map_err(text)? {
                Some(stage) => Some(Reason::OwnCommit { stage }),
                None => self.objection(&commit, vec![("commitDate", time.into())])?,
            };

            // Most are passed over, and never need it.
            let describe = |search: &Self| towpath_model::Commit {
                branch,
                ..search.describe(&commit)
            };
            let mut stand_ins = later.remove(&commit.id).unwrap_or_default();
            let Some(reason) = objection else {
                self.offer_with(describe(self), stand_ins)?;
                if self.found.is_complete(self.git) {
                    break;
                }
                continue;
            };
            if let (Some(&parent), true) = (commit.parents.first(), self.builds.can_wait()) {
                match reason {
                    Reason::NoPathChanged => stand_ins.push(describe(self)),
                    Reason::OwnCommit { .. } => {}
                    // It may have changed the selected paths, and its successors have that too.
                    _ => stand_ins.clear(),
                }
                let others = later.entry(parent).or_default();
                stand_ins.append(others);
                *others = stand_ins;
            }
            if self.found.passed_over.len() < MOST_COMMITS_EXPLAINED {
                self.found.pass_over(id, reason);
            }
        }
        Ok(())
    }

    /// The Stage whose promotion `commit` is, or merges.
    fn promotion_in(&self, commit: &Commit) -> Result<Option<String>, towpath_git::Error> {
        let promoted = |commit: &Commit| self.promoted_stage(|key| commit.trailer(key));
        // What is merged into a head is its base, whoever made the last commit there.
        let (None, None, &[into, merged, ..]) =
            (promoted(commit), &self.git.head, &*commit.parents)
        else {
            return Ok(promoted(commit));
        };
        let stage = self.mirror.commit(merged).ok().and_then(|it| promoted(&it));
        if stage.is_some() && self.git.commit_selection_strategy.follows_many_branches() {
            // A branch that is brought up to date also gets what people have done.
            for brought in self.mirror.history(merged).skip(1) {
                let brought = brought?;
                if self.mirror.is_ancestor(brought.id, into)? {
                    break;
                } else if promoted(&brought).is_none() {
                    return Ok(None);
                }
            }
        }
        Ok(stage)
    }

    /// CI builds only the tip of a push, so a change may first be built with one of the `later`
    /// commits. That one then takes its place, since a commit and its images belong together.
    fn offer_with(
        &mut self,
        commit: towpath_model::Commit,
        mut later: Vec<towpath_model::Commit>,
    ) -> Result<(), String> {
        let id = commit.id.clone();
        later.push(commit);
        later.reverse();
        // A build that finishes late must not displace its equal.
        later.sort_by_key(|commit| self.builds.rank(commit).is_none());
        let mut wait = None;
        for candidate in &later {
            match self.builds.of(candidate)? {
                Ok(build) => {
                    self.take_in_place_of(id, build);
                    return Ok(());
                }
                Err(reason) if candidate.id == id => wait = Some(reason),
                Err(_) => {}
            }
        }
        if let Some(reason) = wait {
            self.found.wait(id, reason);
        }
        Ok(())
    }

    fn take_in_place_of(&mut self, id: String, build: Build) {
        let commit = build.commit.id.clone();
        if commit != id {
            self.found.passed_over.retain(|it| it.version != commit);
            self.found.pass_over(id, Reason::BuiltLater { commit });
        }
        self.found.take(build);
    }
}
