use towpath_edit::Format;
use towpath_patch::Jq;

use crate::support::{Outcome, assert_says, edit, json, summary};

fn run(text: &str, program: &str) -> Outcome {
    let jq = Jq::compile(program)?;
    edit(Format::Yaml, text, |editor, document| {
        jq.apply(editor, document)
    })
}

#[test]
fn values_that_pass_through_keep_their_bytes() {
    let text = "a: [1.10, 0755, 0x1F, 0o17, +1, -0, 1E3, 1., .5, 1e999, .inf, -.INF, .NaN]\n\
        b: [123456789012345678901234567890, on, ~, True, 2024-01-01, !Ref x]\n\
        c: &c {d: 1} # c\ne: {<<: *c, 80: http}\n";
    for program in [
        ".",
        "walk(.)",
        "to_entries | reverse | from_entries",
        "empty",
    ] {
        assert_eq!(run(text, program).unwrap(), (text.to_owned(), Vec::new()));
    }
}

#[test]
fn only_what_differs_is_written() {
    let pods = "- name: a # A\n  v: 1\n- name: b # B\n  v: 1\n";
    let shared = "a: &x [1, 2]\nb: *x\n";
    for (before, program, after, changes) in [
        ("r: 4 # r\n", ".r /= 2", "r: 2 # r\n", "~r"),
        ("r: 0x10\n", ".r += 1", "r: 17\n", "~r"),
        (
            "m: 0755\nv: 1.10\n",
            ".x = [.m, .v]",
            "m: 0755\nv: 1.10\nx:\n- 0755\n- 1.10\n",
            "+x",
        ),
        ("a: 1\n", ".b.c = 2", "a: 1\nb:\n  c: 2\n", "+b"),
        ("a: 1\nb: 2\nc: 3\n", "del(.a, .x.z)", "b: 2\nc: 3\n", "-a"),
        ("[a, b, c, d]", "del(.[0, 1])", "[c, d]", "-[1] -[0]"),
        (
            "i: 'x:1'\n",
            r#".i |= sub(":.*"; ":2")"#,
            "i: 'x:2'\n",
            "~i",
        ),
        (
            pods,
            ".[1:] | .[0].v = 2",
            "- name: b # B\n  v: 2\n",
            "~[1].v -[0]",
        ),
        (
            pods,
            r#"[{name: "c", v: 1}] + map(.v = 2)"#,
            "- name: c\n  v: 1\n- name: a # A\n  v: 2\n- name: b # B\n  v: 2\n",
            "~[0].v ~[1].v +[0]",
        ),
        (
            "- c\n- a # A\n- b # B\n",
            "sort",
            "- a # A\n- b # B\n- c\n",
            "-[0] +[2]",
        ),
        (shared, ".a[0] = 3", "a: &x [3, 2]\nb: *x\n", "~a[0]"),
        (shared, ".[][0] = 3", "a: &x [3, 2]\nb: *x\n", "~a[0]"),
        (
            shared,
            ".[] |= [0] + .",
            "a: &x [0, 1, 2]\nb: *x\n",
            "+a[0]",
        ),
        (shared, ".[] |= .[1:]", "a: &x [2]\nb: *x\n", "-a[0]"),
        (shared, "{}", "{}\n", "-b -a"),
        (
            "a: &x {k: 1, l: 2}\nb: {<<: *x}\n",
            "del(.[].k)",
            "a: &x {l: 2}\nb: {<<: *x}\n",
            "-a.k",
        ),
        (
            "kind: A\n---\nkind: B\n---\n",
            r#"select(.kind != "A") | .x = 1"#,
            "kind: A\n---\nkind: B\nx: 1\n---\n",
            "+x",
        ),
    ] {
        let (text, made) =
            run(before, program).unwrap_or_else(|error| panic!("{program}: {error}"));
        assert_eq!((&*text, &*summary(&made)), (after, changes), "{program}");
    }
}

/// The expected values are the output of jq 1.6.
#[test]
fn assignment_and_deletion_work_as_in_jq() {
    for (program, after) in [
        (".x.y = 2", "{l: [1, 2, 3, 4], n: null, x: {y: 2}}"),
        (".n.y += [1]", "{l: [1, 2, 3, 4], n: {y: [1]}}"),
        (
            ".x[2].y //= 1",
            "{l: [1, 2, 3, 4], n: null, x: [null, null, {y: 1}]}",
        ),
        (".l[5] = 1", "{l: [1, 2, 3, 4, null, 1], n: null}"),
        (".l[-1] = 0", "{l: [1, 2, 3, 0], n: null}"),
        (".l[1:3] = [0]", "{l: [1, 0, 4], n: null}"),
        ("del(.x.y, .n.y, .l[9])", "{l: [1, 2, 3, 4], n: null}"),
        ("del(.l[0, 1])", "{l: [3, 4], n: null}"),
        ("del(.l[0], .l[-1], .l[3])", "{l: [2, 3], n: null}"),
        ("del(.l[1:3], .l[0])", "{l: [4], n: null}"),
        ("del(.l[1:][0])", "{l: [1, 3, 4], n: null}"),
        ("del(.l[] | select(. > 1))", "{l: [1], n: null}"),
        (r#"delpaths([["l", 0], ["l", 1]])"#, "{l: [3, 4], n: null}"),
        (
            r#"setpath(["x", "y"]; 1)"#,
            "{l: [1, 2, 3, 4], n: null, x: {y: 1}}",
        ),
        ("def f: .a.b = 1; {k: (.n | f)}", "{k: {a: {b: 1}}}"),
        (
            "if .n then . else .n.a = .l[0] end",
            "{l: [1, 2, 3, 4], n: {a: 1}}",
        ),
        ("(.. | numbers) |= . + 1", "{l: [2, 3, 4, 5], n: null}"),
        (
            r#"[{name: "a", value: false}] | from_entries"#,
            "{a: false}",
        ),
    ] {
        let (text, _) = run("{l: [1, 2, 3, 4], n: null}", program).unwrap();
        assert_eq!(json(&text), json(after), "{program}");
    }
}

#[test]
fn a_program_sees_only_its_document() {
    for program in [
        "env",
        "$ENV",
        "halt",
        "halt(1)",
        "halt_error",
        "input",
        "inputs",
        "debug",
        "debug(1)",
        "stderr",
        "now",
    ] {
        assert_says(&Jq::compile(program).unwrap_err(), "is not available");
    }
    for program in [
        r#"import "a" as a; ."#,
        r#"import "a" as $a; $a"#,
        r#"include "a"; ."#,
    ] {
        assert_says(&Jq::compile(program).unwrap_err(), "no access to files");
    }
}

#[test]
fn faults_are_explained() {
    for (program, reason) in [
        (".a |", "expected term at the end"),
        ("nope(1)", "no function `nope/1`"),
        ("$x", "no variable `$x`"),
        (".a, .b", "more than one output"),
        (r#"error("no")"#, "failed: \"no\""),
        ("{(1): 2}", "key that is not a string"),
        (".b[0] = 2", "&x"),
        (&"[".repeat(129), "limit of 128"),
        (&" ".repeat(70_000), "limit of 16 KiB"),
    ] {
        assert_says(&run("a: &x [1]\nb: *x\n", program).unwrap_err(), reason);
    }
}

#[test]
fn runaway_programs_are_stopped() {
    for (program, reason) in [
        ("def f: f; try f catch .", "steps"),
        ("last(range(infinite))", "steps"),
        ("def f: 1 + f; f", "recursed"),
        ("repeat(.)", "more than one output"),
        ("reduce range(100000) as $i (.; [.])", "limit of 256"),
    ] {
        assert_says(&run("a: 1\n", program).unwrap_err(), reason);
    }
}
