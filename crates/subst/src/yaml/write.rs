//! Writes a scalar's new string: in its own style if that reads back right, and else double-quoted.

use std::ops::Range;

use granit_parser::{Chomping, ScalarKind};
use towpath_edit::escapes::{double_quoted, escape, is_printable};
use towpath_edit::{Missing, Path, Value, yaml};

use super::events::{Block, Scalar};
use crate::draft::Draft;
use crate::error::{Cause, Outcome};
use crate::limits::Budget;
use crate::spell::{indent_cost, indent_lines};

pub(super) struct Writer<'a> {
    text: &'a str,
    line_end: &'static str,
    pub(super) draft: Draft,
}

/// The new text of one token, or `None` to leave its bytes.
pub(super) type Filling<'a> = (Range<usize>, Option<&'a str>);

impl<'a> Writer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            line_end: crate::spell::line_end(text),
            draft: Draft::new(text),
        }
    }

    /// Makes `scalar` read as `value`, which is what it holds with `fillings` in place.
    pub(super) fn string(
        &mut self,
        scalar: &Scalar<'_>,
        fillings: &[Filling<'_>],
        value: &str,
        budget: &mut Budget,
    ) -> Outcome<()> {
        let indent = scalar.block.as_ref().map_or(0, |block| block.indent);
        let texts = || fillings.iter().filter_map(|(_, text)| *text);
        for text in texts() {
            let cost = indent_cost(text, indent);
            budget
                .spend(cost)
                .map_err(|cause| cause.at(scalar.range.start))?;
        }
        if texts().all(|text| text.chars().all(|c| allows(scalar.style, c))) {
            let body = self.in_place(scalar, fillings, indent);
            if self.reads_as(scalar, &body, value) {
                return self.draft.replace(scalar.range.clone(), body);
            }
        }
        match &scalar.block {
            None => self
                .draft
                .replace(scalar.range.clone(), double_quoted(value)),
            Some(block) => self.quote_block(scalar, block, value),
        }
    }

    fn in_place(&self, scalar: &Scalar<'_>, fillings: &[Filling<'_>], indent: usize) -> String {
        let mut out = String::new();
        let mut copied = scalar.range.start;
        for (range, text) in fillings {
            let Some(text) = text else { continue };
            out += &self.text[copied..range.start];
            copied = range.end;
            let ends_line =
                self.text[copied..].starts_with(['\r', '\n']) || copied == self.text.len();
            out += &match scalar.style {
                ScalarKind::SingleQuoted => text.replace('\'', "''"),
                ScalarKind::DoubleQuoted => escape(text),
                ScalarKind::Literal => indent_lines(text, self.line_end, indent, ends_line),
                ScalarKind::Folded => indent_lines(&unfold(text), self.line_end, indent, ends_line),
                _ => (*text).to_owned(),
            };
        }
        out + &self.text[copied..scalar.range.end]
    }

    /// Parses the scalar on its own, as the item of a list.
    fn reads_as(&self, scalar: &Scalar<'_>, body: &str, value: &str) -> bool {
        if scalar.style == ScalarKind::Plain
            && !can_be_plain(&value.replace('\n', " "), scalar.in_flow)
        {
            return false;
        }
        let snippet = match &scalar.block {
            None if !body.contains(['\r', '\n']) => return true,
            None => format!("- {body}"),
            // With no text left, a block would take in the comments below it.
            Some(_) if value.trim().is_empty() => return false,
            // libyaml takes a tab here for indentation.
            Some(_) if value.trim_start_matches('\n').starts_with('\t') => return false,
            Some(block) => {
                let lead = match (block.indent_indicator, block.indent) {
                    (_, 0) => String::new(),
                    (Some(indicator), indent) => {
                        " ".repeat(indent.saturating_sub(indicator)) + "- "
                    }
                    (None, _) => "- ".to_owned(),
                };
                [
                    &lead,
                    &self.text[block.header.start..scalar.range.start],
                    body,
                ]
                .concat()
            }
        };
        let Ok(documents) = yaml::read(&snippet) else {
            return false;
        };
        match documents.as_slice() {
            [document] => {
                let read = document.to_json();
                read == value || read == serde_json::json!([value])
            }
            _ => false,
        }
    }

    /// The string takes the place of the header, and a comment there stays.
    fn quote_block(&mut self, scalar: &Scalar<'_>, block: &Block, value: &str) -> Outcome<()> {
        let header = &block.header;
        let lines = &self.text[header.end..scalar.range.end];
        let start = lines
            .find(['\r', '\n'])
            .ok_or(Cause::Unverified.at(header.start))?;
        let content = lines.trim_end_matches([' ', '\r', '\n']).len().max(start);
        let end = lines[content..]
            .find(['\r', '\n'])
            .map_or(lines.len(), |rest| content + rest);
        self.draft.replace(header.clone(), double_quoted(value))?;
        self.draft
            .replace(header.end + start..header.end + end, String::new())
    }
}

/// The header of a block decides how its string ends, also where a value comes last.
pub(super) fn chomp(mut value: String, block: &Block) -> String {
    let length = value.trim_end_matches('\n').len();
    match block.chomping {
        Chomping::Keep => {}
        Chomping::Clip if length > 0 => value.truncate(length + 1),
        _ => value.truncate(length),
    }
    value
}

fn allows(style: ScalarKind, c: char) -> bool {
    match style {
        ScalarKind::DoubleQuoted => true,
        ScalarKind::Literal | ScalarKind::Folded => is_printable(c) || matches!(c, '\n' | '\t'),
        _ => is_printable(c),
    }
}

/// Folding takes one line break from each run that lies between unindented lines.
fn unfold(text: &str) -> String {
    let mut out = String::new();
    let mut last_line: Option<&str> = None;
    for (index, line) in text.split('\n').enumerate() {
        let is_flush = |line: &str| !line.starts_with([' ', '\t']);
        if index > 0 {
            out.push('\n');
        }
        if !line.is_empty() {
            if is_flush(line) && last_line.is_some_and(is_flush) {
                out.push('\n');
            }
            last_line = Some(line);
        }
        out.push_str(line);
    }
    out
}

/// Asks the editor, so that there is one rule for what every YAML reader takes for a string.
fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let (before, after) = if in_flow { ("[", "]") } else { ("- ", "") };
    yaml::Editor::new(&[before, "x", after].concat()).is_ok_and(|mut editor| {
        let item = Path::root().index(0);
        editor
            .set(0, &item, &Value::from(text), Missing::Refuse)
            .is_ok()
            && editor.text() == [before, text, after].concat()
    })
}
