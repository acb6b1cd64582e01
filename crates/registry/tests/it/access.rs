//! Challenges, credentials and transports, and the errors when they fail.
//!
//! `registry.test` exists only behind a stand-in proxy.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;
use towpath_net::{Auth, Cause, Env, Secret};
use towpath_registry::{Error, Lookup, NewAnnotations};
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, Gitea, Image, Registry, StandIn, Transport, tools};

use crate::{Client, basic, methods};

fn logged_in(registry: &str, entry: &Value) -> (Client, TempDir) {
    let docker = TempDir::new().unwrap();
    let config = json!({"auths": {registry: entry}}).to_string();
    fs::write(docker.path().join("config.json"), config).unwrap();
    let env = Env::from([("DOCKER_CONFIG", docker.path())]);
    (Client::with_env(env), docker)
}

fn challenge(realm: &str) -> Response {
    let challenge = format!(r#"Bearer realm="{realm}/token",service="test""#);
    Response::new(401).header("www-authenticate", &challenge)
}

/// An empty registry that takes only the newest token of its token service.
fn token_registry() -> (StandIn, StandIn, Arc<AtomicUsize>) {
    let newest = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&newest);
    let service = StandIn::start(move |_| {
        let number = counter.fetch_add(1, Ordering::SeqCst) + 1;
        Response::new(200).json(&json!({"access_token": format!("issued-{number}")}))
    });
    let (counter, realm) = (Arc::clone(&newest), service.url());
    let registry = StandIn::start(move |request| {
        let valid = format!("Bearer issued-{}", counter.load(Ordering::SeqCst));
        match request.header("authorization") == Some(&valid) {
            true if request.path().ends_with("list") => Response::new(200).body(r#"{"tags":[]}"#),
            true => Response::new(404),
            false => challenge(&realm),
        }
    });
    (registry, service, newest)
}

#[test]
fn each_way_to_fail_has_its_own_error() {
    if !tools::require(&["docker-registry"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Plain);
    let (client, host, closed) = (Client::new(), registry.host(), ClosedPort::reserve());
    let failure = |host: &str, auth| {
        let error = client.open(&format!("{host}/a"), auth).tags().unwrap_err();
        (
            error.to_string().replace(host, "HOST"),
            error.is_transient(),
        )
    };
    let refused = "(401 Unauthorized: authentication required)";
    for (auth, expected) in [
        (
            Auth::Ambient,
            format!("HOST/a needs credentials and none were found, or it does not exist {refused}"),
        ),
        (
            basic(registry.user(), "a-wrong-one"),
            format!("the credentials for HOST/a were rejected {refused}"),
        ),
        (
            basic(registry.user(), registry.password()),
            "the repository HOST/a does not exist \
             (404 Not Found: repository name not known to registry)"
                .to_owned(),
        ),
    ] {
        assert_eq!(failure(&host, auth), (expected, false));
    }
    let unreachable = "the request to https://HOST/v2/a/tags/list failed: connection refused";
    let expected = (unreachable.to_owned(), true);
    assert_eq!(failure(&closed.host(), Auth::Ambient), expected);

    let key = Auth::SshKey(Secret::new("an ssh key"));
    let error = client
        .registries
        .repository(&format!("{host}/a"), key, false);
    assert!(matches!(error, Err(Error::SshKey { .. })));
}

#[test]
fn a_real_token_service_takes_a_password_or_a_token_and_refuses_others() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let (gitea, client) = (Gitea::shared(), Client::new());
    let user = gitea.user();
    let image = Image::new("1");
    gitea.registry().push(&format!("{user}/bearer"), &image);
    let tags = |name: &str, password| {
        let url = format!("{}/{user}/{name}", gitea.host());
        client.open(&url, basic(user, password)).tags()
    };
    assert_eq!(tags("bearer", gitea.password()).unwrap(), ["1"]);
    assert_eq!(tags("bearer", gitea.token()).unwrap(), ["1"]);
    let error = tags("bearer", "a-wrong-one").unwrap_err();
    assert!(matches!(error, Error::WrongCredentials { .. }), "{error}");
    let error = tags("absent", gitea.password()).unwrap_err();
    assert!(matches!(error, Error::UnknownRepository { .. }), "{error}");
}

#[test]
fn credentials_come_from_the_docker_config_or_the_url() {
    if !tools::require(&["docker-registry"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Plain);
    registry.push("acme/app", &Image::new("1"));
    let (host, user, password) = (registry.host(), registry.user(), registry.password());
    let (client, _config) = logged_in(&host, &json!({"username": user, "password": password}));
    assert_eq!(client.app(&host).tags().unwrap(), ["1"]);
    let written = format!("oci://{user}:{password}@{host}");
    assert_eq!(Client::new().app(&written).tags().unwrap(), ["1"]);
}

#[test]
fn a_token_is_kept_per_credential_and_scope_and_renewed_when_refused() {
    let (registry, service, newest) = token_registry();
    let (client, host) = (Client::new(), registry.host());
    let tags: Vec<_> = (0..20).map(|tag| tag.to_string()).collect();
    let discover = |path: &str, auth| {
        let repository = client.open(&format!("{host}/{path}"), auth);
        repository.images(&tags, &Lookup::default()).unwrap();
        service.take_requests()
    };
    let asked = discover("a/b", basic("ann", "pw"));
    assert_eq!(asked.len(), 1);
    let target = "/token?scope=repository%3Aa%2Fb%3Apull&service=test";
    assert_eq!(asked[0].target, target);
    assert_eq!(asked[0].header("authorization"), Some("Basic YW5uOnB3"));
    assert_eq!(discover("a/b", basic("ann", "pw")).len(), 0);

    newest.fetch_add(1, Ordering::SeqCst);
    assert_eq!(discover("a/b", basic("ann", "pw")).len(), 1);
    assert_eq!(discover("a/c", basic("ann", "pw")).len(), 1);
    assert_eq!(discover("a/c", basic("bob", "pw")).len(), 1);
}

#[test]
fn an_identity_token_is_exchanged_by_oauth() {
    let (registry, service, _) = token_registry();
    let (client, _config) = logged_in(&registry.host(), &json!({"identitytoken": "re+fresh"}));
    client.app(&registry.host()).tags().unwrap();
    assert_eq!(
        str::from_utf8(&service.take_requests()[0].body).unwrap(),
        "scope=repository%3Aacme%2Fapp%3Apull&service=test\
         &grant_type=refresh_token&refresh_token=re%2Bfresh&client_id=towpath"
    );
}

#[test]
fn a_good_password_without_access_is_not_called_wrong() {
    let service = StandIn::sequence([Response::new(200).json(&json!({"token": "no-scope"}))]);
    let registry = StandIn::sequence([challenge(&service.url())]);
    let (client, url) = (Client::new(), format!("{}/a", registry.host()));
    let error = client.open(&url, basic("ann", "pw")).tags().unwrap_err();
    assert!(matches!(error, Error::Denied { .. }), "{error}");
    assert_eq!(registry.take_requests().len(), 2);
}

#[test]
fn a_wrong_password_is_tried_once_however_many_tags() {
    let service = StandIn::sequence([Response::new(401)]);
    let registry = StandIn::sequence([challenge(&service.url())]);
    let (client, url) = (Client::new(), format!("{}/a", registry.host()));
    let tags = vec!["1".to_owned(); 20];
    let repository = client.open(&url, basic("ann", "pw"));
    let error = repository.images(&tags, &Lookup::default()).unwrap_err();
    assert!(matches!(error, Error::WrongCredentials { .. }), "{error}");
    assert_eq!(service.take_requests().len(), 1);
}

#[test]
fn a_challenge_from_behind_a_redirect_gets_no_credentials() {
    let service = StandIn::sequence([Response::new(500)]);
    let storage = StandIn::sequence([challenge(&service.url())]);
    let registry = StandIn::sequence([Response::new(307).header("location", &storage.url())]);
    let (client, url) = (Client::new(), format!("{}/a", registry.host()));
    let error = client.open(&url, basic("ann", "pw")).tags().unwrap_err();
    assert!(error.to_string().contains(&storage.host()), "{error}");
    assert!(service.take_requests().is_empty());
}

#[test]
fn a_private_authority_works_behind_a_proxy_and_insecure_without_it() {
    if !tools::require(&["docker-registry", "openssl"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Tls);
    let digest = registry.push("acme/app", &Image::new("1"));
    let image = |client: Client, host: &str, insecure| {
        let auth = basic(registry.user(), registry.password());
        let url = format!("{host}/acme/app");
        let repository = client.registries.repository(&url, auth, insecure)?;
        let image = repository.image("1", &Lookup::default())?;
        Ok::<_, Error>(image.unwrap().digest)
    };

    let proxy = StandIn::sequence([Response::tunnel(&registry.host())]);
    let corporate = Client::with_env(Env::from([
        ("HTTPS_PROXY", proxy.url()),
        ("SSL_CERT_FILE", registry.ca_file().display().to_string()),
    ]));
    assert_eq!(image(corporate, "registry.test", false).unwrap(), digest);

    let host = registry.host();
    assert_eq!(image(Client::new(), &host, true).unwrap(), digest);
    let error = image(Client::new(), &host, false).unwrap_err();
    assert!(error.to_string().contains("unknown authority"), "{error}");
}

#[test]
fn only_loopback_may_be_plain_http_even_when_insecure() {
    let plain = StandIn::sequence([challenge("http://registry.test")]);
    let proxy = StandIn::sequence([Response::tunnel(&plain.host())]);
    let env = Env::from([("HTTPS_PROXY", proxy.url()), ("HTTP_PROXY", proxy.url())]);
    let registries = Client::with_env(env).registries;
    let failure = |host: &str| {
        let repository = registries.repository(&format!("{host}/a"), basic("ann", "pw"), true);
        repository.unwrap().tags().unwrap_err()
    };
    let error = failure("registry.test");
    assert!(matches!(&error, Error::Http(it) if it.cause == Cause::NotTls));
    assert_eq!(methods(&proxy), ["CONNECT"]);

    let error = failure(&plain.host());
    assert!(error.to_string().contains("not an HTTPS URL"), "{error}");
    assert!(methods(&proxy).is_empty());
}

#[test]
fn only_a_push_asks_for_a_token_that_can_write_and_it_mounts_blobs() {
    let Some(real) = crate::crane() else { return };
    let digest = real.push("from", &Image::new("1"));
    let service = StandIn::sequence([Response::new(200).json(&json!({"token": "issued"}))]);
    let realm = service.url();
    let registry = StandIn::start(move |request| match &*request.method {
        _ if request.header("authorization").is_none() => challenge(&realm),
        "GET" => real.relay(request),
        "HEAD" => Response::new(404),
        _ => Response::new(201),
    });
    let client = Client::new();
    let open = |name| {
        client.open(
            &format!("{}/{name}", registry.host()),
            basic("bot", "its-password"),
        )
    };
    let (from, to) = (open("from"), open("to"));
    let bundle = from.bundle(&digest, &NewAnnotations::default()).unwrap();
    to.pusher(&from, None).upload(&bundle).unwrap();

    let asked = service.take_requests().into_iter();
    let asked: Vec<_> = asked
        .map(|it| it.target.replace("%3A", ":").replace("%2C", ","))
        .collect();
    assert_eq!(
        asked,
        [
            "/token?scope=repository:from:pull&service=test",
            "/token?scope=repository:to:pull,push&scope=repository:from:pull&service=test",
        ]
    );
    assert_eq!(
        methods(&registry),
        ["GET", "GET", "HEAD", "HEAD", "POST", "HEAD", "POST"]
    );
}
