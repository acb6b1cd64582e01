//! A patch that edits `files`.

use std::collections::BTreeMap;

use serde::Deserialize;
use towpath_edit::Path;
use towpath_model::data::{self, Data, FieldPath};
use towpath_model::{Freight, url};
use towpath_patch::{Edits, Image, ImageField, Jq, Matches, Replacement};

use super::config::{self, Patch};
use super::{Summary, Trees};
use crate::WorkspaceError;
use crate::builtin::kustomize_set_image::{only_image, present};
use crate::builtin::update::to_write;
use crate::context::Context;
use crate::outcome::Halt;
use crate::workspace::{Node, Place, Selection, Workspace};

/// A file that is named must match on its own. Of those under globs and folders, one is enough.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Named,
    Matched,
}

pub(super) fn apply(
    patch: &Patch,
    trees: &Trees<'_>,
    cx: &mut Context<'_>,
    summary: &mut Summary,
) -> Result<(), Halt> {
    let edits = edits(patch, cx.freight())?;
    let mut among_matched = None::<Matches>;
    let files = files(patch, trees, cx.workspace)?;
    let has_named = files.values().any(|found| *found == Found::Named);
    for (file, found) in files {
        let text = match cx.workspace.read_text(&file) {
            Err(WorkspaceError::Missing { .. }) if patch.create => String::new(),
            Err(WorkspaceError::NotText(_))
                if found == Found::Matched && patch.format_of(&file)?.is_none() =>
            {
                continue;
            }
            text => text?,
        };
        let format = match patch.format_of(&file)? {
            None if edits.needs_format() && found == Found::Matched => continue,
            None if edits.needs_format() => Some(patch.require_format(&file)?),
            format => format,
        };
        let edited = edits
            .apply(format, text)
            .map_err(|error| Halt::in_file(&file, error))?;
        let is_changed = edited.is_changed();
        match found {
            Found::Named => edited
                .matches
                .require()
                .map_err(|error| Halt::in_file(&file, error))?,
            Found::Matched => edited.matches.add_to(&mut among_matched, &file),
        }
        if is_changed {
            summary.edited(&file, &edited.changes, &edited.replaced);
            cx.workspace.write(&file, edited.text)?;
        }
    }
    match among_matched {
        _ if has_named || patch.optional => Ok(()),
        Some(matches) => matches.require().map_err(Halt::inside),
        None => Err(Halt::inside(format!(
            "there is no file to edit in {}",
            patch.files.join(", ")
        ))),
    }
}

fn files(
    patch: &Patch,
    trees: &Trees<'_>,
    workspace: &Workspace,
) -> Result<BTreeMap<Place, Found>, Halt> {
    let mut files = BTreeMap::new();
    for entry in &patch.files {
        match workspace.select(trees.target, entry) {
            Ok(Selection::One(place, _)) => {
                files.insert(place, Found::Named);
            }
            Ok(Selection::Several { leaves, .. }) if leaves.is_empty() && !patch.optional => {
                return Err(Halt::inside(format!("no file matches {entry}")));
            }
            // A link's target is edited under its own name or not at all.
            Ok(Selection::Several { folder, leaves, .. }) => {
                for (place, node) in leaves {
                    if matches!(node, Node::File { .. })
                        && !trees.exclusions.cover(&place, &[&folder])
                    {
                        files.entry(place).or_insert(Found::Matched);
                    }
                }
            }
            Err(WorkspaceError::Missing { .. }) if patch.create => {
                files.insert(workspace.locate_in(trees.target, entry)?, Found::Named);
            }
            Err(WorkspaceError::Missing { .. }) if patch.optional => {}
            Err(error) => return Err(error.into()),
        }
    }
    files.retain(|place, _| !trees.exclusions.cover(place, &[trees.target]));
    Ok(files)
}

fn edits(patch: &Patch, freight: &[Freight]) -> Result<Edits, Halt> {
    let path = |text: &String| Path::parse(text).map_err(Halt::failed);
    let set = match &patch.set {
        Data::Null => Vec::new(),
        Data::Map(values) => values
            .iter()
            .map(|(key, value)| Ok((path(key)?, to_write(key, value)?)))
            .collect::<Result<_, Halt>>()?,
        computed => match computed.to_edit() {
            towpath_edit::Value::Map(values) => values
                .into_iter()
                .map(|(key, value)| Ok((path(&key)?, value)))
                .collect::<Result<_, Halt>>()?,
            _ => return Err(Halt::failed("`set` must be a map from paths to values")),
        },
    };
    let replace = patch
        .replace
        .as_ref()
        .map(|replace| Replacement::new(&replace.pattern, &replace.with));
    Ok(Edits {
        selector: patch.selector(),
        document: None,
        set,
        delete: patch.delete.iter().map(path).collect::<Result<_, _>>()?,
        merge: (!patch.merge.is_empty())
            .then(|| to_write("merge", &patch.merge))
            .transpose()?,
        json_patch: patch
            .json_patch
            .iter()
            .map(|operation| to_write("jsonPatch", operation))
            .collect::<Result<_, _>>()?,
        jq: patch
            .jq
            .as_deref()
            .map(Jq::compile)
            .transpose()
            .map_err(Halt::failed)?,
        image: patch
            .image
            .as_ref()
            .map(|config| image(config, freight))
            .transpose()?,
        replace: replace.transpose().map_err(Halt::failed)?,
        create: patch.create,
        optional: patch.optional,
    })
}

fn image(config: &config::Image, freight: &[Freight]) -> Result<Image, Halt> {
    let (mut tag, mut digest) = (config.tag.clone(), config.digest.clone());
    if tag.is_none() && digest.is_none() {
        let is_held = |name: &&String| {
            freight
                .iter()
                .flat_map(|it| &it.spec.images)
                .any(|it| url::image(&it.repo_url) == url::image(name))
        };
        // A new name alone is a whole edit, so then the Freight need not have the image.
        let repository = config.new_name.iter().chain([&config.name]).find(is_held);
        if let Some(repository) = repository.or(config.new_name.is_none().then_some(&config.name)) {
            let found = only_image(freight, repository)?;
            tag = present(&found.tag);
            digest = present(&found.digest).filter(|_| tag.is_none());
        }
    }
    let paths = config
        .paths
        .iter()
        .map(image_field)
        .collect::<Result<_, _>>()?;
    let image = Image {
        name: config.name.clone(),
        new_name: config.new_name.clone(),
        tag,
        digest,
        paths,
        anywhere: config.anywhere,
    };
    image.validate().map_err(Halt::failed)?;
    Ok(image)
}

#[derive(Deserialize)]
struct FieldSpec {
    path: String,
    group: Option<String>,
    version: Option<String>,
    kind: Option<String>,
    #[serde(default)]
    create: bool,
}

fn image_field(entry: &Data) -> Result<ImageField, Halt> {
    if let Some(path) = entry.text() {
        return ImageField::parse(path).map_err(Halt::failed);
    }
    let spec: FieldSpec = data::decode(entry, &FieldPath::of("image.paths"))
        .strictly()
        .map_err(Halt::failed)?;
    if spec.create {
        return Err(Halt::failed(
            "a field spec cannot `create`, as only fields that name the image are set",
        ));
    }
    Ok(ImageField::parse(&spec.path)
        .map_err(Halt::failed)?
        .for_kind(spec.group, spec.version, spec.kind))
}
