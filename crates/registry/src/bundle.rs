//! An artifact made ready to copy: every manifest in it, and the names of its blobs.
//!
//! A manifest keeps its exact bytes, and so its digest, unless an annotation changes it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::digest::Digest;
use crate::manifest::{Descriptor, Manifest};
use crate::{Error, Repository};

const MOST_MANIFESTS: usize = 1000;
const DEEPEST_INDEX: usize = 8;

const OCI_INDEX: &str = "application/vnd.oci.image.index.v1+json";
const OCI_MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

/// On BuildKit's entry for an attestation: the digest of the image that it speaks of.
const ATTESTED: &str = "vnd.docker.reference.digest";

/// What to add to the annotations that an artifact has.
#[derive(Default)]
pub struct NewAnnotations {
    /// For the outermost index, if there is one.
    pub index: BTreeMap<String, String>,
    pub manifests: BTreeMap<String, String>,
}

pub struct Bundle {
    pub(crate) top: Document,
    /// Each comes before any index that names it.
    pub(crate) inner: Vec<Document>,
    pub(crate) blobs: Vec<Descriptor>,
}

pub(crate) struct Document {
    pub(crate) media_type: String,
    pub(crate) digest: Digest,
    pub(crate) bytes: Vec<u8>,
}

impl Bundle {
    /// The digest that the copy will have.
    pub fn digest(&self) -> String {
        self.top.digest.to_string()
    }
}

impl Repository {
    /// Reads the manifests of the artifact `digest`, and none of its blobs.
    pub fn bundle(&self, digest: &str, annotations: &NewAnnotations) -> Result<Bundle, Error> {
        let mut gatherer = Gatherer {
            repository: self,
            annotations,
            inner: Vec::new(),
            blobs: BTreeMap::new(),
        };
        Ok(Bundle {
            top: gatherer.gather(&self.parse_digest(digest)?, 0)?,
            inner: gatherer.inner,
            blobs: gatherer.blobs.into_values().collect(),
        })
    }
}

struct Gatherer<'a> {
    repository: &'a Repository,
    annotations: &'a NewAnnotations,
    inner: Vec<Document>,
    blobs: BTreeMap<Digest, Descriptor>,
}

impl Gatherer<'_> {
    fn gather(&mut self, digest: &Digest, depth: usize) -> Result<Document, Error> {
        let repository = self.repository;
        if depth > DEEPEST_INDEX || self.inner.len() >= MOST_MANIFESTS {
            let problem = "it is past the limit of 1,000 manifests, nested 8 deep";
            return Err(repository.unsuitable(digest, problem));
        }
        let bytes = repository.manifest_bytes(digest)?;
        let bytes = bytes.ok_or_else(|| repository.lacks(digest))?;
        let malformed = |error| repository.unsuitable(digest, format!("it is malformed: {error}"));
        let original: serde_json::Map<_, _> = serde_json::from_slice(&bytes).map_err(malformed)?;
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(malformed)?;

        let is_index = original.get("manifests").is_some_and(Value::is_array);
        let mut json = Value::Object(original.clone());
        if !is_index {
            annotate(&mut json, &self.annotations.manifests);
        } else if depth == 0 {
            annotate(&mut json, &self.annotations.index);
        }
        if let Some(entries) = json.get_mut("manifests").and_then(Value::as_array_mut) {
            self.gather_entries(entries, &manifest.manifests, depth)?;
        }
        let blobs = manifest.config.into_iter().chain(manifest.layers);
        self.blobs.extend(
            blobs
                .filter(Descriptor::is_distributable)
                .map(|blob| (blob.digest.clone(), blob)),
        );

        let implied = if is_index { OCI_INDEX } else { OCI_MANIFEST };
        let media_type = json["mediaType"].as_str().unwrap_or(implied).to_owned();
        let (digest, bytes) = if json.as_object() == Some(&original) {
            (digest.clone(), bytes)
        } else {
            let bytes = json.to_string().into_bytes();
            (Digest::of(&bytes), bytes)
        };
        Ok(Document {
            media_type,
            digest,
            bytes,
        })
    }

    /// Points each of an index's `entries` at what its manifest has become.
    fn gather_entries(
        &mut self,
        entries: &mut [Value],
        descriptors: &[Descriptor],
        depth: usize,
    ) -> Result<(), Error> {
        let mut renamed = BTreeMap::new();
        let maps = entries.iter_mut().map(Value::as_object_mut);
        for (entry, descriptor) in maps.zip(descriptors) {
            let document = self.gather(&descriptor.digest, depth + 1)?;
            if let Some(entry) = entry.filter(|_| document.digest != descriptor.digest) {
                let digest = document.digest.to_string();
                entry.insert("digest".to_owned(), json!(digest));
                entry.insert("size".to_owned(), json!(document.bytes.len()));
                // An inline copy of the old manifest.
                entry.shift_remove("data");
                renamed.insert(descriptor.digest.to_string(), digest);
            }
            self.inner.push(document);
        }
        for entry in entries {
            if let Some(attested) = entry.pointer_mut(&format!("/annotations/{ATTESTED}"))
                && let Some(digest) = attested.as_str().and_then(|old| renamed.get(old))
            {
                *attested = json!(digest);
            }
        }
        Ok(())
    }
}

/// For a map whose `annotations`, if any, are a map too.
fn annotate(manifest: &mut Value, annotations: &BTreeMap<String, String>) {
    for (key, value) in annotations {
        manifest["annotations"][key] = json!(value);
    }
}
