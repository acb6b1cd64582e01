use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use towpath_git::{Entry, EntryKind, Error, Mirror, ObjectId};

use crate::support::{World, id, new_commit, signature};

fn file(mirror: &Mirror, name: &[u8]) -> Entry {
    Entry {
        name: OsStr::from_bytes(name).to_owned(),
        kind: EntryKind::File,
        id: mirror.write_blob(name).unwrap(),
    }
}

#[test]
fn trees_are_sorted_as_git_sorts_them() {
    let World { mirror, cache, .. } = &World::new();
    let of_kind = |kind, name| Entry {
        kind,
        ..file(mirror, name)
    };
    let inner = mirror.write_tree(vec![file(mirror, b"x")]).unwrap();
    let sorted = vec![
        of_kind(EntryKind::Executable, b"a.sh"),
        Entry {
            id: inner,
            ..of_kind(EntryKind::Directory, b"a")
        },
        of_kind(EntryKind::Link, b"a0"),
        file(mirror, b"aux:1"),
        Entry {
            id: id(&"1".repeat(40)),
            ..of_kind(EntryKind::Submodule, b"m")
        },
        file(mirror, b"m.\xff"),
    ];
    let tree = mirror
        .write_tree(sorted.iter().rev().cloned().collect())
        .unwrap();
    assert_eq!(mirror.read_tree(tree).unwrap(), sorted);
    assert_eq!(mirror.read_blob(sorted[5].id).unwrap(), b"m.\xff");
    assert_eq!(
        mirror.write_tree(Vec::new()).unwrap(),
        ObjectId::empty_tree()
    );
    assert!(matches!(mirror.read_blob(tree), Err(Error::Missing { .. })));
    cache.assert_sound();
}

#[test]
fn unsafe_and_repeated_names_are_refused() {
    let World { mirror, .. } = &World::new();
    for name in [
        "",
        ".",
        "..",
        "a/b",
        "a\0",
        ".git",
        ".GIT",
        ".git.",
        "git~1",
        ".g\u{200c}it",
    ] {
        let result = mirror.write_tree(vec![file(mirror, name.as_bytes())]);
        assert!(matches!(result, Err(Error::Invalid { .. })), "{name:?}");
    }
    // Sorting leaves these two apart.
    let folder = Entry {
        kind: EntryKind::Directory,
        ..file(mirror, b"a")
    };
    let result = mirror.write_tree(vec![file(mirror, b"a"), file(mirror, b"a.b"), folder]);
    assert!(matches!(result, Err(Error::DuplicateEntry { .. })));
}

#[test]
fn a_commit_reads_back_here_and_in_git() {
    let World { mirror, cache, .. } = &World::new();
    let message =
        "Key: subject\n\nBody: text\n\nTowpath-Stage: dev\ntowpath-stage:  prod \nOther: a: b";
    let id = mirror
        .write_commit(&new_commit(ObjectId::empty_tree(), None, message))
        .unwrap();
    let commit = mirror.commit(id).unwrap();
    assert_eq!((&commit.author, commit.parents.len()), (&signature(), 0));
    assert_eq!(commit.subject(), "Key: subject");
    assert_eq!(commit.trailer("Towpath-Stage"), Some("prod"));
    assert_eq!(commit.trailer("Other"), Some("a: b"));
    assert_eq!(
        (commit.trailer("Key"), commit.trailer("Body")),
        (None, None)
    );
    let shown = cache.git(&["show", "--format=%an|%ce|%at|%B", &id.to_string()]);
    assert_eq!(shown, format!("Test|test@example.com|1700000000|{message}"));
    cache.assert_sound();

    let bare = mirror
        .write_commit(&new_commit(commit.tree, Some(id), "Key: subject"))
        .unwrap();
    assert_eq!(mirror.commit(bare).unwrap().trailer("Key"), None);
}

#[test]
fn a_commit_that_git_could_not_read_is_refused() {
    let World { mirror, .. } = &World::new();
    let (empty, unknown) = (ObjectId::empty_tree(), id(&"1".repeat(40)));
    for (name, email) in [
        ("", "a@b"),
        ("a\nparent x", "a@b"),
        ("a <b>", "a@b"),
        ("a", "a>b"),
    ] {
        let mut new = new_commit(empty, None, "message");
        (new.committer.name, new.committer.email) = (name.into(), email.into());
        assert!(matches!(
            mirror.write_commit(&new),
            Err(Error::Invalid { .. })
        ));
    }
    assert!(
        mirror
            .write_commit(&new_commit(empty, None, "a\0b"))
            .is_err()
    );
    assert!(
        mirror
            .write_commit(&new_commit(unknown, None, "message"))
            .is_err()
    );
    assert!(
        mirror
            .write_commit(&new_commit(empty, Some(unknown), "message"))
            .is_err()
    );
}
