//! A chart in an OCI registry. A tag cannot hold `+`, so Helm writes `_` for it.

use towpath_net::Auth;

use super::closest;
use crate::name::is_tag;
use crate::registries::Content;
use crate::repository::{DOWNLOAD_LIMIT, DOWNLOAD_TIMEOUT};
use crate::{Error, Registries, Repository};

/// The second is what Helm wrote before 3.7.
const ARCHIVE_TYPES: [&str; 2] = [
    "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
    "application/tar+gzip",
];

pub(super) struct OciChart(Repository);

impl OciChart {
    pub(super) fn open(
        registries: &Registries,
        repo_url: &str,
        name: Option<&str>,
        auth: Auth,
        insecure: bool,
    ) -> Result<Self, Error> {
        let url = format!("{}/{}", repo_url.trim_end_matches('/'), name.unwrap_or(""));
        let repository = registries.open(Content::Charts, &url, auth, insecure);
        repository.map(Self)
    }

    pub(super) fn versions(&self) -> Result<Vec<String>, Error> {
        let tags = self.0.tags()?;
        Ok(tags.iter().map(|tag| tag.replace('_', "+")).collect())
    }

    pub(super) fn download(&self, version: &str) -> Result<Vec<u8>, Error> {
        // The exact tag first, since a credential may be allowed to pull and not to list.
        if let Some(archive) = self.archive(version)? {
            return Ok(archive);
        }
        let versions = self.versions()?;
        let archive = match closest(versions.iter().map(String::as_str), version) {
            Some(published) => self.archive(published)?,
            None => None,
        };
        archive.ok_or_else(|| Error::UnknownVersion {
            chart: self.0.session.name.to_string(),
            version: version.to_owned(),
        })
    }

    fn archive(&self, version: &str) -> Result<Option<Vec<u8>>, Error> {
        let tag = version.replace('+', "_");
        if !is_tag(&tag) {
            return Ok(None);
        }
        let Some(digest) = self.0.resolve(&tag, false)? else {
            return Ok(None);
        };
        let Some(manifest) = self.0.manifest(&digest)? else {
            return Ok(None);
        };
        let mut layers = manifest.layers.iter();
        match layers.find(|layer| ARCHIVE_TYPES.contains(&layer.media_type.as_str())) {
            Some(layer) => self.0.blob(&layer.digest, DOWNLOAD_LIMIT, DOWNLOAD_TIMEOUT),
            None => {
                let problem = format!("the tag {tag} is not a Helm chart");
                Err(Error::bad_reply(&self.0.session.name, &problem))
            }
        }
    }
}
