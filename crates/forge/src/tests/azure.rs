use serde_json::json;

use super::*;
use crate::{Among, Merge, State};

fn start() -> (Script, Box<dyn Forge>) {
    let script = Script::new("/tfs/acme/My%20Ops/_apis/git/repositories/deploy", BASIC);
    let forge = script.connect("tfs/acme/My%20Ops/_git/deploy", None, "me");
    (script, forge.unwrap())
}

fn pull(change: Value) -> Value {
    let pull = json!({
        "pullRequestId": 7, "status": "active", "mergeStatus": "succeeded",
        "sourceRefName": "refs/heads/a/b", "targetRefName": "refs/heads/main",
        "lastMergeSourceCommit": {"commitId": "abc"}, "lastMergeCommit": {"commitId": "def"},
    });
    with(pull, change)
}

#[test]
fn it_is_opened_labelled_completed_and_abandoned() {
    let (script, forge) = start();
    for status in [201, 200, 200, 200] {
        script.reply(status, pull(json!({})));
    }
    let opened = forge.open(&PROPOSAL).unwrap();
    assert!(opened.url.ends_with("/_git/deploy/pullrequest/7"));
    assert_eq!(opened.state, State::Open);
    assert!(forge.label(7, &["x".to_owned()]).unwrap());
    assert_eq!(
        forge.merge(&opened, Some("squash")).unwrap(),
        Merge::Accepted
    );
    forge.close(&opened).unwrap();
    script.heard(&[
        "POST /pullrequests?api-version=7.0 {'sourceRefName':'refs/heads/a/b','targetRefName':'refs/heads/main','title':'T','description':'D'}",
        "POST /pullrequests/7/labels?api-version=7.0 {'name':'x'}",
        "PATCH /pullrequests/7?api-version=7.0 {'status':'completed','lastMergeSourceCommit':{'commitId':'abc'},'completionOptions':{'mergeStrategy':'squash'}}",
        "PATCH /pullrequests/7?api-version=7.0 {'status':'abandoned'}",
    ]);
}

#[test]
fn a_list_is_skipped_through_until_it_is_empty() {
    let (script, forge) = start();
    let ended = [(8, "abandoned"), (7, "completed")];
    let ended = ended.map(|(id, status)| pull(json!({"pullRequestId": id, "status": status})));
    script.reply(200, json!({"count": 2, "value": ended}));
    script.reply(200, json!({"count": 0, "value": []}));
    let found = forge.find("a/b", "main", Among::All).unwrap();
    let states: Vec<_> = found.into_iter().map(|it| it.state).collect();
    assert_eq!(states, [State::Closed, State::Merged("def".into())]);
    let last = script.server.take_requests().pop().unwrap().target;
    assert!(last.contains("searchCriteria.sourceRefName=refs%2Fheads%2Fa%2Fb"));
    assert!(last.ends_with("searchCriteria.status=all&%24top=100&%24skip=2"));
}

#[test]
fn refusals_are_understood() {
    let (script, forge) = start();
    script.respond(Response::new(203).body("<html>Sign in</html>"));
    assert!(matches!(
        forge.get(7),
        Err(Error::Refused { status: 401, .. })
    ));
    script.respond(Response::new(429).header("retry-after", "300"));
    assert!(matches!(forge.get(7), Err(Error::RateLimited { .. })));

    script.reply(200, pull(json!({"mergeStatus": "queued"})));
    let answer = forge.merge(&forge.get(7).unwrap(), None);
    assert!(matches!(answer, Ok(Merge::Unsettled(_))));
    script.reply(200, pull(json!({})));
    script.reply(
        403,
        json!({"message": "It needs a minimum number of approvals"}),
    );
    let answer = forge.merge(&forge.get(7).unwrap(), None);
    assert!(matches!(answer, Ok(Merge::Blocked(why)) if why.contains("approvals")));
}
