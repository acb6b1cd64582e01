//! What steps have given to later ones, by alias.

use indexmap::IndexMap;
use serde_json::Value as Json;
use towpath_expr::Value;
use towpath_model::Step;
use towpath_net::redact;

#[derive(Clone, Default)]
pub(super) struct Outputs(IndexMap<String, Value>);

impl Outputs {
    /// `outputs` is a map, or unknown.
    pub(super) fn add(&mut self, step: &Step, outputs: Value, speaks_for_task: bool) {
        if let (Some(task), _) = step.task_and_alias()
            && speaks_for_task
        {
            let merged = match (self.0.get(task), &outputs) {
                (Some(Value::Map(earlier)), Value::Map(new)) => Value::map(
                    earlier
                        .iter()
                        .chain(new.iter())
                        .map(|(key, value)| (key, value.clone())),
                ),
                (Some(Value::Unknown), _) => Value::Unknown,
                _ => outputs.clone(),
            };
            self.0.insert(task.to_owned(), merged);
        }
        self.0.insert(step.alias.clone(), outputs);
    }

    pub(super) fn all(&self) -> Value {
        Value::map(self.0.clone())
    }

    /// Those of one task's steps, by their own aliases.
    pub(super) fn of_task(&self, task: &str) -> Value {
        Value::map(self.0.iter().filter_map(|(alias, outputs)| {
            let own = alias
                .strip_prefix(task)?
                .strip_prefix(Step::TASK_SEPARATOR)?;
            Some((own, outputs.clone()))
        }))
    }

    /// Makes outputs that name a rebuilt commit name the one that landed in its place.
    pub(super) fn rename_commit(&mut self, rebuilt: &str, landed: &str) {
        for outputs in self.0.values_mut() {
            *outputs = replace(outputs, rebuilt, landed);
        }
    }

    /// For the record: only what is known, and with secrets masked.
    pub(super) fn to_record(&self) -> serde_json::Map<String, Json> {
        (self.0.iter())
            .filter(|(_, outputs)| matches!(outputs, Value::Map(map) if !map.is_empty()))
            .map(|(alias, outputs)| (alias.clone(), masked(outputs.to_json())))
            .collect()
    }
}

fn replace(value: &Value, from: &str, to: &str) -> Value {
    match value {
        Value::String(text) if text.as_str().contains(from) => {
            Value::verbatim(text.as_str().replace(from, to))
        }
        Value::Array(items) => items
            .iter()
            .map(|item| replace(item, from, to))
            .collect::<Vec<_>>()
            .into(),
        Value::Map(map) => Value::map(map.iter().map(|(key, item)| (key, replace(item, from, to)))),
        other => other.clone(),
    }
}

fn masked(json: Json) -> Json {
    match json {
        Json::String(text) => redact(&text).into(),
        Json::Number(number) if redact(&number.to_string()) != number.to_string() => {
            redact(&number.to_string()).into()
        }
        Json::Array(items) => items.into_iter().map(masked).collect(),
        Json::Object(map) => map
            .into_iter()
            .map(|(key, item)| (redact(&key), masked(item)))
            .collect(),
        other => other,
    }
}
