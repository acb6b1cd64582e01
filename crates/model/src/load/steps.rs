//! Checks steps without running them: names, aliases, expression syntax and config keys.

use std::collections::HashSet;

use serde_json::Value as Schema;
use towpath_expr::Template;

use super::document::Document;
use crate::data::{Data, FieldPath, Problem};
use crate::{Recipe, Step, Var, did_you_mean};

/// The steps that exist. It is handed in, as they are defined in a crate above this one.
pub trait StepCatalog {
    fn names(&self) -> Vec<&str>;

    /// The JSON Schema of a step's config, with no `$ref`s. A property marked `x-warning` is
    /// reported, in those words, wherever it is set.
    fn schema(&self, step: &str) -> Option<&Schema>;
}

pub(super) fn check_recipe(
    recipe: &mut Recipe,
    path: &FieldPath,
    document: &Document<'_>,
    catalog: &dyn StepCatalog,
) {
    check_vars(&recipe.vars, &path.key("vars"), document);
    check(&mut recipe.steps, &path.key("steps"), document, catalog);
}

/// Also notes in each step where it is written.
pub(super) fn check(
    steps: &mut [Step],
    path: &FieldPath,
    document: &Document<'_>,
    catalog: &dyn StepCatalog,
) {
    let mut aliases = HashSet::new();
    for (index, step) in steps.iter_mut().enumerate() {
        let path = path.index(index);
        step.written_at = document.place(&path);
        let alias = crate::decide::alias_of(step, index);
        if alias.contains(Step::TASK_SEPARATOR) {
            document.error(
                &path.key("as"),
                "an alias cannot contain `::`, which tasks use",
            );
        } else if !aliases.insert(alias.clone()) {
            document.error(
                &path.key("as"),
                format!("two steps have the alias `{alias}`"),
            );
        }
        check_vars(&step.vars, &path.key("vars"), document);
        match (step.uses.as_str(), &step.task) {
            ("", Some(_)) => check_task_call(step, &path, document),
            (uses, None) if !uses.is_empty() => check_built_in(step, &path, document, catalog),
            _ => document.error(&path, "a step needs exactly one of `uses` and `task`"),
        }
    }
}

pub(super) fn check_vars(vars: &[Var], path: &FieldPath, document: &Document<'_>) {
    for (index, var) in vars.iter().enumerate() {
        check_template(&var.value, &path.index(index).key("value"), document);
    }
}

fn check_task_call(step: &Step, path: &FieldPath, document: &Document<'_>) {
    let set = [
        ("if", step.condition.is_some()),
        ("continueOnError", step.continue_on_error),
        ("retry", step.retry != Default::default()),
        ("config", !step.config.is_empty()),
    ];
    for (key, _) in set.into_iter().filter(|(_, is_set)| *is_set) {
        let message = format!("`{key}` has no effect on a task; put it on the task's own steps");
        document.warn(&path.key(key), message);
    }
}

fn check_built_in(
    step: &Step,
    path: &FieldPath,
    document: &Document<'_>,
    catalog: &dyn StepCatalog,
) {
    if let Some(condition) = &step.condition {
        check_template(condition, &path.key("if"), document);
    }
    let schema = catalog.schema(&step.uses).unwrap_or_else(|| {
        let hint = did_you_mean(&step.uses, catalog.names());
        document.undefined(
            &path.key("uses"),
            format!("there is no step `{}`{hint}", step.uses),
        );
        &Schema::Null
    });
    check_config(&step.config, schema, &path.key("config"), document);
}

fn check_config(data: &Data, schema: &Schema, path: &FieldPath, document: &Document<'_>) {
    match data {
        Data::String(text) => check_template(text, path, document),
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                check_config(item, &schema["items"], &path.index(index), document);
            }
        }
        Data::Map(map) => {
            let known = schema["properties"].as_object();
            for (key, value) in map {
                let schema = &schema["properties"][key];
                let is_set = !value.is_empty() && *value != Data::Bool(false);
                if let Some(known) = known.filter(|known| !known.contains_key(key)) {
                    document.unknown(&Problem::unknown_key(
                        path,
                        key,
                        known.keys().map(AsRef::as_ref),
                    ));
                } else if let Some(warning) = schema["x-warning"].as_str().filter(|_| is_set) {
                    document.warn(&path.key(key), format!("`{key}` {warning}"));
                }
                check_config(value, schema, &path.key(key), document);
            }
        }
        _ => {}
    }
}

fn check_template(text: &str, path: &FieldPath, document: &Document<'_>) {
    if let Err(error) = Template::parse(text) {
        document.error(path, error);
    }
}
