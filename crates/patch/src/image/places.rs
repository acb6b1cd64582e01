//! Where Kubernetes and kustomize keep images.

use towpath_edit::{Data, Node, Path};

/// Looked for in every kind, since custom workloads follow the built-in ones.
const POD_TEMPLATES: [&[&str]; 2] = [
    &["spec", "template", "spec"],
    &["spec", "jobTemplate", "spec", "template", "spec"],
];
const CONTAINERS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];
const OVERRIDE_KEYS: [&str; 5] = ["name", "newName", "newTag", "tagSuffix", "digest"];

pub(super) struct Resource<'a> {
    pub(super) node: &'a Node,
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    pub(super) kind: &'a str,
}

/// The document itself, and then the items of each `List` in it.
pub(super) fn resources(root: &Node) -> Vec<Resource<'_>> {
    let mut resources = vec![Resource::new(root, "")];
    let mut next = 0;
    while let Some(&Resource { node, kind, .. }) = resources.get(next) {
        if let Some(item_kind) = kind.strip_suffix("List") {
            let items = node.items_at(&["items"]).iter();
            resources.extend(items.map(|item| Resource::new(item, item_kind)));
        }
        next += 1;
    }
    resources
}

impl<'a> Resource<'a> {
    fn new(node: &'a Node, implied_kind: &'a str) -> Self {
        let api_version = node.string_at("apiVersion").unwrap_or_default();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self {
            node,
            group,
            version,
            kind: node.string_at("kind").unwrap_or(implied_kind),
        }
    }

    /// The images of containers and of image volumes.
    pub(super) fn pod_images(&self) -> impl Iterator<Item = &'a Node> {
        let specs: &[&[&str]] = match self.kind {
            "Pod" => &[&["spec"]],
            "PodTemplate" => &[&["template", "spec"]],
            _ => &POD_TEMPLATES,
        };
        let node = self.node;
        let specs = specs.iter().filter_map(move |keys| node.descend(keys));
        specs.flat_map(|spec| {
            let containers = CONTAINERS.iter().flat_map(|key| spec.items_at(&[key]));
            let volumes = spec.items_at(&["volumes"]).iter();
            (containers.filter_map(|container| container.get("image")))
                .chain(volumes.filter_map(|volume| volume.descend(&["image", "reference"])))
        })
    }

    /// The entries of `images`, if this is a kustomization, or Flux's resource of that name.
    pub(super) fn kustomize_images(&self) -> &'a [Node] {
        let images = self.node.items_at(&["images"]);
        match (self.group, self.kind) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => {
                self.node.items_at(&["spec", "images"])
            }
            ("kustomize.config.k8s.io", _) | ("", "Kustomization" | "Component") => images,
            // A kustomization may leave out its kind, but a values file can have `images` too.
            ("", "") if images.iter().all(is_override) => images,
            _ => &[],
        }
    }
}

fn is_override(entry: &Node) -> bool {
    matches!(&entry.data, Data::Map(fields)
        if fields.len() > 1 && fields.iter().all(|field| OVERRIDE_KEYS.contains(&&*field.key)))
}

/// Is given a value and a way to get its path, which is built only on demand.
type Visitor<'v> = dyn FnMut(&Node, &dyn Fn() -> Path) + 'v;

/// Visits every value in the order of the text, and so each anchor before its aliases.
pub(super) fn walk(root: &Node, visit: &mut Visitor<'_>) {
    walk_from(root, &Path::root, visit);
}

fn walk_from(node: &Node, path: &dyn Fn() -> Path, visit: &mut Visitor<'_>) {
    visit(node, path);
    match &node.data {
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                walk_from(item, &|| path().index(index), visit);
            }
        }
        Data::Map(entries) => {
            for entry in entries.iter() {
                walk_from(&entry.value, &|| path().key(&entry.key), visit);
            }
        }
        _ => {}
    }
}
