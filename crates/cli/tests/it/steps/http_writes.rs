//! A request that writes is sent once, and never by a plan.

use serde_json::json;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, StandIn};

use super::crash;
use super::http::{http, with};
use crate::recovery::lose_push;
use crate::support::*;

const OPEN_TICKET: &str = "method: POST, outputs: [{name: id, fromExpression: response.body.id}]";

/// Each reply has the next id, from T-1.
fn tickets() -> StandIn {
    StandIn::sequence((1..9).map(|n| Response::new(201).json(&json!({"id": format!("T-{n}")}))))
}

/// Promotes with the `id` that the step `call` gave as the commit's message.
fn citing(url: &str) -> String {
    set_tag(url).replace(
        "'${{ ctx.stage }} ${{ imageFrom().Tag }}'",
        "'${{ outputs.call.id }}'",
    )
}

#[test]
fn a_plan_describes_a_write_and_leaves_out_a_read_that_follows_it() {
    let (server, repo) = (tickets(), deploy_repo());
    let read = |alias: &str| http(&server.url(), "").replace("call", alias);
    let post = http(
        &format!("{}/hook?token=sesame", server.url()),
        "method: POST",
    );
    let user = dev_with(&(read("before") + &post + &read("after") + &set_tag(&repo.url())));
    let plan = user.ok("plan dev").prints("+dev: v2").hides("sesame");
    plan.prints(&format!(
        "It would also:\n  send POST {}/hook\n",
        server.url()
    ));
    let methods: Vec<_> = server
        .take_requests()
        .into_iter()
        .map(|it| it.method)
        .collect();
    assert_eq!(methods, ["GET"]);

    let write = &user.json("promote dev")["steps"][1]["write"];
    let description = format!("send POST {}/hook", server.url());
    assert_eq!(*write, json!({"description": description, "state": "Done"}));
}

#[test]
fn nothing_is_sent_if_a_later_step_cannot_run() {
    let server = tickets();
    let user = dev_with(&(http(&server.url(), "method: DELETE") + "- uses: no-such-step\n"));
    user.run("promote dev")
        .exits(1)
        .says("stopped before writing anything");
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_lost_race_repeats_a_read_but_not_a_write_even_one_that_failed() {
    let failing = StandIn::sequence([Response::new(500)]);
    let (server, gate, repo) = (tickets(), tickets(), deploy_repo());
    let steps = http(&server.url(), OPEN_TICKET)
        + &with(
            "continueOnError: true",
            &http(&failing.url(), "method: POST").replace("call", "notify"),
        )
        + &http(&gate.url(), "").replace("call", "gate")
        + &citing(&repo.url());
    lose_push(&repo, 1, "other", "");
    dev_with(&steps).ok("promote dev").says("main has moved");
    assert_eq!(log(&repo, "main"), ["T-1", "rival", "start"]);
    assert_eq!(
        [server, failing, gate].map(|it| it.take_requests().len()),
        [1, 1, 2]
    );
}

#[test]
fn a_write_that_the_new_tip_has_made_wrong_fails_the_promotion() {
    let (server, repo) = (tickets(), deploy_repo());
    let status = http(
        &(server.url() + "/${{ outputs.commit.commit }}"),
        "method: POST",
    );
    lose_push(&repo, 1, "other", "");
    let user = dev_with(&(clone(&repo.url()) + UPDATE + COMMIT + &status + PUSH));
    user.run("promote dev")
        .exits(1)
        .says("belongs after its push");
    assert_eq!(log(&repo, "main"), ["rival", "start"]);
    assert_eq!(server.take_requests().len(), 1);
}

#[test]
fn after_a_crash_the_recorded_replies_stand() {
    for config in [OPEN_TICKET, &OPEN_TICKET.replace("POST", "GET")] {
        let (server, repo) = (tickets(), deploy_repo());
        let user = dev_with(&(http(&server.url(), config) + &citing(&repo.url())));
        killed_in("pre-receive", &repo, &user, "promote dev");
        user.ok("run");
        assert_eq!(log(&repo, "main"), ["T-1", "start"]);
        assert_eq!(server.take_requests().len(), 1);
    }
}

#[test]
fn a_request_that_a_crash_cut_short_is_not_sent_again() {
    let (crash, trigger) = crash::arm();
    let server = StandIn::start(move |_| {
        trigger.pull();
        Response::new(200)
    });
    let user = dev_with(&with(
        "retry: {errorThreshold: 3}",
        &http(&server.url(), "method: POST"),
    ));
    crash.during(&user, "promote dev");
    user.run("run")
        .exits(1)
        .says("may have arrived and so is not sent again");
    assert_eq!(
        user.json("history dev")[0]["steps"][0]["write"]["state"],
        "Attempted"
    );
    assert_eq!(server.take_requests().len(), 1);
}

#[test]
fn auto_promotion_tries_again_only_if_the_request_cannot_have_arrived() {
    let (closed, failing) = (
        ClosedPort::reserve(),
        StandIn::sequence([Response::new(500)]),
    );
    for (url, promotions) in [(format!("http://{}", closed.host()), 2), (failing.url(), 1)] {
        let dev = stage("dev", "direct: true", &http(&url, "method: POST"));
        let user = User::with(&[&releases("app", &["v1"]), &dev, &auto("dev")]);
        user.run("run").exits(1);
        user.run("run");
        assert_eq!(user.phases("dev").len(), promotions);
    }
}

#[test]
fn a_promotion_that_has_only_notified_gives_way_to_other_freight() {
    let server = tickets();
    let wait = http(
        &server.url(),
        "pollInterval: 1h, successExpression: '${{ imageFrom().Tag == \"v1\" }}'",
    );
    let user = dev_with(&(http(&server.url(), "method: POST").replace("call", "notify") + &wait));
    user.run("promote dev").exits(3);
    user.ok("promote dev --freight v1");
    assert_eq!(user.phases("dev"), ["Succeeded", "Aborted"]);
}

#[test]
fn secrets_in_a_request_are_neither_shown_nor_stored() {
    let server = StandIn::start(|request| {
        let echo = format!("{} {}", request.path(), request.header("x-key").unwrap());
        let status = if request.body.is_empty() { 200 } else { 400 };
        Response::new(status).json(&json!({"message": echo}))
    });
    let data = json!({"url": server.url() + "/hooks/planted-path?v=1", "key": "planted-key"});
    let call = "- uses: http\n  as: call\n  config:\n    method: POST\n    url: ${{ secret('chat').url }}\n    \
        headers: [{name: X-Key, value: '${{ secret(\"chat\").key }}'}]\n    \
        outputs: [{name: id, fromExpression: response.body.message}]\n";
    let declare = |steps: &str| {
        let dev = stage("dev", "direct: true", steps);
        User::with(&[
            &releases("app", &["v1"]),
            &dev,
            &secret("chat", "generic", &data),
        ])
    };

    let user = declare(&format!("{call}    body: refuse this"));
    user.ok("plan dev").prints("send POST ***").hides("planted");
    user.run("promote dev")
        .exits(1)
        .says("400 Bad Request: *** ***")
        .hides("planted");
    user.assert_nothing_holds("planted");

    // An output that holds one outlasts a lost race, but not a crash.
    let repo = deploy_repo();
    let user = declare(&(call.to_owned() + &set_tag(&repo.url())));
    lose_push(&repo, 1, "other", "");
    user.ok("promote dev -o json").hides("planted");
    user.assert_nothing_holds("planted");
    let wait = http(
        &server.url(),
        "headers: [{name: X-Key, value: k}], pollInterval: 1h, successExpression: 'false'",
    );
    let user = declare(&(call.to_owned() + &wait.replace("call", "wait")));
    user.run("promote dev").exits(3);
    user.run("run")
        .exits(1)
        .says("its output `id` held a secret");
}

#[test]
fn nothing_is_sent_if_another_installation_promotes_to_the_stage() {
    let (server, repo) = (tickets(), deploy_repo());
    dev_with(&set_tag(&repo.url())).ok("promote dev");
    let other = dev_with(&(clone(&repo.url()) + &http(&server.url(), "method: POST")));
    other
        .run("promote dev")
        .exits(1)
        .says("another installation");
    assert!(server.take_requests().is_empty());
}
