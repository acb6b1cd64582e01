use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::kustomization::{self, ImageOverride};
use towpath_edit::yaml::Editor;
use towpath_model::{Freight, url};

use super::render::kustomization_file;
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};

/// Sets images in a kustomization, as `kustomize edit set image` does but changing no other byte.
#[derive(Deserialize, JsonSchema)]
pub(super) struct KustomizeSetImage {
    /// The folder with the kustomization.
    path: String,
    /// By default, every image in the Freight, by tag and digest.
    #[serde(default)]
    images: Vec<Image>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Image {
    /// The image's repository.
    image: String,
    /// What the kustomization calls it, if not `image`.
    name: Option<String>,
    /// The repository to use in its place; `*` keeps the present one.
    new_name: Option<String>,
    /// By default the Freight's, unless `digest` is given.
    tag: Option<String>,
    /// Set alone or beside a tag.
    digest: Option<String>,
}

pub(super) fn run(config: KustomizeSetImage, cx: &mut Context<'_>) -> Outcome {
    let images = if config.images.is_empty() {
        all_in(cx.freight())?
    } else {
        config
            .images
            .into_iter()
            .map(|image| complete(image, cx.freight()))
            .collect::<Result<_, _>>()?
    };

    let folder = cx.workspace.locate(&config.path)?;
    let file = cx
        .workspace
        .locate_in(&folder, kustomization_file(cx.workspace, &folder)?)?;
    let in_file = |error| Halt::in_file(&file, error);
    let mut editor = Editor::new(&cx.workspace.read_text(&file)?).map_err(in_file)?;
    for image in &images {
        kustomization::set_image(&mut editor, image).map_err(in_file)?;
    }
    cx.workspace.write(&file, editor.into_text())?;
    Ok(Done::default().output(
        "commitMessage",
        commit_message(&config.path, &images).into(),
    ))
}

fn complete(config: Image, freight: &[Freight]) -> Result<ImageOverride, Halt> {
    let Image {
        image,
        name,
        new_name,
        mut tag,
        mut digest,
    } = config;
    if tag.is_none() && digest.is_none() {
        let found = only_image(freight, &image)?;
        tag = present(&found.tag);
        digest = present(&found.digest).filter(|_| tag.is_none());
    }
    Ok(ImageOverride {
        name: name.unwrap_or(image),
        new_name,
        tag,
        digest,
    })
}

fn all_in(freight: &[Freight]) -> Result<Vec<ImageOverride>, Halt> {
    let mut images = Vec::new();
    for image in freight.iter().flat_map(|freight| &freight.spec.images) {
        let image = only_image(freight, &image.repo_url)?;
        let (tag, digest) = (present(&image.tag), present(&image.digest));
        images.push(ImageOverride {
            name: image.repo_url.clone(),
            new_name: None,
            tag,
            digest,
        });
    }
    if images.is_empty() {
        return Err(Halt::failed(
            "no `images` are given, and the Freight holds none",
        ));
    }
    Ok(images)
}

pub(super) fn only_image<'a>(
    freight: &'a [Freight],
    repository: &str,
) -> Result<&'a towpath_model::Image, Halt> {
    let mut found = (freight.iter().flat_map(|freight| &freight.spec.images))
        .filter(|image| url::image(&image.repo_url) == url::image(repository));
    match (found.next(), found.next()) {
        (Some(image), None) => Ok(image),
        (None, _) => Err(Halt::failed(format!(
            "{repository} has no `tag` or `digest`, and is not in the Freight"
        ))),
        _ => Err(Halt::failed(format!(
            "{repository} comes from several Warehouses; give its `tag` or `digest`"
        ))),
    }
}

pub(super) fn present(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

fn commit_message(path: &str, images: &[ImageOverride]) -> String {
    let plural = if images.len() > 1 { "s" } else { "" };
    let mut message = format!("Updated {path} to use new image{plural}\n");
    for image in images {
        let name = image
            .new_name
            .as_ref()
            .filter(|name| *name != "*")
            .unwrap_or(&image.name);
        message += &format!("\n- {name}");
        message.extend(image.tag.iter().map(|tag| format!(":{tag}")));
        message.extend(image.digest.iter().map(|digest| format!("@{digest}")));
    }
    message
}
