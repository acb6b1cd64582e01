//! What a patch step changed, in words for a commit message.

use indexmap::IndexMap;
use towpath_edit::{Change, Value};
use towpath_net::redact;

use crate::workspace::Place;

const MOST_LINES: usize = 100;
const LONGEST_VALUE: usize = 200;

pub(super) struct Summary {
    tree: Place,
    lines: IndexMap<String, Vec<String>>,
}

impl Summary {
    pub(super) fn new(tree: Place) -> Self {
        Self {
            tree,
            lines: IndexMap::new(),
        }
    }

    pub(super) fn note(&mut self, file: &Place, line: impl Into<String>) {
        self.lines
            .entry(file.relative_to(&self.tree).to_string())
            .or_default()
            .push(line.into());
    }

    pub(super) fn edited(
        &mut self,
        file: &Place,
        changes: &[Change],
        replaced: &[(String, String)],
    ) {
        for (old, new) in replaced {
            self.note(file, transition(old, new));
        }
        for Change { path, old, new, .. } in changes {
            let line = match (
                old.as_ref().map(|old| show(&old.into())),
                new.as_ref().map(show),
            ) {
                (Some(old), Some(new)) => transition(&old, &new),
                (None, Some(new)) => format!("{} (added)", shorten(&new)),
                _ => "removed".to_owned(),
            };
            self.note(file, format!("{path}: {line}"));
        }
    }

    pub(super) fn headline(&self) -> String {
        match self.lines.keys().collect::<Vec<_>>().as_slice() {
            [] => "No changes".to_owned(),
            [only] => format!("Updated {only}"),
            several => format!("Updated {} files", several.len()),
        }
    }

    pub(super) fn message(&self) -> String {
        let is_alone = self.lines.len() == 1;
        let lines = self.lines.iter().flat_map(|(file, lines)| {
            lines.iter().map(move |line| {
                if is_alone {
                    format!("\n- {line}")
                } else {
                    format!("\n- {file}: {line}")
                }
            })
        });
        let mut message = self.headline() + "\n" + &lines.take(MOST_LINES).collect::<String>();
        let total: usize = self.lines.values().map(Vec::len).sum();
        if total > MOST_LINES {
            message += &format!("\n- and {} more", total - MOST_LINES);
        }
        message.trim_end().to_owned()
    }
}

/// What a secret replaces is likely to be the secret before it.
fn transition(old: &str, new: &str) -> String {
    let old = if redact(new) == new {
        shorten(old)
    } else {
        "***".to_owned()
    };
    format!("{old} -> {}", shorten(new))
}

/// On one line. Secrets are masked first, as the cut could leave a part that is no longer known.
fn shorten(text: &str) -> String {
    let line = redact(text).replace('\r', "").replace('\n', "\\n");
    match line.char_indices().nth(LONGEST_VALUE) {
        Some((cut, _)) => format!("{}...", &line[..cut]),
        None if line.is_empty() => "\"\"".to_owned(),
        None => line,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(text) | Value::String(text) | Value::Computed { text, .. } => text.clone(),
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(show).collect::<Vec<_>>().join(", ")
        ),
        Value::Map(entries) => format!(
            "{{{}}}",
            entries
                .iter()
                .map(|(key, value)| format!("{key}: {}", show(value)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    }
}
