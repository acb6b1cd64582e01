//! YAML as Go's yaml.v3 writes it. A string that YAML 1.1 or 1.2 could read as anything else is quoted.

use super::{as_json_string, entries, plain};
use crate::Value;
use crate::error::Fault;
use crate::limits::check_size;

const INDENT: usize = 4;
/// A longer key needs the explicit form, `? key`.
const SIMPLE_KEY_BYTES: usize = 128;

pub(crate) fn yaml(value: &Value) -> Result<String, Fault> {
    let mut out = String::new();
    write(&mut out, value, if is_block(value) { 0 } else { INDENT })?;
    Ok(out)
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Map(entries) | Value::Record(entries) => !entries.is_empty(),
        _ => false,
    }
}

/// Writes from the cursor to the end of the value's last line. Further lines start at `indent`.
fn write(out: &mut String, value: &Value, indent: usize) -> Result<(), Fault> {
    match value {
        Value::Array(items) if is_block(value) => {
            for item in items.iter() {
                pad(out, indent);
                *out += "- ";
                write(out, item, indent + 2)?;
            }
        }
        _ if is_block(value) => {
            let mut entries = entries(value);
            if matches!(value, Value::Map(_)) {
                entries.sort_by_cached_key(|(key, _)| natural_order(key));
            }
            for (key, item) in entries {
                write_key(out, key, indent);
                out.push(if is_block(item) { '\n' } else { ' ' });
                write(out, item, (indent / INDENT + 1) * INDENT)?;
            }
        }
        Value::String(text) if fits_literal_block(text) => write_literal_block(out, text, indent)?,
        _ => out.extend([&scalar(value), "\n"]),
    }
    Ok(check_size(1, out.len())?)
}

/// Sorts punctuation before numbers and numbers before letters, and `a2` before `a10`. Straight
/// after a number, letters come first.
fn natural_order(key: &str) -> Vec<(u8, u32)> {
    const NUMBER: u8 = 2;
    let mut ranks: Vec<(u8, u32)> = Vec::new();
    for character in key.chars() {
        let number = ranks.last_mut().filter(|(class, _)| *class == NUMBER);
        match (character.to_digit(10), number) {
            (Some(digit), Some((_, number))) => {
                *number = number.saturating_mul(10).saturating_add(digit)
            }
            (Some(digit), None) => ranks.push((NUMBER, digit)),
            (None, _) if !character.is_alphabetic() => ranks.push((1, character.into())),
            (None, Some(_)) => ranks.push((0, character.into())),
            (None, None) => ranks.push((3, character.into())),
        }
    }
    ranks
}

/// Indents, unless the line has already begun with a `- `.
fn pad(out: &mut String, indent: usize) {
    if out.ends_with('\n') {
        *out += &" ".repeat(indent);
    }
}

fn write_key(out: &mut String, key: &str, indent: usize) {
    pad(out, indent);
    if key.len() > SIMPLE_KEY_BYTES {
        out.extend(["? ", &string(key), "\n"]);
        pad(out, indent);
    } else {
        *out += &string(key);
    }
    out.push(':');
}

fn scalar(value: &Value) -> String {
    match value {
        Value::Nil => "null".to_owned(),
        Value::Array(_) => "[]".to_owned(),
        Value::Map(_) | Value::Record(_) => "{}".to_owned(),
        Value::Float(number) if number.is_nan() => ".nan".to_owned(),
        Value::Float(f64::INFINITY) => ".inf".to_owned(),
        Value::Float(f64::NEG_INFINITY) => "-.inf".to_owned(),
        Value::Time(_) | Value::Named(..) => value.to_text(),
        _ => as_json_string(value).map_or_else(|| plain(value), |text| string(&text)),
    }
}

/// Text whose first line is empty or indented would need an indentation hint, and is quoted instead.
fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && text
            .chars()
            .all(|c| matches!(c, '\n' | '\t') || is_printable(c))
}

fn write_literal_block(out: &mut String, text: &str, indent: usize) -> Result<(), Fault> {
    *out += match text.strip_suffix('\n') {
        None => "|-\n",
        Some(rest) if rest.ends_with('\n') => "|+\n",
        Some(_) => "|\n",
    };
    for line in text.lines() {
        if !line.is_empty() {
            pad(out, indent);
        }
        out.extend([line, "\n"]);
        check_size(1, out.len())?;
    }
    Ok(())
}

fn string(text: &str) -> String {
    if reads_as_another_type(text) || !text.chars().all(is_printable) {
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    } else if has_syntax(text) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        text.to_owned()
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn escape(c: char) -> String {
    match (c, u32::from(c)) {
        ('"' | '\\', _) => format!("\\{c}"),
        ('\n' | '\r' | '\t', _) => c.escape_default().to_string(),
        _ if is_printable(c) => c.to_string(),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}

fn has_syntax(text: &str) -> bool {
    text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["- ", "? ", "---", "..."]
            .iter()
            .any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

fn reads_as_another_type(text: &str) -> bool {
    const WORDS: [&str; 16] = [
        "", "~", "<<", "null", "true", "false", "y", "n", "yes", "no", "on", "off", ".nan", ".inf",
        "+.inf", "-.inf",
    ];
    WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_number(text)
        || is_timestamp(text)
}

fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return false;
    }
    let bare = unsigned.replace('_', "").to_ascii_lowercase();
    match bare.split_at_checked(2) {
        Some(("0x" | "0o" | "0b", digits)) => digits.chars().all(|c| c.is_ascii_hexdigit()),
        // YAML 1.1 reads `1:30` in base 60.
        _ => bare.split(':').all(|part| part.parse::<f64>().is_ok()),
    }
}

fn is_timestamp(text: &str) -> bool {
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    date.find('-') == Some(4) && date.split('-').count() == 3 && date.split('-').all(is_number)
}
