use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Node, Place};

/// Writes a whole file.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FileWrite {
    /// The file. No part of its path may be a symbolic link.
    path: String,
    /// Its text, which may be empty.
    contents: String,
    /// In octal, `0600` by default; not executable or writable by all. Git does not keep it.
    permissions: Option<String>,
    /// Replace the file if there is one.
    #[serde(default)]
    overwrite: bool,
}

pub(super) fn run(config: FileWrite, cx: &mut Context<'_>) -> Outcome {
    let permissions = config.permissions.as_deref().unwrap_or("0600");
    let mode = (u32::from_str_radix(permissions.trim_start_matches("0o"), 8).ok())
        .filter(|mode| mode & !0o664 == 0)
        .ok_or_else(|| Halt::failed(format!("`{permissions}` is not an octal mode within 0664")))?;

    let place = cx.workspace.locate(&config.path)?;
    // An empty workspace has no links, so it resolves the path as written.
    if place != crate::Workspace::default().locate_in(&Place::default(), &config.path)? {
        return Err(Halt::failed(format!(
            "{} leads through a symbolic link",
            config.path
        )));
    }
    match cx.workspace.get(&place)? {
        Some(Node::File { .. }) if !config.overwrite => Err(Halt::failed(format!(
            "{place} exists; `overwrite: true` would replace it"
        ))),
        Some(Node::File { .. }) | None => {
            cx.workspace
                .put(&place, Some(Node::file(config.contents, mode)))?;
            Ok(Done::default())
        }
        Some(_) => Err(Halt::failed(format!("{place} is not a file"))),
    }
}
