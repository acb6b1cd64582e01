//! A file's text, document by document. Only the documents that have been edited are copies.

use std::collections::BTreeMap;
use std::ops::Range;

/// Each one moves the rest of the text, so more are cheaper to join anew.
const MOST_SPLICED_IN_PLACE: usize = 8;

pub(super) struct Pieces {
    original: String,
    /// Never empty. Together they are all of `original`.
    ranges: Vec<Range<usize>>,
    edited: BTreeMap<usize, String>,
}

impl Pieces {
    pub(super) fn new(original: String, ranges: Vec<Range<usize>>) -> Self {
        Self {
            original,
            ranges,
            edited: BTreeMap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<&str> {
        match self.edited.get(&index) {
            Some(text) => Some(text),
            None => self.original.get(self.ranges.get(index)?.clone()),
        }
    }

    pub(super) fn among(&self, indexes: Range<usize>) -> impl Iterator<Item = &str> {
        indexes.filter_map(|index| self.get(index))
    }

    pub(super) fn set(&mut self, index: usize, text: String) {
        self.edited.insert(index, text);
    }

    /// The whole text, if it is at hand in one piece.
    pub(super) fn as_str(&self) -> Option<&str> {
        match self.len() {
            1 => self.get(0),
            _ => self.edited.is_empty().then_some(&self.original),
        }
    }

    pub(super) fn join(&self) -> String {
        self.among(0..self.len()).collect()
    }

    pub(super) fn into_string(mut self) -> String {
        if self.edited.len() > MOST_SPLICED_IN_PLACE {
            return self.join();
        }
        for (index, text) in self.edited.iter().rev() {
            self.original
                .replace_range(self.ranges[*index].clone(), text);
        }
        self.original
    }
}
