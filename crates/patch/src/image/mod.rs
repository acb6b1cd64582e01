//! Setting an image wherever a document uses it.
//!
//! A use is known by its offset in the text. What an alias brings in has the offset of its anchor,
//! so each image is set once, where it is written.

mod field;
mod places;
mod reference;
mod validate;

use std::collections::HashSet;

use towpath_edit::{Change, Data, Editor, Missing, Node, Path, Value};

pub use field::ImageField;
pub use reference::{ImageReference, normalize_image};

use crate::Error;
use crate::document::value_at;

/// Which image to change, and to what.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Image {
    /// Matched whole, without tag or digest.
    pub name: String,
    pub new_name: Option<String>,
    /// Alone, it drops the old digest, which would still decide what runs.
    pub tag: Option<String>,
    /// Alone, it drops the old tag.
    pub digest: Option<String>,
    /// Where to look besides workloads and kustomizations.
    pub paths: Vec<ImageField>,
    /// Also look at every string under a key called `image`.
    pub anywhere: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ImageEdit {
    /// How many places name the image, whether or not they had to change.
    pub matches: usize,
    pub changes: Vec<Change>,
    /// For each of the extra paths, whether it leads to a string, of this image or another.
    pub paths_found: Vec<bool>,
}

pub fn set_image(editor: &mut Editor, document: usize, image: &Image) -> Result<ImageEdit, Error> {
    image.validate()?;
    let root = value_at(editor, document, &Path::root())?;
    let resources = places::resources(&root);

    let mut references = HashSet::new();
    let mut overrides = HashSet::new();
    for resource in &resources {
        references.extend(resource.pod_images().map(|node| node.at));
        overrides.extend(resource.kustomize_images().iter().map(|node| node.at));
    }
    let mut paths_found = Vec::new();
    for field in &image.paths {
        let offsets = field.offsets(editor, document, &resources)?;
        paths_found.push(!offsets.is_empty());
        references.extend(offsets);
    }
    if image.anywhere {
        places::walk(&root, &mut |node, _| {
            let named = node.get("image").filter(|node| node.as_str().is_some());
            references.extend(named.map(|node| node.at));
        });
    }

    let name = normalize_image(&image.name);
    let names_it = |text: &str| normalize_image(ImageReference::parse(text).repository) == name;
    let (mut matches, mut sets, mut removals) = (0, Vec::new(), Vec::new());
    places::walk(&root, &mut |node, path| match &node.data {
        Data::String(old) if references.remove(&node.at) && names_it(old) => {
            matches += 1;
            sets.push((path(), Value::String(image.applied_to(old))));
        }
        Data::Map(_) if overrides.remove(&node.at) => {
            let names = [node.string_at("name"), node.string_at("newName")];
            if names.into_iter().flatten().any(names_it) {
                matches += 1;
                for (key, value) in image.override_fields(node) {
                    match value {
                        Some(value) => sets.push((path().key(key), value.into())),
                        None => removals.push(path().key(key)),
                    }
                }
            }
        }
        _ => {}
    });
    let mut changes = editor.set_all(document, &sets, Missing::Create)?;
    changes.extend(editor.delete_all(document, &removals, Missing::Skip)?);
    Ok(ImageEdit {
        matches,
        changes,
        paths_found,
    })
}

impl Image {
    fn changes_version(&self) -> bool {
        self.tag.is_some() || self.digest.is_some()
    }

    fn applied_to(&self, old: &str) -> String {
        let mut reference = ImageReference::parse(old);
        reference.repository = self.new_name.as_deref().unwrap_or(reference.repository);
        if self.changes_version() {
            reference.tag = self.tag.as_deref();
            reference.digest = self.digest.as_deref();
        }
        reference.to_string()
    }

    /// What to set, or with `None` to remove, in an entry of a kustomization's `images`.
    fn override_fields(&self, entry: &Node) -> Vec<(&'static str, Option<&str>)> {
        let present = entry.string_at("newName").or(entry.string_at("name"));
        let mut fields = Vec::new();
        if self.new_name.is_some() && self.new_name.as_deref() != present {
            fields.push(("newName", self.new_name.as_deref()));
        }
        if self.changes_version() {
            fields.extend([
                ("newTag", self.tag.as_deref()),
                ("tagSuffix", None),
                ("digest", self.digest.as_deref()),
            ]);
        }
        fields
    }
}
