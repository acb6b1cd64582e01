//! The values of literal tokens. The lexer has already checked their quotes.

use winnow::combinator::{alt, delimited, preceded};
use winnow::token::{any, take, take_until};
use winnow::{Parser, Result as Parsed};

use crate::Value;
use crate::error::Fault;

pub(super) fn number(text: &str) -> Result<Value, Fault> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let integer = |digits, radix| i64::from_str_radix(digits, radix).ok().map(Value::Int);
    match text.split_at_checked(2) {
        Some(("0x", digits)) => integer(digits, 16),
        Some(("0o", digits)) => integer(digits, 8),
        Some(("0b", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e']) => text
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(Value::Float),
        _ => integer(&text, 10),
    }
    .ok_or_else(|| Fault::new("the number is malformed or too large"))
}

/// A doubled backtick stands for one.
pub(super) fn raw_string(text: &str) -> Value {
    Value::from(text[1..text.len() - 1].replace("``", "`"))
}

pub(super) fn string(text: &str) -> Result<Value, Fault> {
    let mut rest = &text[1..text.len() - 1];
    let mut content = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        content += plain;
        rest = escaped;
        let escape = alt((byte_escape.map(char::from), unicode_escape)).parse_next(&mut rest);
        content.push(escape.map_err(|_| bad_escape())?);
    }
    Ok(Value::from(content + rest))
}

pub(super) fn bytes(text: &str) -> Result<Value, Fault> {
    let mut rest = &text[2..text.len() - 1];
    let mut content = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        content.extend(plain.bytes());
        rest = escaped;
        content.push(byte_escape(&mut rest).map_err(|_| bad_escape())?);
    }
    content.extend(rest.bytes());
    Ok(Value::Bytes(content.into()))
}

fn bad_escape() -> Fault {
    Fault::new("invalid escape sequence; for a backslash, double it or use a string in backticks")
}

fn byte_escape(input: &mut &str) -> Parsed<u8> {
    let named = |name| match name {
        'a' => Some(0x07),
        'b' => Some(0x08),
        'f' => Some(0x0c),
        'n' => Some(b'\n'),
        'r' => Some(b'\r'),
        't' => Some(b'\t'),
        'v' => Some(0x0b),
        '\\' | '\'' | '"' => u8::try_from(name).ok(),
        _ => None,
    };
    let numeric = alt((
        preceded('x', take(2_usize)).verify_map(|digits| code(digits, 16)),
        take(3_usize).verify_map(|digits| code(digits, 8)),
    ));
    alt((any.verify_map(named), numeric.try_map(u8::try_from))).parse_next(input)
}

fn unicode_escape(input: &mut &str) -> Parsed<char> {
    alt((
        delimited("u{", take_until(1..=6, '}'), '}'),
        preceded('u', take(4_usize)),
        preceded('U', take(8_usize)),
    ))
    .verify_map(|digits| char::from_u32(code(digits, 16)?))
    .parse_next(input)
}

fn code(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}
