//! How unknown values and verbatim marks pass from the inputs of an operation to its result.
//!
//! Every operator, function and method runs under [`Flow::apply`], so none of them handles either,
//! and none can return a value that breaks the limits.

use std::sync::Arc;

use crate::Value;
use crate::error::Fault;
use crate::limits::Budget;
use crate::text::Kind;

/// A value, with what its type cannot record about where it came from.
#[derive(Clone, Debug)]
pub(crate) struct Traced {
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Plain,
    /// It is or holds a number or a time computed from verbatim text, so text built from it is
    /// verbatim again.
    Verbatim,
    /// It is the very string that `quote()` returned.
    Quote,
}

impl Traced {
    pub(super) fn new(value: Value, from_verbatim: bool) -> Self {
        // A string carries its own mark, and a yes or no keeps nothing of the text.
        let is_exempt = matches!(value, Value::String(_) | Value::Bool(_) | Value::Nil);
        let origin = if from_verbatim && !is_exempt {
            Origin::Verbatim
        } else {
            Origin::Plain
        };
        Self { value, origin }
    }

    pub(super) fn is_from_verbatim(&self) -> bool {
        self.origin == Origin::Verbatim
    }

    /// An element of this value.
    pub(super) fn part(&self, part: Value) -> Self {
        Self::new(part, self.is_from_verbatim())
    }
}

impl From<Value> for Traced {
    fn from(value: Value) -> Self {
        Self {
            value,
            origin: Origin::Plain,
        }
    }
}

/// What an operation does with its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// Reads them whole and makes something new. Its strings are verbatim if any input has any.
    Builds,
    /// As `Builds`, and a longer template prints the result in quotation marks.
    Quotes,
    /// Reads them whole, and returns some of their parts with the marks that those have.
    Selects,
    /// Counts or rearranges their elements unread, so the elements may be unknown.
    Moves,
    /// Puts them in a collection unread, so they may be unknown themselves.
    Collects,
}

impl Flow {
    pub(super) fn apply(
        self,
        budget: &Budget,
        inputs: Vec<Traced>,
        operation: impl FnOnce(&[Value]) -> Result<Value, Fault>,
    ) -> Result<Traced, Fault> {
        let builds = matches!(self, Self::Builds | Self::Quotes);
        let mut from_verbatim = false;
        let mut values = Vec::with_capacity(inputs.len());
        for input in inputs {
            from_verbatim |= input.is_from_verbatim();
            let is_collection = matches!(
                input.value,
                Value::Array(_) | Value::Map(_) | Value::Record(_)
            );
            let is_unread = self == Self::Collects || (self == Self::Moves && is_collection);
            if !is_unread {
                let survey = budget.survey(&input.value)?;
                if survey.has_unknown {
                    return Ok(Value::Unknown.into());
                }
                from_verbatim |= builds && survey.has_verbatim;
            }
            values.push(input.value);
        }

        let mut value = operation(&values)?;
        budget.survey(&value)?;
        if builds && from_verbatim {
            mark_verbatim(&mut value);
        }
        Ok(match self {
            Self::Quotes => Traced {
                value,
                origin: Origin::Quote,
            },
            _ => Traced::new(value, from_verbatim),
        })
    }
}

fn mark_verbatim(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.with_kind(Kind::Verbatim),
        Value::Version(version) => {
            Arc::make_mut(version).original = version.original.with_kind(Kind::Verbatim);
        }
        Value::Array(items) => Arc::make_mut(items).iter_mut().for_each(mark_verbatim),
        Value::Map(entries) => Arc::make_mut(entries).values_mut().for_each(mark_verbatim),
        _ => {}
    }
}
