use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::ClusterChoice;
use towpath_model::decide::health::{Symptom, argocd};

use super::selector::LabelSelector;
use super::{App, Choice, as_output, names, require_some};
use crate::builtin::gitops::{all, halt_for, not_yet, paced};
use crate::context::Context;
use crate::foresight::Outlook;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;

/// Waits until Argo CD Applications are healthy, synced and idle. It changes nothing, and has no say
/// in the Stage's health. See [Argo CD](reference/argocd.md).
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ArgoCdWait {
    /// They need not authorize the Stage.
    apps: Vec<AppWait>,
    /// The cluster that Argo CD runs in.
    #[serde(default)]
    cluster: ClusterChoice,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AppWait {
    /// The Application's.
    name: Option<String>,
    /// `argocd` by default.
    namespace: Option<String>,
    /// Instead of `name`: all that it matches.
    selector: Option<LabelSelector>,
    /// `health`, `sync` and `operation` by default. Of `health`, `suspended` and `degraded`, one is enough.
    #[serde(default)]
    wait_for: Vec<Condition>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Condition {
    Health,
    Sync,
    Operation,
    Suspended,
    Degraded,
}

impl Condition {
    fn health(self) -> Option<&'static str> {
        match self {
            Self::Health => Some("Healthy"),
            Self::Suspended => Some("Suspended"),
            Self::Degraded => Some("Degraded"),
            Self::Sync | Self::Operation => None,
        }
    }
}

pub(crate) fn vet(config: ArgoCdWait) -> Result<(), Halt> {
    require_some(&config.apps)?;
    config.apps.iter().try_for_each(|it| it.choice().map(drop))
}

pub(crate) fn foresee(config: ArgoCdWait, outlook: &Outlook<'_>) -> Result<(), Halt> {
    config
        .apps
        .iter()
        .try_for_each(|wait| match outlook.is_final {
            true => wait.choice()?.find(outlook.cluster).map(drop),
            false => wait.choice()?.require_right(outlook.cluster, "get"),
        })
}

pub(crate) fn run(config: ArgoCdWait, _: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    require_some(&config.apps)?;
    if let Some(done) = outside.recall() {
        return Ok(done);
    }
    outside.require_earlier_writes()?;
    paced(look(&config, outside), outside)
}

fn look(config: &ArgoCdWait, outside: &mut Reader<'_>) -> Outcome {
    let cluster = outside.cluster(&config.cluster)?;
    let (mut apps, mut results) = (Vec::new(), Vec::new());
    for wait in &config.apps {
        for app in wait.choice()?.find(&cluster)? {
            let key = (outside.step, app.target.clone());
            if !matches!(argocd::health(&app.object), "Degraded" | "Unknown" | "") {
                outside.memory.seen_well.insert(key.clone());
            }
            results.push(wait.judge(&app, outside.memory.seen_well.contains(&key)));
            apps.push(app);
        }
    }
    all(results)?;
    let done = Done::saying(format!("waited for {}", names(apps.iter())));
    Ok(outside.keep(done.output("apps", as_output(apps.iter()))))
}

impl AppWait {
    fn choice(&self) -> Result<Choice<'_>, Halt> {
        let (name, namespace) = (self.name.as_deref(), self.namespace.as_deref());
        Choice::new(name, namespace, self.selector.as_ref())
    }

    /// One that was Degraded from the start may be about to be repaired. One that `was_well` is not.
    fn judge(&self, App { target, object }: &App, was_well: bool) -> Result<(), Halt> {
        let conditions = match &self.wait_for[..] {
            [] => &[Condition::Health, Condition::Sync, Condition::Operation],
            listed => listed,
        };
        let accepted: Vec<_> = conditions.iter().filter_map(|it| it.health()).collect();
        if conditions.contains(&Condition::Operation) {
            argocd::require_idle(object).map_err(|it| halt_for(target, &it))?;
        }
        if conditions.iter().any(|it| *it != Condition::Operation) {
            argocd::require_fresh(object).map_err(|it| halt_for(target, &it))?;
        }
        argocd::require_no_error(object)
            .map_err(|it| halt_for(target, &Symptom::Stalled.saying(it.message)))?;
        match argocd::health(object) {
            health if accepted.is_empty() || accepted.contains(&health) => {}
            "Degraded" if was_well && conditions.contains(&Condition::Health) => {
                return Err(Halt::failed(format!("{target} has become Degraded")));
            }
            "" => return Err(not_yet(format!("{target} has no health yet"))),
            health => return Err(not_yet(format!("{target} is {health}"))),
        }
        if conditions.contains(&Condition::Sync) && !argocd::is_synced(object) {
            return Err(not_yet(format!("{target} is not Synced")));
        }
        Ok(())
    }
}
