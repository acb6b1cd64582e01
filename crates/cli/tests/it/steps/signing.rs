//! Signatures made by the real gpg and checked by the real git.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{SigningKey, StandIn, tools};

use super::http::http;
use super::tags::{PUSH_TAG, TAG};
use crate::support::*;

#[track_caller]
fn key(passphrase: &str) -> Option<SigningKey> {
    tools::require(&["gpg", "gpg-agent"])
        .then(|| SigningKey::generate("Bot <bot@example.com>", passphrase))
}

fn by_bot(steps: &str, more: &str) -> String {
    steps.replace(
        "checkout:",
        &format!("author: {{name: Bot, email: bot@example.com, {more}}}, checkout:"),
    )
}

fn signed_with(steps: &str, key: &str) -> String {
    by_bot(steps, &format!("signingKey: {}", json!(key)))
}

fn cluster_config() -> String {
    let client = "{gitClient: {name: Bot, email: bot@example.com, signingKeySecret: {name: gpg}}}";
    resource("ClusterConfig", "cluster", client)
}

#[test]
fn an_authors_key_signs_commits_and_tags_and_is_left_nowhere() {
    let Some(key) = key("") else { return };
    let repo = deploy_repo();
    let mut user = dev_with(&signed_with(
        &(set_tag(&repo.url()) + TAG + PUSH_TAG),
        &key.private,
    ));
    fs::create_dir(user.path("tmp")).unwrap();
    user.set_env("TMPDIR", user.path("tmp"));
    let line = key.private.lines().nth(2).unwrap();
    user.ok("plan dev -o json").hides(line);
    user.ok("promote dev -o json").hides(line);
    assert!(key.has_signed(&repo, "commit", "main") && key.has_signed(&repo, "tag", "live"));
    assert!(!key.has_signed(&repo, "commit", "main~"));
    user.assert_nothing_holds(line);
    assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0);
    assert!(!user.path(".gnupg").exists());
}

#[test]
fn the_cluster_configs_key_signs_unless_a_step_names_its_own_author() {
    let Some(key) = key("") else { return };
    let repo = deploy_repo();
    let stored = secret("gpg", "generic", &json!({"signingKey": key.private}))
        .replace("name: gpg", "name: gpg, namespace: kargo-system-resources");
    let steps = set_tag(&repo.url());
    let user = User::new();
    let declare = |steps: &str| {
        let dev = stage("dev", "direct: true", steps);
        user.declare(&[
            &releases("app", &["v1", "v2"]),
            &dev,
            &cluster_config(),
            &stored,
        ]);
    };
    declare(&steps);
    user.ok("validate --strict");
    user.ok("promote dev --freight v1");
    assert!(key.has_signed(&repo, "commit", "main"));

    declare(&by_bot(&steps, ""));
    user.ok("promote dev");
    assert!(!key.has_signed(&repo, "commit", "main"));
}

#[test]
fn a_key_that_cannot_sign_never_gives_an_unsigned_commit() {
    let Some(locked) = key("a passphrase") else {
        return;
    };
    let repo = deploy_repo();
    let steps = set_tag(&repo.url());
    for (key, complaint) in [
        ("not-a-key", "it is not an OpenPGP private key"),
        (&locked.public, "it must be a private key"),
        (&locked.private, "has no passphrase"),
    ] {
        dev_with(&signed_with(&steps, key))
            .run("promote dev")
            .exits(1)
            .says(complaint);
    }
    let user = User::with(&[
        &releases("app", &["v1"]),
        &stage("dev", "direct: true", &steps),
        &cluster_config(),
    ]);
    user.run("promote dev").exits(1).says("no Secret `gpg`");
    user.run("doctor").exits(1).prints("no Secret `gpg`");
    assert_eq!(log(&repo, "main"), ["start"]);
}

#[test]
fn a_missing_gpg_is_found_before_the_first_write() {
    let (server, repo) = (StandIn::sequence([Response::new(200)]), deploy_repo());
    let steps =
        http(&server.url(), "method: POST") + &signed_with(&set_tag(&repo.url()), "some-key");
    let mut user = dev_with(&steps);
    fs::create_dir(user.path("bin")).unwrap();
    symlink(tools::find("git").unwrap(), user.path("bin/git")).unwrap();
    user.set_env("PATH", user.path("bin"));
    user.run("promote dev")
        .exits(1)
        .says("git-commit needs the program `gpg`");
    user.run("doctor").exits(1).prints("signing needs it");
    assert!(server.take_requests().is_empty());
}
