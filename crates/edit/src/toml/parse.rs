//! Builds tables from the events of `toml_parser`, which checks the grammar but leaves the rules
//! for defining a table to its caller.

use std::collections::HashMap;
use std::ops::Range;

use toml_datetime::Datetime;
use toml_parser::decoder::ScalarKind;
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{Expected, ParseError, Raw, Source};

use crate::Error;
use crate::error::Cause;
use crate::limits::MAX_DEPTH;
use crate::resolve::Id;
use crate::spans::{Document, Element, Form, Kind, ROOT};

pub(super) fn parse(text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
    let source = Source::new(text);
    let (mut events, mut fault) = (Vec::<Event>::new(), None);
    let mut checked = ValidateWhitespace::new(&mut events, source);
    let mut guarded = RecursionGuard::new(&mut checked, MAX_DEPTH as u32);
    parse_document(&source.lex().into_vec(), &mut guarded, &mut fault);
    if let Some(fault) = fault {
        return Err(explain(&fault, start));
    }
    let root = Element::new(Kind::Map, Form::File, start..start + text.len());
    document.push(ROOT, ROOT, root)?;
    let mut builder = Builder {
        text,
        start,
        document,
        known: HashMap::new(),
        keys: Vec::new(),
        section: ROOT,
        open: Vec::new(),
    };
    let mut header = 0;
    for event in &events {
        let span = start + event.span().start()..start + event.span().end();
        match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => header = span.start,
            EventKind::StdTableClose => builder.table(header..span.end)?,
            EventKind::ArrayTableClose => builder.array_table(header..span.end)?,
            EventKind::SimpleKey => builder.key(event, span)?,
            EventKind::Scalar => builder.scalar(event, span)?,
            EventKind::ArrayOpen => builder.open(Kind::List, span)?,
            EventKind::InlineTableOpen => builder.open(Kind::Map, span)?,
            EventKind::ArrayClose | EventKind::InlineTableClose => builder.close(span.end),
            _ => {}
        }
    }
    Ok(())
}

fn explain(fault: &ParseError, start: usize) -> Error {
    let expected = fault.expected().unwrap_or_default().iter();
    let expected: Vec<_> = expected
        .filter_map(|expected| match expected {
            Expected::Literal("\n") => Some("a new line".to_owned()),
            Expected::Literal(text) => Some(format!("`{text}`")),
            Expected::Description(text) => Some((*text).to_owned()),
            _ => None,
        })
        .collect();
    let cause = match fault.description() {
        reason if reason.contains("recursion") => Cause::TooDeep,
        reason if expected.is_empty() => Cause::syntax("TOML", reason),
        reason => Cause::syntax(
            "TOML",
            format!("{reason}; expected {}", expected.join(" or ")),
        ),
    };
    let span = fault.unexpected().or(fault.context());
    cause.at(start + span.map_or(0, |span| span.start()))
}

type Key = (String, Range<usize>);

struct Builder<'a> {
    text: &'a str,
    start: usize,
    document: &'a mut Document,
    /// The children of every table.
    known: HashMap<(Id, String), Id>,
    /// The parts of the key that is being read.
    keys: Vec<Key>,
    section: Id,
    /// The arrays and inline tables that are not yet closed.
    open: Vec<Id>,
}

impl<'a> Builder<'a> {
    fn raw(&self, event: &Event) -> Raw<'a> {
        let text = &self.text[event.span().start()..event.span().end()];
        Raw::new_unchecked(text, event.encoding(), event.span())
    }

    fn check(&self, fault: Option<ParseError>) -> Result<(), Error> {
        fault.map_or(Ok(()), |fault| Err(explain(&fault, self.start)))
    }

    fn key(&mut self, event: &Event, span: Range<usize>) -> Result<(), Error> {
        let (mut key, mut fault) = (String::new(), None);
        self.raw(event).decode_key(&mut key, &mut fault);
        self.keys.push((key, span));
        self.check(fault)
    }

    fn scalar(&mut self, event: &Event, span: Range<usize>) -> Result<(), Error> {
        let (raw, mut text, mut fault) = (self.raw(event), String::new(), None);
        let scalar = raw.decode_scalar(&mut text, &mut fault);
        self.check(fault)?;
        let invalid = |reason: String| Cause::syntax("TOML", reason).at(span.start);
        let (kind, form) = match scalar {
            // The line breaks of a string read the same whichever the file has.
            ScalarKind::String if raw.as_str().contains("\r\n") => {
                let source = raw.as_str().replace("\r\n", "\n");
                let mut text = String::new();
                let raw = Raw::new_unchecked(&source, event.encoding(), event.span());
                let _ = raw.decode_scalar(&mut text, &mut ());
                (Kind::Text(text), Form::Scalar)
            }
            ScalarKind::String => (Kind::Text(text), Form::Scalar),
            ScalarKind::Boolean(value) => (Kind::Bool(value), Form::Scalar),
            ScalarKind::DateTime => {
                let date = text.parse::<Datetime>();
                date.map_err(|error| invalid(error.to_string()))?;
                (Kind::Text(text), Form::Verbatim)
            }
            ScalarKind::Float | ScalarKind::Integer(_) => {
                let number = super::number(&raw.as_str().replace('_', "")).map_err(invalid)?;
                (Kind::Number(number), Form::Scalar)
            }
        };
        self.extend_section(span.end);
        self.value(Element::new(kind, form, span)).map(drop)
    }

    fn open(&mut self, kind: Kind, span: Range<usize>) -> Result<(), Error> {
        let id = self.value(Element::new(kind, Form::Flow, span))?;
        self.open.push(id);
        Ok(())
    }

    fn close(&mut self, end: usize) {
        if let Some(id) = self.open.pop() {
            self.document[id].span.end = end;
        }
        self.extend_section(end);
    }

    fn extend_section(&mut self, end: usize) {
        if self.section != ROOT {
            self.document[self.section].span.end = end;
        }
    }

    fn value(&mut self, element: Element) -> Result<Id, Error> {
        let host = self.open.last().copied().unwrap_or(self.section);
        let keys = std::mem::take(&mut self.keys);
        let Some((last, outer)) = keys.split_last() else {
            return self.document.push(host, host, element);
        };
        let mut table = host;
        for key in outer {
            table = match self.find(table, key) {
                None => self.define(table, host, key, unwritten(Kind::Map, Form::Dotted, key))?,
                Some(id) if self.document[id].is_map() && !self.document[id].form.is_written() => {
                    (self.document[id].form, self.document[id].host) = (Form::Dotted, host);
                    id
                }
                Some(_) => return Err(redefined(key)),
            };
        }
        let id = self.define(table, host, last, element)?;
        self.document[id].head.start = keys[0].1.start;
        Ok(id)
    }

    fn table(&mut self, header: Range<usize>) -> Result<(), Error> {
        let (parent, key) = self.header_parent(&header)?;
        let id = match self.find(parent, &key) {
            Some(id) if self.document[id].is_map() && self.document[id].form == Form::Implied => id,
            _ => self.define(
                parent,
                ROOT,
                &key,
                unwritten(Kind::Map, Form::Implied, &key),
            )?,
        };
        self.enter(id, header);
        Ok(())
    }

    fn array_table(&mut self, header: Range<usize>) -> Result<(), Error> {
        let (parent, key) = self.header_parent(&header)?;
        let list = match self.find(parent, &key) {
            Some(id) if self.document[id].is_list() && self.document[id].form == Form::Implied => {
                id
            }
            _ => self.define(
                parent,
                ROOT,
                &key,
                unwritten(Kind::List, Form::Implied, &key),
            )?,
        };
        let item = unwritten(Kind::Map, Form::Implied, &key);
        let id = self.document.push(list, ROOT, item)?;
        self.enter(id, header);
        Ok(())
    }

    fn enter(&mut self, id: Id, header: Range<usize>) {
        let table = &mut self.document[id];
        (table.form, table.inside) = (Form::Section, header.end);
        (table.head, table.span) = (header.clone(), header);
        self.section = id;
    }

    /// The table that a header's keys lead to, and the last of them.
    fn header_parent(&mut self, header: &Range<usize>) -> Result<(Id, Key), Error> {
        let mut keys = std::mem::take(&mut self.keys);
        let keyless = || Cause::syntax("TOML", "expected a key").at(header.start);
        let last = keys.pop().ok_or_else(keyless)?;
        let mut table = ROOT;
        for key in &keys {
            table = match self.find(table, key).map(|id| (id, &self.document[id])) {
                None => self.define(table, ROOT, key, unwritten(Kind::Map, Form::Implied, key))?,
                Some((_, old)) if old.form.is_written() && old.form != Form::Section => {
                    return Err(redefined(key));
                }
                Some((id, old)) if old.is_list() => old.children.last().copied().unwrap_or(id),
                Some((id, _)) => id,
            };
        }
        Ok((table, last))
    }

    fn find(&self, table: Id, key: &Key) -> Option<Id> {
        self.known.get(&(table, key.0.clone())).copied()
    }

    fn define(&mut self, table: Id, host: Id, key: &Key, element: Element) -> Result<Id, Error> {
        let element = element.keyed(&key.0, key.1.clone());
        let id = self.document.push(table, host, element)?;
        match self.known.insert((table, key.0.clone()), id) {
            None => Ok(id),
            Some(_) => Err(redefined(key)),
        }
    }
}

fn unwritten(kind: Kind, form: Form, key: &Key) -> Element {
    Element::new(kind, form, key.1.clone())
}

fn redefined((key, span): &Key) -> Error {
    Cause::syntax("TOML", format!("the key `{key}` appears more than once")).at(span.start)
}
