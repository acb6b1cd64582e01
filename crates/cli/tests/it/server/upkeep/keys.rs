use super::*;
use crate::support::{releases, tree};

const SERVE: &str = "serve --listen 127.0.0.1:0";

#[test]
fn a_secret_is_used_but_never_stored_in_the_clear_or_returned() {
    let operator = User::new();
    let server = Served::start(&operator, "");
    let check = format!(
        "- {{uses: fail, if: '${{{{ len(secret(\"login\").password) != {} }}}}', config: {{message: no}}}}",
        PASSWORD.len()
    );
    let (app, dev) = (
        releases("app", &["v1"]),
        stage("dev", "direct: true", &check),
    );
    (server
        .apply(&[&app, &dev, &planted_secret("login")])
        .exits(0))
    .hides(PASSWORD);
    for broken in [
        planted_secret("a").replace("stringData", "data"),
        planted_secret("a").replace("password: ", "password:"),
        planted_secret("a").replace("password: ", "password: ["),
    ] {
        server.apply(&[&broken]).exits(2).hides(PASSWORD);
    }
    server.stop();

    let server = Served::start(&operator, "");
    server.run("promote dev --freight v1").exits(0);
    server
        .run("get secret login -o yaml")
        .prints("password")
        .hides(PASSWORD);
    operator.ok("backup saved");
    operator.assert_nothing_holds(PASSWORD);
    let key = operator.read(".towpath/key");
    for text in [server.log(), operator.read("saved")] {
        assert!(!text.contains(PASSWORD) && !text.contains(key.trim()));
    }
    assert_eq!(operator.mode(".towpath/key"), 0o600);
    assert!(
        server
            .log()
            .contains("not against whoever can read that folder")
    );
}

#[test]
fn a_wrong_or_missing_key_loses_nothing() {
    let mut operator = User::new();
    operator.write("right", "ab".repeat(32) + "\n");
    operator.write("wrong", "cd".repeat(32));
    operator.write("short", "abcd");
    let server = Served::start(&operator, "--key-file right");
    server.apply(&[&plain_stage("dev")]).exits(0);
    server.stop();

    operator.run(SERVE).exits(1).says("key does not exist");
    for (file, code, complaint) in [
        ("wrong", 1, "wrong holds the key"),
        ("short", 2, "openssl rand -hex 32"),
        ("absent", 2, "cannot use the key in absent"),
    ] {
        operator
            .run(&format!("{SERVE} --key-file {file}"))
            .exits(code)
            .says(complaint);
    }
    assert!(!tree(&operator.path(".towpath")).contains_key("key"));
    operator.set_env("TOWPATH_KEY", "q6ur".repeat(10) + "q6s=");
    assert_eq!(Served::start(&operator, "").stage_names(), ["default/dev"]);
}

#[test]
fn a_document_moved_to_stand_for_another_does_not_open() {
    let operator = User::new();
    let server = Served::start(&operator, "");
    let [bank, shop] = ["bank", "shop"].map(|it| within(it, &plain_stage("dev")));
    server.apply(&[&bank, &shop]).exits(0);
    server.stop();
    let database = rusqlite::Connection::open(operator.path(".towpath/state.db")).unwrap();
    let point_at_the_first = "UPDATE objects SET spec = json_set(spec, '$.entries[1].record', \
                              spec ->> '$.entries[0].record') WHERE kind = 'AppliedIndex'";
    database.execute(point_at_the_first, []).unwrap();

    let server = Served::start(&operator, "");
    assert_eq!(server.stage_names(), ["bank/dev"]);
    server
        .run("status")
        .says("the applied Stage shop/dev: it cannot be read");
    server.apply(&[&shop]).exits(0).prints("changed");
    assert_eq!(server.stage_names(), ["bank/dev", "shop/dev"]);
}
