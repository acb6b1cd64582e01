//! What one result means, by a metric's conditions.

use jiff::Timestamp;
use towpath_expr::{Expression, Host, Value};

use crate::{Metric, Parsed, VerificationPhase};

const FUNCTIONS: [&str; 6] = ["asInt", "asFloat", "isNaN", "isInf", "isNil", "default"];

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
        (name == "result").then(|| self.result.clone())
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        Some(match (function, args) {
            ("default", [Value::Nil, value] | [value, _]) => Ok(value.clone()),
            ("isNil", [value]) => Ok((*value == Value::Nil).into()),
            ("asInt", [Value::Int(whole)]) => Ok((*whole).into()),
            ("asInt", [value]) => number(value).and_then(|number| match number.is_finite() {
                true => Ok((number as i64).into()),
                false => Err(format!("{number} is not a whole number")),
            }),
            ("asFloat", [value]) => number(value).map(Value::from),
            ("isNaN", [value]) => number(value).map(|number| number.is_nan().into()),
            ("isInf", [value]) => number(value).map(|number| number.is_infinite().into()),
            ("default", _) => Err("default() takes a value and what stands in for nil".to_owned()),
            _ if FUNCTIONS.contains(&function) => Err(format!("{function}() takes one value")),
            _ => return None,
        })
    }

    fn names(&self) -> Vec<String> {
        let names = FUNCTIONS.into_iter().chain(["result"]);
        names.map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.now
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
