//! Replicas of `towpath serve` beside a controller, each under exactly the chart's account.

mod flags;
mod operating;
mod rights;
mod signing_in;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use towpath_testkit::StandIn;
use towpath_testkit::client::{self, Method};
use towpath_testkit::repo::Repo;
use towpath_testkit::stand_in::Response;

use super::support::Project;
use crate::server::support::{Served, pipeline, release};
use crate::support::{User, deploy_repo};

/// A project with the Pipeline `app`, whose Warehouse would not look by itself during a test.
struct Site {
    project: Project<'static>,
    source: Repo,
    deploy: Repo,
    pods: [User; 2],
}

impl Site {
    fn new(stages: &str) -> Option<Self> {
        let (project, source, deploy) = (Project::new()?, Repo::new(), deploy_repo());
        release(&source, "v1.0.0");
        project.apply(&pipeline(&source, &deploy, "1h", stages));
        let pods = [(); 2].map(|()| project.pod("towpath-server"));
        // What `Served` asks with: here, the cluster's administrator's.
        (pods.iter()).for_each(|it| it.write("admin-token", "admin-token"));
        Some(Self {
            project,
            source,
            deploy,
            pods,
        })
    }

    fn replica(&self, number: usize, arguments: &str) -> Served<'_> {
        let (project, leave) = (&self.project.name, "--allow loopback --allow local-paths");
        let flags = format!("--context test --project {project} {leave} {arguments}");
        Served::start_bare(&self.pods[number], &flags)
    }

    fn replicas(&self, arguments: &str) -> [Served<'_>; 2] {
        [0, 1].map(|number| self.replica(number, arguments))
    }

    fn api(&self, rest: &str) -> String {
        format!("/api/v1/projects/{}{rest}", self.project.name)
    }

    fn page(&self, rest: &str) -> String {
        format!("/projects/{}{rest}", self.project.name)
    }

    fn user(&self, account: &str) -> String {
        format!("system:serviceaccount:{}:{account}", self.project.name)
    }

    /// The token of a new service account, which has these ClusterRoles in the project.
    fn account(&self, name: &str, roles: &[&str]) -> String {
        self.project
            .kubectl(&format!("create serviceaccount {name}"));
        (roles.iter()).for_each(|role| self.project.grant(&self.user(name), role));
        self.token(name, "--audience towpath")
    }

    fn token(&self, account: &str, flags: &str) -> String {
        let token = (self.project).kubectl(&format!("create token {account} {flags}"));
        token.trim().to_owned()
    }

    /// The token of a viewer who may promote to one Stage.
    fn promoter_of(&self, stage: &str) -> String {
        let token = self.account(stage, &["towpath-viewer"]);
        let rule = json!({
            "apiGroups": ["towpath.dev"],
            "resources": ["stages"],
            "resourceNames": [stage],
            "verbs": ["promote"],
        });
        let (api, namespace) = ("/apis/rbac.authorization.k8s.io/v1", &self.project.name);
        let role = json!({"metadata": {"name": stage}, "rules": [rule]});
        (self.project.cluster).create(&format!("{api}/namespaces/{namespace}/roles"), &role);
        let (user, project) = (self.user(stage), &self.project);
        project.kubectl(&format!(
            "create rolebinding {stage} --role {stage} --user {user}"
        ));
        token
    }
}

/// Sends each request to the replica that the last did not go to.
fn service(replicas: &[Served<'_>; 2]) -> StandIn {
    let (urls, count) = (
        replicas.each_ref().map(|it| it.url.clone()),
        AtomicUsize::new(0),
    );
    StandIn::start(move |request| {
        let replica = &urls[count.fetch_add(1, Ordering::Relaxed) % 2];
        let method = Method::from_bytes(request.method.as_bytes()).unwrap();
        let mut onward = client::single_request(method, &format!("{replica}{}", request.target));
        for name in ["authorization", "content-type", "prefer"] {
            if let Some(value) = request.header(name) {
                onward = onward.header(name, value);
            }
        }
        let reply = onward.body(request.body.clone()).send().unwrap();
        Response::new(reply.status().as_u16()).body(reply.bytes().unwrap())
    })
}

/// Someone's machine, whose commands go to `service`.
fn client_of(service: &StandIn, token: &str) -> User {
    let mut user = User::new();
    user.set_env("TOWPATH_SERVER", service.url());
    user.set_env("TOWPATH_TOKEN", token);
    user
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
