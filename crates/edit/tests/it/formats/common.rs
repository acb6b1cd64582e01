use std::path::Path as FilePath;

use towpath_edit::{Editor, Format, Missing, Path, Value};

use super::{edit, read};
use crate::support::{path, value};

#[test]
fn formats_follow_file_names() {
    for (name, format) in [
        ("a/values.YML", Some(Format::Yaml)),
        ("Kptfile", Some(Format::Yaml)),
        ("Chart.lock", Some(Format::Yaml)),
        ("main.tf.json", Some(Format::Json)),
        (".env.json", Some(Format::Json)),
        ("prod.auto.tfvars", Some(Format::Hcl)),
        (".env", Some(Format::Env)),
        (".env.production", Some(Format::Env)),
        ("prod.env", Some(Format::Env)),
        (".envrc", None),
        ("json", None),
    ] {
        assert_eq!(Format::of(FilePath::new(name)), format, "{name}");
    }
    for format in Format::ALL {
        assert_eq!(format.to_string().parse(), Ok(format));
    }
    assert_eq!(
        "xml".parse::<Format>().unwrap_err().to_string(),
        "`xml` is not a format; the formats are yaml, json, toml, hcl, env, properties"
    );
}

#[test]
fn computed_text_follows_the_type_in_the_file() {
    let computed = Value::Computed {
        text: "7".to_owned(),
        typed: Box::new(value("7")),
        own: Box::new(value("7")),
    };
    let after = edit(Format::Toml, "a = 'x'\nb = 1\n", |editor| {
        editor.set(0, &path("*"), &computed, Missing::Refuse)
    });
    assert_eq!(after.unwrap(), "a = '7'\nb = 7\n");
}

#[test]
fn deletions_apply_in_order_or_not_at_all() {
    for format in [Format::Yaml, Format::Json] {
        let delete = |paths: [&str; 3]| {
            edit(format, "[0, 1, 2, 3]", |editor| {
                editor.delete_all(0, &paths.map(path), Missing::Refuse)
            })
        };
        assert_eq!(delete(["0", "0", "1"]).unwrap(), "[2]");
        assert_eq!(delete(["3", "2", "0"]).unwrap(), "[1]");
        assert!(delete(["0", "0", "2"]).unwrap_err().is_missing());
    }
}

#[test]
fn a_thousand_edits_go_in_together() {
    for format in &Format::ALL[1..] {
        let mut editor = Editor::new(*format, "").unwrap();
        let keys: Vec<_> = (0..1000)
            .map(|n| Path::root().key(format!("k{n}")))
            .collect();
        for text in ["old", "new"] {
            let edits: Vec<_> = keys.iter().map(|key| (key.clone(), text.into())).collect();
            assert_eq!(
                editor.set_all(0, &edits, Missing::Create).unwrap().len(),
                1000
            );
        }
        editor.delete_all(0, &keys[..999], Missing::Refuse).unwrap();
        assert_eq!(
            read(*format, editor.text()),
            serde_json::json!({"k999": "new"})
        );
    }
}

#[test]
fn depth_is_limited() {
    let nested = |before: &str, open: &str, close: &str, depth: usize| {
        format!("{before}{}1{}", open.repeat(depth), close.repeat(depth))
    };
    for (format, before, open, close, allowed) in [
        (Format::Json, "", "[", "]", 256),
        (Format::Json, "", "{\"a\":", "}", 256),
        (Format::Toml, "a = ", "[", "]", 255),
        (Format::Toml, "a = ", "{a = ", "}", 255),
        (Format::Hcl, "a = ", "[", "]", 60),
        (Format::Hcl, "a = ", "{a = ", "}", 60),
    ] {
        let text = nested(before, open, close, allowed);
        let after = edit(format, &text, |editor| {
            let innermost = path(&format!(
                "{}*",
                "*.".repeat(allowed - usize::from(before.is_empty()))
            ));
            editor.set(0, &innermost, &value("2"), Missing::Refuse)
        });
        assert_eq!(after.unwrap(), text.replace('1', "2"));
        for depth in [257, 100_000] {
            let error = Editor::new(format, &nested(before, open, close, depth)).unwrap_err();
            assert!(
                error.to_string().contains("deeper than the limit"),
                "{format}: {error}"
            );
            assert!(error.position().is_some());
        }
    }
    for (format, text) in [
        (Format::Toml, "a.".repeat(10_000) + "a = 1"),
        (Format::Hcl, "a ".repeat(10_000) + "{}"),
        (Format::Hcl, nested("a = ", "!", "", 10_000)),
        (Format::Hcl, nested("a = ", "\"${", "}\"", 10_000)),
    ] {
        let error = Editor::new(format, &text).unwrap_err();
        assert!(
            error.to_string().contains("deeper than the limit"),
            "{format}: {error}"
        );
    }
}

#[test]
fn only_yaml_has_a_second_document() {
    let editor = Editor::new(Format::Json, "{}").unwrap();
    assert_eq!(editor.document_count(), 1);
    let error = editor.get(1, &Path::root()).unwrap_err();
    assert!(error.to_string().starts_with("there is no document 1"));
}
