//! Addresses, signatures, limits and bursts, which are alike for all senders.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use super::*;
use crate::support::{deploy_repo, within};

/// From `printf 'defaultgithuba-long-webhook-secret' | sha256sum`, as Kargo makes it.
const DIGEST: &str = "5b9fc28005c4cc188986c3d715e53c3cc1fabf1a5ec354ab8b1b44460b21b9b1";

#[test]
fn a_url_is_kargo_s_and_shows_only_in_the_list() {
    let repo = deploy_repo();
    let (git, push) = (repo.url(), github_push(&repo.url(), "refs/heads/main"));
    let broken = "{name: broken, quay: {secretRef: {name: gone}}}";
    let config = with_receivers(&format!(
        "{{name: github, github: {{secretRef: {{name: hook}}}}}}, {broken}"
    ));
    let operator = User::with(&[
        &config,
        &watching("app", &format!("git: {{repoURL: '{git}'}}")),
    ]);
    let server = Served::start(&operator, "");
    let url = format!("{}/webhooks/github/{DIGEST}", server.url);
    (server.run("webhooks").exits(0).prints(&url)).prints("define no Secret `gone`");
    assert_eq!(
        server.run("webhooks --project default -o json").json()[0]["url"],
        url
    );
    server
        .run("webhooks --project other")
        .exits(2)
        .says("other");
    server.run_as("wrong", "webhooks").exits(1).hides(DIGEST);

    assert_eq!(deliver(&url, "push", &push), "app");
    assert_eq!(deliver(&url.replace("/webhooks", ""), "push", &push), "app");
    for wrong in [url.replace("github", "quay"), format!("{url}0")] {
        assert_eq!(
            deliver(&wrong, "push", &push),
            "404 no receiver has this address"
        );
    }
    assert!(outcome(signed(&url, "wrong", "push", "{}")).starts_with("401"));
    server.stop();
    let log = operator.read("serve.log");
    assert!(
        log.contains("took a webhook") && log.contains("refused a webhook"),
        "{log}"
    );
    for secret in [DIGEST, SECRET] {
        assert!(!log.contains(secret), "{log}");
        operator
            .ok("get projectconfigs -o json")
            .hides(secret)
            .prints("webhookReceivers");
        operator.assert_nothing_holds(secret);
    }
}

#[test]
fn a_receiver_reaches_only_its_project_unless_it_is_the_cluster_s() {
    let repo = deploy_repo();
    let app = watching("app", &format!("git: {{repoURL: '{}'}}", repo.url()));
    let all = "{webhookReceivers: [{name: all, github: {secretRef: {name: hook}}}]}";
    let operator = User::with(&[
        &within("a", &receivers(&["github"])),
        &within("a", &app),
        &within("b", &app),
        &resource("ClusterConfig", "cluster", all),
        &within("kargo-system-resources", &hook_secret()),
    ]);
    let push = github_push(&repo.url(), "refs/heads/main");
    let server = Served::start(&operator, "");
    let (own, all) = (url_of(&server, "github"), url_of(&server, "all"));
    assert_eq!(deliver(&own, "push", &push), "a/app");
    assert_eq!(deliver(&all, "push", &push), "a/app b/app");
    assert_eq!(items(&server.get("/api/v1/projects/b/webhooks")).len(), 0);
    let token = server.token_with(&["admin:a"]);
    (server.run_as(&token, "webhooks").prints(&own)).hides(&all);
    let token = server.token_with(&["promoter:*", "admin:b"]);
    assert_eq!(server.run_as(&token, "webhooks -o json").json(), json!([]));
    server
        .run_as(&token, "webhooks --project a")
        .exits(1)
        .says("admin");
    server.stop();

    let server = Served::start(&operator, "--project b");
    assert_eq!(items(&server.get("/api/v1/webhooks")).len(), 1);
    assert_eq!(deliver(&url_of(&server, "all"), "push", &push), "b/app");
}

/// The status line that comes for a request whose body is promised but never sent.
fn answer_to_head(url: &str, header: &str, length: usize) -> String {
    let (host, path) = url
        .strip_prefix("http://")
        .unwrap()
        .split_once('/')
        .unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let head = format!(
        "POST /{path} HTTP/1.1\r\nHost: {host}\r\n{header}\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).unwrap();
    let line = BufReader::new(stream).lines().next().unwrap().unwrap();
    line.split(' ').nth(1).unwrap().to_owned()
}

#[test]
fn what_is_not_signed_is_refused_before_it_is_parsed() {
    let senders = [
        "github",
        "gitea",
        "gitlab",
        "bitbucket",
        "harbor",
        "artifactory",
    ];
    let operator = User::with(&[&receivers(&senders)]);
    let server = Served::start(&operator, "");
    for sender in senders {
        let url = url_of(&server, sender);
        let wrong = outcome(signed(&url, "another-secret", "push", "{"));
        assert!(
            wrong.starts_with("401") && wrong.contains("the receiver's secret"),
            "{wrong}"
        );
        let right = outcome(signed(&url, SECRET, "push", "{"));
        assert!(right.starts_with("400 the payload is not JSON"), "{right}");
        assert_eq!(answer_to_head(&url, "Accept: */*", 1 << 20), "401");
    }
    let (github, gitlab) = (url_of(&server, "github"), url_of(&server, "gitlab"));
    assert!(outcome(signed(&github, SECRET, "ping", "{}").body("{ }")).starts_with("401"));
    assert_eq!(
        answer_to_head(&github, "X-Hub-Signature-256: sha256=", 9),
        "401"
    );
    assert_eq!(answer_to_head(&gitlab, "X-Gitlab-Token: wrong", 9), "401");
    assert_eq!(
        answer_to_head(&format!("{github}0"), "Accept: */*", 9),
        "404"
    );
    let token = format!("X-Gitlab-Token: {SECRET}");
    assert_eq!(answer_to_head(&gitlab, &token, (25 << 20) + 1), "413");
    let largest = format!("{{}}{}", " ".repeat((25 << 20) - 2));
    assert_eq!(outcome(signed(&github, SECRET, "ping", &largest)), "");

    let form = signed(
        &github,
        SECRET,
        "status",
        "payload=%7B%22state%22%3A+%22pending%22%7D",
    );
    assert_eq!(
        outcome(form.header("Content-Type", "application/x-www-form-urlencoded")),
        ""
    );
    let unsigned = |event| {
        let request = client::request(Method::POST, &url_of(&server, "bitbucket"));
        outcome(
            request
                .header("X-Event-Key", event)
                .body(r#"{"test": true}"#),
        )
    };
    assert_eq!(unsigned("diagnostics:ping"), "");
    assert!(unsigned("repo:push").starts_with("401"));
}

#[test]
fn a_burst_during_a_refresh_becomes_one_more() {
    // A refresh lasts for as long as the test holds the gate.
    let (gate, arrivals) = (Arc::new(Mutex::new(())), Arc::new(Mutex::new(Vec::new())));
    let charts = StandIn::start({
        let (gate, arrivals) = (Arc::clone(&gate), Arc::clone(&arrivals));
        move |request| {
            arrivals.lock().unwrap().push(request.path().to_owned());
            drop(gate.lock());
            Response::new(200).body("apiVersion: v1\nentries: {web: [{version: 1.0.0}]}")
        }
    });
    let receiver = |name| {
        format!(
            "{{name: {name}, generic: {{secretRef: {{name: hook}}, actions: [{{action: Refresh, \
             targetSelectionCriteria: [{{kind: Warehouse, name: {name}}}]}}]}}}}"
        )
    };
    let warehouse = |name| {
        watching(
            name,
            &format!("chart: {{repoURL: '{}/{name}', name: web}}", charts.url()),
        )
    };
    let operator = User::with(&[
        &with_receivers(&["app", "clock"].map(receiver).join(", ")),
        &warehouse("app"),
        &warehouse("clock"),
    ]);
    operator.ok("refresh");
    arrivals.lock().unwrap().clear();
    let server = Served::start(&operator, "");
    let refreshes = |name| {
        arrivals
            .lock()
            .unwrap()
            .iter()
            .filter(|it| it.contains(name))
            .count()
    };
    let call = |name| assert_eq!(deliver(&url_of(&server, name), "", &json!({})), name);

    let held = gate.lock().unwrap();
    call("app");
    server.eventually("a refresh has begun", || refreshes("app") == 1);
    (0..30).for_each(|_| call("app"));
    drop(held);
    server.eventually("the burst has been heard", || refreshes("app") > 1);
    // A third refresh would come no later than the third of another Warehouse.
    for count in 1..=3 {
        call("clock");
        server.eventually("the clock ticks", || refreshes("clock") == count);
    }
    assert_eq!(refreshes("app"), 2);
}
