//! Text that must stay text.
//!
//! Escaping would not do: forges act on `@name`, `fixes #1` and `/merge` anywhere but in code.

use towpath_net::redact;

const LONGEST_SPAN: usize = 200;

/// A code span, on one line.
pub(super) fn span(text: &str) -> String {
    let text = redact(text).replace(char::is_control, " ");
    let mut text = text.trim().to_owned();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_SPAN) {
        text.replace_range(end.., "…");
    }
    match "`".repeat(longest_run(&text) + 1) {
        fence if fence.len() == 1 && !text.is_empty() => format!("`{text}`"),
        fence => format!("{fence} {text} {fence}"),
    }
}

/// A code block. Its lines are indented too, as GitLab looks for commands at the start of a line.
pub(super) fn block(text: &str) -> String {
    let text = redact(text).replace(|letter: char| letter.is_control() && letter != '\n', " ");
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    let lines: String = text.lines().map(|line| format!(" {line}\n")).collect();
    format!("{fence}\n{lines}{fence}")
}

fn longest_run(text: &str) -> usize {
    let runs = text.split(|letter| letter != '`');
    runs.map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_ends_a_span_early() {
        assert_eq!(span("fixes #1, @all"), "`fixes #1, @all`");
        assert_eq!(span("`a`` <b>\n/merge"), "``` `a`` <b> /merge ```");
        assert_eq!(span(&"é".repeat(300)), format!("`{}…`", "é".repeat(200)));
    }

    #[test]
    fn nothing_ends_a_block_early() {
        assert_eq!(block("```\r/merge\n/x"), "````\n ``` /merge\n /x\n````");
    }
}
