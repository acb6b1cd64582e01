//! A fault in a manifest, with its line underlined.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use towpath_model::load::{Diagnostic, Severity};
use towpath_net::mask_url_passwords;

use super::Ui;
use super::line::harmless;

impl Ui {
    pub(crate) fn diagnostic(&self, found: &Diagnostic) {
        let level = match found.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let message = harmless(&mask_url_passwords(&found.message));
        // An expression's error brings its own underlined source, below its first line.
        let (title, detail) = message.split_once('\n').unwrap_or((&message, ""));
        let line = found.excerpt.as_deref().map(mask_url_passwords);

        let group = Group::with_title(level.primary_title(title));
        let group = match &line {
            Some(line) => {
                let start = line
                    .char_indices()
                    .nth(found.column - 1)
                    .map_or(line.len(), |(at, _)| at);
                let end = line[start..]
                    .find([':', ' '])
                    .map_or(line.len(), |length| start + length);
                let snippet = Snippet::source(line)
                    .path(&found.file)
                    .line_start(found.line);
                group.element(snippet.annotation(AnnotationKind::Primary.span(start..end)))
            }
            None => group.element(
                Origin::path(&found.file)
                    .line(found.line)
                    .char_column(found.column),
            ),
        };
        let renderer = if self.colours_notes {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let detail: String = detail.lines().map(|line| format!("    {line}\n")).collect();
        self.note_raw(&format!("{}\n{detail}\n", renderer.render(&[group])));
    }
}
