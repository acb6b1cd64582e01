//! What the users of one mirror in one process share.

use std::sync::Arc;
use std::time::Instant;
use std::{fs, thread};

use towpath_git::{Fate, Mirrors, Pushed, Remote};
use towpath_net::Auth;

use crate::support::*;

#[test]
fn a_listing_serves_only_those_who_asked_before_it_began() {
    let world = World::new();
    let first = world.commit("first");
    let content = world.mirror.as_of(Some(Instant::now()));
    assert_eq!(tip(&content, "main"), Some(first));
    let second = world.commit("second");
    let look = || assert_eq!(tip(&content, "main"), Some(first));
    assert_eq!(world.requests_during(look), 0);
    assert_eq!(tip(&world.mirror, "main"), Some(second));
}

#[test]
fn a_second_walk_compares_no_trees() {
    let world = World::new();
    let newest = *world.line(5).last().unwrap();
    let walk = || {
        let commits = world.mirror.history(newest).map(Result::unwrap);
        Vec::from_iter(commits.map(|it| world.mirror.changed_paths(&it).unwrap()))
    };
    let (first, second) = (walk(), walk());
    assert_eq!(first.len(), 5);
    assert!(first.iter().zip(&second).all(|(a, b)| Arc::ptr_eq(a, b)));
}

#[test]
fn nothing_is_remembered_of_a_mirror_that_has_been_deleted() {
    let world = World::new();
    let start = world.commit("start");
    let mirrors = Mirrors::new(world.cache.path().to_owned());
    let (url, auth, insecure) = (world.url(), Auth::Ambient, false);
    let remote = Remote {
        url,
        auth,
        insecure,
    };
    for _ in 0..2 {
        fs::remove_dir_all(world.cache.folder()).unwrap();
        assert_eq!(tip(&mirrors.open(&remote).unwrap(), "main"), Some(start));
        world.cache.git(&["cat-file", "-e", &start.to_string()]);
    }
}

#[test]
fn those_who_take_turns_all_land_without_losing_a_race() {
    let world = World::new();
    let (start, since) = (world.commit("start"), Instant::now());
    assert_eq!(tip(&world.mirror, "main"), Some(start));
    let push = |name: &str| {
        let turn = world.mirror.take_turn("main", start, since).unwrap();
        let commit = candidate(&world.mirror, Some(turn.tail()), name).commit;
        assert_eq!(turn.push(commit).unwrap(), Fate::Pushed(Pushed::Landed));
    };
    thread::scope(|scope| {
        for number in 0..30 {
            scope.spawn(move || push(&number.to_string()));
        }
    });
    assert_eq!(world.on_remote(&["rev-list", "main"]).lines().count(), 31);
    assert_eq!(world.on_remote(&["ls-tree", "main"]).lines().count(), 31);
}

#[test]
fn an_earlier_push_says_nothing_of_a_branch_that_has_been_put_back() {
    let world = World::new();
    let start = world.commit("start");
    for name in ["first", "again"] {
        let since = Instant::now();
        assert_eq!(tip(&world.mirror, "main"), Some(start));
        let turn = world.mirror.take_turn("main", start, since).unwrap();
        assert_eq!(turn.tail(), start);
        let commit = candidate(&world.mirror, Some(start), name).commit;
        assert_eq!(turn.push(commit).unwrap(), Fate::Pushed(Pushed::Landed));
        world.on_remote(&["update-ref", "refs/heads/main", &start.to_string()]);
    }
}
