use serde_json::json;
use towpath_edit::yaml::Editor;
use towpath_edit::{Missing, Node, Path};

use crate::support::{path, set, value};

#[test]
fn every_spelling_has_one_printed_form() {
    for (spelled, printed) in [
        (".", "."),
        (" image.tag ", "image.tag"),
        (".image.tag", "image.tag"),
        ("containers.0.image", "containers.0.image"),
        ("ports.:0", r#"ports["0"]"#),
        (r"example\.com/version", r#"["example.com/version"]"#),
        (r"a\:b.c:d", r#"["a:b"]["c:d"]"#),
        (r"a.\*", r#"a["*"]"#),
        ("a.007", "a.007"),
        ("args.-1", "args.-1"),
        ("args[-1]", "args[-1]"),
        (
            "annotations.[example.com/key]",
            r#"annotations["example.com/key"]"#,
        ),
        (
            "spec.instances.[name=instance1].image",
            "spec.instances[name=instance1].image",
        ),
        ("[kind = A, name=b]", "[kind=A,name=b]"),
        (
            r#"a[name="x, y]",port="80",n=1]"#,
            r#"a[name="x, y]",port="80",n=1]"#,
        ),
        ("args.[=--old=a,b]", r#"args[="--old=a,b"]"#),
        ("containers.*.image", "containers.*.image"),
        (".specs[].container-image", "specs.*.container-image"),
        ("specs[*]", "specs.*"),
        ("helmCharts[0].version", "helmCharts[0].version"),
        (r#".a["b.c"]"#, r#"a["b.c"]"#),
        (r#".a."b.c".['d\e']"#, r#"a["b.c"]["d\\e"]"#),
        (r#".["\u00e9\n"][""]"#, r#"["é\n"][""]"#),
        ("**.image", "**.image"),
    ] {
        assert_eq!(path(spelled).to_string(), printed);
        assert_eq!(path(printed), path(spelled));
    }
    assert_eq!(
        Path::root().key("images").index(2).key("3"),
        path(r#"images[2]["3"]"#)
    );
}

#[test]
fn a_bad_path_is_refused_with_its_place() {
    for (spelled, offset, reason) in [
        ("", 0, "it is empty"),
        ("a..b", 2, "expected a key"),
        ("a.", 2, "expected a key"),
        ("é[0", 2, "at character 2: this `[` is never closed"),
        ("a[0]b", 4, "expected `.` or `[`"),
        ("a]", 1, "closes nothing"),
        (r"a\nb", 1, "expected punctuation"),
        ("a\\", 1, "expected punctuation"),
        (r#"a["b]"#, 2, "quote is never closed"),
        (r#"a["\q"]"#, 2, "JSON string"),
        (r#"a["b"c]"#, 5, "expected `]`"),
        ("a[k=v,w]", 6, "expected `key=value`"),
        ("a.**", 4, "after `**`"),
    ] {
        let error = Path::parse(spelled).unwrap_err();
        assert_eq!(error.offset(), offset, "{error}");
        assert!(error.to_string().contains(reason), "{error}");
    }
}

const FLEET: &str = "\
boats:
- {name: ferry, kind: A, port: 80, image: one}
- {name: ferry-night, kind: A, image: two}
- {name: tug, kind: B, crew: {image: three}}
args: [--old, --older]
ports: {0: zero, -1: minus}
none: []
";

#[test]
fn paths_match_in_document_order() {
    let editor = Editor::new(FLEET).unwrap();
    for (at, expected) in [
        ("boats.1.image", json!(["two"])),
        ("boats.*.image", json!(["one", "two"])),
        ("boats.[name=ferry].image", json!(["one"])),
        ("boats[kind=A].name", json!(["ferry", "ferry-night"])),
        ("boats[kind=A,name=ferry-night].image", json!(["two"])),
        ("boats[port=80].name", json!(["ferry"])),
        ("**.image", json!(["one", "two", "three"])),
        ("**.**.*.**.image", json!(["one", "two", "three"])),
        ("**.[kind=B].name", json!(["tug"])),
        ("args.[=--old]", json!(["--old"])),
        ("args.-1", json!(["--older"])),
        ("args[-2]", json!(["--old"])),
        ("ports.0", json!(["zero"])),
        ("ports.-1", json!(["minus"])),
        ("ports.*", json!(["zero", "minus"])),
    ] {
        let found: serde_json::Value = editor
            .get(0, &path(at))
            .unwrap()
            .iter()
            .map(Node::to_json)
            .collect();
        assert_eq!(found, expected, "{at}");
    }
}

#[test]
fn a_missing_path_says_what_is_there() {
    let editor = Editor::new(FLEET).unwrap();
    for (at, reason, line) in [
        (
            "boat.0",
            "the document has no key `boat`; nearest keys: `boats`, `ports`",
            1,
        ),
        (
            "boats.1.imag",
            "`boats[1]` has no key `imag`; nearest keys: `image`",
            3,
        ),
        ("boats.*.crew.imag", "`boats[2].crew` has no key `imag`", 4),
        (
            "boats[name=fery]",
            "`boats` has no item `[name=fery]`; nearest values: `ferry`",
            2,
        ),
        ("boats.3", "`boats` has no item `3`; its last is `[2]`", 2),
        ("args.:0", "`args` is a list, so it has no key `0`", 5),
        ("ports[0]", "`ports` is a map, so it has no item `[0]`", 6),
        (
            "args.0.x",
            "`args[0]` is a single value, so it has no key `x`",
            5,
        ),
        ("none.*", "`none` is empty", 7),
        (
            "**.imag",
            "the document has no such value at any depth; nearest keys: `image`",
            1,
        ),
    ] {
        let error = editor.get(0, &path(at)).unwrap_err();
        assert!(error.is_missing());
        assert!(
            error
                .to_string()
                .starts_with(&format!("nothing matches `{}`: {reason}", path(at))),
            "{error}"
        );
        assert_eq!(error.position().unwrap().0, line, "{at}");
    }
}

#[test]
fn an_empty_file_lacks_the_key_too() {
    for text in ["", "\n", "# nothing yet\n", "---\n"] {
        let error = set(text, "ferry.tag", &value("v2"), Missing::Refuse).unwrap_err();
        assert_eq!(
            error.to_string(),
            "nothing matches `ferry.tag`: the document is empty, so it has no key `ferry`"
        );
        assert_eq!(
            set(text, "ferry.tag", &value("v2"), Missing::Skip).unwrap(),
            text
        );
    }
}

#[test]
fn a_duplicate_key_is_refused_only_on_the_path() {
    let text = "a: {x: 1}\nb: 1\na: {y: 2}\nl:\n- n: p\n  n: q\nc: {z: 1}\n";
    for (at, line) in [("a", 3), ("a.x", 3), ("*.y", 3), ("**.x", 3), ("l[n=p]", 6)] {
        let error = set(text, at, &value("9"), Missing::Skip).unwrap_err();
        assert!(error.to_string().contains("is ambiguous"), "{error}");
        assert_eq!(error.position().unwrap().0, line, "{at}");
    }
    assert_eq!(
        set(text, "b", &value("9"), Missing::Refuse).unwrap(),
        text.replace("b: 1", "b: 9")
    );
    assert_eq!(
        set(text, "**.z", &value("9"), Missing::Refuse).unwrap(),
        text.replace("z: 1", "z: 9")
    );
}
