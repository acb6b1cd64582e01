//! A place in a file that says which version of an image runs.

use towpath_edit::{Data, Node, Path};
use towpath_model::url::ImageReference;

const TAG: &str = "${{ imageFrom().Tag }}";
const DIGEST: &str = "${{ imageFrom().Digest }}";

#[derive(Clone)]
pub(super) struct Pin {
    /// As written. A file may give only the tag.
    pub(super) repository: Option<String>,
    pub(super) tag: Option<String>,
    /// The path of the tag, or of the whole reference.
    pub(super) path: String,
    pub(super) form: Form,
    /// A digest is pinned too, and would outrank a new tag.
    pub(super) has_digest: bool,
    /// The file takes its version from another, so the path has to be created.
    pub(super) is_new: bool,
}

#[derive(Clone)]
pub(super) enum Form {
    /// `repository:tag`
    Reference,
    /// With the path of the digest, if that has a field of its own.
    Tag { digest: Option<String> },
}

impl Pin {
    /// The paths and values of a patch's `set`. A tag that moves says nothing without its digest.
    pub(super) fn settings(&self, tag_moves: bool) -> Vec<(String, String)> {
        let needs_digest = self.has_digest || tag_moves;
        let version = match needs_digest {
            true => format!("{TAG}@{DIGEST}"),
            false => TAG.to_owned(),
        };
        let (path, repository) = (self.path.clone(), self.repository.as_deref());
        match &self.form {
            Form::Reference => vec![(
                path,
                format!("{}:{version}", repository.unwrap_or_default()),
            )],
            Form::Tag {
                digest: Some(digest),
            } if needs_digest => {
                vec![(path, TAG.to_owned()), (digest.clone(), DIGEST.to_owned())]
            }
            Form::Tag { .. } => vec![(path, version)],
        }
    }
}

/// None for what cannot be an image: a URL, a template or a sentence.
pub(super) fn image(text: &str) -> Option<ImageReference<'_>> {
    let reference = ImageReference::parse(text);
    let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-/:".contains(c);
    let name = reference.repository;
    let is_image = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(is_name)
        && !name.contains("://")
        && !text.contains(['$', '{', ' ']);
    is_image.then_some(reference)
}

/// A scalar that is not empty. A tag is often written as a number.
pub(super) fn text(node: &Node) -> Option<&str> {
    match &node.data {
        Data::String(text) | Data::Number(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

pub(super) fn child(parent: &str, key: &str) -> String {
    let key = Path::root().key(key);
    match parent {
        "" => key.to_string(),
        _ => format!("{parent}.{key}"),
    }
}

/// The item of a list that has this `name`.
pub(super) fn item_called(list: &str, name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "._-/:".contains(c));
    match is_plain {
        true => format!("{list}.[name={name}]"),
        false => format!("{list}.[name={}]", serde_json::json!(name)),
    }
}
