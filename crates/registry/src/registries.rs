//! The entry point, which keeps tokens between calls.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use towpath_net::{Auth, Env, Http, Login, Logins, Privilege, redact, split_userinfo};

use crate::cache::Cache;
use crate::name::Name;
use crate::session::{Credentials, Session};
use crate::{Error, Repository};

/// Clones share their tokens.
#[derive(Clone)]
pub struct Registries {
    pub(crate) http: Http,
    cache_dir: PathBuf,
    logins: Logins,
    sessions: Arc<Mutex<HashMap<SessionKey, Arc<Session>>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct SessionKey {
    name: Name,
    identity: String,
    insecure: bool,
}

/// Decides whose logins [`Auth::Ambient`] means.
pub(crate) enum Content {
    Images,
    Charts,
}

impl Registries {
    /// Touches neither the network nor the disk. The guard of `http` holds for logins and caches too.
    pub fn new(http: Http, cache_dir: PathBuf) -> Self {
        let logins = match http.guard().allows(Privilege::OwnCredentials) {
            true => Logins::default(),
            false => Logins::with_env(Env::empty()),
        };
        Self {
            http,
            cache_dir,
            logins,
            sessions: Arc::default(),
        }
    }

    /// Resolves [`Auth::Ambient`] with `logins`, and not with those of the user running this.
    #[must_use]
    pub fn with_logins(self, logins: Logins) -> Self {
        Self {
            logins,
            sessions: Arc::default(),
            ..self
        }
    }

    /// `url` is `nginx`, `host:port/a/b` or `oci://host/a/b`. With `insecure` any certificate is
    /// accepted; only a loopback registry may do without one.
    pub fn repository(&self, url: &str, auth: Auth, insecure: bool) -> Result<Repository, Error> {
        self.open(Content::Images, url, auth, insecure)
    }

    /// As [`Self::repository`], but [`Auth::Ambient`] means Helm's logins.
    pub fn chart_repository(
        &self,
        url: &str,
        auth: Auth,
        insecure: bool,
    ) -> Result<Repository, Error> {
        self.open(Content::Charts, url, auth, insecure)
    }

    pub(crate) fn open(
        &self,
        content: Content,
        url: &str,
        auth: Auth,
        insecure: bool,
    ) -> Result<Repository, Error> {
        let (url, auth) = with_userinfo(url, auth)?;
        let name = Name::parse(&url)?;
        let (identity, logins) = (auth.identity(), self.logins.clone());
        let (identity, credentials) = match (auth, content) {
            (Auth::Basic { username, password }, _) => {
                let login = Login::Basic { username, password };
                (identity, Credentials::Given(login))
            }
            (_, Content::Images) => (identity + "/docker", Credentials::Docker(logins)),
            (_, Content::Charts) => (identity + "/helm", Credentials::Helm(logins)),
        };
        // What an unverified server sent must not be served later as verified.
        let reader = self
            .http
            .guard()
            .cache_key(format!("{identity} {insecure}"));
        let cache = Cache::new(&self.cache_dir, &reader, &name);
        let key = SessionKey {
            name: name.clone(),
            identity,
            insecure,
        };
        let mut sessions = self.sessions.lock();
        let start = || Arc::new(Session::new(self.http.clone(), name, credentials, insecure));
        Ok(Repository {
            session: Arc::clone(sessions.entry(key).or_insert_with(start)),
            cache,
        })
    }
}

/// Takes the credentials out of `url`. They count when `auth` names none, and the result is never
/// an SSH key.
pub(crate) fn with_userinfo(url: &str, auth: Auth) -> Result<(String, Auth), Error> {
    let (url, written) = split_userinfo(url.trim());
    match auth {
        Auth::Ambient => Ok((url, written.unwrap_or(auth))),
        Auth::Basic { .. } => Ok((url, auth)),
        Auth::SshKey(_) => Err(Error::SshKey {
            repository: redact(&url),
        }),
    }
}
