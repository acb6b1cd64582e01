//! The object database.
//!
//! No object is deleted while the mirror is open, and a commit never arrives before its tree and
//! files. A lookup that misses looks at the disk again, so it sees what other processes have
//! fetched.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use gix_object::{Find, FindHeader, Kind, TagRef, Write};
use gix_odb::store::RefreshMode;
use gix_odb::{HandleArc, Store};
use gix_pack::cache::lru::StaticLinkedList;
use parking_lot::Mutex;

use crate::id::HASH;
use crate::memo::Memo;
use crate::{Error, Mirror, ObjectId};

const DELTA_CACHE_BYTES: usize = 8 << 20;

pub(crate) struct Objects {
    path: PathBuf,
    handle: Mutex<HandleArc>,
    memo: Arc<Memo>,
}

impl Objects {
    pub(crate) fn open(path: PathBuf, memo: Arc<Memo>) -> Result<Self, Error> {
        let options = gix_odb::store::init::Options {
            current_dir: Some(path.clone()),
            ..Default::default()
        };
        let store = Store::at_opts(path.clone(), HASH, &mut std::iter::empty(), options);
        let handle = Arc::new(store.map_err(Error::io(&path))?)
            .to_cache_arc()
            .with_pack_cache(delta_cache);
        let handle = Mutex::new(handle);
        Ok(Self { path, handle, memo })
    }

    /// `None` when the object is not here.
    pub(crate) fn kind(&self, id: ObjectId) -> Result<Option<Kind>, Error> {
        if let Some((kind, _)) = self.memo.get(id) {
            return Ok(Some(kind));
        }
        let header = self.handle.lock().try_header(&id.0);
        Ok(header
            .map_err(|error| self.damaged(id, error))?
            .map(|header| header.kind))
    }

    pub(crate) fn has(&self, id: ObjectId) -> Result<bool, Error> {
        Ok(self.kind(id)?.is_some())
    }

    /// `None` when the object is not here, or is of another kind.
    pub(crate) fn read(&self, kind: Kind, id: ObjectId) -> Result<Option<Vec<u8>>, Error> {
        if let Some((known, data)) = self.memo.get(id) {
            return Ok((known == kind).then(|| data.to_vec()));
        }
        let mut handle = self.handle.lock();
        // The cache of deltas goes by a pack's number, which after a repack is given to another
        // pack. It then yields some other object, or fails.
        let found = self.read_checked(&handle, id).or_else(|_| {
            handle.set_pack_cache(delta_cache);
            self.read_checked(&handle, id)
        })?;
        (found.iter()).for_each(|(kind, data)| self.memo.keep(id, *kind, data));
        Ok(found.filter(|it| it.0 == kind).map(|it| it.1))
    }

    fn read_checked(
        &self,
        handle: &HandleArc,
        id: ObjectId,
    ) -> Result<Option<(Kind, Vec<u8>)>, Error> {
        let mut buffer = Vec::new();
        let found = handle.try_find(&id.0, &mut buffer);
        let Some(object) = found.map_err(|error| self.damaged(id, error))? else {
            return Ok(None);
        };
        match gix_object::compute_hash(HASH, object.kind, object.data) {
            Ok(actual) if actual == id.0 => Ok(Some((object.kind, object.data.to_vec()))),
            _ => Err(self.damaged(id, "its content is not what its id says")),
        }
    }

    pub(crate) fn write(&self, kind: Kind, data: &[u8]) -> Result<ObjectId, Error> {
        let id = gix_object::compute_hash(HASH, kind, data).map_err(|error| self.failed(error))?;
        if !self.is_known_on_disk(id) {
            let write = || self.handle.lock().write_buf_with_known_id(kind, data, id);
            // A repack may remove the object's folder between its creation and its use.
            write()
                .or_else(|_| write())
                .map_err(|error| self.failed(error))?;
        }
        self.memo.keep(ObjectId(id), kind, data);
        Ok(ObjectId(id))
    }

    /// It does not look for new packs, since most objects are new and a second copy does no harm. One
    /// that cannot be read, as after a power cut, does not count.
    fn is_known_on_disk(&self, id: gix_hash::ObjectId) -> bool {
        let mut handle = self.handle.lock();
        let usual = std::mem::replace(&mut handle.refresh, RefreshMode::Never);
        let header = handle.try_header(&id);
        handle.refresh = usual;
        matches!(header, Ok(Some(_)))
    }

    /// The commit that `id` is or, through annotated tags, points at.
    pub(crate) fn peel(&self, mut id: ObjectId) -> Result<Option<ObjectId>, Error> {
        while self.kind(id)? == Some(Kind::Tag) {
            let data = self.read(Kind::Tag, id)?.unwrap_or_default();
            let tag = TagRef::from_bytes(&data, HASH).map_err(|error| self.damaged(id, error))?;
            id = ObjectId(tag.target());
        }
        Ok((self.kind(id)? == Some(Kind::Commit)).then_some(id))
    }

    pub(crate) fn commits_with(&self, prefix: gix_hash::Prefix) -> Result<Vec<ObjectId>, Error> {
        let mut candidates = HashSet::new();
        let searched = self
            .handle
            .lock()
            .lookup_prefix(prefix, Some(&mut candidates));
        searched.map_err(|error| self.failed(error))?;
        let mut commits = Vec::new();
        for id in candidates.into_iter().map(ObjectId) {
            if self.kind(id)? == Some(Kind::Commit) {
                commits.push(id);
            }
        }
        Ok(commits)
    }

    pub(crate) fn damaged(&self, id: ObjectId, error: impl Display) -> Error {
        self.failed(format_args!("object {id}: {error:#}"))
    }

    fn failed(&self, error: impl Display) -> Error {
        Error::Objects {
            path: self.path.parent().unwrap_or(&self.path).to_owned(),
            reason: format!("{error:#}"),
        }
    }
}

fn delta_cache() -> Box<gix_odb::cache::PackCache> {
    Box::new(StaticLinkedList::<64>::new(DELTA_CACHE_BYTES))
}

impl Mirror {
    pub fn read_blob(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        let data = self.objects().read(Kind::Blob, id)?;
        data.ok_or_else(|| self.missing("file", id))
    }

    pub fn write_blob(&self, content: &[u8]) -> Result<ObjectId, Error> {
        self.objects().write(Kind::Blob, content)
    }

    pub(crate) fn missing(&self, kind: &'static str, id: ObjectId) -> Error {
        let url = self.url().to_owned();
        Error::Missing { url, kind, id }
    }
}
