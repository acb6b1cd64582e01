//! One chart's releases out of an `index.yaml`.
//!
//! An index can be tens of megabytes, so it is read as a stream of events and no tree is built.
//! Scalars are never typed: the version `1.10` stays that text.

use std::borrow::Cow;
use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

pub(super) enum Listing {
    Found(Vec<Release>),
    /// The names of the charts that it has instead.
    Others(Vec<String>),
}

#[derive(Default)]
pub(super) struct Release {
    pub(super) version: String,
    pub(super) digest: String,
    pub(super) urls: Vec<String>,
}

pub(super) fn read(index: &[u8], chart: &str) -> Result<Listing, String> {
    let text = String::from_utf8_lossy(index);
    let mut reader = Reader {
        events: Parser::new_from_str(text.trim_start_matches('\u{feff}')),
        anchors: HashMap::new(),
        line: 1,
    };
    let (mut has_entries, mut found, mut others) = (false, None, Vec::new());
    let root = reader.next()?;
    reader.mapping(root, |reader, key, value| {
        if key != "entries" {
            return reader.skip(value);
        }
        has_entries = true;
        reader.mapping(value, |reader, name, value| {
            if name != chart {
                others.push(name.to_owned());
                return reader.skip(value);
            }
            found = Some(reader.sequence(value, release)?);
            Ok(())
        })
    })?;
    match found {
        Some(mut releases) => {
            // Helm passes over these too.
            releases.retain(|release| !release.version.is_empty());
            Ok(Listing::Found(releases))
        }
        None if has_entries => Ok(Listing::Others(others)),
        None => Err("it has no `entries`".to_owned()),
    }
}

fn release<'a>(reader: &mut Reader<'a>, start: Token<'a>) -> Result<Release, String> {
    let mut release = Release::default();
    reader.mapping(start, |reader, key, value| {
        match key {
            "version" => release.version = reader.text(value)?,
            "digest" => release.digest = reader.text(value)?,
            "urls" => release.urls = reader.sequence(value, |reader, url| reader.text(url))?,
            "<<" => return Err(reader.expected("no merge key")),
            _ => reader.skip(value)?,
        }
        Ok(())
    })?;
    Ok(release)
}

enum Token<'a> {
    Null,
    Text(Cow<'a, str>),
    Alias(usize),
    Mapping,
    Sequence,
    End,
}

/// Each method takes the first token of a node and reads the rest of that node.
struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Cow<'a, str>>,
    line: usize,
}

impl<'a> Reader<'a> {
    /// Bounds what aliases can multiply a text to.
    const LONGEST_ALIASED: usize = 256;

    fn next(&mut self) -> Result<Token<'a>, String> {
        loop {
            let event = self.events.next().ok_or("it is empty")?;
            let (event, span) = event.map_err(|error| error.to_string())?;
            self.line = span.start.line();
            return Ok(match event {
                Event::Scalar {
                    value,
                    style: ScalarStyle::Plain { .. },
                    ..
                } if matches!(&*value, "" | "~" | "null") => Token::Null,
                Event::Scalar {
                    value, anchor_id, ..
                } => {
                    if anchor_id != 0 && value.len() <= Self::LONGEST_ALIASED {
                        self.anchors.insert(anchor_id, value.clone());
                    }
                    Token::Text(value)
                }
                Event::Alias { anchor_id, .. } => Token::Alias(anchor_id),
                Event::MappingStart { .. } => Token::Mapping,
                Event::SequenceStart { .. } => Token::Sequence,
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => Token::End,
                _ => continue,
            });
        }
    }

    fn text(&self, token: Token<'a>) -> Result<String, String> {
        match token {
            Token::Null => Some(String::new()),
            Token::Text(text) => Some(text.into_owned()),
            Token::Alias(id) => self.anchors.get(&id).map(ToString::to_string),
            _ => None,
        }
        .ok_or_else(|| self.expected("text"))
    }

    fn mapping(
        &mut self,
        start: Token<'a>,
        mut entry: impl FnMut(&mut Self, &str, Token<'a>) -> Result<(), String>,
    ) -> Result<(), String> {
        match start {
            Token::Null => return Ok(()),
            Token::Mapping => {}
            _ => return Err(self.expected("a mapping")),
        }
        loop {
            let key = match self.next()? {
                Token::End => return Ok(()),
                key => self.text(key)?,
            };
            let value = self.next()?;
            entry(self, &key, value)?;
        }
    }

    fn sequence<T>(
        &mut self,
        start: Token<'a>,
        item: impl Fn(&mut Self, Token<'a>) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        match start {
            Token::Null => return Ok(items),
            Token::Sequence => {}
            _ => return Err(self.expected("a list")),
        }
        loop {
            match self.next()? {
                Token::End => return Ok(items),
                Token::Null => {}
                token => items.push(item(self, token)?),
            }
        }
    }

    fn skip(&mut self, start: Token<'a>) -> Result<(), String> {
        let mut depth = usize::from(matches!(start, Token::Mapping | Token::Sequence));
        while depth > 0 {
            match self.next()? {
                Token::Mapping | Token::Sequence => depth += 1,
                Token::End => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} at line {}", self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(index: &str) -> Result<Vec<String>, String> {
        match read(index.as_bytes(), "app")? {
            Listing::Found(releases) => Ok(releases.into_iter().map(|it| it.version).collect()),
            Listing::Others(names) => Err(format!("only {names:?}")),
        }
    }

    #[test]
    fn versions_stay_text_and_those_of_dependencies_are_not_counted() {
        let index = "\u{feff}apiVersion: v1 # by hand
entries:
  other: [{version: 9, maintainers: &team [{name: a}]}]
  app:
    - dependencies: [{name: app, version: 7.0.0}]
      maintainers: *team
      version: 1.10
    - {appVersion: &v 1e3, version: *v, urls: null}
    - null
    - {name: app}
    - version: '007'
";
        assert_eq!(versions(index).unwrap(), ["1.10", "1e3", "007"]);
    }

    #[test]
    fn an_index_may_be_json() {
        let index = r#"{"entries":{"app":[{"version":"1.0.0"}]}}"#;
        assert_eq!(versions(index).unwrap(), ["1.0.0"]);
    }

    #[test]
    fn what_is_no_index_is_not_an_empty_one() {
        for (index, reason) in [
            ("", "it is empty"),
            ("<html>Sign in</html>", "expected a mapping at line 1"),
            ("status: ok", "it has no `entries`"),
            ("entries:\n  app: 1.0.0", "expected a list at line 2"),
            ("entries: {app: [{version: [1]}]}", "expected text"),
            ("entries: {app: [{version: 1}, {vers", "line 1"),
            ("entries:\n", "only []"),
        ] {
            let error = versions(index).unwrap_err();
            assert!(error.contains(reason), "{index}: {error}");
        }
    }
}
