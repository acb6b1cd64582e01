use std::fs;

use towpath_git::{Error, Hint, Mirrors, Remote};
use towpath_net::Auth;
use towpath_testkit::repo::BARE_NAME;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{ClosedPort, Registry, StandIn, Transport, tools};

use crate::support::{Cache, User, World, basic, land, write_script};

const PASSWORD: &str = r#"p@ss w'o"r$d\n%s`:/"#;

pub(crate) fn assert_denied(result: Result<(), Error>) {
    let error = result.unwrap_err();
    assert!(
        matches!(
            error,
            Error::Remote {
                hint: Some(Hint::Credentials),
                ..
            }
        ),
        "{error}"
    );
    assert!(!error.is_transient());
}

#[test]
fn a_password_reaches_the_server_and_nothing_else() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        land(&cache.open_as(&url, basic("ci", PASSWORD)), "ours");
        cache.assert_free_of(PASSWORD);
        return;
    }
    let world = World::new();
    world.commit("base");
    world.server.require_basic_auth("ci", PASSWORD);
    let test = "credentials::a_password_reaches_the_server_and_nothing_else";
    let mut user = User::new(test, "[credential]\nhelper = store\n");
    let trace = user.home().join("trace");
    // The trace has the arguments of every program that git starts.
    user.env("GIT_TRACE", &trace).run(&world.url());
    let trace = fs::read_to_string(trace).unwrap();
    assert!(trace.contains("git push") && !trace.contains("p@ss"));
    assert!(!user.home().join(".git-credentials").exists());
}

#[test]
fn a_given_password_is_the_only_one_tried() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        cache.open(&url).check_access().unwrap();
        assert_denied(
            cache
                .open_as(&url, basic("ci", "wrong-password"))
                .check_access(),
        );
        return;
    }
    let (world, open) = (World::new(), World::new());
    world.server.require_basic_auth("ci", "right-password");
    let (url, origin) = (world.url(), world.server.url(""));
    for config in [
        format!("[credential \"{origin}\"]\nhelper = !~/helper"),
        format!("[http \"{origin}\"]\nextraHeader = Authorization: Basic Y2k6cmlnaHQtcGFzc3dvcmQ="),
        format!("[url \"{}\"]\ninsteadOf = {origin}", open.server.url("")),
    ] {
        let mut user = User::new(
            "credentials::a_given_password_is_the_only_one_tried",
            &config,
        );
        write_script(
            &user.home().join("helper"),
            "echo username=ci; echo password=right-password",
        );
        user.run(&url);
    }
}

#[test]
fn a_password_does_not_follow_a_redirect_to_another_host() {
    let world = World::new();
    world.server.require_basic_auth("ci", "redirected-password");
    let target = world.server.url("");
    let front = StandIn::start(move |request| {
        Response::new(302).header("location", &format!("{target}{}", &request.target[1..]))
    });
    let url = format!("{}/{BARE_NAME}", front.url());
    assert_denied(
        world
            .cache
            .open_as(&url, basic("ci", "redirected-password"))
            .check_access(),
    );
    assert!(world.server.requests() > 0);
}

#[test]
fn a_name_in_the_url_picks_an_account_or_is_a_token() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        cache
            .open(&url.replace("://", "://a%40b@"))
            .check_access()
            .unwrap();
        assert_denied(cache.open(&url.replace("://", "://other@")).check_access());
        assert_denied(cache.open(&url).check_access());
        return;
    }
    let world = World::new();
    let mut user = User::new(
        "credentials::a_name_in_the_url_picks_an_account_or_is_a_token",
        "[credential]\nhelper = !~/helper",
    );
    for (helper, password) in [
        ("grep -q username=a@b && echo password=found", "found"),
        ("true", ""),
    ] {
        world.server.require_basic_auth("a@b", password);
        write_script(&user.home().join("helper"), helper);
        user.run(&world.url());
    }
}

#[test]
fn the_users_proxy_is_used() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        land(&cache.open(&url), "ambient");
        land(
            &cache.open_as(&url, basic("ci", "proxied-password")),
            "basic",
        );
        return;
    }
    let (world, closed) = (World::new(), ClosedPort::reserve());
    User::new("credentials::the_users_proxy_is_used", "")
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "http.proxy")
        .env("GIT_CONFIG_VALUE_0", world.server.url(""))
        .run(&format!("http://{}/{BARE_NAME}", closed.host()));
    assert_eq!(world.on_remote(&["rev-list", "--count", "main"]), "2");
}

/// The server here speaks TLS but not git, so "no such repository" proves the handshake.
#[test]
fn a_private_authority_must_be_trusted_or_waived() {
    let hint = |url: String, insecure| {
        let cache = Cache::new();
        let remote = Remote {
            url,
            auth: Auth::Ambient,
            insecure,
        };
        let mirror = Mirrors::new(cache.path().to_owned()).open(&remote).unwrap();
        match mirror.check_access() {
            Err(Error::Remote { hint, .. }) => hint,
            other => panic!("{other:?}"),
        }
    };
    if let Some(url) = User::url() {
        return assert_eq!(hint(url, false), Some(Hint::NotFound));
    }
    if !tools::require(&["docker-registry", "openssl"]) {
        return;
    }
    let server = Registry::distribution(Transport::Tls);
    let url = format!("https://{}/deploy.git", server.host());
    assert_eq!(hint(url.clone(), false), Some(Hint::Certificate));
    assert_eq!(hint(url.clone(), true), Some(Hint::NotFound));
    let config = format!("[http]\nsslCAInfo = {}", server.ca_file().display());
    User::new(
        "credentials::a_private_authority_must_be_trusted_or_waived",
        &config,
    )
    .run(&url);
}
