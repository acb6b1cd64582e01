//! Checks CustomSteps, and lets the steps that use them be checked as built-in ones are.

use std::collections::BTreeMap;

use serde_json::Value as Schema;
use towpath_expr::Value;

use super::document::Document;
use super::kind::Kind;
use super::{StepCatalog, schema_keywords};
use crate::data::{self, Data, FieldPath};
use crate::{CustomStepSpec, PluginEffects, Step};

pub(super) fn check(
    name: &str,
    spec: &CustomStepSpec,
    document: &Document<'_>,
    catalog: &dyn StepCatalog,
) {
    let at = |key| FieldPath::of("spec").key(key);
    match (&spec.module, spec.command.is_empty()) {
        (None, true) => {
            let message = "a CustomStep needs a `command` or a `module`";
            document.error(&FieldPath::of("spec"), message)
        }
        (None, false) if !spec.args.is_empty() => {
            let message = "`args` is for a module; a command has its arguments in `command`";
            document.error(&at("args"), message)
        }
        (Some(_), false) => {
            document.error(&at("module"), "give a `command` or a `module`, not both")
        }
        (Some(_), true) if spec.effects == Some(PluginEffects::External) => {
            let message = "a module can change only the workspace, so it is never `external`";
            document.error(&at("effects"), message)
        }
        _ => {}
    }
    let is_expression = |text: &String| Data::String(text.clone()).has_expression();
    for (key, has_expression) in [
        ("command", spec.command.iter().any(is_expression)),
        (
            "module",
            spec.module.iter().any(|it| is_expression(&it.to_string())),
        ),
        ("args", spec.args.iter().any(is_expression)),
        ("env", spec.env.values().any(is_expression)),
    ] {
        if has_expression {
            let message = format!(
                "`{key}` takes no expressions; the step reads its `config` from standard input"
            );
            document.error(&at(key), message);
        }
    }
    if spec.repeatable && spec.effects() == PluginEffects::Workspace {
        let message = "`repeatable` has no effect: a workspace step is always run again";
        document.warn(&at("repeatable"), message);
    }
    if let Err(fault) = catalog.check_schema(&spec.schema.to_value().to_json()) {
        document.error(&at("schema"), fault);
    }
    schema_keywords::check(&spec.schema, &at("schema"), document);
    if catalog.is_built_in(name) {
        let message = format!("this takes the place of the built-in step `{name}`");
        document.warn(&FieldPath::of("metadata.name"), message);
    }
}

/// What is known of each CustomStep of a name, whichever project has it. Where they differ, that is
/// nothing.
#[derive(Clone, Default, PartialEq)]
struct Known {
    schema: Schema,
    outputs: Option<Vec<String>>,
}

pub(super) struct WithCustomSteps<'a> {
    built_in: &'a dyn StepCatalog,
    custom: BTreeMap<String, Known>,
}

impl<'a> WithCustomSteps<'a> {
    pub(super) fn new<'s>(
        built_in: &'a dyn StepCatalog,
        steps: impl IntoIterator<Item = (&'s str, Option<CustomStepSpec>)>,
    ) -> Self {
        let mut custom = BTreeMap::new();
        for (name, spec) in steps {
            let known = spec.map_or_else(Known::default, |spec| Known {
                schema: spec.schema.to_value().to_json(),
                outputs: spec.outputs.map(|all| all.into_keys().collect()),
            });
            let entry = custom.entry(name.to_owned()).or_insert(known.clone());
            if *entry != known {
                *entry = Known::default();
            }
        }
        Self { built_in, custom }
    }

    /// Their faults are reported when they are loaded.
    pub(super) fn among(built_in: &'a dyn StepCatalog, documents: &[(Kind, Document<'_>)]) -> Self {
        let documents = documents
            .iter()
            .filter(|(kind, _)| *kind == Kind::CustomStep);
        let steps = documents.filter_map(|(_, document)| {
            let spec = data::decode(&document.part("spec"), &FieldPath::default());
            Some((document.name()?, spec.value.ok()))
        });
        Self::new(built_in, steps)
    }
}

impl StepCatalog for WithCustomSteps<'_> {
    fn names(&self) -> Vec<&str> {
        let custom = self.custom.keys().map(String::as_str);
        custom.chain(self.built_in.names()).collect()
    }

    fn is_built_in(&self, step: &str) -> bool {
        self.built_in.is_built_in(step)
    }

    fn schema(&self, step: &str) -> Option<&Schema> {
        let custom = self.custom.get(step).map(|it| &it.schema);
        custom.or_else(|| self.built_in.schema(step))
    }

    fn check_schema(&self, schema: &Schema) -> Result<(), String> {
        self.built_in.check_schema(schema)
    }

    fn fault(&self, step: &Step) -> Option<String> {
        let is_built_in = !self.custom.contains_key(&step.uses);
        is_built_in.then(|| self.built_in.fault(step))?
    }

    fn outputs(&self, step: &Step) -> Option<Vec<String>> {
        match self.custom.get(&step.uses) {
            Some(custom) => custom.outputs.clone(),
            None => self.built_in.outputs(step),
        }
    }

    fn speaks_for_task(&self, step: &str) -> bool {
        !self.custom.contains_key(step) && self.built_in.speaks_for_task(step)
    }

    fn vocabulary(&self) -> Vec<&str> {
        self.built_in.vocabulary()
    }

    fn ctx(&self) -> Value {
        self.built_in.ctx()
    }
}
