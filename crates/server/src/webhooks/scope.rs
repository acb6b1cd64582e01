//! The projects that one delivery may reach, and the work that its events call for in them.

use std::collections::BTreeSet;

use towpath_engine::{Engine, Task, Work};
use towpath_model::{Project, Source};

use super::Webhooks;
use super::directory::Directory;
use super::event::{Change, Event};
use super::receiver::Receiver;
use super::unfinished::{Awaited, Promotion};
use crate::problem::Problem;

pub(super) struct Scope<'a> {
    pub(super) projects: Vec<&'a Project>,
    pub(super) directory: &'a Directory,
    engine: &'a Engine,
    webhooks: &'a Webhooks,
    pub(super) work: BTreeSet<Work>,
}

impl<'a> Scope<'a> {
    pub(super) fn of(
        receiver: &Receiver,
        engine: &'a Engine,
        directory: &'a Directory,
        webhooks: &'a Webhooks,
    ) -> Self {
        let all = &engine.manifests().projects;
        let projects = match &receiver.project {
            Some(own) => Vec::from_iter(all.get(own)),
            None => (all.values().filter(|it| engine.covers(it.name()))).collect(),
        };
        Self {
            projects,
            directory,
            engine,
            webhooks,
            work: BTreeSet::new(),
        }
    }

    pub(super) fn hear(&mut self, Event { addresses, change }: &Event) -> Result<(), Problem> {
        for project in &self.projects {
            let subscribed = |address| self.directory.subscriptions(project, address);
            for (warehouse, source) in addresses.iter().flat_map(subscribed) {
                let work = |task| Work::new(project.name(), task, warehouse.name());
                if change.bears_on(source) {
                    self.work.insert(work(Task::Refresh));
                }
                if let (Source::Git(git), Some(pattern)) =
                    (source, project.preview_pattern(warehouse.name()))
                    && git.repo_url == pattern.git.repo_url
                    && change.bears_on_previews(pattern)
                {
                    self.work.insert(work(Task::Survey));
                }
            }
        }
        let awaits = |is_it: &dyn Fn(&Awaited) -> bool, promotion: &Promotion| {
            (promotion.pull_requests.iter())
                .any(|it| addresses.contains(&it.repository) && is_it(it))
        };
        match change {
            Change::PullRequest(number) | Change::Review(number) => {
                self.resume(|promotion| awaits(&|it| it.number == *number, promotion))
            }
            Change::CheckEnded => {
                self.resume(|promotion| awaits(&|it| it.is_ours_to_merge, promotion))
            }
            _ => Ok(()),
        }
    }

    /// Takes up the unfinished promotions that are wanted.
    pub(super) fn resume(&mut self, is_wanted: impl Fn(&Promotion) -> bool) -> Result<(), Problem> {
        let (store, mut unfinished) = (self.engine.store(), self.webhooks.unfinished.lock());
        unfinished.catch_up(&*store)?;
        for project in self.projects.iter().map(|it| it.name()) {
            let wanted = unfinished.of(&*store, project)?.filter(|it| is_wanted(it));
            (self.work).extend(wanted.map(|it| Work::new(project, Task::Resume, &it.stage)));
        }
        Ok(())
    }
}
