//! Discovers commits, together with the images that are built from them.

use towpath_expr::{Value, Variables};
use towpath_git::{Branches, Commit, Mirror, Revision};
use towpath_model::decide::{self, Reason};
use towpath_model::{Artifact, CommitStrategy, GitSubscription, url};
use towpath_steps::{Remotes, trailer};

use super::builds::{Build, Builds};
use super::findings::Findings;
use super::{Occasion, SubscriptionReport};
use crate::access::{Access, text};

pub(super) struct Search<'a> {
    pub(super) mirror: Mirror,
    pub(super) git: &'a GitSubscription,
    pub(super) builds: Builds<'a>,
    pub(super) found: Findings,
    name: &'a str,
    occasion: &'a Occasion<'a>,
}

/// The reports on the subscription at `position` and on its images, each with its position.
pub(super) fn discover(
    access: &Access<'_>,
    git: &GitSubscription,
    position: usize,
    occasion: &Occasion<'_>,
) -> Result<Vec<(usize, SubscriptionReport)>, String> {
    let spec = &occasion.warehouse.spec;
    let name_at = |position: usize| spec.subscriptions[position].name.as_str();
    let images = (spec.images_of(position)).map(|(own, image)| (image, name_at(own)));
    let (group, known) = (spec.group(position), known_builds(position, occasion));
    let mut search = Search {
        builds: Builds::new(access, git, images, &known)?,
        mirror: (access.mirror(&git.repo_url, git.insecure)?).as_of(occasion.asked_at),
        git,
        found: Findings::default(),
        name: name_at(position),
        occasion,
    };
    let strategy = git.commit_selection_strategy;
    match &git.head {
        Some(head) => search.on_head(head)?,
        None if strategy.follows_many_branches() => search.on_branches()?,
        None if strategy.walks_history() => search.on_branch()?,
        None => search.by_tags()?,
    }

    let mut found = search.found;
    let last_seen = occasion.last.as_ref().and_then(|last| {
        let last_seen = (last.discovered.get(position)?.last_seen).or(last.discovered_at)?;
        let [before, now] =
            [&known, &found.builds].map(|all| Vec::from_iter(all.iter().map(|it| &it.commit)));
        decide::outlives_its_branch(strategy, &before, &now, last_seen, occasion.now)
            .then_some(last_seen)
    });
    if last_seen.is_some() {
        found.builds.splice(..0, known.first().cloned());
        found.builds.truncate(git.discovery_limit.get());
    }
    let mut reports = found.into_reports(group.len() - 1);
    reports[0].last_seen = last_seen;
    Ok(group.into_iter().zip(reports).collect())
}

fn known_builds(position: usize, occasion: &Occasion<'_>) -> Vec<Build> {
    let build = |place: usize| {
        let last = &occasion.last.as_ref()?.discovered;
        let version = |position: usize| last.get(position)?.versions.get(place).cloned();
        let Artifact::Commit(commit) = version(position)? else {
            return None;
        };
        let images = occasion.warehouse.spec.images_of(position);
        let images = images.map(|(own, _)| version(own)).collect::<Option<_>>()?;
        Some(Build { commit, images })
    };
    (0..).map_while(build).collect()
}

/// The commit that `id` names, whatever the subscription would select.
pub(crate) fn commit_by_id(
    access: &Access<'_>,
    git: &GitSubscription,
    name: &str,
    id: &str,
) -> Result<Option<Artifact>, String> {
    let mirror = access.mirror(&git.repo_url, git.insecure)?;
    let found = mirror.resolve(&[Revision::Commit(id.to_owned())]);
    let Some(found) = found.map_err(text)?.pop().flatten() else {
        return Ok(None);
    };
    let commit = mirror.commit(found.commit).map_err(text)?;
    let mut described = describe(git, name, &commit);
    // CI names a tip before its checks have let discovery take it.
    if git.commit_selection_strategy.walks_history() {
        let Branches { default, tips } = mirror.branches().map_err(text)?;
        let followed = match git.commit_selection_strategy.follows_many_branches() {
            true => {
                let names = tips.keys().map(String::as_str);
                decide::followed_branches(git, names, default.as_deref()).eligible
            }
            false => Vec::from_iter(git.branch.clone().or(default)),
        };
        let own = (followed.into_iter()).find(|branch| tips.get(branch) == Some(&commit.id));
        described.branch = own.unwrap_or_default();
    }
    Ok(Some(Artifact::Commit(described)))
}

impl Search<'_> {
    /// The Stage that made a commit or tag, if that must not trigger this subscription.
    pub(super) fn promoted_stage<'t>(
        &self,
        read_trailer: impl Fn(&str) -> Option<&'t str>,
    ) -> Option<String> {
        let Occasion {
            project, warehouse, ..
        } = self.occasion;
        let stage = read_trailer(trailer::STAGE)?;
        let is_ours = read_trailer(trailer::PROJECT).is_none_or(|name| name == project.name());
        let is_fed = (project.stages.get(stage))
            .is_some_and(|stage| stage.spec.request_for(warehouse.name()).is_some())
            || project.is_preview_of(warehouse.name(), stage);
        let is_passed_over = match self.git.commit_selection_strategy {
            // It sees every rendered branch, whoever writes it.
            CommitStrategy::NewestFromAnyBranch => true,
            _ => is_ours && (is_fed || self.git.head.is_some()),
        };
        is_passed_over.then(|| stage.to_owned())
    }

    /// Why the expression and path filters turn `commit` away, if they do.
    pub(super) fn objection(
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
            let holds = decide::holds(filter, &Variables::new(self.occasion.now, variables));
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

    pub(super) fn describe(&self, commit: &Commit) -> towpath_model::Commit {
        describe(self.git, self.name, commit)
    }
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
