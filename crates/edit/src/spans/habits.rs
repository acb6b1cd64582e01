//! What a file does as a whole, for new text to follow.

use super::{Document, Form};
use crate::lines::{BOM, BREAKS, Lines};

pub(super) struct Habits {
    pub(super) line_break: &'static str,
    /// One level of indentation.
    pub(super) step: String,
    /// No space follows a colon or a comma.
    pub(super) compact: bool,
    pub(super) ascii: bool,
}

impl Habits {
    pub(super) fn of(document: &Document) -> Self {
        let text = document.text.as_str();
        let mut elements = document.elements.iter().enumerate();
        let step = elements.find_map(|(id, host)| {
            let first = *host.entries.first()?;
            let nests = matches!(host.form, Form::Flow | Form::Block);
            if !nests || !text.opens_line(document[first].head.start) {
                return None;
            }
            let step = document.indent(first).strip_prefix(document.indent(id));
            step.filter(|step| !step.is_empty())
        });
        let first_keyed = document.elements.iter().find(|one| !one.head.is_empty());
        Self {
            line_break: text.find(BREAKS).map_or("\n", |at| text.break_at(at)),
            step: step.unwrap_or("  ").to_owned(),
            ascii: text.trim_start_matches(BOM).is_ascii(),
            compact: first_keyed
                .is_some_and(|one| text.get(one.head.end..one.span.start) == Some(":")),
        }
    }

    pub(super) fn tightened<'t>(&self, separator: &'t str) -> &'t str {
        if self.compact && !separator.starts_with(' ') {
            separator.trim_end()
        } else {
            separator
        }
    }
}
