//! Which Warehouses' Freight each generated Stage gets, and by way of which Stages.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::drafts::{Draft, Upstream};
use super::tree::{At, Tree};
use super::{Fault, Planned};
use crate::order::Order;
use crate::{Project, did_you_mean};

/// By Warehouse: the Stages that its Freight must all have passed, if any.
pub(super) type Origins = IndexMap<String, IndexMap<String, At>>;

/// For each of a project's drafts. `from` may cross Pipelines, so they are taken together.
pub(super) fn origins(planned: &[Planned<'_>], project: &Project) -> Vec<Result<Origins, Fault>> {
    let drafts = || planned.iter().map(|planned| &planned.draft);
    // Of two with one name, the first is loaded.
    let names = drafts().map(|draft| &draft.name).enumerate().rev();
    let positions: HashMap<_, _> = names.map(|(at, name)| (name, at)).collect();
    let generated_upstream = |draft: &Draft| {
        let position = |(upstream, _): &(Upstream, At)| match upstream {
            Upstream::Stage(name) => positions.get(name).copied(),
            Upstream::OwnWarehouse => None,
        };
        draft.upstream.iter().filter_map(position).collect()
    };
    let needs: Vec<_> = drafts().map(generated_upstream).collect();
    let order = Order::of(&needs);

    let mut all: Vec<Result<Origins, _>> = drafts().map(|_| Ok(Origins::new())).collect();
    for at in order.sorted.iter().copied() {
        let carried_by = |stage: &String| match positions.get(stage) {
            Some(at) => Some(Vec::from_iter(all[*at].iter().flat_map(Origins::keys))),
            None => (project.stages.get(stage)).map(|stage| {
                let requests = stage.spec.requested_freight.iter();
                requests.map(|request| &request.origin.name).collect()
            }),
        };
        all[at] = of_draft(&planned[at], project, carried_by, || {
            let siblings = planned.iter().filter(|it| it.source == planned[at].source);
            let short_names = siblings.flat_map(|it| [&it.draft.entry.name, &it.draft.short_name]);
            let names = drafts().map(|it| &it.name).chain(project.stages.keys());
            short_names.chain(names).collect()
        });
    }
    for cycle in order.cycles(&needs) {
        let names: Vec<_> = (cycle.iter().rev())
            .map(|at| planned[*at].draft.name.as_str())
            .collect();
        let message = format!("the Stages form a cycle: {}", names.join(" → "));
        let entry = &planned[cycle[0]].draft.entry;
        all[cycle[0]] = Err(Fault::new(entry.node.place_of("from"), message));
    }
    all
}

fn of_draft<'a>(
    planned: &Planned<'_>,
    project: &Project,
    carried_by: impl Fn(&String) -> Option<Vec<&'a String>>,
    known_names: impl Fn() -> Vec<&'a String>,
) -> Result<Origins, Fault> {
    let (draft, own) = (&planned.draft, &planned.pipeline.name);
    let mut origins = Origins::new();
    let raw = draft.entry.node.field("spec");
    if let Some(requests) = raw.and_then(|spec| spec.field("requestedFreight")) {
        let requests = requests.items().iter();
        let names = requests.filter_map(|it| it.field("origin")?.field("name")?.as_str());
        origins.extend(names.map(|name| (name.to_owned(), IndexMap::new())));
        return Ok(origins);
    }
    for (upstream, at) in &draft.upstream {
        let Upstream::Stage(name) = upstream else {
            if !planned.has_warehouse && planned.is_whole {
                let message =
                    "with no `subscriptions`, this stage needs a Stage to take Freight `from`";
                return Err(Fault::new(*at, message));
            }
            origins.entry(own.clone()).or_default();
            continue;
        };
        let carried = match carried_by(name) {
            Some(carried) => carried,
            None if project.warehouses.contains_key(name) => {
                origins.entry(name.clone()).or_default();
                continue;
            }
            // It may be in files that were not given. Nothing gets past it, whatever is guessed.
            None => {
                let known = known_names().into_iter().map(String::as_str);
                let hint = did_you_mean(name, known.chain(["warehouse"]));
                if planned.is_whole {
                    let message = format!("these files define no Stage `{name}`{hint}");
                    planned.document.undefined(at.0, message);
                }
                vec![own]
            }
        };
        for origin in carried {
            let stages = origins.entry(origin.clone()).or_default();
            stages.insert(name.clone(), *at);
        }
    }
    Ok(origins)
}
