//! Fields, indexes and slices. Reading one element costs the same however large the collection is,
//! and works whatever the other elements are.

use super::{Evaluator, Flow, Traced};
use crate::Value;
use crate::error::{Fault, Locate, Outcome, Span};
use crate::syntax::ast::{Access, Accessor, Node};

impl Evaluator<'_> {
    pub(super) fn access(&mut self, base: &Node, accessors: &[Accessor]) -> Outcome<Traced> {
        let mut current = self.evaluate(base)?;
        for Accessor {
            optional,
            span,
            kind,
        } in accessors
        {
            if current.value == Value::Unknown || (*optional && current.value == Value::Nil) {
                break;
            }
            current = match kind {
                Access::Field(name) => self.field(&current, name).at(span),
                Access::Index(index) => self.index(&current, index, span),
                Access::Slice(from, to) => self.slice(current, [from, to], span),
                Access::Method(name, arguments) => self.method(current, name, arguments, span),
            }?;
        }
        Ok(current)
    }

    fn field(&self, owner: &Traced, name: &str) -> Result<Traced, Fault> {
        self.budget.spend_steps(1)?;
        self.budget.spend_bytes(name.len())?;
        let value = match &owner.value {
            Value::Map(entries) => entries.get(name).unwrap_or(&Value::Nil),
            Value::Record(fields) => fields
                .get(name)
                .ok_or_else(|| Fault::unknown("field", name, fields.keys().map(String::as_str)))?,
            Value::Nil => {
                return Err(Fault::new(format!(
                    "cannot read `{name}` of nil; use `?.` if it may be absent"
                )));
            }
            other => {
                return Err(Fault::new(format!(
                    "cannot read `{name}` of {}",
                    other.describe()
                )));
            }
        };
        Ok(owner.part(value.clone()))
    }

    fn index(&mut self, owner: &Traced, index: &Node, span: &Span) -> Outcome<Traced> {
        let index = self.evaluate(index)?.value;
        if self.budget.survey(&index).at(span)?.has_unknown {
            return Ok(Value::Unknown.into());
        }
        let found = element(&owner.value, &index).and_then(|found| match (found, &owner.value) {
            (Some(value), _) => Ok(value),
            (None, Value::Map(_)) => Ok(Value::Nil),
            (None, Value::Record(_)) => Err(Fault::new("the record has no such field")),
            (None, Value::Array(items)) => Err(Fault::new(format!(
                "the index is out of range for an array of length {}",
                items.len()
            ))),
            (None, _) => Err(Fault::new("the index is out of range")),
        });
        Ok(owner.part(found.at(span)?))
    }

    fn slice(&mut self, whole: Traced, bounds: [&Option<Node>; 2], span: &Span) -> Outcome<Traced> {
        let flow = if matches!(whole.value, Value::Array(_)) {
            Flow::Moves
        } else {
            Flow::Builds
        };
        let mut inputs = vec![whole];
        for (bound, default) in bounds.into_iter().zip([0, i64::MAX]) {
            let value = match bound {
                Some(node) => self.evaluate(node)?.value,
                None => Value::Int(default),
            };
            inputs.push(value.into());
        }
        flow.apply(&self.budget, inputs, |values| {
            slice(&values[0], &values[1], &values[2])
        })
        .at(span)
    }
}

/// The element at `index`, if there is one. Negative positions count from the end.
pub(crate) fn element(owner: &Value, index: &Value) -> Result<Option<Value>, Fault> {
    let position = |length: usize| Ok::<_, Fault>(usize::try_from(offset(index, length)?).ok());
    let byte = |bytes: &[u8]| {
        let byte = position(bytes.len())?.and_then(|at| bytes.get(at));
        Ok(byte.map(|byte| Value::Int(i64::from(*byte))))
    };
    match owner {
        Value::Map(entries) | Value::Record(entries) => Ok(entries.get(&key(index)?).cloned()),
        Value::Array(items) => Ok(position(items.len())?.and_then(|at| items.get(at)).cloned()),
        Value::String(text) => byte(text.as_bytes()),
        Value::Bytes(bytes) => byte(bytes),
        other => Err(Fault::new(format!("cannot index {}", other.describe()))),
    }
}

/// The key that a value stands for. Keys are strings, so `m[1]` is `m["1"]`.
pub(crate) fn key(value: &Value) -> Result<String, Fault> {
    match value {
        Value::Array(_) | Value::Map(_) | Value::Record(_) => Err(Fault::new(format!(
            "{} cannot be a map key",
            value.describe()
        ))),
        _ => Ok(value.to_text()),
    }
}

fn offset(index: &Value, length: usize) -> Result<i64, Fault> {
    let index = index.as_truncated_int().ok_or_else(|| {
        Fault::new(format!(
            "an index must be a number, not {}",
            index.describe()
        ))
    })?;
    Ok(if index < 0 {
        index.saturating_add_unsigned(length as u64)
    } else {
        index
    })
}

fn slice(whole: &Value, from: &Value, to: &Value) -> Result<Value, Fault> {
    let range = |length: usize| {
        let clamp = |bound| {
            Ok::<_, Fault>(
                usize::try_from(offset(bound, length)?)
                    .unwrap_or(0)
                    .min(length),
            )
        };
        let end = clamp(to)?;
        Ok::<_, Fault>(clamp(from)?.min(end)..end)
    };
    match whole {
        Value::Array(items) => Ok(items[range(items.len())?].to_vec().into()),
        Value::Bytes(bytes) => Ok(Value::Bytes(bytes[range(bytes.len())?].into())),
        Value::String(text) => text
            .get(range(text.len())?)
            .map(Value::from)
            .ok_or_else(|| Fault::new("the slice would split a character: its bounds count bytes")),
        other => Err(Fault::new(format!("cannot slice {}", other.describe()))),
    }
}
