//! All pins and variables are written first, since any of them may be what repairs an object that
//! fails. Objects are then reconciled in waves, each after the one before: repositories, then
//! Kustomizations, which may change HelmReleases, then the charts of those, and last the releases.

mod resource;
mod survey;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use towpath_cluster::{Cluster, Target};
use towpath_model::decide::health::{self, flux};
use towpath_model::{ClusterChoice, GitOpsKind, HealthCheck};

use self::resource::Resource;
use self::survey::Found;
use super::requests::{self, Batch, Request};
use super::{all, halt_for, not_yet, paced};
use crate::context::Context;
use crate::foresight::Outlook;
use crate::health::{ancestry, served, target};
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Reader, Writer, patiently};

pub(crate) const LATE_FIELDS: &[&str] = &[
    "resources.desiredRevision",
    "resources.ref",
    "resources.substitute",
    "resources.version",
];

/// Has Flux reconcile objects, their sources first, and waits until they are Ready. They then decide
/// the Stage's health. See [Flux](reference/flux.md).
#[derive(Deserialize, JsonSchema)]
pub(crate) struct FluxUpdate {
    /// In any order.
    resources: Vec<Resource>,
    /// The cluster that Flux runs in.
    #[serde(default)]
    cluster: ClusterChoice,
}

pub(crate) fn vet(config: FluxUpdate) -> Result<(), Halt> {
    config.description().map(drop)
}

pub(crate) fn foresee(config: FluxUpdate, outlook: &Outlook<'_>) -> Result<(), Halt> {
    let cluster = outlook.cluster;
    if outlook.is_final {
        let found = survey::survey(&config.resources, cluster)?;
        return (found.iter()).try_for_each(|it| Ok(cluster.require_right("patch", &it.target)?));
    }
    config.resources.iter().try_for_each(|resource| {
        let target = served(cluster, resource.kind())?.object(resource.namespace(), &resource.name);
        Ok((cluster.require_right("get", &target)).and(cluster.require_right("patch", &target))?)
    })
}

pub(crate) fn run(config: FluxUpdate, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    paced(config.run(cx, outside), &mut outside.reader)
}

impl FluxUpdate {
    fn run(&self, cx: &Context<'_>, outside: &mut Writer<'_>) -> Outcome {
        let description = self.description()?;
        let done = match outside.made_earlier(&description)? {
            Some(done) => done,
            None => self.request_next_wave(&description, cx, outside)?,
        };
        let reader = &mut outside.reader;
        // A source that cannot be fetched for a while does not make the Stage ill.
        let is_listed = |check: &HealthCheck| self.resources.iter().any(|it| it.is(check));
        reader.record().health_checks.retain(is_listed);
        if requests::are_awaited(reader) {
            let cluster = reader.cluster(&self.cluster)?;
            self.follow(&cluster, outside)?;
        }
        Ok(done)
    }

    fn description(&self) -> Result<String, Halt> {
        if self.resources.is_empty() {
            return Err(Halt::failed("`resources` is empty"));
        }
        let describe = |resource: &Resource| match resource.validate() {
            Ok(()) => Ok(resource.description()),
            Err(fault) => Err(Halt::failed(format!("{resource}: {fault}"))),
        };
        let each: Result<Vec<_>, _> = self.resources.iter().map(describe).collect();
        Ok(each?.join("; "))
    }

    fn request_next_wave(
        &self,
        description: &str,
        cx: &Context<'_>,
        outside: &mut Writer<'_>,
    ) -> Outcome {
        let reader = &mut outside.reader;
        let cluster = reader.cluster(&self.cluster)?;
        let found = survey::survey(&self.resources, &cluster);
        let found = found.map_err(|halt| reader.unless_unwritten(halt))?;
        let check = |it: &Found<'_>| HealthCheck {
            cluster: self.cluster.clone(),
            server: cluster.server().to_owned(),
            kind: it.kind,
            namespace: it.target.namespace.clone(),
            name: it.target.name.clone(),
            revisions: Vec::from_iter(it.revision(&found, cx, reader.earlier_records())),
        };
        let checks: Vec<_> = found.iter().map(check).collect();
        let sent = reader.record().health_checks.clone();
        let (asked, unasked): (Vec<_>, Vec<_>) =
            (found.iter().zip(checks)).partition(|(_, it)| requests::sent(&sent, it).is_some());

        let wave = unasked.iter().map(|(it, _)| it.wave()).min();
        let before = asked.iter().filter(|(it, _)| Some(it.wave()) < wave);
        let name = requests::name(reader);
        all(before.map(|(it, check)| {
            match self.require_ready(check, &it.object, &name, reader) {
                Err(Halt::Errored(..)) if self.may_await_release(&it.object) => Ok(()),
                result => result,
            }
        }))?;

        let (now, later): (Vec<_>, Vec<_>) =
            (unasked.into_iter()).partition(|(it, _)| Some(it.wave()) == wave);
        let then = match now.first().filter(|_| !later.is_empty()) {
            Some((_, first)) => Err(not_yet(format!("{first} waits for Flux to reconcile it"))),
            None => {
                let names: Vec<_> = self.resources.iter().map(Resource::to_string).collect();
                Ok(Done::saying(format!("reconciled {}", names.join(", "))))
            }
        };
        let request = |(_, check)| Request {
            check,
            patch: Some(request_called(&name)),
        };
        let batch = Batch {
            changes: if sent.is_empty() {
                changes(&found)
            } else {
                Vec::new()
            },
            requests: now.into_iter().map(request).collect(),
            ..Batch::default()
        };
        requests::send(outside, cx.workspace, &cluster, description, batch, then)
    }

    /// A Kustomization that may have failed for a release's sake is asked again once all else is Ready.
    fn follow(&self, cluster: &Cluster, outside: &mut Writer<'_>) -> Result<(), Halt> {
        let reader = &mut outside.reader;
        let again = format!("{} again", requests::name(reader));
        let (mut results, mut doubted) = (Vec::new(), Vec::new());
        for check in reader.record().health_checks.clone() {
            let object = self.read(&check, cluster)?;
            if flux::latest_request(&object) == Some(&again) {
                results.push(self.require_ready(&check, &object, &again, reader));
                continue;
            }
            match self.require_ready(&check, &object, &requests::name(reader), reader) {
                Err(Halt::Errored(..)) if self.may_await_release(&object) => doubted.push(check),
                result => results.push(result),
            }
        }
        all(results)?;
        for check in &doubted {
            let ask = || cluster.merge(&target(cluster, check)?, &request_called(&again));
            outside.prepare(|| ask().map(drop).map_err(patiently))?;
        }
        doubted.first().map_or(Ok(()), |check| {
            Err(not_yet(format!(
                "{check} is asked again, now that the releases are Ready"
            )))
        })
    }

    /// A Kustomization that waits for what it applies fails for as long as a release of its does.
    fn may_await_release(&self, object: &Json) -> bool {
        let is_release = |it: &Resource| it.kind() == GitOpsKind::HelmRelease;
        flux::has_failed_health_check(object) && self.resources.iter().any(is_release)
    }

    fn read(&self, check: &HealthCheck, cluster: &Cluster) -> Result<Json, Halt> {
        let object = target(cluster, check).and_then(|target| cluster.get(&target));
        (object.map_err(patiently)?)
            .ok_or_else(|| Halt::outside(format!("{check} has been deleted")))
    }

    fn require_ready(
        &self,
        check: &HealthCheck,
        object: &Json,
        request: &str,
        outside: &Reader<'_>,
    ) -> Result<(), Halt> {
        let listed = self.resources.iter().find(|it| it.is(check));
        if listed.is_some_and(|it| !it.is_in_force(object)) {
            return Err(Halt::failed(format!(
                "{check} has been changed back, as Flux does to fields that are also set in git"
            )));
        }
        flux::require_handled(object, request)
            .and_then(|()| health::examine(check, object, &ancestry(outside.remotes())))
            .map_err(|ailment| halt_for(check, &ailment))
    }
}

fn request_called(name: &str) -> Json {
    json!({"metadata": {"annotations": {flux::REQUESTED_AT: name}}})
}

/// Sources come last, as Flux applies a new revision at once, with the variables that it finds.
fn changes(found: &[Found<'_>]) -> Vec<(Target, Json)> {
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|it| it.listed.is_some_and(Resource::is_source));
    let change = |it: &Found<'_>| {
        let metadata = json!({"resourceVersion": it.object["metadata"]["resourceVersion"]});
        let patch = json!({"metadata": metadata, "spec": it.listed?.spec()?});
        Some((it.target.clone(), patch))
    };
    found.into_iter().filter_map(change).collect()
}
