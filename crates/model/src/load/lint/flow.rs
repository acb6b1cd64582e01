//! Cycles among Stages, and Freight that can never get to one.

use std::collections::{HashMap, HashSet};

use crate::data::FieldPath;
use crate::load::kind::Kind;
use crate::load::loader::Loader;
use crate::order::Order;
use crate::{AvailabilityStrategy, FreightRequest, Project, Stage};

/// A Stage's name, and that of a Warehouse whose Freight it requests.
type Slot<'a> = (&'a str, &'a str);

pub(super) fn check(loader: &Loader<'_>, project: &Project) {
    let warn = |stage: &Stage, request: usize, message: String| {
        if let Some(source) = loader.find(Kind::Stage, project.name(), stage.name()) {
            let path = FieldPath::of("spec.requestedFreight").index(request);
            source.document.undefined(&path.key("sources"), message);
        }
    };

    let needs = project.upstream_positions();
    for cycle in Order::of(&needs).cycles(&needs) {
        let stages = || cycle.iter().map(|at| &project.stages[*at]);
        let names: Vec<_> = stages().rev().map(Stage::name).collect();
        let (stage, upstream) = (&project.stages[cycle[0]], &project.stages[cycle[1]]);
        let mut requests = stage.spec.requested_freight.iter();
        let request = requests.position(|it| it.sources.stages.contains(&upstream.metadata.name));
        let advice = "take one out of the `stages` of the next";
        let message = format!("the Stages form a cycle, {}; {advice}", names.join(" → "));
        warn(stage, request.unwrap_or_default(), message);
    }

    let supplied = supplied(project);
    for stage in project.stages.values() {
        let requests = &stage.spec.requested_freight;
        let is_dry = |stage: &str, origin: &str| !supplied.contains(&(stage, origin));
        let is_unreachable = requests
            .iter()
            .all(|it| is_dry(stage.name(), &it.origin.name));
        for (index, request) in requests.iter().enumerate() {
            let (name, origin) = (stage.name(), &request.origin.name);
            let dry = (request.sources.stages.iter())
                .filter(|it| project.stages.contains_key(it) && is_dry(it, origin))
                .map(|upstream| format!("`{upstream}`"));
            let dry = dry.collect::<Vec<_>>().join(" or ");
            if !is_dry(name, origin) || dry.is_empty() {
                continue;
            }
            let finding = match is_unreachable {
                true => format!("Stage `{name}` is unreachable"),
                false => format!("Freight from `{origin}` can never arrive in `{name}`"),
            };
            let cause = format!("nothing from `{origin}` gets to {dry}");
            let advice = "one Stage on the way needs `direct: true`";
            warn(stage, index, format!("{finding}, as {cause}; {advice}"));
        }
    }
}

/// The slots that Freight can get to. A Stage that is not in the files is taken to pass it on.
fn supplied(project: &Project) -> HashSet<Slot<'_>> {
    let mut lacks = HashMap::new();
    let mut downstream = HashMap::<_, Vec<_>>::new();
    let mut ready = Vec::new();
    for stage in project.stages.values() {
        for FreightRequest { origin, sources } in &stage.spec.requested_freight {
            let slot = (stage.name(), origin.name.as_str());
            let known = (sources.stages.iter()).filter(|name| project.stages.contains_key(name));
            let known: Vec<_> = known.map(|name| (name.as_str(), slot.1)).collect();
            let needed = match sources.availability_strategy {
                _ if sources.direct => 0,
                _ if sources.stages.is_empty() => 1,
                AvailabilityStrategy::All => known.len(),
                AvailabilityStrategy::OneOf => usize::from(known.len() == sources.stages.len()),
            };
            for upstream in known {
                downstream.entry(upstream).or_default().push(slot);
            }
            lacks.insert(slot, needed);
            ready.extend((needed == 0).then_some(slot));
        }
    }

    let mut supplied = HashSet::new();
    while let Some(slot) = ready.pop() {
        supplied.insert(slot);
        for next in downstream.remove(&slot).unwrap_or_default() {
            if let Some(needed) = lacks.get_mut(&next).filter(|needed| **needed > 0) {
                *needed -= 1;
                ready.extend((*needed == 0).then_some(next));
            }
        }
    }
    supplied
}
