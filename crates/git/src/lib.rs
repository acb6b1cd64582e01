//! Git mirrors, commits and pushes.
//!
//! Objects are read and written in this process; only talk with a remote runs the `git` program.
//! A mirror keeps no branches or tags. Names are always asked of the remote and objects fetched by
//! id, so nothing that happens to a name can wedge it.

mod address;
mod ancestry;
mod branches;
mod commit;
mod commons;
mod confinement;
mod convoy;
mod credentials;
mod diff;
mod directory;
mod disuse;
mod divergence;
mod error;
mod fetch;
mod gpg;
mod histories;
mod history;
mod id;
mod listing;
mod login;
mod memo;
mod mirror;
mod objects;
mod own_ref;
mod patch;
mod program;
mod push;
mod resolve;
mod scratch_ref;
mod shallow;
mod submodules;
mod tags;
mod trail;
mod tree;
mod trim;
mod upkeep;

pub use branches::Branches;
pub use commit::{Commit, NewCommit, Signature};
pub use convoy::{Fate, Turn};
pub use diff::FileChange;
pub use disuse::Unused;
pub use divergence::Divergence;
pub use error::{Error, Hint};
pub use id::ObjectId;
pub use login::user_login;
pub use mirror::{Mirror, Mirrors, Remote};
pub use own_ref::{RefName, Swapped};
pub use program::{user_identity, version};
pub use push::{Push, Pushed, TagPush};
pub use resolve::{Resolved, Revision};
pub use submodules::Submodule;
pub use tags::{NewTag, Tag, TagRef};
pub use tree::{Entry, EntryKind};
pub use trim::{Overgrown, Wanted};
