//! Digests, build times, annotations and platforms.

use serde_json::json;
use towpath_net::Auth;
use towpath_registry::{Error, Lookup};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Gitea, Image, Registry, StandIn, Transport, tools};

use crate::{Client, basic, crane, front, on};

const CREATED: &str = "org.opencontainers.image.created";
const BUILD_DATE: &str = "org.label-schema.build-date";
const MAY: &str = "2024-05-01T00:00:00Z";
const JUNE: &str = "2024-06-01T00:00:00Z";

fn assert_reads_every_kind_of_tag(registry: &Registry, path: &str, auth: Auth) {
    let both = ["linux/amd64", "linux/arm64/v8"];
    let images = [
        Image::new("index").platforms(&both),
        Image::new("list").platforms(&both).docker(),
        Image::new("oci"),
        Image::new("docker").docker(),
    ];
    let pushed = images.map(|image| registry.push(path, &image.created(MAY)));
    let [signature, attestation] = registry.sign(path, &pushed[0]);
    let deleted = registry.push(path, &Image::new("deleted"));
    let client = Client::new();
    let repository = client.open(&format!("{}/{path}", registry.host()), auth);
    assert_eq!(repository.tags().unwrap().len(), 7);
    registry.delete(path, &deleted);

    let references = ["index", "list", "oci", "docker", &pushed[0]];
    let no_images = [&signature, &attestation, &deleted, "never"];
    let references = references.into_iter().chain(no_images).map(Into::into);
    let references: Vec<_> = references.collect();
    let digests = |lookup| -> Vec<_> {
        let images = repository.images(&references, &lookup).unwrap().into_iter();
        let position = |image: towpath_registry::Image| {
            assert_eq!(image.created, Some(MAY.parse().unwrap()));
            pushed.iter().position(|it| *it == image.digest).unwrap()
        };
        images.map(|image| image.map(position)).collect()
    };
    let all = [[0, 1, 2, 3, 0].map(Some).as_slice(), &[None; 4]].concat();
    assert_eq!(digests(Lookup::default()), all);
    assert_eq!(digests(on("linux/amd64")), all);
    let indexes = [Some(0), Some(1), None, None, Some(0)];
    assert_eq!(digests(on("linux/arm64"))[..5], indexes);
    assert_eq!(digests(on("linux/s390x")), [None; 9]);
}

#[test]
fn every_kind_of_tag_in_crane() {
    let Some(registry) = crane() else { return };
    assert_reads_every_kind_of_tag(&registry, "acme/app", Auth::Ambient);
}

#[test]
fn every_kind_of_tag_in_distribution() {
    if tools::require(&["docker-registry"]) {
        let registry = Registry::distribution(Transport::Plain);
        let auth = basic(registry.user(), registry.password());
        assert_reads_every_kind_of_tag(&registry, "acme/app", auth);
    }
}

#[test]
fn every_kind_of_tag_in_gitea() {
    if tools::require(&["gitea"]) {
        let gitea = Gitea::shared();
        let path = format!("{}/kinds", gitea.user());
        assert_reads_every_kind_of_tag(&gitea.registry(), &path, Auth::Ambient);
    }
}

#[test]
fn the_build_time_is_the_latest_that_the_image_gives() {
    let Some(registry) = crane() else { return };
    let client = Client::new();
    let repository = client.app(&registry.host());
    let image = || Image::new("tag");
    let index = || image().platforms(&["linux/amd64"]);
    for (image, expected) in [
        (image(), None),
        (image().created("0001-01-01T00:00:00Z"), None),
        (image().created("2024-05-01T02:00:00+02:00"), Some(MAY)),
        (image().created(MAY).annotation(CREATED, JUNE), Some(JUNE)),
        (image().created(MAY).label(BUILD_DATE, JUNE), Some(JUNE)),
        (image().created(JUNE).label(CREATED, MAY), Some(JUNE)),
        (image().created(MAY).label(CREATED, "$DATE"), Some(MAY)),
        (index().created(MAY).annotation(CREATED, JUNE), Some(JUNE)),
        (index().label(CREATED, JUNE), Some(JUNE)),
    ] {
        registry.push("acme/app", &image);
        let found = repository.image("tag", &Lookup::default()).unwrap();
        let created = found.unwrap().created.map(|time| time.to_string());
        assert_eq!(created.as_deref(), expected);
    }
}

#[test]
fn an_index_is_as_new_as_its_images_for_the_platform() {
    let Some(registry) = crane() else { return };
    let old = Image::new("old").created(MAY).annotation("own", "old");
    let old = registry.push("acme/app", &old.annotation("source", "image"));
    let new = Image::new("new").created(JUNE).platforms(&["linux/arm64"]);
    let new = registry.push("acme/app", &new);
    // Its entries state no platform, one is an index itself, and one was never mirrored.
    let missing = format!("sha256:{}", "0".repeat(64));
    let index = json!({
        "manifests": [{"digest": old}, {"digest": new}, {"digest": missing}],
        "annotations": {"source": "index"},
    });
    let server = front(&registry, move |request, real| match request.path() {
        "/v2/acme/app/manifests/mixed" => Response::new(200).json(&index),
        _ => real,
    });

    let client = Client::new();
    let facts = |lookup| {
        let image = client.app(&server.host()).image("mixed", &lookup);
        let image = image.unwrap().unwrap();
        json!([image.created, image.annotations])
    };
    assert_eq!(facts(Lookup::default()), json!([JUNE, {"source": "index"}]));
    assert_eq!(facts(on("linux/arm64")), json!([JUNE, {"source": "index"}]));
    let merged = json!([MAY, {"own": "old", "source": "index"}]);
    assert_eq!(facts(on("linux/amd64")), merged);
}

#[test]
fn an_image_deleted_halfway_through_is_gone() {
    let Some(registry) = crane() else { return };
    registry.push("acme/app", &Image::new("tag"));
    for vanished in ["/manifests/sha256:", "/blobs/"] {
        let server = front(&registry, move |request, real| {
            match request.path().contains(vanished) {
                true => Response::new(404),
                false => real,
            }
        });
        let client = Client::new();
        let image = client.app(&server.host()).image("tag", &Lookup::default());
        assert_eq!(image.unwrap(), None);
    }
}

#[test]
fn a_registry_without_head_is_read_with_get() {
    let Some(registry) = crane() else { return };
    let digest = registry.push("acme/app", &Image::new("tag"));
    let server = front(&registry, |request, real| match &*request.method {
        "HEAD" => Response::new(405),
        _ => real,
    });
    let client = Client::new();
    let image = client.app(&server.host()).image("tag", &Lookup::default());
    assert_eq!(image.unwrap().unwrap().digest, digest);
}

#[test]
fn a_manifest_in_docker_s_first_format_is_passed_over() {
    let media_type = "application/vnd.docker.distribution.manifest.v1+prettyjws";
    let server = StandIn::sequence([Response::new(200)
        .header("content-type", media_type)
        .header(
            "docker-content-digest",
            &format!("sha256:{}", "0".repeat(64)),
        )
        .body(r#"{"schemaVersion": 1}"#)]);
    let client = Client::new();
    let image = client.app(&server.host()).image("old", &Lookup::default());
    assert_eq!(image.unwrap(), None);
}

#[test]
fn one_failing_tag_fails_them_all() {
    let server = StandIn::start(|request| match request.path().ends_with("/7") {
        true => Response::new(500),
        false => Response::new(404),
    });
    let tags: Vec<_> = (0..20).map(|tag| tag.to_string()).collect();
    let client = Client::new();
    let images = client.app(&server.host()).images(&tags, &Lookup::default());
    assert!(images.unwrap_err().is_transient());
}

#[test]
fn a_malformed_reference_is_never_sent() {
    let server = StandIn::sequence([Response::new(404)]);
    let client = Client::new();
    let repository = client.app(&server.host());
    for reference in ["", "../../other/manifests/1", "a?b", "sha256:abc"] {
        let error = repository.image(reference, &Lookup::default()).unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }), "{error}");
    }
    assert!(server.take_requests().is_empty());
}
