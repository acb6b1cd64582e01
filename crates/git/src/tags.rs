//! Tags. They are read in two steps, so that a caller fetches only those whose names it wants.

use gix_object::Kind;
use jiff::Timestamp;
use towpath_net::Secret;

use crate::commit::{body, trailer};
use crate::fetch::Depth;
use crate::id::HASH;
use crate::listing::{Listing, Scope, tag_ref};
use crate::{Commit, Error, Mirror, ObjectId, Signature, gpg};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagRef {
    pub name: String,
    /// The tag object, if the tag is annotated; otherwise what it points at.
    pub id: ObjectId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub name: String,
    pub commit: Commit,
    /// The tagger's date, or else the committer's.
    pub created: Timestamp,
    pub tagger: Option<Signature>,
    /// Without its signature and final newline.
    pub annotation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewTag {
    pub name: String,
    pub commit: ObjectId,
    pub tagger: Signature,
    pub message: String,
}

impl Tag {
    /// As [`Commit::trailer`], in its annotation.
    pub fn trailer(&self, key: &str) -> Option<&str> {
        trailer(self.annotation.as_ref()?, key)
    }
}

impl Mirror {
    /// Writes an annotated tag, signed if there is an OpenPGP `key`. Only a push gives it its name.
    pub fn write_tag(&self, new: &NewTag, key: Option<&Secret>) -> Result<ObjectId, Error> {
        tag_ref(&new.name)?;
        if new.message.contains('\0') {
            return Err(Error::invalid("tag message", &new.message));
        }
        let commit = self.commit(new.commit)?.id;
        let mut text = format!("object {commit}\ntype commit\ntag {}\n", new.name);
        text += &new.tagger.header("tagger")?;
        text += &body(&new.message);
        if let Some(key) = key {
            text += &gpg::sign(key, &text, self.deadline)?;
        }
        self.objects().write(Kind::Tag, text.as_bytes())
    }

    /// The remote's tag of this name. Fetches nothing.
    pub fn tag(&self, name: &str) -> Result<Option<TagRef>, Error> {
        tag_ref(name)?;
        Ok(self.tags()?.into_iter().find(|tag| tag.name == name))
    }

    /// Every tag on the remote, by name. Fetches nothing.
    pub fn tags(&self) -> Result<Vec<TagRef>, Error> {
        let tags = self.list(Scope::Tags)?.tags.clone().into_iter();
        Ok(tags.map(|(name, id)| TagRef { name, id }).collect())
    }

    /// In the order given, without tags that name no commit or vanished before they were fetched.
    pub fn tag_details(&self, tags: &[TagRef]) -> Result<Vec<Tag>, Error> {
        let mut ids: Vec<_> = tags.iter().map(|tag| Some(tag.id)).collect();
        if !self
            .absent(&Vec::from_iter(tags.iter().map(|tag| tag.id)))?
            .is_empty()
        {
            let current = |listing: &Listing| {
                Vec::from_iter(tags.iter().map(|tag| listing.tags.get(&tag.name).copied()))
            };
            let pick = |listing: &Listing| current(listing).into_iter().flatten().collect();
            ids = current(&*self.list_and_fetch(Scope::Tags, Depth::WITH_PARENTS, pick)?);
        }
        let remaining = tags
            .iter()
            .zip(ids)
            .filter_map(|(tag, id)| Some((&tag.name, id?)));
        remaining
            .filter_map(|(name, id)| self.read_tag(name, id).transpose())
            .collect()
    }

    fn read_tag(&self, name: &str, id: ObjectId) -> Result<Option<Tag>, Error> {
        let Some(commit) = self.objects().peel(id)? else {
            return Ok(None);
        };
        let commit = self.commit(commit)?;
        let (mut tagger, mut annotation) = (None, None);
        if let Some(data) = self.objects().read(Kind::Tag, id)? {
            let tag = gix_object::TagRef::from_bytes(&data, HASH);
            let tag = tag.map_err(|error| self.objects().damaged(id, error))?;
            tagger = tag.tagger.map(|raw| Signature::parse(raw));
            annotation = Some(tag.message.to_string().trim_end().to_owned());
        }
        Ok(Some(Tag {
            name: name.to_owned(),
            created: tagger.as_ref().unwrap_or(&commit.committer).time,
            commit,
            tagger,
            annotation,
        }))
    }
}
