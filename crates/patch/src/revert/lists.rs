//! Which items of three versions of a list are the same item.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use towpath_edit::Value;

use super::Versions;

/// Past this many comparisons, items that were changed and also moved are not looked for.
const MOST_COMPARISONS: usize = 10_000;

/// Calls `item` with the versions of each item and its index, and puts what it gives in order.
pub(super) fn revert<'a, T, Out>(
    lists: Versions<&'a [T]>,
    value: fn(&T) -> &Value,
    mut item: impl FnMut(Versions<Option<&'a T>>, usize) -> Option<Out>,
) -> Vec<Out> {
    let values = lists.map(|list| list.iter().map(value).collect::<Vec<_>>());
    let in_before = partners(&values.after, &values.before, true);
    let in_current = partners(&values.after, &values.current, false);

    // For each item of `before`, its place in `after` and in `current`.
    let mut later = vec![(None, None); lists.before.len()];
    let mut in_after = vec![None; lists.current.len()];
    for (at, (before, current)) in in_before.iter().zip(&in_current).enumerate() {
        before
            .iter()
            .for_each(|before| later[*before] = (Some(at), *current));
        current
            .iter()
            .for_each(|current| in_after[*current] = Some(at));
    }
    // What the change took out, someone may have put back.
    let added = (0..in_after.len()).filter(|at| in_after[*at].is_none());
    let mut added: HashMap<_, _> = added.map(|at| (label(values.current[at]), at)).collect();
    for (at, (_, current)) in later
        .iter_mut()
        .enumerate()
        .filter(|(_, it)| it.0.is_none())
    {
        *current = added.remove(&label(values.before[at]));
    }

    // An item that returns goes after the one that it followed, which is slot 0 for the first.
    let mut returning: Vec<Vec<Out>> = (0..=lists.current.len()).map(|_| Vec::new()).collect();
    let (mut earlier, mut slot) = (vec![None; lists.current.len()], 0);
    for (at, (after, current)) in later.into_iter().enumerate() {
        let (before, after) = (Some(&lists.before[at]), after.map(|at| &lists.after[at]));
        match current {
            Some(current) => (earlier[current], slot) = (before, current + 1),
            None => returning[slot].extend(item(
                Versions {
                    before,
                    after,
                    current: None,
                },
                at,
            )),
        }
    }
    let mut returning = returning.into_iter();
    let mut items = returning.next().unwrap_or_default();
    for (at, followers) in returning.enumerate() {
        let versions = Versions {
            before: earlier[at],
            after: in_after[at].map(|at| &lists.after[at]),
            current: Some(&lists.current[at]),
        };
        items.extend(item(versions, at).into_iter().chain(followers));
    }
    items
}

/// For each of `base`, its place in `other`. With `may_rename`, an item that has kept its place may
/// have another name.
fn partners(base: &[&Value], other: &[&Value], may_rename: bool) -> Vec<Option<usize>> {
    let (names, other_names) = (unique_labels(base), unique_labels(other));
    let mut partners = vec![None; base.len()];
    let mut is_taken = vec![false; other.len()];
    for (name, at) in &names {
        if let Some(partner) = other_names.get(name) {
            (partners[*at], is_taken[*partner]) = (Some(*partner), true);
        }
    }
    let left: Vec<_> = (0..base.len())
        .filter(|at| partners[*at].is_none())
        .collect();
    let right: Vec<_> = (0..other.len()).filter(|at| !is_taken[*at]).collect();

    let may_pair = |a: usize, b: usize| may_rename || name(base[a]) == name(other[b]);
    // How many of the items before it have a partner already.
    let rank = |rest: &[usize], at: usize| at - rest.partition_point(|it| *it < at);
    let is_in_place = |a: usize, b: usize| base[a] == other[b] || rank(&left, a) == rank(&right, b);
    let mut pair_up = |left: &[usize], right: &[usize]| {
        let is_one_for_one =
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_in_place(*a, *b));
        let mut free = right.to_vec();
        for (position, a) in left.iter().copied().enumerate() {
            let likeness = |b: &usize| shared_entries(base[a], other[*b]);
            let partner = if is_one_for_one {
                Some(right[position])
            } else if left.len() * right.len() <= MOST_COMPARISONS {
                let alike = free
                    .iter()
                    .rev()
                    .copied()
                    .filter(|b| likeness(b) > 0 && name(base[a]) == name(other[*b]));
                alike
                    .max_by_key(likeness)
                    .inspect(|taken| free.retain(|b| b != taken))
            } else {
                None
            };
            partners[a] = partner.filter(|b| may_pair(a, *b));
        }
    };
    // In a list that keeps its length, as one of weights or buckets does, an item is its position.
    if left == right {
        pair_up(&left, &right);
        return partners;
    }
    let labels = |places: &[usize], items: &[&Value]| -> Vec<_> {
        places.iter().map(|at| label(items[*at])).collect()
    };
    for run in capture_diff_slices(
        Algorithm::Myers,
        &labels(&left, base),
        &labels(&right, other),
    ) {
        if matches!(run, DiffOp::Equal { .. } | DiffOp::Replace { .. }) {
            pair_up(&left[run.old_range()], &right[run.new_range()]);
        }
    }
    partners
}

fn unique_labels(items: &[&Value]) -> HashMap<String, usize> {
    let mut places = HashMap::new();
    for (at, name) in items.iter().copied().map(label).enumerate() {
        places
            .entry(name)
            .and_modify(|place| *place = None)
            .or_insert(Some(at));
    }
    places
        .into_iter()
        .filter_map(|(name, at)| Some((name, at?)))
        .collect()
}

/// What a resource, or an item such as a container, is called.
pub(super) fn name(item: &Value) -> Option<String> {
    let Some(metadata) = field(item, "metadata") else {
        return ["name", "id", "key"]
            .iter()
            .find_map(|key| text(item, key))
            .map(str::to_owned);
    };
    let parts = [
        text(item, "kind"),
        text(metadata, "namespace"),
        Some(text(metadata, "name")?),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("/"))
}

/// Its name, or else all of it.
fn label(item: &Value) -> String {
    name(item).unwrap_or_else(|| format!("{item:?}"))
}

fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    match map {
        Value::Map(entries) => entries
            .iter()
            .rfind(|(it, _)| it == key)
            .map(|(_, value)| value),
        _ => None,
    }
}

fn text<'a>(map: &'a Value, key: &str) -> Option<&'a str> {
    match field(map, key)? {
        Value::String(text) | Value::Number(text) => Some(text),
        _ => None,
    }
}

fn shared_entries(a: &Value, b: &Value) -> usize {
    match a {
        Value::Map(entries) => entries
            .iter()
            .filter(|(key, it)| field(b, key) == Some(it))
            .count(),
        _ => 0,
    }
}
