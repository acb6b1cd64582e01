use towpath_edit::Missing;

use crate::support::{check_forms, delete, edit, path};

fn check(rows: &[(&str, &str, &str)]) {
    for (before, at, after) in rows {
        check_forms(before, after, |text| delete(text, at));
    }
}

#[test]
fn an_entry_takes_only_its_own_lines() {
    check(&[
        ("# A\na: 1 # gone\n\n# B\nb: 2\n", "a", "# A\n\n# B\nb: 2\n"),
        (
            "a: 1\nb:\n  # gone\n  c: |\n    x\n\n# end\n",
            "b",
            "a: 1\n\n# end\n",
        ),
        ("a: 1\nb: 2", "b", "a: 1"),
        ("? a\n: 1\nb: 2\n", "a", "b: 2\n"),
        ("l:\n- a\n- b\n- a\n- a\n", "l.[=a]", "l:\n- b\n"),
        ("- a\n- b\n", "-1", "- a\n"),
        ("a:\n  k: 1\n  x: 1\nx: 2", "**.x", "a:\n  k: 1"),
    ]);
}

#[test]
fn the_dash_outlives_the_first_key() {
    check(&[
        ("- a: 1 # gone\n  b: 2\n", "0.a", "- b: 2\n"),
        ("- a: 1\n  # B\n  b: 2\n", "0.a", "-\n  # B\n  b: 2\n"),
        ("- - a\n  - a\n  - b\n", "0.[=a]", "- - b\n"),
    ]);
}

#[test]
fn an_emptied_collection_keeps_its_kind() {
    check(&[
        ("m: # c\n  a: 1\nn: 2\n", "m.a", "m: {} # c\nn: 2\n"),
        ("l: &l\n- a\n- b\n", "l.*", "l: &l []\n"),
        ("- a: 1\n", "0.a", "- {}\n"),
        ("# c\na: 1\n", "a", "# c\n{}\n"),
        ("[a: 1]", "0.a", "[{}]"),
    ]);
}

#[test]
fn a_flow_entry_takes_one_comma() {
    check(&[
        ("[a, b, c]", "0", "[b, c]"),
        ("[a, b, c]", "1", "[a, c]"),
        ("{ a: 1, b: 2 }", "b", "{ a: 1 }"),
        ("[x, a, x, x]", "[=x]", "[a]"),
        ("[a, b,\n c]", "1", "[a,\n c]"),
        (
            "[\n  a, # A\n  b, # B\n  c # C\n]",
            "1",
            "[\n  a, # A\n  c # C\n]",
        ),
        ("[\n  a, # A\n  b # B\n]", "1", "[\n  a # A\n]"),
        ("[\n  a,\n  b,\n]", "1", "[\n  a,\n]"),
    ]);
}

#[test]
fn a_block_scalar_above_gains_nothing() {
    check(&[
        ("a: |+\n  x\nb: 1\n\nc: 2\n", "b", "a: |+\n  x\nc: 2\n"),
        (
            "a: |\n  x\nb: {}\n  # of b\n# of c\nc: 2\n",
            "b",
            "a: |\n  x\n# of c\nc: 2\n",
        ),
        ("a: |\n  x\nb: 1", "b", "a: |\n  x\n"),
    ]);
}

#[test]
fn what_is_absent_is_refused_or_skipped() {
    assert!(delete("a: 1\n", "b").unwrap_err().is_missing());
    assert_eq!(
        delete("a: 1\n", ".").unwrap_err().to_string(),
        "cannot delete the whole document"
    );
    for missing in [Missing::Skip, Missing::Create] {
        assert_eq!(
            edit("a: 1\n", |editor| editor.delete(0, &path("b"), missing)).unwrap(),
            "a: 1\n"
        );
    }
}
