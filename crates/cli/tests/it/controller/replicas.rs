//! Several controller processes, and what befalls them in the middle of a promotion.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;
use towpath_testkit::Kubernetes;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use super::leases::leases_of;
use super::support::{Controller, Project, freight, plain_pipeline};
use crate::server::support::release;
use crate::support::{deploy_repo, eventually};

const QUICK: &str = "--lease-duration 3";
/// Longer than a test waits for anything.
const SLOW: &str = "--lease-duration 3600";

/// A Stage that counts its promotions in git, so that one which ran twice would show.
struct Shop<'a> {
    project: Project<'a>,
    source: Repo,
    server: GitHttp,
    deploy: Repo,
}

impl<'a> Shop<'a> {
    fn new(project: Project<'a>) -> Self {
        let (source, deploy) = (deploy_repo(), Repo::new());
        deploy.commit("start", &[("count.yaml", "count: 0\n")]);
        let server = GitHttp::serve(source.root());
        project.apply(&format!(
            r#"apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: app}}
spec:
  warehouse: {{interval: 1s}}
  subscriptions: [git: {{repoURL: "{}", commitSelectionStrategy: SemVer}}]
  stages:
    - name: dev
      autoPromote: true
      steps:
        - {{uses: git-clone, config: {{repoURL: "{}", checkout: [{{branch: main, path: a}}]}}}}
        - uses: yaml-parse
          as: read
          config: {{path: a/count.yaml, outputs: [{{name: count, fromExpression: "count"}}]}}
        - uses: yaml-update
          config: {{path: a/count.yaml, updates: [{{key: count, value: "${{{{ outputs.read.count + 1 }}}}"}}]}}
        - {{uses: git-commit, config: {{path: a, message: "${{{{ commitFrom().Tag }}}}"}}}}
        - {{uses: git-push, config: {{path: a}}}}"#,
            server.url(BARE_NAME),
            deploy.url()
        ));
        Self {
            project,
            source,
            server,
            deploy,
        }
    }

    fn leader(&self, arguments: &str) -> Controller {
        let leader = self.project.controller(arguments);
        leader.eventually("leading", || leader.log().contains("reconciling"));
        leader
    }

    fn standby(&self, arguments: &str) -> Controller {
        let standby = self.project.controller(arguments);
        standby.eventually("being ready", || standby.probe("/readyz").0 == 200);
        standby
    }

    /// The next push stops in `hook`, until it is let go.
    fn hold_next_push(&self, hook: &str, name: &str) {
        let root = self.deploy.root().display();
        if !self.deploy.bare_path().join("hooks").join(hook).exists() {
            let script = format!(
                "cd '{root}' && name=$(cat next 2>/dev/null) && mv next \"$name\" || exit 0\n\
                 while [ -e \"{root}/$name\" ]; do sleep 0.05; done"
            );
            self.deploy.hook(hook, &script);
        }
        fs::write(self.deploy.root().join("next"), name).unwrap();
    }

    fn await_push(&self, name: &str, pusher: &Controller) {
        pusher.eventually("a push", || self.deploy.root().join(name).exists());
    }

    fn let_go(&self, name: &str) {
        fs::remove_file(self.deploy.root().join(name)).unwrap();
    }

    fn commits(&self) -> Vec<String> {
        self.deploy.git(&["fetch", "origin"]);
        let log = (self.deploy).git(&["log", "--reverse", "--format=%s", "origin/main"]);
        log.lines().skip(1).map(str::to_owned).collect()
    }

    /// Waits until the Stage has settled on the last of `versions`, and each has landed once.
    #[track_caller]
    fn ends_with(&self, versions: &[&str], witness: &Controller) {
        let phases = || {
            let all = self.project.list("promotions").into_iter();
            Vec::from_iter(all.map(|mut it| it["status"]["phase"].take()))
        };
        witness.eventually("the end of the promotions", || {
            let phases = phases();
            phases.len() >= versions.len()
                && (phases.iter()).all(|it| it.is_string() && it != "Running")
                && self.project.condition("stages", "app-dev", "Ready")["status"] == "True"
        });
        assert_eq!(phases(), vec!["Succeeded"; versions.len()]);
        assert_eq!(self.commits(), versions);
        let count = self.deploy.read("main", "count.yaml");
        assert_eq!(count, format!("count: {}\n", versions.len()));
        let viewer = self.project.person(Kubernetes::ADMIN);
        (self.project.towpath_as(&viewer, "status").exits(0)).prints(versions.last().unwrap());
    }

    /// The version of each object in the project.
    fn versions(&self) -> BTreeMap<String, Value> {
        let kinds = "stages,warehouses,pipelines,freights,promotions,records,events,rolebindings";
        let all = self.project.kubectl(&format!("get {kinds} -o json"));
        let all: Value = serde_json::from_str(&all).unwrap();
        let project = self.project.get("projects", &self.project.name);
        let version = |it: &Value| {
            let name = format!("{} {}", it["kind"], it["metadata"]["name"]);
            (name, it["metadata"]["resourceVersion"].clone())
        };
        let objects = all["items"].as_array().unwrap().iter();
        objects.chain([&project]).map(version).collect()
    }
}

fn killing_the_leader_in(hook: &str) {
    let Some(shop) = Project::new().map(Shop::new) else {
        return;
    };
    let leader = shop.leader(QUICK);
    shop.hold_next_push(hook, "first");
    release(&shop.source, "v1.0.0");
    shop.await_push("first", &leader);
    let standby = shop.standby(QUICK);
    drop(leader);
    shop.ends_with(&["v1.0.0"], &standby);

    shop.let_go("first");
    release(&shop.source, "v2.0.0");
    shop.ends_with(&["v1.0.0", "v2.0.0"], &standby);
    standby.stop();
    assert_eq!(leases_of(&shop.project), Vec::<Value>::new());
}

#[test]
fn a_leader_that_is_killed_before_its_push_lands_is_stood_in_for() {
    killing_the_leader_in("pre-receive");
}

#[test]
fn a_leader_that_is_killed_after_its_push_is_not_repeated() {
    killing_the_leader_in("post-receive");
}

#[test]
fn a_frozen_leader_wakes_to_newer_freight_and_leaves_it() {
    let Some(shop) = Project::new().map(Shop::new) else {
        return;
    };
    let mut leader = shop.leader(QUICK);
    shop.hold_next_push("pre-receive", "old");
    release(&shop.source, "v1.0.0");
    shop.await_push("old", &leader);
    let standby = shop.standby(QUICK);
    leader.signal("STOP");
    shop.ends_with(&["v1.0.0"], &standby);
    release(&shop.source, "v2.0.0");
    shop.ends_with(&["v1.0.0", "v2.0.0"], &standby);

    shop.let_go("old");
    leader.signal("CONT");
    assert_eq!(leader.exit_code(), Some(1));
    assert!(leader.log().contains("no longer leads"), "{}", leader.log());
    shop.ends_with(&["v1.0.0", "v2.0.0"], &standby);
}

#[test]
fn a_frozen_leaders_push_that_lands_late_is_the_promotions_one_commit() {
    let Some(shop) = Project::new().map(Shop::new) else {
        return;
    };
    let leader = shop.leader(QUICK);
    shop.hold_next_push("pre-receive", "old");
    release(&shop.source, "v1.0.0");
    shop.await_push("old", &leader);
    shop.hold_next_push("pre-receive", "new");
    let standby = shop.standby(QUICK);
    leader.signal("STOP");
    shop.await_push("new", &standby);

    shop.let_go("old");
    eventually(|| shop.commits().pop());
    shop.let_go("new");
    shop.ends_with(&["v1.0.0"], &standby);
}

#[test]
fn a_restart_of_the_api_server_only_delays_a_promotion() {
    if !Project::has_programs() {
        return;
    }
    let cluster = Kubernetes::start();
    let shop = Shop::new(Project::new_in(&cluster));
    let leader = shop.leader(QUICK);
    shop.hold_next_push("pre-receive", "first");
    release(&shop.source, "v1.0.0");
    shop.await_push("first", &leader);
    let standby = shop.standby(QUICK);

    cluster.restart_api_server(|| {
        shop.let_go("first");
        eventually(|| shop.commits().pop());
        release(&shop.source, "v2.0.0");
        standby.eventually("missing it", || standby.probe("/readyz").0 == 503);
    });
    shop.ends_with(&["v1.0.0", "v2.0.0"], &leader);
}

#[test]
fn a_standby_does_nothing_until_the_leader_steps_down() {
    let Some(shop) = Project::new().map(Shop::new) else {
        return;
    };
    let (leader, standby) = (shop.leader(SLOW), shop.standby(SLOW));
    release(&shop.source, "v1.0.0");
    shop.ends_with(&["v1.0.0"], &leader);
    let log = standby.log();
    assert!(
        log.contains("standing by") && !log.contains("leading"),
        "{log}"
    );

    leader.stop();
    release(&shop.source, "v2.0.0");
    shop.ends_with(&["v1.0.0", "v2.0.0"], &standby);
}

#[test]
fn an_idle_controller_changes_nothing_but_its_lease() {
    let Some(shop) = Project::new().map(Shop::new) else {
        return;
    };
    let first = shop.leader(QUICK);
    release(&shop.source, "v1.0.0");
    shop.ends_with(&["v1.0.0"], &first);
    (shop.project).kubectl("wait --for=condition=Accepted stages,warehouses --all --timeout=3m");
    first.stop();

    let (before, asked) = (shop.versions(), shop.server.requests());
    let idle = shop.leader(QUICK);
    let lease = || match &leases_of(&shop.project)[..] {
        [only] => only["metadata"]["resourceVersion"].clone(),
        all => panic!("{all:?}"),
    };
    let elected = lease();
    idle.eventually("polls and a renewal", || {
        lease() != elected && shop.server.requests() > asked + 10
    });
    idle.stop();
    assert_eq!(shop.versions(), before);
}

#[test]
fn each_shard_sees_to_its_own_stages() {
    let Some(project) = Project::new() else {
        return;
    };
    let source = deploy_repo();
    let stages = "[{name: home}, {name: east, from: [warehouse], spec: {shard: east}}]";
    project.apply(&plain_pipeline("app", &source, stages));
    project.apply(&plain_pipeline("far", &source, "[{name: dev}]"));
    project.kubectl("label pipeline far kargo.akuity.io/shard=west");
    let promoted = || {
        let mut all = project.list("promotions");
        all.retain(|it| it["status"]["phase"] == "Succeeded");
        let mut stages = Vec::from_iter(all.iter().map(|it| it["spec"]["stage"].to_string()));
        stages.sort();
        stages.join(" ").replace('"', "")
    };

    let home = project.controller("");
    project.apply(&freight("far", "1"));
    project.apply(&freight("app", "1"));
    home.eventually("only its own work", || promoted() == "app-home");
    let accepted = project.condition("pipelines", "app", "Accepted");
    assert!(!accepted.to_string().contains("no effect"), "{accepted}");
    let east = project.controller("--shard east");
    east.eventually("two leaders' work", || promoted() == "app-east app-home");

    home.stop();
    east.stop();
    let west = project.controller("--shard west --default-shard");
    project.apply(&freight("app", "2"));
    west.eventually("its own and the default work", || {
        promoted() == "app-east app-home app-home far-dev"
    });
}
