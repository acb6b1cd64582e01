//! What unquoted text means: to the YAML 1.2 core schema, which we read by, and to the YAML 1.1
//! readers (Kubernetes, Helm, PyYAML) that read what we write.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Null,
    Bool(bool),
    Int,
    Float,
    String,
}

pub(super) fn core_type(text: &str) -> Type {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Type::Null,
        "true" | "True" | "TRUE" => Type::Bool(true),
        "false" | "False" | "FALSE" => Type::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Type::Float,
        _ if digits(unsigned(text), 10) || prefixed(text, "0o", 8) || prefixed(text, "0x", 16) => {
            Type::Int
        }
        _ if is_float(unsigned(text)) => Type::Float,
        _ => Type::String,
    }
}

pub(super) fn is_number(text: &str) -> bool {
    matches!(core_type(text), Type::Int | Type::Float)
}

/// Whether YAML 1.1 reads a boolean or a number where YAML 1.2 reads a string.
pub(super) fn is_typed_in_yaml_1_1(text: &str) -> bool {
    const BOOLEANS: [&str; 16] = [
        "y", "Y", "yes", "Yes", "YES", "n", "N", "no", "No", "NO", "on", "On", "ON", "off", "Off",
        "OFF",
    ];
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return BOOLEANS.contains(&text);
    }
    let bare = unsigned(text).replace('_', "").to_ascii_lowercase();
    let has_radix =
        |(prefix, radix)| prefixed(&bare, prefix, radix) || (bare == prefix && text.contains('_'));
    is_float(&bare)
        || [("0b", 2), ("0o", 8), ("0x", 16)]
            .into_iter()
            .any(has_radix)
        || is_sexagesimal(&bare)
}

/// Whether every reader takes the unquoted text for a string.
pub(super) fn is_always_string(text: &str) -> bool {
    core_type(text) == Type::String
        && !is_typed_in_yaml_1_1(text)
        && !is_timestamp(text)
        && !matches!(text, "=" | "<<")
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix))
}

fn prefixed(text: &str, prefix: &str, radix: u32) -> bool {
    text.strip_prefix(prefix)
        .is_some_and(|rest| digits(rest, radix))
}

fn is_float(text: &str) -> bool {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let mantissa_fits = match mantissa.split_once('.') {
        Some(("", part) | (part, "")) => digits(part, 10),
        Some((whole, fraction)) => digits(whole, 10) && digits(fraction, 10),
        None => digits(mantissa, 10),
    };
    (mantissa_fits && digits(unsigned(exponent), 10)) || matches!(text, ".inf" | ".Inf" | ".INF")
}

/// Base 60, as in `22:22` or `1:30:00.5`.
fn is_sexagesimal(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else {
        return false;
    };
    digits(first, 10)
        && rest
            .split(':')
            .all(|part| digits(part, 10) && (part.len() == 1 || (part.len() == 2 && part < "60")))
        && (fraction.is_empty() || digits(fraction, 10))
}

/// A date, alone or before what could be a time.
fn is_timestamp(text: &str) -> bool {
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:"));
    let mut widths = date
        .split('-')
        .map(|part| if digits(part, 10) { part.len() } else { 0 });
    matches!(
        [(); 4].map(|()| widths.next()),
        [Some(4), Some(1 | 2), Some(1 | 2), None]
    ) && time
        .trim_start()
        .split_once(':')
        .is_some_and(|(hours, _)| digits(hours, 10))
}
