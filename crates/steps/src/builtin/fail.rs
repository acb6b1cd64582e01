use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Halt, Outcome};

/// Fails the promotion. Give it an `if`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Fail {
    /// The reason to report.
    message: Option<String>,
}

pub(super) fn run(config: Fail, _: &mut Context<'_>) -> Outcome {
    Err(Halt::failed(config.message.as_deref().unwrap_or("failed")))
}
