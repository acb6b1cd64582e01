//! A patch that copies `sourceFiles`, whole or only some of their values.

use std::collections::BTreeMap;

use towpath_edit::{Data as Read, Editor, Format, Node as Parsed, Path, Value};
use towpath_model::data::Data;
use towpath_patch::Edits;

use super::config::Patch;
use super::{Summary, Trees};
use crate::WorkspaceError;
use crate::outcome::Halt;
use crate::workspace::{Glob, Node, Place, Selection, Workspace};

/// By destination: the source's place and what is there.
type Pairs = BTreeMap<Place, (Place, Node)>;

pub(super) fn apply(
    patch: &Patch,
    trees: &Trees<'_>,
    workspace: &mut Workspace,
    summary: &mut Summary,
) -> Result<(), Halt> {
    // All is read first: a destination may be another pair's source, or lie in another's mirror.
    let (mut pairs, mut stale) = (Pairs::new(), Vec::new());
    for (position, source) in patch.source_files.iter().enumerate() {
        let destination = patch.destination_files.get(position).unwrap_or(source);
        match workspace.select(trees.source, source) {
            Err(WorkspaceError::Missing { .. }) if patch.optional => {}
            Ok(Selection::Several { leaves, .. }) if leaves.is_empty() => {
                // Mirroring nothing would empty the destination, which a typo must not do.
                if !patch.optional {
                    return Err(Halt::inside(format!("no file matches the source {source}")));
                }
            }
            selection => stale.extend(pair(
                selection?,
                destination,
                patch.mirror,
                trees,
                workspace,
                &mut pairs,
            )?),
        }
    }

    let before = workspace.clone();
    for place in stale.into_iter().filter(|place| !pairs.contains_key(place)) {
        if workspace.get(&place)?.is_some() {
            remove_with_emptied_folders(workspace, &place, trees.target)?;
            summary.note(&place, "deleted");
        }
    }
    for (to, (from, node)) in pairs {
        if !patch.keys.is_empty() {
            copy_keys(patch, (&before, &from), (workspace, &to), summary)?;
            continue;
        }
        match workspace.get(&to)? {
            Some(Node::Dir(_)) => {
                return Err(Halt::inside(format!(
                    "cannot copy the file {from} over the folder {to}"
                )));
            }
            Some(old) if old.is_same(&node)? => continue,
            old => summary.note(&to, if old.is_some() { "replaced" } else { "added" }),
        }
        to.check_depth()?;
        workspace.put(&to, Some(node))?;
    }
    Ok(())
}

/// Adds the selection's files to `pairs`. Returns what a mirror finds at the destination.
fn pair(
    selection: Selection,
    destination: &str,
    mirror: bool,
    trees: &Trees<'_>,
    workspace: &Workspace,
    pairs: &mut Pairs,
) -> Result<Vec<Place>, Halt> {
    let to = match Glob::parse(workspace, trees.target, destination)? {
        Some(glob) if matches!(selection, Selection::Several { glob: Some(_), .. }) => glob.folder,
        _ => workspace.locate_in(trees.target, destination)?,
    };
    let (folder, glob, leaves, to) = match selection {
        Selection::Several {
            folder,
            glob,
            leaves,
        } => (folder, glob, leaves, to),
        Selection::One(from, node)
            if destination.ends_with('/')
                || workspace.get(&to)?.is_some_and(|there| there.is_dir()) =>
        {
            let to = to.join(&from.relative_to(&from.parent()));
            (from.clone(), None, vec![(from, node)], to)
        }
        Selection::One(from, node) => (from.clone(), None, vec![(from, node)], to),
    };
    let is_excluded = |relative: &Place| {
        trees
            .exclusions
            .cover(&folder.join(relative), &[trees.source, &folder])
            || trees.exclusions.cover(&to.join(relative), &[trees.target])
    };
    for (from, node) in leaves {
        let relative = from.relative_to(&folder);
        if !is_excluded(&relative) {
            pairs.insert(to.join(&relative), (from, node));
        }
    }
    if !mirror || workspace.get(&to)?.is_none() {
        return Ok(Vec::new());
    }
    let is_mirrored = |place: &Place| {
        let relative = place.relative_to(&to);
        !is_excluded(&relative) && glob.as_ref().is_none_or(|glob| glob.covers(&relative))
    };
    Ok(workspace
        .leaves(&to)?
        .into_iter()
        .map(|(place, _)| place)
        .filter(is_mirrored)
        .collect())
}

fn remove_with_emptied_folders(
    workspace: &mut Workspace,
    file: &Place,
    tree: &Place,
) -> Result<(), Halt> {
    let mut place = file.clone();
    loop {
        workspace.put(&place, None)?;
        place = place.parent();
        if tree.is_within(&place) || !workspace.folder(&place)?.entries()?.is_empty() {
            return Ok(());
        }
    }
}

fn copy_keys(
    patch: &Patch,
    (before, from): (&Workspace, &Place),
    (workspace, to): (&mut Workspace, &Place),
    summary: &mut Summary,
) -> Result<(), Halt> {
    // Across formats each name tells its own, and `format` is for the one that does not.
    let format_of =
        |file: &Place| Format::of(&file.to_path()).map_or_else(|| patch.require_format(file), Ok);
    let (format, text) = (format_of(from)?, before.read_text(&before.follow(from)?)?);
    let source = Editor::new(format, &text).map_err(|error| Halt::in_file(from, error))?;
    // A plain file of values can feed a selected resource, so a lone document is always taken.
    let selector = if source.document_count() > 1 {
        patch.selector()
    } else {
        Default::default()
    };
    let reading = Edits {
        selector,
        ..Edits::default()
    };

    let origin = Source {
        text: &text,
        format,
        target: format_of(to)?,
    };
    let mut set = Vec::new();
    for key in &patch.keys {
        let path = Path::parse(key).map_err(Halt::failed)?;
        let found = match reading.get(&source, &path) {
            Err(error) if error.is_missing() && patch.optional => continue,
            found => found.map_err(|error| Halt::in_file(from, error))?,
        };
        let mut values = (found
            .iter()
            .map(|node| origin.value_of(node))
            .collect::<Result<Vec<_>, _>>())
        .map_err(|what| {
            Halt::inside(format!(
                "`{key}` in {from} holds {what}, which a copy of the value would change"
            ))
        })?;
        values.dedup();
        match <[Value; 1]>::try_from(values) {
            Ok([value]) => set.push((path, value)),
            Err(_) => {
                return Err(Halt::inside(format!(
                    "`{key}` has several different values in {from}; narrow it, or add `select`"
                )));
            }
        }
    }

    let to = &workspace.follow(to)?;
    let text = match workspace.read_text(to) {
        Err(WorkspaceError::Missing { .. }) if patch.create => String::new(),
        text => text?,
    };
    let edits = Edits {
        selector: patch.selector(),
        set,
        create: patch.create,
        optional: patch.optional,
        ..Edits::default()
    };
    let edited = edits
        .apply(Some(format_of(to)?), text)
        .map_err(|error| Halt::in_file(to, error))?;
    edited
        .matches
        .require()
        .map_err(|error| Halt::in_file(to, error))?;
    if edited.is_changed() {
        summary.edited(to, &edited.changes, &[]);
        workspace.write(to, edited.text)?;
    }
    Ok(())
}

/// A file that values are copied from, and the format that they go to.
struct Source<'a> {
    text: &'a str,
    format: Format,
    target: Format,
}

impl Source<'_> {
    /// The error says what in the value would mean something else after the copy.
    fn value_of(&self, node: &Parsed) -> Result<Value, &'static str> {
        let (before, written) = self.text.split_at_checked(node.at).unwrap_or_default();
        let line_before = before.rsplit('\n').next().unwrap_or_default();
        let is_tag = |word: &str| word.starts_with('!') && !word.starts_with("!!");
        match (&node.data, self.format) {
            (_, Format::Yaml)
                if is_tag(written)
                    || line_before
                        .split_whitespace()
                        .next_back()
                        .is_some_and(is_tag) =>
            {
                Err("a YAML tag")
            }
            (Read::String(value), Format::Hcl)
                if value.starts_with("${") && !written.starts_with("\"$${") =>
            {
                Err("an HCL expression")
            }
            (Read::String(value), Format::Env)
                if value.contains("${") && !written.starts_with('\'') =>
            {
                Err("a reference to a variable")
            }
            (Read::Number(digits), Format::Yaml)
                if self.target != Format::Yaml && is_old_octal(digits) =>
            {
                Err("a number with a leading zero")
            }
            (Read::String(value), Format::Env | Format::Properties) => {
                Ok(Data::untyped(value).to_edit())
            }
            (Read::String(word), Format::Yaml) if written.starts_with(word.as_str()) => {
                Ok(plain_word(word))
            }
            (Read::List(items), _) => items
                .iter()
                .map(|item| self.value_of(item))
                .collect::<Result<_, _>>()
                .map(Value::List),
            (Read::Map(entries), _) => (entries.iter())
                .map(|entry| Ok((entry.key.clone(), self.value_of(&entry.value)?)))
                .collect::<Result<_, _>>()
                .map(Value::Map),
            _ => Ok(node.into()),
        }
    }
}

/// Kubernetes tools read `0644` as octal, and YAML 1.2 as decimal.
fn is_old_octal(digits: &str) -> bool {
    digits.len() > 1
        && digits.starts_with('0')
        && digits.bytes().all(|digit| digit.is_ascii_digit())
}

/// `on` and `NO` are booleans to some readers and text to others, so the destination decides.
fn plain_word(word: &str) -> Value {
    let flag = match word.to_lowercase().as_str() {
        "yes" | "on" => true,
        "no" | "off" => false,
        _ => return word.into(),
    };
    Value::Computed {
        text: word.to_owned(),
        typed: Box::new(Value::Bool(flag)),
        own: Box::new(word.into()),
    }
}
