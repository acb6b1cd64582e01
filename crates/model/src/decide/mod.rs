//! Every policy decision, as a function from facts and a time to an answer with its reasons.
//!
//! Whatever shows a decision and whatever acts on it call the same function.

mod admission;
mod alias;
mod approval;
mod assembly;
mod auto;
mod auto_rollback;
mod blocker;
mod branches;
mod checks;
mod collection;
mod conditions;
mod credentials;
mod discovery;
mod freeze;
pub mod health;
mod inventories;
mod jobs;
mod judge;
mod metric;
mod naming;
mod previews;
mod recipe;
mod restore;
mod revision;
mod rollback;
mod settle;
mod snapshot;
mod staleness;
mod standing;
mod timing;
mod trust;
mod verification;
mod versions;

pub use admission::*;
pub use alias::*;
pub use approval::*;
pub use assembly::*;
pub use auto::*;
pub use auto_rollback::*;
pub use blocker::*;
pub use branches::*;
pub use checks::*;
pub use collection::*;
pub use conditions::*;
pub use credentials::*;
pub use discovery::*;
pub use freeze::*;
pub use inventories::{inventories_after, standing_inventories};
pub use jobs::*;
pub use judge::*;
pub use metric::*;
pub use naming::*;
pub use previews::*;
pub use recipe::*;
pub use restore::*;
pub use revision::*;
pub use rollback::*;
pub use settle::*;
pub use snapshot::*;
pub use staleness::*;
pub use standing::*;
pub use timing::*;
pub use trust::*;
pub use verification::*;
pub use versions::*;

/// A short digest of anything serializable, to notice that it has changed.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    use sha1::{Digest, Sha1};
    hex::encode(&Sha1::digest(serde_json::to_vec(value).unwrap_or_default())[..8])
}
