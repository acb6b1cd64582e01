//! What the providers share: addresses, headers and logins.

use std::time::Duration;

use serde_json::Value as Json;
use towpath_model::url::without_userinfo;
use towpath_model::{Authentication, Header, OAuth2};
use towpath_net::{Http, Method, Reply, Request, Secret, Url, redact, split_userinfo};

pub(super) const FORM: &str = "application/x-www-form-urlencoded";

pub(super) struct Client<'a> {
    pub(super) http: &'a Http,
    pub(super) headers: &'a [Header],
    pub(super) authentication: &'a Authentication,
    pub(super) timeout: Duration,
    pub(super) insecure: bool,
}

pub(super) struct Address {
    pub(super) url: Url,
    /// Masked as it was written: once normalized, a secret in it would not be recognised.
    pub(super) shown: String,
}

impl Address {
    pub(super) fn new(written: &str) -> Result<Self, String> {
        let written = written.trim();
        // Makes its password a secret.
        split_userinfo(written);
        let mut shown = without_userinfo(&redact(written));
        shown.truncate(shown.find(['?', '#']).unwrap_or(shown.len()));
        match Url::parse(written) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self { url, shown }),
            _ => Err(format!("`{shown}` is not an http:// or https:// address")),
        }
    }
}

/// Zero counts as not given.
pub(super) fn timeout(seconds: Option<u32>, default: u32) -> Duration {
    Duration::from_secs(seconds.filter(|it| *it > 0).unwrap_or(default).into())
}

pub(super) fn form(fields: &[(&str, &str)]) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields).finish()
}

impl Client<'_> {
    /// Sent once: a measurement that goes wrong is counted, not hidden. `content_type` yields to a
    /// header of the metric's own.
    pub(super) fn send(
        &self,
        method: Method,
        address: &Address,
        body: Option<Vec<u8>>,
        content_type: Option<&str>,
    ) -> Result<Reply, String> {
        let mut request = Request::custom(method, address.url.clone(), body);
        let is_typed = (self.headers.iter()).any(|it| it.key.eq_ignore_ascii_case("content-type"));
        if let Some(content_type) = content_type.filter(|_| !is_typed) {
            request = request.header("content-type", content_type);
        }
        for Header { key, value } in self.headers {
            request = request.private_header(key, value.trim());
        }
        if let Some(login) = &self.authentication.basic_auth {
            request = request.basic(&login.username, &Secret::new(&login.password));
        }
        if let Some(login) = &self.authentication.oauth2 {
            request = request.bearer(&self.token(login)?);
        }
        self.exchange(request, address)
    }

    /// Servers take the client's credentials in a header or in the form, and do not say which.
    fn token(&self, login: &OAuth2) -> Result<Secret, String> {
        let (address, scope) = (Address::new(&login.token_url)?, login.scopes.join(" "));
        let secret = Secret::new(&login.client_secret);
        let mut fields = vec![("grant_type", "client_credentials")];
        fields.extend((!scope.is_empty()).then_some(("scope", scope.as_str())));
        let post = |fields: &[_]| {
            Request::custom(Method::POST, address.url.clone(), Some(form(fields).into()))
                .header("content-type", FORM)
        };
        let encoded =
            |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let password = Secret::new(encoded(secret.expose()));
        let request = post(&fields).basic(&encoded(&login.client_id), &password);
        let mut reply = self.exchange(request, &address)?;
        if matches!(reply.status, 400 | 401) {
            fields.push(("client_id", &login.client_id));
            fields.push(("client_secret", secret.expose()));
            reply = self.exchange(post(&fields), &address)?;
        }
        let json: Json = serde_json::from_slice(&reply.body).unwrap_or_default();
        let token = json["access_token"].as_str().filter(|_| reply.is_success());
        (token.map(Secret::short_lived))
            .ok_or_else(|| format!("{} gave no token: {}", address.shown, reply.complaint()))
    }

    fn exchange(&self, request: Request, address: &Address) -> Result<Reply, String> {
        let request = request.timeout(self.timeout).insecure(self.insecure);
        (self.http.send(&request))
            .map_err(|error| format!("the request to {} failed: {}", address.shown, error.cause))
    }
}
