//! What a Stage should take next, and whether it takes it unasked.

use super::{Blocker, Snapshot, availability, fingerprint, recipe};
use crate::{Freight, FreightRequest, Project, SelectionPolicy, Stage};

/// The outlook for one of a Stage's Freight requests.
#[derive(Debug, PartialEq)]
pub enum Next<'a> {
    /// The Stage runs the best that it can get, and nothing newer is on its way.
    Nothing,
    /// The newest Freight may not enter, and nothing else is worth promoting.
    Blocked(&'a Freight, Blocker),
    /// Waits for a person, as no policy promotes here.
    Ready(&'a Freight),
    /// Someone chose other Freight, which automation must not undo.
    Held(&'a Freight),
    /// The named promotion of it failed in a way that would only repeat.
    Failed(&'a Freight, &'a str),
    Due(&'a Freight),
}

pub fn auto_promotes(project: &Project, stage: &Stage) -> bool {
    (project.config.promotion_policies.iter())
        .find(|policy| policy.stage_selector.matches(&stage.metadata))
        .is_some_and(|policy| policy.auto_promotion_enabled)
}

/// Freight that would get to the Stage if nothing blocked it, the newest first.
pub fn offered<'a>(
    snapshot: &'a Snapshot<'_>,
    request: &'a FreightRequest,
) -> impl Iterator<Item = &'a Freight> {
    // Assembled Freight flows on only from a Stage that someone promoted it to.
    snapshot
        .freight_from(&request.origin.name)
        .filter(|freight| {
            let upstream = request
                .sources
                .stages
                .iter()
                .any(|name| freight.status.verified_in.contains_key(name));
            let passed_on = !request.sources.direct && !freight.status.verified_in.is_empty();
            !freight.spec.assembled || upstream || passed_on
        })
}

/// The available Freight that the request's selection policy prefers.
pub fn candidate<'a>(
    snapshot: &'a Snapshot<'_>,
    stage: &Stage,
    request: &'a FreightRequest,
) -> Option<&'a Freight> {
    let is_available = |freight: &&Freight| availability(snapshot, stage, freight).is_ok();
    match request.sources.auto_promotion_options.selection_policy {
        SelectionPolicy::NewestFreight => offered(snapshot, request).find(is_available),
        SelectionPolicy::MatchUpstream => {
            let upstream = request.sources.stages.first()?;
            snapshot
                .current_freight(upstream, &request.origin.name)
                .filter(is_available)
        }
    }
}

pub fn next<'a>(
    snapshot: &'a Snapshot<'_>,
    stage: &Stage,
    request: &'a FreightRequest,
) -> Next<'a> {
    let warehouse = &request.origin.name;
    let current = snapshot.current_freight(stage.name(), warehouse);
    let is_newer = |freight: &&Freight| current.is_none_or(|now| freight.recency() > now.recency());
    let is_a_change =
        |freight: &&Freight| match request.sources.auto_promotion_options.selection_policy {
            SelectionPolicy::NewestFreight => is_newer(freight),
            SelectionPolicy::MatchUpstream => current != Some(freight),
        };

    let Some(freight) = candidate(snapshot, stage, request).filter(is_a_change) else {
        let newest = offered(snapshot, request).next().filter(is_newer);
        return match newest.map(|freight| (freight, availability(snapshot, stage, freight))) {
            Some((freight, Err(blocker))) => Next::Blocked(freight, blocker),
            _ => Next::Nothing,
        };
    };
    if stage.spec.passes_through() || !auto_promotes(snapshot.project, stage) {
        return Next::Ready(freight);
    }
    let Some(status) = snapshot.status(stage.name()) else {
        return Next::Due(freight);
    };
    if status.auto_promotion_holds.contains_key(warehouse) {
        return Next::Held(freight);
    }
    let repeats = status.failures.get(warehouse).filter(|failure| {
        failure.freight == freight.name()
            && recipe(stage, snapshot.project, snapshot.manifests)
                .is_ok_and(|recipe| fingerprint(&recipe) == failure.recipe_fingerprint)
    });
    match repeats {
        Some(failure) => Next::Failed(freight, &failure.promotion),
        None => Next::Due(freight),
    }
}

/// Whether promoting `freight` by hand must hold auto-promotion, which would otherwise undo it.
pub fn would_hold(snapshot: &Snapshot<'_>, stage: &Stage, freight: &Freight) -> bool {
    let Some(request) = stage.spec.request_for(freight.warehouse()) else {
        return false;
    };
    let undoes = |preferred: &Freight| match request.sources.auto_promotion_options.selection_policy
    {
        SelectionPolicy::NewestFreight => preferred.recency() > freight.recency(),
        SelectionPolicy::MatchUpstream => preferred.name() != freight.name(),
    };
    auto_promotes(snapshot.project, stage)
        && candidate(snapshot, stage, request).is_some_and(undoes)
}

/// What a promotion takes when no Freight is named: the newest available, preferring a request
/// with something new to take. It never goes back behind what the Stage runs.
///
/// The error is the newest Freight that is blocked, if there is any.
pub fn default_choice<'a>(
    snapshot: &'a Snapshot<'_>,
    stage: &Stage,
    requests: &[&'a FreightRequest],
) -> Result<&'a Freight, Option<(&'a Freight, Blocker)>> {
    let (mut new, mut again, mut blocked) = (Vec::new(), Vec::new(), None);
    for request in requests {
        match next(snapshot, stage, request) {
            Next::Ready(freight)
            | Next::Held(freight)
            | Next::Failed(freight, _)
            | Next::Due(freight) => {
                new.push(freight);
            }
            Next::Blocked(freight, blocker) => blocked = blocked.or(Some((freight, blocker))),
            Next::Nothing => {
                again.extend(snapshot.current_freight(stage.name(), &request.origin.name))
            }
        }
    }
    let newest =
        |freight: Vec<&'a Freight>| freight.into_iter().max_by_key(|freight| freight.recency());
    match (newest(new), blocked) {
        (Some(freight), _) => Ok(freight),
        // Running the current Freight again would look like having promoted the blocked one.
        (None, Some(blocked)) => Err(Some(blocked)),
        (None, None) => newest(again).ok_or(None),
    }
}
