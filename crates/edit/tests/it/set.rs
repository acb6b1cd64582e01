use towpath_edit::yaml::Editor;
use towpath_edit::{Missing, Splice, Value};

use crate::support::{check_sets, edit, path, set, value};

fn check(rows: &[(&str, &str, &str, &str)]) {
    check_sets(Missing::Refuse, rows);
}

#[test]
fn only_the_value_changes() {
    check(&[
        (
            "# top\n\na:   v1   # why\n\n\nb: v1\n",
            "a",
            "v2",
            "# top\n\na:   v2   # why\n\n\nb: v1\n",
        ),
        (
            "a: { o: Skärgård, t: v1 }\nb: [1,  2]",
            "a.t",
            "v2",
            "a: { o: Skärgård, t: v2 }\nb: [1,  2]",
        ),
        (
            "a:\n  # note\n  one\n  two # end\nb: 1\n",
            "a",
            "x",
            "a:\n  # note\n  x # end\nb: 1\n",
        ),
        ("a: \"one\n  two\"\nb: 1\n", "a", "x", "a: \"x\"\nb: 1\n"),
        ("? a\n: 1\n? b\nc: 2\n", "a", "x", "? a\n: x\n? b\nc: 2\n"),
        (
            "---\na: 1\n---\na: 1\n...\n",
            "a",
            "2",
            "---\na: 2\n---\na: 1\n...\n",
        ),
        (
            "l:\n- t: a\n- u: a\n- t: 'a'\n",
            "l.*.t",
            "b",
            "l:\n- t: b\n- u: a\n- t: 'b'\n",
        ),
        (
            "i: a\nj: {k: [{i: a}]}\n",
            "**.i",
            "b",
            "i: b\nj: {k: [{i: b}]}\n",
        ),
        ("--- old # c\n", ".", "new", "--- new # c\n"),
    ]);
}

#[test]
fn empty_values_are_filled() {
    check(&[
        ("tag:\nb: 1\n", "tag", "v1", "tag: v1\nb: 1\n"),
        ("tag: \n", "tag", "v1", "tag: v1\n"),
        (
            "tag:   # set by CI\n",
            "tag",
            "v1",
            "tag: v1   # set by CI\n",
        ),
        ("tag: &t # c\n", "tag", "v1", "tag: &t v1 # c\n"),
        ("-\n- # c\n", "*", "x", "- x\n- x # c\n"),
        ("{a, b: , c: ~}", "*", "x", "{a: x, b: x , c: x}"),
        ("? a # c\nb: 1\n", "a", "x", "? a # c\n: x\nb: 1\n"),
    ]);
}

#[test]
fn quotes_stay_where_they_can_hold_the_value() {
    check(&[
        ("a: 'x'\n", "a", "it's", "a: 'it''s'\n"),
        ("a: \"x\"\n", "a", r#"say "\""#, "a: \"say \\\"\\\\\\\"\"\n"),
        ("a: 'x'\n", "a", r#""1\n2""#, "a: \"1\\n2\"\n"),
        ("a: 'x'\n", "a", "7", "a: 7\n"),
        ("a: [x]\n", "a.0", "p, q", "a: [\"p, q\"]\n"),
        ("a: x\n", "a", "p, q", "a: p, q\n"),
    ]);
}

#[test]
fn strings_that_any_reader_would_mistake_are_quoted() {
    let written = |text: &str| {
        set("a: x", "a", &text.into(), Missing::Refuse)
            .unwrap()
            .split_off(3)
    };
    let mistakable = [
        "",
        "~",
        "null",
        "true",
        "y",
        "NO",
        "off",
        "On",
        "48201937",
        "3.10",
        "52e9071",
        "007",
        "0x1F",
        "0B11",
        "1_000",
        "+1",
        "1.",
        ".5",
        "-.inf",
        ".NaN",
        "22:22",
        "1:30:00.5",
        "2024-01-05",
        "2024-1-5 10:00:00",
        "2024-01-05T10:00:00Z",
        "=",
        "<<",
        " a",
        "a ",
        "a: b",
        "a:",
        "a #b",
        "#a",
        "- a",
        "-",
        "*a",
        "&a",
        "!a",
        "{a}",
        "[a]",
        "|",
        ">",
        "%a",
        "@a",
        "`a",
        "'a",
        "? a",
        "---",
    ];
    for text in mistakable {
        assert_eq!(written(text), format!("\"{text}\""));
    }
    for text in [
        "v1.10",
        "3.2.0",
        "a41bc07",
        "1e",
        "--flag=1",
        "a:b",
        "a#b",
        "80:80",
        "2024-01-05-abc",
        "yes please",
        "sha256:9f",
        "é",
    ] {
        assert_eq!(written(text), text);
    }
    assert_eq!(
        written("\0\t\r\u{85}\u{2028}"),
        r#""\u0000\t\r\u0085\u2028""#
    );
}

#[test]
fn block_scalars_keep_their_style_and_comment() {
    check(&[
        (
            "a: | # c\n    x\n\nb: 1\n",
            "a",
            r#""p\n\nq\n""#,
            "a: | # c\n    p\n\n    q\n\nb: 1\n",
        ),
        ("a: >\n  x\n  y\n", "a", r#""p\nq""#, "a: >-\n  p\n\n  q\n"),
        ("a: |+\n  x\n\nb: 1\n", "a", "p", "a: |-\n  p\nb: 1\n"),
        ("a: | # c\n  x\n# d\n", "a", "1", "a: 1 # c\n# d\n"),
        ("a: |\n  x\n", "a", r#"" p\n""#, "a: \" p\\n\"\n"),
        (
            "a: x # c\nb: 1\n",
            "a",
            r#""p\nq\n""#,
            "a: | # c\n  p\n  q\nb: 1\n",
        ),
        // A block scalar would swallow the comment, or lack its last line break.
        ("a: x\n  # c\n", "a", r#""p\nq""#, "a: \"p\\nq\"\n  # c\n"),
        (
            "a: x\nb: 1\n  # c\n",
            ".",
            r#"{a: "p\n"}"#,
            "a: \"p\\n\"\n  # c\n",
        ),
        ("a: x\nb: 1", ".", r#"{a: "p\n"}"#, "a: \"p\\n\""),
        ("a: x", "a", r#""p\n""#, "a: \"p\\n\""),
    ]);
}

#[test]
fn tags_stay_unless_they_would_lie() {
    check(&[
        ("a: !Ref x\n", "a", "z", "a: !Ref z\n"),
        ("a: !!str 1\n", "a", "z", "a: !!str z\n"),
        ("a: !!str &k 1\n", "a", "2", "a: &k 2\n"),
        ("a: !!int 1\n", "a", "1.5", "a: 1.5\n"),
        ("a: !!map\n  b: 1\n", "a", "[z]", "a:\n- z\n"),
    ]);
}

#[test]
fn a_structure_changes_only_where_it_differs() {
    check(&[
        (
            "m:\n  a: '1' # one\n  b: 2 # two\n  c: yes\n",
            "m",
            "{c: yes, a: x, d: 4}",
            "m:\n  a: 'x' # one\n  d: 4\n  c: yes\n",
        ),
        (
            "- a # A\n- b # B\n- c # C\n",
            ".",
            "[b, c]",
            "- b # B\n- c # C\n",
        ),
        (
            "- a # A\n- c # C\n",
            ".",
            "[z, a, c]",
            "- z\n- a # A\n- c # C\n",
        ),
        (
            "- a # A\n- c # C\n",
            ".",
            "[a, b, c]",
            "- a # A\n- b\n- c # C\n",
        ),
        (
            "m: { a: 1, b: 2 }\n",
            "m",
            "{a: 1, c: [3]}",
            "m: { a: 1, c: [3] }\n",
        ),
    ]);
}

#[test]
fn a_value_can_change_its_kind() {
    check(&[
        (
            "a: x # c\nb:\n    - 1\n",
            "a",
            "{k: [1]}",
            "a: # c\n    k:\n        - 1\nb:\n    - 1\n",
        ),
        ("- x\n", "0", "{k: 1, l: 2}", "- k: 1\n  l: 2\n"),
        ("- &k x\n", "0", "[1]", "- &k\n  - 1\n"),
        (
            "a: # c\n  k: 1 # d\n# e\nb: 2\n",
            "a",
            "x",
            "a: x # c\n# e\nb: 2\n",
        ),
        ("- k: 1\n  l: 2\n- 3\n", "0", "x", "- x\n- 3\n"),
        ("a:\n- 1\nb: 2\n", "a", "{k: 1}", "a:\n  k: 1\nb: 2\n"),
        ("a: [1]\n", "a", "{k: 1}", "a: {k: 1}\n"),
        ("--- x\n", ".", "{k: 1}", "---\nk: 1\n"),
    ]);
}

#[test]
fn computed_values_follow_the_destination() {
    let computed = Value::Computed {
        text: "3".into(),
        typed: Box::new(value("3")),
        own: Box::new("own".into()),
    };
    for (before, after) in [
        ("a: c0ffee1", "a: \"3\""),
        ("a: '2'", "a: '3'"),
        ("a: !!str 2", "a: !!str \"3\""),
        ("a: 'yes'", "a: '3'"),
        ("a: 2", "a: 3"),
        ("a: false", "a: 3"),
        ("a: yes", "a: 3"),
        ("a: ~", "a: own"),
        ("b: 1", "b: 1\na: own"),
    ] {
        assert_eq!(set(before, "a", &computed, Missing::Create).unwrap(), after);
    }
    let list = Value::List(vec![computed; 3]);
    assert_eq!(
        set("[x, 1]", ".", &list, Missing::Refuse).unwrap(),
        "[\"3\", 3, own]"
    );
}

#[test]
fn a_value_that_is_right_already_is_left_alone() {
    for (text, new) in [
        ("a: \"\\x41\"", "A"),
        ("a: True", "true"),
        ("a: ~", "null"),
        ("a: >-\n x\n y", "x y"),
        ("a: {b: on,  c: 1}", "{c: 1, b: on}"),
    ] {
        assert_eq!(set(text, "a", &value(new), Missing::Refuse).unwrap(), text);
    }
    // These only look the same.
    check(&[
        ("a: on", "a", "'on'", "a: \"on\""),
        ("a: 1.10", "a", "'1.10'", "a: \"1.10\""),
        ("a: 1.1", "a", "1.10", "a: 1.10"),
    ]);
}

#[test]
fn a_change_tells_what_happened_where() {
    let text = "x: 1\n---\nl:\n- {n: a, t: 'v1'}\n";
    let mut editor = Editor::new(text).unwrap();
    assert_eq!(editor.document_count(), 2);
    let changes = editor
        .set(1, &path("l[n=a].t"), &"v2".into(), Missing::Refuse)
        .unwrap();
    let [change] = changes.as_slice() else {
        panic!("{changes:?}")
    };
    let at = text.find("'v1'").unwrap();
    assert_eq!(change.path, path("l[0].t"));
    assert_eq!(
        change.old.as_ref().map(|old| (old.at, old.as_str())),
        Some((at, Some("v1")))
    );
    assert_eq!(change.new, Some("v2".into()));
    assert_eq!(
        change.splices,
        [Splice {
            at,
            removed: "'v1'".into(),
            inserted: "'v2'".into()
        }]
    );

    editor
        .set(0, &path("x"), &value("1000"), Missing::Refuse)
        .unwrap();
    assert_eq!(editor.get(1, &path("l.0.t")).unwrap()[0].at, at + 3);
    assert_eq!(
        editor.get(1, &path("l.0.u")).unwrap_err().position(),
        Some((4, 3))
    );
    assert_eq!(editor.text(), "x: 1000\n---\nl:\n- {n: a, t: 'v2'}\n");
}

#[test]
fn what_cannot_be_written_is_refused() {
    let refusal = |new: Value| {
        set("a: 1\n", "a", &new, Missing::Refuse)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(Value::Number("1\nb: 2".into())),
        "`1\nb: 2` is not a number"
    );
    assert_eq!(
        refusal(value("{k: 1, k: 2}")),
        "the new value has the key `k` more than once"
    );
    // YAML allows a key of at most 1,024 characters, which only the second parse finds out.
    let long_key = Value::Map(vec![("k".repeat(2000), Value::Null)]);
    assert_eq!(
        refusal(long_key),
        "cannot edit `a` without changing something else in the document"
    );

    let error = edit("a: 1\n", |editor| {
        editor.set(1, &path("a"), &Value::Null, Missing::Refuse)
    })
    .unwrap_err();
    assert_eq!(
        error.to_string(),
        "there is no document 1: the last is 0, counting from 0"
    );
}
