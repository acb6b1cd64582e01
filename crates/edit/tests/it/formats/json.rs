use towpath_edit::Format::Json;

use super::{DELETE, check, check_errors};

#[test]
#[rustfmt::skip]
fn sets() {
    check(Json, &[
        [r#"{"a" : "x" /* c */}"#, "a", "'<&é\"'", r#"{"a" : "<&é\"" /* c */}"#],
        [r#"{"a": "\u0078"}"#, "a", "x", r#"{"a": "\u0078"}"#],
        ["[1, 2, 3, 4]", ".", "[0x1F, +.5, 007, 1.10]", "[31, 0.5, 7, 1.10]"],
        ["{\n\t\"a\": null\n}\n", "a", "{b: [1]}", "{\n\t\"a\": {\n\t\t\"b\": [\n\t\t\t1\n\t\t]\n\t}\n}\n"],
        ["[\n  1, // one\n  2, // two\n  3 // three\n]", ".", "[1, 9, 2, 4]", "[\n  1, // one\n  9,\n  2, // two\n  4 // three\n]"],
        ["[\n  1, // one\n  2, // two\n  3 // three\n]", ".", "[0, 1, 3]", "[\n  0,\n  1, // one\n  3 // three\n]"],
        ["{\n  \"a\": 1, // a\n  \"b\": 2\n}", ".", "{a: 1, c: 3}", "{\n  \"a\": 1, // a\n  \"c\": 3\n}"],
        [r#"{"a": 1}"#, ".", "{b: 2}", r#"{"b": 2}"#],
        [r#"{"a": 1, "a": 2, "b": 3}"#, "b", "4", r#"{"a": 1, "a": 2, "b": 4}"#],
    ]);
}

#[test]
#[rustfmt::skip]
fn creates() {
    check(Json, &[
        ["{\n  \"a\": 1 // c\n}", "b", "2", "{\n  \"a\": 1, // c\n  \"b\": 2\n}"],
        ["[\n  1,\n]\n", "-1", "2", "[\n  1,\n  2,\n]\n"],
        [r#"{"a":[1]}"#, "b.c", "[1, 2]", r#"{"a":[1],"b":{"c":[1,2]}}"#],
        [r#"{ "a": 1 }"#, "b", "2", r#"{ "a": 1, "b": 2 }"#],
        ["{\n    \"a\": []\n}", "a.-1", "x", "{\n    \"a\": [\n        \"x\"\n    ]\n}"],
        ["[\n  // none\n]", "-1", "1", "[\n  1\n  // none\n]"],
        ["[\n  {\"n\": 1}\n]", "[n=2].m", "3", "[\n  {\"n\": 1},\n  {\"n\": 2, \"m\": 3}\n]"],
        ["// c\n", "a", "1", "// c\n{\n  \"a\": 1\n}\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn deletes() {
    check(Json, &[
        ["[1, 2, 3]", "0", DELETE, "[2, 3]"],
        ["[ 1, 2, 3 ]", "2", DELETE, "[ 1, 2 ]"],
        ["[1, 2, 2]", "[=2]", DELETE, "[1]"],
        ["[\n  1, // one\n  // above\n  2 // two\n]", "1", DELETE, "[\n  1 // one\n  // above\n]"],
        ["{\n  \"a\": 1 // a\n}\n", "a", DELETE, "{}\n"],
        ["{\n  // keep\n  \"a\": 1\n}\n", "a", DELETE, "{\n  // keep\n}\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn refuses() {
    check_errors(Json, &[
        ["{\"a\": 1,\n \"a\": 2}", "a", "3", "2:2: `a` is ambiguous"],
        ["{\"a\": 1}", "a", ".inf", "1:7: cannot write `a`: `.inf` is not a finite number"],
        ["{\n  a: 1}", "a", "1", "2:3: invalid JSON"],
        ["[1 2]", "0", "1", "1:3: invalid JSON"],
        ["{} {}", "a", "1", "1:4: invalid JSON"],
        ["{}", ".", DELETE, "0:0: cannot delete the whole document"],
    ]);
}
