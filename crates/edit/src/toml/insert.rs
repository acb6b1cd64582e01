//! Where a new TOML value goes, and whether as a line, an inline table or a section.
//!
//! A line must come before the next header. A section must come after every line of the one above
//! it, and before the next item of any array of tables that it is part of.

use super::{SPELLING, key};
use crate::Value;
use crate::resolve::Id;
use crate::spans::{Addition, Document, Form, Insertion, Pen, ROOT, Unfit};

pub(super) fn insert(pen: &mut Pen<'_>, table: Id, new: &Addition) -> Result<Insertion, Unfit> {
    let document = pen.document;
    let element = &document[table];
    let name = new.key.as_deref().unwrap_or_default();
    let is_inline_table = |&id: &Id| document[id].form == Form::Flow && document[id].is_map();
    match element.form {
        Form::Flow => pen.in_flow(&SPELLING, table, new),
        Form::Dotted => line(pen, table, element.host, new),
        Form::Implied if element.is_list() => item(pen, table, new),
        Form::Implied if !is_tables(&new.value) => {
            let mut text = format!(
                "{} = {}",
                key(name),
                pen.value(&SPELLING, &new.value, None)?
            );
            let spaced = pen.headed.insert(table);
            if spaced {
                text = format!(
                    "[{}]{}{text}",
                    dotted(document, ROOT, table, None),
                    pen.line_break()
                );
            }
            let section = section(document, table, last_section(document, table), text);
            Ok(Insertion {
                spaced,
                rank: section.rank + 1,
                ..section
            })
        }
        Form::File | Form::Section
            if !is_tables(&new.value) || lines(document, table).iter().any(is_inline_table) =>
        {
            line(pen, table, table, new)
        }
        _ => {
            let mut sections = Vec::new();
            let path = dotted(document, ROOT, table, Some(name));
            write(pen, &path, &new.value, false, &mut sections)?;
            let text = sections.join(&pen.line_break().repeat(2));
            Ok(section(
                document,
                table,
                last_section(document, table),
                text,
            ))
        }
    }
}

/// Whether `value` is written with headers where there is a choice.
fn is_tables(value: &Value) -> bool {
    value.is_maps() || matches!(value, Value::Map(entries) if !entries.is_empty())
}

/// The entries of `host` that are no sections, which all come before those that are.
fn lines(document: &Document, host: Id) -> &[Id] {
    let entries = &document[host].entries;
    &entries[..entries.partition_point(|&id| document[id].form != Form::Section)]
}

/// `key = value` in `host`, which is `table` or holds its dotted keys.
fn line(pen: &Pen<'_>, table: Id, host: Id, new: &Addition) -> Result<Insertion, Unfit> {
    let document = pen.document;
    let is_line = |&id: &Id| document[id].form != Form::Section && document[id].host == host;
    let last_line = |of: Id| {
        let pieces = document.pieces(of).filter(is_line);
        pieces.max_by_key(|&id| document[id].head.start)
    };
    let after = (new.after.and_then(last_line))
        .or_else(|| last_line(table))
        .or_else(|| lines(document, host).last().copied());
    let key = dotted(document, host, table, new.key.as_deref());
    pen.entry(&SPELLING, host, after, Some(key), &new.value)
}

fn item(pen: &Pen<'_>, list: Id, new: &Addition) -> Result<Insertion, Unfit> {
    let document = pen.document;
    if !matches!(new.value, Value::Map(_)) {
        return Err("an array of tables can hold only maps".to_owned());
    }
    let mut sections = Vec::new();
    write(
        pen,
        &dotted(document, ROOT, list, None),
        &new.value,
        true,
        &mut sections,
    )?;
    let after = match new.after {
        Some(item) => document.last_piece(item, ROOT),
        None => document[list]
            .children
            .first()
            .and_then(|&first| document.previous(first)),
    };
    let text = sections.join(&pen.line_break().repeat(2));
    Ok(section(document, list, after, text))
}

fn section(document: &Document, parent: Id, after: Option<Id>, text: String) -> Insertion {
    Insertion {
        spaced: true,
        rank: 2 * document[parent].depth,
        ..Insertion::line(ROOT, after, "", text)
    }
}

fn last_section(document: &Document, table: Id) -> Option<Id> {
    match table {
        ROOT => document[ROOT].entries.last().copied(),
        _ => document.last_piece(table, ROOT),
    }
}

/// The keys that lead from `outer` to `inner`, and on to `last`.
fn dotted(document: &Document, outer: Id, mut inner: Id, last: Option<&str>) -> String {
    let mut keys = Vec::from_iter(last.map(key));
    while inner != outer && inner != ROOT {
        let element = &document[inner];
        if document[element.parent].is_map() {
            keys.push(key(&element.key));
        }
        inner = element.parent;
    }
    keys.reverse();
    keys.join(".")
}

/// Writes a map or a list of maps. A table that holds only tables needs no header of its own.
fn write(
    pen: &Pen<'_>,
    path: &str,
    value: &Value,
    is_item: bool,
    sections: &mut Vec<String>,
) -> Result<(), Unfit> {
    let entries = match value {
        Value::Map(entries) => entries,
        Value::List(items) => {
            return (items.iter()).try_for_each(|item| write(pen, path, item, true, sections));
        }
        _ => return Ok(()),
    };
    let (tables, lines): (Vec<_>, Vec<_>) = entries.iter().partition(|(_, value)| is_tables(value));
    if is_item || !lines.is_empty() {
        let mut text = if is_item {
            format!("[[{path}]]")
        } else {
            format!("[{path}]")
        };
        for (name, value) in lines {
            let value = pen.value(&SPELLING, value, None)?;
            text += &format!("{}{} = {value}", pen.line_break(), key(name));
        }
        sections.push(text);
    }
    tables.into_iter().try_for_each(|(name, value)| {
        write(
            pen,
            &format!("{path}.{}", key(name)),
            value,
            false,
            sections,
        )
    })
}
