//! Bitbucket Data Center, whose API has nothing in common with that of Bitbucket Cloud.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::client::{Client, Connection, Fields, Paging, Scheme, merge_answer, without_nulls};
use crate::site::Site;
use crate::{Among, Error, Forge, Merge, Proposal, PullRequest, State};

pub(crate) struct Server {
    client: Client,
    /// How a request's body names the repository.
    repository: Value,
}

impl Server {
    pub(crate) fn at(site: &Site, connection: &Connection) -> Option<Self> {
        let path = site.path();
        let (prefix, project, name) = match &path[..] {
            [prefix @ .., "scm", project, name] => (prefix, project, name),
            // As in its SSH addresses.
            [project, name] => (&[][..], project, name),
            _ => return None,
        };
        let path = format!("rest/api/1.0/projects/{project}/repos/{name}");
        Some(Self {
            client: Client::new(connection, Scheme::ByUser, site.url(prefix, &path)),
            repository: json!({"slug": name, "project": {"key": project}}),
        })
    }

    /// Quoting the version has the write refused if the pull request, or its head, has changed.
    fn act(&self, pull: &PullRequest, action: &str, body: &Value) -> Result<Value, Error> {
        let (number, version) = (pull.number, pull.version);
        let path = format!("pull-requests/{number}/{action}?version={version}");
        self.client.post(&path, body)
    }
}

impl Forge for Server {
    fn provider(&self) -> GitProvider {
        GitProvider::Bitbucket
    }

    fn check(&self) -> Result<(), Error> {
        self.client.probe("slug")
    }

    fn get(&self, number: u64) -> Result<PullRequest, Error> {
        read(&self.client.get(&format!("pull-requests/{number}"))?)
    }

    fn list(&self, source: &str, _: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [
            ("at", &*format!("refs/heads/{source}")),
            ("direction", "OUTGOING"),
            ("state", among.pick("OPEN", "ALL")),
            ("limit", "100"),
        ];
        let found = self.client.list("pull-requests", &query, Paging::Start)?;
        found.iter().map(read).collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        let end = |name| json!({"id": format!("refs/heads/{name}"), "repository": self.repository});
        let body = json!({
            "fromRef": end(new.source),
            "toRef": end(new.target),
            "title": new.title,
            "description": new.description,
        });
        read(&self.client.post("pull-requests", &body)?)
    }

    fn label(&self, _: u64, _: &[String]) -> Result<bool, Error> {
        Ok(false)
    }

    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error> {
        let body = without_nulls(json!({"strategyId": method}));
        // A veto, a conflict and an old version all have this status.
        merge_answer(self.act(pull, "merge", &body), &[409], &[])
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &[
            "no-ff",
            "ff",
            "ff-only",
            "rebase-no-ff",
            "rebase-ff-only",
            "squash",
            "squash-ff-only",
        ]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        self.act(pull, "decline", &json!({})).map(drop)
    }
}

fn read(pull: &Value) -> Result<PullRequest, Error> {
    let head = pull.text("/fromRef/latestCommit")?;
    let state = match &*pull.text("/state")? {
        // One that was merged by a push names no merge commit.
        "MERGED" => {
            State::Merged((pull.text("/properties/mergeCommit/id")).unwrap_or(head.clone()))
        }
        "DECLINED" => State::Closed,
        _ => State::Open,
    };
    Ok(PullRequest {
        number: pull.number("/id")?,
        url: pull.text("/links/self/0/href")?,
        source: pull.branch("/fromRef/id")?,
        target: pull.branch("/toRef/id")?,
        head,
        state,
        is_from_fork: pull["fromRef"]["repository"]["id"] != pull["toRef"]["repository"]["id"],
        obstacle: None,
        version: pull.number("/version")?,
    })
}
