//! Orders things so that each comes after those that it needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Positions in a list of things.
pub(crate) struct Order {
    /// As close to the given order as the needs allow.
    pub(crate) sorted: Vec<usize>,
    /// Those in a cycle, or behind one.
    pub(crate) stuck: Vec<usize>,
}

impl Order {
    /// `needs[thing]` lists the things that must come before it.
    pub(crate) fn of(needs: &[Vec<usize>]) -> Self {
        let mut needed_by = vec![Vec::new(); needs.len()];
        for (thing, needs) in needs.iter().enumerate() {
            needs.iter().for_each(|need| needed_by[*need].push(thing));
        }
        let mut lacks: Vec<_> = needs.iter().map(Vec::len).collect();
        let things = || 0..needs.len();
        let mut ready: BinaryHeap<_> = things().filter(|it| lacks[*it] == 0).map(Reverse).collect();
        let mut sorted = Vec::new();
        while let Some(Reverse(thing)) = ready.pop() {
            sorted.push(thing);
            for next in &needed_by[thing] {
                lacks[*next] -= 1;
                ready.extend((lacks[*next] == 0).then_some(Reverse(*next)));
            }
        }
        let stuck = things().filter(|it| lacks[*it] > 0).collect();
        Self { sorted, stuck }
    }

    /// Cycles among the stuck things, none sharing a thing. In each, a thing needs the next, and
    /// the first comes again at the end.
    pub(crate) fn cycles(&self, needs: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut is_seen = vec![false; needs.len()];
        let mut cycles = Vec::new();
        for start in &self.stuck {
            let (mut trail, mut next) = (Vec::new(), Some(*start));
            while let Some(thing) = next.filter(|thing| !is_seen[*thing]) {
                is_seen[thing] = true;
                trail.push(thing);
                let is_stuck = |need: &usize| self.stuck.binary_search(need).is_ok();
                next = needs[thing].iter().copied().find(is_stuck);
            }
            if let Some(first) = trail.iter().position(|thing| Some(*thing) == next) {
                cycles.push([&trail[first..], &trail[first..=first]].concat());
            }
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn things_keep_their_order_where_they_can_and_cycles_are_told_from_what_follows_them() {
        let needs = [
            vec![2],
            vec![],
            vec![],
            vec![4],
            vec![5, 1],
            vec![4],
            vec![6],
        ];
        let order = Order::of(&needs);
        assert_eq!(order.sorted, [1, 2, 0]);
        assert_eq!(order.stuck, [3, 4, 5, 6]);
        assert_eq!(order.cycles(&needs), [vec![4, 5, 4], vec![6, 6]]);
    }
}
