use serde_json::json;

use super::*;
use crate::bitbucket_cloud::Cloud;
use crate::client::Connection;
use crate::{Among, Merge, State};

fn cloud() -> (Script, Box<dyn Forge>) {
    let script = Script::new("/2.0/repositories/acme/deploy", BEARER);
    let connection = Connection {
        http: http(),
        auth: login("x-token-auth"),
        insecure: false,
    };
    let root = (script.server.url() + script.root).parse().unwrap();
    (script, Box::new(Cloud::new(&connection, root)))
}

fn in_cloud(change: Value) -> Value {
    let pull = json!({
        "id": 7, "state": "OPEN", "links": {"html": {"href": "https://bitbucket.example/7"}},
        "source": {"branch": {"name": "a/b"}, "commit": {"hash": "abc"}},
        "destination": {"branch": {"name": "main"}},
    });
    with(pull, change)
}

#[test]
fn in_the_cloud_it_is_opened_merged_and_declined() {
    let (script, forge) = cloud();
    script
        .reply(201, in_cloud(json!({})))
        .respond(Response::new(202));
    script.reply(
        200,
        in_cloud(json!({"state": "MERGED", "merge_commit": {"hash": "def"}})),
    );
    script
        .reply(200, json!({"hash": "def456"}))
        .reply(200, json!({}));
    let opened = forge.open(&PROPOSAL).unwrap();
    assert!(opened.is_at("abc123"));
    assert!(!forge.label(7, &["x".to_owned()]).unwrap());
    assert_eq!(
        forge.merge(&opened, Some("squash")).unwrap(),
        Merge::Accepted
    );
    assert_eq!(forge.get(7).unwrap().state, State::Merged("def456".into()));
    forge.close(&opened).unwrap();
    script.heard(&[
        "POST /pullrequests {'source':{'branch':{'name':'a/b'}},'destination':{'branch':{'name':'main'}},'title':'T','description':'D'}",
        "POST /pullrequests/7/merge {'type':'pullrequest','merge_strategy':'squash'}",
        "GET /pullrequests/7",
        "GET /commit/def",
        "POST /pullrequests/7/decline {}",
    ]);
}

#[test]
fn the_cloud_is_paged_and_its_refusals_are_understood() {
    let (script, forge) = cloud();
    let declined = in_cloud(json!({"id": 6, "state": "DECLINED"}));
    script.reply(
        200,
        json!({"values": [in_cloud(json!({}))], "next": "https://x.invalid"}),
    );
    script
        .respond(Response::new(429))
        .reply(200, json!({"values": [declined]}));
    let found = forge.find("a/b", "main", Among::All).unwrap();
    assert_eq!(
        [&found[0].state, &found[1].state],
        [&State::Open, &State::Closed]
    );
    let last = script.server.take_requests().pop().unwrap().target;
    assert!(last.contains("q=source.branch.name+%3D+%22a%2Fb%22") && last.ends_with("&page=2"));

    script.reply(
        400,
        json!({"type": "error", "error": {"message": "2 failed merge checks"}}),
    );
    let answer = forge.merge(&found[0], None);
    assert!(matches!(answer, Ok(Merge::Blocked(why)) if why.contains("merge checks")));
    script.respond(Response::new(555));
    assert!(forge.merge(&found[0], None).unwrap_err().may_have_acted());
}

fn server() -> (Script, Box<dyn Forge>) {
    let script = Script::new("/code/rest/api/1.0/projects/ops/repos/deploy", BASIC);
    let forge = script.connect("code/scm/ops/deploy.git", None, "me");
    (script, forge.unwrap())
}

fn on_server(change: Value) -> Value {
    let pull = json!({
        "id": 7, "version": 3, "state": "OPEN",
        "links": {"self": [{"href": "https://bitbucket.example/7"}]},
        "fromRef": {"id": "refs/heads/a/b", "latestCommit": "abc"},
        "toRef": {"id": "refs/heads/main"},
    });
    with(pull, change)
}

#[test]
fn on_a_server_each_write_quotes_the_version_that_was_read() {
    let (script, forge) = server();
    script.reply(201, on_server(json!({})));
    script.reply(
        409,
        json!({"errors": [{"message": "The merge has been vetoed."}]}),
    );
    script.reply(200, json!({}));
    let opened = forge.open(&PROPOSAL).unwrap();
    let answer = forge.merge(&opened, Some("no-ff"));
    assert!(matches!(answer, Ok(Merge::Unsettled(why)) if why.contains("vetoed")));
    forge.close(&opened).unwrap();
    let repository = "'repository':{'slug':'deploy','project':{'key':'ops'}}";
    script.heard(&[
        &format!(
            "POST /pull-requests {{'fromRef':{{'id':'refs/heads/a/b',{repository}}},\
             'toRef':{{'id':'refs/heads/main',{repository}}},'title':'T','description':'D'}}"
        ),
        "POST /pull-requests/7/merge?version=3 {'strategyId':'no-ff'}",
        "POST /pull-requests/7/decline?version=3 {}",
    ]);
}

#[test]
fn a_server_says_where_its_next_page_starts() {
    let (script, forge) = server();
    let elsewhere = on_server(json!({"id": 8, "toRef": {"id": "refs/heads/other"}}));
    let merged =
        on_server(json!({"state": "MERGED", "properties": {"mergeCommit": {"id": "def"}}}));
    script.reply(
        200,
        json!({"values": [elsewhere], "isLastPage": false, "nextPageStart": 25}),
    );
    script.reply(200, json!({"values": [merged], "isLastPage": true}));
    let found = forge.find("a/b", "main", Among::All).unwrap();
    let states: Vec<_> = found.into_iter().map(|it| it.state).collect();
    assert_eq!(states, [State::Merged("def".into())]);
    script.heard(&[
        "GET /pull-requests?at=refs%2Fheads%2Fa%2Fb&direction=OUTGOING&state=ALL&limit=100&start=0",
        "GET /pull-requests?at=refs%2Fheads%2Fa%2Fb&direction=OUTGOING&state=ALL&limit=100&start=25",
    ]);
}
