//! JSON as Go's `encoding/json` writes it, down to its escapes for HTML.

use super::{as_json_string, entries, plain, shortest};
use crate::Value;
use crate::error::Fault;
use crate::limits::check_size;

pub(crate) fn json(value: &Value) -> Result<String, Fault> {
    let mut out = String::new();
    write(&mut out, value, None)?;
    Ok(out)
}

pub(crate) fn indented_json(value: &Value) -> Result<String, Fault> {
    let mut out = String::new();
    write(&mut out, value, Some(0))?;
    Ok(out)
}

/// A string in double quotes, which JSON and YAML both read back.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `depth` is absent in the compact form.
fn write(out: &mut String, value: &Value, depth: Option<usize>) -> Result<(), Fault> {
    match value {
        Value::Array(items) => {
            write_members(
                out,
                ['[', ']'],
                items.iter().map(|item| (None, item)).collect(),
                depth,
            )?;
        }
        Value::Map(_) | Value::Record(_) => {
            let members = entries(value)
                .into_iter()
                .map(|(key, item)| (Some(key), item));
            write_members(out, ['{', '}'], members.collect(), depth)?;
        }
        _ => write_scalar(out, value)?,
    }
    Ok(check_size(1, out.len())?)
}

fn write_scalar(out: &mut String, value: &Value) -> Result<(), Fault> {
    match value {
        Value::Nil => *out += "null",
        Value::Float(number) if number.is_finite() => *out += &shortest(*number, -6..21, 1),
        Value::Float(_) => return Err(Fault::new("cannot print a number that is infinite or NaN")),
        Value::Duration(number) => *out += &number.to_string(),
        Value::Named(number, _) => *out += &number.to_string(),
        _ => match as_json_string(value) {
            Some(text) => write_string(out, &text),
            None => *out += &plain(value),
        },
    }
    Ok(())
}

fn write_members(
    out: &mut String,
    [opener, closer]: [char; 2],
    members: Vec<(Option<&String>, &Value)>,
    depth: Option<usize>,
) -> Result<(), Fault> {
    let inner = depth.map(|depth| depth + 1);
    out.push(opener);
    for (position, (key, item)) in members.iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        start_line(out, inner);
        if let Some(key) = key {
            write_string(out, key);
            *out += if depth.is_some() { ": " } else { ":" };
        }
        write(out, item, inner)?;
    }
    if !members.is_empty() {
        start_line(out, depth);
    }
    out.push(closer);
    Ok(())
}

fn start_line(out: &mut String, depth: Option<usize>) {
    if let Some(depth) = depth {
        out.extend(["\n", &"  ".repeat(depth)]);
    }
}

fn write_string(out: &mut String, text: &str) {
    for character in quoted(text).chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                *out += &format!("\\u{:04x}", u32::from(character))
            }
            _ => out.push(character),
        }
    }
}
