//! The habits of a file, which new lines follow.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::document::{Document, Form};
use crate::lines::Lines;

/// A habit is `None` where the text gives no example of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    line_break: Option<&'static str>,
    map_indent: Option<usize>,
    list_indent: Option<usize>,
    pub(super) avoids_block_scalars: bool,
}

impl Layout {
    pub(super) fn of(document: &Document) -> Self {
        let text = document.text.as_str();
        let (mut maps, mut lists) = (BTreeMap::new(), BTreeMap::new());
        for element in &document.elements {
            if element.key.is_some()
                && element.form() == Some(Form::Block)
                && text.opens_line(element.content)
            {
                let indent = text
                    .column(element.content)
                    .saturating_sub(text.column(element.entry));
                let votes = if element.is_map() {
                    &mut maps
                } else {
                    &mut lists
                };
                *votes.entry(indent).or_insert(0_usize) += 1;
            }
        }
        let commonest = |votes: BTreeMap<usize, usize>| {
            votes
                .into_iter()
                .min_by_key(|&(_, count)| Reverse(count))
                .map(|(indent, _)| indent)
        };
        Self {
            line_break: Some(text.break_at(text.line_end(0))).filter(|found| !found.is_empty()),
            map_indent: commonest(maps),
            list_indent: commonest(lists),
            avoids_block_scalars: false,
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            line_break: self.line_break.or(other.line_break),
            map_indent: self.map_indent.or(other.map_indent),
            list_indent: self.list_indent.or(other.list_indent),
            ..self
        }
    }

    pub(super) fn is_complete(self) -> bool {
        self.line_break.is_some() && self.map_indent.is_some() && self.list_indent.is_some()
    }

    pub(super) fn line_break(self) -> &'static str {
        self.line_break.unwrap_or("\n")
    }

    /// How far a map stands in from its key.
    pub(super) fn map_indent(self) -> usize {
        self.map_indent
            .or(self.list_indent)
            .filter(|&indent| indent > 0)
            .unwrap_or(2)
    }

    /// How far a list's dashes stand in from its key. Kubernetes tools put them level with it.
    pub(super) fn list_indent(self) -> usize {
        self.list_indent.unwrap_or(0)
    }
}
