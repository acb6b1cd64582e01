use serde_json::json;
use towpath_edit::{Data, yaml};

use crate::support::json;

#[test]
fn scalars_follow_the_core_schema() {
    for (text, expected) in [
        (
            "[~, null, True, FALSE, yes, off, 2024-01-01]",
            json!([null, null, true, false, "yes", "off", "2024-01-01"]),
        ),
        (
            "[1, -2, +3, 0x1F, 0o17, 0755, 1.5, .5, 1e3, 1_000]",
            json!([1, -2, 3, 31, 15, 755, 1.5, 0.5, 1000.0, "1_000"]),
        ),
        (
            "[.inf, .nan, 52e9071, 1e-999, 18446744073709551616]",
            json!([".inf", ".nan", "52e9071", "1e-999", "18446744073709551616"]),
        ),
        ("[18446744073709551615]", json!([u64::MAX])),
        (
            "['1', !!str 2, ! 3, !!int '4', !mine 5, !!str , '']",
            json!(["1", "2", "3", 4, 5, "", ""]),
        ),
        (
            "{1: a, true: b, ? [c, d] : e, f}",
            json!({"1": "a", "true": "b", "[c, d]": "e", "f": null}),
        ),
    ] {
        assert_eq!(json(text), [expected]);
    }
    assert_eq!(
        yaml::read("1.10").unwrap()[0].data,
        Data::Number("1.10".into())
    );
}

#[test]
fn a_byte_order_mark_in_a_block_scalar_is_text() {
    assert_eq!(json("|\n\u{feff}\n"), [json!("\u{feff}\n")]);
}

#[test]
fn merges_yield_to_own_keys_and_to_earlier_maps() {
    let text = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2, z: 2}\nc: {z: 3, <<: [{x: 0}, *b]}\nd: {'<<': *a, e: {<<: 1}}\n";
    let read = &json(text)[0];
    assert_eq!(read["c"], json!({"z": 3, "x": 0, "y": 2}));
    assert_eq!(read["d"], json!({"<<": {"x": 1, "y": 1}, "e": {"<<": 1}}));
}

#[test]
fn duplicates_are_kept_and_the_last_wins() {
    let node = &yaml::read("a: x\nb: y\na: z\n").unwrap()[0];
    let Data::Map(entries) = &node.data else {
        panic!()
    };
    assert_eq!(
        entries
            .iter()
            .map(|entry| (&*entry.key, entry.key_at))
            .collect::<Vec<_>>(),
        [("a", 0), ("b", 5), ("a", 10)]
    );
    assert_eq!(node.get("a").unwrap().as_str(), Some("z"));
    assert_eq!(node.to_json(), json!({"a": "z", "b": "y"}));
}

#[test]
fn offsets_count_bytes_of_the_whole_text() {
    let text = "\u{feff}é: ü\n---\nlist:\n- x\nblock: &b |\n  y\n";
    let nodes = yaml::read(text).unwrap();
    assert_eq!(nodes[0].get("é").unwrap().at, text.find('ü').unwrap());
    assert_eq!(nodes[1].get("list").unwrap().at, text.find("- x").unwrap());
    assert_eq!(nodes[1].get("block").unwrap().at, text.find('|').unwrap());
}

#[test]
fn a_tab_that_indents_is_reported_on_its_own_line() {
    for (text, place) in [
        ("a:\n  b: 1\n\tc: 2\n", (3, 1)),
        ("a:\n\t- b\n", (2, 2)),
        ("a:\r\n  b: x\ty\r\n \tc: 2\r\n", (3, 2)),
    ] {
        let error = yaml::read(text).unwrap_err();
        assert_eq!(error.position(), Some(place));
        assert!(error.to_string().ends_with("use spaces"), "{error}");
    }
}

#[test]
fn a_syntax_error_has_its_position_apart() {
    let text = "\u{feff}a: 1\r\n---\r\né: *nowhere\r\n";
    let error = yaml::read(text).unwrap_err();
    assert_eq!(error.offset(), text.find('*'));
    assert_eq!(error.position(), Some((3, 4)));
    assert!(
        error.to_string().starts_with("invalid YAML: ")
            && error.to_string().ends_with("unknown anchor"),
        "{error}"
    );
    assert!(yaml::Editor::new(text).is_err());
}

#[test]
fn documents_come_without_their_markers() {
    for (text, expected) in [
        ("", vec![]),
        ("# only a comment\n", vec![]),
        (
            "\u{feff}# one\na: 1\n---\n# two\nb: |\n  ---\n",
            vec!["# one\na: 1\n", "# two\nb: |\n  ---\n"],
        ),
        (
            "%YAML 1.2\n--- a\n... # end\n...\nb\n---\n--- # c\nd",
            vec!["a\n", "b\n", "", "# c\nd"],
        ),
        ("---\r\na: 1\r\n...\r\n", vec!["a: 1\r\n"]),
    ] {
        let pieces: Vec<_> = yaml::documents(text)
            .unwrap()
            .into_iter()
            .map(|range| &text[range])
            .collect();
        assert_eq!(pieces, expected);
        assert_eq!(json(text).len(), expected.len());
    }
}
