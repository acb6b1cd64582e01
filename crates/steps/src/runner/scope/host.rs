//! The variables and functions that a step's expressions can see.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value as Json;
use towpath_expr::{Host, Value};
use towpath_model::{
    FreightStatus, MetadataHolder, Resources, Secret, Step, call_artifact_function,
};

use super::Scope;
use crate::job::{self, Job};
use crate::runner::vocabulary::{self, FUNCTIONS_OF_A_NAME, FUNCTIONS_OF_NOTHING};

impl Host for Scope<'_> {
    fn variable(&self, name: &str) -> Option<Value> {
        Some(match name {
            "ctx" => {
                let (job, step) = (self.job, &self.turn.alias);
                let freight = job.freight.first();
                let alias = freight.map_or("", |freight| self.past.timeline.alias(freight));
                vocabulary::ctx(job.metadata, job.spec, freight, alias, step)
            }
            "vars" => Value::map(self.vars.clone()),
            "outputs" => self.past.outputs.all(),
            "task" => Value::record([("outputs", self.past.outputs.of_task(self.task?))]),
            "secrets" => Value::map(
                self.job
                    .resources
                    .secrets
                    .iter()
                    .map(|(name, secret)| (name, reveal(Some(secret)))),
            ),
            _ => return None,
        })
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        let name = args.first().and_then(Value::as_str);
        Some(match (function, name, args.len()) {
            ("success", _, 0) => Ok((self.past.failures == 0).into()),
            ("failure", _, 0) => Ok((self.past.failures > 0).into()),
            ("always", _, 0) => Ok(true.into()),
            _ if FUNCTIONS_OF_NOTHING.contains(&function) => {
                Err(format!("{function}() takes no arguments"))
            }
            // Kargo once took the key to look up as a second argument.
            ("freightMetadata", Some(name), 2) => {
                self.metadata(MetadataHolder::Freight, name)
                    .map(|metadata| match metadata {
                        Value::Map(map) => {
                            map.get(&args[1].to_text()).cloned().unwrap_or(Value::Nil)
                        }
                        other => other,
                    })
            }
            _ if !FUNCTIONS_OF_A_NAME.contains(&function) => {
                return self.call_on_freight(function, args);
            }
            (_, Some(name), 1) => self.call_with_name(function, name),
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
    fn call_with_name(&self, function: &str, name: &str) -> Result<Value, String> {
        let Job {
            resources,
            shared_resources,
            state,
            ..
        } = self.job;
        let config_map =
            |scope: &Resources| strings(scope.config_maps.get(name).map(|map| &map.spec));
        let is_generic = |secret: &&Secret| secret.credential_type() == Some("generic");
        Ok(match function {
            "secret" => reveal(resources.secrets.get(name)),
            "sharedSecret" => reveal(shared_resources.secrets.get(name).filter(is_generic)),
            "configMap" => config_map(resources),
            "sharedConfigMap" => config_map(shared_resources),
            // Within a task, the name is that of a step of the same task.
            "status" => self.past.status(&Step::alias_within(self.task, name)),
            "freightMetadata" => self.metadata(MetadataHolder::Freight, name)?,
            "stageMetadata" => self.metadata(MetadataHolder::Stage, name)?,
            _ => match state.freight(name)? {
                Some(freight) => {
                    let metadata =
                        self.past
                            .timeline
                            .metadata(*state, MetadataHolder::Freight, name)?;
                    let metadata = metadata.unwrap_or_default();
                    typed_as_written(serde_json::json!(FreightStatus {
                        metadata,
                        ..freight.status
                    }))
                }
                None => Value::Nil,
            },
        })
    }

    /// Empty if there is no such holder.
    fn metadata(&self, holder: MetadataHolder, name: &str) -> Result<Value, String> {
        let metadata = self.past.timeline.metadata(self.job.state, holder, name)?;
        Ok(typed_as_written(metadata.into_iter().flatten().collect()))
    }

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

fn strings(data: Option<&BTreeMap<String, String>>) -> Value {
    Value::map(
        data.into_iter()
            .flatten()
            .map(|(key, value)| (key, value.as_str().into())),
    )
}

fn reveal(secret: Option<&Secret>) -> Value {
    strings(secret.map(job::reveal))
}
