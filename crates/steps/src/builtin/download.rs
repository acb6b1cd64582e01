//! What the steps that download a file have in common.

use crate::outcome::Halt;
use crate::workspace::{Node, Place, Workspace};

pub(super) const LARGEST_DOWNLOAD: u64 = 100 << 20;

/// Asked first, so that nothing is downloaded in vain.
pub(super) fn destination(
    workspace: &Workspace,
    path: &str,
    may_overwrite: bool,
) -> Result<Place, Halt> {
    let place = workspace.locate(path)?;
    match workspace.get(&place)? {
        Some(Node::File { .. }) if !may_overwrite => Err(Halt::failed(format!(
            "{place} exists; `allowOverwrite: true` would replace it"
        ))),
        Some(Node::File { .. }) | None => Ok(place),
        Some(_) => Err(Halt::failed(format!("{place} is not a file"))),
    }
}
