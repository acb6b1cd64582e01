//! What a watcher is told. It may be told late, so each case waits.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use towpath_model::Labels;
use towpath_store::{Bookmark, Change, Changes, Store};

use super::{KINDS, Open, in_shop, names, record};

pub(crate) const LONG: Duration = Duration::from_secs(300);

pub(crate) fn first_bookmark(watcher: &dyn Store) -> Bookmark {
    match watcher.watch(None, Duration::ZERO).unwrap() {
        Changes::Relist(bookmark) => bookmark,
        Changes::Since(..) => panic!("it cannot know what the watcher has seen"),
    }
}

/// All that is told, until `names` have been.
pub(crate) fn hear(watcher: &dyn Store, bookmark: &mut Bookmark, names: &[&str]) -> Vec<Change> {
    let (mut heard, began) = (Vec::<Change>::new(), Instant::now());
    while !(names.iter()).all(|name| heard.iter().any(|it| it.metadata.name == *name)) {
        assert!(began.elapsed() < LONG, "only {heard:?}");
        match watcher.watch(Some(bookmark), LONG).unwrap() {
            Changes::Since(changes, next) => {
                heard.extend(changes);
                *bookmark = next;
            }
            Changes::Relist(_) => panic!("nothing was forgotten"),
        }
    }
    heard
}

pub(crate) fn a_watcher_catches_up_or_is_told_to_relist(open: Open<'_>) {
    let (watcher, writer) = (open(), open());
    writer.create("Freight", &record("shop", "a")).unwrap();
    let mut bookmark = first_bookmark(&*watcher);
    let mut labelled = record("shop", "b");
    (labelled.metadata.labels).insert("any key".into(), "any value".into());
    writer.create("Freight", &labelled).unwrap();
    writer.create("Action", &record("other", "C")).unwrap();
    let heard = hear(&*watcher, &mut bookmark, &["b", "C"]);
    let told = (heard.iter()).map(|it| (&*it.kind, &*it.metadata.namespace, &it.metadata.labels));
    assert_eq!(
        BTreeSet::from_iter(told),
        BTreeSet::from([
            ("Action", "other", &Default::default()),
            ("Freight", "shop", &labelled.metadata.labels),
        ])
    );
    let quiet = watcher.watch(Some(&bookmark), Duration::ZERO).unwrap();
    assert!(matches!(quiet, Changes::Since(changes, _) if changes.is_empty()));

    for kind in KINDS {
        let mut stored = thread::scope(|scope| {
            let created = scope.spawn(|| watcher.create(kind, &record("shop", kind)).unwrap());
            hear(&*watcher, &mut bookmark, &[kind]);
            created.join().unwrap()
        });
        stored.status = json!("changed");
        writer.update_status(kind, &stored).unwrap();
        hear(&*watcher, &mut bookmark, &[kind]);
    }
    let foreign = Bookmark("99999999999".to_owned());
    let answer = watcher.watch(Some(&foreign), Duration::ZERO).unwrap();
    assert!(matches!(answer, Changes::Relist(_)));
}

pub(crate) fn a_watcher_is_told_to_relist_after_an_import(open: Open<'_>) {
    let (watcher, writer) = (open(), open());
    writer.create("Freight", &record("shop", "gone")).unwrap();
    let (mut bookmark, began) = (first_bookmark(&*watcher), Instant::now());
    writer.import(&|_| false, &mut [].into_iter()).unwrap();
    let mut bookmark = loop {
        assert!(began.elapsed() < LONG, "the watcher has missed a deletion");
        match watcher.watch(Some(&bookmark), LONG).unwrap() {
            Changes::Since(_, next) => bookmark = next,
            Changes::Relist(next) => break next,
        }
    };
    writer.create("Freight", &record("shop", "new")).unwrap();
    assert_eq!(hear(&*watcher, &mut bookmark, &["new"]).len(), 1);
}

pub(crate) fn a_glance_has_all_that_was_written_read_or_told_of(open: Open<'_>) {
    let (store, other) = (open(), open());
    let glance = |kind| store.glance(in_shop(kind), &Labels::new()).unwrap();
    assert_eq!(glance("Freight"), []);
    let written = store.create("Freight", &record("shop", "a")).unwrap();
    assert_eq!(glance("Freight"), [written]);
    other.create("Freight", &record("shop", "b")).unwrap();
    store.get(in_shop("Freight"), "b").unwrap().unwrap();
    assert_eq!(names(&glance("Freight")), ["a", "b"]);
    let mut bookmark = first_bookmark(&*store);
    other.create("Freight", &record("shop", "c")).unwrap();
    hear(&*store, &mut bookmark, &["c"]);
    assert_eq!(names(&glance("Freight")), ["a", "b", "c"]);
}
