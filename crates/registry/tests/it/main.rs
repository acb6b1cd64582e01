#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod access;
mod cache;
mod charts;
mod images;
mod tags;

use std::sync::Arc;

use tempfile::TempDir;
use towpath_net::{Auth, Env, Http, Logins, Secret};
use towpath_registry::{Lookup, Registries, Repository};
use towpath_testkit::stand_in::{Request, Response};
use towpath_testkit::{Registry, StandIn, tools};

/// A client with a scratch cache, which never sleeps and knows nothing of the user.
struct Client {
    registries: Registries,
    cache: TempDir,
}

impl Client {
    fn new() -> Self {
        Self::with_env(Env::empty())
    }

    fn with_env(env: Env) -> Self {
        let cache = TempDir::new().unwrap();
        let http = Http::with_env(env.clone()).with_sleep(|_| ());
        let registries = Registries::new(http, cache.path().to_owned());
        Self {
            registries: registries.with_logins(Logins::with_env(env)),
            cache,
        }
    }

    fn open(&self, url: &str, auth: Auth) -> Repository {
        self.registries.repository(url, auth, false).unwrap()
    }

    /// The repository `acme/app` at `host`.
    fn app(&self, host: &str) -> Repository {
        self.open(&format!("{host}/acme/app"), Auth::Ambient)
    }
}

fn basic(username: &str, password: &str) -> Auth {
    Auth::Basic {
        username: username.to_owned(),
        password: Secret::new(password),
    }
}

fn on(platform: &str) -> Lookup {
    Lookup {
        platform: Some(platform.parse().unwrap()),
        cache_by_tag: false,
    }
}

#[track_caller]
fn crane() -> Option<Arc<Registry>> {
    tools::require(&["crane"]).then(|| Arc::new(Registry::crane()))
}

/// Stands in front of a real registry, and may change its answers.
fn front(
    registry: &Arc<Registry>,
    change: impl Fn(&Request, Response) -> Response + Send + Sync + 'static,
) -> StandIn {
    let registry = Arc::clone(registry);
    StandIn::start(move |request| change(request, registry.relay(request)))
}

fn methods(server: &StandIn) -> Vec<String> {
    let requests = server.take_requests().into_iter();
    requests.map(|request| request.method).collect()
}
