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
}
