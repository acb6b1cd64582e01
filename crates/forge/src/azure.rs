//! Azure DevOps Services, and Server from 2022.

use serde_json::{Value, json};
use towpath_model::GitProvider;
use towpath_net::Url;

use crate::client::{Client, Connection, Fields, Paging, Scheme, merge_answer, without_nulls};
use crate::site::Site;
use crate::{Among, Error, Forge, Merge, Proposal, PullRequest, State};

pub(crate) struct Azure {
    client: Client,
    /// Replies name no web page.
    web: Url,
}

impl Azure {
    pub(crate) fn at(site: &Site, connection: &Connection) -> Option<Self> {
        let path = site.path();
        let (project, name) = match &path[..] {
            // A repository that has its project's name may leave that out.
            [organization, "_git", name] if site.host() == "dev.azure.com" => {
                (vec![*organization, name], name)
            }
            ["_git", name] => (vec![*name], name),
            [project @ .., "_git", name] => (project.to_vec(), name),
            _ => return None,
        };
        let mut root = site.url(&project, &format!("_apis/git/repositories/{name}"));
        root.set_query(Some("api-version=7.0"));
        Some(Self {
            client: Client::new(connection, Scheme::ByPassword, root),
            web: site.web(),
        })
    }

    fn read(&self, pull: &Value) -> Result<PullRequest, Error> {
        let state = match &*pull.text("/status")? {
            "completed" => State::Merged(pull.text("/lastMergeCommit/commitId")?),
            "abandoned" => State::Closed,
            _ => State::Open,
        };
        let obstacle = match pull.maybe("/mergeStatus") {
            _ if pull["isDraft"] == true => Merge::blocked("it is a draft"),
            Some("succeeded") => None,
            None | Some("notSet" | "queued") => Merge::being_checked(),
            Some(status) => Merge::blocked(&format!("its merge status is `{status}`")),
        };
        let number = pull.number("/pullRequestId")?;
        let head = pull.maybe("/lastMergeSourceCommit/commitId");
        Ok(PullRequest {
            number,
            url: format!("{}/pullrequest/{number}", self.web),
            source: pull.branch("/sourceRefName")?,
            target: pull.branch("/targetRefName")?,
            head: head.unwrap_or_default().to_owned(),
            state,
            is_from_fork: !pull["forkSource"].is_null(),
            obstacle,
            version: 0,
        })
    }

    fn update(&self, pull: &PullRequest, change: &Value) -> Result<Value, Error> {
        (self.client).patch(&format!("pullrequests/{}", pull.number), change)
    }
}

impl Forge for Azure {
    fn provider(&self) -> GitProvider {
        GitProvider::Azure
    }

    fn check(&self) -> Result<(), Error> {
        self.client.probe("id")
    }

    fn get(&self, number: u64) -> Result<PullRequest, Error> {
        self.read(&self.client.get(&format!("pullrequests/{number}"))?)
    }

    fn list(&self, source: &str, target: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let [source, target] = [source, target].map(|name| format!("refs/heads/{name}"));
        let query = [
            ("searchCriteria.sourceRefName", &*source),
            ("searchCriteria.targetRefName", &target),
            ("searchCriteria.status", among.pick("active", "all")),
            ("$top", "100"),
        ];
        let found = self.client.list("pullrequests", &query, Paging::Skip)?;
        found.iter().map(|pull| self.read(pull)).collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        let body = json!({
            "sourceRefName": format!("refs/heads/{}", new.source),
            "targetRefName": format!("refs/heads/{}", new.target),
            "title": new.title,
            "description": new.description,
        });
        self.read(&self.client.post("pullrequests", &body)?)
    }

    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error> {
        let path = format!("pullrequests/{number}/labels");
        for name in labels {
            self.client.post(&path, &json!({"name": name}))?;
        }
        Ok(true)
    }

    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error> {
        if let Some(obstacle) = &pull.obstacle {
            return Ok(obstacle.clone());
        }
        let change = without_nulls(json!({
            "status": "completed",
            "lastMergeSourceCommit": {"commitId": pull.head},
            "completionOptions": method.map(|method| json!({"mergeStrategy": method})),
        }));
        // An unmet branch policy is a 403, like a missing permission.
        merge_answer(self.update(pull, &change), &[409], &[403])
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &["noFastForward", "rebase", "rebaseMerge", "squash"]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        self.update(pull, &json!({"status": "abandoned"})).map(drop)
    }

    fn longest_description(&self) -> usize {
        4000
    }
}
