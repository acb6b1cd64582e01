//! Which items of two versions of a list are the same item. Each way of telling is tried on the
//! items that the surer ones have left.

use std::collections::{BTreeMap, HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};
use towpath_edit::Value;

use super::identity::{label, marks, name};

/// For each item as the change left it, its place in the list before and in the current one.
pub(super) fn partners(
    before: &[&Value],
    after: &[&Value],
    current: &[&Value],
) -> [Vec<Option<usize>>; 2] {
    let mut earlier = Pairing::by_name(after, before);
    // A change that keeps the length, as one of weights or buckets does, sets items where they are.
    if earlier.unpaired().0 != earlier.unpaired().1 {
        earlier.by_marks(|at| marks(after[at]));
    }
    earlier.by_position(true);

    let mut later = Pairing::by_name(after, current);
    // What the change wrote says nothing of which item it is: a neighbour may have got the same.
    later.by_marks(|at| {
        let mut marks = marks(after[at]);
        if let Some(old) = earlier.partners[at] {
            let old: HashSet<_> = super::identity::marks(before[old]).into_iter().collect();
            marks.retain(|mark| old.contains(mark));
        }
        marks
    });
    later.by_position(false);
    [earlier.partners, later.partners]
}

struct Pairing<'a> {
    base: &'a [&'a Value],
    other: &'a [&'a Value],
    /// For each of `base`, its place in `other`.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    fn by_name(base: &'a [&'a Value], other: &'a [&'a Value]) -> Self {
        let mut pairing = Self {
            base,
            other,
            partners: vec![None; base.len()],
            is_taken: vec![false; other.len()],
        };
        let names = |items: &[&Value]| {
            sole_owners((0..items.len()).filter_map(|at| Some((name(items[at])?, at))))
        };
        let other_names = names(other);
        for (name, at) in names(base) {
            other_names
                .get(&name)
                .into_iter()
                .for_each(|partner| pairing.pair(at, *partner));
        }
        pairing
    }

    /// Pairs items that share the most values which no other item has. A tie goes to the nearest.
    fn by_marks(&mut self, marks_of: impl Fn(usize) -> Vec<String>) {
        let (left, right) = self.unpaired();
        let owned = |at: usize, marks: Vec<String>| marks.into_iter().map(move |mark| (mark, at));
        let ours = sole_owners(left.iter().flat_map(|at| owned(*at, marks(self.base[*at]))));
        let theirs = sole_owners(
            right
                .iter()
                .flat_map(|at| owned(*at, marks(self.other[*at]))),
        );
        let mut votes = BTreeMap::<_, usize>::new();
        for at in left {
            let marks = marks_of(at)
                .into_iter()
                .filter(|mark| ours.contains_key(mark));
            for partner in marks.filter_map(|mark| theirs.get(&mark).copied()) {
                *votes.entry((at, partner)).or_default() += 1;
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_by_key(|((a, b), count)| (std::cmp::Reverse(*count), a.abs_diff(*b)));
        for ((a, b), _) in votes {
            if name(self.base[a]) == name(self.other[b]) {
                self.pair(a, b);
            }
        }
    }

    /// With `may_rename`, an item that has kept its place may have another name.
    fn by_position(&mut self, may_rename: bool) {
        let (left, right) = self.unpaired();
        let labels = |places: &[usize], items: &[&Value]| -> Vec<_> {
            places.iter().map(|at| label(items[*at])).collect()
        };
        let runs = if left == right {
            vec![(0..left.len(), 0..right.len())]
        } else {
            let runs = capture_diff_slices(
                Algorithm::Myers,
                &labels(&left, self.base),
                &labels(&right, self.other),
            );
            runs.iter()
                .map(|run: &DiffOp| (run.old_range(), run.new_range()))
                .collect()
        };
        for (ours, theirs) in runs
            .into_iter()
            .filter(|(ours, theirs)| ours.len() == theirs.len())
        {
            for (i, j) in ours.zip(theirs) {
                let (a, b) = (left[i], right[j]);
                // As many paired items stand before the one as before the other.
                let is_in_place =
                    a - i == b - j && (may_rename || name(self.base[a]) == name(self.other[b]));
                if is_in_place || self.base[a] == self.other[b] {
                    self.pair(a, b);
                }
            }
        }
    }

    fn pair(&mut self, a: usize, b: usize) {
        if self.partners[a].is_none() && !self.is_taken[b] {
            (self.partners[a], self.is_taken[b]) = (Some(b), true);
        }
    }

    fn unpaired(&self) -> (Vec<usize>, Vec<usize>) {
        let left = (0..self.base.len()).filter(|at| self.partners[*at].is_none());
        let right = (0..self.other.len()).filter(|at| !self.is_taken[*at]);
        (left.collect(), right.collect())
    }
}

/// The texts that only one item has, and that item.
fn sole_owners(texts: impl Iterator<Item = (String, usize)>) -> HashMap<String, usize> {
    let mut owners = HashMap::new();
    for (text, at) in texts {
        let owner = owners.entry(text).or_insert(Some(at));
        owner.take_if(|first| *first != at);
    }
    let sole = owners
        .into_iter()
        .filter_map(|(text, at)| Some((text, at?)));
    sole.collect()
}
