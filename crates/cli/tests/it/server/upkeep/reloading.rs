use std::fs;
use std::os::unix::fs::symlink;

use towpath_testkit::client::Method;

use super::*;
use crate::support::releases;

#[test]
fn edited_added_and_removed_files_are_taken_up() {
    let operator = User::new();
    operator.write("config/app.yaml", releases("app", &["v1"]));
    operator.write("config/a.yaml", plain_stage("dev"));
    let server = Served::start(&operator, "-f config");
    assert_eq!(server.stage_names(), ["default/dev"]);

    operator.write("config/a.yaml", plain_stage("uat"));
    server.await_stages(&["default/uat"]);
    operator.write("config/more/b.yml", plain_stage("prod"));
    server.await_stages(&["default/prod", "default/uat"]);
    fs::remove_file(operator.path("config/a.yaml")).unwrap();
    server.await_stages(&["default/prod"]);
    server.run("promote prod --freight v1").exits(0);
}

#[test]
fn a_mounted_config_map_is_followed_when_its_link_is_swapped() {
    let operator = User::new();
    operator.write("config/..one/a.yaml", plain_stage("one"));
    operator.write("config/..two/a.yaml", plain_stage("two"));
    symlink("..one", operator.path("config/..data")).unwrap();
    symlink("..data/a.yaml", operator.path("config/a.yaml")).unwrap();
    let server = Served::start(&operator, "-f config");
    assert_eq!(server.stage_names(), ["default/one"]);

    symlink("..two", operator.path("config/..next")).unwrap();
    fs::rename(
        operator.path("config/..next"),
        operator.path("config/..data"),
    )
    .unwrap();
    server.await_stages(&["default/two"]);
}

#[test]
fn a_broken_edit_keeps_the_last_good_set_and_is_shown_without_its_secrets() {
    let operator = User::with(&[&releases("app", &["v1"]), &plain_stage("dev")]);
    let server = Served::start(&operator, "");
    let slip = planted_secret("slip").replace("password: ", "password:");
    let bad = planted_secret("bad").replace("stringData", "data");
    operator.declare(&[&slip, &bad, &plain_stage("Other")]);
    server.await_fault("not a valid name");
    let has_none = || {
        let metrics = server.request(Method::GET, "/metrics").send().unwrap();
        (metrics.text().unwrap()).contains("towpath_manifest_faults{source=\"files\"} 0")
    };
    assert!(!has_none());

    let status = server.run("status").exits(0).prints("dev");
    (status.says("towpath.yaml:4:").says("is not base64")).hides(PASSWORD);
    let viewer = server.token_with(&["viewer:default"]);
    let status = server
        .run_as(&viewer, "status")
        .says("an operator can see why");
    status.hides("towpath.yaml").hides("Other");
    assert!(server.log().contains("not a valid name") && !server.log().contains(PASSWORD));
    server.run("promote dev --freight v1").exits(0);
    (server.apply(&[&plain_stage("new")]).exits(1)).says("own manifests are not valid");

    operator.declare(&[&plain_stage("mended")]);
    server.await_stages(&["default/mended"]);
    server.eventually("no fault", || server.faults().is_empty());
    assert!(has_none());
}

#[test]
fn a_file_that_is_emptied_or_missing_changes_nothing() {
    let operator = User::with(&[&plain_stage("dev")]);
    let server = Served::start(&operator, "");
    operator.write("towpath.yaml", "");
    server.await_fault("has been emptied");
    fs::remove_file(operator.path("towpath.yaml")).unwrap();
    server.await_fault("cannot read towpath.yaml");
    assert_eq!(server.stage_names(), ["default/dev"]);
    operator.write("towpath.yaml", "# nothing\n");
    server.await_stages(&[]);
}

#[test]
fn it_does_not_start_on_broken_files() {
    let operator = User::with(&[&plain_stage("Other")]);
    let serve = |more: &str| operator.run(&format!("serve --listen 127.0.0.1:0 {more}"));
    serve("").exits(2).says("towpath.yaml:3:");
    serve("-f missing.yaml")
        .exits(2)
        .says("cannot read missing.yaml");
    operator.declare(&[&within("shop", &plain_stage("dev"))]);
    serve("--project shpo").exits(2).says("choose from shop");
}

#[test]
fn the_process_that_was_started_gives_freed_memory_back_at_once() {
    let operator = User::with(&[&releases("app", &["v1"])]);
    let server = Served::start(&operator, "");
    assert_eq!(server.variable("MIMALLOC_PURGE_DELAY").unwrap(), "0");
}
