//! Text inside quotes, for the editors and for substitution.

/// Leaves out what YAML forbids, and the characters that YAML 1.1 takes for line breaks.
pub fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// The inside of a double-quoted string, in the escapes that YAML, JSON and HCL share.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_printable(c) => out.push(c),
            _ => out.push_str(&format!("\\u{:04X}", u32::from(c))),
        }
    }
    out
}

pub fn double_quoted(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// So that HCL does not take it for a template.
pub fn without_templates(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}
