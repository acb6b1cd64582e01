//! Holds the crates to the table of them in the docs.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::tools;

const TABLE_HEAD: &str = "\n| crate |";

/// Words in the names of crates for Kubernetes, SQL and HTTP.
const OUTSIDE: [&str; 11] = [
    "kube",
    "k8s",
    "rusqlite",
    "libsqlite3",
    "sqlx",
    "http",
    "hyper",
    "reqwest",
    "ureq",
    "axum",
    "tokio",
];

/// By each crate's folder. The top row is 0.
fn rows() -> BTreeMap<String, usize> {
    let files = fs::read_dir(tools::workspace().join("docs")).unwrap();
    let page = (files.filter_map(|it| fs::read_to_string(it.unwrap().path()).ok()))
        .find(|it| it.contains(TABLE_HEAD))
        .expect("no page has the table of crates");
    let lines = page.split_once(TABLE_HEAD).unwrap().1.lines().skip(2);
    let mut rows = BTreeMap::new();
    for (row, line) in lines.map_while(|it| it.split('|').nth(1)).enumerate() {
        let names = line.split('`').skip(1).step_by(2);
        rows.extend(names.map(|name| (name.to_owned(), row)));
    }
    rows
}

fn cargo(arguments: &str) -> String {
    towpath_testkit::tools::run(tools::cargo().args(arguments.split(' ')).arg("--offline"))
}

fn folder(package: &Value) -> Option<&str> {
    match package["name"].as_str()? {
        "towpath" => Some("cli"),
        name => name.strip_prefix("towpath-"),
    }
}

#[test]
fn a_crate_uses_only_the_rows_below_its_own() {
    let rows = rows();
    let row = |name: &str| match rows.get(name) {
        Some(row) => row,
        None => panic!("the table of crates lacks `{name}`"),
    };
    let metadata = cargo("metadata --format-version 1 --no-deps");
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let Some(user) = folder(package).filter(|it| *it != "testkit") else {
            continue;
        };
        let (own, dependencies) = (row(user), package["dependencies"].as_array().unwrap());
        let shipped = dependencies.iter().filter(|it| it["kind"] != "dev");
        for used in shipped.filter_map(folder) {
            assert!(
                own < row(used),
                "`{user}` uses `{used}`, which is not below it"
            );
        }
        checked += 1;
    }
    assert_eq!(checked, rows.len(), "the table has a crate that is gone");
}

#[test]
fn the_pure_crates_reach_no_cluster_database_or_network() {
    let tree =
        cargo("tree --edges normal --prefix none -p towpath-model -p towpath-edit -p towpath-expr");
    assert!(tree.contains("serde_json"), "{tree}");
    for name in tree.lines().filter_map(|it| it.split(' ').next()) {
        let is_outside = name.split(['-', '_']).any(|word| OUTSIDE.contains(&word));
        assert!(!is_outside, "`model`, `edit` or `expr` reaches `{name}`");
    }
}
