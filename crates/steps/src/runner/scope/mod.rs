//! Evaluates one step's condition, variables and config.

mod host;
pub(super) mod terms;

use std::cell::RefCell;

use indexmap::IndexMap;
use towpath_expr::{Evaluated, Template, Value};
use towpath_model::data::{Data, FieldPath};
use towpath_model::{ForEach, Var, did_you_mean};

use super::agenda::{Layer, Turn, Verdict};
use super::past::Past;
use crate::definition::Definition;
use crate::job::Job;
use crate::message::Wording;
pub(crate) use host::typed_as_written;

pub(super) struct Scope<'a> {
    job: &'a Job<'a>,
    turn: &'a Turn<'a>,
    past: &'a Past,
    /// What `task` means: in the variables of a call, the task that makes it.
    task: Option<&'a str>,
    vars: IndexMap<String, Value>,
    /// Why the last lookup gave nil, which is the likely cause of an error that follows.
    missed: RefCell<Option<String>>,
}

impl<'a> Scope<'a> {
    pub(super) const IS_FALSE: &'static str = "its `if` is false";

    pub(super) fn new(job: &'a Job<'a>, turn: &'a Turn<'a>, past: &'a Past) -> Self {
        Self {
            job,
            turn,
            past,
            task: turn.task(),
            vars: IndexMap::new(),
            missed: RefCell::default(),
        }
    }

    pub(super) fn verdict(self) -> Verdict {
        let inherited = &self.turn.inherited;
        if matches!(inherited, Verdict::Skip(_)) {
            return inherited.clone();
        }
        match (inherited, self.own_verdict()) {
            (Verdict::Run, own) | (_, own @ Verdict::Skip(_)) => own,
            (inherited, _) => inherited.clone(),
        }
    }

    fn own_verdict(mut self) -> Verdict {
        let Some(condition) = &self.turn.step.condition else {
            return if self.past.failures > self.turn.forgiven {
                Verdict::Skip("an earlier step failed")
            } else {
                Verdict::Run
            };
        };
        // The condition may be there to guard the very variable that cannot be computed.
        let fault = self.evaluate_vars(&self.turn.step.vars).err();
        match self.template(condition) {
            Err(error) => Verdict::Fault(format!("if: {error}")),
            Ok(None) => fault.map_or(Verdict::Unknown, Verdict::Fault),
            Ok(Some(answer)) => match answer.to_value().to_text().trim() {
                "true" => Verdict::Run,
                "false" => Verdict::Skip(Self::IS_FALSE),
                _ => Verdict::Fault(format!(
                    "`if` must be a ${{{{ }}}} that gives true or false, but gave {}",
                    answer.to_value().describe()
                )),
            },
        }
    }

    /// None if it depends on something that a plan cannot know.
    pub(super) fn config(
        mut self,
        definition: Option<&Definition>,
    ) -> Result<Option<Data>, String> {
        let (step, path) = (self.turn.step, FieldPath::of("config"));
        self.evaluate_vars(&step.vars)?;
        let with_keys = definition.is_some_and(|it| it.evaluates_keys);
        let mut config = self.data(&step.config, &path, with_keys)?;
        if let Some(field) = definition.and_then(|it| it.markup_field)
            && let Some(Data::String(written)) = step.config.get(field)
            && let Some(slot) = config.as_mut().and_then(|it| it.get_mut(field))
        {
            let pieces = Template::parse(written).and_then(|it| it.pieces(&self));
            let pieces = pieces.map_err(|error| error.to_string())?;
            *slot = Wording::from(pieces.unwrap_or_default()).into_data();
        }
        Ok(config)
    }

    /// The config, with each expression that cannot be evaluated yet left as it is written.
    pub(super) fn config_so_far(mut self) -> Data {
        let step = self.turn.step;
        self.evaluate_vars(&step.vars).ok();
        self.so_far(&step.config)
    }

    fn so_far(&self, data: &Data) -> Data {
        match data {
            Data::String(text) => self
                .template(text)
                .ok()
                .flatten()
                .unwrap_or_else(|| data.clone()),
            Data::List(items) => Data::List(items.iter().map(|it| self.so_far(it)).collect()),
            Data::Map(map) => Data::Map(
                map.iter()
                    .map(|(key, it)| (key.clone(), self.so_far(it)))
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    /// One field of the config. None if it is absent, or cannot be evaluated yet.
    pub(super) fn field(self, name: &str) -> Option<Data> {
        let step = self.turn.step;
        self.part(step.config.get(name)?)
    }

    /// Any part of the config. None if it cannot be evaluated yet.
    pub(super) fn part(mut self, written: &Data) -> Option<Data> {
        // The part may not need the variable that is at fault.
        self.evaluate_vars(&self.turn.step.vars).ok();
        self.data(written, &FieldPath::default(), false).ok()?
    }

    /// None if they depend on something that a plan cannot know. The step's own variables are not
    /// in sight, as they are computed for each item.
    pub(super) fn items(mut self, each: &ForEach) -> Result<Option<Vec<Value>>, String> {
        self.evaluate_vars(&[])?;
        let items = self.data(&each.items, &FieldPath::of("forEach"), false)?;
        match items.map(|items| items.to_variable()) {
            None => Ok(None),
            Some(Value::Array(items)) => Ok(Some(items.to_vec())),
            Some(other) => Err(format!(
                "`forEach` needs a list, but got {}",
                other.describe()
            )),
        }
    }

    /// From the promotion's inward to `own`. One that cannot be computed is left unknown.
    fn evaluate_vars(&mut self, own: &[Var]) -> Result<(), String> {
        let mut result = self.define(&self.job.spec.vars);
        for layer in &self.turn.layers {
            match layer {
                Layer::Call { vars, task } => {
                    self.task = Some(task);
                    result = result.and(self.define(vars));
                }
                Layer::Item { variable, value } => {
                    self.vars.insert((*variable).to_owned(), value.clone());
                }
            }
        }
        self.task = self.turn.task();
        result.and(self.define(own))
    }

    fn define(&mut self, vars: &[Var]) -> Result<(), String> {
        let mut result = Ok(());
        for var in vars {
            let value = self.value_of(var).unwrap_or_else(|error| {
                let fault = format!("the variable `{}`: {error}", var.name);
                result = result.clone().and(Err(fault));
                Value::Unknown
            });
            self.vars.insert(var.name.clone(), value);
        }
        result
    }

    fn value_of(&self, var: &Var) -> Result<Value, String> {
        let computed = match &var.value {
            Data::Null => Some(Data::String(String::new())),
            Data::String(text) => self.template(text)?,
            value => self.data(value, &FieldPath::of("value"), false)?,
        };
        match (computed, var.kind) {
            (None, _) => Ok(Value::Unknown),
            (Some(data), None) => Ok(data.to_variable()),
            (Some(data), Some(kind)) => kind.read(&data),
        }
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
            Ok(Evaluated::Known {
                text: result,
                value,
            }) => {
                if value.as_str().is_some_and(|it| it.contains("null")) {
                    self.refuse_unset(text)?;
                }
                Ok(Some(Data::computed(result, &value)))
            }
            Ok(Evaluated::Unknown) => Ok(None),
            Err(error) => Err(format!("{error}{}", self.missed.take().unwrap_or_default())),
        }
    }

    /// An unset variable is nil, as in Kargo, but must not end up in text as the word `null`.
    fn refuse_unset(&self, template: &str) -> Result<(), String> {
        match Data::String(template.to_owned()).first_unset(|name| self.vars.contains_key(name)) {
            Some(name) => Err(format!(
                "nothing sets `vars.{name}`{}",
                did_you_mean(&name, self.vars.keys())
            )),
            None => Ok(()),
        }
    }
}
