//! JSON with comments and trailing commas, and none of the other liberties of JSON5.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::error::Cause;
use crate::lines::Lines;
use crate::resolve::Id;
use crate::spans::{
    Addition, Document, Element, Form, Insertion, Kind, Pen, ROOT, Spelling, Syntax, Unfit, escaped,
};
use crate::{Error, Value};

pub(crate) struct Json;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const SPELLING: Spelling = Spelling {
    key: quoted,
    string: quoted,
    number: |text| text,
    null: Ok("null"),
    assign: ": ",
    padding: "",
    is_tall: |_| true,
    columns: false,
};

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

impl Syntax for Json {
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &OPTIONS).map_err(|error| {
            let cause = match error.kind() {
                ParseErrorKind::NestingDepthExceeded => Cause::TooDeep,
                kind => Cause::syntax("JSON", kind.to_string()),
            };
            cause.at(start + error.range().start)
        })?;
        match parsed.value {
            Some(value) => add(document, start, ROOT, None, &value),
            // A text with no value counts as null, so that it can be filled.
            None => {
                let end = start + text.len();
                let root = Element::new(Kind::Null, Form::Scalar, end..end);
                document.push(ROOT, ROOT, root).map(drop)
            }
        }
    }

    fn spelling(&self) -> Option<&Spelling> {
        Some(&SPELLING)
    }

    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit> {
        let (document, line_break) = (pen.document, pen.line_break());
        let text = pen.over(&SPELLING, id, value)?;
        Ok(match document[id].span.clone() {
            span if !span.is_empty() => text,
            span if document.text.opens_line(span.start) => text + line_break,
            _ => format!("{line_break}{text}"),
        })
    }

    fn insert(
        &self,
        pen: &mut Pen<'_>,
        collection: Id,
        new: &Addition,
    ) -> Result<Insertion, Unfit> {
        pen.in_flow(&SPELLING, collection, new)
    }
}

fn add(
    document: &mut Document,
    start: usize,
    parent: Id,
    name: Option<&ast::ObjectPropName<'_>>,
    value: &ast::Value<'_>,
) -> Result<(), Error> {
    let (kind, form) = match value {
        ast::Value::NullKeyword(_) => (Kind::Null, Form::Scalar),
        ast::Value::BooleanLit(boolean) => (Kind::Bool(boolean.value), Form::Scalar),
        ast::Value::NumberLit(number) => (Kind::Number(number.value.to_owned()), Form::Scalar),
        ast::Value::StringLit(string) => (Kind::Text(string.value.to_string()), Form::Scalar),
        ast::Value::Array(_) => (Kind::List, Form::Flow),
        ast::Value::Object(_) => (Kind::Map, Form::Flow),
    };
    let mut element = Element::new(kind, form, span(value, start));
    if let Some(name) = name {
        element = element.keyed(name.as_str(), span(name, start));
    }
    let id = document.push(parent, parent, element)?;
    match value {
        ast::Value::Array(array) => {
            (array.elements.iter()).try_for_each(|item| add(document, start, id, None, item))
        }
        ast::Value::Object(object) => (object.properties.iter())
            .try_for_each(|entry| add(document, start, id, Some(&entry.name), &entry.value)),
        _ => Ok(()),
    }
}

fn span(token: &impl Ranged, start: usize) -> Range<usize> {
    start + token.start()..start + token.end()
}
