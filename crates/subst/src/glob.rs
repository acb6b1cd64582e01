//! The shell's patterns: `*`, `?` and `[…]`. Matching tracks every possibility at once, so it never
//! backtracks.

use crate::error::Cause;
use crate::limits::Budget;
use crate::syntax::Target;

pub(crate) struct Pattern {
    items: Vec<Item>,
    /// The steps that one character of a value may take.
    cost: usize,
}

enum Item {
    Star,
    Any,
    Char(char),
    Set { negated: bool, members: Vec<Member> },
}

enum Member {
    Range(char, char),
    Class(Class),
}

type Class = fn(&char) -> bool;

const CLASSES: [(&str, Class); 9] = [
    ("[:alnum:]", |c| c.is_alphanumeric()),
    ("[:alpha:]", |c| c.is_alphabetic()),
    ("[:blank:]", |c| matches!(c, ' ' | '\t')),
    ("[:cntrl:]", |c| c.is_control()),
    ("[:digit:]", char::is_ascii_digit),
    ("[:lower:]", |c| c.is_lowercase()),
    ("[:punct:]", char::is_ascii_punctuation),
    ("[:space:]", |c| c.is_whitespace()),
    ("[:upper:]", |c| c.is_uppercase()),
];

impl Pattern {
    pub(crate) fn new(source: &str, budget: &mut Budget) -> Result<Self, Cause> {
        let mut items = Vec::new();
        let mut chars = source.chars();
        while let Some(c) = chars.next() {
            items.push(match c {
                '*' => Item::Star,
                '?' => Item::Any,
                '\\' => Item::Char(chars.next().unwrap_or(c)),
                '[' => match set(chars.as_str()) {
                    Some((set, rest)) => {
                        chars = rest.chars();
                        set
                    }
                    None => {
                        budget.spend(chars.as_str().len())?;
                        Item::Char(c)
                    }
                },
                _ => Item::Char(c),
            });
        }
        let cost = source.len() + 1;
        Ok(Self { items, cost })
    }

    pub(crate) fn replace(
        mut self,
        value: &str,
        target: Target,
        with: &str,
        budget: &mut Budget,
    ) -> Result<String, Cause> {
        let replaced = match target {
            Target::Prefix { longest } => self
                .measure(value.chars(), longest, budget)?
                .map(|length| [with, &value[length..]].concat()),
            Target::Suffix { longest } => {
                self.items.reverse();
                self.measure(value.chars().rev(), longest, budget)?
                    .map(|length| [&value[..value.len() - length], with].concat())
            }
            _ if self.items.is_empty() => None,
            _ => Some(self.replace_within(value, target == Target::All, with, budget)?),
        };
        Ok(replaced.unwrap_or_else(|| value.to_owned()))
    }

    fn replace_within(
        &self,
        mut rest: &str,
        all: bool,
        with: &str,
        budget: &mut Budget,
    ) -> Result<String, Cause> {
        let mut out = String::new();
        loop {
            let matched = self.measure(rest.chars(), true, budget)?;
            let length = matched.unwrap_or_else(|| rest.ceil_char_boundary(1));
            let piece = matched.map_or(&rest[..length], |_| with);
            budget.spend(piece.len())?;
            out.push_str(piece);
            rest = &rest[length..];
            if rest.is_empty() || (matched.is_some() && !all) {
                return Ok(out + rest);
            }
        }
    }

    /// The length in bytes of the shortest or longest start of `chars` that matches.
    fn measure(
        &self,
        mut chars: impl Iterator<Item = char>,
        longest: bool,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Cause> {
        let end = self.items.len();
        // Whether the first `index` items can match what has been read.
        let mut reached = vec![false; end + 1];
        reached[0] = true;
        let (mut length, mut found) = (0, None);
        loop {
            budget.spend(self.cost)?;
            for (index, item) in self.items.iter().enumerate() {
                reached[index + 1] |= reached[index] && matches!(item, Item::Star);
            }
            if std::mem::take(&mut reached[end]) {
                found = Some(length);
            }
            let goes_on = (longest || found.is_none()) && reached.contains(&true);
            let Some(c) = chars.next().filter(|_| goes_on) else {
                return Ok(found);
            };
            length += c.len_utf8();
            for (index, item) in self.items.iter().enumerate().rev() {
                if !matches!(item, Item::Star) {
                    reached[index + 1] |= std::mem::take(&mut reached[index]) && item.accepts(c);
                }
            }
        }
    }
}

impl Item {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Star | Self::Any => true,
            Self::Char(own) => *own == c,
            Self::Set { negated, members } => {
                let holds = |member: &Member| match member {
                    Member::Range(low, high) => (*low..=*high).contains(&c),
                    Member::Class(test) => test(&c),
                };
                members.iter().any(holds) != *negated
            }
        }
    }
}

/// The set that follows a `[`, and the text after its `]`.
fn set(text: &str) -> Option<(Item, &str)> {
    let negated = text.starts_with(['!', '^']);
    let mut rest = &text[usize::from(negated)..];
    let mut members = Vec::new();
    while members.is_empty() || !rest.starts_with(']') {
        if let Some((name, test)) = CLASSES.iter().find(|(name, _)| rest.starts_with(name)) {
            members.push(Member::Class(*test));
            rest = &rest[name.len()..];
            continue;
        }
        let (low, after) = character(rest)?;
        let (high, after) = match after.strip_prefix('-') {
            Some(after) if !after.starts_with(']') => character(after)?,
            _ => (low, after),
        };
        members.push(Member::Range(low, high));
        rest = after;
    }
    Some((Item::Set { negated, members }, &rest[1..]))
}

fn character(text: &str) -> Option<(char, &str)> {
    let mut chars = text.strip_prefix('\\').unwrap_or(text).chars();
    Some((chars.next()?, chars.as_str()))
}
