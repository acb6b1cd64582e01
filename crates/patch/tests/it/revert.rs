use towpath_edit::{Editor, Format, Missing, Path, Value};
use towpath_patch::{Versions, revert};

/// The text, and the conflicts joined by commas.
fn undo(format: Option<Format>, [before, after, current]: [&str; 3]) -> (String, String) {
    let reverted = revert(
        format,
        Versions {
            before,
            after,
            current,
        },
    )
    .unwrap();
    let name = |it: String| if it.is_empty() { "all".to_owned() } else { it };
    let conflicts: Vec<_> = reverted.conflicts.into_iter().map(name).collect();
    (reverted.text, conflicts.join(", "))
}

#[track_caller]
fn gives(format: Format, texts: [&str; 3], expected: &str) {
    assert_eq!(
        undo(Some(format), texts),
        (expected.to_owned(), String::new())
    );
}

#[test]
fn a_neighbours_change_stays_on_the_next_line_or_the_same() {
    gives(
        Format::Yaml,
        [
            "a: v1\nb: v1\n",
            "a: \"1.10\"\nb: v1\n",
            "a: \"1.10\"\nb: v2\n",
        ],
        "a: v1\nb: v2\n",
    );
    gives(
        Format::Yaml,
        [
            "x: {a: 'v1', b: 1}\n",
            "x: {a: 'v2', b: 1}\n",
            "x: {a: 'v2', b: 2}\n",
        ],
        "x: {a: 'v1', b: 2}\n",
    );
    gives(
        Format::Yaml,
        ["a: v1\r\n", "a: \"1.10\"\r\n", "a: \"1.10\" # why\r\n"],
        "a: v1 # why\r\n",
    );
    gives(
        Format::Json,
        [r#"{"a":1,"b":1}"#, r#"{"a":2,"b":1}"#, r#"{"a":2,"b":3}"#],
        r#"{"a":1,"b":3}"#,
    );
    gives(
        Format::Toml,
        ["a = 0x10\nb = 1\n", "a = 2\nb = 1\n", "a = 2\nb = 5\n"],
        "a = 0x10\nb = 5\n",
    );
    gives(
        Format::Hcl,
        ["a = var.x\nb = 1\n", "a = 2\nb = 1\n", "a = 2\nb = 5\n"],
        "a = var.x\nb = 5\n",
    );
    gives(
        Format::Env,
        ["A=1\nB=1\n", "A='x y'\nB=1\n", "A='x y'\nB=2\n"],
        "A=1\nB=2\n",
    );
}

#[test]
fn created_keys_go_and_deleted_ones_return_to_their_place() {
    let before = "a: 1\n# about b\nb: {deep: [1]}   # kept\nc: 1\n";
    let after = "a: 1\nc: 1\nnew:\n  mine: 1\n";
    gives(
        Format::Yaml,
        [before, after, "a: 2\nc: 3\nnew:\n  mine: 1\n"],
        &before.replace("a: 1", "a: 2").replace("c: 1", "c: 3"),
    );
    gives(
        Format::Yaml,
        [before, after, &format!("{after}  theirs: 1\n")],
        &format!("{before}new:\n  theirs: 1\n"),
    );
    gives(
        Format::Yaml,
        ["", "mine: 1\n", "mine: 1\ntheirs: 1\n"],
        "theirs: 1\n",
    );
    gives(
        Format::Json,
        [
            "{\n  \"a\": 1\n}\n",
            "{\n  \"a\": 1,\n  \"b\": 1\n}\n",
            "{\n  \"a\": 1,\n  \"b\": 1,\n  \"c\": 1\n}\n",
        ],
        "{\n  \"a\": 1,\n  \"c\": 1\n}\n",
    );
}

#[test]
fn a_value_that_has_moved_gets_its_own_spelling_back() {
    let current = "b: 1\nc: 1\nd: 1\na: \"1.10\"\n";
    gives(
        Format::Yaml,
        [
            "a: v1\nb: 1\nc: 1\nd: 1\n",
            "a: \"1.10\"\nb: 1\nc: 1\nd: 1\n",
            current,
        ],
        "b: 1\nc: 1\nd: 1\na: v1\n",
    );
}

#[test]
fn items_go_by_their_names_or_else_by_their_places() {
    let item = |name: &str, tag: &str| format!("- name: {name}\n  tag: {tag}\n");
    let current = item("new", "v2") + &item("b", "v2") + &item("a", "v2");
    gives(
        Format::Yaml,
        [
            &(item("a", "v1") + &item("b", "v1")),
            &(item("a", "v2") + &item("b", "v1")),
            &current,
        ],
        &(item("new", "v2") + &item("b", "v2") + &item("a", "v1")),
    );
    gives(
        Format::Yaml,
        ["- x\n- x\n- x\n", "- y\n- x\n- x\n", "- y\n- y\n- x\n"],
        "- x\n- y\n- x\n",
    );
    gives(
        Format::Yaml,
        ["r: [a]\n", "r: [a, b]\n", "r: [a, b, c]\n"],
        "r: [a, c]\n",
    );
    gives(
        Format::Yaml,
        ["r: [a, b, c]\n", "r: [a, c]\n", "r: [z, a, c]\n"],
        "r: [z, a, b, c]\n",
    );
    gives(
        Format::Yaml,
        ["r: [a, b]\n", "r: [a]\n", "r: [a, b, c]\n"],
        "r: [a, b, c]\n",
    );
}

#[test]
fn an_item_is_found_in_a_list_that_has_lost_one_and_gained_one() {
    gives(
        Format::Yaml,
        ["[a, b]", "[a, b, mine]", "[a, mine, c]"],
        "[a, c]",
    );
}

#[test]
fn documents_come_and_go_by_kind_and_name() {
    let doc = |name: &str, n: u8| format!("kind: K\nmetadata: {{name: {name}}}\nn: {n}\n");
    let bundle = |docs: &[String]| docs.join("---\n");
    let (before, after) = (
        bundle(&[doc("old", 1), doc("a", 1)]),
        bundle(&[doc("a", 2), doc("new", 1)]),
    );
    gives(
        Format::Yaml,
        [
            &before,
            &after,
            &bundle(&[doc("a", 2), doc("new", 1), doc("theirs", 1)]),
        ],
        &bundle(&[doc("old", 1), doc("a", 1), doc("theirs", 1)]),
    );
    let (_, conflicts) = undo(
        Some(Format::Yaml),
        [&before, &after, &bundle(&[doc("a", 3), doc("new", 1)])],
    );
    assert_eq!(conflicts, "n of K/a");
}

#[test]
fn a_value_that_was_changed_again_is_a_conflict_and_the_only_one_overruled() {
    let yaml = |texts| undo(Some(Format::Yaml), texts);
    let (before, after) = ("x:\n  a: v1\n  b: 1\n", "x:\n  a: v2\n  b: 1\n");
    assert_eq!(
        yaml([before, after, "x:\n  a: hot\n  b: 2\n"]),
        ("x:\n  a: v1\n  b: 2\n".into(), "x.a".into())
    );
    assert_eq!(yaml([before, after, "x:\n  b: 2\n"]).1, "x.a");
    assert_eq!(
        yaml(["a: 1\n", "a: 1\nb: 1\n", "a: 1\nb: 2\n"]),
        ("a: 1\n".into(), "b".into())
    );
    assert_eq!(yaml([before, after, "x:\n  a: v1\n  b: 2\n"]).1, "");
}

#[test]
fn other_text_goes_by_lines() {
    let (before, after) = ("FROM a:1\nFROM b:1\n{{ end", "FROM a:2\nFROM b:1\n{{ end");
    for format in [None, Some(Format::Yaml)] {
        let undone = |current| undo(format, [before, after, current]);
        assert_eq!(
            undone("# top\nFROM a:2\nFROM b:2\n{{ end"),
            ("# top\nFROM a:1\nFROM b:2\n{{ end".into(), String::new())
        );
        assert_eq!(
            undone("FROM a:3\nFROM b:2\n{{ end"),
            ("FROM a:1\nFROM b:2\n{{ end".into(), "line 1".into())
        );
    }
}

/// Undoing one of two changes to different keys gives the text that the other alone would have.
#[test]
fn undoing_an_edit_leaves_exactly_the_later_ones() {
    let samples = [
        (
            Format::Yaml,
            "a: v1 # c\nb: 'v1'\nc: v1\nd: \"v1\"\ne: v1\n",
        ),
        (Format::Yaml, "{a: v1, b: v1, c: v1, d: v1, e: v1}\r\n"),
        (
            Format::Json,
            "{\n  \"a\": \"v1\",\n  \"b\": \"v1\",\n  \"c\": \"v1\", \"d\": \"v1\",\n  \"e\": \"v1\"\n}\n",
        ),
        (
            Format::Toml,
            "a = 'v1'\nb = \"v1\"\nc = 'v1' # c\nd = 'v1'\ne = 'v1'\n",
        ),
        (Format::Properties, "a=v1\nb = v1\nc:v1\nd=v1\ne=v1\n"),
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for (format, before) in samples.into_iter().cycle().take(500) {
        let mut keys = ["a", "b", "c", "d", "e"];
        random.shuffle(&mut keys);
        let values = keys.map(|_| random.choice(["v1", "v2", "1.10", "it's", "x y"]).unwrap());
        let set = |text: &str, places: std::ops::Range<usize>| {
            let mut editor = Editor::new(format, text).unwrap();
            for at in places {
                let (path, value) = (Path::root().key(keys[at]), Value::from(values[at]));
                editor.set(0, &path, &value, Missing::Refuse).unwrap();
            }
            editor.into_text()
        };
        let after = set(before, 0..2);
        gives(
            format,
            [before, &after, &set(&after, 2..5)],
            &set(before, 2..5),
        );
    }
}

#[test]
fn items_with_no_name_go_by_what_the_change_did_not_write() {
    let (before, after) = (
        "- {env: dev, tag: v2}\n- {env: prod, tag: v1}\n",
        "- {env: dev, tag: v2}\n- {env: prod, tag: v2}\n",
    );
    gives(
        Format::Yaml,
        [
            before,
            after,
            "- {env: prod, tag: v2, n: 1}\n- {env: dev, tag: v2, n: 1}\n",
        ],
        "- {env: prod, tag: v1, n: 1}\n- {env: dev, tag: v2, n: 1}\n",
    );
    let (_, conflicts) = undo(Some(Format::Yaml), ["[v1, v1]", "[v2, v1]", "[v3, v2]"]);
    assert_eq!(conflicts, "[0]");
}

#[test]
fn an_order_is_restored() {
    gives(
        Format::Yaml,
        ["[a, b, c]", "[c, a, b]", "[c, a, b, d]"],
        "[a, b, c, d]",
    );
    let list = |names: &str| {
        names
            .chars()
            .map(|it| format!("- name: {it}\n"))
            .collect::<String>()
    };
    gives(
        Format::Yaml,
        [&list("abc"), &list("cab"), &list("cabd")],
        &list("abcd"),
    );
}

#[test]
fn what_would_be_left_without_its_name_is_a_conflict() {
    let created = "kind: ConfigMap\nmetadata: {name: a}\ndata:\n  p: a\n";
    let yaml = |texts: [&str; 3]| undo(Some(Format::Yaml), texts).1;
    assert_eq!(yaml(["", created, &format!("{created}  q: b\n")]), "all");
    assert_eq!(
        yaml(["[a]", "[a, {name: V}]", "[a, {name: V, note: x}]"]),
        "[1]"
    );
}

#[test]
fn an_inherited_value_is_inherited_again_and_an_anchor_in_use_is_not_removed() {
    let file = |base: &str, own: &str| format!("d: &d\n  tag: {base}\n\nprod:\n  <<: *d\n{own}");
    gives(
        Format::Yaml,
        [
            &file("v1", ""),
            &file("v1", "  tag: v2\n"),
            &file("v5", "  tag: v2\n"),
        ],
        &file("v5", ""),
    );
    let (before, after, current) = ("z: 1\n", "z: 1\ntag: v2\n", "z: 9\ntag: &t v2\nside: *t\n");
    assert!(
        revert(
            Some(Format::Yaml),
            Versions {
                before,
                after,
                current
            }
        )
        .is_err()
    );
}
