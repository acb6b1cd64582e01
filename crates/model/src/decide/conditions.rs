//! What one result means, by a metric's conditions.

use jiff::Timestamp;
use towpath_expr::{Expression, Glossary, Host, Term, Value, reference_section};

use crate::{Metric, Parsed, VerificationPhase};

const HEAD: &str = "\
## In a metric's conditions

For `successCondition` and `failureCondition` in [verification](reference/verification.md). In the examples, the measurement
gave `{\"errors\": \"3\", \"ratio\": \"0.25\"}`.";

const VARIABLES: Glossary<fn(&Reading<'_>) -> Value> = Glossary(&[Term {
    usage: "result",
    meaning: "what the [provider](reference/verification.md#providers) has measured",
    example: ("result.errors", r#""3""#),
    answer: |reading| reading.result.clone(),
}]);

enum Function {
    OfValue(fn(&Value) -> Result<Value, String>),
    Default,
}

const FUNCTIONS: Glossary<Function> = Glossary(&[
    Term {
        usage: "asInt(v)",
        meaning: "a number or its text, without the fraction",
        example: ("asInt(result.errors)", "3"),
        answer: Function::OfValue(whole_number),
    },
    Term {
        usage: "asFloat(v)",
        meaning: "a number or its text, as a float",
        example: ("asFloat(result.ratio)", "0.25"),
        answer: Function::OfValue(|it| Ok(number(it)?.into())),
    },
    Term {
        usage: "isNaN(v)",
        meaning: "whether that float is NaN",
        example: ("isNaN(result.ratio)", "false"),
        answer: Function::OfValue(|it| Ok(number(it)?.is_nan().into())),
    },
    Term {
        usage: "isInf(v)",
        meaning: "whether it is infinite",
        example: (r#"isInf("+Inf")"#, "true"),
        answer: Function::OfValue(|it| Ok(number(it)?.is_infinite().into())),
    },
    Term {
        usage: "isNil(v)",
        meaning: "whether the value is nil",
        example: ("isNil(result.timeouts)", "true"),
        answer: Function::OfValue(|it| Ok((*it == Value::Nil).into())),
    },
    Term {
        usage: "default(v, fallback)",
        meaning: "the value, or the fallback if it is nil",
        example: ("default(result.timeouts, 0)", "0"),
        answer: Function::Default,
    },
]);

/// The conditions' part of the reference of functions.
pub fn condition_reference() -> String {
    reference_section(HEAD, &[VARIABLES.rows(), FUNCTIONS.rows()])
}

/// Successful, Failed or Inconclusive. The error is why a condition gave no answer.
pub fn assess(
    metric: &Metric,
    result: &Value,
    now: Timestamp,
) -> Result<VerificationPhase, String> {
    let holds = |field: &str, condition: &Option<Parsed<Expression>>| {
        let Some(condition) = condition else {
            return Ok(None);
        };
        match condition.evaluate(&Reading { result, now }) {
            Ok(Value::Bool(answer)) => Ok(Some(answer)),
            Ok(other) => Err(format!(
                "`{field}` must give true or false, but gave {}",
                other.describe()
            )),
            Err(error) if matches!(result, Value::Array(items) if items.is_empty()) => {
                Err(format!("there is no data for `{field}`: {error}"))
            }
            Err(error) => Err(format!("`{field}`: {error}")),
        }
    };
    let success = holds("successCondition", &metric.success_condition)?;
    let failure = holds("failureCondition", &metric.failure_condition)?;
    Ok(match (success, failure) {
        (_, Some(true)) | (Some(false), None) => VerificationPhase::Failed,
        (Some(false), Some(false)) => VerificationPhase::Inconclusive,
        (Some(true) | None, _) => VerificationPhase::Successful,
    })
}

struct Reading<'a> {
    result: &'a Value,
    now: Timestamp,
}

impl Host for Reading<'_> {
    fn variable(&self, name: &str) -> Option<Value> {
        VARIABLES.answer(name).map(|read| read(self))
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        Some(match (FUNCTIONS.answer(function)?, args) {
            (Function::OfValue(call), [value]) => call(value),
            (Function::OfValue(_), _) => Err(format!("{function}() takes one value")),
            (Function::Default, [Value::Nil, value] | [value, _]) => Ok(value.clone()),
            (Function::Default, _) => Err(format!(
                "{function}() takes a value and what stands in for nil"
            )),
        })
    }

    fn names(&self) -> Vec<String> {
        let names = FUNCTIONS.names().chain(VARIABLES.names());
        names.map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.now
    }
}

fn whole_number(value: &Value) -> Result<Value, String> {
    if let Value::Int(whole) = value {
        return Ok((*whole).into());
    }
    let number = number(value)?;
    match number.is_finite() {
        true => Ok((number as i64).into()),
        false => Err(format!("{number} is not a whole number")),
    }
}

fn number(value: &Value) -> Result<f64, String> {
    let number = match value {
        Value::Int(whole) => Some(*whole as f64),
        Value::Float(number) => Some(*number),
        other => other.as_str().and_then(|text| text.trim().parse().ok()),
    };
    number.ok_or_else(|| format!("cannot read {} as a number", value.describe()))
}
