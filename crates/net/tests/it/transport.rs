//! Private authorities and proxies, against a real TLS server.
//!
//! `registry.test` exists only behind the stand-in proxy, which leads every tunnel to that server.

use std::fs;

use tempfile::TempDir;
use towpath_net::{Cause, Env, Http, HttpError, Request};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, Registry, StandIn, Transport, tools};

fn status(env: Env, url: &str, insecure: bool) -> Result<u16, HttpError> {
    let request = Request::get(url.parse().unwrap()).insecure(insecure);
    let http = Http::with_env(env).with_sleep(|_| ());
    http.send(&request).map(|reply| reply.status)
}

fn tls_server() -> Option<Registry> {
    tools::require(&["docker-registry", "openssl"]).then(|| Registry::distribution(Transport::Tls))
}

#[test]
fn a_private_authority_is_trusted_once_it_is_named() {
    let Some(server) = tls_server() else { return };
    let url = format!("https://{}/", server.host());
    let error = status(Env::empty(), &url, false).unwrap_err();
    assert!(error.to_string().contains("unknown authority"), "{error}");
    assert!(!error.is_transient());

    let file = Env::from([("SSL_CERT_FILE", server.ca_file())]);
    assert_eq!(status(file, &url, false).unwrap(), 200);

    let directory = TempDir::new().unwrap();
    fs::copy(server.ca_file(), directory.path().join("corp.pem")).unwrap();
    let directories = format!("/no/such/directory:{}", directory.path().display());
    let directories = Env::from([("SSL_CERT_DIR", directories)]);
    assert_eq!(status(directories, &url, false).unwrap(), 200);

    let typo = Env::from([("SSL_CERT_FILE", "/no/such/file.pem")]);
    let error = status(typo, &url, false).unwrap_err();
    assert!(error.to_string().contains("/no/such/file.pem"), "{error}");
}

#[test]
fn insecure_holds_for_one_request_only() {
    let Some(server) = tls_server() else { return };
    let request = Request::get(format!("https://{}/", server.host()).parse().unwrap());
    let http = Http::with_env(Env::empty());
    let reply = http.send(&request.clone().insecure(true)).unwrap();
    assert_eq!(reply.status, 200);
    let error = http.send(&request).err().unwrap();
    assert!(matches!(error.cause, Cause::Certificate(_)), "{error}");
}

#[test]
fn https_is_tunnelled_through_the_proxy_and_still_verified() {
    let Some(server) = tls_server() else { return };
    let proxy = StandIn::sequence([Response::tunnel(&server.host())]);
    let env = Env::from([
        ("HTTPS_PROXY", format!("http://ann:a%20b@{}", proxy.host())),
        ("SSL_CERT_FILE", server.ca_file().display().to_string()),
    ]);
    let reply = status(env.clone(), "https://registry.test/", false);
    assert_eq!(reply.unwrap(), 200);
    let connect = proxy.take_requests().remove(0);
    assert_eq!(connect.target, "registry.test:443");
    let login = connect.header("proxy-authorization");
    assert_eq!(login, Some("Basic YW5uOmEgYg=="));

    let error = status(env, "https://other.test/", false).unwrap_err();
    assert!(error.to_string().contains("not valid for name"), "{error}");
}

#[test]
fn plain_http_goes_through_its_own_proxy_except_to_loopback() {
    let proxy = StandIn::sequence([Response::new(203)]);
    let local = StandIn::sequence([Response::new(200)]);
    let env = Env::from([("http_proxy", proxy.host())]);
    let reply = status(env.clone(), "http://registry.test/a", false);
    assert_eq!(reply.unwrap(), 203);
    assert_eq!(proxy.take_requests()[0].target, "http://registry.test/a");
    assert_eq!(status(env, &local.url(), false).unwrap(), 200);
}

#[test]
fn a_dead_proxy_is_named_without_its_password() {
    let port = ClosedPort::reserve();
    let env = Env::from([("HTTPS_PROXY", format!("http://ann:pw@{}", port.host()))]);
    let error = status(env, "https://registry.test/", false).unwrap_err();
    let expected = format!(
        "the request to https://registry.test/ through the proxy http://{} failed: \
         connection refused",
        port.host()
    );
    assert_eq!(error.to_string(), expected);
}
