//! Pull requests on GitHub, GitLab, Gitea and Forgejo, Bitbucket and Azure DevOps.
//!
//! Every request goes to an address that is derived from the repository's own. None that a reply
//! names is ever followed with the credential, not even to the next page.

mod azure;
mod bitbucket_cloud;
mod bitbucket_server;
mod check;
mod client;
mod error;
mod fields;
mod gitea;
mod github;
mod gitlab;
mod paging;
mod pull_request;
mod pulls;
mod refusal;
mod site;
#[cfg(test)]
mod tests;

use towpath_model::{GitProvider, PullRequestRecord};
use towpath_net::{Auth, Http};

pub use check::{Check, CheckState};
use client::Connection;
pub use error::Error;
pub use github::GitHub;
pub use pull_request::{Among, Comment, Merge, Proposal, PullRequest, State};
use site::Site;
pub use site::{provider_of_host, web_address};

/// A repository, as a manifest names it.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub repo_url: &'a str,
    /// None to have it found out.
    pub provider: Option<GitProvider>,
    /// Accept any TLS certificate.
    pub insecure: bool,
}

impl<'a> From<&'a PullRequestRecord> for Address<'a> {
    fn from(record: &'a PullRequestRecord) -> Self {
        Self {
            repo_url: &record.repo_url,
            provider: record.provider,
            insecure: record.insecure,
        }
    }
}

/// One repository's pull requests and checks.
pub trait Forge {
    fn provider(&self) -> GitProvider;

    /// Whether the repository can be read through this API.
    fn check(&self) -> Result<(), Error>;

    fn get(&self, number: u64) -> Result<PullRequest, Error>;

    /// Includes those from `source` into `target`, and perhaps others. `find` sifts them.
    fn list(&self, source: &str, target: &str, among: Among) -> Result<Vec<PullRequest>, Error>;

    /// Every open one, with drafts and those from forks, or an error: never only some.
    fn open_requests(&self) -> Result<Vec<PullRequest>, Error>;

    fn open(&self, proposal: &Proposal<'_>) -> Result<PullRequest, Error>;

    fn has_labels(&self) -> bool {
        self.provider() != GitProvider::Bitbucket
    }

    /// Safe to repeat. False if this forge has no labels.
    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error>;

    /// Everybody's comments on it as a whole, the oldest first.
    ///
    /// To know one again, end it with a blank line and a link reference definition such as
    /// `[towpath-preview]: #name`. bitbucket.org would show an HTML comment as text.
    fn comments(&self, number: u64) -> Result<Vec<Comment>, Error>;

    /// Returns its id. GitLab runs a line that starts with `/` as a command.
    fn comment(&self, number: u64, body: &str) -> Result<String, Error>;

    /// False if the comment is gone.
    fn edit_comment(&self, number: u64, id: &str, body: &str) -> Result<bool, Error>;

    /// The latest result under each name, in order of name. `commit` is a whole id.
    fn checks(&self, commit: &str) -> Result<Vec<Check>, Error>;

    /// Merges it as it was read, and not if its head has moved since, where the forge can promise so.
    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error>;

    fn merge_methods(&self) -> &'static [&'static str];

    fn close(&self, pull: &PullRequest) -> Result<(), Error>;

    /// In characters.
    fn longest_description(&self) -> usize {
        30_000
    }

    fn as_github(&self) -> Option<&GitHub> {
        None
    }
}

impl dyn Forge {
    /// The newest first. A fork's branch of the same name is somebody else's.
    pub fn find(
        &self,
        source: &str,
        target: &str,
        among: Among,
    ) -> Result<Vec<PullRequest>, Error> {
        let mut found = self.list(source, target, among)?;
        found.retain(|it| !it.is_from_fork && it.source == source && it.target == target);
        found.sort_by_key(|it| std::cmp::Reverse(it.number));
        Ok(found)
    }
}

/// Uses the network only if the address leaves a choice of APIs, to see which one answers.
pub fn connect(http: &Http, address: Address<'_>, auth: Auth) -> Result<Box<dyn Forge>, Error> {
    let site = Site::parse(address.repo_url)?;
    let connection = Connection {
        http: http.clone(),
        auth,
        insecure: address.insecure,
    };
    let providers = match address.provider.or_else(|| site.provider()) {
        Some(provider) => vec![provider],
        None => vec![GitProvider::Gitea, GitProvider::Github, GitProvider::Gitlab],
    };
    let mut candidates: Vec<_> = (providers.into_iter())
        .flat_map(|provider| candidates(provider, &site, &connection))
        .collect();
    match candidates.len() {
        0 => return Err(Error::Address(site.web().to_string())),
        1 if address.provider.or_else(|| site.provider()).is_some() => {
            return Ok(candidates.remove(0));
        }
        _ => {}
    }
    for forge in candidates {
        match forge.check() {
            Ok(()) => return Ok(forge),
            Err(error) if error.is_another_api() => {}
            Err(error) => return Err(error),
        }
    }
    Err(Error::Unrecognised(site.web().to_string()))
}

fn candidates(provider: GitProvider, site: &Site, connection: &Connection) -> Vec<Box<dyn Forge>> {
    fn boxed(forges: impl IntoIterator<Item: Forge + 'static>) -> Vec<Box<dyn Forge>> {
        forges.into_iter().map(|it| Box::new(it) as _).collect()
    }
    match provider {
        GitProvider::Azure => boxed(azure::Azure::at(site, connection)),
        GitProvider::Bitbucket if site.host() == "bitbucket.org" => {
            boxed(bitbucket_cloud::Cloud::at(site, connection))
        }
        GitProvider::Bitbucket => boxed(bitbucket_server::Server::at(site, connection)),
        GitProvider::Gitea => boxed(gitea::Gitea::at(site, connection)),
        GitProvider::Github => boxed(GitHub::at(site, connection)),
        GitProvider::Gitlab => boxed(gitlab::GitLab::at(site, connection)),
    }
}
