//! The inside of one `${…}`.

use crate::error::Cause;
use crate::limits::{MAX_PLACEHOLDER_BYTES, MAX_PLACEHOLDER_DEPTH};
use crate::scan::{balanced_length, name_length};

pub(crate) struct Reference<'a> {
    pub(crate) name: &'a str,
    pub(crate) operator: Operator<'a>,
}

pub(crate) enum Operator<'a> {
    None,
    Length,
    /// `-` and `=`. An empty value counts as unset if `or_empty`.
    Default {
        or_empty: bool,
        word: Word<'a>,
    },
    /// `+`
    Alternative {
        or_empty: bool,
        word: Word<'a>,
    },
    /// `?`. The hint is not expanded, so that no value can reach an error.
    Required {
        or_empty: bool,
        hint: &'a str,
    },
    Substring {
        offset: Word<'a>,
        length: Option<Word<'a>>,
    },
    Case {
        upper: bool,
        all: bool,
    },
    /// `/` and its kin. `#` and `%` replace with nothing.
    Replace {
        target: Target,
        pattern: Word<'a>,
        with: Word<'a>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Prefix { longest: bool },
    Suffix { longest: bool },
    First,
    All,
}

pub(crate) type Word<'a> = Vec<Part<'a>>;

pub(crate) enum Part<'a> {
    Char(char),
    /// The character after a backslash.
    Escaped(char),
    Reference(Box<Reference<'a>>),
}

/// Parses the whole of `source`, which runs from `${` to its `}`.
pub(crate) fn parse(source: &str) -> Result<Reference<'_>, Cause> {
    if source.len() > MAX_PLACEHOLDER_BYTES {
        return Err(Cause::PlaceholderTooLong);
    }
    reference(source, 1)
}

/// The name that `source` starts with after `${` or `${#`, and what follows it.
pub(crate) fn split_name(source: &str) -> (&str, &str) {
    let inside = source.strip_prefix("${").unwrap_or(source);
    let inside = inside.strip_prefix('#').unwrap_or(inside);
    inside.split_at(name_length(inside))
}

fn reference(source: &str, depth: usize) -> Result<Reference<'_>, Cause> {
    if depth > MAX_PLACEHOLDER_DEPTH {
        return Err(Cause::PlaceholderTooDeep);
    }
    let (name, rest) = split_name(source.strip_suffix('}').ok_or(Cause::Unclosed)?);
    let operator = match (source.starts_with("${#"), rest) {
        _ if name.is_empty() => return Err(Cause::NoName),
        (true, "") => Some(Operator::Length),
        (true, _) => None,
        (false, "") => Some(Operator::None),
        (false, "^" | "^^" | "," | ",,") => Some(Operator::Case {
            upper: rest.starts_with('^'),
            all: rest.len() == 2,
        }),
        (false, _) => operator_with_words(rest, depth)?,
    };
    let operator = operator.ok_or_else(|| Cause::NoOperator(name.to_owned()))?;
    Ok(Reference { name, operator })
}

fn operator_with_words(text: &str, depth: usize) -> Result<Option<Operator<'_>>, Cause> {
    const SYMBOLS: [&str; 17] = [
        ":-", ":=", ":+", ":?", "##", "%%", "//", "/#", "/%", "-", "=", "+", "?", ":", "#", "%",
        "/",
    ];
    let Some((symbol, rest)) = SYMBOLS
        .into_iter()
        .find_map(|symbol| Some((symbol, text.strip_prefix(symbol)?)))
    else {
        return Ok(None);
    };
    let or_empty = symbol.starts_with(':');
    if symbol.ends_with('?') {
        return Ok(Some(Operator::Required {
            or_empty,
            hint: rest,
        }));
    }
    let mut word = word(rest, depth)?;
    Ok(Some(match symbol {
        ":-" | "-" => Operator::Default { or_empty, word },
        // Unlike bash, Flux takes an empty value for unset with or without the colon.
        ":=" | "=" => Operator::Default {
            or_empty: true,
            word,
        },
        ":+" | "+" => Operator::Alternative { or_empty, word },
        ":" if word.is_empty() => return Ok(None),
        ":" => Operator::Substring {
            length: split_off(&mut word, ':', 0),
            offset: word,
        },
        _ => replacement(symbol, word),
    }))
}

fn replacement<'a>(symbol: &str, mut pattern: Word<'a>) -> Operator<'a> {
    let longest = symbol.len() == 2;
    let target = match symbol {
        "#" | "##" | "/#" => Target::Prefix { longest },
        "%" | "%%" | "/%" => Target::Suffix { longest },
        "//" => Target::All,
        _ => Target::First,
    };
    // As in bash, the pattern of `//` may start with a bare slash.
    let with = symbol
        .starts_with('/')
        .then(|| split_off(&mut pattern, '/', usize::from(target == Target::All)));
    Operator::Replace {
        target,
        pattern,
        with: with.flatten().unwrap_or_default(),
    }
}

/// Cuts `word` at its first bare `separator` from `start` on, and returns what followed that.
fn split_off<'a>(word: &mut Word<'a>, separator: char, start: usize) -> Option<Word<'a>> {
    let index =
        (start..word.len()).find(|&i| matches!(word[i], Part::Char(c) if c == separator))?;
    Some(word.drain(index..).skip(1).collect())
}

fn word(mut text: &str, depth: usize) -> Result<Word<'_>, Cause> {
    let mut parts = Vec::new();
    loop {
        let mut chars = text.chars();
        let part = match chars.next() {
            None => return Ok(parts),
            Some('\\') => chars.next().map_or(Part::Char('\\'), Part::Escaped),
            Some('$') if text.starts_with("$${") => {
                chars.next();
                Part::Escaped('$')
            }
            Some('$') if text.starts_with("${") && !text[2..].starts_with(['{', '%']) => {
                let length = balanced_length(text.bytes()).ok_or(Cause::Unclosed)?;
                chars = text[length..].chars();
                Part::Reference(Box::new(reference(&text[..length], depth + 1)?))
            }
            Some(c) => Part::Char(c),
        };
        parts.push(part);
        text = chars.as_str();
    }
}
