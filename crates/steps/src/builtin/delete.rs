use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Glob, Place, Workspace};

/// Deletes files and folders. A symbolic link goes, and what it leads to stays.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Delete {
    /// What to delete. Give this or `paths`.
    path: Option<String>,
    /// Several things to delete.
    #[serde(default)]
    paths: Vec<String>,
    /// Read the paths as globs, where `**` crosses folders.
    #[serde(default)]
    paths_are_globs: bool,
    /// Fail if a path matches nothing.
    #[serde(default)]
    strict: bool,
}

pub(super) fn run(config: Delete, cx: &mut Context<'_>) -> Outcome {
    if config.path.is_some() != config.paths.is_empty() {
        return Err(Halt::failed("give exactly one of `path` and `paths`"));
    }
    // All are matched first, so that `strict` does not trip over what an earlier path deleted.
    let mut doomed = Vec::new();
    for path in config.path.iter().chain(&config.paths) {
        let found = matching(cx.workspace, path, config.paths_are_globs)?;
        if found.is_empty() && config.strict {
            return Err(Halt::inside(format!("nothing matches {path}")));
        }
        doomed.extend(found);
    }
    for place in doomed {
        if place == Place::default() {
            return Err(Halt::failed("cannot delete the workspace itself"));
        }
        if cx.workspace.get(&place)?.is_some() {
            cx.workspace.put(&place, None)?;
        }
    }
    Ok(Done::default())
}

fn matching(workspace: &Workspace, path: &str, is_glob: bool) -> Result<Vec<Place>, Halt> {
    let root = Place::default();
    if is_glob && let Some(glob) = Glob::parse(workspace, &root, path)? {
        return Ok(glob
            .matches(workspace)?
            .into_iter()
            .map(|(place, _)| place)
            .collect());
    }
    let place = workspace.locate_entry(&root, path)?;
    Ok(Vec::from_iter(workspace.get(&place)?.map(|_| place)))
}
