//! How a format spells values between brackets and braces.

use crate::Value;

pub(crate) struct Spelling {
    pub(crate) key: fn(&str) -> String,
    pub(crate) string: fn(&str) -> String,
    pub(crate) number: fn(&str) -> &str,
    pub(crate) null: Result<&'static str, &'static str>,
    /// Between a key and its value.
    pub(crate) assign: &'static str,
    /// Inside the braces of a map on one line.
    pub(crate) padding: &'static str,
    /// Whether a collection takes a line for each entry, where there is room.
    pub(crate) is_tall: fn(&Value) -> bool,
    /// Tall maps have no commas and align their values, and tall lists end with a comma.
    pub(crate) columns: bool,
}

impl Spelling {
    /// Whether the lines of a tall collection end in commas, and whether its last does.
    pub(super) fn commas(&self, is_map: bool) -> (bool, bool) {
        (!(self.columns && is_map), self.columns && !is_map)
    }
}

/// The inside of a double-quoted string, with the escapes that JSON, TOML and HCL share.
pub(crate) fn escaped(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => result.extend(character.escape_default()),
            _ if character.is_control() => result += &format!("\\u{:04x}", u32::from(character)),
            _ => result.push(character),
        }
    }
    result
}
