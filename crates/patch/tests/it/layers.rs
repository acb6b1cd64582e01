use towpath_patch::merge_yaml_layers;

use crate::support::{assert_says, case};

#[test]
fn recorded_cases_hold() {
    for name in ["empty-layer", "keeps-aliases", "keeps-boolean-words"] {
        let file = |path| case(&format!("merge-{name}/{path}.yaml"));
        let merged = merge_yaml_layers(&[&file("before/base"), &file("before/prod")]);
        assert_eq!(merged.unwrap(), file("after/merged"));
    }
}

#[test]
fn later_layers_win_and_keep_their_meaning() {
    for (layers, merged) in [
        (&[][..], ""),
        (&["# only\n", ""], "# only\n"),
        (&["# head\n", "a: 1\n"], "# head\na: 1\n"),
        (
            &["a: 1 # a\nb: 2\nc:\n", "b: null\nd: 3", "d: 4"],
            "a: 1 # a\nc:\nd: 4\n",
        ),
        (&["a: [1, 2]\n", "a: [3]"], "a: [3]\n"),
        (&["a: {b: 1}\n", "a: ~", "a: {c: 2}"], "a: {c: 2}\n"),
        (
            &[
                "a: 1\n",
                "a: on\nb: 'on'\nc: \"1.10\"\nd: 1.10\ne: [no, 0755, 1_000]\nf: !!str no",
            ],
            "a: on\nb: \"on\"\nc: \"1.10\"\nd: 1.10\ne:\n- no\n- 0755\n- 1_000\nf: \"no\"\n",
        ),
        (
            &["a: on\nb: 'on'\nc: 'x'\n", "{a: 'on', b: on, c: z}"],
            "a: \"on\"\nb: on\nc: 'z'\n",
        ),
        (
            &["a: !Ref x\r\n", "b: &b [1]\nc: *b # !no\n"],
            "a: !Ref x\r\nb:\r\n- 1\r\nc:\r\n- 1\r\n",
        ),
        (
            &["a: &x\n  k: 1\n  l: on\nb: *x\n", "b: {k: 2}"],
            "a: &x\n  k: 1\n  l: on\nb:\n  k: 2\n  l: on\n",
        ),
        (&["a: &x 1\nb: *x\n", "a: 2"], "a: &x 2\nb: 1\n"),
    ] {
        assert_eq!(merge_yaml_layers(layers).unwrap(), merged);
    }
}

#[test]
fn an_error_names_its_layer_and_line() {
    for (layer, reason, line) in [
        ("a: 1\nb: }\n", "invalid YAML", 2),
        ("a: 1\n---\nb: 2\n", "one document", 3),
        ("a: 1\na: 2\n", "more than once", 2),
        ("a: 1\nb: !Ref x\n", "`!Ref`", 2),
        ("a: !If\n  - x\n", "`!If`", 2),
    ] {
        let (index, error) = merge_yaml_layers(&["a: 0\n", "", layer]).unwrap_err();
        assert_says(&error, reason);
        assert_eq!((index, error.position().unwrap().0), (2, line));
    }
}
