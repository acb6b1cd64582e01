//! Finds the pins in Helm values and Terraform variables, which have habits but no schema.

use towpath_edit::{Data, Entry, Node};

use super::pin::{self, Form, Pin};

/// The keys that hold a whole reference, or a repository, end in one of these.
const IMAGE_KEYS: [&str; 7] = [
    "image",
    "imagerepository",
    "imagerepo",
    "imagename",
    "imageuri",
    "imageurl",
    "imageref",
];

pub(super) fn pins(root: &Node) -> Vec<Pin> {
    let mut pins = Vec::new();
    search(root, "", false, &mut pins);
    pins
}

/// `is_image` tells that the node's own key is one like `image`.
fn search(node: &Node, path: &str, is_image: bool, pins: &mut Vec<Pin>) {
    match &node.data {
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let path = match item.get("name").and_then(Node::as_str) {
                    Some(name) => pin::item_called(path, name),
                    None => format!("{path}[{index}]"),
                };
                search(item, &path, false, pins);
            }
        }
        Data::Map(entries) => {
            pins.extend(image_block(node, path, is_image));
            for entry in entries.iter() {
                let (key, path) = (plain(&entry.key), pin::child(path, &entry.key));
                pins.extend(reference(&key, &entry.value, &path));
                pins.extend(lone_tag(&key, &entry.value, &path, entries));
                search(&entry.value, &path, key.ends_with("image"), pins);
            }
        }
        _ => {}
    }
}

/// `image_tag`, `imageTag` and `image-tag` are one key.
fn plain(key: &str) -> String {
    key.to_lowercase().replace(['_', '-'], "")
}

/// `image: {registry, repository, tag, digest}`, or `image` and `tag` side by side.
fn image_block(node: &Node, path: &str, is_image: bool) -> Option<Pin> {
    let field = |key| node.get(key).and_then(pin::text);
    let name = match is_image {
        true => field("repository").or(field("repo")).or(field("name")),
        false => Some(field("image").filter(|_| node.get("tag").is_some())?),
    };
    // A chart's own values may leave the tag to its `appVersion`.
    if node.get("tag").is_none() && name.is_none() {
        return None;
    }
    let repository = match (field("registry"), name) {
        (Some(registry), Some(name)) => Some(format!("{registry}/{name}")),
        (_, name) => name.map(str::to_owned),
    };
    if (repository.as_deref()).is_some_and(|name| bare(name).is_none()) {
        return None;
    }
    Some(Pin {
        repository,
        has_digest: field("digest").is_some() || field("tag").is_some_and(|tag| tag.contains('@')),
        form: Form::Tag {
            digest: node.get("digest").map(|_| pin::child(path, "digest")),
        },
        is_new: node.get("tag").is_none(),
        ..tag_pin(field("tag"), pin::child(path, "tag"))
    })
}

/// `image: repository:tag`
fn reference(key: &str, value: &Node, path: &str) -> Option<Pin> {
    let image = pin::image(value.as_str()?)?;
    let is_pinned = image.tag.is_some() || image.digest.is_some();
    (is_pinned && IMAGE_KEYS.iter().any(|end| key.ends_with(end))).then(|| Pin {
        repository: Some(image.repository.to_owned()),
        form: Form::Reference,
        has_digest: image.digest.is_some(),
        ..tag_pin(image.tag, path.to_owned())
    })
}

/// `api_image_tag`, whose repository may stand beside it as `api_image`.
fn lone_tag(key: &str, value: &Node, path: &str, siblings: &[Entry]) -> Option<Pin> {
    let prefix = key.strip_suffix("imagetag")?;
    let repository = siblings.iter().find_map(|entry| {
        let key = plain(&entry.key);
        let is_meant = (key.strip_prefix(prefix)).is_some_and(|rest| IMAGE_KEYS.contains(&rest));
        bare(entry.value.as_str().filter(|_| is_meant)?)
    });
    Some(Pin {
        repository: repository.map(str::to_owned),
        ..tag_pin(Some(pin::text(value)?), path.to_owned())
    })
}

fn tag_pin(tag: Option<&str>, path: String) -> Pin {
    Pin {
        repository: None,
        tag: tag.and_then(|tag| tag.split('@').next()).map(str::to_owned),
        path,
        form: Form::Tag { digest: None },
        has_digest: tag.is_some_and(|tag| tag.contains('@')),
        is_new: false,
    }
}

/// A repository with no tag or digest.
fn bare(text: &str) -> Option<&str> {
    pin::image(text).and_then(|image| (image.repository == text).then_some(text))
}
