//! The pages about `towpath serve`.

use serde_json::{Value, json};
use towpath_testkit::client::Method;
use towpath_testkit::{Gitea, tools};

use super::Reader;
use super::acme::Acme;
use super::replies::is_json_as_shown;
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
    let mut reader = Reader::of("docs/reference/server.md", &user);
    reader.relocate("/var/lib", "lib");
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
    server.stop();
    as_a_service(&mut reader, &user, &acme);
}

/// Starts the unit's command as systemd would: with its environment, and no home.
fn as_a_service(reader: &mut Reader<'_>, user: &User, acme: &Acme) {
    reader.replace("/usr/local/bin/towpath", BINARY);
    reader.relocate("/etc/towpath", "pipelines");
    reader.relocate("/var/cache", "cache");
    let unit = reader.block("[Service]");
    let setting = |key: &str| {
        let mut settings = unit.lines().filter_map(|it| it.split_once('='));
        settings.find(|it| it.0 == key).unwrap().1
    };
    let (program, arguments) = setting("ExecStart").split_once(' ').unwrap();
    let mut command = user.program(program);
    command
        .args(format!("{arguments} --listen 127.0.0.1:0 {LOOPBACK}").split(' '))
        .env_remove("HOME")
        .envs(setting("Environment").split_once('='));
    user.write("serve.log", "");
    acme.release("2.2.0");
    let server = Served::spawn(user, command);
    server.run("promote prod --freight 2.2.0").exits(0);
    assert_eq!(acme.runs("prod"), "2.2.0");
    server.stop();

    // A dynamic user may write nowhere else.
    assert!(
        user.path("lib")
            .join(setting("StateDirectory"))
            .join("state.db")
            .exists()
    );
    let cached = tree(&user.path("cache"));
    let folder = format!("{}/", setting("CacheDirectory"));
    assert!(!cached.is_empty() && cached.keys().all(|it| it.starts_with(&folder)));
    let log = user.read("serve.log");
    let events = log
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap()["event"].take());
    assert!(
        Vec::from_iter(events).contains(&json!("PromotionSucceeded")),
        "{log}"
    );
}

#[test]
fn access() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let user = User::with(&[SHOP]);
    let mut reader = Reader::of("docs/reference/access.md", &user);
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
    let mut reader = Reader::of("docs/reference/api.md", &user);
    reader.replace("https://towpath.example", &server.url);
    reader.replace("tp_…", &server.token);
    reader.run("export");
    reader.run("towpath promote");
    assert_eq!(acme.runs("prod"), "v1.5.0");
    let reply = reader.run("curl").json();
    server.eventually(&format!("v1.4.0, after {reply}"), || {
        acme.runs("prod") == "v1.4.0"
    });

    // The operation is running for as long as its push is held.
    user.write("hold", "");
    let hold = user.path("hold");
    let wait = format!("while [ -e '{}' ]; do sleep 0.05; done", hold.display());
    acme.deploy.hook("pre-receive", &wait);
    let request = server.request(
        Method::POST,
        "/api/v1/projects/shop/stages/guestbook-prod/promote",
    );
    let accepted = request.header("prefer", "respond-async").send().unwrap();
    let location = accepted.headers()["location"].to_str().unwrap();
    let is_pushing = |it: &Value| {
        items(&it["progress"])
            .iter()
            .any(|it| it["uses"] == "git-push")
    };
    let operation = eventually(|| Some(server.get(location)).filter(is_pushing));
    assert!(
        is_json_as_shown(&reader.block("{"), &operation, &["next"]),
        "{operation:#}"
    );
    std::fs::remove_file(hold).unwrap();
    server.eventually("its end", || server.get(location)["state"] == "done");
}

#[test]
fn tenancy() {
    let Some(acme) = Acme::with("ferry", &["2.0.0", "2.1.0"]) else {
        return;
    };
    let exec = "{uses: exec, config: {command: ['true'], effects: workspace}}";
    let stages = format!("[name: prod, {{name: other, from: [warehouse], steps: [{exec}]}}]");
    let user = User::with(&[&acme.pipeline("", &stages)]);
    let mut reader = Reader::of("docs/reference/tenancy.md", &user);
    let server = reader.serve("towpath serve", "");
    server.run("promote prod").exits(0);
    assert_eq!(acme.runs("prod"), "2.1.0");
    server.run("promote other").exits(1).says("--allow-command");
}
