//! A chart in a classic repository: an `index.yaml` that points to archives.
//!
//! The index may point anywhere, so credentials and `insecure` hold only for URLs on its own origin.

use std::collections::HashSet;

use towpath_net::{Auth, Http, Reply, Request, display_url};
use url::Url;

use super::closest;
use super::index::{self, Listing, Release};
use crate::Error;
use crate::digest::Digest;
use crate::registries::with_userinfo;
use crate::repository::{DOWNLOAD_LIMIT, DOWNLOAD_TIMEOUT};

pub(super) struct HttpChart<'a> {
    http: &'a Http,
    /// Ends in a slash.
    base: Url,
    /// For messages.
    repository: String,
    name: &'a str,
    auth: Auth,
    insecure: bool,
}

impl<'a> HttpChart<'a> {
    pub(super) fn open(
        http: &'a Http,
        repo_url: &str,
        name: Option<&'a str>,
        auth: Auth,
        insecure: bool,
    ) -> Result<Self, Error> {
        let (repo_url, auth) = with_userinfo(repo_url, auth)?;
        let invalid = |reason| Error::invalid("chart repository", &repo_url, reason);
        let base = Url::parse(&repo_url).ok();
        let base = base.filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut base =
            base.ok_or_else(|| invalid("expected an https://, http:// or oci:// URL"))?;
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));
        let name = name.filter(|name| !name.is_empty());
        Ok(Self {
            http,
            repository: display_url(&base).trim_end_matches('/').to_owned(),
            base,
            name: name.ok_or_else(|| invalid("without oci://, it needs the name of a chart"))?,
            auth,
            insecure,
        })
    }

    pub(super) fn versions(&self) -> Result<Vec<String>, Error> {
        let mut seen = HashSet::new();
        let versions = self.releases()?.into_iter().map(|release| release.version);
        Ok(versions.filter(|it| seen.insert(it.clone())).collect())
    }

    pub(super) fn download(&self, version: &str) -> Result<Vec<u8>, Error> {
        let releases = self.releases()?;
        let published = closest(releases.iter().map(|it| it.version.as_str()), version);
        let release = releases.iter().find(|it| Some(&*it.version) == published);
        let release = release.ok_or_else(|| Error::UnknownVersion {
            chart: format!("{} of {}", self.name, self.repository),
            version: version.to_owned(),
        })?;
        let lacks = |what| {
            let problem = format!("its index has no valid {what} for {} {version}", self.name);
            Error::bad_reply(&self.repository, &problem)
        };
        let digest = match release.digest.trim_start_matches("sha256:") {
            "" => None,
            hex => {
                let digest = Digest::parse(&format!("sha256:{}", hex.to_lowercase()));
                Some(digest.ok_or_else(|| lacks("digest"))?)
            }
        };
        let mut urls = release.urls.iter().filter_map(|url| self.join(url));
        let url = urls.find(|url| matches!(url.scheme(), "http" | "https"));
        let archive = self.get(url.ok_or_else(|| lacks("HTTP URL"))?)?;
        let archive = archive.success()?.body;
        match digest {
            Some(digest) if !digest.matches(&archive) => Err(Error::DigestMismatch {
                repository: self.repository.clone(),
                digest: digest.to_string(),
            }),
            _ => Ok(archive),
        }
    }

    fn releases(&self) -> Result<Vec<Release>, Error> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}index.yaml", self.base.path()));
        let reply = self.get(url)?;
        if reply.status == 404 {
            return Err(Error::unknown_repository(&self.repository, &reply));
        }
        let listing = index::read(&reply.success()?.body, self.name).map_err(|reason| {
            let problem = format!("index.yaml is not a chart index: {reason}");
            Error::bad_reply(&self.repository, &problem)
        })?;
        match listing {
            Listing::Found(releases) => Ok(releases),
            Listing::Others(names) => Err(Error::UnknownChart {
                repository: self.repository.clone(),
                name: self.name.to_owned(),
                nearest: (names.into_iter())
                    .min_by_key(|other| strsim::damerau_levenshtein(other, self.name)),
            }),
        }
    }

    /// As in Helm, a relative URL inherits the query, where some repositories keep a token.
    fn join(&self, reference: &str) -> Option<Url> {
        Url::parse(reference).ok().or_else(|| {
            let mut url = self.base.join(reference).ok()?;
            if url.query().is_none() && url.origin() == self.base.origin() {
                url.set_query(self.base.query());
            }
            Some(url)
        })
    }

    fn get(&self, url: Url) -> Result<Reply, Error> {
        let is_ours = |url: &Url| url.origin() == self.base.origin();
        let trusted = is_ours(&url);
        let mut request = Request::get(url)
            .insecure(self.insecure && trusted)
            .limit(DOWNLOAD_LIMIT)
            .timeout(DOWNLOAD_TIMEOUT);
        if trusted && let Auth::Basic { username, password } = &self.auth {
            request = request.basic(username, password);
        }
        let reply = self.http.send(&request)?;
        if matches!(reply.status, 401 | 403) && trusted && is_ours(&reply.url) {
            let (has_login, rejected) = (self.auth != Auth::Ambient, reply.status == 401);
            return Err(Error::refusal(
                &self.repository,
                &reply,
                has_login,
                rejected,
            ));
        }
        Ok(reply)
    }
}
