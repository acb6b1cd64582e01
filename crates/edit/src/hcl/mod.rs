//! HCL. A block is a map under its type and labels, and repeated blocks are a list. An expression
//! that is more than a literal reads as `${source}`. A written string is never a template.

mod insert;
mod parse;
mod width;

use hcl_edit::Ident;

use crate::escapes::without_templates;
use crate::lines::{BLANKS, Lines};
use crate::resolve::Id;
use crate::spans::{Addition, Document, Form, Insertion, Pen, Spelling, Syntax, Unfit, escaped};
use crate::{Error, Value};

pub(crate) struct Hcl;

const SPELLING: Spelling = Spelling {
    key: |key| match key {
        // These would start an expression instead.
        "for" | "null" | "true" | "false" => quoted(key),
        _ if is_name(key) => key.to_owned(),
        _ => quoted(key),
    },
    string: quoted,
    number: |text| text,
    null: Ok("null"),
    assign: " = ",
    padding: " ",
    is_tall: |value| match value {
        Value::List(items) => items
            .iter()
            .any(|item| matches!(item, Value::Map(_) | Value::List(_))),
        _ => true,
    },
    columns: true,
};

impl Syntax for Hcl {
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
        parse::parse(text, start, document)
    }

    fn spelling(&self) -> Option<&Spelling> {
        Some(&SPELLING)
    }

    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit> {
        let document = pen.document;
        let kept = match (document[id].form, value) {
            (Form::File, _) => return Err("an HCL file is a map".to_owned()),
            (Form::Heredoc { .. }, Value::String(text)) => {
                heredoc(document.source(id), text, pen.line_break())
            }
            _ => None,
        };
        kept.map_or_else(|| pen.over(&SPELLING, id, value), Ok)
    }

    fn insert(
        &self,
        pen: &mut Pen<'_>,
        collection: Id,
        new: &Addition,
    ) -> Result<Insertion, Unfit> {
        match pen.document[collection].form {
            Form::Flow => pen.in_flow(&SPELLING, collection, new),
            _ => insert::insert(pen, collection, new),
        }
    }
}

fn is_name(text: &str) -> bool {
    Ident::try_new(text).is_ok()
}

fn quoted(text: &str) -> String {
    let mut text = without_templates(&escaped(text));
    // Parsers disagree on which two of a longer run of signs are the escape.
    for (sign, code) in [('$', "\\u0024"), ('%', "\\u0025")] {
        let escape = format!("{sign}{sign}{{");
        let parts = text
            .split_inclusive(&escape)
            .map(|part| match part.strip_suffix(&escape) {
                Some(before) => {
                    let rest = before.trim_end_matches(sign);
                    format!("{rest}{}{escape}", code.repeat(before.len() - rest.len()))
                }
                None => part.to_owned(),
            });
        text = parts.collect();
    }
    format!("\"{text}\"")
}

/// `text` between the markers of the heredoc `old`, if they can hold it.
fn heredoc(old: &str, text: &str, line_break: &str) -> Option<String> {
    let (opening, closing) = (&old[..old.line_end(0)], &old[old.line_start(old.len())..]);
    let lines: Vec<_> = text.strip_suffix('\n')?.split('\n').collect();
    let is_unfit = |line: &&str| {
        line.trim_start().starts_with(closing.trim())
            || line.contains(|c: char| c.is_control() && c != '\t')
            || line.contains("$${")
            || line.contains("%%{")
    };
    let mut indent = "";
    if opening.starts_with("<<-") {
        // The shared indentation is stripped, so the text must have none of its own.
        let is_flush = |line: &&str| line.starts_with(|c: char| !c.is_whitespace());
        let is_blank = |line: &&str| !line.is_empty() && line.trim().is_empty();
        if !lines.iter().any(is_flush) || lines.iter().any(is_blank) {
            return None;
        }
        let mut body: Vec<_> = old
            .lines()
            .skip(1)
            .filter(|line| !line.trim().is_empty())
            .collect();
        body.truncate(body.len().saturating_sub(1).max(1));
        let indents = body
            .iter()
            .map(|line| &line[..line.len() - line.trim_start_matches(BLANKS).len()]);
        indent = indents
            .min_by_key(|indent| indent.len())
            .unwrap_or_default();
    }
    if lines.iter().any(is_unfit) {
        return None;
    }
    let body = lines.iter().map(|line| match *line {
        "" => line_break.to_owned(),
        _ => format!("{indent}{}{line_break}", without_templates(line)),
    });
    Some(format!(
        "{opening}{line_break}{}{closing}",
        body.collect::<String>()
    ))
}
