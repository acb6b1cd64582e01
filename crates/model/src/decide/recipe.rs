//! Expands a Stage's tasks into the flat list of steps that a promotion runs.

use crate::{Manifests, Project, Recipe, Stage, Step, TaskKind, Var, did_you_mean};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecipeError {
    #[error("these files define no {kind} `{name}`{hint}")]
    UnknownTask {
        kind: TaskKind,
        name: String,
        hint: String,
    },
    #[error("the task `{task}` needs a value for its variable `{var}`")]
    MissingVar { task: String, var: String },
}

pub fn recipe(
    stage: &Stage,
    project: &Project,
    manifests: &Manifests,
) -> Result<Recipe, RecipeError> {
    let vars = stage_vars(stage);
    let steps = expand(stage.spec.steps(), &vars, project, manifests)?;
    Ok(Recipe { vars, steps })
}

/// Gives every step its alias and replaces each task by its steps.
pub fn expand(
    steps: &[Step],
    vars: &[Var],
    project: &Project,
    manifests: &Manifests,
) -> Result<Vec<Step>, RecipeError> {
    let mut expanded = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        expanded.extend(expand_step(step, index, vars, project, manifests)?);
    }
    Ok(expanded)
}

/// The Stage's variables, then its template's, which override them.
pub(crate) fn stage_vars(stage: &Stage) -> Vec<Var> {
    [
        stage.spec.vars.as_slice(),
        &stage.spec.promotion_template.spec.vars,
    ]
    .concat()
}

pub(crate) fn alias_of(step: &Step, index: usize) -> String {
    match (step.alias.as_str(), &step.task) {
        ("", Some(_)) => format!("task-{}", index + 1),
        ("", None) => format!("step-{}", index + 1),
        (alias, _) => alias.to_owned(),
    }
}

pub(crate) fn expand_step(
    step: &Step,
    index: usize,
    promotion_vars: &[Var],
    project: &Project,
    manifests: &Manifests,
) -> Result<Vec<Step>, RecipeError> {
    let alias = alias_of(step, index);
    let Some(reference) = &step.task else {
        return Ok(vec![Step {
            alias,
            ..step.clone()
        }]);
    };
    let tasks = manifests.tasks_for(project, reference);
    let task = tasks
        .get(&reference.name)
        .ok_or_else(|| RecipeError::UnknownTask {
            kind: reference.kind,
            name: reference.name.clone(),
            hint: did_you_mean(&reference.name, tasks.keys()),
        })?;

    // The caller's values outrank the promotion's, which outrank the task's defaults.
    let gives = |vars: &[Var], name: &str| {
        vars.iter()
            .any(|var| var.name == name && !var.value.is_empty())
    };
    let mut vars = Vec::new();
    for var in task
        .spec
        .vars
        .iter()
        .filter(|var| !gives(promotion_vars, &var.name))
    {
        if !var.value.is_empty() {
            vars.push(var.clone());
        } else if !gives(&step.vars, &var.name) {
            return Err(RecipeError::MissingVar {
                task: reference.name.clone(),
                var: var.name.clone(),
            });
        }
    }
    vars.extend(step.vars.iter().cloned());

    let inner = task
        .spec
        .steps
        .iter()
        .enumerate()
        .map(|(index, inner)| Step {
            alias: format!("{alias}{}{}", Step::TASK_SEPARATOR, alias_of(inner, index)),
            vars: [vars.as_slice(), &inner.vars].concat(),
            ..inner.clone()
        });
    Ok(inner.collect())
}
