//! Says why a path matched nothing, and what it may have meant.

use std::collections::BTreeSet;

use super::{Gap, Id, Resolution, Shape, Tree};
use crate::error::Cause;
use crate::path::{Condition, Segment};
use crate::{Error, Path};

const SUGGESTIONS: usize = 3;
/// Comparing two names takes the product of their lengths, so only their starts are compared.
const COMPARED_BYTES: usize = 100;

impl Resolution {
    /// The error for a path that matched nothing, told from where it got furthest.
    pub(crate) fn missing(&self, tree: &impl Tree, path: &Path) -> Error {
        match self.gaps.iter().rev().max_by_key(|gap| gap.segment) {
            Some(gap) => Cause::Missing {
                path: path.clone(),
                reason: gap.reason(tree, path),
            }
            .at(tree.offset(gap.id)),
            None => Cause::Missing {
                path: path.clone(),
                reason: "the document is empty".to_owned(),
            }
            .into(),
        }
    }
}

impl Gap {
    pub(super) fn reason(&self, tree: &impl Tree, path: &Path) -> String {
        let place = if self.path.segments.is_empty() {
            "the document".to_owned()
        } else {
            format!("`{}`", self.path)
        };
        let segment = &path.segments[self.segment];
        let wanted = match segment {
            Segment::Key(key) => format!("key `{key}`"),
            Segment::Each | Segment::Descend => "items".to_owned(),
            _ => format!("item `{segment}`"),
        };
        match (tree.shape(self.id), segment) {
            (Shape::List(_) | Shape::Map(_), Segment::Descend) => {
                let mut keys = BTreeSet::new();
                collect_keys(tree, self.id, &mut keys);
                let key = path.segments[self.segment..]
                    .iter()
                    .find_map(Segment::as_key);
                let hint = match key.filter(|key| !keys.contains(key.as_str())) {
                    Some(key) => nearest("keys", &key, keys),
                    None => String::new(),
                };
                format!("{place} has no such value at any depth{hint}")
            }
            (Shape::Null | Shape::List([]), _) => {
                format!("{place} is empty, so it has no {wanted}")
            }
            (Shape::Text(_) | Shape::Typed(_), _) => {
                format!("{place} is a single value, so it has no {wanted}")
            }
            (Shape::List(_), Segment::Key(_)) => {
                format!("{place} is a list, so it has no {wanted}")
            }
            (Shape::List(items), Segment::Select(conditions)) => {
                format!(
                    "{place} has no {wanted}{}",
                    nearest_items(tree, items, conditions)
                )
            }
            (Shape::List(items), _) => format!(
                "{place} has no {wanted}; its last is `[{}]`",
                items.len() - 1
            ),
            (Shape::Map(members), _) => match segment.as_key() {
                _ if members.is_empty() => format!("{place} is empty, so it has no {wanted}"),
                Some(key) if *segment != Segment::Append => {
                    let keys = members.iter().map(|member| member.key).collect();
                    format!("{place} has no key `{key}`{}", nearest("keys", &key, keys))
                }
                _ => format!("{place} is a map, so it has no {wanted}"),
            },
        }
    }
}

fn collect_keys<'a>(tree: &'a impl Tree, id: Id, keys: &mut BTreeSet<&'a str>) {
    match tree.shape(id) {
        Shape::List(items) => items
            .iter()
            .for_each(|&item| collect_keys(tree, item, keys)),
        Shape::Map(members) => {
            for member in members {
                keys.insert(member.key);
                collect_keys(tree, member.value, keys);
            }
        }
        _ => {}
    }
}

/// Suggests values for the first condition that no item meets.
fn nearest_items(tree: &impl Tree, items: &[Id], conditions: &[Condition]) -> String {
    let compared = |item: Id, condition: &Condition| match (&condition.key, tree.shape(item)) {
        (None, shape) => shape.scalar(),
        (Some(key), Shape::Map(members)) => tree
            .shape(members.iter().find(|member| member.key == key)?.value)
            .scalar(),
        _ => None,
    };
    let hint = conditions.iter().find_map(|condition| {
        let values: BTreeSet<_> = items
            .iter()
            .filter_map(|&item| compared(item, condition))
            .collect();
        (!values.contains(condition.value.as_str()))
            .then(|| nearest("values", &condition.value, values))
    });
    hint.unwrap_or_default()
}

fn nearest(what: &str, wanted: &str, names: BTreeSet<&str>) -> String {
    let start = |name: &str| name[..name.floor_char_boundary(COMPARED_BYTES)].to_lowercase();
    let wanted = start(wanted);
    let mut scored: Vec<_> = names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&wanted, &start(name)), name))
        .collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let best: Vec<_> = scored
        .iter()
        .take(SUGGESTIONS)
        .map(|(_, name)| format!("`{name}`"))
        .collect();
    if best.is_empty() {
        String::new()
    } else {
        format!("; nearest {what}: {}", best.join(", "))
    }
}
