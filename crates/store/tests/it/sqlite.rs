use std::fs;

use serde_json::json;
use towpath_model::Meta;
use towpath_store::{Collection, Error, Record, SqliteStore, Store};

use crate::contract::{Open, contract_tests};

fn with_store(case: fn(Open<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    case(&|| Box::new(SqliteStore::open(folder.path()).unwrap()));
}

contract_tests!(with_store);

#[test]
fn state_from_a_newer_version_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("state.db");
    rusqlite::Connection::open(&database)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = fs::read(&database).unwrap();
    assert!(matches!(
        SqliteStore::open(folder.path()),
        Err(Error::TooNew { found: 99, .. })
    ));
    assert_eq!(fs::read(&database).unwrap(), before);
}

#[test]
fn a_damaged_database_is_named_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("state.db");
    fs::write(&database, "not a database ".repeat(100)).unwrap();
    let error = SqliteStore::open(folder.path()).err().unwrap().to_string();
    assert!(error.contains(folder.path().to_str().unwrap()), "{error}");
    assert!(
        fs::read_to_string(&database)
            .unwrap()
            .starts_with("not a database")
    );
}

#[test]
fn only_a_folder_of_its_own_is_hidden_from_git() {
    let folder = tempfile::tempdir().unwrap();
    SqliteStore::open(&folder.path().join("state")).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path().join("state/.gitignore")).unwrap(),
        "*\n"
    );
    SqliteStore::open(folder.path()).unwrap();
    assert!(!folder.path().join(".gitignore").exists());
}

#[test]
fn the_deepest_config_that_loads_can_be_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let spec = (0..256).fold(json!(1), |inner, _| json!([inner]));
    let record = Record {
        metadata: Meta::new("shop", "deep"),
        spec,
        ..Record::default()
    };
    store.create("Promotion", &record).unwrap();
    let stored = store
        .get(
            Collection {
                kind: "Promotion",
                project: "shop",
            },
            "deep",
        )
        .unwrap();
    assert_eq!(stored.unwrap().spec, record.spec);
}
