//! Whatever is stored comes back as it was.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::{Value, json};
use towpath_model::Labels;
use towpath_store::{Error, Record};

use super::{KINDS, Open, in_shop, names, record, spec};

pub(crate) fn any_value_comes_back_exactly(open: Open<'_>) {
    let (writer, reader) = (open(), open());
    let odd = json!({
        "z": null,
        "numbers": [u64::MAX, i64::MIN, 9_007_199_254_740_993_u64, 1.0, -0.0, 0.1, 1e300, 5e-324],
        "a": {"y": [null, {}, []], "": "", "b": {"$patch": "delete"}},
        "text": "\0 \u{7f} \u{85} \u{2028} \u{feff} <&> \\u0041 \" \r\n \u{1f600}",
        "\0": "[[[{{{",
        "deep": (0..250).fold(json!(1), |inner, _| json!([inner])),
        // These mean something to Kubernetes or to its back end.
        "conditions": "none",
        "stored": {"format": 99},
        "summary": 7,
    });
    for kind in KINDS {
        let mut given = record("shop", "a");
        given.spec["odd"] = odd.clone();
        if kind == "Freight" {
            given.spec = json!({"origin": {"name": "\0", "kind": "Warehouse"}, "alias": "<&>"});
        }
        let mut stored = writer.create(kind, &given).unwrap();
        for status in [
            odd.clone(),
            json!({"a": 1, "b": 2}),
            json!({"b": 2, "a": 1}),
            json!([]),
            Value::Null,
        ] {
            stored = (writer.update_status(
                kind,
                &Record {
                    status: status.clone(),
                    ..stored
                },
            ))
            .unwrap();
            let read = reader.get(in_shop(kind), "a").unwrap().unwrap();
            // As text, since values are equal whatever the order of their keys.
            assert_eq!(read.status.to_string(), status.to_string());
            assert_eq!(read.spec.to_string(), given.spec.to_string());
        }
    }
}

pub(crate) fn any_name_label_and_annotation_comes_back_whole(open: Open<'_>) {
    let (writer, reader) = (open(), open());
    let long = "n".repeat(300);
    let mut texts = ["a", "A", "../a b/ü%2F", "-", &long, &format!("{long}2")].map(str::to_owned);
    texts.sort();
    let label = |text: &str| Labels::from([(format!("{long}, key"), format!("{text}=,"))]);
    for kind in KINDS {
        let stored = texts.each_ref().map(|text| {
            let mut given = record("shop", text);
            given.metadata.labels = label(text);
            given.metadata.labels.insert("tier".into(), String::new());
            (given.metadata.annotations).insert(format!("{text} !"), "\0".repeat(text.len() * 200));
            given.metadata.creation_timestamp = "2001-02-03T04:05:06.789012345Z".parse().ok();
            let stored = writer.create(kind, &given).unwrap();
            given.metadata.resource_version = stored.metadata.resource_version.clone();
            assert_eq!(stored.metadata, given.metadata);
            stored
        });
        let list = |labels| reader.list(in_shop(kind), &labels).unwrap();
        let mut scanned = Vec::new();
        let take = &mut |record| {
            scanned.push(record);
            Ok(())
        };
        reader.scan(in_shop(kind), take).unwrap();
        scanned.sort_by(|a, b| a.name().cmp(b.name()));
        assert_eq!(scanned, list(Labels::new()));
        assert!(list(Labels::from([("tier".into(), String::new())])) == stored);
        for text in &texts {
            assert_eq!(names(&list(label(text))), [text]);
        }
        let values = reader.label_values(in_shop(kind), &format!("{long}, key"));
        let expected = texts.iter().map(|it| format!("{it}=,")).collect();
        assert_eq!(values.unwrap(), expected);
    }
}

pub(crate) fn a_large_record_is_never_read_half_written(open: Open<'_>) {
    const WRITES_EACH: usize = 4;
    let log =
        |count: usize| String::from_iter((0..15_000).map(|line| format!("{count}:{line}ü\n")));
    let count_in = |record: &Record| {
        let count = record.status["count"].as_u64().unwrap() as usize;
        assert!(record.status["log"] == log(count) && record.spec == spec(&log(0)));
        count
    };
    let store = open();
    let given = Record {
        spec: spec(&log(0)),
        ..record("shop", "a")
    };
    let mut first = store.create("Promotion", &given).unwrap();
    first.status = json!({"count": 0, "log": log(0)});
    store.update_status("Promotion", &first).unwrap();

    let write = || {
        let (store, mut written) = (open(), 0);
        while written < WRITES_EACH {
            let mut record = store.get(in_shop("Promotion"), "a").unwrap().unwrap();
            let count = count_in(&record) + 1;
            record.status = json!({"count": count, "log": log(count)});
            match store.update_status("Promotion", &record) {
                Err(Error::Conflict { .. }) => {}
                result => written += result.map(|_| 1).unwrap(),
            }
        }
    };
    let is_over = AtomicBool::new(false);
    let latest = || count_in(&store.list(in_shop("Promotion"), &Labels::new()).unwrap()[0]);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::SeqCst) {
                latest();
            }
        });
        let ends = [scope.spawn(write), scope.spawn(write)].map(|it| it.join());
        is_over.store(true, Ordering::SeqCst);
        assert!(ends.iter().all(Result::is_ok));
    });
    assert_eq!(latest(), 2 * WRITES_EACH);
}
