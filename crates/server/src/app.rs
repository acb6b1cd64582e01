//! What every handler is given.

use std::ops::Deref;
use std::sync::Arc;

use towpath_engine::{Engine, Reconciler, Work};
use towpath_net::Scope;
use towpath_store::{Stored, Typed};

use crate::access::{Access, Caller};
use crate::api::Operations;
use crate::feed::Feed;
use crate::kubernetes::{Lookout, Onlooker};
use crate::listen::{Site, Traffic};
use crate::problem::Problem;
use crate::telemetry::Recorder;
use crate::upkeep::Upkeep;
use crate::web::Atlas;
use crate::webhooks::Webhooks;
use crate::{Error, Home, Options, SYSTEM_PROJECT};

#[derive(Clone)]
pub(crate) struct App(Arc<Parts>);

pub(crate) struct Parts {
    pub(crate) options: Options,
    pub(crate) site: Site,
    pub(crate) traffic: Arc<Traffic>,
    pub(crate) access: Access,
    pub(crate) reconciler: Arc<Reconciler>,
    pub(crate) feed: Arc<Feed>,
    pub(crate) operations: Operations,
    pub(crate) recorder: Arc<Recorder>,
    pub(crate) upkeep: Upkeep,
    pub(crate) webhooks: Webhooks,
    pub(crate) atlas: Atlas,
    store: Arc<dyn towpath_store::Store>,
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    pub(crate) fn start(engine: Engine, options: Options, site: Site) -> Result<Self, Error> {
        let engine = engine.hosting(options.tenancy.clone());
        let pages = (options.listening.external_url.as_ref()).and(site.url.parse().ok());
        let mut engine = engine.linking_to(pages);
        let (feed, store) = (Arc::new(Feed::new()), engine.store());
        let (upkeep, recorder, reconciler, lookout) = match &options.home {
            Home::Own(own) => {
                let (upkeep, engine) = Upkeep::open(engine, &own.upkeep)?;
                let recorder = Arc::new(Recorder::new(own.metrics_stages));
                let reconciler = recorder.start(engine, own.workers.get(), feed.clone())?;
                (upkeep, recorder, reconciler, None)
            }
            Home::Kubernetes(kubernetes) => {
                let lookout = Lookout::open(kubernetes, &mut engine)?;
                let reconciler =
                    Reconciler::only_watching(engine, Arc::new(Onlooker(feed.clone())))?;
                // It hears of no promotion, or each would count once for every replica.
                let recorder = Arc::new(Recorder::new(0));
                (Upkeep::default(), recorder, reconciler, Some(lookout))
            }
        };
        let app = Self(Arc::new(Parts {
            reconciler,
            access: Access::new(&options, &site),
            options,
            site,
            traffic: Arc::new(Traffic::new()),
            feed,
            operations: Operations::new(),
            recorder,
            upkeep,
            webhooks: Webhooks::default(),
            atlas: Atlas::default(),
            store,
        }));
        match lookout {
            Some(lookout) => lookout.follow(app.clone())?,
            None => app.follow_manifests()?,
        }
        Ok(app)
    }

    /// Has whoever reconciles do this ahead of its time. It may block.
    pub(crate) fn hasten(&self, work: impl IntoIterator<Item = Work>) -> Result<(), Problem> {
        match &self.options.home {
            Home::Own(_) => self.reconciler.hasten(work),
            Home::Kubernetes(kubernetes) => kubernetes.wake(work)?,
        }
        Ok(())
    }

    pub(crate) fn store(&self) -> &dyn towpath_store::Store {
        &*self.store
    }

    /// The server's own records of one kind.
    pub(crate) fn records<S: Stored>(&self) -> Typed<'_, S> {
        Typed::new(&*self.store, SYSTEM_PROJECT)
    }

    /// Runs an operation in the caller's name, on an engine that sees one project. It goes on to
    /// its end even if the caller hangs up.
    pub(crate) async fn operate<T: Send + 'static>(
        &self,
        caller: &Caller,
        project: &str,
        operation: impl FnOnce(Engine) -> Result<T, towpath_engine::Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let (feed, name) = (Arc::clone(&self.feed), project.to_owned());
        let engine = (self.reconciler.engine().within(project)?)
            .on_behalf_of(caller.person.clone())
            .observed(feed.narrator(name));
        let secrets = Scope::of(project);
        self.blocking(move |_| {
            let _secrets = secrets.enter();
            Ok(operation(engine)?)
        })
        .await
    }

    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (app, hold) = (self.clone(), self.traffic.hold());
        let done = tokio::task::spawn_blocking(move || {
            let _hold = hold;
            work(&app)
        });
        done.await.map_err(Problem::internal)?
    }
}
