//! What is fetched again, and what is not.

use std::fs;
use std::path::Path;

use towpath_registry::{Error, Lookup};
use towpath_testkit::{Image, Registry, Transport, tools};

use crate::{Client, basic, crane, front, methods};

const BY_TAG: Lookup = Lookup {
    platform: None,
    cache_by_tag: true,
};

#[test]
fn a_second_discovery_sends_only_heads_and_by_tag_nothing() {
    let Some(registry) = crane() else { return };
    let both = ["linux/amd64", "linux/arm64"];
    registry.push("acme/app", &Image::new("1").platforms(&both));
    registry.push("acme/app", &Image::new("2"));
    let server = front(&registry, |_, real| real);
    let (client, tags) = (Client::new(), ["1".to_owned(), "2".to_owned()]);
    let discover = |lookup| client.app(&server.host()).images(&tags, &lookup).unwrap();

    let first = discover(Lookup::default());
    assert!(first.iter().all(Option::is_some));
    server.take_requests();
    assert_eq!(discover(Lookup::default()), first);
    assert_eq!(methods(&server), ["HEAD", "HEAD"]);
    assert_eq!(discover(BY_TAG), first);
    assert!(methods(&server).is_empty());
}

#[test]
fn a_moved_or_deleted_tag_is_seen_unless_tags_are_trusted() {
    let Some(registry) = crane() else { return };
    let client = Client::new();
    let repository = client.app(&registry.host());
    let digest = |lookup| Some(repository.image("latest", &lookup).unwrap()?.digest);

    let old = registry.push("acme/app", &Image::new("latest"));
    assert_eq!(digest(BY_TAG).unwrap(), old);
    let new = registry.push("acme/app", &Image::new("latest").label("build", "2"));
    assert_eq!(digest(BY_TAG).unwrap(), old);
    assert_eq!(digest(Lookup::default()).unwrap(), new);
    registry.delete("acme/app", "latest");
    assert_eq!(digest(Lookup::default()), None);
    assert_eq!(digest(BY_TAG), None);
}

#[test]
fn a_damaged_cache_heals_and_an_unwritable_one_does_no_harm() {
    let Some(registry) = crane() else { return };
    registry.push("acme/app", &Image::new("1"));
    let server = front(&registry, |_, real| real);
    let client = Client::new();
    let image = || client.app(&server.host()).image("1", &BY_TAG).unwrap();
    let first = image().unwrap();

    let entries = |path: &Path| fs::read_dir(path).unwrap().map(|it| it.unwrap().path());
    let directory = entries(client.cache.path()).next().unwrap();
    for file in entries(&directory) {
        fs::write(file, "{}").unwrap();
    }
    server.take_requests();
    assert_eq!(image().unwrap(), first);
    assert_eq!(image().unwrap(), first);
    assert_eq!(methods(&server), ["HEAD", "GET", "GET"]);

    fs::remove_dir_all(&directory).unwrap();
    fs::write(&directory, "in the way").unwrap();
    assert_eq!(image().unwrap(), first);
}

#[test]
fn content_that_does_not_match_its_digest_is_refused() {
    let Some(registry) = crane() else { return };
    registry.push("acme/app", &Image::new("1"));
    for altered in ["/manifests/", "/blobs/"] {
        let server = front(&registry, move |request, real| {
            match request.path().contains(altered) {
                true => real.body("{}"),
                false => real,
            }
        });
        let client = Client::new();
        let error = client.app(&server.host()).image("1", &BY_TAG).unwrap_err();
        assert!(matches!(error, Error::DigestMismatch { .. }), "{error}");
    }
}

#[test]
fn one_credential_cannot_read_through_another_s_cache() {
    if !tools::require(&["docker-registry"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Plain);
    registry.push("acme/app", &Image::new("1"));
    let (client, url) = (Client::new(), format!("{}/acme/app", registry.host()));
    let image = |password| {
        let repository = client.open(&url, basic(registry.user(), password));
        repository.image("1", &BY_TAG)
    };
    assert!(image(registry.password()).unwrap().is_some());
    let error = image("a-wrong-one").unwrap_err();
    assert!(matches!(error, Error::WrongCredentials { .. }), "{error}");
}
