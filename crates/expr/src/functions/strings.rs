//! String functions. Positions count bytes, as in Go.

use std::collections::HashSet;

use super::{Answer, Arguments, Function, builds};
use crate::Value;
use crate::error::Fault;
use crate::limits::{ELEMENT_BYTES, check_size};

pub(super) const FUNCTIONS: &[Function] = &[
    builds("trim", 1..=2, trim),
    builds("trimPrefix", 1..=2, |args| {
        strip(args, |text, prefix| text.strip_prefix(prefix))
    }),
    builds("trimSuffix", 1..=2, |args| {
        strip(args, |text, suffix| text.strip_suffix(suffix))
    }),
    builds("upper", 1..=1, |args| recase(args, char::to_uppercase)),
    builds("lower", 1..=1, |args| recase(args, char::to_lowercase)),
    builds("split", 2..=3, |args| split(args, false)),
    builds("splitAfter", 2..=3, |args| split(args, true)),
    builds("replace", 3..=4, replace),
    builds("repeat", 2..=2, repeat),
    builds("join", 1..=2, join),
    builds("indexOf", 2..=2, |args| {
        Ok(position(args.text(0)?.find(args.text(1)?)))
    }),
    builds("lastIndexOf", 2..=2, |args| {
        Ok(position(args.text(0)?.rfind(args.text(1)?)))
    }),
    builds("hasPrefix", 2..=2, |args| {
        Ok(args.text(0)?.starts_with(args.text(1)?).into())
    }),
    builds("hasSuffix", 2..=2, |args| {
        Ok(args.text(0)?.ends_with(args.text(1)?).into())
    }),
];

fn trim(args: &Arguments) -> Answer {
    let text = args.text(0)?;
    let Some(characters) = args.optional(1, Arguments::text)? else {
        return Ok(text.trim().into());
    };
    let characters: HashSet<char> = characters.chars().collect();
    Ok(text.trim_matches(|c| characters.contains(&c)).into())
}

fn strip(args: &Arguments, strip: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Answer {
    let text = args.text(0)?;
    let affix = args.optional(1, Arguments::text)?.unwrap_or(" ");
    Ok(strip(text, affix).unwrap_or(text).into())
}

/// Go maps one character to one, so `ß` stays as it is.
fn recase<I: ExactSizeIterator<Item = char>>(args: &Arguments, convert: fn(char) -> I) -> Answer {
    let recased = args.text(0)?.chars().map(|c| {
        let mut converted = convert(c);
        if converted.len() == 1 {
            converted.next().unwrap_or(c)
        } else {
            c
        }
    });
    Ok(recased.collect::<String>().into())
}

/// An optional count, where a negative one means no limit.
fn at_most(args: &Arguments, position: usize) -> Result<usize, Fault> {
    let count = args.optional(position, Arguments::int)?.unwrap_or(-1);
    Ok(usize::try_from(count).unwrap_or(usize::MAX))
}

fn split(args: &Arguments, keep_separator: bool) -> Answer {
    let (text, separator, most) = (args.text(0)?, args.text(1)?, at_most(args, 2)?);
    let mut pieces = Vec::new();
    if most == 0 || (text.is_empty() && separator.is_empty()) {
        return Ok(pieces.into());
    }
    // An empty separator falls between characters, and not at either end.
    let cuts = (text.match_indices(separator).map(|(at, _)| at))
        .filter(|at| !separator.is_empty() || (1..text.len()).contains(at));
    let mut start = 0;
    for cut in cuts.take(most - 1) {
        let after = cut + separator.len();
        pieces.push(Value::from(
            &text[start..if keep_separator { after } else { cut }],
        ));
        check_size(pieces.len(), ELEMENT_BYTES)?;
        start = after;
    }
    pieces.push(text[start..].into());
    Ok(pieces.into())
}

fn replace(args: &Arguments) -> Answer {
    let (text, old, new) = (args.text(0)?, args.text(1)?, args.text(2)?);
    let count = text.matches(old).take(at_most(args, 3)?).count();
    check_size(count, new.len())?;
    Ok(text.replacen(old, new, count).into())
}

fn repeat(args: &Arguments) -> Answer {
    let text = args.text(0)?;
    let count = usize::try_from(args.int(1)?)
        .map_err(|_| Fault::new("`repeat` cannot take a negative count"))?;
    check_size(count, text.len())?;
    Ok(text.repeat(count).into())
}

fn join(args: &Arguments) -> Answer {
    let separator = args.optional(1, Arguments::text)?.unwrap_or_default();
    let pieces = args.array(0)?.iter().map(|item| {
        item.as_str().ok_or_else(|| {
            Fault::new(format!(
                "`join` needs strings, but the array holds {}",
                item.describe()
            ))
        })
    });
    let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
    check_size(pieces.len().saturating_sub(1), separator.len())?;
    Ok(pieces.join(separator).into())
}

fn position(found: Option<usize>) -> Value {
    found.map_or(Value::Int(-1), Value::count)
}
