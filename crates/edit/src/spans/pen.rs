//! Spells new values and entries the way that the file spells its own.

use std::collections::{HashMap, HashSet};

use super::habits::Habits;
use super::trivia::line_after;
use super::{Addition, Document, Form, ROOT, Spelling, Unfit, flow};
use crate::Value;
use crate::lines::{BREAKS, Lines};
use crate::resolve::Id;

/// New text for a host.
pub(crate) struct Insertion {
    pub(crate) host: Id,
    /// The entry that it follows, or `None` to go first.
    pub(crate) after: Option<Id>,
    /// What precedes the text if it gets a line of its own.
    pub(crate) indent: Option<String>,
    pub(crate) text: String,
    /// Set off by a blank line.
    pub(crate) spaced: bool,
    /// Of several at one offset, the highest goes first.
    pub(crate) rank: usize,
}

impl Insertion {
    /// Text for the lines after `after`.
    pub(crate) fn line(host: Id, after: Option<Id>, indent: &str, text: String) -> Self {
        Self {
            host,
            after,
            indent: Some(indent.to_owned()),
            text,
            spaced: false,
            rank: usize::MAX,
        }
    }
}

pub(crate) struct Pen<'a> {
    pub(crate) document: &'a Document,
    pub(super) habits: &'a Habits,
    /// The source of each date and expression that a change takes away, by change and reading. If
    /// that change writes the same reading elsewhere, it is moving it.
    pub(super) moved: HashMap<(usize, &'a str), &'a str>,
    pub(super) change: usize,
    /// The implied tables that have been given a header.
    pub(crate) headed: HashSet<Id>,
}

impl Pen<'_> {
    pub(crate) fn line_break(&self) -> &'static str {
        self.habits.line_break
    }

    pub(crate) fn is_ascii(&self) -> bool {
        self.habits.ascii
    }

    /// One level of indentation.
    pub(crate) fn step(&self) -> &str {
        &self.habits.step
    }

    /// A value to put in the place of `id`.
    pub(crate) fn over(&self, spelling: &Spelling, id: Id, value: &Value) -> Result<String, Unfit> {
        let document = self.document;
        let has_room = id == ROOT || document.text.opens_line(document[id].head.start);
        let indent = has_room.then(|| document.indent(id));
        self.value(spelling, value, indent)
    }

    /// With an `indent`, that of the line on which it starts, the value may take more lines.
    pub(crate) fn value(
        &self,
        spelling: &Spelling,
        value: &Value,
        indent: Option<&str>,
    ) -> Result<String, Unfit> {
        let indent = indent.filter(|_| (spelling.is_tall)(value));
        let inner = indent.map(|indent| format!("{indent}{}", self.step()));
        let spell = |value| self.value(spelling, value, inner.as_deref());
        let (brackets, entries) = match value {
            Value::Null => return Ok(spelling.null?.to_owned()),
            Value::Bool(value) => return Ok(value.to_string()),
            Value::Number(text) => return Ok((spelling.number)(text).to_owned()),
            Value::String(text) | Value::Computed { text, .. } => {
                let source = self.moved.get(&(self.change, text.as_str()));
                return Ok(source.map_or_else(|| (spelling.string)(text), |&text| text.to_owned()));
            }
            Value::List(items) => {
                let items = items.iter().map(spell).collect::<Result<_, _>>()?;
                (("[", "]"), items)
            }
            Value::Map(entries) => (
                ("{", "}"),
                self.entries(spelling, spelling.key, entries, inner.as_deref())?,
            ),
        };
        let ((open, close), is_map) = (brackets, matches!(value, Value::Map(_)));
        Ok(match indent.zip(inner.as_deref()) {
            _ if entries.is_empty() => format!("{open}{close}"),
            Some((indent, inner)) => {
                let (commas, trailing) = spelling.commas(is_map);
                let ending = self.line_break();
                let comma = |wanted| if wanted { "," } else { "" };
                let entries = entries.join(&format!("{}{ending}{inner}", comma(commas)));
                let last = comma(trailing);
                format!("{open}{ending}{inner}{entries}{last}{ending}{indent}{close}")
            }
            None => {
                let padding = if is_map { spelling.padding } else { "" };
                let entries = entries.join(self.habits.tightened(", "));
                format!("{open}{padding}{entries}{padding}{close}")
            }
        })
    }

    /// Each key with its value. Where the format aligns, a run of one-line values shares a column.
    pub(crate) fn entries(
        &self,
        spelling: &Spelling,
        spell_key: fn(&str) -> String,
        entries: &[(String, Value)],
        indent: Option<&str>,
    ) -> Result<Vec<String>, Unfit> {
        let mut spelled = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            spelled.push((spell_key(key), self.value(spelling, value, indent)?));
        }
        let aligns = |value: &str| spelling.columns && indent.is_some() && !value.contains(BREAKS);
        let assign = self.habits.tightened(spelling.assign);
        let runs = spelled.chunk_by(|(_, one), (_, next)| aligns(one) && aligns(next));
        let lines = runs.flat_map(|run| {
            let width = run.iter().map(|(key, _)| key.chars().count()).max();
            run.iter().map(move |(key, value)| {
                let padding = " ".repeat(width.unwrap_or(0) - key.chars().count());
                format!("{key}{padding}{assign}{value}")
            })
        });
        Ok(lines.collect())
    }

    /// An entry for a flow collection that is written where it belongs.
    pub(crate) fn in_flow(
        &self,
        spelling: &Spelling,
        collection: Id,
        new: &Addition,
    ) -> Result<Insertion, Unfit> {
        let after = new
            .after
            .and_then(|id| self.document.last_piece(id, collection));
        let key = new.key.as_deref().map(spelling.key);
        self.entry(spelling, collection, after, key, &new.value)
    }

    /// An item, or a value under `key` as spelled, to follow `after` in `host`.
    pub(crate) fn entry(
        &self,
        spelling: &Spelling,
        host: Id,
        after: Option<Id>,
        key: Option<String>,
        value: &Value,
    ) -> Result<Insertion, Unfit> {
        let document = self.document;
        let neighbour = after.or(document[host].entries.first().copied());
        let has_line =
            document[host].form != Form::Flow || self.has_line(spelling, host, after, value);
        let indent = has_line.then(|| self.indent_in(host, neighbour));
        // Among one-line items, such as the rows of a table, a new one takes one line too.
        let among_rows = key.is_none()
            && neighbour.is_some_and(|id| {
                !document[id].children.is_empty() && !document.source(id).contains(BREAKS)
            });
        let mut text = self.value(spelling, value, indent.as_deref().filter(|_| !among_rows))?;
        if let Some(key) = key {
            let aligned = neighbour.filter(|_| has_line && !text.contains(BREAKS));
            let width = aligned.map_or(0, |id| self.key_width(spelling, id));
            let padding = " ".repeat(width.saturating_sub(key.chars().count()));
            let assign = self.habits.tightened(spelling.assign);
            text = format!("{key}{padding}{assign}{text}");
        }
        Ok(Insertion {
            indent,
            ..Insertion::line(host, after, "", text)
        })
    }

    /// The indentation of a new line in `host`, beside `neighbour`.
    pub(crate) fn indent_in(&self, host: Id, neighbour: Option<Id>) -> String {
        let document = self.document;
        match neighbour.filter(|&id| document.text.opens_line(document[id].head.start)) {
            Some(neighbour) => document.indent(neighbour).to_owned(),
            None if document[host].form == Form::File => String::new(),
            None if document[host].form == Form::Section => document.indent(host).to_owned(),
            None => format!("{}{}", document.indent(host), self.step()),
        }
    }

    /// Whether a new entry of a flow collection gets a line of its own.
    fn has_line(&self, spelling: &Spelling, host: Id, after: Option<Id>, value: &Value) -> bool {
        let (document, element) = (self.document, &self.document[host]);
        match after {
            Some(after) => flow::own_lines(document, after).is_some(),
            None if line_after(&document.text, element.inside).is_some() => true,
            None if element.entries.is_empty() && !self.habits.compact => {
                let grown = if element.is_map() {
                    Value::Map(Vec::new())
                } else {
                    Value::List(vec![value.clone()])
                };
                (spelling.is_tall)(&grown) && document.text.opens_line(element.head.start)
            }
            None => false,
        }
    }

    /// The width to which the key of `id` is padded, if keys are aligned there.
    fn key_width(&self, spelling: &Spelling, id: Id) -> usize {
        let document = self.document;
        let padding =
            |id: Id| document.text.skip_blanks(document[id].head.end) - document[id].head.end;
        let mut nearby = std::iter::once(id).chain(document.previous(id));
        let aligned = spelling.columns || nearby.any(|id| padding(id) > 1);
        if !aligned || document[id].form.has_header() || document.source(id).contains(BREAKS) {
            return 0;
        }
        let key = document.text[document[id].head.clone()].chars().count();
        key + padding(id).saturating_sub(1)
    }
}
