//! The pages on Argo CD and Flux, in the namespaces that those usually have. The tests play their
//! controllers.

use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::{ClosedPort, Gitea, Image, Registry, tools};

use super::Reader;
use super::acme::DEPLOY;
use crate::end_to_end::gitea_repo;
use crate::gitops::flux_objects::Object;
use crate::gitops::{Place, Underway};
use crate::support::*;

/// What comes before a page's `git-push`.
fn commit_to(repo: &Repo) -> String {
    (clone(&repo.url()) + UPDATE + COMMIT).replace("path: src", "path: deploy")
}

/// The Stage `dev`, and the release v1 with these further fields.
fn declare(user: &User, steps: &str, artifacts: &str) {
    let release = format!("{}\n{artifacts}", releases("app", &["v1"]));
    user.declare(&[&release, &stage("dev", "direct: true", steps)]);
}

#[test]
fn argo_cd() {
    let Some(place) = Place::usual("argocd") else {
        return;
    };
    let (user, repo) = (place.user(&[]), deploy_repo());
    let charts = ClosedPort::reserve();
    let (url, charts) = (repo.url(), format!("https://{}", charts.host()));
    let mut reader = Reader::of("docs/reference/argocd.md", &user);
    reader.replace(DEPLOY, &url);
    reader.replace("https://charts.example", &charts);
    let promote = "promote dev --freight v1 --project shop";

    let app = place.app_following("ferry-dev", &url);
    declare(
        &user,
        &(commit_to(&repo) + &reader.block("- {uses: git-push")),
        "",
    );
    user.run(promote).exits(1).says("authorized-stage");
    app.patch(&towpath_edit::yaml::read(&reader.block("metadata:")).unwrap()[0].to_json());
    let promoting = Underway::start(&user, promote);
    app.asked();
    app.delivers("Healthy", &[&repo.tip("main")]);
    promoting.exits(0);
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
    let health = &user.json("get stage dev --project shop")["status"]["health"];
    assert_eq!(health["status"], "Healthy");
    assert_eq!(
        health["checks"][0]["revisions"][0]["revision"],
        repo.tip("main")
    );

    app.assesses("Synced", "Progressing", &[&repo.tip("main")]);
    declare(&user, &reader.block("- uses: argocd-wait"), "");
    let mut waiting = Underway::start(&user, promote);
    waiting.says("ferry-dev is Progressing");
    app.assesses("Synced", "Healthy", &[&repo.tip("main")]);
    waiting.exits(0);

    let chart = json!({"repoURL": charts, "chart": "ferry", "targetRevision": "1.0.0"});
    let app = place.app("ferry", json!({"sources": [chart, {"repoURL": url}]}));
    let sources = reader.block("sources:").replace('\n', "\n      ");
    let step = "- uses: argocd-update\n  config:\n    apps:\n    - name: ferry";
    declare(
        &user,
        &format!("{step}\n      {sources}"),
        &format!("charts: [{{repoURL: '{charts}', name: ferry, version: 1.2.0}}]"),
    );
    let promoting = Underway::start(&user, "promote dev --freight v1");
    let [chart, git] = items(&app.asked()["spec"]["sources"]).try_into().unwrap();
    assert_eq!(chart["targetRevision"], "1.2.0");
    let parameter = &chart["helm"]["parameters"][0];
    assert_eq!(
        [&parameter["name"], &parameter["value"]],
        ["image.tag", "v1"]
    );
    assert_eq!(
        git["kustomize"]["images"],
        json!(["registry.example/acme/proxy:1.4"])
    );
    app.delivers("Healthy", &["1.2.0", &repo.tip("main")]);
    promoting.exits(0);
}

#[test]
fn flux() {
    let place = tools::require(&["flux"]).then(|| Place::usual("flux-system"));
    let Some(place) = place.flatten() else { return };
    let (user, repo) = (place.user(&[]), deploy_repo());
    let reader = Reader::of("docs/reference/flux.md", &user);
    let (url, first) = (repo.url(), repo.tip("main"));
    let source = json!({"url": "http://git.invalid/deploy", "ref": {"branch": "main"}});
    let source = place.flux("GitRepository", "ferry-dev", source);
    let reference = json!({"kind": "GitRepository", "name": "ferry-dev"});
    let ferry = place.flux(
        "Kustomization",
        "ferry-dev",
        json!({"prune": true, "sourceRef": reference}),
    );
    let commits = format!("commits: [{{repoURL: '{url}', id: '{first}'}}]");

    declare(
        &user,
        &(commit_to(&repo) + &reader.block("- {uses: git-push")),
        &commits,
    );
    let mut promoting = Underway::start(&user, "promote dev --freight v1");
    source.asked();
    let pushed = format!("main@sha1:{}", repo.tip("main"));
    source.delivers(&pushed);
    ferry.delivers(&format!("main@sha1:{first}"));
    promoting.says(&format!("ferry-dev is at main@sha1:{first}"));
    ferry.is_ready_at(&pushed);
    promoting.exits(0);

    declare(&user, &reader.block("- uses: flux-update"), &commits);
    let promoting = Underway::start(&user, "promote dev --freight v1");
    let pinned = format!("sha1:{first}");
    assert_eq!(source.delivers(&pinned)["ref"], json!({"commit": first}));
    assert_eq!(
        ferry.delivers(&pinned)["postBuild"]["substitute"],
        json!({"GIT_SHA": first, "IMAGE_TAG": "v1"})
    );
    promoting.exits(0);
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
}

#[test]
fn coming_from_flux() {
    let place = tools::require(&["flux", "gitea", "crane"]).then(|| Place::usual("flux-system"));
    let Some(place) = place.flatten() else { return };
    let (user, registry, (fleet, url)) =
        (place.user(&[]), Registry::crane(), gitea_repo("docs-fleet"));
    let mut reader = Reader::of("docs/from-flux.md", &user);
    reader.replace("https://git.example/acme/fleet.git", &url);
    reader.replace("registry.example", &registry.host());
    let login = json!({"repoURL": url, "password": Gitea::shared().token()});
    let login = secret("git", "git", &login);
    user.declare(&[&login, &reader.block("apiVersion")]);

    let path = |stage: &str| format!("apps/{stage}/harbour/deployment.yaml");
    let deployment = |tag: &str| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: harbour}}\n\
             spec:\n  template:\n    spec:\n      containers:\n        - name: harbour\n          \
             image: {}/acme/harbour:{tag} # {{\"$imagepolicy\": \"flux-system:harbour\"}}\n",
            registry.host()
        )
    };
    let old = deployment("5.0.0");
    fleet.commit(
        "harbour",
        &[(&path("staging"), &old), (&path("prod"), &old)],
    );
    for tag in ["5.1.0", "6.0.0"] {
        registry.push("acme/harbour", &Image::new(tag));
    }
    let source = place.flux("GitRepository", "fleet", json!({"url": url}));
    let spec = json!({"prune": true, "sourceRef": {"kind": "GitRepository", "name": "fleet"}});
    let [staging, prod] =
        ["apps-staging", "apps-prod"].map(|it| place.flux("Kustomization", it, spec.clone()));
    let run_delivers = |stage: &str, kustomization: &Object| {
        let running = Underway::start(&user, "run");
        source.asked();
        let revision = format!("main@sha1:{}", fleet.tip("main"));
        source.delivers(&revision);
        kustomization.delivers(&revision);
        running.exits(0);
        assert_eq!(fleet.read("main", &path(stage)), deployment("5.1.0"));
    };

    run_delivers("staging", &staging);
    user.run("promote prod").exits(3).says("soak");
    reader.replace("soak: 1h", "soak: 1ms");
    user.declare(&[&login, &reader.block("apiVersion")]);
    user.run("promote prod").exits(3).says("pull");
    assert_eq!(fleet.read("main", &path("prod")), old);
    Gitea::shared().merge_pull("docs-fleet", 1, "merge");
    run_delivers("prod", &prod);
}
