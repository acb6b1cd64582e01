//! Finds the images that a kustomization deploys, whether or not it lists them in `images` yet.

use std::collections::HashSet;

use towpath_edit::{Data, Node};

use super::checkout::Checkout;
use super::pin::{self, Form, Pin};

pub(super) const FILE_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(super) fn pins(checkout: &Checkout, file: &str, root: &Node) -> Vec<Pin> {
    deployed(checkout, file, root, &mut HashSet::new())
}

/// Each image by the name that it has once the kustomization is done with it.
fn deployed(checkout: &Checkout, file: &str, root: &Node, seen: &mut HashSet<String>) -> Vec<Pin> {
    let mut below = Vec::new();
    let resources = ["resources", "bases"].map(|key| root.items_at(&[key]));
    for resource in resources.into_iter().flatten().filter_map(Node::as_str) {
        let Some(place) = beside(file, resource).filter(|place| seen.insert(place.clone())) else {
            continue;
        };
        let inner = FILE_NAMES.map(|name| format!("{place}/{name}"));
        let inner = inner.iter().find(|file| checkout.has_file(file));
        // What cannot be read is a remote base, or a fault for kustomize to report.
        for document in checkout.read(inner.unwrap_or(&place)).unwrap_or_default() {
            match inner {
                Some(file) => below.extend(deployed(checkout, file, &document, seen)),
                None => containers(&document, &mut below),
            }
        }
    }

    let mut pins = Vec::new();
    for entry in root.items_at(&["images"]) {
        let field = |key| entry.get(key).and_then(pin::text);
        let Some(name) = field("name") else { continue };
        let is_it = |pin: &mut Pin| pin.repository.as_deref() == Some(name);
        let inherited = below.extract_if(.., is_it).last().and_then(|pin| pin.tag);
        let repository = field("newName").unwrap_or(name);
        pins.extend(pin::image(repository).map(|image| Pin {
            has_digest: field("digest").is_some(),
            is_new: entry.get("newTag").is_none() && field("digest").is_none(),
            ..entry_for(
                name,
                image.repository,
                field("newTag").or(inherited.as_deref()),
            )
        }));
    }
    for Pin {
        repository, tag, ..
    } in below
    {
        if !pins.iter().any(|pin| pin.repository == repository) {
            pins.extend(repository.map(|name| entry_for(&name, &name, tag.as_deref())));
        }
    }
    pins
}

fn entry_for(name: &str, repository: &str, tag: Option<&str>) -> Pin {
    let entry = pin::item_called("images", name);
    Pin {
        repository: Some(repository.to_owned()),
        tag: tag.map(str::to_owned),
        path: format!("{entry}.newTag"),
        form: Form::Tag {
            digest: Some(format!("{entry}.digest")),
        },
        has_digest: false,
        is_new: true,
    }
}

fn containers(node: &Node, pins: &mut Vec<Pin>) {
    let Data::Map(entries) = &node.data else {
        return;
    };
    for container in node.items_at(&["containers"]) {
        let image = container.get("image").and_then(Node::as_str);
        let image = image.and_then(pin::image);
        pins.extend(image.map(|it| entry_for(it.repository, it.repository, it.tag)));
    }
    (entries.iter()).for_each(|entry| containers(&entry.value, pins));
}

/// Where `path` leads from the folder of `file`, unless that is out of the repository.
fn beside(file: &str, path: &str) -> Option<String> {
    let mut parts: Vec<_> = file.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    })
}
