//! Compares the JSON and the log lines that a page shows with real ones.

use serde_json::Value;

/// `…` is any text at the end of a string, and any further fields as a key. Of the fields in
/// `varying` only the type counts. A list shows some of its items.
pub(super) fn is_json_as_shown(shown: &str, real: &Value, varying: &[&str]) -> bool {
    let shown = shown.replace("{…}", r#"{"…": "…"}"#);
    fits(&serde_json::from_str(&shown).unwrap(), real, varying)
}

fn fits(shown: &Value, real: &Value, varying: &[&str]) -> bool {
    match (shown, real) {
        (Value::Object(shown), Value::Object(real)) => {
            let has = |(key, value): (&String, &Value)| match real.get(key) {
                Some(real) if varying.contains(&key.as_str()) => {
                    std::mem::discriminant(value) == std::mem::discriminant(real)
                }
                Some(real) => fits(value, real, varying),
                None => key == "…",
            };
            shown.iter().all(has) && (shown.contains_key("…") || shown.len() == real.len())
        }
        (Value::Array(shown), Value::Array(real)) => {
            (shown.iter()).all(|item| real.iter().any(|it| fits(item, it, varying)))
        }
        (Value::String(shown), Value::String(_)) if shown.ends_with('…') => true,
        _ => shown == real,
    }
}

/// But for the digits of its time, and the values of the fields in `varying`.
pub(crate) fn has_log_line(log: &str, shown: &str, varying: &[&str]) -> bool {
    let constant = |line: &str| {
        let (time, rest) = line.split_once(' ').unwrap_or_default();
        let words = rest.split(' ').map(|word| match word.split_once('=') {
            Some((key, _)) if varying.contains(&key) => key,
            _ => word,
        });
        let time = time.replace(|it: char| it.is_ascii_digit(), "0");
        (time, Vec::from_iter(words).join(" "))
    };
    log.lines().any(|it| constant(it) == constant(shown))
}

#[test]
fn what_differs_from_the_page_is_noticed() {
    let real = serde_json::json!({"id": "ab", "steps": [{"n": 1, "uses": "tar"}]});
    let is_shown = |shown: &str| is_json_as_shown(shown, &real, &["n"]);
    assert!(is_shown(r#"{"id": "5f…", "steps": [{"n": 2, "…": "…"}]}"#));
    for wrong in [
        r#"{"id": "ab"}"#,
        r#"{"id": "cd", "…": "…"}"#,
        r#"{"name": "…", "…": "…"}"#,
        r#"{"id": "ab", "steps": [{"n": "1", "uses": "tar"}]}"#,
    ] {
        assert!(!is_shown(wrong), "{wrong}");
    }
    assert!(has_log_line(
        "12:01 a id=1 b=2",
        "09:30 a id=7 b=2",
        &["id"]
    ));
    assert!(!has_log_line(
        "12:01 a id=1 b=2",
        "09:30 a id=7 b=3",
        &["id"]
    ));
}
