//! Finds the Stages whose promotions can share a push, so that a run makes them at once.
//!
//! Any other promotion runs by itself: it may start programs, or call a server with limits.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use towpath_model::data::Data;
use towpath_model::decide::{self, Next, Snapshot};
use towpath_model::{Foresight, Manifests, Project, Stage, Step};
use towpath_steps::{Catalog, Effects};

/// Those that reach outside, and are no burden by the hundred.
const LIGHT_STEPS: [&str; 5] = [
    "git-clone",
    "git-push",
    "argocd-update",
    "argocd-wait",
    "flux-update",
];

/// The repository that a Stage checks out first, and the branch.
type Destination = (String, Option<String>);

pub(super) struct Companies<'a> {
    manifests: &'a Manifests,
    project: &'a Project,
    /// Only made if anything is due.
    by_destination: OnceCell<HashMap<Destination, Vec<&'a Stage>>>,
    done: HashSet<&'a str>,
}

impl<'a> Companies<'a> {
    pub(super) fn new(manifests: &'a Manifests, project: &'a Project) -> Self {
        Self {
            manifests,
            project,
            by_destination: OnceCell::new(),
            done: HashSet::new(),
        }
    }

    /// False if it has had its turn in this run.
    pub(super) fn take(&mut self, stage: &'a Stage) -> bool {
        self.done.insert(stage.name())
    }

    /// The others with its destination that have yet to have their turn, and wait for no Stage's.
    pub(super) fn companions_of(&self, stage: &Stage) -> Vec<&'a Stage> {
        let Some(destination) = self.destination_of(stage) else {
            return Vec::new();
        };
        let is_ready = |other: &&Stage| {
            let requests = other.spec.requested_freight.iter();
            let mut sources = requests.flat_map(|it| &it.sources.stages);
            !self.done.contains(other.name())
                && sources.all(|it| it != stage.name() && self.done.contains(it.as_str()))
        };
        let all = self.by_destination.get_or_init(|| self.sort_all());
        let same = all.get(&destination).into_iter().flatten();
        same.copied().filter(is_ready).collect()
    }

    fn sort_all(&self) -> HashMap<Destination, Vec<&'a Stage>> {
        let mut all = HashMap::<_, Vec<_>>::new();
        for stage in self.project.stages_upstream_first() {
            if let Some(destination) = self.destination_of(stage) {
                all.entry(destination).or_default().push(stage);
            }
        }
        all
    }

    fn destination_of(&self, stage: &Stage) -> Option<Destination> {
        let recipe = decide::recipe(stage, self.project, self.manifests).ok()?;
        let steps = Step::flatten(&recipe.steps);
        if self.project.previews.contains_key(stage.name()) || !steps.iter().all(is_light) {
            return None;
        }
        let clone = steps.iter().find(|it| it.uses == "git-clone")?;
        let foresight = Foresight::of(stage, recipe.vars.iter().chain(&clone.vars));
        let known = |written: Option<&Data>| foresight.text(written?.text()?).ok();
        let Data::List(checkouts) = clone.config.get("checkout")? else {
            return None;
        };
        let branch = checkouts.iter().find_map(|it| known(it.get("branch")));
        Some((known(clone.config.get("repoURL"))?, branch))
    }
}

fn is_light(step: &Step) -> bool {
    // A Kptfile's functions may be programs.
    let only_edits = |it: Effects| it == Effects::Workspace && step.uses != "kpt-render";
    LIGHT_STEPS.contains(&step.uses.as_str())
        || (Catalog.get(&step.uses)).is_some_and(|it| only_edits(it.effects))
}

/// The name of the Freight that is due, if to promote it is all the work that the Stage has.
pub(super) fn only_due(snapshot: &Snapshot<'_>, stage: &Stage) -> Option<String> {
    let [request] = &stage.spec.requested_freight[..] else {
        return None;
    };
    match decide::next(snapshot, stage, request) {
        Next::Due(freight) if !super::has_loose_ends(snapshot, stage) => {
            Some(freight.name().to_owned())
        }
        _ => None,
    }
}
