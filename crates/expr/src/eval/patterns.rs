//! Regular expressions for `matches`, read as Go reads them and compiled once per evaluation.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use regex::{Regex, RegexBuilder};

use crate::error::Fault;
use crate::limits::{Budget, SOURCE_BYTES};

const COMPILED_BYTES: usize = 1 << 20;
/// Allows a few hundred distinct patterns, and so bounds the memory of the cache.
const COMPILE_STEPS: usize = 4_000;

#[derive(Default)]
pub(super) struct Cache(HashMap<String, Regex>);

impl Cache {
    pub(super) fn is_match(
        &mut self,
        pattern: &str,
        text: &str,
        budget: &Budget,
    ) -> Result<bool, Fault> {
        let regex = match self.0.entry(pattern.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                budget.spend_steps(COMPILE_STEPS + pattern.len())?;
                entry.insert(compile(pattern)?)
            }
        };
        // At worst, a search does work for each part of the pattern at each byte of the text.
        budget.spend_bytes(text.len().saturating_mul(pattern.len() / 8))?;
        Ok(regex.is_match(text))
    }
}

fn compile(pattern: &str) -> Result<Regex, Fault> {
    let too_large = || Fault::new("the regular expression is too large");
    if pattern.len() > SOURCE_BYTES {
        return Err(too_large());
    }
    RegexBuilder::new(&from_go(pattern))
        .size_limit(COMPILED_BYTES)
        .dfa_size_limit(COMPILED_BYTES)
        .nest_limit(64)
        .build()
        .map_err(|error| match error {
            // The lines before the last quote the pattern.
            regex::Error::Syntax(report) => {
                let cause = report
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                Fault::new(format!("invalid regular expression: {cause}"))
            }
            _ => too_large(),
        })
}

/// Respells what the two dialects read differently. In Go, `\d`, `\s`, `\w` and `\b` are ASCII,
/// classes do not nest or intersect, and a `{` that starts no count is literal.
fn from_go(pattern: &str) -> String {
    let mut translated = String::new();
    let mut in_class = false;
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
        let length = match first {
            '\\' if starts(&["\\Q"]) => through("\\E"),
            '\\' if starts(&["\\p{", "\\P{", "\\x{"]) => through("}"),
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            '[' if in_class && starts(&["[:"]) => through(":]"),
            '[' if !in_class && starts(&["[^]"]) => 3,
            '[' if !in_class && starts(&["[]"]) => 2,
            _ => first.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        match piece {
            "\\d" => translated += "[0-9]",
            "\\D" => translated += "[^0-9]",
            "\\s" => translated += r"[\t\n\f\r ]",
            "\\S" => translated += r"[^\t\n\f\r ]",
            "\\w" => translated += "[0-9A-Za-z_]",
            "\\W" => translated += "[^0-9A-Za-z_]",
            "\\b" | "\\B" => translated.extend(["(?-u:", piece, ")"]),
            "\\<" | "\\>" => translated += &piece[1..],
            "[" | "&" | "~" if in_class => translated.extend(["\\", piece]),
            "{" if !starts_count(after) => translated += "\\{",
            _ => match piece.strip_prefix("\\Q") {
                Some(literal) => {
                    translated += &regex::escape(literal.strip_suffix("\\E").unwrap_or(literal))
                }
                None => translated += piece,
            },
        }
        in_class = if in_class { piece != "]" } else { first == '[' };
        rest = after;
    }
    translated
}

fn starts_count(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ',')
            .starts_with('}')
}
