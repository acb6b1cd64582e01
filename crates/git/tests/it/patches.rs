use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use towpath_git::ObjectId;

use crate::support::{World, id, tip};

/// Our patch between two commits, after checking that `git apply` turns one into the other.
fn applied_patch(world: &World, old: &str, new: &str) -> String {
    let World { mirror, repo, .. } = world;
    tip(mirror, "main");
    let [from, to] = [old, new].map(|commit| mirror.commit(id(commit)).unwrap().tree);
    let changes = mirror.diff(from, to).unwrap();
    let patch: String = changes
        .iter()
        .map(|change| mirror.patch(change).unwrap())
        .collect();
    fs::write(repo.root().join("patch"), &patch).unwrap();
    repo.git(&["read-tree", old]);
    repo.git(&["apply", "--cached", "../patch"]);
    assert_eq!(id(&repo.git(&["write-tree"])), to);
    repo.git(&["read-tree", new]);
    patch
}

fn assert_as_git_prints_it(world: &World, old: &str, new: &str, options: &[&str]) {
    let args = [
        &["-c", "core.quotePath=false", "diff", "--no-renames"],
        options,
        &[old, new],
    ];
    assert_eq!(
        applied_patch(world, old, new),
        world.repo.git(&args.concat()) + "\n"
    );
}

#[test]
fn ordinary_edits_read_exactly_as_in_git() {
    let world = World::new();
    let lines = |changed: &[usize]| -> String {
        let line = |at| match at % 15 {
            0 => format!("section{at}: {}  \n", "x".repeat(at * 2)),
            _ => format!("  key{at}: {}\n", changed.contains(&at)),
        };
        (0..70).map(line).collect()
    };
    let (before, after) = (lines(&[]), lines(&[1, 8, 16, 24, 52, 69]));
    let edits = [
        ("hunks.yaml", &*before, &*after),
        ("a-b", "1\n", "1\n2\n"),
        ("a/b", "1\n2\n", "2\n"),
        ("gains newline", "a\nb", "a\nb\n"),
        ("never-newline", "a\nb", "c\nb"),
        ("crlf", "a\r\nb\rc\r\n", "a\r\nb\rd\r\n"),
        ("emptied", "a\n", ""),
        ("qu\"o\te é\x01", "a\n", "b\n"),
    ];
    let old = world
        .repo
        .commit("old", &edits.map(|(path, old, _)| (path, old)));
    let new = world
        .repo
        .commit("new", &edits.map(|(path, _, new)| (path, new)));
    assert_as_git_prints_it(&world, &old, &new, &[]);
}

#[test]
fn changes_of_kind_read_exactly_as_in_git() {
    let world = World::new();
    let (repo, work) = (&world.repo, world.repo.work_path());
    let names = ["deleted", "mode", "mode-and-text", "to-link", "to-folder"];
    let old = repo.commit("old", &names.map(|name| (name, "text\n")));
    for name in ["deleted", "to-link", "to-folder"] {
        fs::remove_file(work.join(name)).unwrap();
    }
    for name in ["mode", "mode-and-text"] {
        fs::set_permissions(work.join(name), Permissions::from_mode(0o755)).unwrap();
    }
    symlink("mode", work.join("to-link")).unwrap();
    fs::create_dir(work.join("module")).unwrap();
    repo.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{old},module"),
    ]);
    let new = repo.commit(
        "new",
        &[
            ("mode-and-text", "other\n"),
            ("to-folder/a", "a\n"),
            ("empty", ""),
        ],
    );
    assert_as_git_prints_it(&world, &old, &new, &[]);
    assert_as_git_prints_it(&world, &new, &old, &[]);
}

#[test]
fn binary_files_are_named_and_not_shown() {
    let world = World::new();
    let old = world.repo.commit("old", &[("changed", "a\0")]);
    let new = world
        .repo
        .commit("new", &[("changed", "b\0"), ("added", "\0")]);
    assert_as_git_prints_it(&world, &old, &new, &["--full-index"]);
}

#[test]
fn random_edits_apply() {
    let mut state = 11u64;
    let mut text = || {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize
        };
        let pieces = ["a\n", "a\n", "a\n", "a\n", "b\n", "\n", "c"];
        String::from_iter((0..next() % 50).map(|_| pieces[next() % pieces.len()]))
    };
    let world = World::new();
    let [old, new] = ["old", "new"].map(|message| {
        let files = Vec::from_iter((0..200).map(|at| (at.to_string(), text())));
        let files = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
        world.repo.commit(message, &files)
    });
    assert!(applied_patch(&world, &old, &new).contains("@@"));
}

#[test]
fn equal_subtrees_are_not_read() {
    let World { mirror, .. } = &World::new();
    let absent = towpath_git::Entry {
        name: "absent".into(),
        kind: towpath_git::EntryKind::Directory,
        id: id(&"1".repeat(40)),
    };
    let tree = mirror.write_tree(vec![absent]).unwrap();
    assert_eq!(mirror.diff(tree, tree).unwrap(), []);
    assert!(mirror.diff(ObjectId::empty_tree(), tree).is_err());
}
