//! The reference page. It walks the evaluator's own tables, and evaluates each example.

use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::{Function, MANY, collections, conversions, numbers, strings, times, versions};
use crate::syntax::ast::Loop;
use crate::{Expression, Value, Variables};

/// For each function, a line with all its parameters, two spaces or more, and a call.
const EXAMPLES: &str = include_str!("examples.txt");

const HEAD: &str = "\
# Functions

<!-- Written by `cargo xtask generate` from the evaluator's tables. -->

The functions from [Strings](#strings) to [Methods](#methods) work in every [expression](expressions.md). More names are known
in [a promotion](#in-a-promotion), [a reply's expressions](#in-a-replys-expressions), [a metric's conditions](#in-a-metrics-conditions),
[an EventRouter](#in-an-eventrouter) and [a generic receiver](#in-a-generic-receiver).

`s` is a string, `x` a number, `a` an array, `m` a map, `v` any value and `p` a predicate. Arguments in brackets are
optional. Results are shown as JSON, at the start of 1970.
";

type Entry = (&'static str, RangeInclusive<usize>);

/// In Markdown. It fails if a function has no example, or one that does not fit it.
pub fn reference() -> Result<String, String> {
    let loops = Loop::NAMES.map(|(name, kind)| (name, kind.arity()));
    let mut page = HEAD.to_owned();
    for (topic, entries) in [
        ("Strings", entries(strings::FUNCTIONS)),
        ("Numbers", entries(numbers::FUNCTIONS)),
        ("Arrays and maps", entries(collections::FUNCTIONS)),
        ("With a predicate", loops.to_vec()),
        ("Conversions", entries(conversions::FUNCTIONS)),
        ("Times", entries(times::FUNCTIONS)),
        ("Versions", entries(versions::FUNCTIONS)),
    ] {
        let rows: String = entries.iter().map(row).collect::<Result<_, _>>()?;
        page += &format!("\n## {topic}\n\n| function | example | gives |\n|---|---|---|\n{rows}");
    }
    page += "\n## Methods\n\n`_` stands for an argument.\n\n| of a | methods |\n|---|---|\n";
    for (receiver, methods) in [
        ("time", times::TIME_METHODS),
        ("duration", times::DURATION_METHODS),
        ("time zone, month or weekday", times::NAME_METHODS),
        ("version", versions::METHODS),
    ] {
        let call = |it: &Function| {
            let blanks = vec!["_"; *it.arity.start()];
            format!("`{}({})`", it.name, blanks.join(", "))
        };
        let calls = Vec::from_iter(methods.iter().map(call));
        page += &format!("| {receiver} | {} |\n", calls.join(", "));
    }
    Ok(page)
}

fn entries(table: &[Function]) -> Vec<Entry> {
    table.iter().map(|it| (it.name, it.arity.clone())).collect()
}

fn row((name, arity): &Entry) -> Result<String, String> {
    let (parameters, example) = (EXAMPLES.lines())
        .find_map(|line| {
            line.strip_prefix(name)?
                .strip_prefix('(')?
                .split_once(")  ")
        })
        .ok_or_else(|| format!("`{name}` has no example"))?;
    let parameters = signature(parameters, arity)
        .ok_or_else(|| format!("`{name}` does not take ({parameters})"))?;
    let example = example.trim();
    let host = Variables::new(Timestamp::UNIX_EPOCH, Vec::<(String, Value)>::new());
    let result = Expression::parse(example).and_then(|it| it.evaluate(&host));
    let result = result.map_err(|error| error.to_string())?.to_json();
    Ok(format!(
        "| `{name}({parameters})` | `{example}` | `{result}` |\n"
    ))
}

/// Such as `s, sep[, n]`.
fn signature(parameters: &str, arity: &RangeInclusive<usize>) -> Option<String> {
    let names = Vec::from_iter(parameters.split_terminator(", "));
    let (required, optional) = names.split_at_checked(*arity.start())?;
    let rest = match *arity.end() {
        MANY => ", …".to_owned(),
        most if most == names.len() => {
            (optional.iter().rev()).fold(String::new(), |inner, name| format!("[, {name}{inner}]"))
        }
        _ => return None,
    };
    Some(required.join(", ") + &rest)
}
