//! Downloads from real registries, and copies between them.

use std::sync::Arc;

use serde_json::json;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Gitea, Image, Registry, StandIn, Transport, tools};

use super::crash;
use crate::recovery::lose_push;
use crate::support::*;

fn copy(from: &str, to: &str, more: &str) -> String {
    format!(
        "- {{uses: oci-push, as: copy, config: {{srcRef: '{from}', destRef: '{to}', {more}}}}}\n"
    )
}

fn download(from: &str, more: &str) -> String {
    format!("- {{uses: oci-download, config: {{imageRef: '{from}', outPath: out/file, {more}}}}}\n")
}

fn login(kind: &str, registry: &Registry) -> String {
    let data = json!({
        "repoURL": registry.host(),
        "repoURLIsRegex": "true",
        "username": registry.user(),
        "password": registry.password(),
    });
    secret(&format!("{kind}-{}", registry.user()), kind, &data)
}

fn two_platforms() -> Image {
    Image::new("v1")
        .platforms(&["linux/amd64", "linux/arm64"])
        .annotation("kept", "yes")
}

#[track_caller]
fn crane() -> Option<Arc<Registry>> {
    tools::require(&["crane"]).then(|| Arc::new(Registry::crane()))
}

fn writes(server: &StandIn) -> Vec<String> {
    let requests = server.take_requests().into_iter();
    let writes = requests.filter(|request| !matches!(&*request.method, "GET" | "HEAD"));
    writes.map(|request| request.path().to_owned()).collect()
}

#[test]
fn an_index_keeps_its_digest_from_registry_to_registry_and_within_each() {
    if !tools::require(&["crane", "docker-registry", "gitea"]) {
        return;
    }
    let (open, basic) = (Registry::crane(), Registry::distribution(Transport::Plain));
    let (bearer, owner) = (Gitea::shared().registry(), Gitea::shared().user());
    let user = User::with(&[&login("image", &basic), &login("image", &bearer)]);
    let digest = open.push("first", &two_platforms());

    let mut from = format!("{}/first@{digest}", open.host());
    for (registry, repository, tag) in [
        (&basic, "copied".to_owned(), "1.10"),
        (&basic, "mounted".to_owned(), "a"),
        (&bearer, format!("{owner}/copied"), "b"),
        (&bearer, format!("{owner}/copied"), "retagged"),
        (&bearer, format!("{owner}/mounted"), "c"),
        (&open, "last".to_owned(), "d"),
    ] {
        let to = format!("{}/{repository}:{tag}", registry.host());
        let ran = user.steps(&copy(&from, &to, "")).exits(0);
        assert_eq!(
            ran.json()["outputs"]["copy"],
            json!({"image": to, "digest": digest, "tag": tag})
        );
        assert_eq!(registry.manifest_of(&repository, tag).unwrap().0, digest);
        registry.assert_whole(&repository, tag);
        from = to;
    }

    let to = format!("{}/copied:other", basic.host());
    User::new()
        .steps(&copy(&from, &to, ""))
        .exits(1)
        .says("needs credentials");
}

#[test]
fn annotations_go_to_the_index_or_to_each_manifest() {
    if !tools::require(&["crane", "docker-registry"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Plain);
    let (user, app) = (
        User::with(&[&login("image", &registry)]),
        registry.host() + "/app",
    );
    registry.push("app", &two_platforms());
    registry.push("app", &Image::new("single").annotation("kept", "yes"));
    let annotate = |tag: &str| {
        let annotations = "annotations: {'index:a': i, 'manifest:b': m, c: 1.10}";
        let ran = user.steps(&copy(
            &format!("{app}:{tag}"),
            &format!("{app}:new"),
            annotations,
        ));
        let (digest, manifest) = registry.manifest_of("app", "new").unwrap();
        assert_eq!(ran.exits(0).json()["outputs"]["copy"]["digest"], digest);
        registry.assert_whole("app", "new");
        manifest
    };

    let index = annotate("v1");
    assert_eq!(index["annotations"], json!({"kept": "yes", "a": "i"}));
    let attested = &index["manifests"][2]["annotations"]["vnd.docker.reference.digest"];
    assert_eq!(*attested, index["manifests"][0]["digest"]);
    for digest in column(&index["manifests"], "digest") {
        let (_, manifest) = registry.manifest_of("app", &digest).unwrap();
        assert_eq!(manifest["annotations"], json!({"b": "m", "c": "1.10"}));
    }
    assert_eq!(
        annotate("single")["annotations"],
        json!({"kept": "yes", "b": "m", "c": "1.10"})
    );
}

#[test]
fn a_chart_is_copied_and_downloaded_with_helms_credentials() {
    if !tools::require(&["docker-registry", "helm", "openssl"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Tls);
    let archive = registry.push_chart("dev", "ferry", "1.0.0+7");
    let chart = |path: &str| format!("oci://{}/{path}/ferry:1.0.0+7", registry.host());
    let (user, insecure) = (
        User::with(&[&login("helm", &registry)]),
        "insecureSkipTLSVerify: true",
    );
    user.steps(&download(&chart("dev"), ""))
        .exits(1)
        .says("unknown authority");
    let steps = copy(&chart("dev"), &chart("prod"), insecure) + &download(&chart("prod"), insecure);
    user.steps(&steps).exits(0);
    assert_eq!(tree(&user.path("work"))["out/file"], archive);
}

#[test]
fn a_download_picks_its_layer_and_names_what_is_missing() {
    let Some(registry) = crane() else { return };
    registry.push("app", &two_platforms());
    let (user, app) = (with_files(&[("out/file", "old")]), registry.host() + "/app");
    let overwrite = "allowOverwrite: true";
    for (step, complaint) in [
        (download(&format!("{app}:v1"), ""), "out/file exists"),
        (download(&app, overwrite), "needs a `:TAG` or an `@DIGEST`"),
        (download(&format!("{app}:v9"), overwrite), "app has no v9"),
        (
            download(
                &format!("{app}:v1"),
                "allowOverwrite: true, mediaType: text/csv",
            ),
            "no layer of the type text/csv, only application/vnd.oci.image.layer.v1.tar",
        ),
    ] {
        user.steps(&step).exits(1).says(complaint);
        assert_eq!(user.read("work/out/file"), "old");
    }
    let layer = format!("{overwrite}, mediaType: application/vnd.oci.image.layer.v1.tar");
    user.steps(&download(&format!("{app}:v1"), &layer)).exits(0);
    assert_eq!(tree(&user.path("work"))["out/file"], [0; 1024]);
}

#[test]
fn a_layer_that_does_not_match_its_digest_is_neither_saved_nor_copied() {
    let Some(registry) = crane() else { return };
    registry.push("app", &Image::new("v1"));
    let real = Arc::clone(&registry);
    let faulty = StandIn::start(move |request| match real.relay(request) {
        reply if request.path().contains("/blobs/") => reply.body("damaged"),
        reply => reply,
    });
    let (user, from, other) = (User::new(), faulty.host() + "/app:v1", Registry::crane());
    for step in [
        download(&from, ""),
        copy(&from, &(other.host() + "/app:v1"), ""),
    ] {
        user.steps(&step).exits(1).says("does not match the digest");
    }
    assert!(written(&user, "").is_empty() && other.manifest_of("app", "v1").is_none());
}

#[test]
fn a_copy_is_described_by_a_plan_and_made_once_through_a_lost_race() {
    let Some(registry) = crane() else { return };
    registry.push("app", &Image::new("v1"));
    let (real, repo) = (Arc::clone(&registry), deploy_repo());
    let front = StandIn::start(move |request| real.relay(request));
    let (from, to) = (front.host() + "/app:v1", front.host() + "/app:dev");
    let user = dev_with(&(copy(&from, &to, "") + &set_tag(&repo.url()) + &download(&to, "")));
    user.ok("plan dev")
        .prints(&format!("copy {from} to {to}"))
        .prints("will know: oci-download");
    assert!(writes(&front).is_empty());

    lose_push(&repo, 1, "other", "");
    user.ok("promote dev").prints(&format!("pushed {to}"));
    assert_eq!(writes(&front), ["/v2/app/manifests/dev"]);
    user.ok("promote dev").says("it is already at");
    assert!(writes(&front).is_empty());
}

#[test]
fn a_copy_that_landed_before_a_crash_is_found_again_though_its_source_has_moved() {
    let Some(registry) = crane() else { return };
    let digest = registry.push("app", &Image::new("v1"));
    let (real, (crash, trigger)) = (Arc::clone(&registry), crash::arm());
    let front = StandIn::start(move |request| {
        let reply = real.relay(request);
        if request.path().ends_with("/dev") && request.method == "PUT" {
            trigger.pull();
        }
        reply
    });
    let user = dev_with(&copy(
        &(registry.host() + "/app:v1"),
        &(front.host() + "/out:dev"),
        "",
    ));
    crash.during(&user, "promote dev");
    registry.push("app", &Image::new("v1").label("rebuilt", "yes"));
    front.take_requests();
    assert_eq!(
        user.json("promote dev")["outputs"]["copy"]["digest"],
        digest
    );
    assert!(writes(&front).is_empty());
}

#[test]
fn a_refused_tag_is_on_record_as_no_write() {
    let Some(registry) = crane() else { return };
    registry.push("app", &Image::new("v1"));
    let real = Arc::clone(&registry);
    let front = StandIn::start(move |request| match &*request.method {
        "PUT" => Response::new(400).json(&json!({"errors": [{"message": "tags are immutable"}]})),
        _ => real.relay(request),
    });
    let user = dev_with(&copy(
        &(front.host() + "/app:v1"),
        &(front.host() + "/app:dev"),
        "",
    ));
    user.run("promote dev").exits(1).says("tags are immutable");
    assert!(user.json("history dev")[0]["steps"][0]["write"].is_null());
}
