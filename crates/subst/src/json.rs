//! JSON, with comments. A placeholder stands in a string, or bare as a whole key or value.

use std::collections::HashMap;
use std::ops::Range;

use towpath_edit::escapes::{double_quoted, escape};
use towpath_edit::{Data, Entry, Format, Node};

use crate::draft::{Draft, mask, unmask};
use crate::error::{Cause, Outcome};
use crate::expand::Expander;
use crate::scan::{self, Token};
use crate::spell::{Typed, retype, string_length};

/// What a key or a value must read as afterwards.
enum Intent {
    Bare(Typed),
    /// The text of each token in a string.
    Within(Vec<(Range<usize>, String)>),
}

struct Rewrite<'a, 'v> {
    text: &'a str,
    expander: &'a mut Expander<'v>,
    masks: Draft,
    draft: Draft,
    /// By the offset of the key or the value.
    intents: HashMap<usize, Intent>,
}

pub(crate) fn substitute(text: &str, expander: &mut Expander<'_>) -> Outcome<String> {
    let mut rewrite = Rewrite {
        text,
        expander,
        masks: Draft::new(text),
        draft: Draft::new(text),
        intents: HashMap::new(),
    };
    let mut at = 0;
    while let Some(skipped) = text[at..].find(['"', '/', '$']) {
        at += skipped;
        let rest = &text[at..];
        // Whatever is left open here is for the parser to report.
        at += match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'$', b'{', ..] => rewrite.bare(at)?,
            [b'"', ..] => match string_length(rest) {
                Some(length) => rewrite.string(at..at + length).map(|()| length)?,
                None => rest.len(),
            },
            _ => 1,
        };
    }
    rewrite.verify()?;
    Ok(rewrite.draft.applied_to(text))
}

impl Rewrite<'_, '_> {
    /// Returns the length of the token at `at`.
    fn bare(&mut self, at: usize) -> Outcome<usize> {
        let length =
            scan::placeholder_length(&self.text[at..]).map_err(|_| Cause::Unclosed.at(at))?;
        let range = at..at + length;
        let source = &self.text[range.clone()];
        let empty_string = format!("\"\"{}", " ".repeat(length - 2));
        self.masks.replace(range.clone(), empty_string)?;
        if scan::tokens(source).any(|token| token.is_ours())
            && let Some(value) = self.expander.expand(source, at)?
        {
            let is_key = self.text[range.end..].trim_start().starts_with(':');
            let typed = if is_key {
                Typed::String(value.text)
            } else {
                retype(value, escape)
            };
            let written = match &typed {
                Typed::String(text) => double_quoted(text),
                Typed::Json(json) => json.clone(),
            };
            self.draft.replace(range, written)?;
            self.intents.insert(at, Intent::Bare(typed));
        }
        Ok(length)
    }

    fn string(&mut self, string: Range<usize>) -> Outcome<()> {
        let start = string.start + 1;
        let mut texts = Vec::new();
        for token in scan::tokens(&self.text[start..string.end - 1]).filter(Token::is_ours) {
            let range = start + token.range.start..start + token.range.end;
            let source: String =
                serde_json::from_str(&format!("\"{}\"", &self.text[range.clone()]))
                    .map_err(|_| Cause::BadEscape.at(range.start))?;
            if let Some(value) = self.expander.expand(&source, range.start)? {
                self.masks.replace(range.clone(), mask(&range))?;
                self.draft.replace(range.clone(), escape(&value.text))?;
                texts.push((range, value.text));
            }
        }
        if !texts.is_empty() {
            self.intents.insert(string.start, Intent::Within(texts));
        }
        Ok(())
    }

    fn verify(&self) -> Outcome<()> {
        let masked = self.masks.applied_to(self.text);
        let before = towpath_edit::read(Format::Json, &masked)?;
        let after =
            towpath_edit::read(Format::Json, &self.draft.applied_to(&masked)).map_err(|error| {
                Cause::Unverified.at(self.draft.origins()(error.offset().unwrap_or(0)))
            })?;
        before
            .iter()
            .zip(&after)
            .try_for_each(|(old, new)| self.compare(old, new))
    }

    fn compare(&self, old: &Node, new: &Node) -> Outcome<()> {
        let is_intended = match (&old.data, &new.data, self.intents.get(&old.at)) {
            (_, _, Some(Intent::Bare(Typed::Json(_)))) => new.as_str().is_none(),
            (Data::String(was), Data::String(is), _) => self.intended(was, old.at)? == *is,
            (Data::List(old), Data::List(new), _) => {
                old.iter()
                    .zip(new.iter())
                    .try_for_each(|(old, new)| self.compare(old, new))?;
                old.len() == new.len()
            }
            (Data::Map(old), Data::Map(new), _) => {
                self.compare_entries(old, new)?;
                old.len() == new.len()
            }
            (was, is, _) => was == is,
        };
        is_intended
            .then_some(())
            .ok_or(Cause::Unverified.at(old.at))
    }

    fn compare_entries(&self, old: &[Entry], new: &[Entry]) -> Outcome<()> {
        let mut uses = HashMap::new();
        for entry in new {
            *uses.entry(&entry.key).or_insert(0_usize) += 1;
        }
        for (old, new) in old.iter().zip(new) {
            if self.intended(&old.key, old.key_at)? != new.key {
                return Err(Cause::Unverified.at(old.key_at));
            } else if self.intents.contains_key(&old.key_at) && uses[&new.key] > 1 {
                return Err(Cause::DuplicateKey.at(old.key_at));
            }
            self.compare(&old.value, &new.value)?;
        }
        Ok(())
    }

    fn intended(&self, masked: &str, at: usize) -> Outcome<String> {
        match self.intents.get(&at) {
            None => Ok(masked.to_owned()),
            Some(Intent::Within(texts)) => unmask(masked, texts, at),
            Some(Intent::Bare(Typed::String(text))) => Ok(text.clone()),
            Some(Intent::Bare(Typed::Json(_))) => Err(Cause::Unverified.at(at)),
        }
    }
}
