//! What every back end must do. Each case gets a way to open one empty store, as often as it likes.

mod fidelity;
mod watching;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde_json::{Value, json};
use towpath_model::{Labels, Meta, WarehouseStatus};
use towpath_store::{Collection, Error, Record, Store, Typed};

pub(crate) use fidelity::*;
pub(crate) use watching::*;

pub(crate) type Open<'a> = &'a (dyn Fn() -> Box<dyn Store> + Sync);

/// Makes a test of each case; `$with_store` calls its argument with an [`Open`].
macro_rules! contract_tests {
    ($with_store:path) => {
        $crate::contract::contract_tests!($with_store:
            a_name_is_created_once
            spec_and_status_are_written_apart
            a_stale_write_is_a_conflict
            listing_keeps_to_its_kind_project_and_labels
            a_watcher_catches_up_or_is_told_to_relist
            a_glance_has_all_that_was_written_read_or_told_of
            a_stage_is_claimed_by_one_at_a_time
            racing_writers_lose_nothing
            a_retired_claim_still_excludes_others
            claiming_all_excludes_every_other_claim
            projects_and_label_values_are_listed_once
            an_export_is_of_one_moment
            an_import_replaces_all_that_does_not_stay
            a_failed_import_changes_nothing
            racing_creators_have_one_winner
            any_value_comes_back_exactly
            any_name_label_and_annotation_comes_back_whole
            a_large_record_is_never_read_half_written
            a_watcher_is_told_to_relist_after_an_import
        );
    };
    ($with_store:path: $($case:ident)*) => {$(
        #[test]
        fn $case() {
            $with_store($crate::contract::$case);
        }
    )*};
}
pub(crate) use contract_tests;

const FREIGHT: Collection<'_> = Collection {
    kind: "Freight",
    project: "shop",
};

/// A back end may keep each of these in a way of its own.
const KINDS: [&str; 4] = ["Freight", "Promotion", "Stage", "Action"];

fn in_shop(kind: &str) -> Collection<'_> {
    Collection { kind, ..FREIGHT }
}

/// One that will do for any kind.
pub(crate) fn spec(alias: &str) -> Value {
    json!({"origin": {"name": "app"}, "alias": alias})
}

pub(crate) fn record(project: &str, name: &str) -> Record {
    Record {
        metadata: Meta::new(project, name),
        spec: spec("app"),
        status: json!("given"),
    }
}

#[track_caller]
pub(crate) fn assert_conflict<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(matches!(result, Err(Error::Conflict { .. })), "{result:?}");
}

fn names(records: &[Record]) -> Vec<&str> {
    records.iter().map(Record::name).collect()
}

pub(crate) fn a_name_is_created_once(open: Open<'_>) {
    let (one, other) = (open(), open());
    for kind in KINDS {
        let created = one.create(kind, &record("shop", "a")).unwrap();
        assert_eq!(created.status, Value::Null);
        let again = Record {
            spec: spec("other"),
            ..record("shop", "a")
        };
        assert_conflict(other.create(kind, &again));
        assert_eq!(other.get(in_shop(kind), "a").unwrap(), Some(created));
        assert_eq!(other.get(in_shop(kind), "b").unwrap(), None);
    }
}

pub(crate) fn racing_creators_have_one_winner(open: Open<'_>) {
    let stores = [open(), open(), open()];
    for kind in KINDS {
        let create = |store: &dyn Store, number: usize| {
            let spec = spec(&number.to_string());
            store.create(
                kind,
                &Record {
                    spec,
                    ..record("shop", "a")
                },
            )
        };
        let (won, lost): (Vec<_>, Vec<_>) = thread::scope(|scope| {
            let racers = stores.iter().enumerate();
            let racers =
                Vec::from_iter(racers.map(|(n, it)| scope.spawn(move || create(&**it, n))));
            (racers.into_iter().map(|it| it.join().unwrap())).partition(Result::is_ok)
        });
        lost.into_iter().for_each(assert_conflict);
        let stored = stores[0].list(in_shop(kind), &Labels::new()).unwrap();
        assert_eq!(stored.len(), 1);
        assert_eq!(Vec::from_iter(won.into_iter().flatten()), stored);
    }
}

pub(crate) fn spec_and_status_are_written_apart(open: Open<'_>) {
    let store = open();
    let both = |stored: Record, text| Record {
        spec: spec(text),
        status: json!(text),
        ..stored
    };
    for kind in KINDS {
        let stored = store.create(kind, &record("shop", "a")).unwrap();
        let stored = store.update_status(kind, &both(stored, "two")).unwrap();
        assert_eq!(
            (&stored.spec, &stored.status),
            (&spec("app"), &json!("two"))
        );
        let stored = store.update_spec(kind, &both(stored, "three")).unwrap();
        assert_eq!(
            (&stored.spec, &stored.status),
            (&spec("three"), &json!("two"))
        );
        assert_eq!(store.get(in_shop(kind), "a").unwrap(), Some(stored));
    }
}

pub(crate) fn a_stale_write_is_a_conflict(open: Open<'_>) {
    let store = open();
    for kind in KINDS {
        let stale = store.create(kind, &record("shop", "a")).unwrap();
        let changed = Record {
            status: json!(1),
            ..stale.clone()
        };
        let fresh = store.update_status(kind, &changed).unwrap();
        assert_conflict(store.update_status(kind, &stale));
        assert_conflict(store.update_spec(kind, &stale));
        assert_conflict(store.delete(kind, &stale));

        store.delete(kind, &fresh).unwrap();
        assert_eq!(store.get(in_shop(kind), "a").unwrap(), None);
        assert_conflict(store.update_status(kind, &fresh));
        // A version is never given out again, even under a name that is.
        store.create(kind, &record("shop", "a")).unwrap();
        assert_conflict(store.update_spec(kind, &stale));
    }
}

pub(crate) fn listing_keeps_to_its_kind_project_and_labels(open: Open<'_>) {
    let store = open();
    let labels = Labels::from([("tier".to_owned(), "web".to_owned())]);
    let mut labelled = record("shop", "b");
    labelled.metadata.labels = labels.clone();
    store.create("Freight", &labelled).unwrap();
    store.create("Freight", &record("shop", "a")).unwrap();
    store.create("Freight", &record("other", "c")).unwrap();
    store.create("Stage", &record("shop", "d")).unwrap();
    assert_eq!(
        names(&store.list(FREIGHT, &Labels::new()).unwrap()),
        ["a", "b"]
    );
    assert_eq!(names(&store.list(FREIGHT, &labels).unwrap()), ["b"]);

    let mut relabelled = store.get(FREIGHT, "b").unwrap().unwrap();
    relabelled
        .metadata
        .labels
        .insert("tier".to_owned(), "db".to_owned());
    store.update_spec("Freight", &relabelled).unwrap();
    assert!(store.list(FREIGHT, &labels).unwrap().is_empty());
    assert_eq!(
        names(&store.list(FREIGHT, &relabelled.metadata.labels).unwrap()),
        ["b"]
    );
}

pub(crate) fn a_stage_is_claimed_by_one_at_a_time(open: Open<'_>) {
    let (one, other) = (open(), open());
    let claim = one.try_claim("shop", "dev").unwrap().unwrap();
    assert!(claim.is_held());
    assert!(one.try_claim("shop", "dev").unwrap().is_none());
    assert!(other.try_claim("shop", "dev").unwrap().is_none());
    assert!(other.try_claim("shop", "prod").unwrap().is_some());
    assert!(other.try_claim("other", "dev").unwrap().is_some());
    drop(claim);
    assert!(other.try_claim("shop", "dev").unwrap().is_some());
}

pub(crate) fn racing_writers_lose_nothing(open: Open<'_>) {
    let append = |status: &mut WarehouseStatus| status.spec_fingerprint.push('x');
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let store = open();
                (0..10).for_each(|_| {
                    Typed::new(&*store, "shop")
                        .set_status("app", append)
                        .unwrap()
                });
            });
        }
    });
    let stored = Typed::<WarehouseStatus>::new(&*open(), "shop")
        .get("app")
        .unwrap()
        .unwrap();
    assert_eq!(stored.status.spec_fingerprint.len(), 80);
}

pub(crate) fn a_retired_claim_still_excludes_others(open: Open<'_>) {
    let is_taken = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = open();
                let attempts = std::iter::repeat_with(|| store.try_claim("shop", "dev").unwrap());
                // A store whose every claim is a push gets through fewer.
                let began = Instant::now();
                for claim in attempts.flatten().take(200) {
                    assert!(!is_taken.swap(true, Ordering::SeqCst));
                    thread::yield_now();
                    is_taken.store(false, Ordering::SeqCst);
                    claim.retire();
                    if began.elapsed() > Duration::from_secs(2) {
                        break;
                    }
                }
            });
        }
    });
}

pub(crate) fn claiming_all_excludes_every_other_claim(open: Open<'_>) {
    let (one, other) = (open(), open());
    let claim = one.try_claim("shop", "dev").unwrap();
    assert!(other.try_claim_all().unwrap().is_none());
    drop(claim);
    let all = other.try_claim_all().unwrap().unwrap();
    assert!(one.try_claim("new", "stage").unwrap().is_none());
    assert!(one.try_claim_all().unwrap().is_none());
    drop(all);
    assert!(one.try_claim("shop", "dev").unwrap().is_some());
}

pub(crate) fn projects_and_label_values_are_listed_once(open: Open<'_>) {
    let store = open();
    for (project, name, value) in [("shop", "a", "x"), ("shop", "b", "x"), ("bank", "c", "y")] {
        let mut record = record(project, name);
        record.metadata.labels.insert("key".into(), value.into());
        store.create("Freight", &record).unwrap();
    }
    assert!(store.projects().unwrap().iter().eq(["bank", "shop"]));
    assert!(store.label_values(FREIGHT, "key").unwrap().iter().eq(["x"]));
    assert!(store.label_values(FREIGHT, "other").unwrap().is_empty());
}

pub(crate) fn exported(store: &dyn Store) -> Vec<(String, Record)> {
    let mut all = Vec::new();
    let mut take = |kind: &str, record| {
        all.push((kind.to_owned(), record));
        Ok(())
    };
    store.export(&mut take).unwrap();
    all
}

pub(crate) fn an_export_is_of_one_moment(open: Open<'_>) {
    let store = open();
    let mut stored = Vec::from_iter(KINDS.map(|kind| {
        let mut record = store.create(kind, &record("shop", "a")).unwrap();
        record.status = json!(kind.repeat(20_000));
        (kind.to_owned(), store.update_status(kind, &record).unwrap())
    }));
    let mut seen = Vec::new();
    let mut take = |kind: &str, found| {
        if seen.is_empty() {
            for (kind, old) in &stored {
                store.delete(kind, old).unwrap();
                store.create(kind, &record("shop", "b")).unwrap();
            }
        }
        seen.push((kind.to_owned(), found));
        Ok(())
    };
    open().export(&mut take).unwrap();
    seen.sort_by(|a, b| a.0.cmp(&b.0));
    stored.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(seen == stored);
}

pub(crate) fn an_import_replaces_all_that_does_not_stay(open: Open<'_>) {
    let (store, other) = (open(), open());
    let mut labelled = record("shop", "a");
    labelled.metadata.labels.insert("key".into(), "x".into());
    let replaced = store.create("Freight", &labelled).unwrap();
    store.create("Freight", &record("shop", "gone")).unwrap();
    let token = store.create("Token", &record("system", "t")).unwrap();

    let objects = [
        ("Freight", labelled.clone()),
        ("Token", record("system", "t")),
        ("Token", record("system", "u")),
    ];
    let mut objects = objects
        .into_iter()
        .map(|(kind, it)| Ok((kind.to_owned(), it)));
    store
        .import(&|it| it.kind == "Token", &mut objects)
        .unwrap();

    let all = Vec::from_iter(exported(&*other).into_iter().map(|(_, it)| it));
    assert_eq!(names(&all), ["a", "t", "u"]);
    assert_eq!((&all[0].status, &all[1]), (&labelled.status, &token));
    let found = other.list(FREIGHT, &labelled.metadata.labels).unwrap();
    assert_eq!(names(&found), ["a"]);
    assert_conflict(store.update_status("Freight", &replaced));
}

pub(crate) fn a_failed_import_changes_nothing(open: Open<'_>) {
    let store = open();
    store.create("Freight", &record("shop", "a")).unwrap();
    let before = exported(&*store);
    let objects = [
        Ok(("Freight".to_owned(), record("shop", "b"))),
        Err(io::Error::other("cut short")),
    ];
    let error = store.import(&|_| false, &mut objects.into_iter());
    assert_eq!(error.unwrap_err().to_string(), "cut short");
    assert_eq!(exported(&*store), before);
}
