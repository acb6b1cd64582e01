//! What the manifests' linter needs to know of the steps.

use towpath_expr::Value;
use towpath_model::Step;
use towpath_model::data::Data;
use towpath_model::load::StepCatalog;

use crate::builtin::Catalog;
use crate::definition::Definition;
use crate::plugin;
use crate::runner::vocabulary;

impl StepCatalog for Catalog {
    fn names(&self) -> Vec<&str> {
        self.all().iter().map(|step| step.name).collect()
    }

    fn is_built_in(&self, step: &str) -> bool {
        self.get(step).is_some()
    }

    fn check_schema(&self, schema: &serde_json::Value) -> Result<(), String> {
        plugin::schema::check(schema)
    }

    fn schema(&self, step: &str) -> Option<&serde_json::Value> {
        self.get(step).map(Definition::schema)
    }

    fn fault(&self, step: &Step) -> Option<String> {
        plugin::fault(step).or_else(|| self.get(&step.uses)?.fault_in(&step.config))
    }

    fn outputs(&self, step: &Step) -> Option<Vec<String>> {
        let names_its_own = [plugin::exec::NAME, plugin::terraform::output::NAME];
        let definition = (self.get(&step.uses)).filter(|it| !names_its_own.contains(&it.name))?;
        let fixed = definition
            .outputs
            .iter()
            .map(|(name, _)| (*name).to_owned());
        let mut names: Vec<_> = fixed.collect();
        if definition.speaks_for_task {
            names.extend(step.config.as_map()?.keys().cloned());
        } else if let Some(chosen) = step.config.get("outputs") {
            let is_literal = |data: &&Data| !data.has_expression();
            for output in Some(chosen).filter(is_literal)?.items() {
                names.push(output.get("name").filter(is_literal)?.text()?.to_owned());
            }
        }
        Some(names)
    }

    fn speaks_for_task(&self, step: &str) -> bool {
        self.get(step).is_some_and(|step| step.speaks_for_task)
    }

    fn vocabulary(&self) -> Vec<&str> {
        vocabulary::names()
    }

    fn ctx(&self) -> Value {
        vocabulary::sample_ctx()
    }
}
