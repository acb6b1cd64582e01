//! Equality and order as the language sees them. Values of different types are never equal, except
//! that numbers compare by value.

use std::cmp::Ordering;

use crate::Value;
use crate::error::Fault;
use crate::limits::Budget;

pub(crate) fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(a, b)| equal(a, b))
        }
        (Value::Map(left), Value::Map(right)) | (Value::Record(left), Value::Record(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .all(|(key, a)| right.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => left == right || numbers(left, right) == Some(Ordering::Equal),
    }
}

/// `None` if either side is NaN.
pub(crate) fn order(left: &Value, right: &Value) -> Result<Option<Ordering>, Fault> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => Ok(Some(left.as_str().cmp(right))),
        (Value::Time(left), Value::Time(right)) => Ok(Some(left.cmp(right))),
        (Value::Duration(left), Value::Duration(right)) => Ok(Some(left.cmp(right))),
        _ if left.as_float().is_some() && right.as_float().is_some() => Ok(numbers(left, right)),
        _ => Err(Fault::new(format!(
            "cannot compare {} with {}",
            left.describe(),
            right.describe()
        ))),
    }
}

/// Exact even for integers that a float cannot hold, as sorting needs a consistent order.
fn numbers(left: &Value, right: &Value) -> Option<Ordering> {
    let (rough_left, rough_right) = (left.as_float()?, right.as_float()?);
    let exact = |value: &Value, rough: f64| value.as_int().map_or(rough as i128, i128::from);
    let rough = rough_left.partial_cmp(&rough_right)?;
    Some(rough.then(exact(left, rough_left).cmp(&exact(right, rough_right))))
}

/// Sorts `items` by the key at the same position, keeping the order of ties.
pub(crate) fn sort(
    items: &[Value],
    keys: &[Value],
    direction: Option<&Value>,
    budget: &Budget,
) -> Result<Value, Fault> {
    let descending = match direction.map(Value::as_str) {
        None | Some(Some("asc")) => false,
        Some(Some("desc")) => true,
        Some(_) => return Err(Fault::new("the order must be \"asc\" or \"desc\"")),
    };
    budget.spend_steps(keys.len())?;
    for (left, right) in keys.iter().zip(keys.iter().skip(1)) {
        order(left, right)?.ok_or_else(|| Fault::new("cannot sort NaN"))?;
    }
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|(left, _), (right, _)| {
        let ordering = order(left, right).ok().flatten().unwrap_or(Ordering::Equal);
        if descending {
            ordering.reverse()
        } else {
            ordering
        }
    });
    Ok(Value::array(
        pairs.into_iter().map(|(_, item)| item.clone()),
    ))
}
