//! Docker's and Helm's logins, in a scratch home.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use tempfile::TempDir;
use towpath_net::{Env, Login, Logins, Secret};

const DOCKER: &str = ".docker/config.json";

struct Home(TempDir);

impl Home {
    fn with(path: &str, config: &Value) -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write(path, config);
        let helper = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/credential-helper");
        symlink(helper, home.0.path().join("docker-credential-test")).unwrap();
        home
    }

    fn write(&self, path: &str, config: &Value) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, config.to_string()).unwrap();
    }

    fn logins(&self) -> Logins {
        Logins::with_env(Env::from([
            ("HOME", self.0.path()),
            ("PATH", self.0.path()),
        ]))
    }

    fn login(&self, registry: &str) -> Option<Login> {
        self.logins().for_images(registry).unwrap()
    }

    fn error(&self, registry: &str) -> String {
        self.logins().for_images(registry).unwrap_err().to_string()
    }
}

fn basic(username: &str, password: &str) -> Option<Login> {
    Some(Login::Basic {
        username: username.to_owned(),
        password: Secret::new(password),
    })
}

fn only(registry: &str, username: &str) -> Value {
    json!({"auths": {registry: {"username": username, "password": "pw"}}})
}

#[test]
fn auths_are_found_under_old_and_new_keys() {
    let auths = json!({
        "https://index.docker.io/v1/": {"auth": "aHViOmE6Yg=="},
        "https://Old.test/v2/": {"username": "old", "password": "pw"},
        "a.test:5000": {"auth": "MDAwOg==", "identitytoken": "refresh-me"},
        "empty.test": {},
    });
    let home = Home::with(DOCKER, &json!({"auths": auths}));
    assert_eq!(home.login("docker.io"), basic("hub", "a:b"));
    assert_eq!(home.login("old.test"), basic("old", "pw"));
    let refresh = Login::IdentityToken(Secret::new("refresh-me"));
    assert_eq!(home.login("a.test:5000"), Some(refresh));
    for other in ["a.test", "empty.test", "old.test.example"] {
        assert_eq!(home.login(other), None);
    }
}

#[test]
fn a_registry_s_own_helper_comes_before_the_store() {
    let config = json!({"credHelpers": {"cloud.test": "test"}, "credsStore": "absent"});
    let home = Home::with(DOCKER, &config);
    assert_eq!(home.login("cloud.test"), basic("AWS", "for cloud.test"));
    assert_eq!(
        home.error("other.test"),
        "the credential helper `docker-credential-absent` failed for other.test: \
         the program `docker-credential-absent` is not on PATH"
    );
}

#[test]
fn the_store_may_know_a_token_or_nothing_or_fail() {
    let mut config = only("filed.test", "ann");
    config["credsStore"] = json!("test");
    let home = Home::with(DOCKER, &config);
    let hub = basic("AWS", "for https://index.docker.io/v1/");
    assert_eq!(home.login("docker.io"), hub);
    let refresh = Login::IdentityToken(Secret::new("refresh-me"));
    assert_eq!(home.login("token.test"), Some(refresh));
    assert_eq!(home.login("filed.test"), basic("ann", "pw"));
    assert_eq!(home.login("unknown.test"), None);
    assert!(home.error("expired.test").ends_with("session has expired"));
}

#[test]
fn variables_move_the_files_and_charts_try_helm_s_first() {
    let home = Home::with(DOCKER, &only("a.test", "home"));
    home.write("moved/config.json", &only("a.test", "docker"));
    home.write("xdg/helm/registry/config.json", &only("b.test", "helm"));
    let path = |relative| home.0.path().join(relative);
    let logins = Logins::with_env(Env::from([
        ("HOME", path("")),
        ("DOCKER_CONFIG", path("moved")),
        ("XDG_CONFIG_HOME", path("xdg")),
    ]));
    assert_eq!(logins.for_charts("a.test").unwrap(), basic("docker", "pw"));
    assert_eq!(logins.for_charts("b.test").unwrap(), basic("helm", "pw"));
    assert_eq!(logins.for_images("b.test").unwrap(), None);
}

#[test]
fn a_broken_config_is_named_but_not_quoted() {
    let home = Home::with(DOCKER, &json!({"auths": {"a.test": "misplaced-password"}}));
    let error = home.error("a.test");
    assert!(error.contains("config.json: it is not a Docker config at line 1"));
    assert!(!error.contains("misplaced"), "{error}");

    home.write(DOCKER, &json!({"auths": {"a.test": {"auth": "ann:pw"}}}));
    assert!(home.error("a.test").contains("not USER:PASSWORD in base64"));
}
