//! The Leases that this process holds, and the one thread that renews them.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use serde_json::json;
use towpath_cluster::{Cluster, Error, Target};

use super::name::micro_time;
use crate::Claim;

/// By two clocks, since the monotonic one stands still while a machine sleeps.
#[derive(Clone, Copy)]
pub(super) struct Moment(Instant, SystemTime);

impl Moment {
    pub(super) fn now() -> Self {
        Self(Instant::now(), SystemTime::now())
    }

    fn elapsed(self) -> Duration {
        self.0.elapsed().max(self.1.elapsed().unwrap_or_default())
    }
}

pub(super) struct Keeper {
    cluster: Cluster,
    roll: Mutex<Roll>,
    has_news: Condvar,
}

#[derive(Default)]
struct Roll {
    /// Each with when it is next to be renewed.
    tenures: Vec<(Arc<Tenure>, Instant)>,
    has_thread: bool,
}

struct Tenure {
    target: Target,
    uid: String,
    duration: Duration,
    /// When the last renewal that succeeded was sent. None once the Lease is known to be gone.
    renewed: Mutex<Option<Moment>>,
}

/// Dropping it gives it up.
pub struct Lease {
    tenure: Arc<Tenure>,
    keeper: Arc<Keeper>,
}

impl Keeper {
    pub(super) fn new(cluster: Cluster) -> Self {
        Self {
            cluster,
            roll: Mutex::default(),
            has_news: Condvar::new(),
        }
    }

    /// `asked` is from before the Lease was created.
    pub(super) fn keep(
        self: &Arc<Self>,
        target: Target,
        uid: &str,
        duration: Duration,
        asked: Moment,
    ) -> Result<Lease, Error> {
        let tenure = Arc::new(Tenure {
            target,
            uid: uid.to_owned(),
            duration,
            renewed: Mutex::new(Some(asked)),
        });
        let mut roll = self.roll.lock();
        if !roll.has_thread {
            let (builder, own) = (thread::Builder::new(), Arc::clone(self));
            (builder.name("leases".to_owned()).spawn(move || own.run()))
                .map_err(|it| Error::Invalid(format!("cannot renew a Lease: {it}")))?;
            roll.has_thread = true;
        }
        let due = asked.0 + tenure.renewal_interval();
        roll.tenures.push((Arc::clone(&tenure), due));
        self.has_news.notify_one();
        let keeper = Arc::clone(self);
        Ok(Lease { tenure, keeper })
    }

    pub(super) fn keeps(&self, uid: &str) -> bool {
        self.roll.lock().tenures.iter().any(|it| it.0.uid == uid)
    }

    /// Until nothing is held.
    fn run(&self) {
        let mut roll = self.roll.lock();
        while let Some((tenure, due)) = roll.tenures.iter_mut().min_by_key(|it| it.1) {
            let now = Instant::now();
            if *due > now {
                let pause = *due - now;
                self.has_news.wait_for(&mut roll, pause);
                continue;
            }
            *due = now + tenure.renewal_interval();
            let tenure = Arc::clone(tenure);
            drop(roll);
            self.renew(&tenure);
            roll = self.roll.lock();
        }
        roll.has_thread = false;
    }

    /// It may succeed however late: that the object is still there proves that nobody came between.
    fn renew(&self, tenure: &Arc<Tenure>) {
        let patch = json!({"metadata": {"uid": tenure.uid}, "spec": {"renewTime": micro_time()}});
        let asked = Moment::now();
        match self.cluster.merge(&tenure.target, &patch) {
            Ok(_) => *tenure.renewed.lock() = Some(asked),
            // To name another `uid` is to change it, which is invalid.
            Err(error) if matches!(error.status(), Some(404 | 422)) => {
                *tenure.renewed.lock() = None;
                self.forget(tenure);
            }
            Err(_) => {}
        }
    }

    fn forget(&self, tenure: &Arc<Tenure>) {
        (self.roll.lock().tenures).retain(|it| !Arc::ptr_eq(&it.0, tenure));
        self.has_news.notify_one();
    }
}

impl Tenure {
    fn renewal_interval(&self) -> Duration {
        self.duration / 6
    }
}

impl Claim for Lease {
    /// The last third of its duration is left for a write that has just been begun.
    fn is_held(&self) -> bool {
        let renewed = *self.tenure.renewed.lock();
        renewed.is_some_and(|at| at.elapsed() < self.tenure.duration * 2 / 3)
    }

    fn is_lost(&self) -> bool {
        self.tenure.renewed.lock().is_none()
    }

    fn retire(self: Box<Self>) {}
}

impl Drop for Lease {
    /// If it cannot be deleted, it expires.
    fn drop(&mut self) {
        self.keeper.forget(&self.tenure);
        if !self.is_lost() {
            let Tenure { target, uid, .. } = &*self.tenure;
            self.keeper.cluster.delete(target, uid).ok();
        }
    }
}
