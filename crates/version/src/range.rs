//! Ranges: alternatives separated by `||`, each a list of comparisons that must all hold.
//!
//! An alternative admits pre-releases only if one of its own comparisons names a pre-release.

use std::fmt;

use crate::version::{Parts, is_numeric};
use crate::{Error, Reason, Version};

/// A set of versions, such as `^1.2`, `>=1.0.0 <2.0.0 || 3.x` or `1.2 - 1.4`. It prints as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    text: String,
    alternatives: Vec<Vec<Comparison>>,
}

impl Range {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let alternatives = text.split("||").map(alternative).collect();
        let text = text.to_owned();
        match alternatives {
            Ok(alternatives) => Ok(Self { text, alternatives }),
            Err(reason) => Err(Error::Range { text, reason }),
        }
    }

    pub fn matches(&self, version: &Version) -> bool {
        let is_release = |version: &Version| version.prerelease().is_empty();
        self.alternatives.iter().any(|comparisons| {
            (is_release(version) || comparisons.iter().any(|each| !is_release(&each.base)))
                && comparisons.iter().all(|each| each.holds_for(version))
        })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

#[derive(Clone, Debug, PartialEq, Eq)]
struct Comparison {
    operator: Operator,
    /// The version named, with zeros for wildcards and missing numbers.
    base: Version,
    /// How many numbers were written before the first wildcard: 0 to 3.
    given: usize,
}

impl Comparison {
    fn new(operator: Operator, text: &str) -> Result<Self, Reason> {
        let is_wildcard = |part: &str| matches!(part, "x" | "X" | "*");
        let mut parts = Parts::split(text)?;
        if !parts
            .numbers
            .iter()
            .all(|part| is_wildcard(part) || is_numeric(part))
        {
            return Err(Reason::NotNumbers);
        }
        let given = parts
            .numbers
            .iter()
            .take_while(|part| !is_wildcard(part))
            .count();
        parts.numbers.truncate(given);
        Ok(Self {
            operator,
            base: parts.version()?,
            given,
        })
    }

    /// A bare `*` means "anything" only alone or after `=`, `~` or `>=`. After the other operators
    /// Masterminds reads it as `0.0.0`, or as `0.0` after `<=`.
    fn holds_for(&self, version: &Version) -> bool {
        let Self {
            operator,
            base,
            given,
        } = self;
        let exact = version.precedence(base);
        let leading = |count: usize| {
            let theirs = version.numbers.iter().take(count);
            theirs.cmp(base.numbers.iter().take(count))
        };
        let within = |count: usize| exact.is_ge() && leading(count).is_eq();

        match (operator, *given) {
            (Operator::AtLeast, _) => exact.is_ge(),
            (Operator::Below, _) => exact.is_lt(),
            (Operator::Equal, 3) => exact.is_eq(),
            (Operator::Equal, given) => within(given),
            (Operator::NotEqual, 1) => leading(1).is_ne(),
            (Operator::NotEqual, 2) => {
                leading(2).is_ne() || version.prerelease() != base.prerelease()
            }
            (Operator::NotEqual, _) => exact.is_ne(),
            (Operator::Above, given @ (1 | 2)) => leading(given).is_gt(),
            (Operator::Above, _) => exact.is_gt(),
            (Operator::AtMost, 3) => exact.is_le(),
            (Operator::AtMost, 1) => leading(1).is_le(),
            (Operator::AtMost, _) => leading(2).is_le(),
            (Operator::Tilde, 3) if base.numbers == [0; 3] => exact.is_ge(),
            (Operator::Tilde, given) => within(given.min(2)),
            (Operator::Caret, 0) => within(3),
            (Operator::Caret, given) => {
                let zeros = base
                    .numbers
                    .iter()
                    .take_while(|number| **number == 0)
                    .count();
                within(given.min(zeros + 1))
            }
        }
    }
}

/// Reads comparisons separated by commas or spaces.
fn alternative(text: &str) -> Result<Vec<Comparison>, Reason> {
    let mut comparisons = Vec::new();
    for list in text.split(',') {
        let mut rest = list.trim_ascii();
        loop {
            let operator = take_operator(&mut rest);
            let version = take_word(&mut rest)?;
            if rest.split_ascii_whitespace().next() == Some("-") {
                if operator.is_some() {
                    return Err(Reason::OperatorOnSpan);
                }
                take_word(&mut rest)?;
                comparisons.push(Comparison::new(Operator::AtLeast, version)?);
                comparisons.push(Comparison::new(Operator::AtMost, take_word(&mut rest)?)?);
            } else {
                comparisons.push(Comparison::new(
                    operator.unwrap_or(Operator::Equal),
                    version,
                )?);
            }
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(comparisons)
}

fn take_operator(text: &mut &str) -> Option<Operator> {
    let (rest, operator) = OPERATORS
        .iter()
        .find_map(|(spelling, operator)| Some((text.strip_prefix(spelling)?, *operator)))?;
    *text = rest.trim_ascii_start();
    Some(operator)
}

fn take_word<'a>(text: &mut &'a str) -> Result<&'a str, Reason> {
    let (word, rest) = text
        .split_once(|c: char| c.is_ascii_whitespace())
        .unwrap_or((text, ""));
    *text = rest.trim_ascii_start();
    if word.is_empty() {
        Err(Reason::MissingVersion)
    } else {
        Ok(word)
    }
}
