//! Undoing a change to one file, on git's objects.

use std::path::Path;

use towpath_edit::Format;
use towpath_git::{EntryKind, FileChange, Mirror, ObjectId};
use towpath_patch::{Reverted, Versions};

use crate::outcome::Halt;

/// A file, link or submodule; None where there is none.
pub(super) type File = Option<(EntryKind, ObjectId)>;

pub(super) fn file_at(mirror: &Mirror, tree: ObjectId, path: &str) -> Result<File, Halt> {
    let mut found = Some((EntryKind::Directory, tree));
    for name in path.split('/') {
        let Some((EntryKind::Directory, tree)) = found else {
            return Ok(None);
        };
        let entry = mirror
            .read_tree(tree)?
            .into_iter()
            .find(|it| it.name == name);
        found = entry.map(|entry| (entry.kind, entry.id));
    }
    Ok(found.filter(|(kind, _)| *kind != EntryKind::Directory))
}

/// What `current` becomes, and where in it a later change is in the way: an empty place is the whole
/// file.
pub(super) fn revert(
    mirror: &Mirror,
    change: &FileChange,
    current: File,
) -> Result<(File, Vec<String>), Halt> {
    let (before, after) = (change.old, change.new);
    if current == after || current == before {
        return Ok((before, Vec::new()));
    }
    let whole = Ok((before, vec![String::new()]));
    let (Some((kind, _)), Some((after_kind, _))) = (current, after) else {
        return whole;
    };
    let format = Format::of(Path::new(&change.path));
    let texts = (
        text(mirror, before)?,
        text(mirror, after)?,
        text(mirror, current)?,
    );
    let (Some(old), Some(new), Some(now), true) = (
        texts.0,
        texts.1,
        texts.2,
        before.is_some() || format.is_some(),
    ) else {
        return whole;
    };
    let texts = Versions {
        before: &*old,
        after: &*new,
        current: &*now,
    };
    let Reverted { text, conflicts } = towpath_patch::revert(format, texts).map_err(|error| {
        let path = &change.path;
        Halt::failed(format!(
            "{path} cannot be restored without harm to later changes, so edit it first: {error}"
        ))
    })?;
    let kind = match before {
        None if text.trim().is_empty() => return Ok((None, conflicts)),
        Some((before_kind, _)) if before_kind != after_kind => before_kind,
        _ => kind,
    };
    Ok((Some((kind, mirror.write_blob(text.as_bytes())?)), conflicts))
}

/// Empty for an absent file, and None for what is not text.
fn text(mirror: &Mirror, file: File) -> Result<Option<String>, Halt> {
    Ok(match file {
        None => Some(String::new()),
        Some((EntryKind::File | EntryKind::Executable, id)) => {
            String::from_utf8(mirror.read_blob(id)?)
                .ok()
                .filter(|text| !text.contains('\0'))
        }
        Some(_) => None,
    })
}
