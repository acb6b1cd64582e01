//! GitLab's merge requests.

use serde_json::{Value, json};
use towpath_model::GitProvider;

use crate::client::{Client, Connection, Fields, Paging, Scheme, merge_answer, without_nulls};
use crate::site::Site;
use crate::{Among, Error, Forge, Merge, Proposal, PullRequest, State};

pub(crate) struct GitLab(Client);

impl GitLab {
    /// The path's first folder may be a group, or where GitLab itself is served.
    pub(crate) fn at(site: &Site, connection: &Connection) -> Vec<Self> {
        let path = site.path();
        let longest_prefix = usize::from(site.host() != "gitlab.com");
        (0..=longest_prefix)
            .filter_map(|length| path.split_at_checked(length))
            .filter(|(_, project)| project.len() >= 2)
            .map(|(prefix, project)| {
                let root = site.url(prefix, &format!("api/v4/projects/{}", project.join("%2F")));
                Self(Client::new(connection, Scheme::Bearer, root))
            })
            .collect()
    }

    fn update(&self, number: u64, change: &Value) -> Result<(), Error> {
        (self.0.put(&format!("merge_requests/{number}"), change)).map(drop)
    }
}

impl Forge for GitLab {
    fn provider(&self) -> GitProvider {
        GitProvider::Gitlab
    }

    fn check(&self) -> Result<(), Error> {
        self.0.probe("path_with_namespace")
    }

    fn get(&self, number: u64) -> Result<PullRequest, Error> {
        read(&self.0.get(&format!("merge_requests/{number}"))?)
    }

    fn list(&self, source: &str, target: &str, among: Among) -> Result<Vec<PullRequest>, Error> {
        let query = [
            ("source_branch", source),
            ("target_branch", target),
            ("state", among.pick("opened", "all")),
            ("per_page", "100"),
        ];
        let found = self.0.list("merge_requests", &query, Paging::Link)?;
        found.iter().map(read).collect()
    }

    fn open(&self, new: &Proposal<'_>) -> Result<PullRequest, Error> {
        let body = json!({
            "source_branch": new.source,
            "target_branch": new.target,
            "title": new.title,
            "description": new.description,
        });
        read(&self.0.post("merge_requests", &body)?)
    }

    fn label(&self, number: u64, labels: &[String]) -> Result<bool, Error> {
        self.update(number, &json!({"add_labels": labels.join(",")}))?;
        Ok(true)
    }

    fn merge(&self, pull: &PullRequest, method: Option<&str>) -> Result<Merge, Error> {
        if let Some(obstacle) = &pull.obstacle {
            return Ok(obstacle.clone());
        }
        let squash = method.map(|method| method == "squash");
        let body = without_nulls(json!({"sha": pull.head, "squash": squash}));
        let path = format!("merge_requests/{}/merge", pull.number);
        merge_answer(self.0.put(&path, &body), &[409], &[405, 406, 422])
    }

    fn merge_methods(&self) -> &'static [&'static str] {
        &["merge", "squash"]
    }

    fn close(&self, pull: &PullRequest) -> Result<(), Error> {
        self.update(pull.number, &json!({"state_event": "close"}))
    }
}

fn read(request: &Value) -> Result<PullRequest, Error> {
    let state = match &*request.text("/state")? {
        // A fast-forward makes no merge commit.
        "merged" => State::Merged(
            (request.text("/merge_commit_sha"))
                .or_else(|_| request.text("/squash_commit_sha"))
                .or_else(|_| request.text("/sha"))?,
        ),
        "closed" => State::Closed,
        // That includes `locked`, which it is in the middle of a merge.
        _ => State::Open,
    };
    let obstacle = match request.maybe("/detailed_merge_status") {
        None | Some("mergeable") => None,
        Some("checking" | "unchecked" | "preparing" | "approvals_syncing") => {
            Merge::being_checked()
        }
        Some(status) => Merge::blocked(&format!("its merge status is `{status}`")),
    };
    Ok(PullRequest {
        number: request.number("/iid")?,
        url: request.text("/web_url")?,
        source: request.text("/source_branch")?,
        target: request.text("/target_branch")?,
        head: request.maybe("/sha").unwrap_or_default().to_owned(),
        state,
        is_from_fork: request["source_project_id"] != request["target_project_id"],
        obstacle,
        version: 0,
    })
}
