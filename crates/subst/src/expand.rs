//! Gives placeholders their values, and notes the variables that are missing.

use std::collections::HashSet;

use crate::error::{Cause, Outcome};
use crate::glob::Pattern;
use crate::limits::{Budget, MAX_PLACEHOLDER_BYTES};
use crate::scan::{self, Kind};
use crate::syntax::{self, Operator, Part, Reference};
use crate::{Unset, Variables};

#[derive(Default)]
pub(crate) struct Expansion {
    pub(crate) text: String,
    /// Whether it must stay a string.
    pub(crate) is_verbatim: bool,
}

pub(crate) struct Expander<'a> {
    pub(crate) variables: &'a Variables,
    pub(crate) budget: Budget,
    unset: Unset,
    refused: Vec<(String, usize)>,
    refused_names: HashSet<String>,
    /// The offset of the placeholder at hand.
    at: usize,
    /// Whether that placeholder needs a variable that is missing.
    is_incomplete: bool,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(variables: &'a Variables, unset: Unset) -> Self {
        Self {
            variables,
            budget: Budget::default(),
            unset,
            refused: Vec::new(),
            refused_names: HashSet::new(),
            at: 0,
            is_incomplete: false,
        }
    }

    /// The missing variables that fail the call, each with the offset of its first use.
    pub(crate) fn refused(&self) -> &[(String, usize)] {
        &self.refused
    }

    /// What replaces one token, or `None` if it stays. `source` is the token's text once the escapes
    /// of the string around it are read, and `at` is its offset.
    pub(crate) fn expand(&mut self, source: &str, at: usize) -> Outcome<Option<Expansion>> {
        (self.at, self.is_incomplete) = (at, false);
        self.token(source).map_err(|cause| cause.at(at))
    }

    fn token(&mut self, source: &str) -> Result<Option<Expansion>, Cause> {
        // A line break here was written as an escape, and does not end the placeholder.
        let token = scan::tokens(&source.replace(['\n', '\r'], " ")).next();
        let dollars = source.len() - source.trim_start_matches('$').len();
        let lead = &source[..dollars / 2];
        let source = match token.map(|token| (token.kind, token.range == (0..source.len()))) {
            Some((Kind::Placeholder, true)) => &source[dollars - 1..],
            Some((Kind::Escape, _)) => {
                return Ok(Some(Expansion {
                    text: [lead, &source[dollars..]].concat(),
                    is_verbatim: true,
                }));
            }
            Some((Kind::Unclosed, _)) => return Err(Cause::Unclosed),
            _ => return Err(Cause::BadEscape),
        };
        let reference = match syntax::parse(source) {
            Err(_) if self.leaves_foreign(source) => return Ok(None),
            parsed => parsed?,
        };
        let mut value = self.reference(&reference)?;
        value.text.insert_str(0, lead);
        Ok((!self.is_incomplete).then_some(value))
    }

    /// `${server.port}` is someone else's, but a slip after a name that is set is still an error.
    fn leaves_foreign(&self, source: &str) -> bool {
        self.unset == Unset::Keep && !self.variables.contains(syntax::split_name(source).0)
    }

    fn reference(&mut self, reference: &Reference<'_>) -> Result<Expansion, Cause> {
        let Reference { name, operator } = reference;
        let value = self.variables.get(name);
        let is_absent = |or_empty: &bool| value.is_none_or(|value| *or_empty && value.is_empty());
        let mut is_verbatim = self.variables.is_verbatim(name);
        let text = match operator {
            Operator::Alternative { or_empty, .. } if is_absent(or_empty) => String::new(),
            Operator::Alternative { word, .. } => return self.word(word, false),
            Operator::Default { or_empty, word } if is_absent(or_empty) => {
                let default = self.word(word, false)?;
                is_verbatim |= default.is_verbatim;
                default.text
            }
            Operator::Required { or_empty, hint } if is_absent(or_empty) => {
                let hint = if hint.is_empty() {
                    "give it a value"
                } else {
                    hint
                };
                return Err(Cause::Required {
                    name: (*name).to_owned(),
                    hint: hint.to_owned(),
                });
            }
            Operator::None | Operator::Default { .. } | Operator::Required { .. } => {
                self.read(name)?.to_owned()
            }
            Operator::Length => {
                is_verbatim = false;
                self.read(name)?.chars().count().to_string()
            }
            Operator::Case { upper, all } => change_case(self.read(name)?, *upper, *all),
            Operator::Substring { offset, length } => {
                let value = self.read(name)?;
                let offset = self.number(offset, name)?;
                let length = length.as_ref().map(|word| self.number(word, name));
                substring(value, offset, length.transpose()?)
                    .or_else(|| self.is_incomplete.then(String::new))
                    .ok_or_else(|| Cause::BackwardSubstring((*name).to_owned()))?
            }
            Operator::Replace {
                target,
                pattern,
                with,
            } => {
                let value = self.read(name)?;
                let (pattern, with) = (self.word(pattern, true)?, self.word(with, false)?);
                is_verbatim |= with.is_verbatim;
                if pattern.text.len() > MAX_PLACEHOLDER_BYTES {
                    return Err(Cause::PlaceholderTooLong);
                }
                let pattern = Pattern::new(&pattern.text, &mut self.budget)?;
                pattern.replace(value, *target, &with.text, &mut self.budget)?
            }
        };
        Ok(Expansion { text, is_verbatim })
    }

    /// The value of a variable that is needed. A missing one reads as empty.
    fn read(&mut self, name: &str) -> Result<&'a str, Cause> {
        let Some(value) = self.variables.get(name) else {
            self.is_incomplete |= self.unset != Unset::Empty;
            if self.unset == Unset::Refuse && self.refused_names.insert(name.to_owned()) {
                self.refused.push((name.to_owned(), self.at));
            }
            return Ok("");
        };
        self.budget.spend(value.len())?;
        Ok(value)
    }

    fn word(&mut self, word: &[Part<'_>], is_pattern: bool) -> Result<Expansion, Cause> {
        let mut out = Expansion::default();
        for part in word {
            match part {
                Part::Char(c) => out.text.push(*c),
                Part::Escaped(c) if is_pattern || !"\\${}/".contains(*c) => {
                    out.text.extend(['\\', *c]);
                }
                Part::Escaped(c) => out.text.push(*c),
                Part::Reference(inner) => {
                    let inner = self.reference(inner)?;
                    out.text.push_str(&inner.text);
                    out.is_verbatim |= inner.is_verbatim;
                }
            }
        }
        Ok(out)
    }

    /// Nothing counts as 0, and a negative number may be set off by a space or by parentheses.
    fn number(&mut self, word: &[Part<'_>], name: &str) -> Result<isize, Cause> {
        let text = self.word(word, false)?.text;
        let text = text.trim();
        let inner = text
            .strip_prefix('(')
            .and_then(|text| text.strip_suffix(')'));
        match inner.unwrap_or(text).trim().parse() {
            Ok(number) => Ok(number),
            Err(_) if text.is_empty() || self.is_incomplete => Ok(0),
            Err(_) => Err(Cause::NotANumber(name.to_owned())),
        }
    }
}

fn change_case(value: &str, upper: bool, all: bool) -> String {
    let end = if all {
        value.len()
    } else {
        value.ceil_char_boundary(1)
    };
    let (head, tail) = value.split_at(end);
    (if upper {
        head.to_uppercase()
    } else {
        head.to_lowercase()
    }) + tail
}

/// In characters. A negative offset or length counts from the end, and the two may not cross.
fn substring(value: &str, offset: isize, length: Option<isize>) -> Option<String> {
    let count = value.chars().count();
    let start = usize::try_from(offset)
        .ok()
        .or(count.checked_add_signed(offset));
    let Some(start) = start.filter(|start| *start <= count) else {
        return Some(String::new());
    };
    let length = match length {
        None => count,
        Some(length @ 0..) => length.unsigned_abs(),
        Some(length) => (count - start).checked_add_signed(length)?,
    };
    Some(value.chars().skip(start).take(length).collect())
}
