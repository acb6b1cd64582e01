//! The built-in steps.

mod compose_output;
mod copy;
mod delete;
mod fail;
mod git;
mod kustomize_set_image;
mod render;
mod yaml_parse;
mod yaml_update;

use std::sync::LazyLock;

use towpath_model::load::StepCatalog;

use crate::definition::Definition as Step;

const COMMIT_MESSAGE: &[(&str, &str)] =
    &[("commitMessage", "What changed, in words for `git-commit`.")];

static STEPS: LazyLock<Vec<Step>> = LazyLock::new(|| {
    vec![
        Step::reads("git-clone", git::clone::run)
            .needing("git")
            .giving(git::clone::OUTPUTS),
        Step::workspace("git-clear", git::clear::run),
        Step::workspace("git-commit", git::commit::run).giving(git::commit::OUTPUTS),
        Step::writes("git-push", git::push::run)
            .needing("git")
            .giving(git::push::OUTPUTS),
        Step::workspace("copy", copy::run),
        Step::workspace("delete", delete::run),
        Step::workspace("yaml-update", yaml_update::run).giving(COMMIT_MESSAGE),
        Step::workspace("yaml-parse", yaml_parse::run),
        Step::workspace("kustomize-set-image", kustomize_set_image::run).giving(COMMIT_MESSAGE),
        Step::reads("kustomize-build", render::kustomize::run).needing("kustomize"),
        Step::reads("helm-template", render::helm::run).needing("helm"),
        Step::workspace("compose-output", compose_output::run).speaking_for_task(),
        Step::workspace("fail", fail::run),
    ]
});

#[derive(Clone, Copy)]
pub struct Catalog;

impl Catalog {
    pub fn all(self) -> &'static [Step] {
        &STEPS
    }

    pub fn get(self, name: &str) -> Option<&'static Step> {
        STEPS.iter().find(|step| step.name == name)
    }
}

impl StepCatalog for Catalog {
    fn names(&self) -> Vec<&str> {
        STEPS.iter().map(|step| step.name).collect()
    }

    fn schema(&self, step: &str) -> Option<&serde_json::Value> {
        self.get(step).map(Step::schema)
    }
}
