use towpath_edit::{Format, Value};
use towpath_patch::json_patch;

use crate::support::{Outcome, assert_says, computed_42, edit, json, summary, value};

fn patched(text: &str, operations: &str) -> Outcome {
    let Value::List(operations) = value(&format!("[{operations}]")) else {
        unreachable!()
    };
    edit(Format::Yaml, text, |editor, document| {
        json_patch(editor, document, &operations)
    })
}

#[test]
fn the_examples_of_rfc_6902_hold() {
    for (before, operations, after) in [
        (
            "{foo: bar}",
            "{op: add, path: /baz, value: qux}",
            "{baz: qux, foo: bar}",
        ),
        (
            "{foo: [bar, baz]}",
            "{op: add, path: /foo/1, value: qux}",
            "{foo: [bar, qux, baz]}",
        ),
        (
            "{baz: qux, foo: bar}",
            "{op: remove, path: /baz}",
            "{foo: bar}",
        ),
        (
            "{foo: [bar, qux, baz]}",
            "{op: remove, path: /foo/1}",
            "{foo: [bar, baz]}",
        ),
        (
            "{baz: qux}",
            "{op: replace, path: /baz, value: boo}",
            "{baz: boo}",
        ),
        (
            "{a: {b: c}, d: {}}",
            "{op: move, from: /a/b, path: /d/e}",
            "{a: {}, d: {e: c}}",
        ),
        (
            "[all, grass, cows, eat]",
            "{op: move, from: /1, path: /3}",
            "[all, cows, eat, grass]",
        ),
        ("[a, 2]", "{op: test, path: /1, value: 2.0}", "[a, 2]"),
        (
            "{}",
            "{op: add, path: /a, value: {b: {}}, xyz: 1}",
            "{a: {b: {}}}",
        ),
        (
            "{/: 9, ~1: 10}",
            "{op: test, path: /~01, value: 10}",
            "{/: 9, ~1: 10}",
        ),
        (
            "[bar]",
            "{op: add, path: /-, value: [abc, def]}",
            "[bar, [abc, def]]",
        ),
        (
            "{a: 1}",
            "{op: copy, from: '', path: /}",
            "{a: 1, '': {a: 1}}",
        ),
    ] {
        let (text, _) = patched(before, operations).unwrap();
        assert_eq!(json(&text), json(after), "{operations}");
    }
}

#[test]
fn neighbours_keep_their_comments() {
    let before = "- x # one\n- x # two\n- 0755 # mode\n- on\n";
    for (operations, after, changes) in [
        (
            "{op: remove, path: /0}",
            "- x # two\n- 0755 # mode\n- on\n",
            "-[0]",
        ),
        (
            "{op: add, path: /2, value: z}",
            "- x # one\n- x # two\n- z\n- 0755 # mode\n- on\n",
            "+[2]",
        ),
        (
            "{op: move, from: /2, path: /0}",
            "- 0755\n- x # one\n- x # two\n- on\n",
            "-[2] +[0]",
        ),
        (
            "{op: add, path: /0, value: z}, {op: remove, path: /0}",
            before,
            "",
        ),
    ] {
        let (text, made) = patched(before, operations).unwrap();
        assert_eq!((&*text, &*summary(&made)), (after, changes));
    }
}

#[test]
fn computed_values_take_the_type_of_what_they_replace() {
    let operation = |op: &str, path: &str| {
        Value::Map(vec![
            ("op".into(), op.into()),
            ("path".into(), path.into()),
            ("value".into(), computed_42()),
        ])
    };
    let operations = [
        operation("test", "/2"),
        operation("test", "/3"),
        operation("replace", "/0"),
        operation("replace", "/1"),
        operation("add", "/0"),
    ];
    let patch = |editor: &mut _, document| json_patch(editor, document, &operations);
    let (text, _) = edit(Format::Yaml, "[a, 1, '42', 42]", patch).unwrap();
    assert_eq!(text, "[42, \"42\", 42, '42', 42]");
}

#[test]
fn errors_name_the_operation_and_its_pointer() {
    let before = "a: &x [1]\nb: *x\nbig: 123456789012345678901\n";
    for (operations, reason) in [
        (
            "{op: remove, path: /big}, {op: remove, path: /big}",
            "JSON patch operation 2 (remove `/big`): there is no key `big`",
        ),
        ("{op: add, path: /c/d, value: 1}", "no key `c`"),
        (
            "{op: add, path: /a/2, value: 1}",
            "no item 2 in a list of 1",
        ),
        (
            "{op: add, path: /a/0/b, value: 1}",
            "neither a map nor a list",
        ),
        ("{op: remove, path: /a/00}", "`00` is not the index"),
        ("{op: remove, path: /a/-}", "`-` is not the index"),
        ("{op: remove, path: ''}", "whole document"),
        ("{op: remove, path: a}", "must start with `/`"),
        ("{op: remove, path: /~2}", "`~0`"),
        (
            "{op: move, from: /a, path: /a/0}",
            "(move `/a` to `/a/0`): cannot move",
        ),
        ("{op: test, path: /a/0, value: '1'}", "different value"),
        (
            "{op: test, path: /big, value: 123456789012345678902}",
            "different value",
        ),
        ("{op: add, path: /c}", "`value` is missing"),
        ("{op: add, path: /c, op: remove}", "`op` is given twice"),
        ("{op: set, path: /c}", "`op` must be"),
        ("add", "must be a map"),
        ("{op: add, path: /b/0, value: 2}", "&x"),
        ("{op: remove, path: /b/0}", "&x"),
    ] {
        assert_says(&patched(before, operations).unwrap_err(), reason);
    }
}

#[test]
fn copies_cannot_nest_without_end() {
    let operations = "{op: copy, from: '', path: /a},".repeat(300);
    assert_says(&patched("a: 1", &operations).unwrap_err(), "limit of 256");
}

/// The splices all belong to one change, so they were made by one edit.
#[test]
fn insertions_all_over_a_list_are_one_edit_and_leave_comments_in_place() {
    const COUNT: usize = 1500;
    let add = |n| format!("{{op: add, path: /l/{}, value: new{n}}}", 2 * n);
    let operations: Vec<_> = (0..COUNT).map(|n| value(&add(n))).collect();
    for (format, open, old, new, close) in [
        (Format::Yaml, "l:\n", "- oldN # N\n", "- newN\n", ""),
        (
            Format::Toml,
            "l = [\n",
            "  \"oldN\", # N\n",
            "  \"newN\",\n",
            "]\n",
        ),
    ] {
        let file = |item: &str| {
            let items = (0..COUNT).map(|n| item.replace('N', &n.to_string()));
            format!("{open}{}{close}", items.collect::<String>())
        };
        let (after, changes) = edit(format, &file(old), |editor, document| {
            json_patch(editor, document, &operations)
        })
        .unwrap();
        assert_eq!(after, file(&format!("{new}{old}")));
        assert_eq!(changes.len(), COUNT);
        assert!(changes[1..].iter().all(|change| change.splices.is_empty()));
    }
}
