//! Array and map functions. A map keeps the order in which its keys were written.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Answer, Arguments, Function, MANY, moves, selects};
use crate::Value;
use crate::error::Fault;
use crate::eval::{compare, element, key};
use crate::limits::{ELEMENT_BYTES, check_size};

pub(super) const FUNCTIONS: &[Function] = &[
    moves("len", 1..=1, len),
    moves("get", 2..=2, |args| get(args.value(0), args.value(1))),
    moves("first", 1..=1, |args| get(args.value(0), &Value::Int(0))),
    moves("last", 1..=1, |args| get(args.value(0), &Value::Int(-1))),
    moves("take", 2..=2, take),
    moves("reverse", 1..=1, |args| {
        Ok(Value::array(args.array(0)?.iter().rev().cloned()))
    }),
    moves("concat", 1..=MANY, concat),
    selects("flatten", 1..=1, |args| {
        Ok(Value::array(leaves(args.array(0)?).into_iter().cloned()))
    }),
    selects("uniq", 1..=1, uniq),
    selects("sort", 1..=2, |args| {
        compare::sort(
            args.array(0)?,
            args.array(0)?,
            args.values.get(1),
            args.budget,
        )
    }),
    // A key cannot record that it was verbatim, so every key is taken to be.
    moves("keys", 1..=1, |args| {
        Ok(Value::array(entries(args)?.keys().map(Value::verbatim)))
    }),
    moves("values", 1..=1, |args| {
        Ok(Value::array(entries(args)?.values().cloned()))
    }),
    moves("toPairs", 1..=1, to_pairs),
    selects("fromPairs", 1..=1, from_pairs),
];

fn entries<'a>(args: &Arguments<'a>) -> Result<&'a IndexMap<String, Value>, Fault> {
    match args.value(0) {
        Value::Map(entries) | Value::Record(entries) => Ok(entries),
        _ => Err(args.mismatch(0, "a map")),
    }
}

fn len(args: &Arguments) -> Answer {
    Ok(Value::count(match args.value(0) {
        Value::String(text) => text.chars().count(),
        Value::Bytes(bytes) => bytes.len(),
        Value::Array(items) => items.len(),
        Value::Map(entries) | Value::Record(entries) => entries.len(),
        _ => return Err(args.mismatch(0, "a string, an array or a map")),
    }))
}

fn get(owner: &Value, index: &Value) -> Answer {
    match owner {
        Value::Nil | Value::Bool(_) | Value::Int(_) | Value::Float(_) => Ok(Value::Nil),
        _ => Ok(element(owner, index)?.unwrap_or(Value::Nil)),
    }
}

fn take(args: &Arguments) -> Answer {
    let count = usize::try_from(args.int(1)?)
        .map_err(|_| Fault::new("`take` cannot take a negative count"))?;
    Ok(Value::array(args.array(0)?.iter().take(count).cloned()))
}

fn concat(args: &Arguments) -> Answer {
    let mut all = Vec::new();
    for position in 0..args.values.len() {
        let items = args.array(position)?;
        check_size(all.len() + items.len(), ELEMENT_BYTES)?;
        all.extend_from_slice(items);
    }
    Ok(all.into())
}

/// Everything that is not an array, at any depth and in order.
pub(super) fn leaves(items: &[Value]) -> Vec<&Value> {
    let mut leaves = Vec::new();
    let mut pending: Vec<_> = items.iter().rev().collect();
    while let Some(item) = pending.pop() {
        match item {
            Value::Array(inner) => pending.extend(inner.iter().rev()),
            leaf => leaves.push(leaf),
        }
    }
    leaves
}

fn uniq(args: &Arguments) -> Answer {
    let mut kept = Vec::new();
    // Only values in one bucket can be equal, which keeps strings and numbers linear.
    let mut buckets: HashMap<_, Vec<&Value>> = HashMap::new();
    'items: for item in args.array(0)? {
        let number = item.as_float().map(|number| number.abs().to_bits());
        let bucket = buckets.entry((item.as_str(), number)).or_default();
        for earlier in bucket.iter() {
            args.budget.spend_steps(1)?;
            args.budget.survey(item)?;
            if compare::equal(item, earlier) {
                continue 'items;
            }
        }
        bucket.push(item);
        kept.push(item.clone());
    }
    Ok(kept.into())
}

fn to_pairs(args: &Arguments) -> Answer {
    let pairs = entries(args)?
        .iter()
        .map(|(key, value)| vec![Value::verbatim(key), value.clone()]);
    Ok(Value::array(pairs))
}

fn from_pairs(args: &Arguments) -> Answer {
    let pairs = args.array(0)?.iter().map(|pair| match pair {
        Value::Array(pair) if pair.len() == 2 => Ok((key(&pair[0])?, pair[1].clone())),
        _ => Err(Fault::new(
            "`fromPairs` needs arrays of one key and one value",
        )),
    });
    Ok(Value::map(pairs.collect::<Result<Vec<_>, _>>()?))
}
