use serde_json::json;

use super::*;
use crate::{Among, Merge, State};

fn start() -> (Script, Box<dyn Forge>) {
    let script = Script::new("/api/v4/projects/acme%2Fdeploy", BEARER);
    let forge = script.connect("acme/deploy.git", Some(GitProvider::Gitlab), "me");
    (script, forge.unwrap())
}

fn request(change: Value) -> Value {
    let request = json!({
        "id": 9000, "iid": 7, "web_url": "https://gitlab.example/7", "state": "opened",
        "source_branch": "a/b", "target_branch": "main", "sha": "abc",
        "source_project_id": 1, "target_project_id": 1, "detailed_merge_status": "mergeable",
        "merge_commit_sha": null, "squash_commit_sha": null,
    });
    with(request, change)
}

#[test]
fn it_is_opened_labelled_merged_and_closed() {
    let (script, forge) = start();
    for status in [201, 200, 200, 200] {
        script.reply(status, request(json!({})));
    }
    let opened = forge.open(&PROPOSAL).unwrap();
    assert!(forge.label(7, &["x".to_owned(), "y".to_owned()]).unwrap());
    assert_eq!(
        forge.merge(&opened, Some("squash")).unwrap(),
        Merge::Accepted
    );
    forge.close(&opened).unwrap();
    script.heard(&[
        "POST /merge_requests {'source_branch':'a/b','target_branch':'main','title':'T','description':'D'}",
        "PUT /merge_requests/7 {'add_labels':'x,y'}",
        "PUT /merge_requests/7/merge {'sha':'abc','squash':true}",
        "PUT /merge_requests/7 {'state_event':'close'}",
    ]);
}

#[test]
fn what_landed_is_the_merge_or_the_squash_or_the_head() {
    let (script, forge) = start();
    for (commits, landed) in [
        (
            json!({"merge_commit_sha": "m", "squash_commit_sha": "s"}),
            "m",
        ),
        (json!({"squash_commit_sha": "s"}), "s"),
        (json!({}), "abc"),
    ] {
        script.reply(200, with(request(json!({"state": "merged"})), commits));
        assert_eq!(forge.get(7).unwrap().state, State::Merged(landed.into()));
    }
}

#[test]
fn a_short_rate_limit_is_waited_out_between_pages_and_a_long_one_is_not() {
    let (script, forge) = start();
    let limited = |seconds| Response::new(429).header("retry-after", seconds);
    let first = Response::new(200).header("link", "<x>; rel=\"next\"");
    script.respond(first.json(&json!([request(json!({"iid": 6}))])));
    script
        .respond(limited("1"))
        .reply(200, json!([request(json!({}))]));
    let found = forge.find("a/b", "main", Among::All).unwrap();
    assert_eq!(found.iter().map(|it| it.number).collect::<Vec<_>>(), [7, 6]);
    let list = "GET /merge_requests?source_branch=a%2Fb&target_branch=main&state=all&per_page=100";
    script.heard(
        &[1, 2, 2]
            .map(|page| format!("{list}&page={page}"))
            .each_ref()
            .map(|it| &**it),
    );

    script.respond(limited("3600"));
    assert!(matches!(forge.get(7), Err(Error::RateLimited { .. })));
}

#[test]
fn refusals_give_gitlabs_reason() {
    let (script, forge) = start();
    script.reply(
        409,
        json!({"message": ["Another open merge request already exists"]}),
    );
    assert!(
        forge
            .open(&PROPOSAL)
            .unwrap_err()
            .to_string()
            .contains("already exists")
    );

    script.reply(
        200,
        request(json!({"detailed_merge_status": "ci_must_pass"})),
    );
    let answer = forge.merge(&forge.get(7).unwrap(), None);
    assert!(matches!(answer, Ok(Merge::Blocked(why)) if why.contains("ci_must_pass")));
    script.reply(200, request(json!({})));
    script.reply(
        409,
        json!({"message": "SHA does not match HEAD of source branch"}),
    );
    let answer = forge.merge(&forge.get(7).unwrap(), None);
    assert!(matches!(answer, Ok(Merge::Unsettled(_))));
}
