//! Gitea and Forgejo.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::client::{Client, Connection, Fields, Paging, Scheme, merge_answer};
use crate::site::Site;
use crate::{Among, Error, Forge, Merge, Proposal, PullRequest, State};

const LABEL_COLOUR: &str = "#ededed";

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
        read(&self.0.get(&format!("pulls/{number}"))?)
    }

    /// There is no filter for the source branch.
    fn list(&self, source: &str, _: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [("state", among.pick("open", "all")), ("limit", "50")];
        let all = self.0.list("pulls", &query, Paging::Link)?;
        let from_source = all.iter().filter(|pull| pull["head"]["label"] == source);
        from_source.map(read).collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        let body = json!({
            "head": new.source,
            "base": new.target,
            "title": new.title,
            "body": new.description,
        });
        read(&self.0.post("pulls", &body)?)
    }

    /// Gitea passes over a label that does not exist, where other forges create it.
    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error> {
        let path = format!("issues/{number}/labels");
        let given = self.0.post(&path, &json!({"labels": labels}))?;
        let given = given.as_array().map_or(&[][..], Vec::as_slice);
        for name in labels {
            if !given.iter().any(|label| label["name"] == **name) {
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
        let path = format!("pulls/{}", pull.number);
        self.0.patch(&path, &json!({"state": "closed"})).map(drop)
    }
}

fn read(pull: &Value) -> Result<PullRequest, Error> {
    let state = match &*pull.text("/state")? {
        _ if pull["merged"] == true => State::Merged(pull.text("/merge_commit_sha")?),
        "open" => State::Open,
        _ => State::Closed,
    };
    Ok(PullRequest {
        number: pull.number("/number")?,
        url: pull.text("/html_url")?,
        // Once the branch is deleted, `ref` names the pull request's own ref instead.
        source: pull.text("/head/label")?,
        target: pull.text("/base/label")?,
        head: pull.maybe("/head/sha").unwrap_or_default().to_owned(),
        state,
        is_from_fork: pull["head"]["repo_id"] != pull["base"]["repo_id"],
        obstacle: None,
        version: 0,
    })
}
