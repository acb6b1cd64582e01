//! A sync is asked for as Argo CD's own API server does it, by setting the Application's `operation`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use towpath_cluster::Cluster;
use towpath_cluster::json::items;
use towpath_model::decide::health::{Ancestry, Symptom, argocd};
use towpath_model::{
    ClusterChoice, DesiredRevision, GitOpsKind, HealthCheck, ObjectAction, ObjectChange,
    StepRecord, Trigger,
};

use super::authorization::by_authorization;
use super::selector::LabelSelector;
use super::sources::SourceUpdate;
use super::{App, Choice, as_output, names, require_some};
use crate::builtin::gitops::requests::{self, Batch, Request};
use crate::builtin::gitops::{all, halt_for, not_yet, paced, revision};
use crate::context::Context;
use crate::foresight::Outlook;
use crate::health::ancestry;
use crate::job::Remotes;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Writer;

pub(crate) const LATE_FIELDS: &[&str] = &[
    "apps.sources.desiredRevision",
    "apps.sources.helm",
    "apps.sources.kustomize",
];

/// In the `info` of an operation, which Argo CD shows and keeps.
const REQUEST: &str = "Towpath request";

/// Has Argo CD sync Applications, and waits until it has. They then decide the Stage's health. See
/// [Argo CD](reference/argocd.md).
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ArgoCdUpdate {
    /// Each must name this Stage in its annotation `kargo.akuity.io/authorized-stage`.
    apps: Vec<AppUpdate>,
    /// The cluster that Argo CD runs in.
    #[serde(default)]
    cluster: ClusterChoice,
}

#[derive(Deserialize, JsonSchema)]
struct AppUpdate {
    /// The Application's.
    name: Option<String>,
    /// `argocd` by default.
    namespace: Option<String>,
    /// Instead of `name`: all that it matches and that authorize the Stage.
    selector: Option<LabelSelector>,
    /// What to expect of its sources, and to change in them.
    #[serde(default)]
    sources: Vec<SourceUpdate>,
}

/// An Application that the Stage may update, with its sources as they should be.
struct Job<'a> {
    app: App,
    update: &'a AppUpdate,
    sources: Vec<Json>,
}

/// What `apps` leads to.
#[derive(Default)]
struct Survey<'a> {
    jobs: Vec<Job<'a>>,
    /// A selector matches them, but they do not authorize the Stage.
    left_out: Vec<App>,
}

pub(crate) fn vet(config: ArgoCdUpdate) -> Result<(), Halt> {
    config.description().map(drop)
}

pub(crate) fn foresee(config: ArgoCdUpdate, outlook: &Outlook<'_>) -> Result<(), Halt> {
    let cluster = outlook.cluster;
    if outlook.is_final {
        let jobs = config.survey(cluster, outlook.project, outlook.stage)?.jobs;
        return (jobs.iter())
            .try_for_each(|it| Ok(cluster.require_right("patch", &it.app.target)?));
    }
    config.apps.iter().try_for_each(|update| {
        let choice = update.choice()?;
        (choice.require_right(cluster, "get")).and(choice.require_right(cluster, "patch"))
    })
}

pub(crate) fn run(config: ArgoCdUpdate, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    paced(config.run(cx, outside), &mut outside.reader)
}

impl ArgoCdUpdate {
    fn run(&self, cx: &Context<'_>, outside: &mut Writer<'_>) -> Outcome {
        let description = self.description()?;
        let done = match outside.made_earlier(&description)? {
            Some(done) => done,
            None => self.request(&description, cx, outside)?,
        };
        if requests::are_awaited(&mut outside.reader) {
            let cluster = outside.reader.cluster(&self.cluster)?;
            let jobs = self.survey(&cluster, cx.project(), cx.stage())?.jobs;
            all(jobs
                .iter()
                .map(|job| self.follow(job, &cluster, cx, outside)))?;
        }
        Ok(done)
    }

    fn description(&self) -> Result<String, Halt> {
        require_some(&self.apps)?;
        let describe = |update: &AppUpdate| {
            let sources = || update.sources.iter();
            (sources().try_for_each(SourceUpdate::validate)).map_err(Halt::failed)?;
            let (choice, wishes) = (update.choice()?, sources().flat_map(SourceUpdate::wishes));
            Ok(match Vec::from_iter(wishes).join(", ") {
                none if none.is_empty() => format!("sync {choice}"),
                wishes => format!("sync {choice} to {wishes}"),
            })
        };
        let each: Result<Vec<_>, Halt> = self.apps.iter().map(describe).collect();
        Ok(each?.join("; "))
    }

    /// None is changed unless all can be.
    fn survey(&self, cluster: &Cluster, project: &str, stage: &str) -> Result<Survey<'_>, Halt> {
        let Survey {
            mut jobs,
            mut left_out,
        } = Survey::default();
        for update in &self.apps {
            let (apps, others) = by_authorization(&update.choice()?, cluster, project, stage)?;
            left_out.extend(others);
            for app in apps {
                if jobs.iter().any(|job| job.app.target == app.target) {
                    return Err(Halt::failed(format!("`apps` has {} twice", app.target)));
                }
                let mut sources = argocd::sources(&app.object).to_vec();
                (update
                    .sources
                    .iter()
                    .try_for_each(|it| it.apply(&mut sources)))
                .map_err(|lack| Halt::outside(format!("{} {lack}", app.target)))?;
                jobs.push(Job {
                    app,
                    update,
                    sources,
                });
            }
        }
        Ok(Survey { jobs, left_out })
    }

    fn request(&self, description: &str, cx: &Context<'_>, outside: &mut Writer<'_>) -> Outcome {
        let reader = &mut outside.reader;
        let cluster = reader.cluster(&self.cluster)?;
        let survey = self.survey(&cluster, cx.project(), cx.stage());
        let survey = survey.map_err(|halt| reader.unless_unwritten(halt))?;
        let mut then = Ok(survey.done());

        let (name, ancestry) = (requests::name(reader), ancestry(reader.remotes()));
        let mut requests = Vec::new();
        for job in &survey.jobs {
            let (app, mut check) = (&job.app.object, self.check(job, &cluster));
            if requests::sent(&reader.record().health_checks, &check).is_some() {
                continue;
            }
            check.revisions = job.revisions(cx, reader.earlier_records());
            let patch = match argocd::require_idle(app) {
                _ if has_request(app, &name) && !has_missed(app, &check, &ancestry) => None,
                Ok(()) => Some(job.patch(&name, cx)),
                Err(busy) => {
                    then = Err(halt_for(&check, &busy).within("another operation comes first"));
                    continue;
                }
            };
            requests.push(Request { check, patch });
        }
        let batch = Batch {
            requests,
            objects: survey.selected(),
            ..Batch::default()
        };
        requests::send(outside, cx.workspace, &cluster, description, batch, then)
    }

    /// The request removed the last operation's state, so any there now is its own or a later one.
    fn follow(
        &self,
        job: &Job<'_>,
        cluster: &Cluster,
        cx: &Context<'_>,
        outside: &mut Writer<'_>,
    ) -> Result<(), Halt> {
        let (app, checks) = (&job.app.object, &outside.reader.record().health_checks);
        // A selector may have come to match more.
        let Some(mut check) = requests::sent(checks, &self.check(job, cluster)).cloned() else {
            return Ok(());
        };
        if job.sources != argocd::sources(app) {
            return Err(Halt::failed(format!(
                "the sources of {check} have been changed back, as an ApplicationSet or a parent \
                 Application does unless it ignores those fields"
            )));
        }
        argocd::require_idle(app).map_err(|busy| halt_for(&check, &busy))?;
        let ancestry = ancestry(outside.reader.remotes());
        if is_elsewhere(app, &check, &ancestry) {
            job.resolve_tags(&mut check.revisions, cx, outside.reader.remotes());
            let noted = outside.reader.record().health_checks.iter_mut();
            (noted.filter(|it| it.is_of_same_object(&check))).for_each(|it| it.clone_from(&check));
        }
        let synced = argocd::require_last_sync_to(app, &check.revisions, &ancestry);
        if has_missed(app, &check, &ancestry) {
            let record = outside.reader.record();
            (record.health_checks).retain(|it| !it.is_of_same_object(&check));
            outside.start_over();
            return Err(not_yet(format!(
                "{check} was synced too early, and is synced again"
            )));
        }
        let is_behind = is_elsewhere(app, &check, &ancestry);
        if (is_behind || argocd::may_be_stale(app)) && !argocd::is_refreshing(app) {
            let refresh = json!({"metadata": {"annotations": {argocd::REFRESH: "normal"}}});
            // It only saves the wait for Argo CD's own next look.
            (outside.prepare(|| Ok(cluster.merge(&job.app.target, &refresh).map(drop)?))).ok();
        }
        synced.map_err(|ailment| halt_for(&check, &ailment))
    }

    /// With no revisions.
    fn check(&self, job: &Job<'_>, cluster: &Cluster) -> HealthCheck {
        HealthCheck {
            cluster: self.cluster.clone(),
            server: cluster.server().to_owned(),
            kind: GitOpsKind::Application,
            namespace: job.app.target.namespace.clone(),
            name: job.app.target.name.clone(),
            revisions: Vec::new(),
        }
    }
}

impl AppUpdate {
    fn choice(&self) -> Result<Choice<'_>, Halt> {
        let (name, namespace) = (self.name.as_deref(), self.namespace.as_deref());
        Choice::new(name, namespace, self.selector.as_ref())
    }
}

impl Survey<'_> {
    fn done(&self) -> Done {
        let apps = || self.jobs.iter().map(|job| &job.app);
        let mut message = format!("synced {}", names(apps()));
        if !self.left_out.is_empty() {
            let names = names(self.left_out.iter());
            message += &format!("; left out for not authorizing the Stage: {names}");
        }
        Done::saying(message).output("apps", as_output(apps()))
    }

    /// What the selectors have matched.
    fn selected(&self) -> Vec<ObjectChange> {
        let change = |app: &App, action, note: &str| ObjectChange {
            action,
            object: app.target.to_string(),
            note: note.to_owned(),
            diff: String::new(),
        };
        let synced = (self.jobs.iter().filter(|job| job.update.selector.is_some()))
            .map(|job| change(&job.app, ObjectAction::Update, ""));
        let left_out = (self.left_out.iter())
            .map(|app| change(app, ObjectAction::Keep, "it does not authorize the Stage"));
        synced.chain(left_out).collect()
    }
}

impl Job<'_> {
    fn revisions(&self, cx: &Context<'_>, earlier: &[StepRecord]) -> Vec<DesiredRevision> {
        let mut revisions = Vec::new();
        for update in &self.update.sources {
            let Some(wanted) = &update.desired_revision else {
                continue;
            };
            let desired = match update.update_target_revision || update.chart.is_some() {
                true => revision::exactly(wanted),
                false => revision::or_later(wanted, cx, earlier),
            };
            let positions = update.positions(&self.sources).into_iter().flatten();
            revisions.extend(positions.map(|source| DesiredRevision {
                source,
                ..desired.clone()
            }));
        }
        revisions
    }

    /// Argo CD reports a git tag as its commit.
    fn resolve_tags(
        &self,
        revisions: &mut [DesiredRevision],
        cx: &Context<'_>,
        remotes: &dyn Remotes,
    ) {
        for update in self.update.sources.iter().filter(|it| it.chart.is_none()) {
            let positions = update.positions(&self.sources).unwrap_or_default();
            for desired in revisions.iter_mut() {
                if desired.commit.is_none() && positions.contains(&desired.source) {
                    desired.commit =
                        revision::commit_of_tag(&desired.revision, &update.repo_url, cx, remotes);
                }
            }
        }
    }

    /// A compare-and-swap, so that it cannot replace an operation or a source that is newer.
    fn patch(&self, request: &str, cx: &Context<'_>) -> Json {
        let app = &self.app.object;
        let (policy, (actor, trigger)) = (&app["spec"]["syncPolicy"], cx.initiator());
        let mut patch = json!({
            "metadata": {
                "resourceVersion": app["metadata"]["resourceVersion"],
                "annotations": {argocd::REFRESH: "hard"},
            },
            "operation": {
                // Sync windows tell the two apart.
                "initiatedBy": {"username": actor, "automated": trigger == Trigger::Auto},
                "info": [
                    {"name": "Towpath promotion", "value": cx.promotion().unwrap_or_default()},
                    {"name": REQUEST, "value": request},
                ],
                "retry": policy["retry"],
                "sync": {"syncOptions": policy["syncOptions"]},
            },
            "status": {"operationState": null},
        });
        if self.sources != argocd::sources(app) {
            patch["spec"] = match app["spec"]["sources"][0] {
                Json::Null => json!({"source": self.sources.first()}),
                _ => json!({"sources": self.sources}),
            };
        }
        patch
    }
}

fn has_request(app: &Json, request: &str) -> bool {
    let operations = [
        &app["operation"],
        &app["status"]["operationState"]["operation"],
    ];
    let mut infos = (operations.iter()).flat_map(|it| items(&it["info"]));
    infos.any(|info| info["name"] == REQUEST && info["value"] == request)
}

fn is_elsewhere(app: &Json, check: &HealthCheck, ancestry: Ancestry<'_>) -> bool {
    argocd::require_last_sync_to(app, &check.revisions, ancestry)
        .is_err_and(|it| it.symptom == Symptom::Elsewhere)
}

/// The last sync came before the revision had reached Argo CD, as through a mirror, and now it has.
fn has_missed(app: &Json, check: &HealthCheck, ancestry: Ancestry<'_>) -> bool {
    argocd::require_idle(app).is_ok()
        && is_elsewhere(app, check, ancestry)
        && argocd::require_compared_to(app, &check.revisions, ancestry).is_ok()
}
