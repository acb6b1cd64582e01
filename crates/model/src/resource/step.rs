//! Steps, and the tasks that bundle them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Declared, Parsed, is_default};
use crate::data::Data;

pub type PromotionTask = Declared<Recipe>;

/// Variables and the steps that use them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    #[serde(skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Var {
    pub name: String,
    /// Empty in a task means that the caller must give one.
    #[serde(default)]
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Step {
    #[serde(skip_serializing_if = "is_default")]
    pub uses: String,
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<TaskReference>,
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub alias: String,
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub continue_on_error: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub retry: Retry,
    #[serde(skip_serializing_if = "is_default")]
    pub vars: Vec<Var>,
    #[serde(skip_serializing_if = "is_default")]
    pub config: Data,
    /// `file:line:column`, for errors. Empty once the step has been stored.
    #[serde(skip)]
    pub written_at: String,
}

impl Step {
    /// Joins a task's alias to that of a step inside it.
    pub const TASK_SEPARATOR: &str = "::";

    /// The alias of the task that the step came from, if any, and the step's own.
    pub fn task_and_alias(&self) -> (Option<&str>, &str) {
        match self.alias.split_once(Self::TASK_SEPARATOR) {
            Some((task, own)) => (Some(task), own),
            None => (None, &self.alias),
        }
    }

    /// Whether `--skip-step NAME` means this step: by what it uses, its alias or its task's.
    pub fn answers_to(&self, name: &str) -> bool {
        let (task, own) = self.task_and_alias();
        [self.uses.as_str(), &self.alias, own].contains(&name) || task == Some(name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskReference {
    pub name: String,
    #[serde(default)]
    pub kind: TaskKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TaskKind {
    #[default]
    #[serde(alias = "")]
    PromotionTask,
    ClusterPromotionTask,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Retry {
    /// Errors in a row that end the step. Zero means one.
    #[serde(skip_serializing_if = "is_default")]
    pub error_threshold: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Parsed<Duration>>,
}
