//! The pages about `towpath serve`.

use serde_json::json;
use towpath_testkit::{Gitea, tools};

use super::Reader;
use super::acme::Acme;
use crate::server::access::oidc::{self, Browser};
use crate::server::support::Served;
use crate::support::*;

const USUAL_ADDRESS: &str = "http://127.0.0.1:8420";
/// The registry and the git server are there.
const LOOPBACK: &str = "--allow loopback";
const SHOP: &str = "apiVersion: towpath.dev/v1alpha1\nkind: Project\nmetadata: {name: shop}";

#[test]
fn the_server() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let Some(acme) = Acme::with("ferry", &["2.0.0", "2.1.0"]) else {
        return;
    };
    let user = User::new();
    user.write("pipelines/ferry.yaml", acme.pipeline("", "[name: prod]"));
    let mut reader = Reader::of("docs/server.md", &user);
    reader.relocate("/var/lib/towpath", "state");
    let server = reader.serve("towpath serve", LOOPBACK);
    reader.replace(USUAL_ADDRESS, &server.url);
    reader.run("export");
    reader.answer("towpath login", &server.token);
    reader.run_from("towpath status").prints("ferry-prod");
    assert_eq!(acme.runs("prod"), "2.1.0");

    let warehouse = warehouse(&format!(
        "image: {{repoURL: {}/acme/ferry}}",
        acme.registry.host()
    ));
    user.write("shop/all.yaml", format!("{SHOP}\n---\n{warehouse}"));
    user.write("shop/kustomization.yaml", "resources: [all.yaml]\n");
    reader.replace("https://towpath.example", &server.url);
    reader.run("towpath apply").prints("created");
    reader
        .run("kustomize build")
        .prints("unchanged")
        .hides("created");
    user.write("qa.yaml", stage("qa", "direct: true", NO_OP));
    reader.prepare("towpath apply -f qa.yaml --project shop");
    reader.run("towpath delete stage");
    server.run("get stages --project shop").exits(0).hides("qa");
    reader.run("towpath delete -f");
    server
        .run("get warehouses")
        .exits(0)
        .prints("ferry")
        .hides("app");
}

#[test]
fn access() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let user = User::with(&[SHOP]);
    let mut reader = Reader::of("docs/access.md", &user);
    let server = reader.serve("towpath serve", "");
    reader.replace(USUAL_ADDRESS, &server.url);
    reader.run("export");
    reader.answer("towpath login", &server.token);
    let token = reader.run("towpath token create ci").stdout;
    server.run_as(token.trim(), "status").exits(0);
    server.run_as(token.trim(), "audit").exits(1);
    reader
        .run("towpath audit --limit")
        .prints("POST /api/v1/tokens");
    reader.run("towpath audit --project");

    reader.prepare("unset TOWPATH_SERVER");
    reader.relocate("/var/lib/towpath", ".towpath");
    let token = reader.run("towpath token create admin").stdout;
    server.run_as(token.trim(), "audit").exits(0);
    server.stop();

    reader.prepare(&format!("export ID={}", oidc::register(&user)));
    reader.replace("https://towpath.example.com", oidc::SITE);
    reader.replace("https://git.example.com", &Gitea::shared().url());
    reader.relocate("/run/secrets/oidc", "secret");
    let server = reader.serve("towpath serve --external-url", "");
    let mut browser = Browser::of("docs-reader", &server);
    browser.sign_in();
    assert_eq!(
        browser.me()["grants"],
        json!([{"role": "viewer", "project": "*"}])
    );
}

#[test]
fn the_api() {
    let Some(acme) = Acme::with("guestbook", &["v1.3.0", "v1.4.0", "v1.5.0"]) else {
        return;
    };
    if !tools::require(&["curl"]) {
        return;
    }
    let (operator, user) = (
        User::with(&[SHOP, &acme.pipeline("", "[name: prod]")]),
        User::new(),
    );
    let server = Served::start_bare(&operator, LOOPBACK);
    let mut reader = Reader::of("docs/api.md", &user);
    reader.replace("https://towpath.example", &server.url);
    reader.replace("tp_…", &server.token);
    reader.run("export");
    reader.run("towpath promote");
    assert_eq!(acme.runs("prod"), "v1.5.0");
    let reply = reader.run("curl").json();
    server.eventually(&format!("v1.4.0, after {reply}"), || {
        acme.runs("prod") == "v1.4.0"
    });
}

#[test]
fn tenancy() {
    let Some(acme) = Acme::with("ferry", &["2.0.0", "2.1.0"]) else {
        return;
    };
    let exec = "{uses: exec, config: {command: ['true'], effects: workspace}}";
    let stages = format!("[name: prod, {{name: other, from: [warehouse], steps: [{exec}]}}]");
    let user = User::with(&[&acme.pipeline("", &stages)]);
    let mut reader = Reader::of("docs/tenancy.md", &user);
    let server = reader.serve("towpath serve", "");
    server.run("promote prod").exits(0);
    assert_eq!(acme.runs("prod"), "2.1.0");
    server.run("promote other").exits(1).says("--allow-command");
}
