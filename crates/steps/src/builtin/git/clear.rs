use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Done, Outcome};
use crate::workspace::{Dir, Node};

/// Empties a checkout, or a folder in one, so that it can be filled anew.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct GitClear {
    /// The folder.
    path: String,
}

pub(crate) fn run(config: GitClear, cx: &mut Context<'_>) -> Outcome {
    let place = cx.workspace.locate(&config.path)?;
    cx.workspace.folder(&place)?;
    cx.workspace.put(&place, Some(Node::Dir(Dir::default())))?;
    Ok(Done::default())
}
