//! What `towpath login` has saved for a server: one file for each, that only its user can read.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use serde::{Deserialize, Serialize};
use towpath_net::{Env, Http, Secret, Url, is_loopback};

use crate::exit::Error;
use crate::files;

const PLAIN_HTTP: &str = "TOWPATH_PLAIN_HTTP";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct SavedLogin {
    pub(crate) token: Option<String>,
    /// PEM certificates to trust for this server, beside the system's.
    pub(crate) certificates: Option<PathBuf>,
    pub(crate) allows_plain_http: bool,
}

impl SavedLogin {
    /// Empty if there is none.
    pub(crate) fn of(server: &Url) -> Result<Self, Error> {
        let Ok(path) = file(server, "json") else {
            return Ok(Self::default());
        };
        match fs::read(&path) {
            Ok(json) => serde_json::from_slice(&json).map_err(|_| {
                Error::failed(format!(
                    "{} is damaged; run `towpath login` again",
                    path.display()
                ))
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(files::unreadable(&path, &error)),
        }
    }

    /// It gets its own copy of the certificates. Returns where it is.
    pub(crate) fn save(mut self, server: &Url) -> Result<PathBuf, Error> {
        if let Some(source) = &mut self.certificates {
            let pem = fs::read(&source).map_err(|it| files::unreadable(source, &it))?;
            *source = file(server, "pem")?;
            write(source, &pem)?;
        }
        let path = file(server, "json")?;
        write(
            &path,
            &serde_json::to_vec_pretty(&self).map_err(Error::failed)?,
        )?;
        Ok(path)
    }

    pub(crate) fn check_transport(&self, server: &Url) -> Result<(), Error> {
        let is_asked =
            self.allows_plain_http || env::var_os(PLAIN_HTTP).is_some_and(|it| it == "1");
        match server.scheme() == "https" || is_loopback(server) || is_asked {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "a token would cross the network unprotected; use https://, or else \
                 `towpath login --plain-http` or {PLAIN_HTTP}=1"
            ))),
        }
    }

    pub(super) fn token_for(&self, server: &Url) -> Result<Option<Secret>, Error> {
        let token = self.token.as_ref().map(Secret::new);
        token
            .map(|it| self.check_transport(server).map(|()| it))
            .transpose()
    }

    pub(super) fn http(&self) -> Http {
        let Some(certificates) = &self.certificates else {
            return Http::new();
        };
        let own = |name| (name, env::var_os(name).unwrap_or_default());
        Http::with_env(Env::from([
            ("SSL_CERT_FILE", certificates.into()),
            own("HTTPS_PROXY"),
            own("https_proxy"),
            own("NO_PROXY"),
            own("no_proxy"),
        ]))
    }
}

fn file(server: &Url, extension: &str) -> Result<PathBuf, Error> {
    let from = |variable| {
        env::var_os(variable)
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
    };
    let home = from("XDG_CONFIG_HOME").or_else(|| from("HOME").map(|it| it.join(".config")));
    let home = home.ok_or_else(|| Error::failed("HOME is not set, so a login cannot be saved"))?;
    let (scheme, host) = (server.scheme(), server.host_str().unwrap_or_default());
    let port = server.port_or_known_default().unwrap_or_default();
    Ok(home.join(format!(
        "towpath/servers/{scheme}_{host}_{port}.{extension}"
    )))
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    (DirBuilder::new().recursive(true).mode(0o700))
        .create(path.parent().unwrap_or(path))
        .and_then(|()| towpath_steps::replace_file(path, bytes, 0o600))
        .map_err(|error| files::unwritable(path, error))
}
