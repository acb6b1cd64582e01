//! Promotions and Operations that people create, and the commands that create them.

mod commands;
mod operations;
mod policy;
mod promotions;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Kubernetes, StandIn};

use super::support::{Controller, Project};
use crate::server::support::{pipeline, release};
use crate::support::*;

const ACTOR: &str = "towpath.dev/create-actor";
const PROMOTER: &str = Kubernetes::DEPLOYER;

/// The Pipeline `app`, whose source has the releases v1.0.0 to v3.0.0, and a promoter.
struct Shop {
    project: Project<'static>,
    source: Repo,
    deploy: Repo,
    promoter: User,
    /// Of the cluster, and so exempt from the admission policy.
    admin: User,
}

impl Shop {
    fn with(stages: &str) -> Option<Self> {
        Self::with_stages(|_| stages.to_owned())
    }

    fn with_stages(stages: impl FnOnce(&Repo) -> String) -> Option<Self> {
        let (project, source, deploy) = (Project::new()?, Repo::new(), deploy_repo());
        for tag in ["v1.0.0", "v2.0.0", "v3.0.0"] {
            release(&source, tag);
        }
        project.apply(&pipeline(&source, &deploy, "24h", &stages(&deploy)));
        let shop = Self {
            promoter: project.person(PROMOTER),
            admin: project.person(Kubernetes::ADMIN),
            project,
            source,
            deploy,
        };
        shop.grant(PROMOTER, "towpath-promoter");
        Some(shop)
    }

    /// Returns once the API server goes by it.
    fn grant(&self, user: &str, role: &str) {
        self.project.grant(user, role);
        let verb = match role {
            "towpath-viewer" => "list",
            "towpath-promoter" => "promote",
            _ => "update",
        };
        self.await_right(user, &format!("{verb} stages.towpath.dev"));
    }

    fn await_right(&self, user: &str, right: &str) {
        let question = format!("auth can-i {right}");
        eventually(|| (self.kubectl(user, &question).code == Some(0)).then_some(()));
    }

    /// Returns once it has looked at the source.
    fn controller(&self, arguments: &str) -> Controller {
        let controller = self.project.controller(arguments);
        controller.eventually("Freight", || !self.project.list("freights").is_empty());
        controller
    }

    fn towpath(&self, arguments: &str) -> Ran {
        self.project.towpath_as(&self.promoter, arguments)
    }

    /// As any user that the tests have bound to a role.
    fn kubectl(&self, user: &str, arguments: &str) -> Ran {
        self.send(user, arguments, &Value::Null)
    }

    fn send(&self, user: &str, arguments: &str, object: &Value) -> Ran {
        let arguments = match user {
            Kubernetes::ADMIN => arguments.to_owned(),
            user => format!("--as {user} {arguments}"),
        };
        let input = Some(object).filter(|it| !it.is_null());
        let input = input.map(Value::to_string).unwrap_or_default();
        self.project.kubectl_as(&self.admin, &arguments, &input)
    }

    /// Applies a Promotion as the promoter.
    #[track_caller]
    fn ask(&self, name: &str, stage: &str, freight: &str) -> Ran {
        let object = promotion(name, PROMOTER, stage, freight);
        self.send(PROMOTER, "apply -f -", &object).exits(0)
    }

    #[track_caller]
    fn reaches(&self, controller: &Controller, name: &str, phase: &str, words: &str) {
        controller.eventually(&format!("{name} is {phase}: {words}"), || {
            let status = &self.project.get("promotions", name)["status"];
            let is_over = !status["finishedAt"].is_null();
            let message = status["message"].as_str().unwrap_or_default();
            let is_there = status["phase"] == phase && message.contains(words);
            assert!(is_there || !is_over, "{name}: {status}");
            is_there
        });
    }

    /// Creates an Operation, and returns its status once it has ended.
    #[track_caller]
    fn operate(&self, controller: &Controller, user: &str, spec: Value) -> Value {
        let created = self.send(user, "create -o json -f -", &operation(user, spec));
        let name = created.exits(0).json()["metadata"]["name"].clone();
        let status = || self.project.get("operations", name.as_str().unwrap())["status"].take();
        controller.eventually("the end", || !status()["finishedAt"].is_null());
        status()
    }

    /// Whether a promotion has been left at a [`Barrier`].
    fn is_waiting(&self) -> bool {
        self.project.list("promotions").iter().any(|it| {
            let message = it["status"]["message"].as_str().unwrap_or_default();
            it["status"]["phase"] == "Running" && message.contains("is not true yet")
        })
    }

    /// Has the controller take up a promotion that waits, if there is one.
    fn nudge(&self) {
        let token = jiff::Timestamp::now().as_nanosecond();
        (self.project).kubectl(&format!(
            "annotate --overwrite stage app-dev towpath.dev/refresh={token}"
        ));
    }

    /// The promotions that have made commits, the oldest first.
    fn landed(&self) -> Vec<String> {
        self.deploy.git(&["fetch", "--force", "origin"]);
        let format = "--format=%(trailers:key=Towpath-Promotion,valueonly)";
        let trailers = self
            .deploy
            .git(&["log", "--reverse", format, "origin/main"]);
        trailers.split_whitespace().map(str::to_owned).collect()
    }
}

fn promotion(name: &str, actor: &str, stage: &str, freight: &str) -> Value {
    json!({
        "apiVersion": "towpath.dev/v1alpha1",
        "kind": "Promotion",
        "metadata": {"name": name, "annotations": {ACTOR: actor}},
        "spec": {"stage": stage, "freight": freight},
    })
}

fn operation(actor: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "towpath.dev/v1alpha1",
        "kind": "Operation",
        "metadata": {"generateName": "test-", "annotations": {ACTOR: actor}},
        "spec": spec,
    })
}

/// Keeps promotions waiting between their runs, for as long as it is shut.
struct Barrier {
    server: StandIn,
    is_open: Arc<AtomicBool>,
}

impl Barrier {
    fn shut() -> Self {
        let is_open = Arc::new(AtomicBool::new(false));
        let own = Arc::clone(&is_open);
        let reply = move || json!({"open": own.load(Ordering::Relaxed)});
        let server = StandIn::start(move |_| Response::new(200).json(&reply()));
        Self { server, is_open }
    }

    fn open(&self, shop: &Shop) {
        self.is_open.store(true, Ordering::Relaxed);
        shop.nudge();
    }

    /// The one Stage `dev`, which pushes and then waits here.
    fn stages(&self, deploy: &Repo) -> String {
        let wait = format!(
            "- {{uses: http, config: {{url: '{}', successExpression: response.body.open, pollInterval: 1h}}}}",
            self.server.url()
        );
        dev_running(deploy, &wait)
    }
}

/// The one Stage `dev`, which pushes its Freight's tag and then runs `more`.
fn dev_running(deploy: &Repo, more: &str) -> String {
    let steps = (set_tag(&deploy.url()) + more)
        .replace("imageFrom", "commitFrom")
        .replace("ctx.stage", "vars.stage");
    let steps: String = steps.lines().map(|it| format!("\n        {it}")).collect();
    format!("\n    - name: dev\n      steps:{steps}")
}
