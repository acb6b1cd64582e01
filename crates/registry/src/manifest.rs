//! The parts of manifests, indexes and configs that are read. OCI's and Docker's have one shape.
//!
//! Published images bend the specification (`null` for a map, no `mediaType`), so little is required.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::Platform;
use crate::digest::Digest;

pub(crate) const ACCEPT: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.docker.distribution.manifest.v2+json";

const IMAGE_CONFIG_TYPES: [&str; 2] = [
    "application/vnd.oci.image.config.v1+json",
    "application/vnd.docker.container.image.v1+json",
];

pub(crate) type Annotations = BTreeMap<String, String>;

/// An index has `manifests`; anything else has `config` and `layers`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    artifact_type: Option<String>,
    pub(crate) config: Option<Descriptor>,
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) layers: Vec<Descriptor>,
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) manifests: Vec<Descriptor>,
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) annotations: Annotations,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Descriptor {
    #[serde(default)]
    pub(crate) media_type: String,
    pub(crate) digest: Digest,
    #[serde(default)]
    pub(crate) size: u64,
    pub(crate) platform: Option<Platform>,
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) annotations: Annotations,
}

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) created: Option<String>,
    #[serde(flatten)]
    pub(crate) platform: Platform,
    #[serde(default, deserialize_with = "nullable", rename = "config")]
    pub(crate) container: Container,
}

#[derive(Default, Deserialize)]
pub(crate) struct Container {
    #[serde(default, deserialize_with = "nullable", rename = "Labels")]
    pub(crate) labels: Annotations,
}

impl Descriptor {
    /// False for a layer that is fetched from its own URLs, as old Windows base layers are.
    pub(crate) fn is_distributable(&self) -> bool {
        !self.media_type.contains(".foreign.") && !self.media_type.contains(".nondistributable.")
    }
}

impl Manifest {
    /// The config's digest, if this is a container image and no other artifact.
    pub(crate) fn image_config(&self) -> Option<&Digest> {
        let config = self.config.as_ref()?;
        let mut types = [&config.media_type].into_iter().chain(&self.artifact_type);
        let has_image_type = types.all(|it| IMAGE_CONFIG_TYPES.contains(&it.as_str()));
        // Cosign gives signatures an image's config type; only their layers tell them apart.
        let is_files = |layer: &Descriptor| layer.media_type.contains("tar");
        let has_files = self.layers.is_empty() || self.layers.iter().any(is_files);
        (has_image_type && has_files).then_some(&config.digest)
    }
}

fn nullable<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
