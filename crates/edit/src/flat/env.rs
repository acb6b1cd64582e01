//! `.env` files. Nothing in a value is expanded when it is read.
//!
//! Shells and dotenv libraries disagree on escapes, so a value is written only in a spelling that
//! needs none, and refused if it has no such spelling.

use std::borrow::Cow;
use std::ops::Range;

use super::{flatten, push_root, text_of, to_text};
use crate::error::Cause;
use crate::lines::{BLANKS, Lines};
use crate::resolve::Id;
use crate::spans::{
    Addition, Document, Element, Form, Insertion, Kind, Pen, ROOT, Spelling, Syntax, Unfit,
};
use crate::{Error, Path, Value};

pub(crate) struct Env;

const NAME: &str = ".env";

impl Syntax for Env {
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
        push_root(text, start, document)?;
        let shifted = |span: Range<usize>| start + span.start..start + span.end;
        let invalid = |(reason, at): Fault| Cause::syntax(NAME, reason).at(start + at);
        let mut at = 0;
        while at < text.len() {
            at = text.skip_blanks(at);
            let key_at = past_export(text, at);
            let key_end = text.len() - text[key_at..].trim_start_matches(is_in_key).len();
            let equals = text.skip_blanks(key_end);
            if key_at < key_end && text[equals..].starts_with('=') {
                let (value, span) = value(text, equals + 1).map_err(invalid)?;
                let element = Element::new(Kind::Text(value), Form::Scalar, shifted(span.clone()));
                let element = element.keyed(&text[key_at..key_end], shifted(at..key_end));
                document.push(ROOT, ROOT, element)?;
                at = span.end;
            // A name alone passes on a variable of the environment, and sets nothing.
            } else if !ends_line(text, equals) {
                return Err(invalid(("expected `KEY=value`", equals)));
            }
            at = text.next_line(at);
        }
        Ok(())
    }

    fn path<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        flatten(path)
    }

    fn spelling(&self) -> Option<&Spelling> {
        None
    }

    fn adapt(&self, scalar: Value) -> Result<Value, Unfit> {
        Ok(to_text(scalar))
    }

    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit> {
        let text = text_of(NAME, Some(id), value)?;
        let (document, end) = (pen.document, pen.document[id].span.end);
        let spelled = spell(text, document.source(id), pen.line_break())?;
        // Some readers take a comment that follows nothing for the value.
        let is_commented = document.text[document.text.skip_blanks(end)..].starts_with('#');
        Ok(if spelled.is_empty() && is_commented {
            "''".to_owned()
        } else {
            spelled
        })
    }

    fn insert(&self, pen: &mut Pen<'_>, _: Id, new: &Addition) -> Result<Insertion, Unfit> {
        let (document, key) = (pen.document, new.key.as_deref().unwrap_or_default());
        if !key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || !key.chars().all(is_in_key)
        {
            return Err(format!(
                "`{}` is not a valid name for a variable",
                key.escape_debug()
            ));
        }
        let neighbour = new.after.or(document[ROOT].entries.last().copied());
        let exports =
            |id: Id| past_export(&document.text, document[id].head.start) > document[id].head.start;
        let export = if neighbour.is_some_and(exports) {
            "export "
        } else {
            ""
        };
        let value = spell(text_of(NAME, None, &new.value)?, "", pen.line_break())?;
        let indent = pen.indent_in(ROOT, neighbour);
        Ok(Insertion::line(
            ROOT,
            new.after,
            &indent,
            format!("{export}{key}={value}"),
        ))
    }
}

/// A reason and an offset.
type Fault = (&'static str, usize);

fn is_in_key(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

fn past_export(text: &str, at: usize) -> usize {
    let Some(rest) = text[at..].strip_prefix("export") else {
        return at;
    };
    let key = rest.trim_start_matches(BLANKS);
    if key.len() < rest.len() && key.starts_with(is_in_key) {
        text.len() - key.len()
    } else {
        at
    }
}

fn ends_line(text: &str, at: usize) -> bool {
    let at = text.skip_blanks(at);
    at == text.line_end(at) || text[at..].starts_with('#')
}

/// The value after the `=` that ends at `from`, and its span.
fn value(text: &str, from: usize) -> Result<(String, Range<usize>), Fault> {
    let start = text.skip_blanks(from);
    let Some(quote) = text[start..].chars().next().filter(|c| "'\"".contains(*c)) else {
        let line = &text[from..text.line_end(from)];
        let mut comments = line.match_indices('#').map(|(at, _)| &line[..at]);
        let line = comments
            .find(|before| before.ends_with(BLANKS))
            .unwrap_or(line);
        let value = line.trim_matches(BLANKS);
        let start = if value.is_empty() { from } else { start };
        return Ok((value.to_owned(), start..start + value.len()));
    };
    let mut value = String::new();
    let mut characters = text[start + 1..].char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        match (character, next) {
            _ if character == quote => {
                let end = start + at + 2;
                if !ends_line(text, end) {
                    return Err(("expected the end of the line after the closing quote", end));
                }
                return Ok((value, start..end));
            }
            ('\r', Some('\n')) => {}
            ('\\', Some(escape @ ('n' | 'r' | '"' | '\\' | '$' | '`'))) if quote == '"' => {
                characters.next();
                value.push(match escape {
                    'n' => '\n',
                    'r' => '\r',
                    itself => itself,
                });
            }
            _ => value.push(character),
        }
    }
    Err(("this quote is never closed", start))
}

/// In the quotes of `old` if they can hold `text`, or else in the plainest that can.
fn spell(text: &str, old: &str, line_break: &str) -> Result<String, Unfit> {
    if text.contains(['\r', '\0']) {
        return Err("a .env value cannot hold a carriage return or a null character".to_owned());
    }
    let fits = |quote: &&str| match *quote {
        "" => text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.,/:@%+=".contains(c)),
        "'" => !text.contains('\'') && !text.contains("\\\\") && !text.ends_with('\\'),
        _ => !text.contains(['"', '\\', '$', '`']),
    };
    let kept = ["'", "\""].into_iter().find(|quote| old.starts_with(quote));
    let quote = [kept.unwrap_or(""), "'", "\""].into_iter().find(fits).ok_or(
        "shells and dotenv readers would read this mix of quotes, backslashes and `$` differently",
    )?;
    Ok(format!("{quote}{}{quote}", text.replace('\n', line_break)))
}
