//! The pages on manifests, Warehouses, Stages, templates and credentials.

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Gitea, SigningKey, tools};

use super::Reader;
use super::acme::{Acme, DEPLOY};
use super::script::is_as_shown;
use crate::end_to_end::gitea_repo;
use crate::support::*;

/// A Stage that is fed by the Warehouse `ferry`, and changes nothing.
fn idle_stage(name: &str, sources: &str) -> String {
    let request = format!("{{origin: {{name: ferry}}, sources: {{{sources}}}}}");
    stage_requesting(name, &request, NO_OP)
}

#[test]
fn manifests() {
    let Some(acme) = Acme::with("ferry", &["1.0.0", "1.1.0", "2.0.0"]) else {
        return;
    };
    let user = User::new();
    let mut reader = Reader::of("docs/reference/manifests.md", &user);
    acme.stand_in(&mut reader);
    user.write("towpath.yaml", reader.block("apiVersion"));
    reader.run_from("towpath schema");
    let manifests = user.read("towpath.yaml");
    let (_, schema) = manifests.split_once("$schema=").unwrap();
    let schema = user.read(schema.lines().next().unwrap());
    assert!(serde_json::from_str::<Value>(&schema).unwrap()["$schema"].is_string());

    user.ok("promote dev");
    assert_eq!(acme.runs("dev"), "1.1.0");
    assert!(log(&acme.deploy, "main")[0].contains("env/dev/values.yaml"));
}

#[test]
fn warehouses() {
    if !tools::require(&["crane", "gitea"]) {
        return;
    }
    let (acme, user) = (Acme::with("ferry", &["1.4.1"]).unwrap(), User::new());
    let (gitea, name) = (Gitea::shared(), "docs-warehouses");
    let (source, url) = gitea_repo(name);
    let mut reader = Reader::of("docs/reference/warehouses.md", &user);
    reader.replace("https://github.com/acme/ferry.git", &url);
    reader.replace("ghcr.io", &acme.registry.host());
    reader.replace("registry.example", &acme.registry.host());

    let pipeline = acme.pipeline("", "[{name: dev, autoPromote: true}]");
    let own = pipeline.lines().find(|it| it.contains("subscriptions:"));
    let subscriptions = format!("\n{}", reader.block("subscriptions:")).replace('\n', "\n  ");
    let login = json!({"repoURL": url, "password": gitea.token()});
    user.declare(&[
        &pipeline.replace(own.unwrap(), &subscriptions),
        &secret("source", "git", &login),
    ]);
    let [ready, unchecked, unbuilt] = ["one", "two", "three"].map(|it| source.commit(it, &[]));
    let tag = |commit: &str| format!("sha-{commit:.7}");
    let [_, digest] = [&ready, &unchecked].map(|it| acme.release(&tag(it)));
    for commit in [&ready, &unbuilt] {
        let path = format!("repos/{}/{name}/statuses/{commit}", gitea.user());
        gitea.post(&path, &json!({"context": "build", "state": "success"}));
    }
    user.ok("run");
    assert_eq!(acme.runs("dev"), tag(&ready));
    reader.prepare(&format!("export SHA={unchecked} DIGEST={digest}"));
    reader.run("towpath promote");
    assert_eq!(acme.runs("dev"), tag(&unchecked));

    let by_hand = reader.block("apiVersion");
    User::with(&[&acme.pipeline("", "[name: prod]"), &by_hand]).ok("promote prod --freight hotfix");
    assert_eq!(acme.runs("prod"), "1.4.2");
}

#[test]
fn stages() {
    let Some(acme) = Acme::with("ferry", &["1.3.2", "1.4.0", "2.0.0", "latest", "main"]) else {
        return;
    };
    let user = User::new();
    let mut reader = Reader::of("docs/reference/stages.md", &user);
    prod_waits_for_both_and_a_soak(&reader.block("requestedFreight"));
    policies_select_stages(&reader.block("apiVersion"));

    let image = format!(
        "{{repoURL: {}/acme/ferry, constraint: ^1}}",
        acme.registry.host()
    );
    user.declare(&[
        &resource(
            "Warehouse",
            "ferry",
            &format!("{{subscriptions: [image: {image}]}}"),
        ),
        &idle_stage("staging", "direct: true"),
        &idle_stage("prod", "stages: [staging]"),
    ]);
    user.ok("promote staging");
    user.ok("promote prod");
    acme.release("1.5.0");
    user.ok("refresh");
    let printed = user.ok("explain prod").stdout;
    let alias = |tag: &str| {
        let row = printed
            .lines()
            .find(|it| it.contains(&format!("  ferry:{tag}")));
        row.unwrap().split(' ').next().unwrap()
    };
    let age = printed.split_once("promoted ").unwrap().1.split('.').next();
    reader.replace("jaunty-owl", alias("1.4.0"));
    reader.replace("brisk-otter", alias("1.5.0"));
    reader.replace("2d ago", age.unwrap());
    reader.replace("registry.example", &acme.registry.host());
    assert!(
        is_as_shown(&reader.block("prod runs"), &printed),
        "{printed}"
    );
}

fn prod_waits_for_both_and_a_soak(requests: &str) {
    let user = User::new();
    let declare = |requests: &str| {
        let spec =
            format!("\n{requests}promotionTemplate: {{spec: {{steps: [uses: compose-output]}}}}");
        user.declare(&[
            &releases("ferry", &["v1"]),
            &idle_stage("staging-eu", "direct: true"),
            &idle_stage("staging-us", "direct: true"),
            &resource("Stage", "prod", &spec.replace('\n', "\n  ")),
        ]);
    };
    declare(requests);
    user.ok("promote staging-eu");
    user.run("promote prod").exits(1).says("staging-us");
    user.ok("promote staging-us");
    user.run("promote prod").exits(3).says("soak");
    declare(&requests.replace("1h", "1ms"));
    eventually(|| (user.run("promote prod").code == Some(0)).then_some(()));
}

fn policies_select_stages(config: &str) {
    let labelled = "{name: qa, labels: {tier: test}}";
    let user = User::with(&[
        config,
        &releases("ferry", &["v1"]),
        &idle_stage("dev-eu", "direct: true"),
        &idle_stage("prod", "direct: true"),
        &idle_stage("qa", "direct: true").replace("{name: qa}", labelled),
    ]);
    user.ok("run");
    assert_eq!(user.running(), ["ferry:v1", "-", "ferry:v1"]);
}

#[test]
fn templates() {
    let (repo, user) = (Repo::new(), User::new());
    repo.commit(
        "start",
        &[("ferry/prod.yaml", "image: {tag: v1}\nreplicas: 1\n")],
    );
    let mut reader = Reader::of("docs/reference/templates.md", &user);
    reader.replace(DEPLOY, &repo.url());
    user.declare(&[
        &reader.block("apiVersion"),
        &releases("ferry", &["v2"]),
        &idle_stage("dev", "direct: true"),
    ]);
    user.ok("promote dev");
    user.ok("promote prod");
    assert_eq!(
        repo.read("main", "ferry/prod.yaml"),
        "image: {tag: v2}\nreplicas: 2\n"
    );
    assert_eq!(log(&repo, "main")[0], "Promote ferry");
}

#[test]
fn credentials() {
    if !tools::require(&["crane", "gpg", "gpg-agent"]) {
        return;
    }
    let acme = Acme::with("ferry", &["1.0.0", "1.1.0"]).unwrap();
    acme.git.require_basic_auth("towpath", "planted");
    let (key, user) = (
        SigningKey::generate("Towpath <towpath@acme.example>", ""),
        User::new(),
    );
    let mut reader = Reader::of("docs/reference/credentials.md", &user);
    reader.replace(DEPLOY, &acme.url());
    reader.replace("TOKEN", "planted");
    let signing = secret("signing", "generic", &json!({"signingKey": key.private}));
    user.declare(&[
        &acme.pipeline("", "[name: dev]"),
        &reader.block("apiVersion: towpath.dev"),
        &signing.replace(
            "name: signing",
            "name: signing, namespace: towpath-system-resources",
        ),
    ]);
    user.write("login.yaml", reader.block("apiVersion: v1"));

    user.run("promote dev").exits(1).says("credential");
    user.ok("promote dev -f towpath.yaml -f login.yaml");
    assert_eq!(acme.runs("dev"), "1.1.0");
    assert!(key.has_signed(&acme.deploy, "commit", "main"));
    acme.deploy.git(&["fetch", "origin"]);
    let author = ["log", "-1", "--format=%an <%ae>", "origin/main"];
    assert_eq!(acme.deploy.git(&author), "Towpath <towpath@acme.example>");
}
