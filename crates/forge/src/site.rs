//! From a repository's git address to where its forge is on the web.

use towpath_model::{GitProvider, url};
use towpath_net::{Url, redact};

use crate::Error;

const HOST_WORDS: [(&str, GitProvider); 8] = [
    ("github", GitProvider::Github),
    ("gitlab", GitProvider::Gitlab),
    ("gitea", GitProvider::Gitea),
    ("forgejo", GitProvider::Gitea),
    ("codeberg", GitProvider::Gitea),
    ("bitbucket", GitProvider::Bitbucket),
    ("dev.azure", GitProvider::Azure),
    ("visualstudio", GitProvider::Azure),
];

/// The forge that a host's name suggests.
pub fn provider_of_host(host: &str) -> Option<GitProvider> {
    let found = HOST_WORDS.iter().find(|(word, _)| host.contains(word));
    found.map(|(_, provider)| *provider)
}

/// The HTTPS address of a repository that is given by its SSH address.
pub fn web_address(repo_url: &str) -> Result<String, Error> {
    Ok(Site::parse(repo_url)?.web().to_string())
}

pub(crate) struct Site {
    origin: Url,
    /// The segments of the path as a URL spells them, with no `.git` at the end.
    path: Vec<String>,
}

impl Site {
    pub(crate) fn parse(repo_url: &str) -> Result<Self, Error> {
        let address = url::without_userinfo(repo_url.trim());
        Self::read(&address).ok_or_else(|| Error::Address(redact(&address)))
    }

    fn read(address: &str) -> Option<Self> {
        let url = match address.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(address),
            (host, path) => Url::parse(&format!("ssh://{host}/{path}")),
        };
        let url = url.ok()?;
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path).split('/');
        let mut path: Vec<_> = path.filter(|it| !it.is_empty()).collect();
        let origin = match (url.scheme(), &*url.host_str()?.to_lowercase()) {
            ("ssh", "ssh.dev.azure.com" | "vs-ssh.visualstudio.com") => {
                let ["v3", organization, project, name] = path[..] else {
                    return None;
                };
                path = vec![organization, project, "_git", name];
                "https://dev.azure.com".to_owned()
            }
            (_, "ssh.github.com" | "www.github.com") => "https://github.com".to_owned(),
            ("ssh", host) => format!("https://{}", host.trim_start_matches("altssh.")),
            ("http" | "https", _) => url.origin().ascii_serialization(),
            _ => return None,
        };
        Some(Self {
            origin: origin.parse().ok()?,
            path: path.into_iter().map(str::to_owned).collect(),
        })
    }

    pub(crate) fn host(&self) -> &str {
        self.origin.host_str().unwrap_or_default()
    }

    pub(crate) fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    pub(crate) fn web(&self) -> Url {
        self.url(&self.path(), "")
    }

    /// On the same server: the folders of `prefix`, and then `rest`.
    pub(crate) fn url(&self, prefix: &[&str], rest: &str) -> Url {
        let mut url = self.origin.clone();
        url.set_path(format!("{}/{rest}", prefix.join("/")).trim_matches('/'));
        url
    }

    /// As far as the address tells.
    pub(crate) fn provider(&self) -> Option<GitProvider> {
        provider_of_host(self.host())
            .or_else(|| {
                self.host()
                    .ends_with(".ghe.com")
                    .then_some(GitProvider::Github)
            })
            .or(match self.path()[..] {
                [.., "_git", _] => Some(GitProvider::Azure),
                [.., "scm", _, _] => Some(GitProvider::Bitbucket),
                _ => None,
            })
    }
}
