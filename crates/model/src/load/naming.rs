//! What a resource is called, and which project it is in.

use super::checks;
use super::document::Document;
use super::kind::Kind;
use crate::Meta;
use crate::data::{Data, FieldPath};

/// Secrets, ConfigMaps and CustomSteps here serve every project.
pub(super) const SHARED_NAMESPACES: [&str; 2] =
    ["towpath-shared-resources", "kargo-shared-resources"];

/// What Kubernetes adds to an object, and so what a manifest exported from a cluster carries.
const CLUSTER_METADATA: [&str; 9] = [
    "creationTimestamp",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub(super) fn metadata(kind: Kind, document: &Document<'_>, project: &str) -> Option<Meta> {
    let mut data = match document.part("metadata") {
        Data::Null => Data::Map(Default::default()),
        data => data,
    };
    if let Some(map) = data.as_map_mut() {
        map.retain(|key, _| !CLUSTER_METADATA.contains(&key.as_str()));
        if kind == Kind::Freight {
            map.entry("name".to_owned())
                .or_insert(Data::String(String::new()));
        }
    }
    let mut metadata: Meta = document.decode(&data, &FieldPath::of("metadata"))?;
    let written = Some(metadata.namespace.as_str()).filter(|it| !it.is_empty());
    metadata.namespace = namespace(kind, &metadata.name, written.unwrap_or(project)).to_owned();
    (kind.is_core() || checks::names(kind, &metadata, document)).then_some(metadata)
}

/// Of the resource called `name` that is given for `project`.
pub(super) fn namespace<'a>(kind: Kind, name: &'a str, project: &'a str) -> &'a str {
    match kind {
        Kind::Project => name,
        Kind::ClusterConfig
        | Kind::ClusterAnalysisTemplate
        | Kind::ClusterMessageChannel
        | Kind::ClusterPromotionTask
        | Kind::ClusterPromotionTemplate => "",
        _ => project,
    }
}

/// For a kind of which there is only one, whatever it is called.
pub(super) fn sole_name(kind: Kind, namespace: &str) -> Option<&str> {
    match kind {
        Kind::ProjectConfig => Some(namespace),
        Kind::ClusterConfig => Some("cluster"),
        _ => None,
    }
}

/// Two resources with the same identity are one thing defined twice.
pub(super) fn identity(
    kind: Kind,
    metadata: &Meta,
    document: &Document<'_>,
) -> (Kind, String, String) {
    let name = match kind {
        Kind::Freight => match alias(metadata, &document.part("alias")) {
            Some(alias) => alias,
            None => document.place(&FieldPath::default()),
        },
        _ => (sole_name(kind, &metadata.namespace).unwrap_or(&metadata.name)).to_owned(),
    };
    (kind, metadata.namespace.clone(), name)
}

/// Freight is named by its content, so any other name given to it serves as its alias.
pub(super) fn alias(metadata: &Meta, written: &Data) -> Option<String> {
    let name = metadata.name.as_str();
    let is_fingerprint = name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    [
        written.text(),
        metadata.own_label("alias"),
        (!is_fingerprint).then_some(name),
    ]
    .into_iter()
    .flatten()
    .find(|alias| !alias.is_empty())
    .map(str::to_owned)
}
