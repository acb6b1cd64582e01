//! Repository URLs.
//!
//! An [`Address`] holds no password, names one of git's own transports, and cannot be read as an
//! option or as the name of a configured remote.

use std::path::{self, Path};

use percent_encoding::percent_decode_str;
use towpath_net::{Auth, Secret, mask_url_passwords, split_userinfo};

use crate::Error;

#[derive(Debug)]
pub(crate) struct Address {
    /// As git is given it. An SSH login name stays, since it is part of the address.
    pub(crate) url: String,
    /// Equal for all spellings of one repository.
    pub(crate) key: String,
    pub(crate) transport: Transport,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Transport {
    Local,
    /// `origin` is the scheme, host and port.
    Http {
        origin: String,
    },
    Ssh,
    Daemon,
}

impl Address {
    /// Also returns the credential that was written in the URL.
    pub(crate) fn parse(text: &str) -> Result<(Self, Option<Auth>), Error> {
        let (url, auth) = match split_userinfo(text) {
            (url, None) => split_username(url),
            split => split,
        };
        match Self::classify(&url) {
            Ok(address) => Ok((address, auth)),
            Err(reason) => Err(Error::Url {
                url: mask_url_passwords(&url),
                reason,
            }),
        }
    }

    fn classify(url: &str) -> Result<Self, &'static str> {
        if url.is_empty() {
            return Err("it is empty");
        }
        if url.starts_with('-') {
            return Err("it starts with a dash");
        }
        if url.contains(char::is_control) {
            return Err("it contains a control character");
        }
        match url.split_once(':').filter(|(head, _)| !head.contains('/')) {
            None => Self::local(url),
            Some((scheme, rest)) if rest.starts_with("//") => {
                Self::with_scheme(&scheme.to_ascii_lowercase(), &rest[2..])
            }
            Some((head, rest)) if rest.starts_with(':') && !head.contains('[') => {
                Err("remote helpers such as `ext::` are not supported")
            }
            Some(_) => Self::scp_like(url),
        }
    }

    fn with_scheme(scheme: &str, rest: &str) -> Result<Self, &'static str> {
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let origin = format!("{scheme}://{authority}");
        let (transport, default_port) = match scheme {
            "https" => (Transport::Http { origin }, ":443"),
            "http" => (Transport::Http { origin }, ":80"),
            "ssh" => (Transport::Ssh, ":22"),
            "git" => (Transport::Daemon, ":9418"),
            "file" if !authority.is_empty() => return Err("a file URL starts with `file:///`"),
            "file" => {
                return Ok(Self {
                    url: format!("file://{path}"),
                    ..Self::local(path)?
                });
            }
            _ => return Err("the scheme must be https, http, ssh, git or file"),
        };
        let host = normal_authority(authority.strip_suffix(default_port).unwrap_or(authority))?;
        Ok(Self {
            url: format!("{scheme}://{rest}"),
            key: format!("{scheme}://{host}{}", without_suffix(path)),
            transport,
        })
    }

    /// `git@example.com:acme/deploy.git`
    fn scp_like(url: &str) -> Result<Self, &'static str> {
        let (authority, path) = url.rsplit_once(':').unwrap_or((url, ""));
        if path.starts_with('-') {
            return Err("its path starts with a dash");
        }
        Ok(Self {
            url: url.to_owned(),
            key: format!("{}:{}", normal_authority(authority)?, without_suffix(path)),
            transport: Transport::Ssh,
        })
    }

    fn local(path: &str) -> Result<Self, &'static str> {
        let absolute = path::absolute(path).map_err(|_| "it cannot be made an absolute path")?;
        let url = absolute
            .to_str()
            .ok_or("the current directory is not UTF-8")?;
        let real = Path::new(url)
            .canonicalize()
            .or_else(|_| Path::new(&format!("{}.git", without_suffix(url))).canonicalize())
            .unwrap_or_else(|_| absolute.clone());
        Ok(Self {
            url: url.to_owned(),
            key: without_suffix(&real.to_string_lossy()).to_owned(),
            transport: Transport::Local,
        })
    }
}

/// Moves a lone user name out of an HTTP URL, as a credential with no password.
fn split_username(url: String) -> (String, Option<Auth>) {
    if let Some((scheme, rest)) = url.split_once("://")
        && matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https")
        && let Some((name, _)) = rest.split('/').next().and_then(|all| all.rsplit_once('@'))
    {
        let auth = Auth::Basic {
            username: percent_decode_str(name).decode_utf8_lossy().into_owned(),
            password: Secret::new(""),
        };
        return (
            format!("{scheme}://{}", &rest[name.len() + 1..]),
            Some(auth),
        );
    }
    (url, None)
}

fn normal_authority(authority: &str) -> Result<String, &'static str> {
    let (login, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let port = host.rsplit_once(':').filter(|_| !host.ends_with(']'));
    if host.is_empty() || host.starts_with(':') {
        Err("it has no host")
    } else if host.starts_with('-') || login.starts_with('-') {
        Err("its host or user starts with a dash")
    } else if host.contains([' ', '*', '?', '#', '\\']) {
        Err("its host is not a valid name")
    } else if port.is_some_and(|(_, port)| port.parse::<u16>().is_err()) {
        Err("its port is not a number")
    } else if login.contains(':') {
        Err("only an HTTP URL can carry a password")
    } else {
        Ok(format!("{login}{}", host.to_ascii_lowercase()))
    }
}

fn without_suffix(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    path.trim_end_matches('/')
}
