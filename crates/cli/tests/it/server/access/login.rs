//! `towpath login` with a token, and TLS.

use std::fs;

use towpath_testkit::client::Method;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{StandIn, tls, tools};

use super::{Served, header, operator};
use crate::support::{Ran, User};

fn log_in(user: &User, server: &Served<'_>, token: &str, flags: &[&str]) -> Ran {
    let arguments = [&["login", "--server", &server.url], flags].concat();
    user.pipe(&format!("{token}\n"), &arguments)
}

#[test]
fn a_token_that_works_is_saved_for_that_server_alone() {
    let (operators, user) = ([operator(), operator()], User::new());
    let [server, other] = operators.each_ref().map(|it| Served::start(it, ""));
    log_in(&user, &server, "tp_wrong", &[])
        .exits(1)
        .says("the token is unknown");
    log_in(&user, &server, "", &[])
        .exits(2)
        .says("no token on standard input");
    log_in(&user, &server, "", &["--browser"])
        .exits(1)
        .says("no identity provider");
    assert!(!user.path(".config").exists());

    let token = server.token_of("ann@example.com", &["viewer:shop"]);
    (log_in(&user, &server, &token, &[]).exits(0).hides(&token))
        .prints("<ann@example.com>: viewer:shop");
    let port = server.url.rsplit(':').next().unwrap();
    assert_eq!(
        user.mode(&format!(
            ".config/towpath/servers/http_127.0.0.1_{port}.json"
        )),
        0o600
    );
    user.ok(&format!("token list --server {}", server.url))
        .prints("ann@example.com");
    user.run(&format!("token list --server {}", other.url))
        .exits(1)
        .says("sign in first");
}

#[test]
fn a_token_goes_over_plain_http_only_when_asked() {
    // Whatever is sent for that name goes to this proxy, and no further.
    let (proxy, mut user) = (StandIn::start(|_| Response::new(404)), User::new());
    user.set_env("HTTP_PROXY", proxy.url());
    user.set_env("TOWPATH_SERVER", "http://towpath.test");
    user.pipe("tp_secret", &["login"])
        .exits(2)
        .says("unprotected");
    user.set_env("TOWPATH_TOKEN", "tp_secret");
    user.run("token list").exits(2).says("TOWPATH_PLAIN_HTTP=1");
    assert!(proxy.take_requests().is_empty());

    user.pipe("tp_secret", &["login", "--plain-http"])
        .says("404");
    user.set_env("TOWPATH_PLAIN_HTTP", "1");
    user.run("token list").says("404");
    assert_eq!(
        proxy.take_requests()[1].header("authorization"),
        Some("Bearer tp_secret")
    );
}

#[test]
fn a_self_signed_certificate_lasts_and_is_trusted_by_its_fingerprint() {
    let (operator, user) = (operator(), User::new());
    let server = Served::start(&operator, "--tls-self-signed");
    let fingerprint = operator.read("fingerprint");
    assert_eq!(operator.mode(".towpath/tls.pem"), 0o600);
    server.stop();

    let server = Served::start(&operator, "--tls-self-signed");
    let log_in = |flags: &[&str]| log_in(&user, &server, &server.token, flags);
    log_in(&[]).exits(1).says("unknown authority");
    log_in(&["--fingerprint", &"0".repeat(64)])
        .exits(1)
        .says("with that fingerprint");
    log_in(&["--fingerprint", &fingerprint]).exits(0);
    user.ok(&format!("token list --server {}", server.url));
    let reply = server.post_form("/login", &format!("token={}", server.token));
    let cookie = header(&reply, "set-cookie");
    assert!(
        cookie.starts_with("__Host-") && cookie.ends_with("; Secure"),
        "{cookie}"
    );
    server.stop();

    Served::start(
        &operator,
        "--tls-self-signed --external-url https://towpath.test",
    )
    .stop();
    assert_ne!(operator.read("fingerprint"), fingerprint);
}

#[test]
fn a_renewed_certificate_is_used_once_both_of_its_files_are_there() {
    if !tools::require(&["openssl"]) {
        return;
    }
    let (operator, user) = (operator(), User::new());
    for folder in ["now", "next"] {
        fs::create_dir(operator.path(folder)).unwrap();
        tls::issue(&operator.path(folder));
    }
    for (files, complaint) in [
        (
            "now/server.pem --tls-key next/server.key",
            "next/server.key for TLS: it is not the certificate's key",
        ),
        (
            "now/server.key --tls-key now/server.key",
            "it holds no PEM certificate",
        ),
        (
            "absent.pem --tls-key now/server.key",
            "cannot use absent.pem",
        ),
    ] {
        let ran = operator.run(&format!("serve --listen 127.0.0.1:0 --tls-cert {files}"));
        ran.exits(1).says(complaint);
    }
    let server = Served::start(
        &operator,
        "--tls-cert now/server.pem --tls-key now/server.key",
    );
    let trusting = |ca| {
        log_in(
            &user,
            &server,
            &server.token,
            &["--ca", operator.path(ca).to_str().unwrap()],
        )
    };
    let renew = |name: &str| {
        operator.write(
            &format!("now/{name}"),
            operator.read(&format!("next/{name}")),
        )
    };
    let list = || user.run(&format!("token list --server {}", server.url));
    trusting("now/ca.pem").exits(0);
    renew("server.pem");
    list().exits(0);
    renew("server.key");
    list().exits(1).says("certificate");
    trusting("next/ca.pem").exits(0);
}

#[test]
fn behind_a_proxy_that_ends_tls_browsers_are_held_to_it() {
    let operator = operator();
    let server = Served::start(
        &operator,
        "--behind-proxy --external-url https://towpath.test",
    );
    assert!(server.cookie_for(&server.token).starts_with("__Host-"));
    let page = server.single(Method::GET, "/login").send().unwrap();
    assert!(header(&page, "strict-transport-security").starts_with("max-age="));
}
