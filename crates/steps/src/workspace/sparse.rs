//! Sparse checkouts, in git's cone mode: the named folders, and the files directly in each folder
//! on the way to them. They save nothing here, but decide what steps see and what they can delete.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path};
use std::sync::Arc;

use super::place::DEEPEST;
use super::{Dir, Error, Node, Place};

/// What is checked out of one folder.
#[derive(Clone, Default)]
pub(crate) enum Cone {
    #[default]
    Everything,
    /// Its files, and of its folders only these.
    Only(BTreeMap<OsString, Cone>),
}

impl Cone {
    pub(crate) fn of(folders: &[String]) -> Result<Self, Error> {
        if folders.is_empty() {
            return Ok(Self::Everything);
        }
        let mut cone = Self::Only(BTreeMap::new());
        for folder in folders {
            let names = Path::new(folder)
                .components()
                .filter_map(|part| match part {
                    Component::CurDir => None,
                    Component::Normal(name) => Some(Some(name.to_owned())),
                    _ => Some(None),
                });
            let is_plain = !folder.is_empty() && !folder.contains(['*', '?', '[']);
            match names.collect::<Option<Vec<_>>>() {
                Some(names) if is_plain && names.len() <= DEEPEST => cone.add(&names),
                _ => return Err(Error::NotSparsePath(folder.clone())),
            }
        }
        Ok(cone)
    }

    fn add(&mut self, names: &[OsString]) {
        match (names.split_first(), &mut *self) {
            (Some((first, rest)), Self::Only(folders)) => {
                let inner = folders.entry(first.clone());
                inner.or_insert(Self::Only(BTreeMap::new())).add(rest);
            }
            _ => *self = Self::Everything,
        }
    }

    /// The part of `whole` that is checked out.
    pub(super) fn narrow(&self, whole: Dir) -> Result<Dir, Error> {
        let Self::Only(folders) = self else {
            return Ok(whole);
        };
        let mut shown = BTreeMap::new();
        for (name, node) in whole.entries()?.iter() {
            let node = match (node, folders.get(name)) {
                (Node::Dir(dir), Some(cone)) => Node::Dir(cone.narrow(dir.clone())?),
                (Node::Dir(_), None) => continue,
                _ => node.clone(),
            };
            shown.insert(name.clone(), node);
        }
        Ok(Dir::Open(Arc::new(shown)))
    }

    /// `shown`, which is at `place`, with what [`Self::narrow`] left out of `whole` put back.
    pub(super) fn widen(&self, place: &Place, mut shown: Dir, whole: &Dir) -> Result<Dir, Error> {
        let Self::Only(folders) = self else {
            return Ok(shown);
        };
        let entries = shown.open()?;
        for (name, node) in whole.entries()?.iter() {
            let (Node::Dir(dir), place) = (node, place.child(name)) else {
                continue;
            };
            let widened = match (folders.get(name), entries.get(name)) {
                (Some(Self::Everything), _) => continue,
                (Some(cone), Some(Node::Dir(shown))) => cone.widen(&place, shown.clone(), dir)?,
                (Some(cone), None) => cone.widen(&place, Dir::default(), dir)?,
                (None, None) => dir.clone(),
                // It would replace files that no step has seen.
                (_, Some(_)) => return Err(Error::OutsideSparse(place.to_string())),
            };
            entries.insert(name.clone(), Node::Dir(widened));
        }
        Ok(shown)
    }
}
