//! The data of a Secret, which no message may quote.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::document::Document;
use crate::data::{Data, FieldPath};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SecretBody {
    data: BTreeMap<String, String>,
    string_data: BTreeMap<String, String>,
}

pub(super) fn secret_data(
    body: &Data,
    document: &Document<'_>,
) -> Option<BTreeMap<String, String>> {
    // `{password:hunter2}` makes a key of the value, which no message may then quote.
    for part in ["data", "stringData"] {
        let mut fields = body.get(part).and_then(Data::as_map).into_iter().flatten();
        if let Some((key, _)) =
            fields.find(|(key, it)| **it == Data::Null && key.contains([':', '=']))
        {
            let message = "this key has no value; put `: ` between the two, with the space";
            document.error(&FieldPath::of(part).key(key), message);
            return None;
        }
    }
    let body: SecretBody = document.decode(body, &FieldPath::default())?;
    let mut data = BTreeMap::new();
    for (key, encoded) in body.data {
        let encoded: String = encoded.split_whitespace().collect();
        match STANDARD.decode(encoded) {
            Ok(bytes) => drop(data.insert(key, String::from_utf8_lossy(&bytes).into_owned())),
            Err(_) => document.error(
                &FieldPath::of("data").key(&key),
                format!("`{key}` is not base64; plain text goes under `stringData`"),
            ),
        }
    }
    data.extend(body.string_data);
    Some(data)
}
