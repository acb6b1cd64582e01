//! Reading and writing commits. Text that is not UTF-8 is read with replacement characters.

use std::fmt;

use gix_actor::SignatureRef;
use gix_object::{CommitRef, Kind};
use jiff::Timestamp;
use towpath_net::Secret;

use crate::id::HASH;
use crate::objects::Objects;
use crate::{Error, Mirror, ObjectId, gpg};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    /// All of them, whether or not the mirror has fetched them.
    pub parents: Vec<ObjectId>,
    pub author: Signature,
    pub committer: Signature,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub email: String,
    /// Stored in whole seconds.
    pub time: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewCommit {
    pub tree: ObjectId,
    pub parent: Option<ObjectId>,
    pub author: Signature,
    pub committer: Signature,
    /// Gets a final newline if it has none.
    pub message: String,
}

impl Commit {
    /// The first line of the message.
    pub fn subject(&self) -> &str {
        self.message
            .trim_start()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end()
    }

    /// The value of the last `key: value` line in the final paragraph. Keys ignore letter case.
    pub fn trailer(&self, key: &str) -> Option<&str> {
        trailer(&self.message, key)
    }
}

impl Signature {
    /// Old repositories hold malformed signatures, which must not hide their commits.
    pub(crate) fn parse(raw: &[u8]) -> Self {
        let parsed = SignatureRef::from_bytes(raw).unwrap_or_default().trim();
        Self {
            name: parsed.name.to_string(),
            email: parsed.email.to_string(),
            time: Timestamp::from_second(parsed.seconds()).unwrap_or_default(),
        }
    }

    pub(crate) fn header(&self, role: &str) -> Result<String, Error> {
        const RESERVED: [char; 5] = ['<', '>', '\n', '\r', '\0'];
        if self.name.trim().is_empty() || self.name.contains(RESERVED) {
            return Err(Error::invalid(
                "name for an author or committer",
                &self.name,
            ));
        }
        if self.email.contains(RESERVED) {
            return Err(Error::invalid("email address", &self.email));
        }
        if self.time < Timestamp::UNIX_EPOCH {
            return Err(Error::invalid("time for a commit", self.time.to_string()));
        }
        Ok(format!("{role} {self} {} +0000\n", self.time.as_second()))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}

impl Objects {
    pub(crate) fn find_commit(&self, id: ObjectId) -> Result<Option<Commit>, Error> {
        let Some(data) = self.read(Kind::Commit, id)? else {
            return Ok(None);
        };
        let commit = CommitRef::from_bytes(&data, HASH).map_err(|error| self.damaged(id, error))?;
        Ok(Some(Commit {
            id,
            tree: ObjectId(commit.tree()),
            parents: commit.parents().map(ObjectId).collect(),
            author: Signature::parse(commit.author),
            committer: Signature::parse(commit.committer),
            message: commit.message.to_string(),
        }))
    }
}

impl Mirror {
    /// A commit that is already in the mirror.
    pub fn commit(&self, id: ObjectId) -> Result<Commit, Error> {
        self.find_commit(id)?
            .ok_or_else(|| self.missing("commit", id))
    }

    pub(crate) fn find_commit(&self, id: ObjectId) -> Result<Option<Commit>, Error> {
        self.objects().find_commit(id)
    }

    /// Equal input gives an equal id.
    pub fn write_commit(&self, new: &NewCommit) -> Result<ObjectId, Error> {
        let (headers, body) = self.commit_text(new)?;
        self.objects()
            .write(Kind::Commit, (headers + &body).as_bytes())
    }

    /// `key` is an OpenPGP private key. Needs the program `gpg`.
    pub fn write_signed_commit(&self, new: &NewCommit, key: &Secret) -> Result<ObjectId, Error> {
        let (headers, body) = self.commit_text(new)?;
        let signature = gpg::sign(key, &format!("{headers}{body}"), self.deadline)?;
        // A header goes on in lines that start with a space.
        let signature = signature.trim_end().replace('\n', "\n ");
        let text = format!("{headers}gpgsig {signature}\n{body}");
        self.objects().write(Kind::Commit, text.as_bytes())
    }

    /// The headers, and the rest.
    fn commit_text(&self, new: &NewCommit) -> Result<(String, String), Error> {
        if new.message.contains('\0') {
            return Err(Error::invalid("commit message", &new.message));
        }
        if new.tree == ObjectId::empty_tree() {
            self.write_tree(Vec::new())?;
        } else if self.objects().kind(new.tree)? != Some(Kind::Tree) {
            return Err(self.missing("tree", new.tree));
        }
        let mut text = format!("tree {}\n", new.tree);
        if let Some(parent) = new.parent {
            text += &format!("parent {}\n", self.commit(parent)?.id);
        }
        text += &new.author.header("author")?;
        text += &new.committer.header("committer")?;
        Ok((text, body(&new.message)))
    }
}

/// What follows the headers of a commit or a tag.
pub(crate) fn body(message: &str) -> String {
    format!("\n{}\n", message.strip_suffix('\n').unwrap_or(message))
}

pub(crate) fn trailer<'a>(message: &'a str, key: &str) -> Option<&'a str> {
    let mut found = None;
    for line in message.trim().lines().rev() {
        if line.trim().is_empty() {
            return found;
        }
        let pair = line
            .split_once(':')
            .filter(|(name, _)| name.eq_ignore_ascii_case(key));
        found = found.or(pair.map(|(_, value)| value.trim()));
    }
    // A message of one paragraph is all subject.
    None
}
