//! Fields that Kargo knows and that do nothing here. Each is reported, then dropped.

use super::document::Document;
use super::kind::Kind;
use super::legacy::each;
use crate::data::Data;

/// The kind, the map that holds the field (`*` is each item of a list), the field, and why.
const INERT: &[(Kind, &str, &str, &str)] = &[
    // The rest of an exported status is only Kargo's report, but steps read this.
    (
        Kind::Stage,
        "status",
        "metadata",
        "`stageMetadata()` reads only what `set-metadata` has set here",
    ),
    (
        Kind::Stage,
        "spec.verification",
        "analysisRunMetadata",
        "no AnalysisRun is created",
    ),
    (
        Kind::Warehouse,
        "spec.subscriptions.*.git",
        "blobless",
        "a shared mirror replaces clones",
    ),
    (
        Kind::Freight,
        "",
        "artifacts",
        "Freight holds only commits, images and charts",
    ),
    (
        Kind::Freight,
        "",
        "status",
        "use `towpath adopt` to record where Freight runs",
    ),
    (
        Kind::ConfigMap,
        "",
        "binaryData",
        "expressions read only `data`",
    ),
];

pub(super) fn remove(kind: Kind, data: &mut Data, document: &Document<'_>) {
    for (_, parent, key, reason) in INERT.iter().filter(|row| row.0 == kind) {
        each(data, parent, &mut |map, path| {
            if map
                .shift_remove(*key)
                .is_some_and(|value| !value.is_empty())
            {
                document.warn(&path.key(key), format!("`{key}` has no effect: {reason}"));
            }
        });
    }
    if kind.is_core() {
        // These speak to the API server, not about the data.
        each(data, "", &mut |map, _| {
            map.retain(|key, _| key != "type" && key != "immutable")
        });
    }
}
