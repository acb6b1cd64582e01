//! GitHub Apps, against a stand-in that has `openssl` verify each JWT.

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;
use towpath_net::{Auth, GitHubApp, Secret, redact};
use towpath_testkit::stand_in::{Request, Response};
use towpath_testkit::{StandIn, tools};

use crate::sleepless;

fn openssl(directory: &Path, arguments: &str) -> Command {
    let mut openssl = tools::command("openssl");
    openssl.current_dir(directory).args(arguments.split(' '));
    openssl
}

/// A directory with `private.pem` in PKCS#8 and `public.pem`.
fn key_pair() -> TempDir {
    let keys = TempDir::new().unwrap();
    for arguments in [
        "genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:2048 -out private.pem",
        "pkey -in private.pem -pubout -out public.pem",
    ] {
        tools::run(&mut openssl(keys.path(), arguments));
    }
    keys
}

fn private_key(keys: &TempDir) -> String {
    fs::read_to_string(keys.path().join("private.pem")).unwrap()
}

fn app(private_key: &str) -> GitHubApp {
    GitHubApp {
        client_id: "Iv1.abc".to_owned(),
        installation_id: "42".to_owned(),
        private_key: Secret::new(private_key),
    }
}

fn is_signed(request: &Request, keys: &Path) -> bool {
    let jwt = request.header("authorization").unwrap();
    let (signed, signature) = jwt["Bearer ".len()..].rsplit_once('.').unwrap();
    let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
    let (header, claims) = signed.split_once('.').unwrap();
    let [header, claims]: [Value; 2] =
        [header, claims].map(|part| serde_json::from_slice(&decode(part)).unwrap());
    let now = Timestamp::now().as_second();
    assert_eq!(header["alg"], "RS256");
    assert_eq!(claims["iss"], "Iv1.abc");
    assert!(claims["iat"].as_i64().unwrap() <= now);
    assert!((now..=now + 600).contains(&claims["exp"].as_i64().unwrap()));

    fs::write(keys.join("signed"), signed).unwrap();
    fs::write(keys.join("signature"), decode(signature)).unwrap();
    let verify = "dgst -sha256 -verify public.pem -signature signature signed";
    openssl(keys, verify).output().unwrap().status.success()
}

/// Issues tokens that name their repositories.
fn github(keys: &TempDir, lifetime_minutes: i64) -> StandIn {
    let keys = keys.path().to_owned();
    StandIn::start(move |request| match request.path() {
        "/api/v3/app/installations/42/access_tokens" if is_signed(request, &keys) => {
            let scope: Value = serde_json::from_slice(&request.body).unwrap();
            Response::new(201).json(&json!({
                "token": format!("ghs_{}", scope["repositories"]),
                "expires_at": Timestamp::now() + SignedDuration::from_mins(lifetime_minutes),
            }))
        }
        path if path.starts_with("/api/v3/repos/acme/") => Response::new(200),
        _ => Response::new(401).json(&json!({"message": "could not be decoded"})),
    })
}

fn token(app: &GitHubApp, server: &StandIn, repo: &str) -> String {
    let url = format!("{}/acme/{repo}", server.url());
    match app.auth(&sleepless().0, &url).unwrap() {
        Auth::Basic { password, .. } => password.expose().to_owned(),
        other => panic!("{other:?}"),
    }
}

fn minted(server: &StandIn) -> usize {
    let requests = server.take_requests();
    requests.iter().filter(|it| it.method == "POST").count()
}

#[test]
fn every_form_of_key_gets_a_token_for_that_repository_alone() {
    if !tools::require(&["openssl"]) {
        return;
    }
    let keys = key_pair();
    let server = github(&keys, 60);
    let pkcs8 = private_key(&keys);
    let pkcs1 = tools::run(&mut openssl(
        keys.path(),
        "pkey -in private.pem -traditional",
    ));
    assert!(pkcs8.contains("BEGIN PRIVATE") && pkcs1.contains("BEGIN RSA PRIVATE"));
    for key in [&pkcs8, &pkcs1, &BASE64_STANDARD.encode(&pkcs1)] {
        let token = token(&app(key), &server, "deploy.git");
        assert_eq!(token, r#"ghs_["deploy"]"#);
        assert_eq!(redact(&token), "***");
    }
    assert_eq!(minted(&server), 3);
}

#[test]
fn a_token_is_kept_for_its_credential_and_repository_until_near_expiry() {
    if !tools::require(&["openssl"]) {
        return;
    }
    let keys = key_pair();
    let (owner, server) = (app(&private_key(&keys)), github(&keys, 60));
    for repo in ["one", "two", "one.git"] {
        token(&owner, &server, repo);
    }
    assert_eq!(minted(&server), 2);

    let url = format!("{}/acme/one", server.url());
    let wrong_key = app(&private_key(&key_pair()));
    let error = wrong_key.auth(&sleepless().0, &url).unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot get a token for the GitHub App Iv1.abc: 401 Unauthorized: could not be decoded; \
         check the client id, the private key and this machine's clock"
    );
    assert!(!error.is_transient());

    let expiring = github(&keys, 5);
    for _ in 0..2 {
        token(&owner, &expiring, "one");
    }
    assert_eq!(minted(&expiring), 2);
}

#[test]
fn a_token_that_does_not_work_yet_is_waited_for() {
    if !tools::require(&["openssl"]) {
        return;
    }
    let token = json!({"token": "ghs_slow", "expires_at": "2000-01-01T00:00:00Z"});
    let replies = [201, 404, 401, 200].map(|status| Response::new(status).json(&token));
    let server = StandIn::sequence(replies);
    let (http, pauses) = sleepless();
    let url = format!("{}/acme/deploy", server.url());
    app(&private_key(&key_pair())).auth(&http, &url).unwrap();
    assert_eq!(pauses(), [1000, 3000]);
}

#[test]
fn a_malformed_credential_is_refused_before_any_request() {
    let server = StandIn::sequence([Response::new(500)]);
    let refusal = |app: GitHubApp, path: &str| {
        let auth = app.auth(&sleepless().0, &format!("{}{path}", server.url()));
        auth.unwrap_err().to_string()
    };
    let by_name = GitHubApp {
        installation_id: "acme".to_owned(),
        ..app("")
    };
    assert!(refusal(app("no PEM here"), "/a/b").contains("not an unencrypted RSA key"));
    assert!(refusal(by_name, "/a/b").contains("installation id is not a number"));
    assert!(refusal(app(""), "/a").contains("OWNER/REPO"));
    assert!(server.take_requests().is_empty());
}
