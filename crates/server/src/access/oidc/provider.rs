//! The authorization code flow, with PKCE.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, iter};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;
use towpath_net::{Http, Method, Request, Secret, Url, is_loopback};

use super::identity::{self, Identity};
use super::{CALLBACK, OidcOptions};

/// Short, so that new keys are soon known.
const FRESH_FOR: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(15);
const MOST_AT_ONCE: usize = 8;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub(in crate::access) struct Provider {
    options: OidcOptions,
    callback: String,
    http: Http,
    /// It is asked only when someone signs in, so tokens work while it is down.
    discovered: Mutex<Option<(Instant, CoreProviderMetadata)>>,
    /// Keeps a slow provider from taking the threads that other requests need.
    pub(super) turns: Arc<Semaphore>,
}

pub(super) enum Failure {
    Unavailable(String),
    Refused(String),
}

impl Provider {
    pub(in crate::access) fn new(options: OidcOptions, own_url: &str) -> Self {
        Self {
            options,
            callback: format!("{own_url}{CALLBACK}"),
            http: Http::new(),
            discovered: Mutex::default(),
            turns: Arc::new(Semaphore::new(MOST_AT_ONCE)),
        }
    }

    pub(super) fn authorization_url(&self, secrets: [String; 3]) -> Result<Url, Failure> {
        let ([state, nonce, verifier], metadata) = (secrets, self.metadata()?);
        let mut scopes = self.options.scopes.clone();
        if scopes.is_empty() {
            // Some providers refuse a scope that they do not know.
            let offered = metadata.scopes_supported().into_iter().flatten();
            let groups = offered.map(|it| it.as_str()).find(|it| *it == "groups");
            scopes.extend(
                ["email", "profile"]
                    .into_iter()
                    .chain(groups)
                    .map(Into::into),
            );
        }
        let challenge =
            PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier));
        let (url, ..) = (self.client(metadata)?)
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                || CsrfToken::new(state),
                || Nonce::new(nonce),
            )
            .add_scopes(
                scopes
                    .into_iter()
                    .filter(|it| it != "openid")
                    .map(Scope::new),
            )
            .set_pkce_challenge(challenge)
            .url();
        Ok(url)
    }

    pub(super) fn identify(&self, code: String, secrets: [String; 3]) -> Result<Identity, Failure> {
        let ([_, nonce, verifier], client) = (secrets, self.client(self.metadata()?)?);
        let tokens = (client
            .exchange_code(AuthorizationCode::new(code))
            .map_err(unavailable)?)
        .set_pkce_verifier(PkceCodeVerifier::new(verifier))
        .request(&|request| self.call(request))
        .map_err(|error| match error {
            RequestTokenError::ServerResponse(said) => Failure::Refused(said.to_string()),
            other => unavailable(other),
        })?;
        let refused = |why: &str| Failure::Refused(why.to_owned());
        let id_token = tokens.id_token().ok_or(refused("it sent no ID token"))?;
        // This checks the signature, issuer, audience, expiry and nonce.
        (id_token.claims(&client.id_token_verifier(), &Nonce::new(nonce)))
            .map_err(|error| refused(&format!("its ID token is not valid: {}", causes(&error))))?;
        let mut claims =
            payload(&id_token.to_string()).ok_or(refused("its ID token is malformed"))?;

        let lacks = |name: &str| !claims.contains_key(name);
        if let Some(url) = client.user_info_url()
            && (lacks("email_verified") || lacks(&self.options.groups_claim))
        {
            let more = self.user_info(url.url(), tokens.access_token().secret())?;
            if more.get("sub") != claims.get("sub") {
                return Err(refused("its user info is about someone else"));
            }
            identity::complete(&mut claims, more);
        }
        Ok(Identity::of(&claims.into(), &self.options))
    }

    fn user_info(&self, url: &Url, token: &str) -> Result<Map<String, Value>, Failure> {
        let token = Secret::short_lived(token);
        let request = Request::get(safe(url.clone()).map_err(unavailable)?).bearer(&token);
        let reply = self.http.send(&request.timeout(PATIENCE));
        let reply = reply.and_then(|it| it.success()).map_err(unavailable)?;
        serde_json::from_slice(&reply.body).map_err(unavailable)
    }

    fn metadata(&self) -> Result<CoreProviderMetadata, Failure> {
        let discovered = || self.discovered.lock();
        let fresh = discovered()
            .clone()
            .filter(|(at, _)| at.elapsed() < FRESH_FOR);
        if let Some((_, metadata)) = fresh {
            return Ok(metadata);
        }
        let issuer = IssuerUrl::new(self.options.issuer.clone()).map_err(unavailable)?;
        let metadata = CoreProviderMetadata::discover(&issuer, &|request| self.call(request));
        let metadata = metadata.map_err(unavailable)?;
        *discovered() = Some((Instant::now(), metadata.clone()));
        Ok(metadata)
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Result<Client, Failure> {
        let methods = metadata.token_endpoint_auth_methods_supported();
        let how =
            match methods.is_none_or(|it| it.contains(&CoreClientAuthMethod::ClientSecretBasic)) {
                true => AuthType::BasicAuth,
                false => AuthType::RequestBody,
            };
        let id = ClientId::new(self.options.client_id.clone());
        let secret = (self.options.client_secret.as_ref())
            .map(|it| ClientSecret::new(it.expose().to_owned()));
        let callback = RedirectUrl::new(self.callback.clone()).map_err(unavailable)?;
        let client = CoreClient::from_provider_metadata(metadata, id, secret);
        Ok(client.set_auth_type(how).set_redirect_uri(callback))
    }

    fn call(&self, request: HttpRequest) -> io::Result<HttpResponse> {
        let (head, body) = request.into_parts();
        let url = safe(Url::parse(&head.uri.to_string()).map_err(io::Error::other)?)?;
        let mut request = match head.method {
            Method::POST => Request::post(url, "application/x-www-form-urlencoded", body),
            _ => Request::get(url),
        };
        if let Some(value) = (head.headers.get("authorization")).and_then(|it| it.to_str().ok()) {
            request = request.private_header("authorization", value);
        }
        let request = request
            .header("accept", "application/json")
            .timeout(PATIENCE);
        let reply = self.http.send(&request).map_err(io::Error::other)?;
        let mut response = axum::http::Response::builder().status(reply.status);
        if let Some(kind) = reply.header("content-type") {
            response = response.header("content-type", kind);
        }
        response.body(reply.body).map_err(io::Error::other)
    }
}

fn safe(url: Url) -> io::Result<Url> {
    match url.scheme() == "https" || is_loopback(&url) {
        true => Ok(url),
        false => Err(io::Error::other(format!("{url} does not use TLS"))),
    }
}

/// All of a token's claims, with those that the library has no type for.
pub(in crate::access) fn payload(token: &str) -> Option<Map<String, Value>> {
    let json = BASE64_URL_SAFE_NO_PAD
        .decode(token.split('.').nth(1)?)
        .ok()?;
    serde_json::from_slice(&json).ok()
}

fn unavailable(error: impl Error) -> Failure {
    Failure::Unavailable(causes(&error))
}

fn causes(error: &dyn Error) -> String {
    let chain = iter::successors(Some(error), |&it| it.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
