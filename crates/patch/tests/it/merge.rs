use towpath_edit::{Format, Value};
use towpath_patch::merge;

use crate::support::{Outcome, assert_says, computed_42, edit, json, summary, value};

fn merged(text: &str, patch: &Value) -> Outcome {
    edit(Format::Yaml, text, |editor, document| {
        merge(editor, document, patch)
    })
}

#[test]
fn the_examples_of_rfc_7386_hold() {
    for (before, patch, after) in [
        ("{a: b}", "{a: c}", "{a: c}"),
        ("{a: b}", "{b: c}", "{a: b, b: c}"),
        ("{a: b}", "{a: null}", "{}"),
        ("{a: b, b: c}", "{a: null}", "{b: c}"),
        ("{a: [b]}", "{a: c}", "{a: c}"),
        ("{a: c}", "{a: [b]}", "{a: [b]}"),
        ("{a: {b: c}}", "{a: {b: d, c: null}}", "{a: {b: d}}"),
        ("{a: [{b: c}]}", "{a: [1]}", "{a: [1]}"),
        ("[a, b]", "[c, d]", "[c, d]"),
        ("{a: b}", "[c]", "[c]"),
        ("{a: foo}", "null", "null"),
        ("{a: foo}", "bar", "bar"),
        ("{e: null}", "{a: 1}", "{e: null, a: 1}"),
        ("[1, 2]", "{a: b, c: null}", "{a: b}"),
        ("{}", "{a: {bb: {ccc: null}}}", "{a: {bb: {}}}"),
    ] {
        let (text, _) = merged(before, &value(patch)).unwrap();
        assert_eq!(json(&text), json(after), "{before} with {patch}");
    }
}

#[test]
fn only_what_differs_is_written() {
    for (before, patch, after, changes) in [
        (
            "a:\n  v: 1.10 # v\n  m: 0755\n  old: 1\nb: on\n",
            "{a: {v: 1.10, old: null, new: x}}",
            "a:\n  v: 1.10 # v\n  m: 0755\n  new: x\nb: on\n",
            "+a.new -a.old",
        ),
        (
            "l:\n- a # A\n- b # B\n- c # C\n- d # D\n",
            "{l: [x, a, c, z, d, e]}",
            "l:\n- x\n- a # A\n- c # C\n- z\n- d # D\n- e\n",
            "-l[1] +l[0] +l[3] +l[5]",
        ),
        ("a: yes\n", "{a: 'yes'}", "a: \"yes\"\n", "~a"),
        (
            "a: &x {t: 1}\nb: *x\n",
            "{a: {t: 2}}",
            "a: &x {t: 2}\nb: *x\n",
            "~a.t",
        ),
        (
            "a: &x {t: 1}\nb: *x\n",
            "{b: {t: 2}, a: {t: 2}}",
            "a: &x {t: 2}\nb: *x\n",
            "~a.t",
        ),
        (
            "a: &x 1\nb: *x\n",
            "{a: 2, b: 1}",
            "a: &x 2\nb: 1\n",
            "~a ~b",
        ),
        (
            "a: &x [1]\nb: *x\n",
            "{b: [1, 2]}",
            "a: &x [1]\nb:\n- 1\n- 2\n",
            "~b",
        ),
        (
            "a: &x {t: 1}\nb:\n  <<: *x\n",
            "{b: {t: 2}}",
            "a: &x {t: 1}\nb:\n  <<: *x\n  t: 2\n",
            "~b.t",
        ),
        ("a: 1\n---\n# end\n", "{a: 2}", "a: 2\n---\n# end\n", "~a"),
        ("", "{a: 2}", "a: 2\n", "~."),
    ] {
        let (text, made) = merged(before, &value(patch)).unwrap();
        assert_eq!((&*text, &*summary(&made)), (after, changes));
    }
}

#[test]
fn computed_values_take_the_type_of_their_destination() {
    let patch = Value::Map(
        ["s", "i", "new"]
            .map(|key| (key.into(), computed_42()))
            .into(),
    );
    let (text, _) = merged("s: a\ni: 1\n", &patch).unwrap();
    assert_eq!(text, "s: \"42\"\ni: 42\nnew: 42\n");
}

#[test]
fn refusals_have_a_position() {
    for (before, patch, reason) in [
        ("a: &x {t: 1}\nb: *x\n", "{b: {t: 2}}", "&x"),
        ("a: &x {t: 1}\nb: *x\n", "{a: {t: 2}, b: {t: 1}}", "&x"),
        ("a: 1\na: 2\n", "{a: 3}", "more than once"),
        ("a: 1\na: 2\n", "{a: null}", "more than once"),
    ] {
        let error = merged(before, &value(patch)).unwrap_err();
        assert_says(&error, reason);
        assert_eq!(error.position().unwrap().0, 2);
    }
}
