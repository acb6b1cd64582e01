//! Does what is due, for as long as it runs: after each change in the store, and on timers.
//!
//! It keeps no state that matters. A lost event or a crash only delays work until the next
//! stocktaking, and commands may act on the same store meanwhile.

mod edition;
mod queue;
mod work;

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use towpath_model::{Manifests, PreviewStatus};
use towpath_net::{Scope, redact};
use towpath_store::{Bookmark, Change, Changes, Stored};

pub use self::work::{Task, Work};

use self::edition::Edition;
use self::queue::{Queue, Urgency};
use crate::{Engine, Error, Event, Haul, STACK};

/// How soon another process's writes, and a clock that has been set, are noticed.
const HEARTBEAT: Duration = Duration::from_secs(1);

const SCOUTS: usize = 8;
const COURIERS: usize = 4;
/// Lets the work that was due at the start go first.
const FIRST_COLLECTION: Duration = Duration::from_secs(5);

/// Hears what a [`Reconciler`] does, on its threads.
pub trait Listener: Send + Sync {
    fn changed(&self, change: &Change);
    /// The manifests are others now, or changes may have been missed.
    fn renewed(&self);
    fn progress(&self, work: &Work, event: Event<'_>);
    fn finished(&self, work: &Work, took: Duration, trouble: Option<&str>);
    fn lost_store(&self, error: &Error);
    fn collected(&self, _: &Work, _: &Haul) {}
}

pub struct Reconciler {
    edition: Mutex<Arc<Edition>>,
    /// Held while the next edition is made, so that none is made from an outdated one.
    editing: Mutex<()>,
    /// Each kind of work has its own threads, so that no slow step, registry or channel holds up
    /// another kind.
    workers: Crew,
    scouts: Crew,
    couriers: Crew,
    /// For each refresh that has been asked for, when it last was. Those that one webhook calls for
    /// can so share one request.
    asked_at: Mutex<HashMap<Work, Instant>>,
    /// Held while the listener is told of changes.
    watch: Mutex<Watch>,
    is_stopping: AtomicBool,
    has_store: AtomicBool,
    listener: Arc<dyn Listener>,
    before_relisting: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct Watch {
    /// How far the listener has been told.
    heard: Option<Bookmark>,
    has_ended: bool,
}

/// Some threads, and what they have to do.
#[derive(Default)]
struct Crew {
    queue: Mutex<Queue>,
    has_news: Condvar,
    size: usize,
}

impl Reconciler {
    pub fn start(
        engine: Engine,
        workers: usize,
        listener: Arc<dyn Listener>,
    ) -> io::Result<Arc<Self>> {
        Self::with_crews(engine, [workers, SCOUTS, COURIERS], listener)
    }

    /// Keeps its engine up to date and tells the listener of changes, but leaves all work to others.
    pub fn only_watching(engine: Engine, listener: Arc<dyn Listener>) -> io::Result<Arc<Self>> {
        Self::with_crews(engine, [0; 3], listener)
    }

    fn with_crews(
        mut engine: Engine,
        [workers, scouts, couriers]: [usize; 3],
        listener: Arc<dyn Listener>,
    ) -> io::Result<Arc<Self>> {
        engine.runtime.courier = None;
        let crew = |size| Crew {
            size,
            ..Crew::default()
        };
        let reconciler = Arc::new(Self {
            edition: Mutex::new(Arc::new(Edition::of(engine))),
            editing: Mutex::default(),
            workers: crew(workers),
            scouts: crew(scouts),
            couriers: crew(couriers),
            asked_at: Mutex::default(),
            watch: Mutex::default(),
            is_stopping: AtomicBool::new(false),
            has_store: AtomicBool::new(true),
            listener,
            before_relisting: OnceLock::new(),
        });
        let spawn = |name: &str, body: fn(&Self)| {
            let (builder, own) = (thread::Builder::new(), Arc::clone(&reconciler));
            (builder.name(name.to_owned()).stack_size(STACK)).spawn(move || body(&own))
        };
        spawn("watcher", Self::watch)?;
        (0..workers).try_for_each(|_| spawn("worker", |it| it.work(&it.workers)).map(drop))?;
        (0..scouts).try_for_each(|_| spawn("scout", |it| it.work(&it.scouts)).map(drop))?;
        (0..couriers).try_for_each(|_| spawn("courier", |it| it.work(&it.couriers)).map(drop))?;
        Ok(reconciler)
    }

    /// On the manifests as they are now. It keeps those, whatever is loaded later.
    pub fn engine(&self) -> Engine {
        self.edition().engine.clone()
    }

    pub fn set_manifests(&self, manifests: Manifests) -> Result<(), Error> {
        self.edit(|engine| engine.set_manifests(manifests))?;
        self.take_stock();
        Ok(())
    }

    /// As [`Self::set_manifests`], where only these projects can be different.
    pub fn set_manifests_of(
        &self,
        manifests: Manifests,
        projects: &BTreeSet<String>,
    ) -> Result<(), Error> {
        self.edit(|engine| engine.set_manifests(manifests))?;
        self.take_stock_of(|name| projects.contains(name));
        Ok(())
    }

    /// Takes in the stored previews now, instead of when it hears of them.
    pub fn load_previews(&self) -> Result<(), Error> {
        self.edit(Engine::load_previews)
    }

    /// For whoever takes manifests from the store: a state that has been replaced must not be pruned
    /// by those of the state before.
    pub fn before_relisting(&self, reload: impl Fn() + Send + Sync + 'static) {
        self.before_relisting.set(Box::new(reload)).ok();
    }

    /// Ahead of routine work. Asking again before it has begun changes nothing.
    pub fn hasten(&self, work: impl IntoIterator<Item = Work>) {
        let (now, asked_at) = (self.now(), Instant::now());
        for work in work {
            if work.task == Task::Refresh && self.scouts.size > 0 {
                self.asked_at.lock().insert(work.clone(), asked_at);
            }
            self.add(work, now, Urgency::Event);
        }
    }

    /// Why the work failed, if it did the last time.
    pub fn trouble(&self, work: &Work) -> Option<String> {
        self.crew_for(work)
            .queue
            .lock()
            .trouble(work)
            .map(str::to_owned)
    }

    /// How much work waits for a worker, and how much is running.
    pub fn load(&self) -> (usize, usize) {
        let [workers, scouts] = [&self.workers, &self.scouts].map(|it| it.queue.lock().load());
        (workers.0 + scouts.0, workers.1 + scouts.1)
    }

    pub fn is_ready(&self) -> bool {
        self.has_store.load(Ordering::Relaxed) && !self.is_stopping()
    }

    /// Starts no more work, and waits up to `grace` for what is running. Returns how much still is.
    /// The listener goes on hearing of changes until [`Self::stop_watching`].
    pub fn stop(&self, grace: Duration) -> usize {
        self.is_stopping.store(true, Ordering::Relaxed);
        let asked = Instant::now();
        let wait_for = |crew: &Crew| {
            let (mut queue, left) = (crew.queue.lock(), grace.saturating_sub(asked.elapsed()));
            crew.has_news.notify_all();
            (crew.has_news).wait_while_for(&mut queue, |it| it.running() > 0, left);
            queue.running()
        };
        wait_for(&self.workers) + wait_for(&self.scouts) + wait_for(&self.couriers)
    }

    /// Tells the listener of the changes that it has yet to hear of, and then of no more.
    pub fn stop_watching(&self) {
        let mut watch = self.watch.lock();
        watch.has_ended = true;
        match self.changes(watch.heard.as_ref(), Duration::ZERO) {
            Ok(Changes::Since(changes, _)) => {
                changes.iter().for_each(|it| self.listener.changed(it));
            }
            Ok(Changes::Relist(_)) => {}
            Err(error) => self.listener.lost_store(&error),
        }
    }

    fn crew_for(&self, work: &Work) -> &Crew {
        match work.task {
            Task::Deliver => &self.couriers,
            Task::Stage | Task::Resume => &self.workers,
            _ => &self.scouts,
        }
    }

    fn add(&self, work: Work, at: Timestamp, urgency: Urgency) {
        let crew = self.crew_for(&work);
        if crew.size > 0 {
            crew.queue.lock().add(work, at, urgency);
            crew.has_news.notify_one();
        }
    }

    fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    fn edition(&self) -> Arc<Edition> {
        Arc::clone(&self.edition.lock())
    }

    fn now(&self) -> Timestamp {
        self.edition().engine.runtime.clock.now()
    }

    fn edit(&self, change: impl FnOnce(&mut Engine) -> Result<(), Error>) -> Result<(), Error> {
        let (_editing, mut engine) = (self.editing.lock(), self.engine());
        change(&mut engine)?;
        let next = Arc::new(Edition::of(engine));
        *self.edition.lock() = next;
        Ok(())
    }

    fn take_stock(&self) {
        self.take_stock_of(|_| true);
    }

    fn take_stock_of(&self, is_chosen: impl Fn(&str) -> bool) {
        let engine = self.engine();
        let projects = engine.runtime.projects().filter(|it| is_chosen(it.name()));
        self.hasten(projects.flat_map(|it| {
            [Task::TakeStock, Task::Deliver].map(|task| Work::new(it.name(), task, ""))
        }));
        self.listener.renewed();
    }

    fn watch(&self) {
        let mut since = None;
        loop {
            let changes = self.changes(since.as_ref(), HEARTBEAT);
            let mut watch = self.watch.lock();
            if watch.has_ended {
                return;
            }
            let next = changes.and_then(|it| self.follow(it));
            let had_store = self.has_store.swap(next.is_ok(), Ordering::Relaxed);
            match next {
                Ok(next) => (since, watch.heard) = (Some(next.clone()), Some(next)),
                Err(error) => {
                    drop(watch);
                    had_store.then(|| self.listener.lost_store(&error));
                    thread::sleep(HEARTBEAT);
                }
            }
        }
    }

    fn changes(&self, since: Option<&Bookmark>, patience: Duration) -> Result<Changes, Error> {
        let store = Arc::clone(&self.edition().engine.store);
        Ok(store.watch(since, patience)?)
    }

    fn follow(&self, changes: Changes) -> Result<Bookmark, Error> {
        match changes {
            Changes::Relist(bookmark) => {
                self.before_relisting.get().inspect(|reload| reload());
                self.edit(Engine::take_in_manifests)?;
                self.take_stock();
                let engine = self.engine();
                let names = engine.runtime.projects().map(|it| it.name()).chain([""]);
                let soon = self
                    .now()
                    .checked_add(FIRST_COLLECTION)
                    .unwrap_or(Timestamp::MAX);
                names.for_each(|it| {
                    self.add(Work::new(it, Task::Collect, ""), soon, Urgency::Event)
                });
                Ok(bookmark)
            }
            Changes::Since(changes, bookmark) => {
                if changes.iter().any(|it| it.kind == PreviewStatus::KIND) {
                    self.edit(Engine::load_previews)?;
                }
                let edition = self.edition();
                for change in &changes {
                    self.hasten(edition.work_after(change));
                    self.listener.changed(change);
                }
                Ok(bookmark)
            }
        }
    }

    fn work(&self, crew: &Crew) {
        while let Some(work) = self.wait_for_work(crew) {
            let _secrets = Scope::of(&work.project).enter();
            let (listener, own) = (Arc::clone(&self.listener), work.clone());
            let asked_at = self.asked_at.lock().remove(&work);
            let engine = self
                .edition()
                .engine
                .as_of(asked_at)
                .observed(move |event| listener.progress(&own, event));
            let started = Instant::now();
            // A fault in one step must not take the server down.
            let (sequel, trouble) = match catch_unwind(AssertUnwindSafe(|| engine.perform(&work))) {
                Ok(sequel) => {
                    if sequel.haul != Haul::default() {
                        self.listener.collected(&work, &sequel.haul);
                    }
                    (sequel.work, sequel.trouble.map(|it| redact(&it)))
                }
                Err(_) => (Vec::new(), Some("a fault in Towpath itself".to_owned())),
            };
            (self.listener).finished(&work, started.elapsed(), trouble.as_deref());

            let now = self.now();
            crew.queue.lock().finish(work, trouble, now);
            (sequel.into_iter()).for_each(|(work, at)| self.add(work, at, Urgency::Routine));
            if self.is_stopping() {
                crew.has_news.notify_all();
            }
        }
    }

    /// None once it is time to stop.
    fn wait_for_work(&self, crew: &Crew) -> Option<Work> {
        let mut queue = crew.queue.lock();
        while !self.is_stopping() {
            // Where there are several projects, one with slow steps leaves room for the others.
            let share = match self.edition().engine.runtime.projects().nth(1) {
                Some(_) => crew.size - crew.size.div_ceil(4).min(crew.size - 1),
                None => crew.size,
            };
            let now = self.now();
            if let Some(work) = queue.take(now, share) {
                // There may be more, or a timer that nobody else waits for.
                crew.has_news.notify_one();
                return Some(work);
            }
            let pause = queue
                .next_timer()
                .map(|at| at.duration_since(now).unsigned_abs());
            (crew.has_news).wait_for(&mut queue, pause.unwrap_or(HEARTBEAT).min(HEARTBEAT));
        }
        None
    }
}
