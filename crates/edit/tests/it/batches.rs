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
