use serde_json::json;

use super::*;
use crate::{Among, Merge, State};

fn start() -> (Script, Box<dyn Forge>) {
    let script = Script::new("/api/v3/repos/acme/deploy", BEARER);
    let forge = script.connect("acme/deploy.git", Some(GitProvider::Github), "me");
    (script, forge.unwrap())
}

fn pull(change: Value) -> Value {
    let pull = json!({
        "number": 7, "html_url": "https://github.example/7", "state": "open",
        "merged_at": null, "merge_commit_sha": "7e57", "mergeable_state": "clean",
        "head": {"ref": "a/b", "sha": "abc", "repo": {"id": 1}},
        "base": {"ref": "main", "repo": {"id": 1}},
    });
    with(pull, change)
}

#[test]
fn it_is_opened_labelled_merged_and_closed() {
    let (script, forge) = start();
    script.reply(201, pull(json!({}))).reply(200, json!([]));
    script
        .reply(200, json!({"merged": true}))
        .reply(200, json!({}));
    let opened = forge.open(&PROPOSAL).unwrap();
    assert_eq!(opened.state, State::Open);
    assert!(forge.label(7, &["x".to_owned()]).unwrap());
    assert_eq!(
        forge.merge(&opened, Some("squash")).unwrap(),
        Merge::Accepted
    );
    forge.close(&opened).unwrap();
    script.heard(&[
        "POST /pulls {'head':'a/b','base':'main','title':'T','body':'D'}",
        "POST /issues/7/labels {'labels':['x']}",
        "PUT /pulls/7/merge {'sha':'abc','merge_method':'squash'}",
        "PATCH /pulls/7 {'state':'closed'}",
    ]);
}

#[test]
fn a_trial_merge_is_not_taken_for_a_real_one() {
    let (script, forge) = start();
    script.reply(200, pull(json!({"state": "closed"})));
    script.reply(
        200,
        pull(json!({"state": "closed", "merged_at": "2030-01-01T00:00:00Z"})),
    );
    assert_eq!(forge.get(7).unwrap().state, State::Closed);
    assert_eq!(forge.get(7).unwrap().state, State::Merged("7e57".into()));
    let request = &script.server.take_requests()[1];
    assert_eq!(request.header("x-github-api-version"), Some("2022-11-28"));
}

#[test]
fn every_page_is_read_from_this_server_and_a_fork_is_passed_over() {
    let (script, forge) = start();
    let fork = pull(json!({"number": 8, "head": {"ref": "a/b", "sha": "f", "repo": {"id": 2}}}));
    let link = "<https://elsewhere.invalid/?page=2>; rel=\"next\"";
    script.respond(Response::new(200).header("link", link).json(&json!([fork])));
    script.reply(200, json!([pull(json!({}))]));
    let found = forge.find("a/b", "main", Among::Open).unwrap();
    assert_eq!(found.iter().map(|it| it.number).collect::<Vec<_>>(), [7]);
    script.heard(&[
        "GET /pulls?head=acme%3Aa%2Fb&base=main&state=open&per_page=100&page=1",
        "GET /pulls?head=acme%3Aa%2Fb&base=main&state=open&per_page=100&page=2",
    ]);
}

#[test]
fn a_merge_is_refused_in_three_ways() {
    let (script, forge) = start();
    script.reply(200, pull(json!({"mergeable_state": "dirty"})));
    let answer = forge.merge(&forge.get(7).unwrap(), None).unwrap();
    assert_eq!(answer, Merge::Blocked("it has conflicts".into()));

    script.reply(200, pull(json!({})));
    let pull = forge.get(7).unwrap();
    script.reply(409, json!({"message": "Head branch was modified."}));
    assert!(matches!(forge.merge(&pull, None), Ok(Merge::Unsettled(_))));
    script.reply(405, json!({"message": "1 approving review is required"}));
    assert!(matches!(forge.merge(&pull, None), Ok(Merge::Blocked(why)) if why.contains("review")));
}

#[test]
fn a_rate_limit_is_told_from_a_missing_permission() {
    let (script, forge) = start();
    let forbidden = |left| Response::new(403).header("x-ratelimit-remaining", left);
    script.respond(forbidden("0")).respond(forbidden("4999"));
    assert!(matches!(forge.get(7), Err(Error::RateLimited { .. })));
    let error = forge.get(7).unwrap_err();
    assert!(!error.is_transient() && error.to_string().contains("must be a token"));
}

#[test]
fn only_a_server_error_leaves_an_opening_in_doubt_and_it_is_not_sent_again() {
    let (script, forge) = start();
    let errors = json!([{"code": "custom", "message": "No commits between main and a/b"}]);
    script.reply(
        422,
        json!({"message": "Validation Failed", "errors": errors}),
    );
    let error = forge.open(&PROPOSAL).unwrap_err();
    assert!(!error.may_have_acted() && error.to_string().contains("No commits between"));
    script.respond(Response::new(502));
    assert!(forge.open(&PROPOSAL).unwrap_err().may_have_acted());
    assert_eq!(script.server.take_requests().len(), 2);
}
