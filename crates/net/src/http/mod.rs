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

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

pub use self::error::{Cause, Error, display_url};
pub use self::proxy::is_loopback;
pub use self::reply::Reply;
pub use self::request::Request;
use crate::Env;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;

/// Clones share their connections.
#[derive(Clone)]
pub struct Http {
    env: Env,
    sleep: Arc<dyn Fn(Duration) + Send + Sync>,
    clients: Arc<Mutex<HashMap<Route, Client>>>,
}

/// What has to be settled when a client is built.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Route {
    proxy: Option<Url>,
    trust: Trust,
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
            sleep: Arc::new(std::thread::sleep),
            clients: Arc::default(),
        }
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
        let mut url = request.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let reply = self.exchange(request, &url)?;
            match reply.header("location") {
                Some(location) if matches!(reply.status, 301..=303 | 307 | 308) => {
                    url = redirect(request, &url, reply.status, location).map_err(refuse)?;
                }
                _ => return Ok(reply),
            }
        }
        Err(refuse("too many times"))
    }

    fn exchange(&self, request: &Request, url: &Url) -> Result<Reply, Error> {
        let proxy = proxy::choose(&self.env, url).map_err(|cause| Error::new(url, cause))?;
        let uses_tls = |url: &Url| url.scheme() == "https";
        let trust = match uses_tls(url) || proxy.as_ref().is_some_and(uses_tls) {
            false => Trust::Nobody,
            true if request.insecure => Trust::Anybody,
            true => Trust::Roots,
        };
        let route = Route { proxy, trust };
        self.client(&route)
            .and_then(|client| transmit(&client, request, url))
            .map_err(|cause| Error {
                proxy: route.proxy.map(|url| url.origin().ascii_serialization()),
                ..Error::new(url, cause)
            })
    }

    fn client(&self, route: &Route) -> Result<Client, Cause> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(route) {
            return Ok(client.clone());
        }
        #[expect(
            deprecated,
            reason = "ring builds quickly, but has no post-quantum keys"
        )]
        let provider = rustls::crypto::ring::default_provider();
        // Fails only when there is one already.
        provider.install_default().ok();

        let builder = Client::builder()
            .user_agent(concat!("towpath/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::none());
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

fn transmit(client: &Client, request: &Request, url: &Url) -> Result<Reply, Cause> {
    let mut outgoing = client
        .request(request.method.clone(), url.clone())
        .timeout(request.timeout);
    for (name, value) in &request.headers {
        outgoing = outgoing.header(*name, value);
    }
    if let Some(authorization) = &request.authorization
        && url.origin() == request.url.origin()
    {
        outgoing = outgoing.header("authorization", authorization);
    }
    if let Some(body) = &request.body {
        outgoing = outgoing.body(body.clone());
    }

    let mut response = outgoing.send().map_err(|error| Cause::of(&error))?;
    let mut body = Vec::new();
    let mut capped = (&mut response).take(request.limit.saturating_add(1));
    let length = capped.read_to_end(&mut body);
    if length.map_err(|error| Cause::of(&error))? as u64 > request.limit {
        return Err(Cause::TooLarge(request.limit));
    }
    Ok(Reply {
        status: response.status().as_u16(),
        url: url.clone(),
        body,
        headers: response.headers().clone(),
    })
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
