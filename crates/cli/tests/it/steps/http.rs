//! Requests, replies and downloads.

use serde_json::json;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Registry, StandIn, Transport, tools};

use crate::support::*;

/// A step called `call`. `config` is the rest of a YAML map in flow style.
pub(super) fn http(url: &str, config: &str) -> String {
    format!("- {{uses: http, as: call, config: {{url: '{url}', {config}}}}}\n")
}

pub(super) fn with(field: &str, step: &str) -> String {
    step.replace("config:", &format!("{field}, config:"))
}

fn state(state: &str) -> Response {
    Response::new(200).json(&json!({"state": state}))
}

#[test]
fn sends_what_the_config_says_and_reads_outputs_from_the_reply() {
    let reply = Response::new(201).json(&json!({"id": 7, "tags": ["a"]}));
    let server = StandIn::sequence([reply.header("x-run", "1").header("X-RUN", "2")]);
    let step = http(
        &format!("{}/runs?a=1", server.url()),
        r#"method: PUT, body: '${{ {"tag": "1.10"} }}',
           headers: [{name: X-Key, value: "k\n"}], queryParams: [{name: q, value: 'x&y z'}],
           outputs: [{name: id, fromExpression: response.body.id + response.status},
                     {name: first, fromExpression: 'response.header("x-run")'},
                     {name: absent, fromExpression: 'response.headers.Get("nope")'},
                     {name: all, fromExpression: 'response.headers["X-Run"]'}]"#,
    );
    let outputs = &User::new().steps(&step).exits(0).json()["outputs"]["call"];
    assert_eq!(
        *outputs,
        json!({"id": 208, "first": "1", "absent": "", "all": ["1", "2"]})
    );
    let request = &server.take_requests()[0];
    assert_eq!(
        (&*request.method, &*request.target),
        ("PUT", "/runs?a=1&q=x%26y+z")
    );
    assert_eq!(request.header("x-key"), Some("k"));
    assert_eq!(request.body, br#"{"tag":"1.10"}"#);

    let user = User::new();
    user.write("work/payload", [0xff, 0]);
    user.steps(&http(&server.url(), "method: POST, bodyFromFile: payload"))
        .exits(0);
    assert_eq!(server.take_requests()[0].body, [0xff, 0]);
}

#[test]
fn the_body_is_read_as_its_type_or_the_config_says() {
    for (content_type, config, body, expected) in [
        ("Text/Plain; charset=utf-8", "", "[1]", json!("[1]")),
        ("application/x-yaml", "", "a: [1]", json!({"a": [1]})),
        ("application/problem+json", "", "[1]", json!([1])),
        ("text/html", "", "<p>", json!({})),
        ("application/json", "", "", json!({})),
        (
            "text/plain",
            ", responseContentType: application/yaml",
            "a: 1",
            json!({"a": 1}),
        ),
    ] {
        let server = StandIn::sequence([Response::new(200)
            .header("content-type", content_type)
            .body(body)]);
        let outputs = format!("outputs: [{{name: body, fromExpression: response.body}}]{config}");
        let ran = User::new().steps(&http(&server.url(), &outputs)).exits(0);
        assert_eq!(
            ran.json()["outputs"]["call"]["body"],
            expected,
            "{content_type}"
        );
    }
}

const UNTIL_DONE: &str = "successExpression: response.body.state == 'done', \
    failureExpression: response.body.state == 'broken', errorExpression: response.body.why";

#[test]
fn polls_until_the_reply_is_a_success_or_a_failure() {
    let poll = |server: &StandIn| http(&server.url(), &format!("pollInterval: 1ms, {UNTIL_DONE}"));
    let server = StandIn::sequence([state("queued"), Response::new(503), state("done")]);
    User::new()
        .steps(&poll(&server))
        .exits(0)
        .says("not true yet");
    assert_eq!(server.take_requests().len(), 3);

    let broken = Response::new(200).json(&json!({"state": "broken", "why": "no\nquota"}));
    let server = StandIn::sequence([state("queued"), broken]);
    let ran = User::new().steps(&with("retry: {errorThreshold: 5}", &poll(&server)));
    ran.exits(1).says("`failureExpression` is true: no quota");
    assert_eq!(server.take_requests().len(), 2);

    let server = StandIn::sequence([state("queued")]);
    let ran = User::new().steps(&with("retry: {timeout: 300ms}", &poll(&server)));
    ran.exits(1).says("timed out after 300ms");
}

#[test]
fn a_long_wait_is_left_to_a_later_run_and_a_plan_does_not_wait() {
    let server = StandIn::sequence([state("queued"), state("queued"), state("done")]);
    let repo = deploy_repo();
    let gate = http(&server.url(), &format!("pollInterval: 1h, {UNTIL_DONE}"));
    let user = dev_with(&(gate + &set_tag(&repo.url())));
    user.ok("plan dev")
        .prints("+dev: v2")
        .prints("will know: http");
    user.run("promote dev").exits(3).says("not true yet");
    assert_eq!(log(&repo, "main"), ["start"]);
    user.ok("run");
    assert_eq!(user.phases("dev"), ["Succeeded"]);
}

#[test]
fn a_status_other_than_2xx_is_an_error_that_retry_covers() {
    let busy = Response::new(503).json(&json!({"message": "come back later"}));
    let server = StandIn::sequence([busy.clone(), busy, state("fine")]);
    let step = http(&server.url(), "failureExpression: response.status == 404");
    User::new()
        .steps(&step)
        .exits(1)
        .says("503 Service Unavailable: come back later");
    User::new()
        .steps(&with("retry: {errorThreshold: 2}", &step))
        .exits(0);
    assert_eq!(server.take_requests().len(), 3);
}

#[test]
fn a_bad_config_is_refused_before_anything_is_sent() {
    let server = StandIn::sequence([Response::new(200)]);
    let url = &server.url();
    for (step, complaint) in [
        (http("ftp.example", ""), "`url` must start with http://"),
        (
            http(url, "proxy: 'socks5://proxy.test'"),
            "`proxy` must start with http://",
        ),
        (
            http(url, "method: '${{ \"FETCH\" }}'"),
            "`FETCH` is not one of",
        ),
        (http(url, "timeout: soon"), "`soon` is not a duration"),
        (http(url, "successExpression: '1 +'"), "successExpression"),
        (
            http(url, "body: a, bodyFromFile: b"),
            "only one of `body` and",
        ),
        (
            http(url, "bodyFromFile: ../steps.yaml"),
            "outside the workspace",
        ),
        (
            http(url, "headers: [{name: a b, value: c}]"),
            "`a b` is not a valid name",
        ),
        (
            http(url, r#"headers: [{name: a, value: "b\nc: d"}]"#),
            "`a` holds a line break",
        ),
    ] {
        User::new().steps(&step).exits(1).says(complaint);
    }
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_reply_that_cannot_be_used_is_named() {
    let json = |body: &str| {
        Response::new(200)
            .header("content-type", "application/json")
            .body(body)
    };
    for (reply, config, complaint) in [
        (
            json("{"),
            "successExpression: 'true'",
            "its body is not JSON",
        ),
        (
            json("{}"),
            "successExpression: response.status",
            "not true or false",
        ),
        (
            json("{}"),
            "outputs: [{name: id, fromExpression: response.body.a.b}]",
            "`id` failed",
        ),
        (json(&" ".repeat((10 << 20) + 1)), "", "the limit of 10 MiB"),
    ] {
        let server = StandIn::sequence([reply]);
        User::new()
            .steps(&http(&server.url(), config))
            .exits(1)
            .says(complaint);
    }
}

#[test]
fn goes_through_the_proxy_that_it_is_given() {
    let (server, proxy) = (
        StandIn::sequence([Response::new(500)]),
        StandIn::sequence([Response::new(200)]),
    );
    User::new()
        .steps(&http(&server.url(), &format!("proxy: '{}'", proxy.url())))
        .exits(0);
    assert_eq!(proxy.take_requests()[0].target, server.url() + "/");
}

#[test]
fn a_certificate_is_checked_unless_the_config_says_not_to() {
    if !tools::require(&["docker-registry", "openssl"]) {
        return;
    }
    let server = Registry::distribution(Transport::Tls);
    let url = format!("https://{}/", server.host());
    for step in [http(&url, ""), download(&url, "outPath: page")] {
        User::new().steps(&step).exits(1).says("unknown authority");
        let insecure = step.replace("url:", "insecureSkipTLSVerify: true, url:");
        User::new().steps(&insecure).exits(0);
    }
}

fn download(url: &str, config: &str) -> String {
    http(url, config).replace("uses: http", "uses: http-download")
}

#[test]
fn a_download_follows_a_redirect_without_its_headers_and_replaces_nothing_unasked() {
    let content = vec![0xfe; 11 << 20];
    let storage = StandIn::sequence([Response::new(200).body(content.clone()), Response::new(404)]);
    let origin = StandIn::sequence([Response::new(302).header("location", &storage.url())]);
    let step = download(
        &origin.url(),
        "outPath: new/file, headers: [{name: X-Key, value: k}], queryParams: [{name: v, value: 2}]",
    );
    let user = User::new();
    user.steps(&step).exits(0);
    let first = &origin.take_requests()[0];
    assert_eq!(
        (&*first.target, first.header("x-key")),
        ("/?v=2", Some("k"))
    );
    assert_eq!(storage.take_requests()[0].header("x-key"), None);

    user.steps(&step)
        .exits(1)
        .says("new/file exists; `allowOverwrite: true`");
    let again = step.replace("outPath", "allowOverwrite: true, outPath");
    user.steps(&again).exits(1).says("404 Not Found");
    assert!(tree(&user.path("work"))["new/file"] == content);
}
