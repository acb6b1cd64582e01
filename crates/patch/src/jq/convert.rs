//! Values on their way to and from jaq. A number that is only passed along keeps its digits.

use jaq_json::{Num, Rc, Val};
use towpath_edit::{Data, Node, Value};

use crate::error::Cause;
use crate::limits::Allowance;
use crate::number::decimal;

/// Below this, a float holds every whole number exactly.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

/// Adds the number of values to `size`.
pub(super) fn to_jaq(node: &Node, size: &mut usize) -> Val {
    *size += 1;
    match &node.data {
        Data::Null => Val::Null,
        Data::Bool(value) => Val::Bool(*value),
        Data::Number(text) => Val::Num(number(text)),
        Data::String(text) => text.clone().into(),
        Data::List(items) => items.iter().map(|item| to_jaq(item, size)).collect(),
        Data::Map(entries) => Val::obj(
            (entries.iter())
                .map(|entry| (entry.key.clone().into(), to_jaq(&entry.value, size)))
                .collect(),
        ),
    }
}

fn number(text: &str) -> Num {
    let text = decimal(text);
    match Num::from_str_radix(&text, 10) {
        Some(whole) if whole.to_string() == text => whole,
        _ if text.parse::<f64>().is_ok() => Num::Dec(Rc::new(text.into_owned())),
        // YAML's `.inf` and `.nan`.
        _ => Num::from_dec_str(&text.replace('.', "")),
    }
}

pub(super) fn from_jaq(
    value: &Val,
    depth: usize,
    allowance: &mut Allowance,
) -> Result<Value, Cause> {
    allowance.admit(depth, 0)?;
    Ok(match value {
        Val::Null => Value::Null,
        Val::Bool(value) => Value::Bool(*value),
        Val::Num(number) => Value::Number(spelled(number)),
        Val::TStr(_) | Val::BStr(_) => Value::String(text(value, allowance)?),
        Val::Arr(items) => Value::List(
            (items.iter())
                .map(|item| from_jaq(item, depth + 1, allowance))
                .collect::<Result<_, _>>()?,
        ),
        Val::Obj(entries) => Value::Map(
            (entries.iter())
                .map(|(key, value)| {
                    Ok((
                        text(key, allowance)?,
                        from_jaq(value, depth + 1, allowance)?,
                    ))
                })
                .collect::<Result<_, Cause>>()?,
        ),
    })
}

fn text(value: &Val, allowance: &mut Allowance) -> Result<String, Cause> {
    let failed = |what| Cause::JqFailed(format!("its output has {what}"));
    let (Val::TStr(bytes) | Val::BStr(bytes)) = value else {
        return Err(failed("a key that is not a string"));
    };
    allowance.admit(0, bytes.len())?;
    String::from_utf8(bytes.to_vec()).map_err(|_| failed("a string that is not UTF-8"))
}

fn spelled(number: &Num) -> String {
    match *number {
        Num::Float(value) if value.is_nan() => ".nan".to_owned(),
        Num::Float(f64::INFINITY) => ".inf".to_owned(),
        Num::Float(f64::NEG_INFINITY) => "-.inf".to_owned(),
        // As in jq, half of 4 replicas is 2 and not 2.0.
        Num::Float(value) if value.fract() == 0.0 && value.abs() < EXACT_FLOATS => {
            (value as i64).to_string()
        }
        _ => number.to_string(),
    }
}
