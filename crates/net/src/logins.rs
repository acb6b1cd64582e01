//! The user's own registry logins: what [`Auth::Ambient`](crate::Auth::Ambient) means to a registry.
//!
//! Docker's order holds: the registry's entry in `credHelpers`, else `credsStore`, then `auths`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::Deserialize;

use crate::{Env, Error, Secret, redact};

/// `docker login` files Docker Hub under this name.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

/// Time enough for a person to unlock a keychain.
const HELPER_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Login {
    Basic {
        username: String,
        password: Secret,
    },
    /// An OAuth refresh token, for the registry's token service.
    IdentityToken(Secret),
    /// A bearer token, for the registry itself.
    RegistryToken(Secret),
}

/// Finds its files and helper programs through an environment, by default that of this process.
#[derive(Clone, Default)]
pub struct Logins {
    env: Env,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    auths: Option<BTreeMap<String, Entry>>,
    cred_helpers: Option<BTreeMap<String, String>>,
    creds_store: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    auth: String,
    username: String,
    password: String,
    identitytoken: String,
    registrytoken: String,
}

impl Logins {
    pub fn with_env(env: Env) -> Self {
        Self { env }
    }

    /// Docker's login for `registry`, a host with an optional port.
    pub fn for_images(&self, registry: &str) -> Result<Option<Login>, Error> {
        let directory = self.path("DOCKER_CONFIG").or_else(|| self.home(".docker"));
        self.find(directory.map(|it| it.join("config.json")), registry)
    }

    /// Helm's login for `registry`, or else Docker's.
    pub fn for_charts(&self, registry: &str) -> Result<Option<Login>, Error> {
        let file = self.path("HELM_REGISTRY_CONFIG").or_else(|| {
            let directory = self.path("HELM_CONFIG_HOME").or_else(|| {
                let is_mac = cfg!(target_os = "macos");
                let usual = self.home(if is_mac {
                    "Library/Preferences"
                } else {
                    ".config"
                });
                Some(self.path("XDG_CONFIG_HOME").or(usual)?.join("helm"))
            });
            Some(directory?.join("registry/config.json"))
        });
        match self.find(file, registry)? {
            None => self.for_images(registry),
            login => Ok(login),
        }
    }

    fn path(&self, variable: &str) -> Option<PathBuf> {
        self.env.get(variable).map(Into::into)
    }

    fn home(&self, relative: &str) -> Option<PathBuf> {
        Some(self.path("HOME")?.join(relative))
    }

    fn find(&self, file: Option<PathBuf>, registry: &str) -> Result<Option<Login>, Error> {
        let Some(path) = file else { return Ok(None) };
        let invalid = |reason| Error::Config {
            path: path.clone(),
            reason,
        };
        let Some(config) = read_config(&path).map_err(invalid)? else {
            return Ok(None);
        };
        let key = canonical_key(registry);
        let helper = lookup(config.cred_helpers, &key).or(config.creds_store);
        if let Some(helper) = helper.filter(|helper| !helper.is_empty()) {
            let program = format!("docker-credential-{helper}");
            let login = self.ask(&program, &key).map_err(|reason| Error::Helper {
                program,
                registry: registry.to_owned(),
                reason: redact(&reason),
            })?;
            if login.is_some() {
                return Ok(login);
            }
        }
        let entry = lookup(config.auths, &key).unwrap_or_default();
        entry
            .login()
            .map_err(|reason| invalid(format!("for {registry}, {reason}")))
    }

    fn ask(&self, program: &str, key: &str) -> Result<Option<Login>, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Answer {
            username: String,
            secret: String,
        }

        let mut command = Command::new(program);
        command.arg("get");
        command.envs(self.env.get("PATH").map(|path| ("PATH", path)));
        let deadline = Instant::now() + HELPER_TIMEOUT;
        let output = towpath_process::run(&mut command, key.as_bytes(), Some(deadline))
            .map_err(|error| error.to_string())?;
        if !output.status.success() {
            // The protocol has helpers say what went wrong on standard output, in fixed words.
            let said = [output.stdout, output.stderr].join(&b'\n');
            return match String::from_utf8_lossy(&said).trim() {
                said if said.contains("credentials not found") => Ok(None),
                "" => Err(output.status.to_string()),
                said => Err(said.to_owned()),
            };
        }
        let Answer { username, secret } = serde_json::from_slice(&output.stdout)
            .map_err(|_| "its answer is not JSON with a Username and a Secret")?;
        Ok(match username.as_str() {
            _ if secret.is_empty() => None,
            "<token>" => Some(Login::IdentityToken(Secret::new(secret))),
            _ => Some(Login::Basic {
                username,
                password: Secret::new(secret),
            }),
        })
    }
}

impl Entry {
    fn login(self) -> Result<Option<Login>, &'static str> {
        if !self.registrytoken.is_empty() {
            return Ok(Some(Login::RegistryToken(Secret::new(self.registrytoken))));
        }
        if !self.identitytoken.is_empty() {
            return Ok(Some(Login::IdentityToken(Secret::new(self.identitytoken))));
        }
        let pair = match self.auth.trim().trim_end_matches('=') {
            "" if self.password.is_empty() => return Ok(None),
            "" => Some(format!("{}:{}", self.username, self.password)),
            encoded => {
                let decoded = BASE64_STANDARD_NO_PAD.decode(encoded).ok();
                decoded.and_then(|pair| String::from_utf8(pair).ok())
            }
        };
        let pair = pair.as_deref().and_then(|pair| pair.split_once(':'));
        let (username, password) = pair.ok_or("`auth` is not USER:PASSWORD in base64")?;
        Ok(Some(Login::Basic {
            username: username.to_owned(),
            password: Secret::new(password),
        }))
    }
}

fn read_config(path: &Path) -> Result<Option<Config>, String> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.to_string()),
        Ok(json) if json.trim_ascii().is_empty() => Ok(None),
        // The parser's own message would quote the value, which may be a password.
        Ok(json) => serde_json::from_slice(&json).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            format!("it is not a Docker config at line {line}, column {column}")
        }),
    }
}

fn lookup<T>(entries: Option<BTreeMap<String, T>>, key: &str) -> Option<T> {
    let mut entries = entries?;
    entries.remove(key).or_else(|| {
        let found = entries.into_iter().find(|(it, _)| canonical_key(it) == key);
        found.map(|(_, entry)| entry)
    })
}

/// Older clients wrote whole URLs as keys, and Docker Hub has several names.
fn canonical_key(name: &str) -> String {
    let name = name.split_once("://").map_or(name, |(_, rest)| rest);
    let host = name.split_once('/').map_or(name, |(host, _)| host);
    match host.to_lowercase().as_str() {
        "docker.io" | "index.docker.io" | "registry-1.docker.io" => DOCKER_HUB_KEY.to_owned(),
        host => host.to_owned(),
    }
}
