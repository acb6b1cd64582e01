//! Whether a new value in an HCL body is an attribute or a block, and where it goes.
//!
//! Only a schema could tell for certain. A value is a block where its siblings show it to be one, or
//! where Terraform's top-level blocks do; anything else is an attribute.

use super::{SPELLING, is_name, quoted};
use crate::Value;
use crate::resolve::Id;
use crate::spans::{Addition, Document, Form, Insertion, Pen, ROOT, Unfit};

/// Each type with its number of labels.
const TERRAFORM_BLOCKS: [(&str, usize); 8] = [
    ("data", 2),
    ("locals", 0),
    ("module", 1),
    ("output", 1),
    ("provider", 1),
    ("resource", 2),
    ("terraform", 0),
    ("variable", 1),
];

pub(super) fn insert(pen: &Pen<'_>, parent: Id, new: &Addition) -> Result<Insertion, Unfit> {
    let document = pen.document;
    if document[parent].is_list() && !matches!(new.value, Value::Map(_)) {
        return Err("a list of blocks can hold only maps".to_owned());
    }
    let is_body = document[parent].form != Form::Implied;
    let host = if is_body {
        parent
    } else {
        document[parent].host
    };
    let after = match new.after {
        Some(child) => document.last_piece(child, host),
        None if is_body => None,
        None if document[parent].is_map() => document.last_piece(parent, host),
        None => document
            .pieces(parent)
            .next()
            .and_then(|first| document.previous(first)),
    };
    let Some(labels) = labels_to_come(document, parent, new) else {
        let name = new.key.clone().filter(|key| is_name(key));
        let key = new.key.as_deref().unwrap_or_default();
        let name = name.ok_or_else(|| not_a_name(key))?;
        // Attributes stand together, above the blocks that end a body.
        let is_attribute = |&id: &Id| document[id].form != Form::Block;
        let last = || document[host].entries.iter().copied().rfind(is_attribute);
        let after = after
            .filter(is_attribute)
            .or_else(last)
            .or(after.filter(|_| host == ROOT));
        return pen.entry(&SPELLING, host, after, Some(name), &new.value);
    };

    let mut words = Vec::from_iter(new.key.as_deref());
    let mut outer = parent;
    while outer != host {
        if document[document[outer].parent].is_map() {
            words.push(&document[outer].key);
        }
        outer = document[outer].parent;
    }
    let mut header = words.pop().unwrap_or_default().to_owned();
    header.extend(
        words
            .iter()
            .rev()
            .map(|label| format!(" {}", quoted(label))),
    );

    let indent = pen.indent_in(host, after.or(document[host].entries.first().copied()));
    let mut blocks = Vec::new();
    write(pen, &header, labels, &new.value, &indent, &mut blocks)?;
    let text = blocks.join(&format!("{0}{0}{indent}", pen.line_break()));
    Ok(Insertion {
        spaced: true,
        rank: document[parent].depth,
        ..Insertion::line(host, after, &indent, text)
    })
}

/// How many levels of the new value are labels, or `None` if it is an attribute.
fn labels_to_come(document: &Document, parent: Id, new: &Addition) -> Option<usize> {
    let labels_under = |mut id: Id| {
        let mut labels = 0;
        while document[id].form == Form::Implied && document[id].is_map() {
            (id, labels) = (*document[id].children.first()?, labels + 1);
        }
        matches!(document[id].form, Form::Implied | Form::Block).then_some(labels)
    };
    if document[parent].form == Form::Implied {
        return labels_under(*document[parent].children.first()?);
    }
    let key = new.key.as_deref()?;
    let labels = match new.after.filter(|&id| document[id].key == key) {
        Some(namesake) => labels_under(namesake)?,
        None => {
            let &(_, labels) = TERRAFORM_BLOCKS.iter().find(|(name, _)| *name == key)?;
            // A file without blocks is one of variables, which may have any name.
            let mut entries = document[ROOT].entries.iter();
            (parent == ROOT && entries.any(|&id| document[id].form == Form::Block))
                .then_some(labels)?
        }
    };
    is_blocks(&new.value, labels).then_some(labels)
}

fn is_blocks(value: &Value, labels: usize) -> bool {
    match (value, labels.checked_sub(1)) {
        (Value::Map(_), None) => true,
        (Value::Map(entries), Some(rest)) => {
            !entries.is_empty() && entries.iter().all(|(_, value)| is_blocks(value, rest))
        }
        _ => labels == 0 && value.is_maps(),
    }
}

fn write(
    pen: &Pen<'_>,
    header: &str,
    labels: usize,
    value: &Value,
    indent: &str,
    blocks: &mut Vec<String>,
) -> Result<(), Unfit> {
    match value {
        Value::Map(entries) if labels == 0 => {
            if let Some((key, _)) = entries.iter().find(|(key, _)| !is_name(key)) {
                return Err(not_a_name(key));
            }
            let (line_break, inner) = (pen.line_break(), format!("{indent}{}", pen.step()));
            let lines = pen.entries(&SPELLING, str::to_owned, entries, Some(&inner))?;
            let body: String = lines
                .iter()
                .map(|line| format!("{inner}{line}{line_break}"))
                .collect();
            blocks.push(match body.as_str() {
                "" => format!("{header} {{}}"),
                _ => format!("{header} {{{line_break}{body}{indent}}}"),
            });
            Ok(())
        }
        Value::Map(entries) if !entries.is_empty() => {
            entries.iter().try_for_each(|(label, value)| {
                write(
                    pen,
                    &format!("{header} {}", quoted(label)),
                    labels - 1,
                    value,
                    indent,
                    blocks,
                )
            })
        }
        Value::List(items) if labels == 0 && value.is_maps() => {
            (items.iter()).try_for_each(|item| write(pen, header, 0, item, indent, blocks))
        }
        _ if labels == 0 => Err(format!("`{header}` is a block, so its value must be a map")),
        _ => Err(format!(
            "`{header}` needs another label, so its value must be a map of blocks"
        )),
    }
}

fn not_a_name(key: &str) -> Unfit {
    format!("`{key}` is not a valid name for an HCL attribute")
}
