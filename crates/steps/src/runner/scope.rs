//! What one step's expressions can see, and their evaluation.

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use jiff::Timestamp;
use towpath_expr::{Evaluated, Host, Template, Value};
use towpath_model::data::{Data, FieldPath};
use towpath_model::{
    ARTIFACT_FUNCTIONS, Resources, Secret, Step, StepRecord, StepStatus, call_artifact_function,
};

use super::outputs::Outputs;
use crate::job::{self, Job};

const VARIABLES: [&str; 5] = ["ctx", "vars", "outputs", "task", "secrets"];
const FUNCTIONS_OF_A_NAME: [&str; 8] = [
    "secret",
    "sharedSecret",
    "configMap",
    "sharedConfigMap",
    "status",
    "freightStatus",
    "freightMetadata",
    "stageMetadata",
];
const FUNCTIONS_OF_NOTHING: [&str; 3] = ["success", "failure", "always"];

pub(super) struct Scope<'a> {
    job: &'a Job<'a>,
    step: &'a Step,
    /// Of the steps before this one.
    records: &'a [StepRecord],
    outputs: &'a Outputs,
    vars: IndexMap<String, Value>,
    /// Why the last lookup gave nil, which is the likely cause of an error that follows.
    missed: RefCell<Option<String>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        step: &'a Step,
        records: &'a [StepRecord],
        outputs: &'a Outputs,
    ) -> Self {
        Self {
            job,
            step,
            records,
            outputs,
            vars: IndexMap::new(),
            missed: RefCell::default(),
        }
    }

    /// None if it depends on something that a plan cannot know.
    pub(super) fn should_run(mut self) -> Result<Option<bool>, String> {
        let Some(condition) = &self.step.condition else {
            return Ok(Some(!self.has_failure()));
        };
        self.evaluate_vars()?;
        match self
            .value(condition)
            .map_err(|error| format!("if: {error}"))?
        {
            Value::Unknown => Ok(None),
            answer => match answer.to_text().trim() {
                "true" => Ok(Some(true)),
                "false" => Ok(Some(false)),
                _ => Err(format!(
                    "`if` must be a ${{{{ }}}} that gives true or false, but gave {}",
                    answer.describe()
                )),
            },
        }
    }

    /// None if it depends on something that a plan cannot know.
    pub(super) fn config(mut self, with_keys: bool) -> Result<Option<Data>, String> {
        self.evaluate_vars()?;
        self.data(&self.step.config, &FieldPath::of("config"), with_keys)
    }

    fn evaluate_vars(&mut self) -> Result<(), String> {
        for var in self.job.spec.vars.iter().chain(&self.step.vars) {
            let value = self
                .value(&var.value)
                .map_err(|error| format!("the variable `{}`: {error}", var.name))?;
            self.vars.insert(var.name.clone(), value);
        }
        Ok(())
    }

    fn value(&self, text: &str) -> Result<Value, String> {
        Ok(self
            .template(text)?
            .map_or(Value::Unknown, |data| data.to_value()))
    }

    fn data(&self, data: &Data, path: &FieldPath, with_keys: bool) -> Result<Option<Data>, String> {
        Ok(match data {
            Data::String(text) => self
                .template(text)
                .map_err(|error| format!("{path}: {error}"))?,
            Data::List(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.data(item, &path.index(index), with_keys));
                items.collect::<Result<Option<_>, _>>()?.map(Data::List)
            }
            Data::Map(map) => {
                let entry = |(key, item): (&String, _)| {
                    let path = path.key(key);
                    let key = if with_keys {
                        self.key(key).map_err(|error| format!("{path}: {error}"))?
                    } else {
                        Some(key.clone())
                    };
                    Ok(key.zip(self.data(item, &path, with_keys)?))
                };
                map.iter()
                    .map(entry)
                    .collect::<Result<Option<_>, String>>()?
                    .map(Data::Map)
            }
            other => Some(other.clone()),
        })
    }

    fn key(&self, text: &str) -> Result<Option<String>, String> {
        let text_of = |key: Data| {
            key.text()
                .map(str::to_owned)
                .ok_or_else(|| "the key gave nil".to_owned())
        };
        self.template(text)?.map(text_of).transpose()
    }

    fn template(&self, text: &str) -> Result<Option<Data>, String> {
        let template = Template::parse(text).map_err(|error| error.to_string())?;
        if template.is_literal() {
            return Ok(Some(Data::String(text.to_owned())));
        }
        self.missed.take();
        match template.evaluate(self) {
            Ok(Evaluated::Known { text, value }) => Ok(Some(Data::computed(text, &value))),
            Ok(Evaluated::Unknown) => Ok(None),
            Err(error) => Err(format!("{error}{}", self.missed.take().unwrap_or_default())),
        }
    }

    fn has_failure(&self) -> bool {
        (self.records.iter().zip(&self.job.spec.steps))
            .any(|(record, step)| record.status.is_failure() && !step.continue_on_error)
    }

    fn ctx(&self) -> Value {
        let Job {
            metadata,
            spec,
            freight,
            ..
        } = self.job;
        let text = |text: &str| Value::verbatim(text);
        let target_freight = Value::record([
            ("name", text(&spec.freight)),
            (
                "alias",
                text(freight.first().map_or("", |freight| &freight.spec.alias)),
            ),
            ("origin", Value::record([("name", text(&spec.origin.name))])),
        ]);
        let meta = Value::record([
            (
                "promotion",
                Value::record([("actor", text(&spec.actor)), ("rollback", false.into())]),
            ),
            ("step", Value::record([("alias", text(&self.step.alias))])),
        ]);
        Value::record([
            ("project", text(&metadata.namespace)),
            ("stage", text(&spec.stage)),
            ("promotion", text(&metadata.name)),
            ("uiBaseUrl", text("")),
            ("targetFreight", target_freight),
            ("meta", meta),
        ])
    }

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
            "status" => self.status(name),
            "freightStatus" => state.freight(name)?.map_or(Value::Nil, |freight| {
                serde_json::json!(freight.status).into()
            }),
            // `freightMetadata` and `stageMetadata`: no step sets any, so it is empty as in Kargo.
            _ => strings(None),
        })
    }

    /// Within a task, `alias` names a step of the same task.
    fn status(&self, alias: &str) -> Value {
        let wanted = (self.step.task_and_alias().0, alias);
        let found = (self.records.iter().zip(&self.job.spec.steps))
            .find(|(_, step)| step.task_and_alias() == wanted);
        match found.map(|(record, _)| record.status) {
            Some(StepStatus::Described | StepStatus::Deferred) => Value::Unknown,
            Some(status) => status.to_string().into(),
            None => "".into(),
        }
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

impl Host for Scope<'_> {
    fn variable(&self, name: &str) -> Option<Value> {
        Some(match name {
            "ctx" => self.ctx(),
            "vars" => Value::map(self.vars.clone()),
            "outputs" => self.outputs.all(),
            "task" => Value::record([(
                "outputs",
                self.outputs.of_task(self.step.task_and_alias().0?),
            )]),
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
            ("success", _, 0) => Ok((!self.has_failure()).into()),
            ("failure", _, 0) => Ok(self.has_failure().into()),
            ("always", _, 0) => Ok(true.into()),
            _ if FUNCTIONS_OF_NOTHING.contains(&function) => {
                Err(format!("{function}() takes no arguments"))
            }
            // Kargo once took the key to look up as a second argument.
            ("freightMetadata", Some(_), 2) => Ok(Value::Nil),
            _ if !FUNCTIONS_OF_A_NAME.contains(&function) => {
                return self.call_on_freight(function, args);
            }
            (_, Some(name), 1) => self.call_with_name(function, name),
            _ => Err(format!("{function}() takes one name")),
        })
    }

    fn names(&self) -> Vec<String> {
        let names = [
            &VARIABLES[..],
            &FUNCTIONS_OF_A_NAME,
            &FUNCTIONS_OF_NOTHING,
            &ARTIFACT_FUNCTIONS,
        ];
        names.concat().into_iter().map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.job.clock.now()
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
