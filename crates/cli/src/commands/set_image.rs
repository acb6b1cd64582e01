use std::path::Path;

use towpath_edit::Format;
use towpath_model::Pattern;
use towpath_patch::{Edits, Image, ImageReference};

use super::Ended;
use super::edit::fault_in;
use crate::args::SetImage;
use crate::exit::Error;
use crate::files;
use crate::rewrite::{Input, Rewrite};
use crate::ui::Ui;

pub(super) fn run(ui: &Ui, arguments: SetImage) -> Ended {
    let SetImage {
        image,
        targets,
        paths,
        anywhere,
        exclude,
        documents,
        preview,
    } = arguments;
    let (name, reference) = match image.split_once('=') {
        Some((name, reference)) => (name, ImageReference::parse(reference)),
        None => (
            ImageReference::parse(&image).repository,
            ImageReference::parse(&image),
        ),
    };
    let is_version = |text: &str| {
        text.trim_start_matches('v')
            .split(['.', '-'])
            .next()
            .is_some_and(|first| first.parse::<u64>().is_ok())
    };
    if reference.tag.is_none()
        && !reference.repository.contains('/')
        && is_version(reference.repository)
    {
        return Err(Error::invalid(format!(
            "`{0}` would be the image's new name; for a tag, write {name}:{0}",
            reference.repository
        )));
    }
    let image = Image {
        name: name.to_owned(),
        new_name: Some(reference.repository)
            .filter(|new| !["", "*", name].contains(new))
            .map(str::to_owned),
        tag: reference.tag.map(str::to_owned),
        digest: reference.digest.map(str::to_owned),
        paths,
        anywhere,
    };
    image.validate().map_err(Error::invalid)?;
    let edits = Edits {
        image: Some(image),
        ..documents.edits()
    };

    let exclude = exclude
        .iter()
        .map(|glob| Pattern::glob(glob.trim_start_matches("./")))
        .collect::<Result<Vec<_>, _>>()
        .map_err(Error::invalid)?;
    let is_excluded = |file: &Path| {
        let starts = targets
            .iter()
            .map(AsRef::as_ref)
            .chain([Path::new(""), Path::new(".")]);
        let mut parts = starts
            .filter_map(|start| file.strip_prefix(start).ok())
            .flat_map(Path::ancestors);
        parts.any(|part| {
            exclude
                .iter()
                .any(|glob| glob.matches(&part.to_string_lossy()))
        })
    };
    let found = files::find(&targets, &|file| {
        matches!(Format::of(file), Some(Format::Yaml | Format::Json)) && !is_excluded(file)
    })?;
    if found.is_empty() && !targets.is_empty() {
        return if documents.optional {
            Rewrite::new(&preview).finish(ui)
        } else {
            Err(Error::failed("there is no YAML or JSON file there"))
        };
    }

    // A shell's glob names files that have no image at all, so one match among all is enough.
    let (mut rewrite, mut matches) = (Rewrite::new(&preview), None);
    for input in Input::all(&found) {
        rewrite.add(input, |input, text| {
            let edited = edits
                .apply(Some(input.format(documents.format, &text)?), text)
                .map_err(fault_in(input))?;
            let is_changed = edited.is_changed();
            edited.matches.add_to(&mut matches, input);
            Ok((edited.text, is_changed))
        })?;
    }
    matches
        .unwrap_or_default()
        .require()
        .map_err(Error::failed)?;
    rewrite.finish(ui)
}
