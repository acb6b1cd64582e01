//! Gitea and Forgejo.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::check::Tally;
use crate::client::{Client, Connection, Scheme, merge_answer};
use crate::fields::{Fields, by_id, is_fork, label_names, missing};
use crate::paging::Paging;
use crate::site::Site;
use crate::{
    Among, Check, CheckState, Comment, Error, Forge, Merge, Proposal, PullRequest, State, pulls,
};

const LABEL_COLOUR: &str = "#ededed";
const FULL_PAGES: (&str, &str) = ("limit", "50");

pub(crate) struct Gitea(Client);

impl Gitea {
    pub(crate) fn at(site: &Site, connection: &Connection) -> Option<Self> {
        let [prefix @ .., owner, name] = &site.path()[..] else {
            return None;
        };
        let root = site.url(prefix, &format!("api/v1/repos/{owner}/{name}"));
        Some(Self(Client::new(connection, Scheme::Basic, root)))
    }
}

impl Forge for Gitea {
    fn provider(&self) -> GitProvider {
        GitProvider::Gitea
    }

    fn check(&self) -> Result<(), Error> {
        self.0.probe("full_name")
    }

    fn get(&self, number: u64) -> Result<PullRequest, Error> {
        read(&pulls::get(&self.0, number)?)
    }

    /// There is no filter for the source branch.
    fn list(&self, source: &str, _: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [("state", among.pick("open", "all")), FULL_PAGES];
        let all = self.0.recent("pulls", &query, Paging::Link)?;
        let from_source = all.iter().filter(|pull| pull["head"]["label"] == source);
        from_source.map(read).collect()
    }

    fn open_requests(&self) -> Result<Vec<PullRequest>, Error> {
        pulls::all_open(&self.0, FULL_PAGES)?
            .iter()
            .map(read)
            .collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        read(&pulls::open(&self.0, new)?)
    }

    /// Gitea passes over a label that does not exist, where other forges create it.
    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error> {
        let path = format!("issues/{number}/labels");
        let given = self.0.post(&path, &json!({"labels": labels}))?;
        for name in labels {
            if !given.items("").iter().any(|label| label["name"] == **name) {
                let label = json!({"name": name, "color": LABEL_COLOUR});
                let id = self.0.post("labels", &label)?.number("/id")?;
                self.0.post(&path, &json!({"labels": [id]}))?;
            }
        }
        Ok(true)
    }

    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error> {
        let body = json!({"Do": method.unwrap_or("merge"), "head_commit_id": pull.head});
        let path = format!("pulls/{}/merge", pull.number);
        let answer = merge_answer(self.0.post(&path, &body), &[409], &[405])?;
        Ok(match answer {
            // Gitea says this of a conflict and of a check for one alike.
            Merge::Blocked(reason) if reason.contains("try again later") => {
                Merge::Unsettled("it has conflicts, or is still being checked for them".to_owned())
            }
            answer => answer,
        })
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &[
            "merge",
            "rebase",
            "rebase-merge",
            "squash",
            "fast-forward-only",
        ]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        pulls::close(&self.0, pull.number)
    }

    /// This list has no pages.
    fn comments(&self, number: u64) -> Result<Vec<Comment>, Error> {
        let all = self.0.get(&format!("issues/{number}/comments"))?;
        let all = all.as_array().ok_or_else(|| missing("list"))?;
        all.iter().map(|it| Comment::read(it, "/body")).collect()
    }

    fn comment(&self, number: u64, body: &str) -> Result<String, Error> {
        pulls::comment(&self.0, number, body)
    }

    fn edit_comment(&self, _: u64, id: &str, body: &str) -> Result<bool, Error> {
        pulls::edit_comment(&self.0, id, body)
    }

    fn checks(&self, commit: &str) -> Result<Vec<Check>, Error> {
        // The default order, by time, is not steady from page to page.
        let query = [("sort", "highestindex"), FULL_PAGES];
        let path = format!("commits/{commit}/statuses");
        let mut tally = Tally::default();
        for status in by_id(self.0.all(&path, &query, Paging::Link)?) {
            let state = match status.maybe("/status") {
                Some("success" | "skipped") => CheckState::Passed,
                // Some releases let a warning pass and some do not.
                Some("failure" | "error" | "warning") => CheckState::Failed,
                _ => CheckState::Pending,
            };
            tally.note(status.line("/context"), "", state);
        }
        Ok(tally.checks())
    }
}

fn read(pull: &Value) -> Result<PullRequest, Error> {
    let state = match &*pull.text("/state")? {
        _ if pull["merged"] == true => State::Merged(pull.text("/merge_commit_sha")?),
        "open" => State::Open,
        _ => State::Closed,
    };
    // Once the branch is deleted, `ref` names the pull request's own ref instead.
    let branch = pull.text("/head/label");
    // Any reader can open one that has no branch, by a push to `refs/for/`.
    let has_branch = branch.is_ok();
    Ok(PullRequest {
        number: pull.number("/number")?,
        url: pull.text("/html_url")?,
        title: pull.line("/title"),
        labels: label_names(pull),
        source: branch.or_else(|_| pull.text("/head/ref"))?,
        target: pull.text("/base/label")?,
        head: pull.maybe("/head/sha").unwrap_or_default().to_owned(),
        state,
        is_from_fork: !has_branch || is_fork(&pull["head"]["repo_id"], &pull["base"]["repo_id"]),
        obstacle: None,
        version: 0,
    })
}
