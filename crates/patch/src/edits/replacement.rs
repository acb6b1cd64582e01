//! Edits by regular expression, for text that has no editor.

use regex::{Captures, Regex, RegexBuilder};
use towpath_edit::{Editor, Format};

use super::Fault;

const LARGEST_RESULT: usize = 64 << 20;

pub struct Replacement {
    pattern: Regex,
    with: String,
}

impl Replacement {
    /// Refuses a reference to a group that the pattern lacks, which would silently be empty.
    pub fn new(pattern: &str, with: &str) -> Result<Self, Fault> {
        let pattern = RegexBuilder::new(pattern)
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(Fault::new)?;
        let references = Regex::new(r"\$\$|\$\{([^}]*)\}|\$([0-9A-Za-z_]+)").map_err(Fault::new)?;
        for name in references
            .captures_iter(with)
            .filter_map(|found| found.get(1).or(found.get(2)))
            .map(|name| name.as_str())
        {
            let is_group = name
                .parse()
                .is_ok_and(|index: usize| index < pattern.captures_len())
                || pattern.capture_names().any(|group| group == Some(name));
            if !is_group {
                return Err(Fault::new(format!(
                    "the pattern has no group `{name}`; write `${{1}}` for a group before other text, and `$$` for a dollar sign"
                )));
            }
        }
        Ok(Self {
            pattern,
            with: with.to_owned(),
        })
    }

    /// Returns each match that changed, before and after. A file that parsed must still parse.
    pub(super) fn apply(
        &self,
        format: Option<Format>,
        text: &mut String,
    ) -> Result<Vec<(String, String)>, Fault> {
        let body = text.trim_start_matches('\u{feff}');
        if !self.pattern.is_match(body) {
            return Err(Fault::missing(format!(
                "nothing matches the pattern `{}`",
                self.pattern
            )));
        }
        let with = if body.contains("\r\n") {
            self.with.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            self.with.clone()
        };
        let (mut replaced, mut written) = (Vec::new(), 0);
        let new_body = self.pattern.replace_all(body, |found: &Captures<'_>| {
            let mut new = String::new();
            if written <= LARGEST_RESULT {
                found.expand(&with, &mut new);
                written += new.len();
                replaced.extend((new != found[0]).then(|| (found[0].to_owned(), new.clone())));
            }
            new
        });
        if written.max(new_body.len()) > LARGEST_RESULT {
            return Err(Fault::new("the result is larger than the limit of 64 MiB"));
        }
        let new_text = format!("{}{new_body}", &text[..text.len() - body.len()]);
        if let Some(format) = format
            && let Err(error) = Editor::new(format, &new_text)
            && Editor::new(format, text).is_ok()
        {
            return Err(Fault::from(error).in_file("after the replacement"));
        }
        *text = new_text;
        Ok(replaced)
    }
}
