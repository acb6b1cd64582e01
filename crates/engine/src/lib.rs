//! The operations that load, decide and write.
//!
//! Each one reads a snapshot, asks `towpath_model::decide`, and acts on the answer. Specs come
//! from the manifests on every run; the store holds only what has happened.

mod access;
mod actions;
mod browse;
mod choose;
mod claims;
mod collection;
mod compact;
mod compare;
mod discovery;
mod doctor;
mod error;
mod explain;
mod following;
mod freight;
mod gates;
mod health;
mod history;
mod inspect;
mod names;
mod notify;
mod previews;
mod progress;
mod promotion;
mod prune;
mod pull_requests;
mod reconcile;
mod revision;
mod run;
mod runtime;
mod side_by_side;
mod snapshots;
mod state_access;
mod status;
mod tenancy;
mod trial;
mod verification;
mod waiting;

use std::sync::Arc;
use std::time::Instant;

use towpath_model::decide::Retention;
use towpath_model::{Labels, Manifests, Project, STAGE_LABEL, Shard, Warehouse, did_you_mean};
use towpath_steps::Person;
use towpath_store::{Fenced, Store, Stored, Typed};

pub use actions::{ActionEntry, Happening};
pub use browse::{Stock, WayBack};
pub use collection::Haul;
pub use compact::load_compactly;
pub use compare::{Between, Commits, Comparison, LogEntry, Pair, Side};
pub use discovery::{Refresh, SubscriptionReport};
pub use doctor::{Check, Verdict};
pub use error::{Error, Fault};
pub use explain::{Admission, Explained, Explanation, Looked, Preview, Question};
pub use following::Followed;
pub use freight::FreightView;
pub use gates::{Approvals, Gate, Paused, Resumed, Whose};
pub use history::HistoryEntry;
pub use inspect::{Kind, Listed};
pub use names::Address;
pub use notify::{Attempt, Fate, FreightFacts, Occurrence, PromotionFacts, router_reference};
pub use previews::Survey;
pub use progress::Progress;
pub use promotion::{Order, Plan, Request, RollbackRequest};
pub use pull_requests::Closing;
pub use reconcile::{Listener, Reconciler, Task, Work};
pub use revision::RevisionReport;
pub use run::{RunReport, StageError, StageHealth};
pub use runtime::{Event, Runtime, Settings};
pub use status::{Outlook, Slot, StageReport, Upcoming};
pub use tenancy::{Allowance, Tenancy};
pub use trial::{Planned, Trial};
pub use verification::{Patience, VerificationReport};

/// For any thread that runs the engine: that of a main thread, for which the limits on nesting are
/// made.
pub const STACK: usize = 8 << 20;

/// Cheap to clone.
#[derive(Clone)]
pub struct Engine {
    runtime: Runtime,
    store: Arc<dyn Store>,
    /// Under a claim, the store is this.
    fence: Option<Arc<Fenced>>,
    /// See [`Self::glancing`].
    is_glancing: bool,
    /// What a reconciler sees to. With none, that is everything.
    shard: Option<Shard>,
    /// What a reconciler collects by. With none, it collects nothing.
    retention: Option<Retention>,
}

impl Engine {
    /// Also stores the Freight that the manifests declare.
    pub fn new(runtime: Runtime, store: Arc<dyn Store>) -> Result<Self, Error> {
        let mut engine = Self {
            runtime,
            store,
            fence: None,
            is_glancing: false,
            shard: None,
            retention: None,
        };
        engine.take_in_manifests()?;
        Ok(engine)
    }

    pub fn manifests(&self) -> &Manifests {
        &self.runtime.manifests
    }

    /// To tell later whether the manifests are still these, without keeping them in memory.
    pub fn manifests_version(&self) -> std::sync::Weak<Manifests> {
        Arc::downgrade(&self.runtime.manifests)
    }

    /// Whether its operations reach this project.
    pub fn covers(&self, project: &str) -> bool {
        (self.runtime.project.as_ref()).is_none_or(|only| only == project)
    }

    pub fn store(&self) -> Arc<dyn Store> {
        Arc::clone(&self.store)
    }

    /// `store` is another way to the same state.
    pub fn on_store(mut self, store: Arc<dyn Store>) -> Self {
        self.store = store;
        self
    }

    /// Limits every operation to one project.
    pub fn within(mut self, project: &str) -> Result<Self, Error> {
        if !self.manifests().projects.contains_key(project) {
            // No hint, since the other projects may be none of the caller's business.
            return Err(Error::unknown("project", project, []));
        }
        self.runtime.project = Some(project.to_owned());
        Ok(self)
    }

    /// Treats the projects as other people's, whatever the manifests say of trust.
    pub fn hosting(mut self, tenancy: Tenancy) -> Self {
        self.runtime.tenants = Arc::new(tenancy::Tenants::many(tenancy));
        self
    }

    pub fn on_behalf_of(mut self, user: Person) -> Self {
        self.runtime.user = Some(user);
        self
    }

    pub fn observed(mut self, observe: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.runtime.observe = Arc::new(observe);
        self
    }

    pub fn doctor(&self) -> Vec<Check> {
        self.runtime.doctor()
    }

    /// A reconciler leaves the rest to those of other shards.
    pub fn sharded(mut self, shard: Shard) -> Self {
        self.shard = Some(shard);
        self
    }

    /// `shard` is the one that a Stage or Warehouse names. Work on a whole project names none.
    pub fn sees_to(&self, shard: Option<&str>) -> bool {
        self.shard.as_ref().is_none_or(|it| it.takes(shard))
    }

    pub fn keeping(mut self, retention: Retention) -> Self {
        self.retention = Some(retention);
        self
    }

    /// Also stores the Freight that they declare.
    pub fn set_manifests(&mut self, manifests: Manifests) -> Result<(), Error> {
        self.runtime.manifests = Arc::new(manifests);
        self.take_in_manifests()
    }

    fn take_in_manifests(&mut self) -> Result<(), Error> {
        self.load_previews()?;
        (self.runtime.projects()).try_for_each(|project| self.store_declared_freight(project))
    }

    fn stored<'a, S: Stored>(&'a self, project: &'a str) -> Typed<'a, S> {
        Typed::new(&*self.store, project).glancing(self.is_glancing)
    }

    /// Its discoveries share whatever a git server has been asked after that time.
    fn as_of(&self, asked_at: Option<Instant>) -> Self {
        let mut engine = self.clone();
        engine.runtime.asked_at = asked_at;
        engine
    }

    /// For finding out whether there is work. Its lists [may lag](Store::glance), except under a
    /// claim that it takes.
    fn glancing(&self) -> Self {
        Self {
            is_glancing: true,
            ..self.clone()
        }
    }
}

/// What marks a stored promotion or action as this Stage's.
fn stage_labels(stage: &str) -> Labels {
    Labels::from([(STAGE_LABEL.to_owned(), stage.to_owned())])
}

fn warehouse_of<'a>(project: &'a Project, name: &str) -> Result<&'a Warehouse, Error> {
    project.warehouses.get(name).ok_or_else(|| {
        let hint = did_you_mean(name, project.warehouses.keys());
        Error::Undefined(format!("these files define no Warehouse `{name}`{hint}"))
    })
}
