use towpath_edit::{Missing, Path, Value};

use crate::support::{edit, path, value};

fn edits(rows: &[(&str, &str)]) -> Vec<(Path, Value)> {
    rows.iter()
        .map(|(at, new)| (path(at), value(new)))
        .collect()
}

#[test]
fn later_edits_see_earlier_ones() {
    for (before, rows, after) in [
        ("a: 1\n", vec![("a", "2"), ("a", "3")], "a: 3\n"),
        (
            "l: [{id: a, v: 1}]\n",
            vec![("l.0.id", "b"), ("l[id=b].v", "2")],
            "l: [{id: b, v: 2}]\n",
        ),
        (
            "l: [x]\n",
            vec![
                ("l.-1", "z"),
                ("l.-1", "{id: a}"),
                ("l[id=a].v", "1"),
                ("l.1", "w"),
            ],
            "l: [x, w, {id: a, v: 1}]\n",
        ),
        (
            "a:\n  b: 1\n",
            vec![("c", "2"), ("a.d", "3"), ("a.b", "[4]")],
            "a:\n  b:\n  - 4\n  d: 3\nc: 2\n",
        ),
        (
            "a: &a 1\nb: *a\n",
            vec![("a", "2"), ("b", "1")],
            "a: &a 2\nb: 1\n",
        ),
        (
            "a: [&a 1]\nb: *a\n",
            vec![("b", "2"), ("a", "3")],
            "a: 3\nb: 2\n",
        ),
    ] {
        assert_eq!(
            edit(before, |editor| editor.set_all(
                0,
                &edits(&rows),
                Missing::Create
            ))
            .unwrap(),
            after
        );
    }
}

#[test]
fn one_failure_undoes_all_and_points_into_the_original() {
    let rows = edits(&[("a", "[1, 2, 3]"), ("a.0", "9"), ("b.tagg", "x")]);
    let error = edit("x: 0\n---\na: 1\nb:\n  tag: 1\n", |editor| {
        editor.set_all(1, &rows, Missing::Refuse)
    })
    .unwrap_err();
    assert!(error.is_missing());
    assert_eq!(error.position(), Some((5, 3)));
}

/// An old value's offset is taken from the parse that its edit was planned against, so offsets that
/// all fit the original text show that there was no parse in between.
#[test]
fn a_thousand_independent_edits_share_one_parse() {
    let before: String = (0..500).map(|n| format!("k{n}:\n  tag: v{n}\n")).collect();
    let after: String = (0..500)
        .map(|n| format!("k{n}:\n  tag: changed\n  new: 1\n"))
        .collect();
    let rows: Vec<_> = (0..500)
        .flat_map(|n| {
            edits(&[
                (&format!("k{n}.tag"), "changed"),
                (&format!("k{n}.new"), "1"),
            ])
        })
        .collect();
    let result = edit(&before, |editor| {
        let changes = editor.set_all(0, &rows, Missing::Create)?;
        assert_eq!(changes.len(), 1000);
        for old in changes.iter().filter_map(|change| change.old.as_ref()) {
            assert!(before[old.at..].starts_with(&format!("{}\n", old.as_str().unwrap())));
        }
        Ok(changes)
    });
    assert_eq!(result.unwrap(), after);
}

/// Deletes both ways, checks that they agree, and tells whether all shared the first parse.
fn delete_both_ways(before: &str, paths: &[Path]) -> bool {
    let mut shared = false;
    let together = edit(before, |editor| {
        let at = |path| Some(editor.get(0, path).ok()?[0].at);
        let offsets: Vec<_> = paths.iter().map(at).collect();
        let changes = editor.delete_all(0, paths, Missing::Skip)?;
        let olds = changes.iter().map(|change| Some(change.old.as_ref()?.at));
        shared = olds.eq(offsets);
        Ok(changes)
    });
    let in_order = paths.iter().try_fold(before.to_owned(), |text, path| {
        edit(&text, |editor| editor.delete(0, path, Missing::Skip))
    });
    let message = |error: towpath_edit::Error| error.to_string();
    assert_eq!(
        together.map_err(message),
        in_order.map_err(message),
        "{before:?} without {:?}",
        paths.iter().map(Path::to_string).collect::<Vec<_>>()
    );
    shared
}

#[test]
fn independent_deletions_share_one_parse() {
    for (open, entry, close, paths) in [
        ("", "kN: 1\n", "", "kN"),
        ("", "# about\nkN: 1 # one\n\n", "z: 1\n", "kN"),
        ("", "kN: |\n  text\n\n", "z: 1\n", "kN"),
        ("", "kN:\n  a: 1\n  b: 2\n", "", "kN.a kN.b"),
        ("", "- a: 1\n  b: 2\n  c: 3\n", "", "N.b N.a"),
        ("", "- {id: xN, a: 1}\n", "", "[id=xN].a"),
        ("l:", "\n- xN", "", "l.N"),
        ("l: [", "xN, ", "z]\n", "l.N"),
        ("{\n", "  kN: 1,\n", "}\n", "kN"),
    ] {
        let numbered = |text: &str, n: usize| text.replace('N', &n.to_string());
        let entries: String = (0..20).map(|n| numbered(entry, n)).collect();
        let paths: Vec<_> = (0..20)
            .rev()
            .flat_map(|n| paths.split(' ').map(move |at| path(&numbered(at, n))))
            .collect();
        let before = format!("{open}{entries}{close}");
        assert!(delete_both_ways(&before, &paths), "{entry:?}");
    }
}

#[test]
fn later_deletions_see_earlier_ones() {
    for (before, paths) in [
        ("[a, b, c, d]", "0 0 1"),
        ("[a, b, c, d]", "-1 -1"),
        ("[{a: 1}, {b: 2}]", "0 0.b"),
        ("[{id: a, v: 1}]", "0.id [id=a].v"),
        ("a: {b: 1}\nc: 2\n", "a a.b a"),
        ("a: &a 1\nb: *a\nc: 1\n", "b a"),
        ("a: &a 1\nb: *a\nc: 1\n", "c a b"),
        ("a: &a {x: 1}\nb: {<<: *a, x: 2}\n", "a.x b.x"),
        ("a: &a {x: 1}\nb: [*a, 1]\n", "a.x b[x=1]"),
    ] {
        let paths: Vec<_> = paths.split(' ').map(path).collect();
        delete_both_ways(before, &paths);
    }
}

#[test]
fn deletions_agree_among_comments_and_odd_line_breaks() {
    #[rustfmt::skip]
    let (values, line_ends, commas, flow_ends) = (
        ["1", "1", "", "|\n      t", "|+\n      t", "{x: 1, y}"],
        ["\n", "\n", "\n", "\n", "\n\n", " # c\n", "\n# c\n", "\n       # c\n", "\r\n", "\n        \n"],
        [", ", ",", ",\n  ", ", \n  ", ", # c\n  ", "\n  , ", " , ", ",\n\n  "],
        ["", " ", ",", ", ", "\n  ", ",\n  ", " # c\n  "],
    );
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let mut text = String::new();
        for _ in 0..2 {
            text += pick(&["- ", "- ", "-\n  ", "- # c\n  "]);
            if pick(&["block", "flow"]) == "flow" {
                let (open, comma) = (pick(&["", " ", "\n  ", " # c\n  "]), pick(&commas));
                let (other, close) = (pick(&[comma, comma, ", "]), pick(&flow_ends));
                text += &format!(
                    "{{{open}a: 1{comma}b: 2{other}c: 3{close}}}{}",
                    pick(&line_ends)
                );
                continue;
            }
            for key in ["a", "  b", "  c"] {
                text += &format!("{key}: {}{}", pick(&values), pick(&line_ends));
            }
        }
        text += pick(&["", "", "- z", "- z\n"]);
        let text = if random.u8(..4) == 0 {
            text.trim_end()
        } else {
            &text
        };
        let mut paths = [
            "0.a", "0.b", "0.c", "1.a", "1.b", "1.c", "2", "1", "1.c.x", "1.c.y",
        ]
        .map(path);
        random.shuffle(&mut paths);
        if towpath_edit::yaml::Editor::new(text).is_ok() {
            delete_both_ways(text, &paths[..random.usize(2..=paths.len())]);
        }
    }
}
