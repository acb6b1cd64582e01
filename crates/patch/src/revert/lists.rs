//! Undoing a change to a list, item by item.

use std::collections::HashMap;

use towpath_edit::Value;

use super::identity::label;
use super::{Versions, pairing};

/// Calls `item` with the versions of each item and its index, and puts what it gives in order.
pub(super) fn revert<'a, T, Out>(
    lists: Versions<&'a [T]>,
    value: fn(&T) -> &Value,
    mut item: impl FnMut(Versions<Option<&'a T>>, usize) -> Option<Out>,
) -> Vec<Out> {
    let values = lists.map(|list| list.iter().map(value).collect::<Vec<_>>());
    let [in_before, in_current] = pairing::partners(&values.before, &values.after, &values.current);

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

    // Items that the change put in another order go back into each other's places.
    let mut order: Vec<_> = (0..lists.current.len()).collect();
    if !in_before.iter().flatten().is_sorted() {
        let as_before: Vec<_> = later.iter().filter_map(|(_, current)| *current).collect();
        let mut places = as_before.clone();
        places.sort_unstable();
        places
            .into_iter()
            .zip(as_before)
            .for_each(|(place, at)| order[place] = at);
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
    let mut items = std::mem::take(&mut returning[0]);
    for at in order {
        let versions = Versions {
            before: earlier[at],
            after: in_after[at].map(|at| &lists.after[at]),
            current: Some(&lists.current[at]),
        };
        items.extend(item(versions, at));
        items.append(&mut returning[at + 1]);
    }
    items
}
