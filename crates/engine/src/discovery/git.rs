//! Discovers commits, on a branch or by their tags.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;
use towpath_expr::{Value, Variables};
use towpath_git::{Commit, Mirror, Revision, Tag};
use towpath_model::decide::{self, Ranking, Reason, TagRules};
use towpath_model::{Artifact, CommitStrategy, GitSubscription, Project, Warehouse, url};
use towpath_steps::{Remotes, trailer};

use super::SubscriptionReport;
use crate::access::{Access, text};

/// A filtered walk may pass a whole history, of which only the start is worth reporting.
const MOST_COMMITS_EXPLAINED: usize = 100;

struct Search<'a> {
    mirror: Mirror,
    git: &'a GitSubscription,
    name: &'a str,
    now: Timestamp,
}

pub(super) fn discover(
    access: &Access<'_>,
    git: &GitSubscription,
    name: &str,
    project: &Project,
    warehouse: &Warehouse,
    now: Timestamp,
) -> Result<SubscriptionReport, String> {
    let search = Search {
        mirror: access.mirror(&git.repo_url, git.insecure)?,
        git,
        name,
        now,
    };
    match git.commit_selection_strategy {
        CommitStrategy::NewestFromBranch => {
            search.on_branch(|commit| fed_stage(|key| commit.trailer(key), project, warehouse))
        }
        _ => search.by_tags(|tag| fed_stage(|key| tag.trailer(key), project, warehouse)),
    }
}

/// The commit that `id` names, whatever the subscription would select.
pub(crate) fn commit_by_id(
    access: &Access<'_>,
    git: &GitSubscription,
    name: &str,
    id: &str,
) -> Result<Option<Artifact>, String> {
    let mirror = access.mirror(&git.repo_url, git.insecure)?;
    let found = mirror
        .resolve(&[Revision::Commit(id.to_owned())])
        .map_err(text)?
        .into_iter()
        .flatten()
        .next();
    let commit = found
        .map(|found| mirror.commit(found.commit))
        .transpose()
        .map_err(text)?;
    Ok(commit.map(|commit| Artifact::Commit(describe(git, name, &commit))))
}

/// The Stage that made a commit or tag, if `warehouse` feeds it: that must not trigger another.
fn fed_stage<'a>(
    read_trailer: impl Fn(&str) -> Option<&'a str>,
    project: &Project,
    warehouse: &Warehouse,
) -> Option<String> {
    let is_ours = read_trailer(trailer::PROJECT).is_none_or(|name| name == project.name());
    let stage = project
        .stages
        .get(read_trailer(trailer::STAGE).filter(|_| is_ours)?)?;
    stage
        .spec
        .request_for(warehouse.name())
        .map(|_| stage.name().to_owned())
}

impl Search<'_> {
    fn on_branch(
        &self,
        fed_stage: impl Fn(&Commit) -> Option<String>,
    ) -> Result<SubscriptionReport, String> {
        let revision = self
            .git
            .branch
            .clone()
            .map_or(Revision::DefaultBranch, Revision::Branch);
        let Some(tip) = self
            .mirror
            .resolve(&[revision])
            .map_err(text)?
            .into_iter()
            .flatten()
            .next()
        else {
            let branch = self
                .git
                .branch
                .as_ref()
                .map_or("default branch".to_owned(), |name| format!("branch {name}"));
            return Err(format!("{} has no {branch}", self.mirror.url()));
        };
        let mut report = SubscriptionReport::default();
        for commit in self.mirror.history(tip.commit) {
            let commit = commit.map_err(text)?;
            if self
                .git
                .since
                .is_some_and(|since| commit.committer.time < since)
            {
                break;
            }
            // The merge of a pull request has its trailers in the commit that it brings in.
            let merged = || fed_stage(&self.mirror.commit(*commit.parents.get(1)?).ok()?);
            let objection = match fed_stage(&commit).or_else(merged) {
                Some(stage) => Some(Reason::OwnCommit { stage }),
                None => {
                    self.objection(&commit, vec![("commitDate", commit.committer.time.into())])?
                }
            };
            match objection {
                None => {
                    let branch = tip.branch.clone().unwrap_or_default();
                    let described = towpath_model::Commit {
                        branch,
                        ..describe(self.git, self.name, &commit)
                    };
                    report.versions.push(Artifact::Commit(described));
                }
                Some(_) if report.passed_over.len() >= MOST_COMMITS_EXPLAINED => {}
                Some(reason) => report.pass_over(commit.id.to_string(), reason),
            }
            if report.versions.len() >= self.git.discovery_limit.get() {
                break;
            }
        }
        Ok(report)
    }

    fn by_tags(
        &self,
        fed_stage: impl Fn(&Tag) -> Option<String>,
    ) -> Result<SubscriptionReport, String> {
        let listed = self.mirror.tags().map_err(text)?;
        let mut listed: HashMap<_, _> = listed
            .into_iter()
            .map(|tag| (tag.name.clone(), tag))
            .collect();
        let Ranking {
            eligible,
            passed_over,
        } = TagRules::for_git(self.git).rank(listed.keys().cloned().collect());
        let mut report = SubscriptionReport {
            passed_over,
            ..SubscriptionReport::default()
        };

        // Only a date needs every tag fetched; otherwise the best few are enough.
        let limit = self.git.discovery_limit.get();
        let goes_by_date = self.git.commit_selection_strategy == CommitStrategy::NewestTag;
        let (mut eligible, mut surplus) = (eligible.into_iter().peekable(), Vec::new());
        while report.versions.len() < limit && eligible.peek().is_some() {
            let batch = eligible
                .by_ref()
                .take(if goes_by_date { usize::MAX } else { limit });
            let batch: Vec<_> = batch.filter_map(|name| listed.remove(&name)).collect();
            let mut tags = self.mirror.tag_details(&batch).map_err(text)?;
            if goes_by_date {
                tags.sort_by_key(|tag| Reverse(tag.created));
            }
            for tag in tags {
                if report.versions.len() >= limit {
                    surplus.push(tag.name);
                } else if let Some(stage) = fed_stage(&tag) {
                    report.pass_over(tag.name, Reason::OwnCommit { stage });
                } else if let Some(reason) = self.objection(&tag.commit, tag_variables(&tag))? {
                    report.pass_over(tag.name, reason);
                } else {
                    let described = describe(self.git, self.name, &tag.commit);
                    let tagged = towpath_model::Commit {
                        tag: tag.name,
                        creator_date: Some(tag.created),
                        ..described
                    };
                    report.versions.push(Artifact::Commit(tagged));
                }
            }
        }
        report.outrank(surplus.into_iter().chain(eligible));
        Ok(report)
    }

    /// Why the expression and path filters turn `commit` away, if they do.
    fn objection(
        &self,
        commit: &Commit,
        mut variables: Vec<(&str, Value)>,
    ) -> Result<Option<Reason>, String> {
        if let Some(filter) = &self.git.expression_filter {
            variables.extend([
                ("id", Value::verbatim(commit.id.to_string())),
                ("author", commit.author.to_string().into()),
                ("committer", commit.committer.to_string().into()),
                ("subject", commit.subject().into()),
            ]);
            let holds = decide::holds(filter, &Variables::new(self.now, variables));
            if !holds.map_err(|error| format!("expressionFilter: {error}"))? {
                return Ok(Some(Reason::FailsExpression));
            }
        }
        let is_selected = !self.git.filters_paths()
            || self
                .mirror
                .changed_paths(commit)
                .map_err(text)?
                .iter()
                .any(|path| self.git.selects_path(path));
        Ok((!is_selected).then_some(Reason::NoPathChanged))
    }
}

fn tag_variables(tag: &Tag) -> Vec<(&'static str, Value)> {
    let annotation = tag
        .annotation
        .as_deref()
        .and_then(|text| text.lines().next());
    vec![
        ("tag", Value::verbatim(&tag.name)),
        ("creatorDate", tag.created.into()),
        (
            "tagger",
            tag.tagger
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default()
                .into(),
        ),
        ("annotation", annotation.unwrap_or_default().into()),
    ]
}

fn describe(git: &GitSubscription, name: &str, commit: &Commit) -> towpath_model::Commit {
    towpath_model::Commit {
        repo_url: url::without_userinfo(&git.repo_url),
        id: commit.id.to_string(),
        message: commit.subject().to_owned(),
        author: commit.author.to_string(),
        committer: commit.committer.to_string(),
        creator_date: Some(commit.committer.time),
        subscription_name: name.to_owned(),
        ..Default::default()
    }
}
