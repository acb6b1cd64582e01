use std::fs;

use towpath_store::{SqliteStore, Store};
use towpath_testkit::client::Method;

use super::*;
use crate::server::support::values;
use crate::support::{deploy_repo, dev_with, killed_in, releases, set_tag, tree};

#[test]
fn a_backup_of_a_running_server_brings_all_back_on_another_machine() {
    let (operator, deploy) = (User::new(), deploy_repo());
    let server = Served::start(&operator, "");
    let (app, dev) = (
        releases("app", &["v1", "v2"]),
        stage("dev", "direct: true", &set_tag(&deploy.url())),
    );
    server
        .apply(&[&app, &dev, &planted_secret("login")])
        .exits(0);
    for version in ["v1", "v2"] {
        server
            .run(&format!("promote dev --freight {version}"))
            .exits(0);
    }
    operator.write(".towpath/terraform/dev-1.tfstate", PASSWORD);
    let (saved, viewer) = (
        operator.path("saved"),
        server.token_with(&["viewer:default"]),
    );
    let backup = format!("backup {}", saved.display());
    let admin = server.token_with(&["admin:default"]);
    server.run_as(&admin, &backup).exits(1);
    assert!(!saved.exists());
    server
        .run(&backup)
        .exits(0)
        .prints("and 1 Terraform file")
        .prints("takes the key");
    assert!(!operator.read("saved").contains(PASSWORD));
    let history = server.run("history dev -o json").json();
    server.stop();

    let heir = User::new();
    let server = Served::start(&heir, "");
    let restore = format!("restore {}", saved.display());
    server.run(&restore).exits(1).says("key does not exist");
    heir.write(".towpath/key", operator.read(".towpath/key"));
    server.run(&restore).exits(0).hides("paused");
    assert_eq!(
        server.run_as(&viewer, "history dev -o json").json(),
        history
    );
    assert_eq!(heir.read(".towpath/terraform/dev-1.tfstate"), PASSWORD);
    let audit = server.run("audit --project default").exits(0);
    audit.prints("Secret default/login").hides(PASSWORD);
    server.run("rollback dev").exits(0);
    assert!(values(&deploy).starts_with("dev: v1"));
    server.run(&restore).exits(1).says("--force");
    server
        .run_as(&admin, &format!("{restore} --force"))
        .exits(1);
}

#[test]
fn a_running_server_takes_up_an_older_state_and_pauses_what_has_moved_on() {
    let (operator, deploy) = (User::new(), deploy_repo());
    let server = Served::start(&operator, "");
    let deploying = |name| stage(name, "direct: true", &set_tag(&deploy.url()));
    let app = releases("app", &["v1", "v2", "v3"]);
    server
        .apply(&[&app, &deploying("dev"), &deploying("prod")])
        .exits(0);
    server.run("promote dev --freight v1").exits(0);
    server.run("promote prod --freight v1").exits(0);
    let leaked = server.token_with(&["viewer:default"]);
    operator.write(".towpath/terraform/dev-1.tfstate", "older");
    operator.ok("backup saved");

    server.run("promote dev --freight v2").exits(0);
    server.apply(&[&plain_stage("later")]).exits(0);
    operator.write(".towpath/terraform/dev-1.tfstate", "newer");
    let database = rusqlite::Connection::open(operator.path(".towpath/state.db")).unwrap();
    let revoke = "DELETE FROM objects WHERE kind = 'Token' AND spec LIKE '%viewer%'";
    assert_eq!(database.execute(revoke, []), Ok(1));

    let restored = operator
        .ok("restore saved --force")
        .prints("default/dev is paused");
    restored.hides("prod").says("dev-1.tfstate differs");
    server.await_stages(&["default/dev", "default/prod"]);
    server.run_as(&leaked, "status").exits(1);
    let audit = server.run("audit --project default").exits(0);
    audit.prints("Stage default/later");
    server.run("audit").prints("towpath restore");
    assert_eq!(operator.read(".towpath/terraform/dev-1.tfstate"), "newer");
    server.run("promote prod --freight v2").exits(0);
    server
        .run("promote dev --freight v3")
        .exits(3)
        .says("promoted since");
    server.run("resume dev").exits(0);
    let refused = server.run("promote dev --freight v3 -o json").exits(1);
    refused.prints("another installation");
    server.run("adopt dev --freight v2").exits(0);
    server.run("promote dev --freight v3").exits(0);
    assert_eq!(values(&deploy), "dev: v3\nstaging: v0\nprod: v2");
}

#[test]
fn a_backup_that_is_not_whole_is_refused_untouched() {
    let user = dev_with(NO_OP);
    user.run("backup saved").exits(2).says("there is no state");
    user.ok("promote dev --freight v1");
    user.run("backup towpath.yaml")
        .exits(1)
        .says("is not a backup");
    (user.run("backup nowhere/saved").exits(1)).says("its folder does not exist");
    user.ok("backup saved").hides("key");
    let saved = user.read("saved");
    user.ok("promote dev --freight v2");
    let server = Served::start(&user, "");

    let without_end = &saved[..=saved.trim_end().rfind('\n').unwrap()];
    let lines = Vec::from_iter(saved.split_inclusive('\n'));
    for (text, complaint) in [
        (String::new(), "not a Towpath backup"),
        (
            saved.replacen("\"version\":1", "\"version\":3", 1),
            "upgrade Towpath",
        ),
        (saved[..saved.len() / 2].to_owned(), "truncated"),
        (without_end.to_owned(), "truncated"),
        (saved.replace("Succeeded", "Aborted"), "checksum"),
        (saved.replacen(lines[1], "", 1), "checksum"),
        (
            saved.replacen(lines[1], &("[".repeat(100_000) + "\n"), 1),
            "line 2",
        ),
        (saved.repeat(2), "follows its end"),
    ] {
        user.write("bad", &text);
        user.run("restore bad --force").exits(1).says(complaint);
        let request = server.request(Method::PUT, "/api/v1/restore?force=true");
        let reply = request.body(text).send().unwrap();
        assert_eq!(reply.status(), 409);
        assert!(reply.text().unwrap().contains(complaint));
    }
    assert_eq!(user.running(), ["app:v2"]);
    user.ok("restore saved --force");
    assert_eq!(user.running(), ["app:v1"]);
}

#[test]
fn a_backup_may_be_larger_than_any_other_request() {
    let operator = User::new();
    let server = Served::start(&operator, "");
    let (path, state) = (
        operator.path(".towpath/terraform/big.tfstate"),
        "x".repeat(9 << 20),
    );
    operator.write(".towpath/terraform/big.tfstate", &state);
    let saved = operator.path("saved");
    server.run(&format!("backup {}", saved.display())).exits(0);
    fs::remove_file(&path).unwrap();
    server.run(&format!("restore {}", saved.display())).exits(0);
    assert!(fs::read_to_string(path).unwrap() == state);
}

#[test]
fn a_restore_neither_forgets_nor_repeats_an_unfinished_promotion() {
    let deploy = deploy_repo();
    let user = dev_with(&set_tag(&deploy.url()));
    killed_in("pre-receive", &deploy, &user, "promote dev --freight v1");
    user.ok("backup saved");
    (user.run("restore saved --force").exits(1)).says("lose track of the promotion dev.");

    (user.ok("restore saved --state new")).prints("default/dev is paused");
    user.run("run --state new").exits(3);
    assert!(values(&deploy).starts_with("dev: v0"));
}

#[test]
fn a_restore_waits_for_whoever_holds_a_stage() {
    let user = dev_with(NO_OP);
    user.ok("promote dev --freight v1");
    user.ok("backup saved");
    user.ok("promote dev --freight v2");
    let store = SqliteStore::open(&user.path(".towpath")).unwrap();
    let claim = store.try_claim("default", "dev").unwrap();
    let impatient = user.run("restore saved --force").exits(1);
    impatient.says("has not ended in time");
    let restoring = user.start("restore saved --force");
    assert_eq!(user.running(), ["app:v2"]);
    drop(claim);
    finish(restoring).exits(0);
    assert_eq!(user.running(), ["app:v1"]);
}

#[test]
fn without_its_key_a_backup_still_gives_its_history() {
    let operator = User::new();
    let server = Served::start(&operator, "");
    let (app, dev) = (releases("app", &["v1"]), plain_stage("dev"));
    server.apply(&[&app, &dev]).exits(0);
    server.run("promote dev --freight v1").exits(0);
    server.stop();
    fs::remove_file(operator.path(".towpath/key")).unwrap();

    operator.ok("backup saved");
    operator
        .run("restore saved --state new")
        .exits(1)
        .says("is needed to decrypt");
    assert!(!tree(&operator.path("new")).contains_key("key"));
    (operator.ok("restore saved --state new --skip-encrypted --pause"))
        .prints("default/dev is paused");
    let server = Served::start(&operator, "--state new");
    server.apply(&[&app, &dev]).exits(0).prints("created");
    server.run("history dev").prints("Succeeded");
}

#[test]
fn a_newer_backup_casts_no_doubt_and_leaves_a_pause_as_it_is() {
    let user = dev_with(NO_OP);
    for version in ["v1", "v2"] {
        user.ok(&format!("promote dev --freight {version}"));
        user.ok(&format!("backup {version}"));
    }
    user.ok("restore v1 --force").prints("promoted since");
    user.ok("restore v2 --force").hides("promoted since");
    user.run("promote dev --freight v1").exits(3);
}
