//! Retries, redirects, limits and errors.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use serde_json::json;
use towpath_net::{Cause, Method, Request, Secret, Url};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, StandIn};

use crate::sleepless;

fn url(server: &StandIn, path: &str) -> Url {
    format!("{}{path}", server.url()).parse().unwrap()
}

fn redirect(status: u16, to: &str) -> Response {
    Response::new(status).header("location", to)
}

#[test]
fn a_busy_server_is_waited_for_as_long_as_it_asks() {
    let server = StandIn::sequence([
        Response::new(429).header("retry-after", "7"),
        Response::new(503)
            .header("date", "Mon, 06 May 2024 07:08:00 GMT")
            .header("retry-after", "Mon, 06 May 2024 07:08:30 GMT"),
        Response::new(502).header("retry-after", "soon"),
        Response::new(200).body("done"),
    ]);
    let (http, pauses) = sleepless();
    let reply = http.send(&Request::get(url(&server, "/"))).unwrap();
    assert_eq!(reply.body, b"done");
    assert_eq!(pauses(), [7000, 30_000, 2000]);
}

#[test]
fn waiting_is_bounded() {
    let (http, pauses) = sleepless();
    for (response, expected) in [
        (Response::new(500), &[500, 1000, 2000, 4000][..]),
        (Response::new(429).header("retry-after", "21600"), &[]),
    ] {
        let server = StandIn::sequence([response]);
        let reply = http.send(&Request::get(url(&server, "/"))).unwrap();
        assert!(reply.success().err().unwrap().is_transient());
        assert_eq!(pauses(), expected);
    }
}

#[test]
fn a_post_that_may_have_been_acted_on_is_not_repeated() {
    let server = StandIn::sequence([429, 502, 201].map(Response::new));
    let post = Request::post(url(&server, "/"), "text/plain", "once");
    assert_eq!(sleepless().0.send(&post).unwrap().status, 502);
    assert_eq!(server.take_requests().len(), 2);
}

#[test]
fn credentials_follow_a_redirect_only_within_their_origin() {
    let storage = StandIn::sequence([redirect(302, "/again"), Response::new(200).body("blob")]);
    let origin = StandIn::sequence([redirect(301, "/moved"), redirect(307, &storage.url())]);
    let request = Request::get(url(&origin, "/")).bearer(&Secret::new("for-the-origin"));
    assert_eq!(sleepless().0.send(&request).unwrap().body, b"blob");

    let authorized = |server: &StandIn| -> Vec<_> {
        let requests = server.take_requests().into_iter();
        let has_header = requests.map(|it| it.header("authorization").is_some());
        has_header.collect()
    };
    assert_eq!(authorized(&origin), [true, true]);
    assert_eq!(authorized(&storage), [false, false]);
}

#[test]
fn a_body_is_not_redirected_to_another_origin() {
    let other = StandIn::sequence([Response::new(200)]);
    let origin = StandIn::sequence([redirect(307, &other.url())]);
    let post = Request::post(url(&origin, "/"), "text/plain", "refresh_token=x");
    let error = sleepless().0.send(&post).err().unwrap();
    assert!(matches!(error.cause, Cause::Redirect(_)), "{error}");
    assert!(other.take_requests().is_empty());
}

#[test]
fn a_custom_request_is_sent_once_and_its_headers_stay_with_its_origin() {
    let (http, _) = sleepless();
    let post = |url| Request::custom(Method::POST, url, None).private_header("x-key", "k");
    let busy = StandIn::sequence([429, 200].map(Response::new));
    let by_name = busy
        .url()
        .replace("127.0.0.1", "localhost")
        .parse()
        .unwrap();
    assert_eq!(http.send(&post(by_name)).unwrap().status, 429);

    let result = StandIn::sequence([Response::new(200)]);
    let origin = StandIn::sequence([redirect(303, &result.url())]);
    assert_eq!(http.send(&post(url(&origin, "/"))).unwrap().status, 200);
    let (first, second) = (&origin.take_requests()[0], &result.take_requests()[0]);
    assert_eq!(first.header("x-key"), Some("k"));
    assert_eq!(first.header("content-length"), Some("0"));
    assert_eq!((&*second.method, second.header("x-key")), ("GET", None));
}

#[test]
fn a_refused_connection_proves_that_nothing_arrived_unless_it_follows_a_redirect() {
    let closed = ClosedPort::reserve();
    let nowhere = format!("http://{}/", closed.host());
    let origin = StandIn::sequence([redirect(303, &nowhere)]);
    let fail = |url| {
        let post = Request::custom(Method::POST, url, None);
        sleepless().0.send(&post).err().unwrap()
    };
    assert!(!fail(nowhere.parse().unwrap()).may_have_arrived());
    assert!(fail(url(&origin, "/")).may_have_arrived());
}

#[test]
fn a_redirect_loop_ends() {
    let server = StandIn::sequence([redirect(302, "/")]);
    let error = sleepless().0.send(&Request::get(url(&server, "/"))).err();
    assert_eq!(error.unwrap().cause, Cause::Redirect("too many times"));
}

#[test]
fn a_reply_over_the_limit_is_refused() {
    let server = StandIn::sequence([Response::new(200).body([0; 100])]);
    let (http, _) = sleepless();
    let get = |limit| http.send(&Request::get(url(&server, "/")).limit(limit));
    assert_eq!(get(100).unwrap().body.len(), 100);
    assert_eq!(get(99).err().unwrap().cause, Cause::TooLarge(99));
}

/// Sends a request to a server that stops in the middle of its first two replies.
fn half_answered(hangs_up: bool, timeout: Duration) -> Cause {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(2) {
            assert_ne!(stream.read(&mut [0; 4096]).unwrap(), 0);
            let half = b"HTTP/1.1 200 OK\r\ncontent-length: 8\r\n\r\nhalf";
            stream.write_all(half).ok();
            if !hangs_up {
                stream.read_to_end(&mut Vec::new()).ok();
            }
        }
    });
    let request = Request::get(url.parse().unwrap()).timeout(timeout);
    sleepless().0.send(&request).err().unwrap().cause
}

#[test]
fn half_a_reply_is_no_reply() {
    let cut = half_answered(true, Duration::from_secs(60));
    assert!(matches!(cut, Cause::Connection(_)), "{cut:?}");
    let stalled = half_answered(false, Duration::from_millis(200));
    assert_eq!(stalled, Cause::TimedOut);
}

#[test]
fn an_error_names_the_url_without_its_secrets() {
    let port = ClosedPort::reserve();
    let url = format!("http://ann:pw@{}/v2/?signature=abc", port.host());
    let request = Request::get(url.parse().unwrap());
    let error = sleepless().0.send(&request).err().unwrap();
    let host = port.host();
    assert_eq!(
        error.to_string(),
        format!("the request to http://{host}/v2/ failed: connection refused")
    );
    assert!(error.is_transient());
}

#[test]
fn a_complaint_is_one_short_redacted_line() {
    let token = Secret::new("echoed-by-the-server");
    let message = format!("bad\n token {}", token.expose());
    let server = StandIn::sequence([
        Response::new(400).json(&json!({"errors": [{"message": message}]})),
        Response::new(404).body("<html>a whole page</html>"),
        Response::new(499).body(format!("x{}", "é".repeat(1000))),
    ]);
    let (http, _) = sleepless();
    let get = || http.send(&Request::get(url(&server, "/"))).unwrap();
    assert_eq!(get().complaint(), "400 Bad Request: bad token ***");
    assert_eq!(get().complaint(), "404 Not Found");
    assert_eq!(get().complaint(), format!("499: x{}", "é".repeat(149)));
}
