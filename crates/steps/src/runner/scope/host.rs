//! How a step's expressions reach their variables and functions.

use jiff::Timestamp;
use serde_json::Value as Json;
use towpath_expr::{Host, Value};
use towpath_model::call_artifact_function;

use super::Scope;
use super::terms::{FUNCTIONS, Function, VARIABLES};
use crate::runner::vocabulary;

impl Host for Scope<'_> {
    fn variable(&self, name: &str) -> Option<Value> {
        VARIABLES.answer(name)?(self)
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        let Some(called) = FUNCTIONS.answer(function) else {
            return self.call_on_freight(function, args);
        };
        Some(match (called, args.first().and_then(Value::as_str), args) {
            (Function::Test(holds), _, []) => Ok(holds(self).into()),
            (Function::Test(_), ..) => Err(format!("{function}() takes no arguments")),
            (Function::Lookup(find) | Function::KeyedLookup(find), Some(name), [_]) => {
                find(self, name)
            }
            (Function::KeyedLookup(find), Some(name), [_, key]) => {
                find(self, name).map(|found| match found {
                    Value::Map(map) => map.get(&key.to_text()).cloned().unwrap_or(Value::Nil),
                    other => other,
                })
            }
            _ => Err(format!("{function}() takes one name")),
        })
    }

    fn names(&self) -> Vec<String> {
        vocabulary::names().into_iter().map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.job.clock.now()
    }
}

impl Scope<'_> {
    fn call_on_freight(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        let freight: Vec<_> = self
            .job
            .freight
            .iter()
            .map(|freight| &freight.spec)
            .collect();
        let found = call_artifact_function(function, args, &freight)?;
        if found == Ok(Value::Nil) {
            let held: Vec<_> = freight
                .iter()
                .flat_map(|spec| spec.artifacts())
                .map(|a| a.repo_url().to_owned())
                .collect();
            let held = if held.is_empty() {
                "nothing".to_owned()
            } else {
                held.join(", ")
            };
            self.missed.replace(Some(format!(
                "\n{function}() gave nil: the Freight holds {held}"
            )));
        }
        Some(found)
    }
}

/// Its types are settled, so no string in it turns into a number.
pub(crate) fn typed_as_written(json: Json) -> Value {
    match json {
        Json::String(text) => Value::verbatim(text),
        Json::Array(items) => items
            .into_iter()
            .map(typed_as_written)
            .collect::<Vec<_>>()
            .into(),
        Json::Object(map) => Value::map(
            map.into_iter()
                .map(|(key, item)| (key, typed_as_written(item))),
        ),
        scalar => scalar.into(),
    }
}
