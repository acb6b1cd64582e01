//! `edit` and `set-image`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::*;

const BUNDLE: &str = "kind: A\nmetadata: {name: one}\ntag: 1.10 # note\n---\nkind: B\nmetadata: {name: two}\ntag: v1\n---\nkind: C\n";
const WORKLOAD: &str = "apiVersion: apps/v1\nkind: Deployment\nspec:\n  template:\n    spec:\n      containers:\n        - image: localhost:5000/app:v1 # note\n";

#[test]
fn get_prints_values_as_they_are() {
    let user = User::new();
    user.write("a.yaml", BUNDLE);
    assert_eq!(user.ok("edit get a.yaml tag").stdout, "1.10\nv1\n");
    assert_eq!(
        user.ok("edit get a.yaml metadata").stdout,
        "name: one\n---\nname: two\n"
    );
    assert_eq!(
        user.json("edit get a.yaml .metadata --doc 1"),
        json!({"name": "two"})
    );
    assert_eq!(
        user.ok("edit get a.yaml tag --select kind=B,name=two")
            .stdout,
        "v1\n"
    );
    user.run("edit get a.yaml tagg")
        .exits(1)
        .says("a.yaml:1:1")
        .says("`tag`");
    assert_eq!(user.ok("edit get a.yaml tagg --optional").stdout, "");
    user.run("edit get a.yaml tag --doc 3")
        .exits(1)
        .says("the last is 2");
    assert_eq!(
        user.pipe("url: https://a:b@c", &["edit", "get", "-", "url"])
            .exits(0)
            .stdout,
        "https://a:b@c\n"
    );
}

#[test]
fn text_from_the_command_line_is_typed_by_its_destination() {
    let set = |text: &str, arguments: &[&str]| {
        User::new()
            .pipe(text, &[&["edit", "set", "-", "a"], arguments].concat())
            .exits(0)
            .stdout
    };
    assert_eq!(set("a: 1", &["42"]), "a: 42");
    assert_eq!(set("a: 1", &["-4"]), "a: -4");
    assert_eq!(set("a: 1", &["1.10"]), "a: \"1.10\"");
    assert_eq!(set("a: 1", &["42", "--string"]), "a: \"42\"");
    assert_eq!(set("a: 1", &["\"42\""]), "a: \"42\"");
    assert_eq!(set("a: text", &["42"]), "a: \"42\"");
    assert_eq!(set("b: 1\n", &["true", "--create"]), "b: 1\na: true\n");
    assert_eq!(
        set("b: 1\n", &["{\"c\": [1]}", "--create"]),
        "b: 1\na:\n  c:\n  - 1\n"
    );
    assert_eq!(
        set("{\"a\": \"x\", \"b\": 1}", &["${{ y }}"]),
        "{\"a\": \"${{ y }}\", \"b\": 1}"
    );
    assert_eq!(
        set("a=1\n", &["two words", "--format", "env"]).replace('\'', "\""),
        "a=\"two words\"\n"
    );
}

#[test]
fn diff_and_check_write_nothing() {
    let user = User::new();
    user.write("a.yaml", BUNDLE);
    user.ok("edit set a.yaml tag v2 --doc 1 --diff")
        .prints("--- a/a.yaml\n")
        .prints("-tag: v1\n+tag: v2\n");
    user.run("edit delete a.yaml tag --check")
        .exits(1)
        .says("a.yaml would change");
    user.ok("edit set a.yaml tag v1 --doc 1 --check");
    assert_eq!(user.read("a.yaml"), BUNDLE);
    assert_eq!(
        user.json("edit delete a.yaml tag --select kind=B"),
        json!([{"file": "a.yaml", "changed": true}])
    );
    assert_eq!(user.read("a.yaml"), BUNDLE.replace("tag: v1\n", ""));
}

#[test]
fn a_write_replaces_the_file_whole_and_keeps_its_mode_and_links() {
    let user = User::new();
    user.write("real/a.yaml", "a: 1\n");
    fs::set_permissions(user.path("real/a.yaml"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/a.yaml", user.path("link.yaml")).unwrap();
    let opened_before = fs::File::open(user.path("real/a.yaml")).unwrap();
    user.ok("edit set link.yaml a 2");
    assert_eq!(
        [
            std::io::read_to_string(opened_before).unwrap(),
            user.read("real/a.yaml")
        ],
        ["a: 1\n", "a: 2\n"]
    );
    assert_eq!(user.mode("real/a.yaml"), 0o750);
    assert!(user.path("link.yaml").is_symlink());
    assert_eq!(tree(&user.path("real")).len(), 1);
}

#[test]
fn set_image_takes_each_form_of_reference() {
    let digest = format!("sha256:{}", "9f".repeat(32));
    for (argument, expected) in [
        (
            "localhost:5000/app:v2".to_owned(),
            "localhost:5000/app:v2".to_owned(),
        ),
        (
            "localhost:5000/app=:v2".to_owned(),
            "localhost:5000/app:v2".to_owned(),
        ),
        (
            "localhost:5000/app=other:443/app".to_owned(),
            "other:443/app:v1".to_owned(),
        ),
        (
            format!("localhost:5000/app=*:v2@{digest}"),
            format!("localhost:5000/app:v2@{digest}"),
        ),
    ] {
        let ran = User::new()
            .pipe(WORKLOAD, &["set-image", &argument])
            .exits(0);
        assert_eq!(
            ran.stdout,
            WORKLOAD.replace("localhost:5000/app:v1", &expected)
        );
    }
    User::new()
        .pipe(WORKLOAD, &["set-image", "localhost:5000/app"])
        .exits(2);
    User::new()
        .pipe(WORKLOAD, &["set-image", "app:v2"])
        .exits(1)
        .says("nothing uses the image app");
}

#[test]
fn set_image_changes_all_files_of_a_folder_or_none() {
    let user = with_files(&[
        ("a.yaml", WORKLOAD),
        ("b.yml", "kind: Service\n"),
        ("chart/templates/c.yaml", "a: 1\n{{- end }}\n"),
    ]);
    user.run("set-image localhost:5000/app:v2 work")
        .exits(1)
        .says("work/chart/templates/c.yaml:2:");
    assert_eq!(user.read("work/a.yaml"), WORKLOAD);
    user.ok("set-image localhost:5000/app:v2 work --exclude chart");
    assert_eq!(
        user.read("work/a.yaml"),
        WORKLOAD.replace("app:v1", "app:v2")
    );
}

#[test]
fn a_selector_sees_through_spelling_and_errors_count_lines_from_the_top() {
    let user = User::new();
    user.write(
        "a.yaml",
        "kind: A\r\nn: 1\r\n---\r\nkind: \"\\x42\"\r\nn: 2\r\n---\r\nkind: 'it''s'\r\nn: 3\r\n",
    );
    assert_eq!(user.ok("edit get a.yaml n --select kind=B").stdout, "2\n");
    assert_eq!(
        user.ok("edit get a.yaml n --select kind=it's").stdout,
        "3\n"
    );
    user.run("edit set a.yaml m 1 --doc 2")
        .exits(1)
        .says("a.yaml:7:1");
}

#[test]
fn a_tag_given_as_a_new_name_is_refused() {
    User::new()
        .pipe(WORKLOAD, &["set-image", "app=1.10"])
        .exits(2)
        .says("for a tag, write app:1.10");
}
