//! Reads the path spellings of Kargo, kustomize, jq and yq.

use super::{Condition, Segment};
use crate::limits::MAX_DEPTH;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("invalid path `{path}` at character {}: {reason}", path[..*offset].chars().count() + 1)]
pub struct PathError {
    path: String,
    offset: usize,
    reason: String,
}

impl PathError {
    /// The byte offset of the fault in the path.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

pub(super) fn parse(path: &str) -> Result<Vec<Segment>, PathError> {
    let text = path.trim_end();
    let mut reader = Reader {
        text,
        at: text.len() - text.trim_start().len(),
    };
    if reader.rest().is_empty() {
        return Err(reader.error("it is empty; the whole document is `.`"));
    }
    let mut segments = Vec::new();
    if reader.eat('.') && reader.rest().is_empty() {
        return Ok(segments);
    }
    loop {
        if segments.len() == MAX_DEPTH {
            return Err(reader.error(format!("it has more than the limit of {MAX_DEPTH} parts")));
        }
        segments.push(reader.segment()?);
        match reader.peek() {
            None if segments.last() == Some(&Segment::Descend) => {
                return Err(reader.error("expected something to look for after `**`"));
            }
            None => return Ok(segments),
            Some('[') => {}
            Some('.') => reader.at += 1,
            Some(_) => return Err(reader.error("expected `.` or `[`")),
        }
    }
}

/// What a bare word means, if it is more than a key.
pub(super) fn special(word: &str) -> Option<Segment> {
    match word {
        "*" => Some(Segment::Each),
        "**" => Some(Segment::Descend),
        "-1" => Some(Segment::Append),
        _ => natural(word).map(Segment::Numeric),
    }
}

pub(super) fn is_typed(word: &str) -> bool {
    matches!(word, "true" | "false")
        || word
            .parse::<i64>()
            .is_ok_and(|number| number.to_string() == word)
}

/// Only the usual spelling counts, so that `007` and `+1` stay keys.
fn natural(word: &str) -> Option<usize> {
    word.parse()
        .ok()
        .filter(|number: &usize| number.to_string() == word)
}

struct Word {
    text: String,
    /// Quoted or escaped, so it has no special meaning.
    literal: bool,
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl Reader<'_> {
    fn segment(&mut self) -> Result<Segment, PathError> {
        if self.eat('[') {
            return self.bracket();
        }
        let forced_key = self.eat(':');
        let word = self.word(&['.', '['])?;
        if word.text.is_empty() && !word.literal {
            return Err(self.error("expected a key"));
        }
        let meaning = special(&word.text).filter(|_| !forced_key && !word.literal);
        Ok(meaning.unwrap_or(Segment::Key(word.text)))
    }

    fn bracket(&mut self) -> Result<Segment, PathError> {
        let opening = self.at - 1;
        let first = self.padded_word(&['=', ']'])?;
        let segment = if self.eat('=') {
            Segment::Select(self.conditions(first)?)
        } else if first.literal {
            Segment::Key(first.text)
        } else if matches!(first.text.as_str(), "" | "*") {
            Segment::Each
        } else if let Some(index) = natural(&first.text) {
            Segment::Index(index)
        } else if let Some(count @ 1..) = first.text.strip_prefix('-').and_then(natural) {
            Segment::FromEnd(count)
        } else {
            Segment::Key(first.text)
        };
        match self.peek() {
            Some(']') => self.at += 1,
            Some(_) => return Err(self.error("expected `]`")),
            None => return Err(self.error_at(opening, "this `[` is never closed")),
        }
        Ok(segment)
    }

    /// Continues after the first `=` of a selector.
    fn conditions(&mut self, mut key: Word) -> Result<Vec<Condition>, PathError> {
        let condition = |key, value: Word| Condition {
            key,
            typed: !value.literal && is_typed(&value.text),
            value: value.text,
        };
        if key.text.is_empty() && !key.literal {
            return Ok(vec![condition(None, self.padded_word(&[']'])?)]);
        }
        let mut conditions = Vec::new();
        loop {
            conditions.push(condition(Some(key.text), self.padded_word(&[',', ']'])?));
            if !self.eat(',') {
                return Ok(conditions);
            }
            let start = self.at;
            key = self.padded_word(&['=', ',', ']'])?;
            if (key.text.is_empty() && !key.literal) || !self.eat('=') {
                return Err(self.error_at(
                    start,
                    "expected `key=value`; quote a value that holds a comma",
                ));
            }
        }
    }

    fn padded_word(&mut self, stops: &[char]) -> Result<Word, PathError> {
        while self.eat(' ') {}
        let mut word = self.word(stops)?;
        while self.eat(' ') {}
        if !word.literal {
            word.text.truncate(word.text.trim_end_matches(' ').len());
        }
        Ok(word)
    }

    fn word(&mut self, stops: &[char]) -> Result<Word, PathError> {
        if let Some(quote @ ('"' | '\'')) = self.peek() {
            return self.quoted(quote).map(|text| Word {
                text,
                literal: true,
            });
        }
        let mut word = Word {
            text: String::new(),
            literal: false,
        };
        while let Some(mut next) = self.peek().filter(|next| !stops.contains(next)) {
            if next == ']' {
                return Err(
                    self.error("this `]` closes nothing; write `\\]` for a key that holds one")
                );
            }
            if self.eat('\\') {
                let escaped = self.peek().filter(|escaped| !escaped.is_alphanumeric());
                next = escaped
                    .ok_or_else(|| self.error_at(self.at - 1, "expected punctuation after `\\`"))?;
                word.literal = true;
            }
            word.text.push(next);
            self.at += next.len_utf8();
        }
        Ok(word)
    }

    /// Double quotes hold a JSON string; single quotes hold their text as it stands.
    fn quoted(&mut self, quote: char) -> Result<String, PathError> {
        let start = self.at;
        let mut escaped = false;
        let length = self.rest()[1..].find(|next| {
            let closes = next == quote && !escaped;
            escaped = quote == '"' && next == '\\' && !escaped;
            closes
        });
        self.at += length.ok_or_else(|| self.error("this quote is never closed"))? + 2;
        if quote == '\'' {
            return Ok(self.text[start + 1..self.at - 1].to_owned());
        }
        serde_json::from_str(&self.text[start..self.at])
            .map_err(|_| self.error_at(start, "expected a JSON string"))
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        if found {
            self.at += wanted.len_utf8();
        }
        found
    }

    fn error(&self, reason: impl Into<String>) -> PathError {
        self.error_at(self.at, reason)
    }

    fn error_at(&self, offset: usize, reason: impl Into<String>) -> PathError {
        PathError {
            path: self.text.to_owned(),
            offset,
            reason: reason.into(),
        }
    }
}
