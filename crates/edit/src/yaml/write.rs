//! Writes new values. Lines end in `\n` here and are given the file's line break when they are cut
//! in. Nothing written ends in a line break.

use granit_parser::ScalarKind;

use super::layout::Layout;
use super::quote;
use crate::Value;
use crate::lines::Lines;

/// The width of `- `.
pub(super) const DASH: usize = 2;

pub(super) fn new_line(column: usize) -> String {
    format!("\n{:column$}", "")
}

/// Whether `value` takes lines of its own outside a flow collection.
pub(super) fn is_block(value: &Value) -> bool {
    match value {
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
        _ => false,
    }
}

/// On one line, with strings in the `preferred` style where it can hold them.
pub(super) fn one_line(value: &Value, preferred: ScalarKind, in_flow: bool) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Number(text) => text.clone(),
        Value::String(text) | Value::Computed { text, .. } => {
            quote::one_line(text, preferred, in_flow)
        }
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| flow_entry(None, item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Map(entries) => {
            let entries: Vec<_> = entries
                .iter()
                .map(|(key, value)| flow_entry(Some(key), value))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
    }
}

pub(super) fn flow_entry(key: Option<&str>, value: &Value) -> String {
    let value = one_line(value, ScalarKind::Plain, true);
    match key {
        Some(key) => format!("{}: {value}", quote::one_line(key, ScalarKind::Plain, true)),
        None => value,
    }
}

/// Writes in block style, knowing what will follow the new text.
pub(super) struct Writer {
    layout: Layout,
    /// A block scalar indented less than this would swallow the comments or spaces that follow.
    least_block_indent: usize,
    /// No line break follows, so readers would disagree on whether a block scalar ends in one.
    unterminated: bool,
}

impl Writer {
    /// For new text that will end at `line_end`, the end of a line of `text`.
    pub(super) fn before(text: &str, line_end: usize, layout: Layout) -> Self {
        let mut least_block_indent = 0;
        let mut line = text.next_line(line_end);
        while line < text.len() {
            let first = text.skip_blanks(line);
            let is_blank = first == text.len() || !text.break_at(first).is_empty();
            let needed = if text[line..first].contains('\t') {
                usize::MAX
            } else {
                first - line + usize::from(!is_blank)
            };
            least_block_indent = least_block_indent.max(needed);
            if !is_blank {
                break;
            }
            line = text.next_line(first);
        }
        Self {
            layout,
            least_block_indent,
            unterminated: line_end == text.len(),
        }
    }

    /// A value that is no block collection. `indent` is for the lines of a block scalar.
    pub(super) fn scalar(&self, value: &Value, preferred: ScalarKind, indent: usize) -> String {
        if let Value::String(text) = value {
            let wanted = match preferred {
                ScalarKind::Literal | ScalarKind::Folded => true,
                ScalarKind::Plain => text.contains('\n'),
                _ => false,
            };
            let safe =
                indent >= self.least_block_indent && !(self.unterminated && text.ends_with('\n'));
            if wanted
                && safe
                && !self.layout.avoids_block_scalars
                && let Some(block) = quote::block(text, preferred == ScalarKind::Folded, indent)
            {
                return block;
            }
        }
        one_line(value, preferred, false)
    }

    /// A value that begins at `column`, where the text before it has left off.
    pub(super) fn in_place(&self, value: &Value, column: usize) -> String {
        let entries: Vec<_> = match value {
            Value::List(items) if is_block(value) => items
                .iter()
                .map(|item| self.item(item, column, DASH))
                .collect(),
            Value::Map(entries) if is_block(value) => entries
                .iter()
                .map(|(key, value)| self.entry(key, value, column))
                .collect(),
            _ => return self.scalar(value, ScalarKind::Plain, column.max(DASH)),
        };
        entries.join(&new_line(column))
    }

    /// `- value`, with the dash at `column` and the value `width` further on.
    pub(super) fn item(&self, value: &Value, column: usize, width: usize) -> String {
        format!("{:width$}{}", "-", self.in_place(value, column + width))
    }

    /// `key: value`, with the key at `column`.
    pub(super) fn entry(&self, key: &str, value: &Value, column: usize) -> String {
        format!(
            "{}:{}",
            quote::one_line(key, ScalarKind::Plain, false),
            self.after_colon(value, column)
        )
    }

    pub(super) fn after_colon(&self, value: &Value, key_column: usize) -> String {
        let is_list = matches!(value, Value::List(_));
        let column = key_column
            + if is_list {
                self.layout.list_indent()
            } else {
                self.layout.map_indent()
            };
        if is_block(value) {
            self.below(value, column)
        } else {
            format!(" {}", self.scalar(value, ScalarKind::Plain, column))
        }
    }

    pub(super) fn below(&self, value: &Value, column: usize) -> String {
        new_line(column) + &self.in_place(value, column)
    }
}
