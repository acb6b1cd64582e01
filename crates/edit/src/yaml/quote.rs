//! Spells a string so that every YAML reader gets that string back.

use granit_parser::ScalarKind;

use super::schema::is_always_string;
use crate::escapes::{double_quoted, is_printable};
use crate::lines::BLANKS;

/// On one line: in the `preferred` style if that can hold it, and otherwise double-quoted.
pub(super) fn one_line(text: &str, preferred: ScalarKind, in_flow: bool) -> String {
    match preferred {
        ScalarKind::DoubleQuoted => double_quoted(text),
        ScalarKind::SingleQuoted if text.chars().all(is_printable) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ if can_be_plain(text, in_flow) => text.to_owned(),
        _ => double_quoted(text),
    }
}

/// As a `|` or `>` scalar with its lines at `indent`, if the plainest headers can hold it.
pub(super) fn block(text: &str, folded: bool, indent: usize) -> Option<String> {
    let (body, chomping) = text
        .strip_suffix('\n')
        .map_or((text, "-"), |body| (body, ""));
    let needs_indent_indicator = body.trim_start_matches('\n').starts_with(BLANKS);
    let ends_blank = body
        .rsplit('\n')
        .next()
        .is_none_or(|last| last.trim_matches(BLANKS).is_empty());
    if needs_indent_indicator
        || ends_blank
        || !body
            .chars()
            .all(|c| is_printable(c) || matches!(c, '\n' | '\t'))
    {
        return None;
    }
    // Folding spares indented lines; a literal says the same more plainly.
    let folded = folded && !body.split('\n').any(|line| line.starts_with(BLANKS));
    let mut out = format!("{}{chomping}", if folded { '>' } else { '|' });
    let mut after_text = false;
    for line in body.split('\n') {
        out.push_str(if folded && after_text { "\n\n" } else { "\n" });
        after_text = !line.is_empty();
        if after_text {
            out.push_str(&" ".repeat(indent));
            out.push_str(line);
        }
    }
    Some(out)
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let looks_like_syntax = text.starts_with(|first| " ?:,[]{}#&*!|>'\"%@`".contains(first))
        || ["- ", "---", "..."].iter().any(|start| text.starts_with(start))
        || text == "-"
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        // libyaml also ends a plain scalar at `?` in a flow collection.
        || (in_flow && (text.contains([',', '[', ']', '{', '}', '?']) || text.ends_with(" -")));
    !looks_like_syntax && text.chars().all(is_printable) && is_always_string(text)
}
