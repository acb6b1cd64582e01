//! Tiny but valid container images, pushed in a few milliseconds each.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::Registry;
use crate::registry::digest;

#[derive(Clone, Copy)]
struct MediaTypes {
    index: &'static str,
    manifest: &'static str,
    config: &'static str,
    layer: &'static str,
}

const OCI: MediaTypes = MediaTypes {
    index: "application/vnd.oci.image.index.v1+json",
    manifest: "application/vnd.oci.image.manifest.v1+json",
    config: "application/vnd.oci.image.config.v1+json",
    layer: "application/vnd.oci.image.layer.v1.tar",
};

const DOCKER: MediaTypes = MediaTypes {
    index: "application/vnd.docker.distribution.manifest.list.v2+json",
    manifest: "application/vnd.docker.distribution.manifest.v2+json",
    config: "application/vnd.docker.container.image.v1+json",
    layer: "application/vnd.docker.image.rootfs.diff.tar",
};

pub(crate) const MANIFEST_TYPES: [&str; 4] =
    [OCI.index, OCI.manifest, DOCKER.index, DOCKER.manifest];

const EMPTY_TAR: [u8; 1024] = [0; 1024];

/// What to push. Images with different tags have different digests.
#[derive(Clone)]
pub struct Image {
    tag: String,
    created: Option<String>,
    platforms: Vec<String>,
    annotations: BTreeMap<String, String>,
    labels: BTreeMap<String, String>,
    types: MediaTypes,
}

impl Image {
    /// A single `linux/amd64` OCI image with no build time.
    pub fn new(tag: &str) -> Self {
        Self {
            tag: tag.to_owned(),
            created: None,
            platforms: Vec::new(),
            annotations: BTreeMap::new(),
            labels: BTreeMap::new(),
            types: OCI,
        }
    }

    /// The RFC 3339 time in its config.
    pub fn created(mut self, time: &str) -> Self {
        self.created = Some(time.to_owned());
        self
    }

    /// Makes it an index of these (`linux/arm64/v8`), with an attestation as BuildKit adds one.
    pub fn platforms(mut self, platforms: &[&str]) -> Self {
        self.platforms = platforms.iter().map(ToString::to_string).collect();
        self
    }

    /// Goes on the manifest or index that the tag names.
    pub fn annotation(mut self, key: &str, value: &str) -> Self {
        self.annotations.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn label(mut self, key: &str, value: &str) -> Self {
        self.labels.insert(key.to_owned(), value.to_owned());
        self
    }

    /// Uses Docker's media types instead of OCI's.
    pub fn docker(mut self) -> Self {
        self.types = DOCKER;
        self
    }
}

impl Registry {
    /// Returns the digest that the tag now names.
    pub fn push(&self, repository: &str, image: &Image) -> String {
        let mut top = if image.platforms.is_empty() {
            self.manifest(repository, image, "linux/amd64")
        } else {
            self.index(repository, image)
        };
        if !image.annotations.is_empty() {
            top["annotations"] = json!(image.annotations);
        }
        let descriptor = self.push_manifest(repository, Some(&image.tag), &top);
        descriptor["digest"].as_str().unwrap().to_owned()
    }

    /// Pushes a signature and an attestation of `digest` in cosign's layout, and returns their tags.
    pub fn sign(&self, repository: &str, digest: &str) -> [String; 2] {
        [
            ("sig", "application/vnd.dev.cosign.simplesigning.v1+json"),
            ("att", "application/vnd.dsse.envelope.v1+json"),
        ]
        .map(|(suffix, layer_type)| {
            let tag = format!("{}.{suffix}", digest.replace(':', "-"));
            let manifest = self.attachment(repository, "/", layer_type);
            self.push_manifest(repository, Some(&tag), &manifest);
            tag
        })
    }

    fn index(&self, repository: &str, image: &Image) -> Value {
        let entry = |name: &str, manifest: Value| {
            let mut descriptor = self.push_manifest(repository, None, &manifest);
            descriptor["platform"] = platform(name);
            descriptor
        };
        let platforms = image.platforms.iter();
        let mut manifests: Vec<_> = platforms
            .map(|name| entry(name, self.manifest(repository, image, name)))
            .collect();
        let unknown = "unknown/unknown";
        let attestation = self.attachment(repository, unknown, "application/vnd.in-toto+json");
        let mut attestation = entry(unknown, attestation);
        attestation["annotations"] = json!({"vnd.docker.reference.digest": manifests[0]["digest"]});
        manifests.push(attestation);
        json!({"schemaVersion": 2, "mediaType": image.types.index, "manifests": manifests})
    }

    fn manifest(&self, repository: &str, image: &Image, platform_name: &str) -> Value {
        let mut config = platform(platform_name);
        config["config"] = json!({"Labels": image.labels, "Env": [format!("TAG={}", image.tag)]});
        if let Some(created) = &image.created {
            config["created"] = json!(created);
        }
        self.one_layer(repository, image.types, config, &EMPTY_TAR)
    }

    /// Has an image's config type, but no file system.
    fn attachment(&self, repository: &str, platform_name: &str, layer: &'static str) -> Value {
        let types = MediaTypes { layer, ..OCI };
        self.one_layer(repository, types, platform(platform_name), b"{}")
    }

    fn one_layer(
        &self,
        repository: &str,
        types: MediaTypes,
        mut config: Value,
        layer: &[u8],
    ) -> Value {
        config["rootfs"] = json!({"type": "layers", "diff_ids": [digest(layer)]});
        json!({
            "schemaVersion": 2,
            "mediaType": types.manifest,
            "config": self.push_blob(repository, types.config, config.to_string().as_bytes()),
            "layers": [self.push_blob(repository, types.layer, layer)],
        })
    }
}

fn platform(name: &str) -> Value {
    let keys = ["os", "architecture", "variant"];
    keys.into_iter().zip(name.split('/')).collect()
}
