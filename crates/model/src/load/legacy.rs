//! Rewrites what earlier Kargo releases accepted into today's spelling.

use indexmap::IndexMap;

use super::kind::Kind;
use super::legacy_steps;
use crate::data::{Data, FieldPath};

pub(super) type Map = IndexMap<String, Data>;

/// Each older key, with the one that can take its place.
pub(super) const SUCCESSORS: [(&str, &str); 12] = [
    ("stage", "stageSelector"),
    ("semverConstraint", "constraint"),
    ("allowTags", "allowTagsRegexes"),
    ("ignoreTags", "ignoreTagsRegexes"),
    ("fromFreight", "commit"),
    ("messageFromSteps", "message"),
    ("desiredCommitFromStep", "desiredRevision"),
    ("prNumberFromStep", "prNumber"),
    ("sourceBranchFromStep", "sourceBranch"),
    ("useDigest", "digest"),
    ("fromOrigin", "tag"),
    ("images", "updates"),
];

pub(super) fn convert(kind: Kind, data: &mut Data) {
    match kind {
        Kind::Project | Kind::ProjectConfig => {
            each(data, "spec.promotionPolicies.*", &mut |policy, _| {
                if let Some(stage) = take(policy, "stage") {
                    policy
                        .entry("stageSelector".to_owned())
                        .or_insert(map([("name", stage)]));
                }
            });
        }
        Kind::Warehouse => {
            each(data, "spec.subscriptions.*.git", &mut |git, _| {
                tag_filters(git)
            });
            each(data, "spec.subscriptions.*.image", &mut |image, _| {
                tag_filters(image);
                if let Some(old) = take(image, "semverConstraint") {
                    let constraint = take(image, "constraint").unwrap_or(old);
                    image.insert("constraint".to_owned(), constraint);
                }
            });
        }
        Kind::Stage => steps_in(data, "spec.promotionTemplate.spec", false),
        Kind::PromotionTask | Kind::ClusterPromotionTask => steps_in(data, "spec", true),
        _ => {}
    }
}

fn steps_in(data: &mut Data, recipe: &str, in_task: bool) {
    each(data, recipe, &mut |recipe, _| {
        if let Some(steps) = recipe.get_mut("steps") {
            legacy_steps::convert(steps, in_task);
        }
    });
}

fn tag_filters(subscription: &mut Map) {
    if let Some(regex) = take(subscription, "allowTags") {
        append(subscription, "allowTagsRegexes", regex);
    }
    // Anything but a list of tags stays, to be reported rather than dropped.
    if matches!(
        subscription.get("ignoreTags"),
        Some(Data::List(_) | Data::Null)
    ) {
        for tag in take(subscription, "ignoreTags").unwrap_or_default().items() {
            let exact = tag
                .text()
                .map(|tag| Data::String(format!("^{}$", regex::escape(tag))));
            append(
                subscription,
                "ignoreTagsRegexes",
                exact.unwrap_or(tag.clone()),
            );
        }
    }
}

/// Visits each map at a dotted path, where `*` stands for every item of a list.
pub(super) fn each(data: &mut Data, path: &str, visit: &mut dyn FnMut(&mut Map, &FieldPath)) {
    fn walk(
        data: &mut Data,
        rest: &str,
        at: &FieldPath,
        visit: &mut dyn FnMut(&mut Map, &FieldPath),
    ) {
        let (key, rest) = rest.split_once('.').unwrap_or((rest, ""));
        match (key, data) {
            ("", Data::Map(map)) => visit(map, at),
            ("*", Data::List(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    walk(item, rest, &at.index(index), visit);
                }
            }
            (key, Data::Map(map)) => {
                if let Some(child) = map.get_mut(key) {
                    walk(child, rest, &at.key(key), visit);
                }
            }
            _ => {}
        }
    }
    walk(data, path, &FieldPath::default(), visit);
}

/// Removes a field, and returns it unless it was null or empty text.
pub(super) fn take(map: &mut Map, key: &str) -> Option<Data> {
    map.shift_remove(key)
        .filter(|value| *value != Data::Null && value.text() != Some(""))
}

pub(super) fn append(map: &mut Map, key: &str, item: Data) {
    match map.entry(key.to_owned()).or_default() {
        Data::List(items) => items.push(item),
        absent @ Data::Null => *absent = Data::List(vec![item]),
        _ => {}
    }
}

pub(super) fn map<const N: usize>(entries: [(&str, Data); N]) -> Data {
    Data::Map(
        entries
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    )
}
