//! Authenticated requests to one repository with one credential.
//!
//! Credentials are looked up and sent only once the registry has asked for them, and only to it or
//! to the token service that it names. Nothing is sent without TLS, except on loopback.

use std::sync::OnceLock;

use parking_lot::Mutex;
use serde::Deserialize;
use towpath_net::{Cause, Http, Login, Logins, Reply, Request, Secret, is_loopback};
use url::{Position, Url, form_urlencoded};

use crate::Error;
use crate::challenge::Challenge;
use crate::name::Name;

#[derive(Clone)]
pub(crate) enum Credentials {
    Given(Login),
    Docker(Logins),
    Helm(Logins),
}

pub(crate) struct Session {
    pub(crate) name: Name,
    http: Http,
    credentials: Credentials,
    insecure: bool,
    purpose: Purpose,
    /// Set once a loopback registry has turned out not to speak TLS.
    plain_origin: OnceLock<Url>,
    grant: Mutex<Grant>,
}

/// What tokens are asked for.
enum Purpose {
    Pull,
    Push { mounting_from: Option<String> },
}

/// The answer to the registry's last challenge.
#[derive(Clone, Default)]
struct Grant {
    /// Tells threads that were refused together whether one of them has renewed it since.
    generation: u64,
    proof: Option<Proof>,
    has_login: bool,
}

#[derive(Clone)]
enum Proof {
    Basic(String, Secret),
    Bearer(Secret),
}

impl Session {
    pub(crate) fn new(http: Http, name: Name, credentials: Credentials, insecure: bool) -> Self {
        Self {
            name,
            http,
            credentials,
            insecure,
            purpose: Purpose::Pull,
            plain_origin: OnceLock::new(),
            grant: Mutex::default(),
        }
    }

    /// A session of its own, so that a token that can write is never asked for only to read.
    pub(crate) fn for_pushing(&self, mounting_from: Option<&Name>) -> Self {
        let other = mounting_from.filter(|name| **name != self.name);
        let (http, credentials) = (self.http.clone(), self.credentials.clone());
        Self {
            purpose: Purpose::Push {
                mounting_from: other.map(|name| name.path.clone()),
            },
            plain_origin: self.plain_origin.clone(),
            ..Self::new(http, self.name.clone(), credentials, self.insecure)
        }
    }

    /// Whether both reach one registry as one user.
    pub(crate) fn has_same_login(&self, other: &Self) -> bool {
        use Credentials::{Docker, Given, Helm};
        self.name.host == other.name.host
            && match (&self.credentials, &other.credentials) {
                (Given(ours), Given(theirs)) => ours == theirs,
                pair => matches!(pair, (Docker(_), Docker(_)) | (Helm(_), Helm(_))),
            }
    }

    /// The path of something in this repository.
    pub(crate) fn path(&self, rest: &str) -> String {
        format!("/v2/{}/{rest}", self.name.path)
    }

    /// Sends the request that `build` makes of the URL of `target`, a path with an optional query.
    /// Of the statuses, only a refusal is an error.
    pub(crate) fn send(
        &self,
        target: &str,
        build: impl Fn(Url) -> Request,
    ) -> Result<Reply, Error> {
        let mut grant = self.grant.lock().clone();
        let mut reply = self.attempt(target, &build, &grant)?;
        let is_ours = |reply: &Reply| reply.url.origin() == self.origin().origin();
        if reply.status == 401 && is_ours(&reply) {
            grant = self.renew(&grant, &reply)?;
            if grant.proof.is_some() {
                reply = self.attempt(target, &build, &grant)?;
            }
        }
        if !matches!(reply.status, 401 | 403) || !is_ours(&reply) {
            return Ok(reply);
        }
        // A token service that issued a token has accepted the password.
        let rejected = reply.status == 401 && matches!(grant.proof, Some(Proof::Basic(..)));
        Err(self.refusal(&reply, grant.has_login, rejected))
    }

    /// As [`Self::send`], to a URL that the registry has named. Another origin gets no credentials.
    pub(crate) fn send_to(
        &self,
        url: &Url,
        build: impl Fn(Url) -> Request,
    ) -> Result<Reply, Error> {
        if url.origin() == self.origin().origin() {
            return self.send(&url[Position::BeforePath..Position::AfterQuery], build);
        }
        Ok(self
            .http
            .send(&build(url.clone()).insecure(self.insecure))?)
    }

    fn refusal(&self, reply: &Reply, has_login: bool, rejected: bool) -> Error {
        match (
            Error::refusal(&self.name, reply, has_login, rejected),
            &self.purpose,
        ) {
            (
                Error::Denied {
                    repository,
                    complaint,
                },
                Purpose::Push { .. },
            ) => Error::PushDenied {
                repository,
                complaint,
            },
            (error, _) => error,
        }
    }

    fn scopes(&self) -> Vec<String> {
        let scope = |path: &str, actions| format!("repository:{path}:{actions}");
        match &self.purpose {
            Purpose::Pull => vec![scope(&self.name.path, "pull")],
            Purpose::Push { mounting_from } => [scope(&self.name.path, "pull,push")]
                .into_iter()
                .chain(mounting_from.iter().map(|path| scope(path, "pull")))
                .collect(),
        }
    }

    fn attempt(
        &self,
        target: &str,
        build: &impl Fn(Url) -> Request,
        grant: &Grant,
    ) -> Result<Reply, Error> {
        let send = |origin: &Url| {
            let mut url = origin.clone();
            let (path, query) = target.split_once('?').unzip();
            url.set_path(path.unwrap_or(target));
            url.set_query(query);
            let request = build(url).insecure(self.insecure);
            self.http.send(&match &grant.proof {
                Some(Proof::Basic(username, password)) => request.basic(username, password),
                Some(Proof::Bearer(token)) => request.bearer(token),
                None => request,
            })
        };
        let origin = self.origin();
        match send(origin) {
            Err(error) if error.cause == Cause::NotTls && is_loopback(origin) => {
                let plain = format!("http://{}", self.name.host).parse();
                let plain = plain.map_err(|_| error)?;
                Ok(send(self.plain_origin.get_or_init(|| plain))?)
            }
            outcome => Ok(outcome?),
        }
    }

    fn origin(&self) -> &Url {
        self.plain_origin.get().unwrap_or(&self.name.origin)
    }

    fn renew(&self, refused: &Grant, reply: &Reply) -> Result<Grant, Error> {
        // Held throughout, so that the other threads wait for this token and fetch none.
        let mut grant = self.grant.lock();
        if grant.generation != refused.generation {
            return Ok(grant.clone());
        }
        // Read anew each time: the passwords that cloud helpers give out expire.
        let login = match &self.credentials {
            Credentials::Given(login) => Some(login.clone()),
            Credentials::Docker(logins) => logins.for_images(&self.name.host)?,
            Credentials::Helm(logins) => logins.for_charts(&self.name.host)?,
        };
        let has_login = login.is_some();
        let proof = match (Challenge::choose(reply.headers("www-authenticate")), login) {
            (_, Some(Login::RegistryToken(token))) => Some(Proof::Bearer(token)),
            (Some(Challenge::Bearer { realm, service }), login) => {
                let token = self.token(&realm, service.as_deref(), login.as_ref())?;
                Some(Proof::Bearer(token))
            }
            (_, Some(Login::Basic { username, password })) => {
                Some(Proof::Basic(username, password))
            }
            (_, Some(Login::IdentityToken(_)) | None) => None,
        };
        *grant = Grant {
            generation: grant.generation + 1,
            proof,
            has_login,
        };
        Ok(grant.clone())
    }

    fn token(
        &self,
        realm: &str,
        service: Option<&str>,
        login: Option<&Login>,
    ) -> Result<Secret, Error> {
        #[derive(Deserialize)]
        struct Issued {
            token: Option<String>,
            access_token: Option<String>,
        }

        let is_local = |url: &Url| is_loopback(url) && is_loopback(self.origin());
        let is_safe = |url: &Url| url.scheme() == "https" || is_local(url);
        let Some(mut url) = self.origin().join(realm).ok().filter(is_safe) else {
            let problem = format!("its token service {realm} is not an HTTPS URL");
            return Err(Error::bad_reply(&self.name, &problem));
        };
        let service = service.map(|service| ("service", service));

        let request = if let Some(Login::IdentityToken(token)) = login {
            let form = form_urlencoded::Serializer::new(String::new())
                .append_pair("scope", &self.scopes().join(" "))
                .extend_pairs(service)
                .append_pair("grant_type", "refresh_token")
                .append_pair("refresh_token", token.expose())
                .append_pair("client_id", "towpath")
                .finish();
            Request::post(url, "application/x-www-form-urlencoded", form).repeatable()
        } else {
            let scopes = self.scopes().into_iter().map(|scope| ("scope", scope));
            url.query_pairs_mut()
                .extend_pairs(scopes)
                .extend_pairs(service);
            match login {
                Some(Login::Basic { username, password }) => {
                    Request::get(url).basic(username, password)
                }
                _ => Request::get(url),
            }
        };
        let reply = self.http.send(&request.insecure(self.insecure))?;
        // OAuth answers a bad refresh token with 400.
        let is_oauth = matches!(login, Some(Login::IdentityToken(_)));
        let rejected = reply.status == 401 || (reply.status == 400 && is_oauth);
        if rejected || reply.status == 403 {
            return Err(self.refusal(&reply, login.is_some(), rejected));
        }
        let issued = serde_json::from_slice::<Issued>(&reply.success()?.body).ok();
        let tokens = issued
            .into_iter()
            .flat_map(|it| [it.token, it.access_token]);
        match tokens.flatten().find(|token| !token.is_empty()) {
            Some(token) => Ok(Secret::short_lived(&token)),
            None => Err(Error::bad_reply(&self.name, "it issued no token")),
        }
    }
}
