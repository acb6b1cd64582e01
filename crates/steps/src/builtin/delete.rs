use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::Pattern;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Place, Workspace};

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
    let Some(wildcard) = path.find(['*', '?', '[', '{', '\\']).filter(|_| is_glob) else {
        let place = workspace.locate_entry(&Place::default(), path)?;
        return Ok(Vec::from_iter(workspace.get(&place)?.map(|_| place)));
    };
    // Only the folder before the first wildcard is searched.
    let (folder, glob) = path.split_at(path[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let folder = workspace.locate(folder)?;
    let glob = Pattern::glob(glob.trim_end_matches('/')).map_err(Halt::failed)?;
    if workspace.get(&folder)?.is_none() {
        return Ok(Vec::new());
    }
    let root = folder.to_path();
    let is_match = |place: &Place| {
        place
            .to_path()
            .strip_prefix(&root)
            .is_ok_and(|rest| glob.matches(&rest.to_string_lossy()))
    };
    Ok(workspace
        .walk(&folder)?
        .into_iter()
        .skip(1)
        .map(|(place, _)| place)
        .filter(is_match)
        .collect())
}
