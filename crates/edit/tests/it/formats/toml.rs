use serde_json::json;
use towpath_edit::Format::Toml;

use super::{DELETE, check, check_errors, read};

#[test]
fn reads() {
    let text = "n = [1_000, 0xFF, 0b11, +1.5]\nd = 1979-05-27 07:32:00Z\ns = '''\r\na\r\nb'''\n\
        [[x.y]]\na.b = 1\n[x.y.z]\n[[x.y]]\n[x]\nw = { p.q = true }\n";
    let expected = json!({
        "n": [1000, 255, 3, 1.5], "d": "1979-05-27 07:32:00Z", "s": "a\nb",
        "x": {"y": [{"a": {"b": 1}, "z": {}}, {}], "w": {"p": {"q": true}}},
    });
    assert_eq!(read(Toml, text), expected);
}

#[test]
#[rustfmt::skip]
fn sets() {
    check(Toml, &[
        ["[a.b]\n  tag   = \"1\"  # c\n", "a.b.tag", "v2", "[a.b]\n  tag   = \"v2\"  # c\n"],
        ["a = 'x'", "a", "y\\z", "a = 'y\\z'"],
        ["a = 'x'", "a", "it's", "a = \"it's\""],
        ["a = \"\"\"\nx\n\"\"\"\n", "a", r#""\"y\"\nz\n""#, "a = \"\"\"\n\"y\"\nz\n\"\"\"\n"],
        ["a = '''x'''\n", "a", r#""y\nz""#, "a = '''y\nz'''\n"],
        ["a = 2024-01-05", "a", "2025-02-06T10:00:00Z", "a = 2025-02-06T10:00:00Z"],
        ["a = 2024-01-05", "a", "soon", "a = \"soon\""],
        ["a = \"x\"", "a", "2024-01-05", "a = \"2024-01-05\""],
        ["a = [2024-01-05, 1]", "a", "[1, 2024-01-05]", "a = [1, 2024-01-05]"],
        ["a = 1_000", "a", "1000", "a = 1_000"],
        ["a = 1", "a", "[-.inf, 0x1F, {b: 1.}]", "a = [-inf, 0x1F, { b = 1.0 }]"],
        ["x = 1\n\n[a]\nb = 1\n", "a", "2", "x = 1\na = 2\n"],
        ["a.b = 1\n", "a", "{}", "a = {}\n"],
        ["[[a]]\nn = 1 # one\n\n[[a]]\nn = 3 # three\n", "a", "[{n: 1}, {n: 2}, {n: 3}]", "[[a]]\nn = 1 # one\n\n[[a]]\nn = 2\n\n[[a]]\nn = 3 # three\n"],
        ["[[a]]\nn = 1 # one\n", "a", "[{n: 0}, {n: 1}]", "[[a]]\nn = 0\n\n[[a]]\nn = 1 # one\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn creates() {
    check(Toml, &[
        ["[a]\n  tag   = 1\n\n[b]\n", "a.n", "2", "[a]\n  tag   = 1\n  n     = 2\n\n[b]\n"],
        ["# file\n\n# a\n[a]\n", "n", "1", "# file\n\nn = 1\n\n# a\n[a]\n"],
        ["a.b = 1\nc = 2", "a.d", "3", "a.b = 1\na.d = 3\nc = 2"],
        ["a = 1\n# end\n", "b.c.d", "x", "a = 1\n# end\n\n[b.c]\nd = \"x\"\n"],
        ["[a.b]\n[c]\n", "a.n", "1", "[a.b]\n\n[a]\nn = 1\n[c]\n"],
        ["[d]\nx = { v = 1 }\n", "d.y.v", "2", "[d]\nx = { v = 1 }\ny = { v = 2 }\n"],
        ["x = { a.b = 1, c = 2 }", "x.a.d", "3", "x = { a.b = 1, a.d = 3, c = 2 }"],
        ["x = {}", "x[a.b]", "1", "x = { \"a.b\" = 1 }"],
        ["x = [\n  1,\n]\n", "x.-1", "2", "x = [\n  1,\n  2,\n]\n"],
        ["[[a]]\n[a.b]\n\n[c]\n", "a.-1", "{n: 1}", "[[a]]\n[a.b]\n\n[[a]]\nn = 1\n\n[c]\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn deletes() {
    check(Toml, &[
        ["a = 1\n# above\nb = 2 # b\nc = 3", "b", DELETE, "a = 1\n# above\nc = 3"],
        ["a = 1\nb = 2", "b", DELETE, "a = 1"],
        ["[a]\nx = 1\n\n[b]\n\n[a.c]\ny = 1\n", "a", DELETE, "[b]\n"],
        ["[a]\nx = 1\n", "a.x", DELETE, "[a]\n"],
        ["a.b = 1\nc = 2\n", "a.b", DELETE, "c = 2\n"],
        ["x = { a.b = 1, c = 2, a.d = 3 }", "x.a", DELETE, "x = { c = 2 }"],
    ]);
}

#[test]
#[rustfmt::skip]
fn refuses() {
    check_errors(Toml, &[
        ["a = 1", "a", "[null]", "1:5: cannot write `a`: TOML has no null"],
        ["a = 1", "a", "9223372036854775808", "1:5: cannot write `a`: `9223372036854775808` does not fit"],
        ["a = 1", ".", "[1]", "1:1: cannot write `.`: a TOML document is a map"],
        ["[[a]]", "a.-1", "1", "1:3: cannot write `a[1]`: an array of tables can hold only maps"],
        ["a = 1\na = 2", "a", "1", "2:1: invalid TOML: the key `a` appears more than once"],
        ["[a]\n[a]", "a", "1", "2:2: invalid TOML: the key `a`"],
        ["a = {}\n[a.b]", "a", "1", "2:2: invalid TOML: the key `a`"],
        ["a.b = 1\n[a]", "a", "1", "2:2: invalid TOML: the key `a`"],
        ["a = 1\nb = x", "a", "1", "2:5: invalid TOML"],
        ["a = 2024-13-01", "a", "1", "1:5: invalid TOML"],
    ]);
}
