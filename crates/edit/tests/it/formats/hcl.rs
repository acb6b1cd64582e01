use serde_json::json;
use towpath_edit::Format::Hcl;

use super::{DELETE, check, check_errors, read};

#[test]
fn reads() {
    let text = "r \"t\" a {\n  n = -1.50\n  e = f(1) # c\n  s = \"$${x}\"\n  t = \"${x}-y\"\n\
        b {}\n  b { c = null }\n}\nh = <<-E\n  x\n   y\n  E\no = { \"a b\" = [true], (k) : 1 + 2 }\n";
    let block = json!({"n": -1.5, "e": "${f(1)}", "s": "${x}", "t": "${\"${x}-y\"}", "b": [{}, {"c": null}]});
    let object = json!({"a b": [true], "${(k)}": "${1 + 2}"});
    let expected = json!({"r": {"t": {"a": block}}, "h": "x\n y\n", "o": object});
    assert_eq!(read(Hcl, text), expected);
}

#[test]
#[rustfmt::skip]
fn sets() {
    check(Hcl, &[
        ["m \"a\" {\n  v   = \"1\" # c\n}\n", "m.a.v", "'1.10'", "m \"a\" {\n  v   = \"1.10\" # c\n}\n"],
        ["a = var.x", "a", "${var.x}", "a = var.x"],
        ["a = var.x", "a", "${var.y} %{if}", "a = \"$${var.y} %%{if}\""],
        ["a = 1", "a", "$${x}", "a = \"\\u0024$${x}\""],
        ["a = [var.x, var.y]", "a", "['${var.y}', '${var.x}']", "a = [var.y, var.x]"],
        ["a = <<-E\n    x\n  E\n", "a", r#""y\n ${z}\n""#, "a = <<-E\n    y\n     $${z}\n  E\n"],
        ["a = <<E\nx\nE\n", "a", r#""E\n""#, "a = \"E\\n\"\n"],
        ["a = <<E\nx\nE\n", "a", "y", "a = \"y\"\n"],
        ["a = 1\n", "a", "{b: 1, long: [1, 2]}", "a = {\n  b    = 1\n  long = [1, 2]\n}\n"],
        ["b {\n  n = 1 # c\n}\n", "b", "[{n: 1}, {n: 2}]", "b {\n  n = 1 # c\n}\n\nb {\n  n = 2\n}\n"],
        ["b { n = 1 }\nb { n = 2 }\n", "b[n=2].n", "3", "b { n = 1 }\nb { n = 3 }\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn creates() {
    check(Hcl, &[
        ["b {\n  long = 1\n\n  c {}\n}\n", "b.n", "2", "b {\n  long = 1\n  n    = 2\n\n  c {}\n}\n"],
        ["b {}\n", "b.n", "1", "b {\n  n = 1\n}\n"],
        ["b { m = 1 }\n", "b.n", "2", "b {\n  m = 1\n  n = 2\n}\n"],
        ["r \"t\" \"a\" {}\n", "r.u.b.n", "1", "r \"t\" \"a\" {}\n\nr \"u\" \"b\" {\n  n = 1\n}\n"],
        ["locals {}\n", "module.m.v", "x", "locals {}\n\nmodule \"m\" {\n  v = \"x\"\n}\n"],
        ["a = 1\n", "module.m", "x", "a = 1\nmodule = {\n  m = \"x\"\n}\n"],
        ["o = {\n  a = 1\n}\n", "o[b.c]", "2", "o = {\n  a = 1\n  \"b.c\" = 2\n}\n"],
        ["o = {\n  a = 1,\n}\n", "o.b", "2", "o = {\n  a = 1,\n  b = 2,\n}\n"],
        ["l = []\n", "l.-1", "x", "l = [\"x\"]\n"],
        ["l = [\n  <<E\nx\nE\n]\n", "l.-1", "1", "l = [\n  <<E\nx\nE\n,\n  1\n]\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn deletes() {
    check(Hcl, &[
        ["a {}\n\nb {\n}\n\nc {}\n", "b", DELETE, "a {}\n\nc {}\n"],
        ["r \"a\" {}\n\nr \"b\" {}\n\nn = 1\n", "r", DELETE, "n = 1\n"],
        ["b { n = 1 }\nb { n = 2 }\n", "b[0]", DELETE, "b { n = 2 }\n"],
        ["b { n = 1 }\n", "b.n", DELETE, "b {}\n"],
        ["l = [\n  1, # one\n  2, # two\n]\n", "l.1", DELETE, "l = [\n  1, # one\n]\n"],
        ["a = <<E\nx\nE\nb = 1", "b", DELETE, "a = <<E\nx\nE\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn refuses() {
    check_errors(Hcl, &[
        ["a = 1\na = 2\n", "a", "3", "2:1: invalid HCL: this attribute appears more than once"],
        ["o = {\n  a = 1\n  a = 2\n}\n", "o.a", "3", "3:3: invalid HCL: this key appears more than once"],
        ["a {}\na {}\n", "a.-1", "[{}, {}]", "1:1: cannot write `a[2]`: a list of blocks can hold only maps"],
        ["a = 1\na {}\n", "a", "3", "2:1: `a` is ambiguous"],
        ["a = 1\n", "[b c]", "1", "1:1: cannot write `[\"b c\"]`: `b c` is not a valid name"],
        ["m \"a\" {}\n", "m.b", "1", "1:1: cannot write `m.b`: `m \"b\"` is a block"],
        ["a = 1\nb = = 2\n", "a", "1", "2:5: invalid HCL"],
    ]);
}

#[test]
#[rustfmt::skip]
fn limits_the_keys_of_an_object_but_not_of_a_block() {
    let keys: String = (0..10_001).map(|n| format!("k{n} = 1\n")).collect();
    assert_eq!(read(Hcl, &format!("b {{\n{keys}}}\n"))["b"]["k10000"], 1);
    check_errors(Hcl, &[
        [&format!("a = 1\no = {{\n{keys}}}\n"), "a", "2", "2:5: this object has more than the limit of 10000 keys"],
    ]);
}
