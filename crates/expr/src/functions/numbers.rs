//! Number functions. The aggregates take numbers and arrays of them in any mixture.

use std::cmp::Ordering;

use super::collections::leaves;
use super::{Answer, Arguments, Function, MANY, builds};
use crate::Value;
use crate::error::Fault;
use crate::eval::compare::order;

pub(super) const FUNCTIONS: &[Function] = &[
    builds("abs", 1..=1, abs),
    builds("ceil", 1..=1, |args| Ok(args.float(0)?.ceil().into())),
    builds("floor", 1..=1, |args| Ok(args.float(0)?.floor().into())),
    builds("round", 1..=1, |args| Ok(args.float(0)?.round().into())),
    builds("max", 1..=MANY, |args| extreme(args, Ordering::Greater)),
    builds("min", 1..=MANY, |args| extreme(args, Ordering::Less)),
    builds("mean", 1..=MANY, |args| Ok(mean(&floats(args)?))),
    builds("median", 1..=MANY, median),
    builds("bitand", 2..=2, |args| {
        Ok((args.int(0)? & args.int(1)?).into())
    }),
    builds("bitor", 2..=2, |args| {
        Ok((args.int(0)? | args.int(1)?).into())
    }),
    builds("bitxor", 2..=2, |args| {
        Ok((args.int(0)? ^ args.int(1)?).into())
    }),
    builds("bitnand", 2..=2, |args| {
        Ok((args.int(0)? & !args.int(1)?).into())
    }),
    builds("bitnot", 1..=1, |args| Ok((!args.int(0)?).into())),
    builds("bitshl", 2..=2, |args| shift(args, i64::unbounded_shl)),
    builds("bitshr", 2..=2, |args| shift(args, i64::unbounded_shr)),
    builds("bitushr", 2..=2, |args| {
        shift(args, |bits, by| {
            bits.cast_unsigned().unbounded_shr(by).cast_signed()
        })
    }),
];

fn abs(args: &Arguments) -> Answer {
    match args.value(0) {
        Value::Int(number) => number
            .checked_abs()
            .map(Value::Int)
            .ok_or_else(Fault::overflow),
        _ => Ok(args.float(0)?.abs().into()),
    }
}

fn numbers<'a>(args: &Arguments<'a>) -> Result<Vec<&'a Value>, Fault> {
    let numbers = leaves(args.values);
    match numbers.iter().find(|value| value.as_float().is_none()) {
        Some(other) => Err(Fault::new(format!(
            "`{}` needs numbers, not {}",
            args.function,
            other.describe()
        ))),
        None => Ok(numbers),
    }
}

fn floats(args: &Arguments) -> Result<Vec<f64>, Fault> {
    Ok(numbers(args)?
        .into_iter()
        .filter_map(Value::as_float)
        .collect())
}

fn extreme(args: &Arguments, wanted: Ordering) -> Answer {
    let best = numbers(args)?.into_iter().reduce(|best, number| {
        if order(number, best).is_ok_and(|ordering| ordering == Some(wanted)) {
            number
        } else {
            best
        }
    });
    Ok(best.cloned().unwrap_or(Value::Nil))
}

fn mean(numbers: &[f64]) -> Value {
    Value::Float(if numbers.is_empty() {
        0.0
    } else {
        numbers.iter().sum::<f64>() / numbers.len() as f64
    })
}

fn median(args: &Arguments) -> Answer {
    let mut numbers = floats(args)?;
    args.budget.spend_steps(numbers.len())?;
    numbers.sort_by(f64::total_cmp);
    let outer = numbers.len().saturating_sub(1) / 2;
    Ok(mean(&numbers[outer..numbers.len() - outer]))
}

fn shift(args: &Arguments, shift: fn(i64, u32) -> i64) -> Answer {
    let by = u32::try_from(args.int(1)?.min(64))
        .map_err(|_| Fault::new("cannot shift by a negative count"))?;
    Ok(shift(args.int(0)?, by).into())
}
