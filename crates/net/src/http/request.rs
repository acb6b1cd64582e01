//! What is sent, as plain data that can be sent again.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use url::Url;

use crate::Secret;

#[derive(Clone)]
#[must_use]
pub struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) authorization: Option<String>,
    pub(super) body: Option<Vec<u8>>,
    pub(super) repeatable: bool,
    pub(super) insecure: bool,
    pub(super) limit: u64,
    pub(super) timeout: Duration,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            headers: Vec::new(),
            authorization: None,
            body: None,
            repeatable: true,
            insecure: false,
            limit: 10 << 20,
            timeout: Duration::from_secs(60),
        }
    }

    pub fn head(url: Url) -> Self {
        Self {
            method: Method::HEAD,
            ..Self::get(url)
        }
    }

    /// Is not sent again after a server error, unless marked [`repeatable`](Self::repeatable).
    pub fn post(url: Url, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let request = Self {
            method: Method::POST,
            body: Some(body.into()),
            repeatable: false,
            ..Self::get(url)
        };
        request.header("content-type", content_type)
    }

    /// Not for credentials: these headers follow every redirect.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn basic(mut self, username: &str, password: &Secret) -> Self {
        let pair = BASE64_STANDARD.encode(format!("{username}:{}", password.expose()));
        self.authorization = Some(format!("Basic {pair}"));
        self
    }

    pub fn bearer(mut self, token: &Secret) -> Self {
        self.authorization = Some(format!("Bearer {}", token.expose()));
        self
    }

    /// Says that no harm comes of the server acting on this twice.
    pub fn repeatable(mut self) -> Self {
        self.repeatable = true;
        self
    }

    /// Accepts any certificate.
    pub fn insecure(mut self, insecure: bool) -> Self {
        self.insecure = insecure;
        self
    }

    /// The largest reply to accept; 10 MiB by default.
    pub fn limit(mut self, bytes: u64) -> Self {
        self.limit = bytes;
        self
    }

    /// For each attempt, reply included; a minute by default.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }
}
