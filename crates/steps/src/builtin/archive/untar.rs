use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;
use schemars::JsonSchema;
use serde::Deserialize;
use tar::{Archive, EntryType};

use super::{Budget, MOST_BYTES};
use crate::WorkspaceError;
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Dir, Node, Place, Workspace, ignore_rules};

/// Unpacks a tar archive, gzipped or not. An entry or link that leads out of the folder is refused,
/// and `.git` is left out.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Untar {
    /// The archive.
    in_path: String,
    /// The folder. What it held is replaced, unless it is the workspace itself.
    out_path: String,
    /// How many names to take off the start of each path.
    #[serde(default)]
    strip_components: usize,
    /// What to leave out, in `.gitignore` syntax.
    ignore: Option<String>,
}

pub(crate) fn run(config: Untar, cx: &mut Context<'_>) -> Outcome {
    let (from, to) = (
        cx.workspace.locate(&config.in_path)?,
        cx.workspace.locate(&config.out_path)?,
    );
    let Node::File { content, .. } = cx.workspace.require(&from)? else {
        return Err(WorkspaceError::NotAFile(from.to_string()).into());
    };
    let root = Place::default();
    let unpacked = unpack(&content.read()?, &config)?.folder(&root)?;
    if unpacked.entries()?.is_empty() {
        return Err(Halt::inside(format!("{from} holds nothing to unpack")));
    }
    if to == root {
        for (name, node) in unpacked.entries()?.iter() {
            cx.workspace.put(&root.child(name), Some(node.clone()))?;
        }
    } else {
        cx.workspace.put(&to, Some(Node::Dir(unpacked)))?;
    }
    Ok(Done::default())
}

/// Into a workspace of its own, which no path in the archive can leave.
fn unpack(bytes: &[u8], config: &Untar) -> Result<Workspace, Halt> {
    let damaged = |error: io::Error| {
        Halt::inside(format!(
            "{} is not a whole tar archive: {error}",
            config.in_path
        ))
    };
    let unsafe_entry = |error: WorkspaceError| {
        Halt::inside(
            format!("in {}, {error}", config.in_path).replace("the workspace", "the archive"),
        )
    };
    let reader: Box<dyn Read> = if bytes.starts_with(&[0x1f, 0x8b]) {
        Box::new(MultiGzDecoder::new(bytes))
    } else {
        Box::new(bytes)
    };
    // Long names and other headers are read whole, outside any entry's size.
    let mut archive = Archive::new(reader.take(MOST_BYTES + MOST_BYTES / 4));
    let rules = ignore_rules("".as_ref(), config.ignore.as_deref().unwrap_or_default());
    let (mut files, mut budget, root) = (Workspace::default(), Budget::default(), Place::default());

    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        budget.spend(entry.size())?;
        let (kind, mode) = (
            entry.header().entry_type(),
            entry.header().mode().unwrap_or(0o644),
        );
        let Some(path) = strip(&entry.path().map_err(damaged)?, config.strip_components)
            .map_err(unsafe_entry)?
        else {
            continue;
        };
        if rules
            .matched_path_or_any_parents(&path, kind.is_dir())
            .is_ignore()
        {
            continue;
        }
        let place = files.locate_entry(&root, &path).map_err(unsafe_entry)?;
        let node = match kind {
            EntryType::Directory if files.get(&place)?.is_none() => Node::Dir(Dir::default()),
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                // Left to grow, it would take up to twice as much.
                let mut bytes = Vec::with_capacity(entry.size().try_into().unwrap_or_default());
                entry.read_to_end(&mut bytes).map_err(damaged)?;
                if bytes.len() as u64 != entry.size() {
                    return Err(damaged(io::ErrorKind::UnexpectedEof.into()));
                }
                Node::file(bytes, mode & 0o755 | 0o600)
            }
            EntryType::Symlink => Node::link(&entry.link_name_bytes().unwrap_or_default()),
            EntryType::Link => {
                let original = entry.link_name().map_err(damaged)?.unwrap_or_default();
                let original = strip(&original, config.strip_components)
                    .map_err(unsafe_entry)?
                    .unwrap_or_default();
                let Node::File { content, mode } = files
                    .require(&files.locate_in(&root, original)?)
                    .map_err(unsafe_entry)?
                else {
                    return Err(unsafe_entry(WorkspaceError::NotAFile(
                        path.display().to_string(),
                    )));
                };
                budget.spend(content.read()?.len() as u64)?;
                Node::File { content, mode }
            }
            _ => continue,
        };
        files.put(&place, Some(node)).map_err(unsafe_entry)?;
    }
    for (place, node) in files.walk(&root)? {
        if matches!(node, Node::Link(_)) {
            files.follow(&place).map_err(unsafe_entry)?;
        }
    }
    Ok(files)
}

/// None if nothing is left of the path, or it is in `.git`.
fn strip(path: &Path, count: usize) -> Result<Option<PathBuf>, WorkspaceError> {
    if !path
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Err(WorkspaceError::Outside(path.display().to_string()));
    }
    let rest: PathBuf = path
        .components()
        .skip(count)
        .filter(|part| *part != Component::CurDir)
        .collect();
    let is_wanted =
        rest.iter().next().is_some() && !rest.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    Ok(is_wanted.then_some(rest))
}
