//! Steps, and the tasks that bundle them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Declared, ParameterType, Parsed, is_default, short_or_in_full};
use crate::data::{self, Data, FieldPath, Problem};

pub type PromotionTask = Declared<Recipe>;

/// Variables and the steps that use them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Recipe {
    #[serde(skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Var {
    pub name: String,
    /// None in a task means that the caller must give one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Data,
    /// Checked once the value has been computed.
    #[serde(default, rename = "type", skip_serializing_if = "is_default")]
    pub kind: Option<ParameterType>,
}

impl Var {
    pub(crate) fn has_value(&self) -> bool {
        self.value != Data::Null && self.value.text() != Some("")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Step {
    /// A built-in step.
    #[serde(skip_serializing_if = "is_default")]
    pub uses: String,
    /// A task to call instead.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<TaskReference>,
    /// Its name in `outputs` and `status()`.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub alias: String,
    /// An expression. Without one, the step runs unless an earlier one has failed.
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    /// Repeats it for each item of a list, which is in `vars.item`.
    #[serde(skip_serializing_if = "is_default")]
    pub for_each: Option<ForEach>,
    /// Its failure does not count against the promotion.
    #[serde(skip_serializing_if = "is_default")]
    pub continue_on_error: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub retry: Retry,
    #[serde(skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    #[serde(skip_serializing_if = "is_default")]
    pub config: Data,
    /// Only in a Promotion: the task's steps as they were when it started.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub steps: Vec<Step>,
    /// `file:line:column`, for errors. Empty once the step has been stored.
    #[serde(skip)]
    pub written_at: String,
}

impl Step {
    /// Joins a task's alias to that of a step inside it.
    pub const TASK_SEPARATOR: &str = "::";

    /// The most steps and task calls in one promotion, counting each round of a `forEach`.
    pub const LIMIT: usize = 2000;

    /// The alias that `own` has in a promotion, inside the task with the alias `task`.
    pub fn alias_within(task: Option<&str>, own: &str) -> String {
        task.map_or_else(
            || own.to_owned(),
            |task| format!("{task}{}{own}", Self::TASK_SEPARATOR),
        )
    }

    /// The alias of the task that holds the step with this alias, if any.
    pub fn task_of(alias: &str) -> Option<&str> {
        Some(alias.rsplit_once(Self::TASK_SEPARATOR)?.0)
    }

    /// Whether `alias` is `whole` itself, one of its rounds or one of its steps.
    pub fn is_part_of(alias: &str, whole: &str) -> bool {
        alias.strip_prefix(whole).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('[') || rest.starts_with(Self::TASK_SEPARATOR)
        })
    }

    /// Whether `--skip-step NAME` means this step, which has `alias` in the promotion: by what it
    /// uses, by its alias or by that of any task around it.
    pub fn answers_to(&self, alias: &str, name: &str) -> bool {
        let enclosed = |text: &str| format!("{0}{text}{0}", Self::TASK_SEPARATOR);
        self.uses == name || enclosed(alias).contains(&enclosed(name))
    }

    /// The built-in steps under `steps`, each with its full alias and its tasks' variables. This
    /// is for surveys: the conditions and repeats of tasks are lost.
    pub fn flatten(steps: &[Self]) -> Vec<Self> {
        let leaves = |step: &Self| match step.task {
            None => vec![step.clone()],
            Some(_) => (Self::flatten(&step.steps).into_iter())
                .map(|inner| Self {
                    alias: Self::alias_within(Some(&step.alias), &inner.alias),
                    vars: [step.vars.as_slice(), &inner.vars].concat(),
                    ..inner
                })
                .collect(),
        };
        steps.iter().flat_map(leaves).collect()
    }
}

/// Written as the list alone, or as `{items, as}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Data")]
pub struct ForEach {
    pub items: Data,
    #[serde(rename = "as")]
    pub variable: String,
}

#[derive(Deserialize, JsonSchema)]
struct ForEachInFull {
    /// A list, or an expression that gives one.
    items: Data,
    /// The variable that holds each item; `item` by default.
    r#as: Option<String>,
}

short_or_in_full!(ForEach, ["array", "string"], ForEachInFull);

impl TryFrom<Data> for ForEach {
    type Error = Problem;

    fn try_from(written: Data) -> Result<Self, Problem> {
        let path = FieldPath::of("forEach");
        let ForEachInFull { items, r#as } = match written {
            Data::Map(_) => data::decode(&written, &path).strictly()?,
            items => ForEachInFull { items, r#as: None },
        };
        if !matches!(items, Data::List(_)) && !items.has_expression() {
            let message = "expected a list, or a ${{ }} that gives one";
            return Err(Problem::new(&path, message));
        }
        let variable = r#as.unwrap_or_else(|| "item".to_owned());
        Ok(Self { items, variable })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskReference {
    pub name: String,
    #[serde(default)]
    pub kind: TaskKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum TaskKind {
    #[default]
    #[serde(alias = "")]
    PromotionTask,
    ClusterPromotionTask,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Retry {
    /// Errors in a row that end the step. Zero means one.
    #[serde(skip_serializing_if = "is_default")]
    pub error_threshold: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Parsed<Duration>>,
}
