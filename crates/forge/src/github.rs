//! GitHub, Enterprise Cloud and Enterprise Server.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::client::{Client, Connection, Fields, Paging, Scheme, merge_answer, without_nulls};
use crate::site::Site;
use crate::{Among, Error, Forge, Merge, Proposal, PullRequest, State};

/// The next one no longer tells a pull request's `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";

pub struct GitHub {
    client: Client,
    owner: String,
}

impl GitHub {
    pub(crate) fn at(site: &Site, connection: &Connection) -> Option<Self> {
        let [owner, name] = site.path()[..] else {
            return None;
        };
        let (host, path) = (site.host(), format!("repos/{owner}/{name}"));
        let root = if host == "github.com" || host.ends_with(".ghe.com") {
            format!("https://api.{host}/{path}").parse().ok()?
        } else {
            site.url(&["api", "v3"], &path)
        };
        Some(Self {
            client: Client::new(connection, Scheme::Bearer, root)
                .with_header("x-github-api-version", API_VERSION),
            owner: owner.to_owned(),
        })
    }

    /// Returns its id. It names no author, which is what makes GitHub sign a commit for an App.
    pub fn create_commit(
        &self,
        message: &str,
        tree: &str,
        parent: Option<&str>,
    ) -> Result<String, Error> {
        let commit = json!({"message": message, "tree": tree, "parents": parent.as_slice()});
        self.client.post("git/commits", &commit)?.text("/sha")
    }

    /// `name` is that of an existing ref, without `refs/`.
    pub fn move_ref(&self, name: &str, commit: &str) -> Result<(), Error> {
        let change = json!({"sha": commit, "force": true});
        (self.client.patch(&format!("git/refs/{name}"), &change)).map(drop)
    }
}

impl Forge for GitHub {
    fn provider(&self) -> GitProvider {
        GitProvider::Github
    }

    fn check(&self) -> Result<(), Error> {
        self.client.probe("full_name")
    }

    fn get(&self, number: u64) -> Result<PullRequest, Error> {
        read(&self.client.get(&format!("pulls/{number}"))?)
    }

    fn list(&self, source: &str, target: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [
            ("head", &*format!("{}:{source}", self.owner)),
            ("base", target),
            ("state", among.pick("open", "all")),
            ("per_page", "100"),
        ];
        let found = self.client.list("pulls", &query, Paging::Link)?;
        found.iter().map(read).collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        let body = json!({
            "head": new.source,
            "base": new.target,
            "title": new.title,
            "body": new.description,
        });
        read(&self.client.post("pulls", &body)?)
    }

    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error> {
        let path = format!("issues/{number}/labels");
        self.client.post(&path, &json!({"labels": labels}))?;
        Ok(true)
    }

    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error> {
        if let Some(obstacle) = &pull.obstacle {
            return Ok(obstacle.clone());
        }
        let body = without_nulls(json!({"sha": pull.head, "merge_method": method}));
        let path = format!("pulls/{}/merge", pull.number);
        merge_answer(self.client.put(&path, &body), &[409], &[405])
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &["merge", "rebase", "squash"]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        let path = format!("pulls/{}", pull.number);
        (self.client.patch(&path, &json!({"state": "closed"}))).map(drop)
    }

    fn as_github(&self) -> Option<&GitHub> {
        Some(self)
    }
}

fn read(pull: &Value) -> Result<PullRequest, Error> {
    // An open one has a `merge_commit_sha` too, that of a trial merge. Lists leave out `merged`.
    let state = match (&*pull.text("/state")?, pull.maybe("/merged_at")) {
        ("open", _) => State::Open,
        (_, Some(_)) => State::Merged(pull.text("/merge_commit_sha")?),
        (_, None) => State::Closed,
    };
    // `blocked` is left to the merge, since the credential may be allowed past the rule.
    let obstacle = match pull.maybe("/mergeable_state") {
        _ if pull["draft"] == true => Merge::blocked("it is a draft"),
        Some("dirty") => Merge::blocked("it has conflicts"),
        Some("unknown") => Merge::being_checked(),
        _ => None,
    };
    Ok(PullRequest {
        number: pull.number("/number")?,
        url: pull.text("/html_url")?,
        source: pull.text("/head/ref")?,
        target: pull.text("/base/ref")?,
        head: pull.text("/head/sha")?,
        state,
        is_from_fork: pull["head"]["repo"]["id"] != pull["base"]["repo"]["id"],
        obstacle,
        version: 0,
    })
}
