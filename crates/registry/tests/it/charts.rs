//! Charts that the real Helm has packaged, indexed and pushed.

use std::fmt::Write;
use std::fs;

use serde_json::json;
use tempfile::TempDir;
use towpath_net::Auth;
use towpath_registry::{Error, Lookup};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Image, Registry, StandIn, Transport, chart, tools};

use crate::{Client, basic};

fn versions(url: &str, name: Option<&str>, auth: Auth) -> Result<Vec<String>, Error> {
    let client = Client::new();
    client.registries.chart_versions(url, name, auth, false)
}

fn download(url: &str, version: &str, auth: Auth) -> Result<Vec<u8>, Error> {
    let client = Client::new();
    let registries = &client.registries;
    registries.download_chart(url, Some("web"), version, auth, false)
}

#[test]
fn an_http_repository_is_listed_and_downloaded_from() {
    if !tools::require(&["helm"]) {
        return;
    }
    let root = TempDir::new().unwrap();
    let stable = root.path().join("stable");
    let [plain, build] = ["1.10", "2.0.0+build.5"].map(|it| chart::package(&stable, "web", it));
    chart::package(&stable, "database", "9.0.0");
    chart::index(&stable);
    let server = StandIn::files(root.path());
    let url = format!("{}/stable", server.url());

    let listed = versions(&url, Some("web"), Auth::Ambient).unwrap();
    assert_eq!(listed, ["2.0.0+build.5", "1.10"]);
    let get = |version| download(&format!("{url}/"), version, Auth::Ambient);
    assert_eq!(get("1.10").unwrap(), fs::read(&plain).unwrap());
    assert_eq!(get("2.0.0").unwrap(), fs::read(&build).unwrap());
    assert!(matches!(get("1.1"), Err(Error::UnknownVersion { .. })));
    fs::copy(build, plain).unwrap();
    assert!(matches!(get("1.10"), Err(Error::DigestMismatch { .. })));

    let error = |url: &str, name| versions(url, name, Auth::Ambient).unwrap_err().to_string();
    let expected = format!("{url} has no chart `databse`; the nearest is `database`");
    assert_eq!(error(&url, Some("databse")), expected);
    assert!(error(&url, None).contains("needs the name of a chart"));
    assert!(error(&server.url(), Some("web")).contains("does not exist"));
    assert!(error("stable", Some("web")).contains("expected an https://"));
}

#[test]
fn credentials_go_only_to_the_repository_s_own_origin() {
    let elsewhere = StandIn::sequence([Response::new(200).body("far")]);
    let index = json!({"entries": {"web": [
        {"version": "1.0.0", "urls": ["files/web.tgz"]},
        {"version": "2.0.0", "urls": [format!("{}/web.tgz", elsewhere.url())]},
        {"version": "2.0.0"},
    ]}});
    let server = StandIn::start(move |request| match request.header("authorization") {
        Some("Basic YW5uOnB3") if request.target == "/files/web.tgz?key=1" => {
            Response::new(200).body("near")
        }
        Some("Basic YW5uOnB3") => Response::new(200).json(&index),
        _ => Response::new(401),
    });
    let (url, ann) = (format!("{}?key=1", server.url()), || basic("ann", "pw"));
    let list = |auth| versions(&url, Some("web"), auth);

    assert_eq!(list(ann()).unwrap(), ["1.0.0", "2.0.0"]);
    assert_eq!(download(&url, "1.0.0", ann()).unwrap(), b"near");
    assert_eq!(download(&url, "2.0.0", ann()).unwrap(), b"far");
    let request = elsewhere.take_requests().remove(0);
    assert_eq!(request.header("authorization"), None);
    assert_eq!(request.target, "/web.tgz");

    let (missing, wrong) = (list(Auth::Ambient), list(basic("ann", "no")));
    assert!(matches!(missing, Err(Error::NoCredentials { .. })));
    assert!(matches!(wrong, Err(Error::WrongCredentials { .. })));
}

#[test]
fn an_index_larger_than_any_other_reply_is_read() {
    let mut index = String::from("entries:\n");
    let description = "words ".repeat(200);
    for chart in 0..100 {
        writeln!(index, "  chart-{chart}:").unwrap();
        for minor in 0..100 {
            writeln!(index, "  - description: {description}").unwrap();
            writeln!(index, "    version: {chart}.{minor}").unwrap();
        }
    }
    assert!(index.len() > 10 << 20);
    let server = StandIn::sequence([Response::new(200).body(index)]);
    let listed = versions(&server.url(), Some("chart-99"), Auth::Ambient).unwrap();
    assert_eq!((listed.len(), listed[10].as_str()), (100, "99.10"));
}

#[test]
fn an_oci_repository_is_listed_and_downloaded_from() {
    if !tools::require(&["docker-registry", "helm"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Plain);
    let plain = registry.push_chart("charts", "web", "1.0.0");
    let build = registry.push_chart("charts", "web", "2.0.0+build.5");
    let auth = || basic(registry.user(), registry.password());
    let parent = format!("oci://{}/charts", registry.host());
    let whole = format!("{parent}/web");

    for (url, name) in [(&whole, None), (&parent, Some("web"))] {
        let listed = versions(url, name, auth()).unwrap();
        assert_eq!(listed, ["1.0.0", "2.0.0+build.5"]);
    }
    let get = |version| download(&parent, version, auth());
    assert_eq!(get("1.0.0").unwrap(), plain);
    assert_eq!(get("2.0.0+build.5").unwrap(), build);
    assert_eq!(get("2.0.0").unwrap(), build);
    assert!(matches!(get("^1"), Err(Error::UnknownVersion { .. })));

    registry.push("charts/web", &Image::new("3.0.0"));
    let error = get("3.0.0").unwrap_err();
    assert!(error.to_string().ends_with("not a Helm chart"), "{error}");
    let client = Client::new();
    let image = client
        .open(&whole, auth())
        .image("1.0.0", &Lookup::default());
    assert_eq!(image.unwrap(), None);
}
