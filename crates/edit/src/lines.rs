//! Lines of a text, by byte offset. LF, CRLF and a lone CR each end a line, and a byte order mark
//! at the start of the text is no part of the first.

pub(crate) const BOM: char = '\u{feff}';
pub(crate) const BLANKS: [char; 2] = [' ', '\t'];
pub(crate) const BREAKS: [char; 2] = ['\n', '\r'];

pub(crate) trait Lines {
    fn line_start(&self, at: usize) -> usize;
    /// The offset of the line's break, or the end of the text.
    fn line_end(&self, at: usize) -> usize;
    fn next_line(&self, at: usize) -> usize;
    /// The offset of the break before this line, or the line's start if it is the first.
    fn previous_line_end(&self, at: usize) -> usize;
    /// In characters, from 0.
    fn column(&self, at: usize) -> usize;
    fn skip_blanks(&self, at: usize) -> usize;
    fn skip_blanks_back(&self, at: usize) -> usize;
    /// Whether only blanks stand before `at` on its line.
    fn opens_line(&self, at: usize) -> bool;
    /// The line break at exactly `at`, or `""`.
    fn break_at(&self, at: usize) -> &'static str;
    fn count_breaks(&self) -> usize;
    /// Line and column, from 1.
    fn position(&self, at: usize) -> (usize, usize);
}

impl Lines for str {
    fn line_start(&self, at: usize) -> usize {
        let first_line = || at - self[..at].trim_start_matches(BOM).len();
        self[..at]
            .rfind(BREAKS)
            .map_or_else(first_line, |found| found + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self[at..]
            .find(BREAKS)
            .map_or(self.len(), |found| at + found)
    }

    fn next_line(&self, at: usize) -> usize {
        let end = self.line_end(at);
        end + self.break_at(end).len()
    }

    fn previous_line_end(&self, at: usize) -> usize {
        let before = &self[..self.line_start(at)];
        let trimmed = before
            .strip_suffix("\r\n")
            .or_else(|| before.strip_suffix(BREAKS));
        trimmed.unwrap_or(before).len()
    }

    fn column(&self, at: usize) -> usize {
        self[self.line_start(at)..at].chars().count()
    }

    fn skip_blanks(&self, at: usize) -> usize {
        self.len() - self[at..].trim_start_matches(BLANKS).len()
    }

    fn skip_blanks_back(&self, at: usize) -> usize {
        self[..at].trim_end_matches(BLANKS).len()
    }

    fn opens_line(&self, at: usize) -> bool {
        let before = self[..self.skip_blanks_back(at)].trim_start_matches(BOM);
        before.is_empty() || before.ends_with(BREAKS)
    }

    fn break_at(&self, at: usize) -> &'static str {
        ["\r\n", "\n", "\r"]
            .into_iter()
            .find(|ending| self[at..].starts_with(ending))
            .unwrap_or("")
    }

    fn count_breaks(&self) -> usize {
        let bytes = self
            .bytes()
            .filter(|byte| matches!(byte, b'\n' | b'\r'))
            .count();
        bytes
            - if self.contains('\r') {
                self.matches("\r\n").count()
            } else {
                0
            }
    }

    fn position(&self, at: usize) -> (usize, usize) {
        let at = self.floor_char_boundary(at);
        (self[..at].count_breaks() + 1, self.column(at) + 1)
    }
}
