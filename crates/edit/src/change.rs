//! What an edit did, in values and in bytes.
//!
//! Splices read as a script: take the changes in order, and each change's splices in order, and
//! every offset refers to the text as the splices before it left it. Running the script backwards
//! restores the original bytes.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Node, Path, Value};

/// What an edit does when its path matches nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Refuse,
    /// Add what is absent. For a deletion this is the same as `Skip`.
    Create,
    Skip,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Keys and indexes only: wildcards and selectors are resolved.
    pub path: Path,
    /// `None` for a value that was created.
    pub old: Option<Node>,
    /// `None` for a value that was deleted. Never holds a [`Value::Computed`].
    pub new: Option<Value>,
    pub splices: Vec<Splice>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    /// The byte offset in the whole text.
    pub at: usize,
    pub removed: String,
    pub inserted: String,
}

/// A splice that is planned against the text as it was before any other of its batch.
#[derive(Debug)]
pub(crate) struct Cut {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    /// Of several insertions at one offset, that of the deepest value goes first.
    pub(crate) depth: usize,
    /// Which change it belongs to.
    pub(crate) change: usize,
}

/// Makes all the cuts in one pass and gives each change its splices, with offsets moved by `shift`.
/// Returns `None` if two cuts overlap.
pub(crate) fn apply(
    text: &str,
    shift: usize,
    mut cuts: Vec<Cut>,
    changes: &mut [Change],
) -> Option<String> {
    cuts.sort_by_key(|cut| cut.change);
    let mut by_place: Vec<usize> = (0..cuts.len()).collect();
    by_place.sort_by_key(|&index| {
        let cut = &cuts[index];
        (cut.range.start, !cut.range.is_empty(), Reverse(cut.depth))
    });

    let added: usize = cuts.iter().map(|cut| cut.text.len()).sum();
    let mut result = String::with_capacity(text.len() + added);
    let mut ranks = vec![0; cuts.len()];
    let mut copied = 0;
    for (rank, &index) in by_place.iter().enumerate() {
        ranks[index] = rank;
        result.push_str(text.get(copied..cuts[index].range.start)?);
        result.push_str(&cuts[index].text);
        copied = cuts[index].range.end;
    }
    result.push_str(text.get(copied..)?);

    let mut growth = PrefixSums(vec![0; cuts.len()]);
    for (cut, rank) in cuts.into_iter().zip(ranks) {
        let at = (shift + cut.range.start).checked_add_signed(growth.before(rank))?;
        growth.add(rank, cut.text.len().checked_signed_diff(cut.range.len())?);
        let removed = text.get(cut.range)?.to_owned();
        changes.get_mut(cut.change)?.splices.push(Splice {
            at,
            removed,
            inserted: cut.text,
        });
    }
    Some(result)
}

/// Where `offset` lay before `changes` were made.
pub(crate) fn offset_before(changes: &[Change], offset: usize) -> usize {
    let splices = changes.iter().flat_map(|change| &change.splices);
    splices.rev().fold(offset, |offset, splice| {
        match offset.checked_sub(splice.at + splice.inserted.len()) {
            Some(past) => splice.at + splice.removed.len() + past,
            None => offset.min(splice.at),
        }
    })
}

/// A Fenwick tree, so that placing n splices takes n log n steps in any order.
struct PrefixSums(Vec<isize>);

impl PrefixSums {
    fn add(&mut self, mut index: usize, amount: isize) {
        while let Some(sum) = self.0.get_mut(index) {
            *sum += amount;
            index |= index + 1;
        }
    }

    fn before(&self, mut end: usize) -> isize {
        let mut total = 0;
        while end > 0 {
            total += self.0[end - 1];
            end &= end - 1;
        }
        total
    }
}
