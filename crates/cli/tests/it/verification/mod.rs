//! Verification as a user meets it. Limits and intervals are tested in the engine, on its clock.

mod commands;
mod manifests;
mod providers;

use crate::support::*;

/// The AnalysisTemplate `health`, for Argo Rollouts' API group.
fn template(spec: &str) -> String {
    resource("AnalysisTemplate", "health", spec).replace("kargo.akuity.io", "argoproj.io")
}

/// A template of one metric, `up`, that stops at its first error.
fn metric(fields: &str) -> String {
    template(&format!(
        "{{metrics: [{{name: up, consecutiveErrorLimit: 0, {fields}}}]}}"
    ))
}

fn dev(verification: &str) -> String {
    stage("dev", "direct: true", NO_OP) + &format!("\n  verification: {verification}")
}

const HEALTH: &str = "{analysisTemplates: [name: health]}";

/// The releases v1 and v2, a `dev` that is checked by `template`, and a `prod` behind it.
fn checked_by(template: &str) -> User {
    let user = User::new();
    check_with(&user, template);
    user
}

fn check_with(user: &User, template: &str) {
    user.declare(&[
        &releases("app", &["v1", "v2"]),
        &dev(HEALTH),
        &stage("prod", "stages: [dev]", NO_OP),
        template,
    ]);
}
