//! Writes to a repository.
//!
//! Everything is uploaded under its digest, where no one looks for it, so the tag is the only write
//! that shows. Any part can be repeated, and what is there already is not sent again.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use towpath_net::{Reply, Request, Url, is_loopback};

use crate::bundle::{Bundle, Document};
use crate::manifest::Descriptor;
use crate::repository::within;
use crate::session::Session;
use crate::{Error, Repository};

const BLOB_TIMEOUT: Duration = Duration::from_secs(3600);

/// Copies from one repository to another, or to another tag of the same.
pub struct Pusher<'a> {
    source: &'a Repository,
    session: Session,
    /// The registry can link to the source's blobs, so that they need not travel.
    can_mount: bool,
    deadline: Option<Instant>,
}

impl Repository {
    pub fn pusher<'a>(&self, source: &'a Self, deadline: Option<Instant>) -> Pusher<'a> {
        let can_mount = self.session.has_same_login(&source.session);
        Pusher {
            source,
            session: self
                .session
                .for_pushing(can_mount.then_some(&source.session.name)),
            can_mount,
            deadline,
        }
    }
}

impl Pusher<'_> {
    /// Uploads all that the bundle's outermost manifest names.
    pub fn upload(&self, bundle: &Bundle) -> Result<(), Error> {
        if self.session.name != self.source.session.name {
            bundle
                .blobs
                .iter()
                .try_for_each(|blob| self.copy_blob(blob))?;
        }
        let mut inner = bundle.inner.iter();
        inner.try_for_each(|document| self.put_manifest(&document.digest.to_string(), document))
    }

    /// For a bundle that has been uploaded.
    pub fn tag(&self, bundle: &Bundle, tag: &str) -> Result<(), Error> {
        self.put_manifest(tag, &bundle.top)
    }

    fn put_manifest(&self, reference: &str, document: &Document) -> Result<(), Error> {
        let path = self.session.path(&format!("manifests/{reference}"));
        let put = |url| Request::put(url, &document.media_type, document.bytes.clone());
        self.session.send(&path, put)?.success()?;
        Ok(())
    }

    fn copy_blob(&self, blob: &Descriptor) -> Result<(), Error> {
        let path = self.session.path(&format!("blobs/{}", blob.digest));
        if self.session.send(&path, Request::head)?.is_success() {
            return Ok(());
        }
        let started = self.start_upload(blob)?;
        if started.status == 201 {
            return Ok(());
        }
        let mut url = self.upload_url(&started)?;
        url.query_pairs_mut()
            .append_pair("digest", &blob.digest.to_string());

        let file = self.fetch(blob)?;
        let put = |url| Request::put_file(url, file.path()).timeout(self.timeout());
        self.session.send_to(&url, put)?.success()?;
        Ok(())
    }

    /// The answer is 201 if the blob could be mounted instead.
    fn start_upload(&self, blob: &Descriptor) -> Result<Reply, Error> {
        let start = |query: &str| -> Result<_, Error> {
            let path = self.session.path(&format!("blobs/uploads/{query}"));
            let post = |url| Request::post(url, "application/octet-stream", []).repeatable();
            Ok(self.session.send(&path, post)?.success()?)
        };
        if !self.can_mount {
            return start("");
        }
        // A registry that will not mount should start an upload, but some refuse.
        let from = &self.source.session.name.path;
        start(&format!("?mount={}&from={from}", blob.digest)).or_else(|_| start(""))
    }

    fn upload_url(&self, started: &Reply) -> Result<Url, Error> {
        let is_local = |url: &Url| is_loopback(url) && is_loopback(&started.url);
        let url = started
            .header("location")
            .and_then(|to| started.url.join(to).ok());
        url.filter(|url| url.scheme() == "https" || is_local(url))
            .ok_or_else(|| {
                Error::bad_reply(&self.session.name, "it gave no HTTPS URL to upload to")
            })
    }

    /// By way of the disk, since a layer may be larger than the memory.
    fn fetch(&self, blob: &Descriptor) -> Result<NamedTempFile, Error> {
        let (source, digest) = (self.source, &blob.digest);
        let no_room = |error: io::Error| Error::Scratch(error.to_string());
        let file = NamedTempFile::with_prefix("towpath-").map_err(no_room)?;
        let path = source.session.path(&format!("blobs/{digest}"));
        let reply = source.session.send(&path, |url| {
            let request = Request::get(url).save_to(file.path());
            request.limit(blob.size).timeout(self.timeout())
        })?;
        source.found(reply)?.ok_or_else(|| source.lacks(digest))?;
        let is_whole = File::open(&file).and_then(|content| digest.matches_all_of(content));
        if !is_whole.map_err(no_room)? {
            return Err(source.mismatch(digest));
        }
        Ok(file)
    }

    fn timeout(&self) -> Duration {
        within(BLOB_TIMEOUT, self.deadline)
    }
}
