//! Builds values from the syntax tree of `hcl-edit`, which limits its own recursion.

use std::collections::HashMap;
use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, Object, ObjectKey};
use hcl_edit::structure::{Block, Body};
use hcl_edit::template::Element as Part;

use super::width::too_wide;
use crate::Error;
use crate::error::Cause;
use crate::lines::Lines;
use crate::resolve::Id;
use crate::spans::number::decimal;
use crate::spans::{Document, Element, Form, Kind, ROOT};

/// The parser's own limit, which is below that of the other formats.
const MAX_NESTING: usize = 64;
const MAX_OBJECT_KEYS: usize = 10_000;

pub(super) fn parse(text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
    if let Some(object) = too_wide(text, MAX_OBJECT_KEYS) {
        return Err(Cause::TooManyKeys(MAX_OBJECT_KEYS).at(start + object));
    }
    let body = hcl_edit::parser::parse_body(text).map_err(|error| {
        let cause = match error.message() {
            reason if reason.contains("nesting depth") => Cause::TooDeepFor {
                format: "HCL",
                limit: MAX_NESTING,
            },
            reason if reason.contains("redefined attribute") => {
                Cause::syntax("HCL", "this attribute appears more than once")
            }
            reason if reason.contains("redefined object key") => {
                Cause::syntax("HCL", "this key appears more than once")
            }
            reason => Cause::syntax("HCL", reason),
        };
        cause.at(start + error.location().offset().min(text.len()))
    })?;
    let root = Element::new(Kind::Map, Form::File, start..start + text.len());
    document.push(ROOT, ROOT, root)?;
    let mut builder = Builder {
        text,
        start,
        document,
    };
    builder.body(ROOT, &body)
}

struct Builder<'a> {
    text: &'a str,
    start: usize,
    document: &'a mut Document,
}

type Key<'k> = (&'k str, Range<usize>);

impl<'a> Builder<'a> {
    fn span(&self, part: &impl Span) -> Range<usize> {
        let span = part.span().unwrap_or_default();
        self.start + span.start..self.start + span.end
    }

    fn source(&self, span: &Range<usize>) -> &'a str {
        let span = span.start - self.start..span.end - self.start;
        self.text.get(span).unwrap_or_default()
    }

    fn body(&mut self, host: Id, body: &Body) -> Result<(), Error> {
        for attribute in body.attributes() {
            let key = (attribute.key.as_str(), self.span(&attribute.key));
            self.expression(host, Some(key), &attribute.value)?;
        }
        self.blocks(host, host, body.blocks().collect(), 0)?;
        let mut children = std::mem::take(&mut self.document[host].children);
        children.sort_by_key(|&child| self.document[child].head.start);
        self.document[host].children = children;
        Ok(())
    }

    /// Files `blocks` under `parent` by the word of their headers at `level`, where 0 is the type.
    fn blocks(
        &mut self,
        parent: Id,
        host: Id,
        blocks: Vec<&Block>,
        level: usize,
    ) -> Result<(), Error> {
        let mut groups: Vec<(&str, Vec<&Block>)> = Vec::new();
        let mut places = HashMap::new();
        for block in blocks {
            let word = match level.checked_sub(1) {
                None => block.ident.as_str(),
                Some(label) => block.labels[label].as_str(),
            };
            let place = *places
                .entry((word, block.labels.len() == level))
                .or_insert_with(|| {
                    groups.push((word, Vec::new()));
                    groups.len() - 1
                });
            groups[place].1.push(block);
        }
        for (word, group) in groups {
            let head = self.span(&group[0].ident);
            let implied =
                |kind| Element::new(kind, Form::Implied, head.clone()).keyed(word, head.clone());
            match group.as_slice() {
                [first, ..] if first.labels.len() > level => {
                    let map = self.document.push(parent, host, implied(Kind::Map))?;
                    self.blocks(map, host, group, level + 1)?;
                }
                [only] => self.block(parent, host, word, only)?,
                repeated => {
                    let list = self.document.push(parent, host, implied(Kind::List))?;
                    for block in repeated {
                        self.block(list, host, "", block)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn block(&mut self, parent: Id, host: Id, key: &str, block: &Block) -> Result<(), Error> {
        let (span, name) = (self.span(block), self.span(&block.ident));
        let header_end = block
            .labels
            .last()
            .map_or(name.end, |label| self.span(label).end);
        let brace = self.next_token(header_end);
        let element = Element::new(Kind::Map, Form::Block, brace..span.end);
        let id = self
            .document
            .push(parent, host, element.keyed(key, name.start..header_end))?;
        self.body(id, &block.body)
    }

    /// Past the blanks and inline comments at `at`.
    fn next_token(&self, at: usize) -> usize {
        let mut at = self.text.skip_blanks(at - self.start);
        while let Some(length) = self.text[at..]
            .strip_prefix("/*")
            .and_then(|rest| rest.find("*/"))
        {
            at = self.text.skip_blanks(at + length + "/**/".len());
        }
        self.start + at
    }

    fn expression(
        &mut self,
        parent: Id,
        key: Option<Key<'_>>,
        value: &Expression,
    ) -> Result<(), Error> {
        let span = self.span(value);
        let source = self.source(&span);
        let reading = || Kind::Text(format!("${{{}}}", source.replace("\r\n", "\n")));
        let (kind, form) = match value {
            Expression::Null(_) => (Kind::Null, Form::Scalar),
            Expression::Bool(value) => (Kind::Bool(*value.value()), Form::Scalar),
            Expression::Array(_) => (Kind::List, Form::Flow),
            Expression::Object(_) => (Kind::Map, Form::Flow),
            Expression::HeredocTemplate(heredoc) => match literal(heredoc.template.iter()) {
                Some(text) => (
                    Kind::Text(text.replace("\r\n", "\n")),
                    Form::Heredoc { verbatim: false },
                ),
                None => (reading(), Form::Heredoc { verbatim: true }),
            },
            _ => match (string(value), decimal(source)) {
                (Some(text), _) => (Kind::Text(text), Form::Scalar),
                (None, Ok(number)) => (Kind::Number(number), Form::Scalar),
                (None, Err(_)) => (reading(), Form::Verbatim),
            },
        };
        let mut element = Element::new(kind, form, span);
        if let Some((key, head)) = key {
            element = element.keyed(key, head);
        }
        let id = self.document.push(parent, parent, element)?;
        match value {
            Expression::Array(items) => items
                .iter()
                .try_for_each(|item| self.expression(id, None, item)),
            Expression::Object(object) => self.object(id, object),
            _ => Ok(()),
        }
    }

    fn object(&mut self, id: Id, object: &Object) -> Result<(), Error> {
        for (key, value) in object.iter() {
            let head = self.span(key);
            let name = match key {
                ObjectKey::Ident(name) => name.as_str().to_owned(),
                ObjectKey::Expression(key) => string(key).unwrap_or_else(|| match key {
                    Expression::Number(_) | Expression::Bool(_) => self.source(&head).to_owned(),
                    _ => format!("${{{}}}", self.source(&head)),
                }),
            };
            self.expression(id, Some((&name, head)), value.expr())?;
        }
        Ok(())
    }
}

/// The text of a quoted string that interpolates nothing.
fn string(value: &Expression) -> Option<String> {
    match value {
        Expression::String(text) => Some(text.value().clone()),
        Expression::StringTemplate(template) => literal(template.iter()),
        _ => None,
    }
}

fn literal<'p>(parts: impl Iterator<Item = &'p Part>) -> Option<String> {
    parts
        .map(|part| part.as_literal().map(|text| text.as_str()))
        .collect()
}
