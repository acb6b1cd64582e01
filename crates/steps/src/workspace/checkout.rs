//! Folders of the workspace that stand for a commit.

use towpath_git::{Mirror, NewTag, ObjectId};
use towpath_net::Secret;

use super::{Cone, Dir, Error, Node, Place, Workspace};
use crate::job::Identity;

#[derive(Clone)]
pub(crate) struct Checkout {
    pub(crate) mirror: Mirror,
    pub(crate) origin: Origin,
    pub(crate) branch: Option<String>,
    /// The last commit that the remote is known to have; None on a branch yet to be created.
    pub(crate) base: Option<ObjectId>,
    /// `base`, or the last commit made here.
    pub(crate) head: Option<ObjectId>,
    /// Whether `base` is this promotion's own push, which no replay may drop.
    pub(crate) has_pushed: bool,
    pub(crate) author: Option<Identity>,
    pub(crate) cone: Cone,
    /// For a submodule: the commit that the checkout around it named.
    pub(crate) gitlink: Option<ObjectId>,
}

/// A tag that a step has made. As with git, the checkouts of one repository share their tags.
#[derive(Clone)]
pub(crate) struct Tag {
    pub(crate) mirror: Mirror,
    pub(crate) new: NewTag,
    pub(crate) signing_key: Option<Secret>,
    /// It may replace another of its name.
    pub(crate) force: bool,
    pub(crate) is_pushed: bool,
}

/// A checkout, and the step that last set its base: the one to tell of a new tip.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) place: Place,
    pub(crate) step: usize,
}

impl Checkout {
    /// All that its head holds, sparse or not.
    pub(super) fn files(&self) -> Result<Dir, Error> {
        Ok(Dir::Tree(self.mirror.clone(), self.tree_of(self.head)?))
    }

    /// Whether it would start from the tip of `branch` in a replay.
    pub(crate) fn follows(&self, branch: &str) -> bool {
        self.branch.as_deref() == Some(branch) && !self.has_pushed
    }

    pub(crate) fn tree_of(&self, commit: Option<ObjectId>) -> Result<ObjectId, Error> {
        match commit {
            Some(commit) => Ok(self.mirror.commit(commit)?.tree),
            None => Ok(ObjectId::empty_tree()),
        }
    }
}

impl Workspace {
    pub(crate) fn add_checkout(&mut self, checkout: Checkout) -> Result<(), Error> {
        let place = &checkout.origin.place;
        let is_free = match self.get(place)? {
            Some(Node::Dir(dir)) => dir.entries()?.is_empty(),
            Some(Node::Submodule(_)) => checkout.gitlink.is_some(),
            other => other.is_none(),
        };
        if !is_free
            || self
                .checkouts
                .iter()
                .any(|other| other.origin.place == *place)
        {
            return Err(Error::Occupied(place.to_string()));
        }
        self.reset_files(&checkout)?;
        self.checkouts.push(checkout);
        Ok(())
    }

    /// The innermost checkout that holds `path`.
    pub(crate) fn checkout(&self, path: &str) -> Result<Checkout, Error> {
        let place = self.locate(path)?;
        let found = self.checkout_around(&place);
        let checkout = found.ok_or_else(|| Error::NotACheckout(place.to_string()))?;
        self.folder(&place)?;
        Ok(checkout.clone())
    }

    pub(crate) fn checkout_around(&self, place: &Place) -> Option<&Checkout> {
        (self.checkouts.iter())
            .filter(|checkout| place.is_within(&checkout.origin.place))
            .max_by_key(|checkout| checkout.origin.place.names().len())
    }

    pub(crate) fn checkouts(&self) -> &[Checkout] {
        &self.checkouts
    }

    /// Replaces the checkout at the same place. The files stay as they are.
    pub(crate) fn update_checkout(&mut self, checkout: Checkout) {
        self.checkouts
            .retain(|other| other.origin.place != checkout.origin.place);
        self.checkouts.push(checkout);
    }

    /// Makes the checkout's files those of its head. Checkouts inside it are kept.
    pub(crate) fn reset_files(&mut self, checkout: &Checkout) -> Result<(), Error> {
        let mut kept = Vec::new();
        for place in self.checkouts_inside(checkout) {
            kept.push((self.get(&place)?, place));
        }
        let files = checkout.cone.narrow(checkout.files()?)?;
        let checkouts = self.checkouts.clone();
        self.put(&checkout.origin.place, Some(Node::Dir(files)))?;
        for (node, place) in kept {
            self.put(&place, node)?;
        }
        self.checkouts = checkouts;
        Ok(())
    }

    /// Once a submodule's folder is gone, whatever is put there belongs to the checkout around it.
    pub(super) fn forget_submodules_replaced_by(&mut self, place: &Place, node: Option<&Node>) {
        let stays_a_folder = node.is_some_and(Node::is_dir);
        self.checkouts.retain(|checkout| {
            let own = &checkout.origin.place;
            checkout.gitlink.is_none() || !own.is_within(place) || (own == place && stays_a_folder)
        });
    }

    pub(crate) fn tag(&self, mirror: &Mirror, name: &str) -> Option<&Tag> {
        let mut latest_first = self.tags.iter().rev();
        latest_first.find(|tag| tag.mirror.same_as(mirror) && tag.new.name == name)
    }

    pub(crate) fn add_tag(&mut self, tag: Tag) {
        self.tags.push(tag);
    }

    pub(crate) fn mark_tag_pushed(&mut self, mirror: &Mirror, name: &str) {
        for tag in &mut self.tags {
            tag.is_pushed |= tag.mirror.same_as(mirror) && tag.new.name == name;
        }
    }

    pub(crate) fn unpushed_tag(&self) -> Option<&str> {
        let unpushed = self.tags.iter().find(|tag| !tag.is_pushed);
        unpushed.map(|tag| tag.new.name.as_str())
    }

    /// A commit of `outer` would leave such changes out.
    pub(crate) fn refuse_changed_submodules(&self, outer: &Checkout) -> Result<(), Error> {
        let inside = self.checkouts_inside(outer);
        for inner in self.checkouts.iter().filter(|it| it.gitlink.is_some()) {
            let place = &inner.origin.place;
            if inside.contains(place) && self.stage(inner)? != inner.tree_of(inner.head)? {
                return Err(Error::ChangedSubmodule(place.to_string()));
            }
        }
        Ok(())
    }

    pub(crate) fn move_tags(&mut self, from: ObjectId, to: ObjectId) {
        for tag in self.tags.iter_mut().filter(|tag| tag.new.commit == from) {
            tag.new.commit = to;
        }
    }

    pub(super) fn checkouts_inside(&self, outer: &Checkout) -> Vec<Place> {
        (self.checkouts.iter().map(|checkout| &checkout.origin.place))
            .filter(|place| place.is_within(&outer.origin.place) && **place != outer.origin.place)
            .cloned()
            .collect()
    }
}
