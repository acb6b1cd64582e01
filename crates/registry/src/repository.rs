//! Manifests and blobs of one repository.
//!
//! Nothing is returned or cached unless it matches its digest. `None` means that the registry does
//! not have it, which any clean-up job can bring about between two requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;
use towpath_net::{Reply, Request};

use crate::Error;
use crate::cache::Cache;
use crate::digest::Digest;
use crate::manifest::{ACCEPT, Config, Manifest};
use crate::name::is_tag;
use crate::session::Session;

pub(crate) const DOWNLOAD_LIMIT: u64 = 256 << 20;
pub(crate) const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(300);

/// `timeout`, or less if `deadline` comes sooner.
pub(crate) fn within(timeout: Duration, deadline: Option<Instant>) -> Duration {
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    left.map_or(timeout, |left| left.min(timeout))
}

pub struct Repository {
    pub(crate) session: Arc<Session>,
    pub(crate) cache: Cache,
}

impl Repository {
    /// The digest that a tag or digest names now, or with `trust_cache`, named last time.
    pub(crate) fn resolve(
        &self,
        reference: &str,
        trust_cache: bool,
    ) -> Result<Option<Digest>, Error> {
        let pinned = Digest::parse(reference);
        if pinned.is_none() && !is_tag(reference) {
            let reason = "a tag is up to 128 letters, digits, `_`, `.` and `-`, \
                          and a digest is `sha256:` and 64 hexadecimal digits";
            return Err(Error::invalid("tag or digest", reference, reason));
        }
        if trust_cache && let Some(digest) = self.cache.target(reference) {
            return Ok(Some(digest));
        }
        let digest = self.ask_for_digest(reference, pinned)?;
        match &digest {
            Some(digest) => self.cache.put_target(reference, digest),
            None => self.cache.remove_target(reference),
        }
        Ok(digest)
    }

    pub(crate) fn manifest(&self, digest: &Digest) -> Result<Option<Manifest>, Error> {
        self.document("manifests", ACCEPT, digest)
    }

    pub(crate) fn manifest_bytes(&self, digest: &Digest) -> Result<Option<Vec<u8>>, Error> {
        self.content("manifests", ACCEPT, digest)
    }

    pub(crate) fn config(&self, digest: &Digest) -> Result<Option<Config>, Error> {
        self.document("blobs", "*/*", digest)
    }

    /// Is not cached.
    pub(crate) fn blob(
        &self,
        digest: &Digest,
        limit: u64,
        timeout: Duration,
    ) -> Result<Option<Vec<u8>>, Error> {
        let path = self.session.path(&format!("blobs/{digest}"));
        let get = |url| Request::get(url).limit(limit).timeout(timeout);
        let reply = self.found(self.session.send(&path, get)?)?;
        reply.map(|it| self.verified(digest, it.body)).transpose()
    }

    fn ask_for_digest(
        &self,
        reference: &str,
        pinned: Option<Digest>,
    ) -> Result<Option<Digest>, Error> {
        let path = self.session.path(&format!("manifests/{reference}"));
        let claimed = |reply: &Reply| {
            let header = reply.header("docker-content-digest");
            pinned.clone().or_else(|| Digest::parse(header?))
        };
        // A HEAD does not count as a pull against Docker Hub's limit.
        let head = |url| Request::head(url).header("accept", ACCEPT);
        let reply = self.session.send(&path, head)?;
        // Only a GET says what exactly is missing, and not every registry takes a HEAD.
        if !matches!(reply.status, 400 | 404 | 405 | 501) {
            let reply = reply.success()?;
            if is_schema_one(&reply) {
                return Ok(None);
            }
            if let Some(digest) = claimed(&reply) {
                return Ok(Some(digest));
            }
        }
        let Some(reply) = self
            .get(&path, ACCEPT)?
            .filter(|reply| !is_schema_one(reply))
        else {
            return Ok(None);
        };
        let digest = claimed(&reply).unwrap_or_else(|| Digest::of(&reply.body));
        let content = self.verified(&digest, reply.body)?;
        self.cache.put_content(&digest, &content);
        Ok(Some(digest))
    }

    fn document<T: DeserializeOwned>(
        &self,
        kind: &str,
        accept: &str,
        digest: &Digest,
    ) -> Result<Option<T>, Error> {
        let Some(content) = self.content(kind, accept, digest)? else {
            return Ok(None);
        };
        serde_json::from_slice(&content).map(Some).map_err(|error| {
            let problem = format!("{kind}/{digest} is malformed: {error}");
            Error::bad_reply(&self.session.name, &problem)
        })
    }

    fn content(&self, kind: &str, accept: &str, digest: &Digest) -> Result<Option<Vec<u8>>, Error> {
        if let Some(content) = self.cache.content(digest) {
            return Ok(Some(content));
        }
        let path = self.session.path(&format!("{kind}/{digest}"));
        let Some(reply) = self.get(&path, accept)? else {
            return Ok(None);
        };
        let content = self.verified(digest, reply.body)?;
        self.cache.put_content(digest, &content);
        Ok(Some(content))
    }

    fn get(&self, path: &str, accept: &str) -> Result<Option<Reply>, Error> {
        let get = |url| Request::get(url).header("accept", accept);
        self.found(self.session.send(path, get)?)
    }

    pub(crate) fn found(&self, reply: Reply) -> Result<Option<Reply>, Error> {
        if reply.status != 404 {
            return Ok(Some(reply.success()?));
        }
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        if body["errors"][0]["code"] == "NAME_UNKNOWN" {
            return Err(Error::unknown_repository(&self.session.name, &reply));
        }
        Ok(None)
    }

    fn verified(&self, digest: &Digest, content: Vec<u8>) -> Result<Vec<u8>, Error> {
        if digest.matches(&content) {
            return Ok(content);
        }
        Err(self.mismatch(digest))
    }

    pub(crate) fn mismatch(&self, digest: &Digest) -> Error {
        Error::DigestMismatch {
            repository: self.session.name.to_string(),
            digest: digest.to_string(),
        }
    }
}

/// Docker's first format, which old tags still have. Current runtimes refuse it, and its digest
/// is not that of its bytes.
fn is_schema_one(reply: &Reply) -> bool {
    let media_type = reply.header("content-type").unwrap_or_default();
    media_type.starts_with("application/vnd.docker.distribution.manifest.v1+")
}
