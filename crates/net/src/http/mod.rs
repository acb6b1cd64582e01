//! The HTTP client.
//!
//! Credentials go to the origin that a request names and to no other, whatever it redirects to.
//! Every request is bounded in time, size, redirects and retries.

mod backoff;
mod error;
mod proxy;
mod reply;
mod request;
mod roots;
mod screen;
mod transmit;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
pub use reqwest::Method;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

pub use self::error::{Cause, Error, display_url};
pub use self::proxy::{is_loopback, proxy_for};
pub use self::reply::{Reply, one_line};
pub use self::request::Request;
use self::screen::{Screen, Screened};
use self::transmit::transmit;
use crate::{Env, Guard};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;

/// Clones share their connections.
#[derive(Clone)]
pub struct Http {
    env: Env,
    guard: Guard,
    sleep: Arc<dyn Fn(Duration) + Send + Sync>,
    clients: Arc<Mutex<HashMap<Route, Client>>>,
}

/// What has to be settled when a client is built.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Route {
    proxy: Option<Url>,
    trust: Trust,
    screen: Option<Screen>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trust {
    /// For plain HTTP, which need not pay for loading certificates.
    Nobody,
    Roots,
    Anybody,
}

impl Default for Http {
    fn default() -> Self {
        Self::new()
    }
}

impl Http {
    /// Costs nothing until the first request.
    pub fn new() -> Self {
        Self::with_env(Env::default())
    }

    /// Takes proxies and certificate authorities from `env`.
    pub fn with_env(env: Env) -> Self {
        Self {
            env,
            guard: Guard::default(),
            sleep: Arc::new(std::thread::sleep),
            clients: Arc::default(),
        }
    }

    /// Reaches only the addresses that `guard` allows.
    #[must_use]
    pub fn guarded(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Replaces the waiting between attempts.
    #[must_use]
    pub fn with_sleep(mut self, sleep: impl Fn(Duration) + Send + Sync + 'static) -> Self {
        self.sleep = Arc::new(sleep);
        self
    }

    /// Follows redirects and backs off from a busy server. No status is an error here.
    pub fn send(&self, request: &Request) -> Result<Reply, Error> {
        let mut retries = 0;
        loop {
            let outcome = self.follow(request);
            match backoff::pause(request, &outcome, retries) {
                Some(pause) => self.sleep(pause),
                None => return outcome,
            }
            retries += 1;
        }
    }

    pub(crate) fn sleep(&self, pause: Duration) {
        (self.sleep)(pause);
    }

    fn follow(&self, request: &Request) -> Result<Reply, Error> {
        let refuse = |how| Error::new(&request.url, Cause::Redirect(how));
        let (mut url, mut request) = (request.url.clone(), Cow::Borrowed(request));
        for hop in 0..=MOST_REDIRECTS {
            let reply = self.exchange(&request, &url).map_err(|error| Error {
                was_redirected: hop > 0,
                ..error
            })?;
            match reply.header("location") {
                Some(location) if matches!(reply.status, 301..=303 | 307 | 308) => {
                    // The server has acted on it, and says where the result is.
                    if request.is_custom
                        && matches!(reply.status, 302 | 303)
                        && request.method != Method::HEAD
                    {
                        let request = request.to_mut();
                        (request.method, request.body) = (Method::GET, None);
                    }
                    url = redirect(&request, &url, reply.status, location).map_err(refuse)?;
                }
                _ => return Ok(reply),
            }
        }
        Err(refuse("too many times"))
    }

    fn exchange(&self, request: &Request, url: &Url) -> Result<Reply, Error> {
        let proxy = match &request.proxy {
            Some(proxy) => Some(proxy.clone()),
            None => proxy::choose(&self.env, url).map_err(|cause| Error::new(url, cause))?,
        };
        let screen = (self.screen(request, url, proxy.is_some()))
            .map_err(|error| Error::new(url, Cause::of(&error)))?;
        let uses_tls = |url: &Url| url.scheme() == "https";
        let trust = match uses_tls(url) || proxy.as_ref().is_some_and(uses_tls) {
            false => Trust::Nobody,
            true if request.insecure => Trust::Anybody,
            true => Trust::Roots,
        };
        let route = Route {
            proxy,
            trust,
            screen,
        };
        self.client(&route)
            .and_then(|client| transmit(&client, request, url))
            .map_err(|cause| Error {
                proxy: route.proxy.map(|url| url.origin().ascii_serialization()),
                ..Error::new(url, cause)
            })
    }

    /// Checks what can be checked now, and returns what is to screen the connection itself.
    fn screen(
        &self,
        request: &Request,
        url: &Url,
        is_proxied: bool,
    ) -> Result<Option<Screen>, Screened> {
        let Some(screen) = Screen::of(&self.guard, request.is_custom) else {
            return Ok(None);
        };
        (request.proxy.iter().chain([url])).try_for_each(|it| screen.check(it))?;
        if is_proxied && let Screen::Guard(guard) = &screen {
            guard.check_through_proxy(url).map_err(Screened::Refused)?;
            // The operator's own proxy may be anywhere.
            return Ok(request.proxy.is_some().then_some(screen));
        }
        Ok(Some(screen))
    }

    fn client(&self, route: &Route) -> Result<Client, Cause> {
        let mut clients = self.clients.lock();
        if let Some(client) = clients.get(route) {
            return Ok(client.clone());
        }
        choose_tls_provider();
        let mut builder = Client::builder()
            .user_agent(concat!("towpath/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::none());
        if let Some(screen) = &route.screen {
            builder = builder.dns_resolver(Arc::new(screen.clone()));
        }
        let builder = match route.trust {
            Trust::Nobody => builder.tls_certs_only([]),
            Trust::Roots => builder.tls_certs_only(roots::load(&self.env)?),
            Trust::Anybody => builder.tls_danger_accept_invalid_certs(true),
        };
        let client = match &route.proxy {
            Some(url) => reqwest::Proxy::all(url.clone()).and_then(|it| builder.proxy(it).build()),
            None => builder.no_proxy().build(),
        };
        let client = client.map_err(|error| Cause::of(&error))?;
        clients.insert(route.clone(), client.clone());
        Ok(client)
    }
}

/// Comes before any TLS client is built.
pub fn choose_tls_provider() {
    #[expect(
        deprecated,
        reason = "ring builds quickly, but has no post-quantum keys"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // Fails only when there is one already.
    provider.install_default().ok();
}

fn redirect(
    request: &Request,
    from: &Url,
    status: u16,
    location: &str,
) -> Result<Url, &'static str> {
    let to = from.join(location).map_err(|_| "to an invalid URL")?;
    if from.scheme() == "https" && to.scheme() != "https" {
        return Err("from HTTPS to a connection without TLS");
    }
    // A body may hold credentials too, and only 307 and 308 ask for it again.
    if request.body.is_some() && (status < 307 || to.origin() != from.origin()) {
        return Err("to where its body cannot follow");
    }
    Ok(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_may_add_tls_but_not_drop_it() {
        let follows = |from: &str, to| {
            let request = Request::get(from.parse().unwrap());
            redirect(&request, &request.url, 302, to).is_ok()
        };
        assert!(follows("http://a.test", "https://a.test"));
        assert!(!follows("https://a.test", "http://a.test"));
    }
}
