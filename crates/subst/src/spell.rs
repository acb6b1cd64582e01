//! How values are typed and quoted, as far as the formats agree.

use towpath_expr::Value;

use crate::expand::Expansion;

/// What an unquoted scalar that is exactly one placeholder holds.
pub(crate) enum Typed {
    String(String),
    /// Null, a number, a boolean, a list or a map, as JSON on one line.
    Json(String),
}

/// By the rule for the results of expressions. `escape` spells the strings in a list or a map.
pub(crate) fn retype(value: Expansion, escape: fn(&str) -> String) -> Typed {
    if value.is_verbatim {
        return Typed::String(value.text);
    }
    match Value::from(value.text.as_str()).retyped().as_str() {
        Some(text) => Typed::String(text.to_owned()),
        None => respell(&value.text, escape).map_or(Typed::String(value.text), Typed::Json),
    }
}

/// Works on the text, as parsing and printing would turn `[1.10]` into `[1.1]`.
fn respell(mut json: &str, escape: fn(&str) -> String) -> Option<String> {
    let mut out = String::new();
    while let Some(c) = json.chars().next() {
        let mut length = c.len_utf8();
        match c {
            '"' => {
                length = string_length(json)?;
                let text: String = serde_json::from_str(&json[..length]).ok()?;
                out.extend(["\"", &escape(&text), "\""]);
            }
            ',' | ':' => out.extend([c, ' ']),
            _ if c.is_whitespace() => {}
            _ => out.push(c),
        }
        json = &json[length..];
    }
    Some(out)
}

/// The length of the double-quoted string that `text` starts with, if it is closed on its line.
pub(crate) fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            b'"' if !is_escaped => return Some(index + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    None
}

/// The line end that `text` uses first.
pub(crate) fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Starts each line of `text` but the first with `indent` spaces. An empty line gets none, and the
/// last line is empty only if `ends_line`.
pub(crate) fn indent_lines(text: &str, line_end: &str, indent: usize, ends_line: bool) -> String {
    let mut lines = text.split('\n').peekable();
    let mut out = lines.next().unwrap_or_default().to_owned();
    while let Some(line) = lines.next() {
        out.push_str(line_end);
        if !line.is_empty() || (lines.peek().is_none() && !ends_line) {
            out.extend(std::iter::repeat_n(' ', indent));
        }
        out.push_str(line);
    }
    out
}

/// The bytes that [`indent_lines`] may add, to be paid for first.
pub(crate) fn indent_cost(text: &str, indent: usize) -> usize {
    text.matches('\n').count().saturating_mul(indent)
}
