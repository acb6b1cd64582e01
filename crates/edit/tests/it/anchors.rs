use towpath_edit::Missing;

use crate::support::{check_sets, delete, set, value};

const FLEET: &str = "\
day: &hull
  tag: &v v1
  image: {name: a}
  crew: 3
copy: *hull
night:
  <<: *hull
  crew: 2
also: *v
";

#[test]
fn writes_land_where_the_text_is() {
    for (at, new, old_text, new_text) in [
        ("day.tag", "v2", "&v v1", "&v v2"),
        ("day.new", "x", "crew: 3\n", "crew: 3\n  new: x\n"),
        ("also", "v2", "also: *v", "also: v2"),
        ("copy", "{a: 1}", "copy: *hull", "copy:\n  a: 1"),
        ("night.crew", "1", "crew: 2", "crew: 1"),
        ("night.tag", "v2", "crew: 2\n", "crew: 2\n  tag: v2\n"),
        (
            "night",
            "{tag: v2, image: {name: a}, crew: 2}",
            "crew: 2\n",
            "crew: 2\n  tag: v2\n",
        ),
        ("night", "{crew: 2}", "  <<: *hull\n", ""),
        // The aliases follow the anchor, so nothing else needs to change.
        ("*.tag", "v2", "&v v1", "&v v2"),
        ("**.name", "b", "name: a", "name: b"),
        // Nothing to write, so nothing to refuse.
        ("copy.tag", "v1", "", ""),
        ("night.tag", "v1", "", ""),
    ] {
        let missing = if at.contains('*') {
            Missing::Refuse
        } else {
            Missing::Create
        };
        assert_eq!(
            set(FLEET, at, &value(new), missing).unwrap(),
            FLEET.replacen(old_text, new_text, 1),
            "{at}"
        );
    }
    assert_eq!(
        delete(FLEET, "copy").unwrap(),
        FLEET.replace("copy: *hull\n", "")
    );
    assert_eq!(
        delete(FLEET, "**.image").unwrap(),
        FLEET.replace("  image: {name: a}\n", "")
    );
}

#[test]
fn a_write_through_an_alias_is_refused_by_name() {
    for (at, line) in [
        ("copy.tag", 5),
        ("copy.new", 5),
        ("night.image.name", 7),
        ("night.image.new", 7),
    ] {
        let error = set(FLEET, at, &value("x"), Missing::Create).unwrap_err();
        assert!(
            error.to_string().contains("belongs to the anchor `&hull`"),
            "{error}"
        );
        assert_eq!(error.position().unwrap().0, line);
    }
    assert!(
        delete(FLEET, "copy.crew")
            .unwrap_err()
            .to_string()
            .contains("belongs to the anchor `&hull`")
    );
}

#[test]
fn a_key_that_would_still_be_inherited_is_not_deleted() {
    for at in ["night.tag", "night.crew"] {
        assert!(
            delete(FLEET, at)
                .unwrap_err()
                .to_string()
                .contains("still be inherited from the anchor `&hull`")
        );
    }
}

#[test]
fn an_anchor_in_use_is_not_dropped() {
    let in_use =
        |name| format!("the edit would remove the anchor `&{name}`, which an alias still uses");
    assert_eq!(
        delete(FLEET, "day").unwrap_err().to_string(),
        in_use("hull")
    );
    assert_eq!(
        set(FLEET, "day", &value("x"), Missing::Refuse)
            .unwrap_err()
            .to_string(),
        in_use("v")
    );
    // The alias would still parse, but bind to the first anchor.
    assert_eq!(
        delete("a: &x 1\nb: &x 2\nc: *x\n", "b")
            .unwrap_err()
            .to_string(),
        in_use("x")
    );
    assert_eq!(delete("a: [&x 1, *x]\nb: 2\n", "a").unwrap(), "b: 2\n");
    // A scalar cannot be merged.
    assert!(
        set(
            "a: &x {k: 1}\nb: {<<: *x}\n",
            "a",
            &value("1"),
            Missing::Refuse
        )
        .is_err()
    );
}

#[test]
fn in_a_structure_an_alias_stays_only_if_it_will_be_right() {
    let merged = "a: &x {k: 1}\nb:\n  <<: *x\n";
    check_sets(
        Missing::Refuse,
        &[
            ("a: &x 1\nb: *x\n", ".", "{b: 2, a: 2}", "a: &x 2\nb: *x\n"),
            ("a: &x 1\nb: *x\n", ".", "{a: 2, b: 1}", "a: &x 2\nb: 1\n"),
            ("[&x 1, [*x]]", ".", "[2, [1]]", "[&x 2, [1]]"),
            (
                merged,
                ".",
                "{a: {k: 2}, b: {k: 2}}",
                "a: &x {k: 2}\nb:\n  <<: *x\n",
            ),
            (
                merged,
                ".",
                "{a: {k: 2}, b: {k: 1}}",
                "a: &x {k: 2}\nb:\n  <<: *x\n  k: 1\n",
            ),
            (
                merged,
                ".",
                "{a: {k: 1, l: 1}, b: {k: 1}}",
                "a: &x {k: 1, l: 1}\nb:\n  k: 1\n",
            ),
        ],
    );
}
