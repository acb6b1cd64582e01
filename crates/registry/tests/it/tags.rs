//! Paging that goes wrong. The three real ways to page are tested beside the code.

use std::sync::{Arc, Mutex};

use serde_json::json;
use towpath_net::{Auth, Env, Http, Logins};
use towpath_registry::{Error, Registries};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Image, StandIn};

use crate::{Client, crane};

fn page(tags: &[&str]) -> Response {
    Response::new(200).json(&json!({"tags": tags}))
}

fn linked(tags: &[&str], next: &str) -> Response {
    let links = format!(r#"</first>; rel="first", <{next}>; rel="next""#);
    page(tags).header("link", &links)
}

fn tags(server: &StandIn) -> Result<Vec<String>, Error> {
    Client::new().app(&server.host()).tags()
}

#[test]
fn more_tags_than_fit_on_a_page_are_all_read() {
    let Some(registry) = crane() else { return };
    let all: Vec<_> = (0..1005).map(|number| format!("{number:04}")).collect();
    registry.push("acme/app", &Image::new("0000"));
    registry.tag("acme/app", "0000", &all);
    assert_eq!(Client::new().app(&registry.host()).tags().unwrap(), all);
}

#[test]
fn a_short_page_is_not_taken_for_the_last() {
    let server = StandIn::sequence([page(&["b", "a"]), page(&["a", "c"]), page(&[])]);
    assert_eq!(tags(&server).unwrap(), ["a", "b", "c"]);
    assert!(server.take_requests()[1].target.ends_with("&last=a"));
}

#[test]
fn a_registry_that_refuses_last_has_said_all() {
    let server = StandIn::sequence([page(&["a"]), Response::new(405)]);
    assert_eq!(tags(&server).unwrap(), ["a"]);
}

#[test]
fn links_are_followed_past_an_empty_page_but_not_in_a_circle() {
    let server = StandIn::sequence([
        linked(&["a"], "?cursor=1"),
        linked(&[], "?cursor=2"),
        linked(&["b"], "?cursor=1"),
    ]);
    assert_eq!(tags(&server).unwrap(), ["a", "b"]);
    assert_eq!(server.take_requests().len(), 3);
}

#[test]
fn a_link_does_not_lead_to_another_host() {
    let inner = StandIn::sequence([Response::new(500)]);
    let next = format!("{}/v2/acme/app/tags/list?cursor=x%2By", inner.url());
    let server = StandIn::sequence([linked(&["a"], &next), page(&["b"])]);
    assert_eq!(tags(&server).unwrap(), ["a", "b"]);
    assert!(server.take_requests()[1].target.ends_with("?cursor=x%2By"));
    assert!(inner.take_requests().is_empty());
}

#[test]
fn a_failure_is_never_a_shorter_list() {
    for first in [page(&["a"]), linked(&["a"], "?cursor=1")] {
        let server = StandIn::sequence([first, Response::new(503)]);
        assert!(tags(&server).unwrap_err().is_transient());
    }
    for body in ["<html>Sign in</html>", r#"{"status": "ok"}"#] {
        let error = tags(&StandIn::sequence([Response::new(200).body(body)])).unwrap_err();
        assert!(error.to_string().contains("not a list of tags"), "{error}");
    }
}

#[test]
fn no_tag_is_ever_empty() {
    let none = StandIn::sequence([Response::new(200).json(&json!({"tags": null}))]);
    assert!(tags(&none).unwrap().is_empty());
    assert_eq!(tags(&StandIn::sequence([page(&["", "a"])])).unwrap(), ["a"]);
}

#[test]
fn a_rate_limit_is_waited_out() {
    let limited = Response::new(429).header("retry-after", "3");
    let server = StandIn::sequence([page(&["a"]), limited, page(&["b"])]);
    let pauses = Arc::new(Mutex::new(Vec::new()));
    let noted = Arc::clone(&pauses);
    let http = Http::with_env(Env::empty())
        .with_sleep(move |pause| noted.lock().unwrap().push(pause.as_secs()));
    let registries =
        Registries::new(http, "unused".into()).with_logins(Logins::with_env(Env::empty()));
    let repository = registries.repository(&format!("{}/a", server.host()), Auth::Ambient, false);
    assert_eq!(repository.unwrap().tags().unwrap(), ["a", "b"]);
    assert_eq!(*pauses.lock().unwrap(), [3]);
}
