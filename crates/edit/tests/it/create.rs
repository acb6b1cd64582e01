use towpath_edit::Missing;
use towpath_edit::yaml::Editor;

use crate::support::{check_sets, path, set, value};

fn check(rows: &[(&str, &str, &str, &str)]) {
    check_sets(Missing::Create, rows);
}

#[test]
fn new_keys_follow_the_file() {
    check(&[
        (
            "a:\n    b: 3\n\n# next\nc: 1\n",
            "a.i.t",
            "v2",
            "a:\n    b: 3\n    i:\n        t: v2\n\n# next\nc: 1\n",
        ),
        (
            "a:\n  - 1\n",
            "b",
            "[{c: 1, d: 2}]",
            "a:\n  - 1\nb:\n  - c: 1\n    d: 2\n",
        ),
        ("a:\n- 1\n", "b.-1", "x", "a:\n- 1\nb:\n- x\n"),
        (
            "a: 1\n---\nb:\n   c: 1\n",
            "d.e",
            "x",
            "a: 1\nd:\n   e: x\n---\nb:\n   c: 1\n",
        ),
        ("a: 1 # c\nb: 2", "c", "x", "a: 1 # c\nb: 2\nc: x"),
        (
            "- a: 1\n- a: 2\n",
            "*.b",
            "x",
            "- a: 1\n  b: x\n- a: 2\n  b: x\n",
        ),
        (
            "a: {}\n  # b: 1\n# end\n",
            "c",
            "x",
            "a: {}\n  # b: 1\nc: x\n# end\n",
        ),
        ("a: |+\n  x\n\n", "b", "z", "a: |+\n  x\n\nb: z\n"),
        (
            "a: 1\n",
            r#"["on"]["<<"].80"#,
            "x",
            "a: 1\n\"on\":\n  \"<<\":\n    \"80\": x\n",
        ),
    ]);
}

#[test]
fn empty_places_are_filled() {
    check(&[
        ("", "a.b", "1", "a:\n  b: 1\n"),
        ("# head\n", "a", "1", "# head\na: 1\n"),
        ("# head", "a", "1", "# head\na: 1"),
        ("---\n# head\n...\n", "a", "1", "---\n# head\na: 1\n...\n"),
        ("a: # c\nb: 1\n", "a.k", "1", "a: # c\n  k: 1\nb: 1\n"),
        ("a: null\n", "a.0", "1", "a:\n- 1\n"),
        ("a: {} # c\n", "a.k", "1", "a: # c\n  k: 1\n"),
        ("{a: {}}", "a.k", "1", "{a: {k: 1}}"),
    ]);
}

#[test]
fn flow_collections_stay_flow() {
    check(&[
        ("{ a: 1 }", "b.c", "x", "{ a: 1, b: {c: x} }"),
        ("{a: }", "b", "x", "{a: , b: x }"),
        ("[\n  a,\n]\n", "-1", "b", "[\n  a,\n  b,\n]\n"),
        ("[\n  a # c\n]\n", "-1", "b", "[\n  a, # c\n  b\n]\n"),
        ("[\n  a, # c\n]\n", "-1", "b", "[\n  a, # c\n  b,\n]\n"),
        ("[a: 1]", "0.b", "2", "[{a: 1, b: 2}]"),
    ]);
}

#[test]
fn appending_needs_no_leave_to_create() {
    check_sets(
        Missing::Refuse,
        &[
            (
                "a:\n  -   x\nb: 1\n",
                "a.-1",
                "{k: 1, l: 2}",
                "a:\n  -   x\n  -   k: 1\n      l: 2\nb: 1\n",
            ),
            ("a: [x]\n", "a.-1.k", "z", "a: [x, {k: z}]\n"),
            ("a: []\n", "a.-1", "z", "a:\n- z\n"),
            ("a:\n", "a.-1", "z", "a:\n- z\n"),
            ("a: [x]\n", "a[-1]", "z", "a: [z]\n"),
            (
                "a: {l: [x]}\nl: [x]\n",
                "**.l.-1",
                "z",
                "a: {l: [x, z]}\nl: [x, z]\n",
            ),
        ],
    );
    assert!(
        set("b: 1\n", "a.-1", &value("z"), Missing::Refuse)
            .unwrap_err()
            .is_missing()
    );
}

#[test]
fn a_selector_creates_the_item_it_looks_for() {
    check(&[
        ("rings: [a]\n", "rings.[=b]", "b", "rings: [a, b]\n"),
        ("rings: [a, b]\n", "rings.[=b]", "b", "rings: [a, b]\n"),
        (
            "l:\n- name: a\n",
            "l[name=b,port=80].t",
            "x",
            "l:\n- name: a\n- name: b\n  port: 80\n  t: x\n",
        ),
        (
            "k: 1\n",
            r#"l[name="80"].t"#,
            "x",
            "k: 1\nl:\n- name: \"80\"\n  t: x\n",
        ),
    ]);
    let mut editor = Editor::new("l: [a]\n").unwrap();
    let changes = editor
        .set(0, &path("l[n=b].m.-1"), &value("x"), Missing::Create)
        .unwrap();
    assert_eq!(
        (&changes[0].path, &changes[0].old),
        (&path("l[1].m[0]"), &None)
    );
}

#[test]
fn nothing_is_overwritten_or_guessed_to_make_room() {
    for (at, message) in [
        (
            "a.b",
            "cannot create `a.b`: `a` is a single value, so it has no key `b`",
        ),
        (
            "l.b",
            "cannot create `l.b`: `l` is a list, so it has no key `b`",
        ),
        (
            "l.5",
            "cannot create `l.5`: `l` has no item `5`; its last is `[0]`",
        ),
        (
            "m.-1",
            "cannot create `m.-1`: `m` is a map, so it has no item `-1`",
        ),
        (
            "n[3]",
            "cannot create `n[3]`: a new list has no item `[3]` to write into",
        ),
        ("n.*.b", "nothing matches `n.*.b`"),
        ("**.b", "nothing matches `**.b`"),
    ] {
        let error = set(
            "a: 1\nl: [1]\nm: {k: 1}\n",
            at,
            &value("x"),
            Missing::Create,
        )
        .unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}
