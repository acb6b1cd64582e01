//! The operators, on known values. Integer overflow is an error.

use std::cmp::Ordering;

use super::compare::{equal, order};
use super::key;
use crate::error::Fault;
use crate::limits::{ELEMENT_BYTES, check_size};
use crate::syntax::ast::{Binary, Unary};
use crate::{Value, time};

pub(super) fn unary(operator: Unary, operand: &Value) -> Result<Value, Fault> {
    match (operator, operand) {
        (Unary::Not, Value::Bool(value)) => Ok(Value::Bool(!value)),
        (Unary::Not, _) => Err(Fault::new(format!(
            "only a bool can be negated, not {}",
            operand.describe()
        ))),
        (Unary::Plus, Value::Int(_) | Value::Float(_) | Value::Duration(_)) => Ok(operand.clone()),
        (Unary::Minus, Value::Float(number)) => Ok(Value::Float(-number)),
        (Unary::Minus, Value::Int(number)) => checked(number.checked_neg(), Value::Int),
        (Unary::Minus, Value::Duration(length)) => checked(length.checked_neg(), Value::Duration),
        _ => Err(Fault::new(format!(
            "only a number can take a sign, not {}",
            operand.describe()
        ))),
    }
}

pub(super) fn binary(operator: Binary, left: &Value, right: &Value) -> Result<Value, Fault> {
    let ordered =
        |test: fn(Ordering) -> bool| Ok(Value::Bool(order(left, right)?.is_some_and(test)));
    let defined = |verb: &str, result: Option<Result<Value, Fault>>| {
        result.unwrap_or_else(|| {
            Err(Fault::new(format!(
                "cannot {verb} {} and {}",
                left.describe(),
                right.describe()
            )))
        })
    };
    match operator {
        Binary::Equal => Ok(Value::Bool(equal(left, right))),
        Binary::NotEqual => Ok(Value::Bool(!equal(left, right))),
        Binary::Less => ordered(Ordering::is_lt),
        Binary::LessOrEqual => ordered(Ordering::is_le),
        Binary::Greater => ordered(Ordering::is_gt),
        Binary::GreaterOrEqual => ordered(Ordering::is_ge),
        Binary::In => is_in(left, right).map(Value::Bool),
        Binary::Matches | Binary::Contains | Binary::StartsWith | Binary::EndsWith => {
            search(operator, left, right).map(Value::Bool)
        }
        Binary::Range => defined("make a range of", range(left, right)),
        Binary::Add => defined("add", add(left, right)),
        Binary::Subtract => defined("subtract", subtract(left, right)),
        Binary::Multiply => defined("multiply", multiply(left, right)),
        Binary::Divide => defined("divide", floats(left, right, |a, b| a / b)),
        Binary::Remainder => defined("take the remainder of", remainder(left, right)),
        Binary::Power => defined("take the power of", floats(left, right, f64::powf)),
    }
}

fn is_in(needle: &Value, collection: &Value) -> Result<bool, Fault> {
    match collection {
        Value::Nil => Ok(false),
        Value::Array(items) => Ok(items.iter().any(|item| equal(item, needle))),
        Value::Map(entries) | Value::Record(entries) => Ok(entries.contains_key(&key(needle)?)),
        Value::String(_) => Err(Fault::new("`in` cannot search a string; use `contains`")),
        other => Err(Fault::new(format!(
            "`in` needs an array or a map, not {}",
            other.describe()
        ))),
    }
}

/// `matches` on two strings does not come here: it needs the evaluator's compiled patterns.
fn search(operator: Binary, left: &Value, right: &Value) -> Result<bool, Fault> {
    match (operator, left, right) {
        (_, Value::Nil, _) | (_, _, Value::Nil) => Ok(false),
        (Binary::Contains, Value::String(text), Value::String(part)) => {
            Ok(text.contains(part.as_str()))
        }
        (Binary::StartsWith, Value::String(text), Value::String(part)) => {
            Ok(text.starts_with(part.as_str()))
        }
        (Binary::EndsWith, Value::String(text), Value::String(part)) => {
            Ok(text.ends_with(part.as_str()))
        }
        _ => Err(Fault::new(format!(
            "the operator needs two strings, not {} and {}",
            left.describe(),
            right.describe()
        ))),
    }
}

/// The result of an operator, or `None` if it is not defined on these types.
type Defined = Option<Result<Value, Fault>>;

fn range(from: &Value, to: &Value) -> Defined {
    let range = from.as_truncated_int()?..=to.as_truncated_int()?;
    let (length, _) = range.size_hint();
    Some(
        check_size(length, ELEMENT_BYTES)
            .map(|()| Value::array(range))
            .map_err(Fault::from),
    )
}

fn add(left: &Value, right: &Value) -> Defined {
    Some(match (left, right) {
        (Value::String(left), Value::String(right)) => Ok([left.as_str(), right].concat().into()),
        (Value::Time(start), Value::Duration(length))
        | (Value::Duration(length), Value::Time(start)) => {
            time::add(start, i128::from(*length)).map(Value::from)
        }
        (Value::Duration(left), Value::Duration(right)) => {
            checked(left.checked_add(*right), Value::Duration)
        }
        _ => {
            return integers(left, right, i64::checked_add)
                .or_else(|| floats(left, right, |a, b| a + b));
        }
    })
}

fn subtract(left: &Value, right: &Value) -> Defined {
    Some(match (left, right) {
        (Value::Time(end), Value::Time(start)) => Ok(Value::Duration(time::between(start, end))),
        (Value::Time(end), Value::Duration(length)) => {
            time::add(end, -i128::from(*length)).map(Value::from)
        }
        (Value::Duration(left), Value::Duration(right)) => {
            checked(left.checked_sub(*right), Value::Duration)
        }
        _ => {
            return integers(left, right, i64::checked_sub)
                .or_else(|| floats(left, right, |a, b| a - b));
        }
    })
}

fn multiply(left: &Value, right: &Value) -> Defined {
    match (left, right) {
        (Value::Duration(length), factor) | (factor, Value::Duration(length)) => match factor {
            Value::Int(factor) | Value::Duration(factor) => {
                Some(checked(length.checked_mul(*factor), Value::Duration))
            }
            _ => floats(&Value::Int(*length), factor, |a, b| a * b),
        },
        _ => integers(left, right, i64::checked_mul).or_else(|| floats(left, right, |a, b| a * b)),
    }
}

fn remainder(left: &Value, right: &Value) -> Defined {
    Some(match (left.as_int()?, right.as_int()?) {
        (_, 0) => Err(Fault::new("integer division by zero")),
        (dividend, divisor) => Ok(Value::Int(dividend.wrapping_rem(divisor))),
    })
}

fn integers(left: &Value, right: &Value, operation: fn(i64, i64) -> Option<i64>) -> Defined {
    Some(checked(
        operation(left.as_int()?, right.as_int()?),
        Value::Int,
    ))
}

fn floats(left: &Value, right: &Value, operation: fn(f64, f64) -> f64) -> Defined {
    Some(Ok(Value::Float(operation(
        left.as_float()?,
        right.as_float()?,
    ))))
}

fn checked(result: Option<i64>, wrap: fn(i64) -> Value) -> Result<Value, Fault> {
    result.map(wrap).ok_or_else(Fault::overflow)
}
