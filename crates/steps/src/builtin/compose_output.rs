use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::data::Data;

use crate::context::Context;
use crate::outcome::{Done, Outcome};

/// Makes each key of its config an output. Inside a task, these are also the task's outputs.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ComposeOutput(BTreeMap<String, Data>);

pub(super) fn run(ComposeOutput(config): ComposeOutput, _: &mut Context<'_>) -> Outcome {
    Ok(config.iter().fold(Done::default(), |done, (name, data)| {
        done.output(name, data.to_value())
    }))
}
