//! All that a controller has of the server: its probes, metrics and log, and stopping at a signal.

use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::Signal;
use tokio::sync::oneshot;
use towpath_controller::{Events, Fault, Host, Stop};
use towpath_engine::{Engine, Listener, Reconciler, STACK};

use crate::listen::{Door, Traffic, next_signal, signals};
use crate::telemetry::Recorder;
use crate::{Error, ListenOptions, Tls};

const MOST_CONNECTIONS: NonZeroUsize = NonZeroUsize::MIN.saturating_add(63);
const READ_TIMEOUT: Duration = Duration::from_secs(30);

pub struct MonitorOptions {
    pub listen: SocketAddr,
    pub workers: NonZeroUsize,
    /// How many Stages may have series of their own in the metrics.
    pub metrics_stages: usize,
}

pub struct Monitor {
    pub url: String,
    vitals: Arc<Vitals>,
    runtime: Runtime,
    signals: [Signal; 2],
}

struct Vitals {
    workers: NonZeroUsize,
    recorder: Arc<Recorder>,
    faults: Mutex<Vec<Fault>>,
    is_standing_by: AtomicBool,
    stop: Stop,
}

impl Monitor {
    /// Answers from now on.
    pub fn start(options: &MonitorOptions) -> Result<Self, Error> {
        let address = options.listen;
        let listener =
            TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let vitals = Arc::new(Vitals {
            workers: options.workers,
            recorder: Arc::new(Recorder::new(options.metrics_stages)),
            faults: Mutex::default(),
            is_standing_by: AtomicBool::new(false),
            stop: Stop::default(),
        });
        let door = Door {
            traffic: Arc::new(Traffic::new()),
            options: Arc::new(ListenOptions {
                external_url: None,
                tls: Tls::Elsewhere,
                state_folder: Default::default(),
                trusted_proxies: Vec::new(),
                read_timeout: READ_TIMEOUT,
                max_connections: MOST_CONNECTIONS,
            }),
            router: (Router::new().route("/healthz", get(async || "ok\n")))
                .route("/readyz", get(ready))
                .route("/metrics", get(scrape))
                .with_state(Arc::clone(&vitals)),
            tls: None,
        };
        let runtime = (Builder::new_multi_thread().worker_threads(1).enable_all()).build()?;
        let inside = runtime.enter();
        tokio::spawn(door.accept(tokio::net::TcpListener::from_std(listener)?));
        let signals = signals()?;
        drop(inside);
        Ok(Self {
            url,
            vitals,
            runtime,
            signals,
        })
    }

    pub fn host(&self) -> Arc<dyn Host> {
        self.vitals.clone()
    }

    /// Runs `work` to its end. SIGTERM or SIGINT asks it to stop, and a second signal does not wait.
    pub fn attend<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&Stop) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let ((sender, ended), stop) = (oneshot::channel(), self.vitals.stop.clone());
        let builder = thread::Builder::new().name("controller".to_owned());
        (builder.stack_size(STACK)).spawn(move || sender.send(work(&stop)).ok())?;
        let interrupted = async {
            next_signal(&mut self.signals).await;
            tracing::info!("stopping");
            self.vitals.stop.ask();
            next_signal(&mut self.signals).await;
        };
        let ended = self.runtime.block_on(async {
            tokio::select! {
                ended = ended => ended.map_err(|_| Error::Fault),
                () = interrupted => Err(Error::Interrupted),
            }
        });
        self.runtime.shutdown_background();
        ended
    }
}

impl Host for Vitals {
    fn reconcile(
        &self,
        engine: Engine,
        listener: Arc<dyn Listener>,
        events: Arc<Events>,
    ) -> io::Result<Arc<Reconciler>> {
        // Every shard hears of all that happens.
        if engine.sees_to(None) {
            self.recorder.pass_on(move |event| events.occurred(event));
        }
        self.recorder.start(engine, self.workers.get(), listener)
    }

    fn show_standby(&self, is_ready: bool) {
        self.is_standing_by.store(is_ready, Ordering::Relaxed);
    }

    fn show_faults(&self, faults: &[Fault]) {
        let mut shown = self.faults.lock();
        for fault in faults.iter().filter(|it| !shown.contains(it)) {
            let (project, error) = (fault.project.as_deref(), fault.to_string());
            match fault.is_passing {
                true => tracing::info!(project, cause = error, "some manifests have to wait"),
                false => tracing::error!(project, error, "some manifests are not in use"),
            }
        }
        *shown = faults.to_vec();
        self.recorder.count_faults_in_cluster(faults.len());
    }
}

async fn ready(State(vitals): State<Arc<Vitals>>) -> (StatusCode, &'static str) {
    let is_ready = match vitals.recorder.reconciler() {
        Some(reconciler) => reconciler.is_ready(),
        None => vitals.is_standing_by.load(Ordering::Relaxed),
    };
    match is_ready && !vitals.stop.is_asked() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}

async fn scrape(State(vitals): State<Arc<Vitals>>) -> impl IntoResponse {
    let page = tokio::task::spawn_blocking(move || vitals.recorder.page_for_anyone()).await;
    (page.ok().and_then(Result::ok)).ok_or(StatusCode::INTERNAL_SERVER_ERROR)
}
