//! GitHub, Enterprise Cloud and Enterprise Server.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::check::Tally;
use crate::client::{Client, Connection, Scheme, merge_answer, without_nulls};
use crate::fields::{Fields, by_id, is_fork, label_names};
use crate::paging::Paging;
use crate::site::Site;
use crate::{
    Among, Check, CheckState, Comment, Error, Forge, Merge, Proposal, PullRequest, State, pulls,
};

/// The next one no longer tells a pull request's `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";

const FULL_PAGES: (&str, &str) = ("per_page", "100");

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
        read(&pulls::get(&self.client, number)?)
    }

    fn list(&self, source: &str, target: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [
            ("head", &*format!("{}:{source}", self.owner)),
            ("base", target),
            ("state", among.pick("open", "all")),
            FULL_PAGES,
        ];
        let found = self.client.recent("pulls", &query, Paging::Link)?;
        found.iter().map(read).collect()
    }

    fn open_requests(&self) -> Result<Vec<PullRequest>, Error> {
        pulls::all_open(&self.client, FULL_PAGES)?
            .iter()
            .map(read)
            .collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        read(&pulls::open(&self.client, new)?)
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
        let answer = merge_answer(self.client.put(&path, &body), &[409], &[405])?;
        Ok(match answer {
            // Another merge came first.
            Merge::Blocked(reason) if reason.contains("Base branch was modified") => {
                Merge::Unsettled(reason)
            }
            answer => answer,
        })
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &["merge", "rebase", "squash"]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        pulls::close(&self.client, pull.number)
    }

    fn comments(&self, number: u64) -> Result<Vec<Comment>, Error> {
        let path = format!("issues/{number}/comments");
        let all = self.client.all(&path, &[FULL_PAGES], Paging::Link)?;
        all.iter().map(|it| Comment::read(it, "/body")).collect()
    }

    fn comment(&self, number: u64, body: &str) -> Result<String, Error> {
        pulls::comment(&self.client, number, body)
    }

    fn edit_comment(&self, _: u64, id: &str, body: &str) -> Result<bool, Error> {
        pulls::edit_comment(&self.client, id, body)
    }

    /// As in branch protection, a check run and a status of one name both have to pass.
    fn checks(&self, commit: &str) -> Result<Vec<Check>, Error> {
        let all = |path, place| {
            let path = format!("commits/{commit}/{path}");
            (self
                .client
                .all(&path, &[FULL_PAGES], Paging::LinkUnder(place)))
            .map(by_id)
        };
        let mut tally = Tally::default();
        for run in all("check-runs", "/check_runs")? {
            let state = match run.maybe("/conclusion") {
                _ if run["status"] != "completed" => CheckState::Pending,
                Some("success" | "neutral" | "skipped") => CheckState::Passed,
                _ => CheckState::Failed,
            };
            tally.note(run.line("/name"), &run["app"]["id"].to_string(), state);
        }
        for status in all("status", "/statuses")? {
            let state = match status.maybe("/state") {
                Some("success") => CheckState::Passed,
                Some("failure" | "error") => CheckState::Failed,
                _ => CheckState::Pending,
            };
            tally.note(status.line("/context"), "status", state);
        }
        Ok(tally.checks())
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
    // Rules are left to the merge, since the credential may be allowed past them.
    let obstacle = match pull.get("mergeable") {
        _ if pull["draft"] == true => Merge::blocked("it is a draft"),
        Some(Value::Bool(false)) => Merge::blocked("it has conflicts"),
        Some(Value::Null) => Merge::being_checked(),
        _ => None,
    };
    Ok(PullRequest {
        number: pull.number("/number")?,
        url: pull.text("/html_url")?,
        title: pull.line("/title"),
        labels: label_names(pull),
        source: pull.text("/head/ref")?,
        target: pull.text("/base/ref")?,
        head: pull.text("/head/sha")?,
        state,
        is_from_fork: is_fork(&pull["head"]["repo"]["id"], &pull["base"]["repo"]["id"]),
        obstacle,
        version: 0,
    })
}
