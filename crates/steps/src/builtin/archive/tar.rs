use std::io::{self, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use schemars::JsonSchema;
use serde::Deserialize;
use tar::{Builder, EntryType, Header};

use super::Budget;
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::workspace::{Node, ignore_rules};

/// Archives a file, or what a folder holds. The same files always give the same bytes, so an
/// archive that is committed changes only when they do.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tar {
    /// The file or folder.
    in_path: String,
    /// The archive, which is replaced if it exists.
    out_path: String,
    /// What to leave out, in `.gitignore` syntax.
    ignore: Option<String>,
    /// Compress it.
    #[serde(default)]
    gzip: bool,
}

pub(crate) fn run(config: Tar, cx: &mut Context<'_>) -> Outcome {
    let (from, to) = (
        cx.workspace.locate(&config.in_path)?,
        cx.workspace.locate(&config.out_path)?,
    );
    let folder = if cx.workspace.require(&from)?.is_dir() {
        from.clone()
    } else {
        from.parent()
    };
    let rules = ignore_rules("".as_ref(), config.ignore.as_deref().unwrap_or_default());
    let entries = (cx.workspace.walk(&from)?.into_iter())
        .filter(|(place, _)| *place != folder && *place != to)
        .map(|(place, node)| (place.relative_to(&folder).to_path(), node))
        .filter(|(path, node)| {
            !rules
                .matched_path_or_any_parents(path, node.is_dir())
                .is_ignore()
        });
    let archive = pack(entries.collect(), config.gzip)?;
    cx.workspace.write(&to, archive)?;
    Ok(Done::default())
}

/// With no dates or owners, and in order of path.
pub(crate) fn pack(mut entries: Vec<(PathBuf, Node)>, gzip: bool) -> Result<Vec<u8>, Halt> {
    let failed = |error: io::Error| Halt::inside(format!("cannot make the archive: {error}"));
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (mut builder, mut budget) = (Builder::new(Vec::new()), Budget::default());
    for (path, node) in entries {
        let (kind, mode, bytes) = match &node {
            Node::File { content, mode } => (EntryType::Regular, *mode, content.read()?),
            Node::Link(_) => (EntryType::Symlink, 0o777, Vec::new()),
            Node::Dir(_) | Node::Submodule(_) => (EntryType::Directory, 0o755, Vec::new()),
        };
        budget.spend(bytes.len() as u64)?;
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(bytes.len() as u64);
        header.set_uid(0);
        header.set_gid(0);
        match node {
            Node::Link(target) => builder.append_link(&mut header, path, target.read_as_path()?),
            _ => builder.append_data(&mut header, path, bytes.as_slice()),
        }
        .map_err(failed)?;
    }
    let archive = builder.into_inner().map_err(failed)?;
    if !gzip {
        return Ok(archive);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(&archive)
        .and_then(|()| encoder.finish())
        .map_err(failed)
}
