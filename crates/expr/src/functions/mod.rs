//! The built-in functions and methods, in one table per topic.
//!
//! A function is called with a number of arguments that its entry allows, and its [`Flow`] decides
//! what becomes of unknown values and verbatim marks. One whose result can be far larger than its
//! arguments checks the size before it builds.

mod collections;
mod conversions;
mod numbers;
mod reference;
mod strings;
mod times;
mod versions;

use std::ops::RangeInclusive;

pub use reference::reference;
pub use versions::ParsedVersion;

use crate::error::Fault;
use crate::eval::Flow;
use crate::limits::Budget;
use crate::{Host, Value};

const TABLES: [&[Function]; 6] = [
    collections::FUNCTIONS,
    conversions::FUNCTIONS,
    numbers::FUNCTIONS,
    strings::FUNCTIONS,
    times::FUNCTIONS,
    versions::FUNCTIONS,
];

const MANY: usize = usize::MAX;

type Answer = Result<Value, Fault>;

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// For a method, without the receiver.
    pub(crate) arity: RangeInclusive<usize>,
    pub(crate) flow: Flow,
    pub(crate) run: fn(&Arguments) -> Answer,
}

const fn builds(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Answer,
) -> Function {
    Function {
        name,
        arity,
        flow: Flow::Builds,
        run,
    }
}

const fn quotes(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Answer,
) -> Function {
    Function {
        name,
        arity,
        flow: Flow::Quotes,
        run,
    }
}

const fn selects(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Answer,
) -> Function {
    Function {
        name,
        arity,
        flow: Flow::Selects,
        run,
    }
}

const fn moves(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Answer,
) -> Function {
    Function {
        name,
        arity,
        flow: Flow::Moves,
        run,
    }
}

pub(crate) fn built_in(name: &str) -> Option<&'static Function> {
    TABLES
        .into_iter()
        .flatten()
        .find(|function| function.name == name)
}

/// Of the built-in functions.
pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    TABLES.into_iter().flatten().map(|function| function.name)
}

pub(crate) fn method(receiver: &Value, name: &str) -> Result<&'static Function, Fault> {
    let methods = match receiver {
        Value::Time(_) => times::TIME_METHODS,
        Value::Duration(_) => times::DURATION_METHODS,
        Value::TimeZone(_) | Value::Named(..) => times::NAME_METHODS,
        Value::Version(_) => versions::METHODS,
        other => {
            return Err(Fault::new(format!(
                "cannot call `{name}` on {}",
                other.describe()
            )));
        }
    };
    let found = methods.iter().find(|method| method.name == name);
    found.ok_or_else(|| Fault::unknown("method", name, methods.iter().map(|method| method.name)))
}

pub(crate) fn check_arity(
    name: &str,
    arity: &RangeInclusive<usize>,
    count: usize,
) -> Result<(), Fault> {
    if arity.contains(&count) {
        return Ok(());
    }
    let expected = match (*arity.start(), *arity.end()) {
        (1, 1) => "1 argument".to_owned(),
        (least, MANY) => format!("{least} or more arguments"),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Err(Fault::new(format!(
        "`{name}` takes {expected}, not {count}"
    )))
}

/// The arguments of one call. A method's receiver is at position 0.
pub(crate) struct Arguments<'a> {
    pub(crate) function: &'static str,
    pub(crate) values: &'a [Value],
    pub(crate) has_receiver: bool,
    pub(crate) host: &'a dyn Host,
    pub(crate) budget: &'a Budget,
}

impl<'a> Arguments<'a> {
    fn value(&self, position: usize) -> &'a Value {
        self.values.get(position).unwrap_or(&Value::Nil)
    }

    /// Reads an argument that may be left out.
    fn optional<T>(
        &self,
        position: usize,
        read: fn(&Self, usize) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        (position < self.values.len())
            .then(|| read(self, position))
            .transpose()
    }

    fn mismatch(&self, position: usize, expected: &str) -> Fault {
        Fault::new(format!(
            "argument {} of `{}` must be {expected}, not {}",
            position + usize::from(!self.has_receiver),
            self.function,
            self.value(position).describe()
        ))
    }

    fn text(&self, position: usize) -> Result<&'a str, Fault> {
        self.value(position)
            .as_str()
            .ok_or_else(|| self.mismatch(position, "a string"))
    }

    /// A whole float will do, since division yields one.
    fn int(&self, position: usize) -> Result<i64, Fault> {
        match self.value(position) {
            Value::Float(number) if number.fract() == 0.0 => conversions::truncate(*number),
            other => other
                .as_int()
                .ok_or_else(|| self.mismatch(position, "an int")),
        }
    }

    fn float(&self, position: usize) -> Result<f64, Fault> {
        self.value(position)
            .as_float()
            .ok_or_else(|| self.mismatch(position, "a number"))
    }

    fn array(&self, position: usize) -> Result<&'a [Value], Fault> {
        match self.value(position) {
            Value::Array(items) => Ok(items),
            _ => Err(self.mismatch(position, "an array")),
        }
    }
}
